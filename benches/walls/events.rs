//! Walls that happen once: a spreading fire, and a gate that opens at a far tick.

use std::collections::VecDeque;

use mazeway::{Cell, MazeBuilder, MovingWalls, Solver, TurnOrder};

use crate::grid::{Grid, UNREACHED};
use crate::{compare, growth, guards, solve};
use mazeway::generators::{Draft, Random};

/// Breadth-first search with its route, given the tick at which each cell burns.
fn flee(grid: &Grid, burns: &[u32], start: usize, goal: usize) -> Option<u64> {
    let mut parents = vec![UNREACHED; grid.costs.len()];
    let mut queue = VecDeque::from([(start as u32, 0)]);
    parents[start] = start as u32;
    while let Some((here, tick)) = queue.pop_front() {
        if here as usize == goal {
            let route = std::iter::successors(Some(here), |&cell| {
                (cell as usize != start).then(|| parents[cell as usize])
            });
            std::hint::black_box(route.collect::<Vec<_>>());
            return Some(tick.into());
        }
        for next in grid.neighbours(here as usize) {
            if parents[next] == UNREACHED && tick + 1 < burns[next] {
                parents[next] = here;
                queue.push_back((next as u32, tick + 1));
            }
        }
    }
    None
}

/// The fire spreads a cell in two ticks and cuts off half of the shortest routes.
fn fire(name: &str, walls: u32) {
    let (random, [start, source, goal]) =
        (&mut Random(0), [(0, 0), (700, 50), (999, 999)].map(Cell::from));
    let is_kept_free = |index: u32| {
        !(4..=1994).contains(&(index / 1000 + index % 1000)) || index / 1000 == source.row
    };
    let costs = (0..1_000_000)
        .map(|index| if random.below(100) < walls && !is_kept_free(index) { -1 } else { 1 });
    let map = guards::map(1000, 1000, costs.collect());
    let grid = Grid::of(&map);
    let mut burns = grid.costs_to(grid.index(source));
    let mut rings = Vec::<Vec<Cell>>::new();
    for (index, tick) in burns.iter_mut().enumerate().filter(|entry| *entry.1 != UNREACHED) {
        *tick = 2 * *tick + random.below(2);
        rings.resize(rings.len().max(*tick as usize + 1), Vec::new());
        rings[*tick as usize].push(grid.cell(index));
    }
    let ours = || {
        let groups = (0..)
            .zip(&rings)
            .map(|(tick, ring)| MovingWalls::new(ring.iter().copied()).from_tick(tick));
        let trip = map.trip().start(start).goal(goal).turn_order(TurnOrder::Simultaneous);
        solve(&groups.fold(trip, MazeBuilder::moving_walls).build().unwrap())
    };
    assert!(ours().is_some());
    compare(name, ours, || flee(&grid, &burns, grid.index(start), grid.index(goal)));
}

/// A wall down the middle of 256×256 cells, with one gate.
fn gate(guard_count: u32) {
    let draft = Draft::guards((256, 256), guard_count, &mut Random(0));
    let costs =
        (0..1 << 16).map(|index| if index % 256 == 128 && index / 256 != 128 { -1 } else { 1 });
    let map = guards::map(256, 256, costs.collect());
    let [soon, late] = [1000, 1_000_000_000].map(|opens| {
        let maze = guards::trip(&draft, &map)
            .moving_walls(MovingWalls::new([(128, 128)]).until_tick(opens))
            .build()
            .unwrap();
        move || assert!(Solver::new().solve(&maze).unwrap().cost() >= Some(u64::from(opens) + 254))
    });
    growth(&format!("events, a gate at 1000 and 10^9, {guard_count} guards"), soon, late);
}

pub fn run() {
    fire("events, fire 1000x1000", 0);
    fire("events, fire 1000x1000, 20% fixed walls", 20);
    gate(0);
    gate(2);
}
