//! Guards that pace, against A* bounded by the cost left without them.

use foldhash::HashMap;
use mazeway::{Map, Maze, MazeBuilder, Move, MoveSet, MovingWalls, TurnOrder};

use crate::grid::Grid;
use crate::{compare, growth, solve};
use mazeway::generators::{Draft, Random};

pub fn map(rows: u32, columns: u32, costs: Vec<i32>) -> Map {
    Maze::builder(rows, columns)
        .costs(costs)
        .move_cycle([MoveSet::STRAIGHT.with(Move::Stay)])
        .build_map()
        .unwrap()
}

/// The trip of `draft`, with its guards, on `map`.
pub fn trip(draft: &Draft, map: &Map) -> MazeBuilder {
    let guards =
        draft.guards.iter().map(|guard| MovingWalls::new([guard.post]).drift(guard.drift()));
    guards.fold(
        map.trip().start(draft.start).goal(draft.goal).turn_order(TurnOrder::Simultaneous),
        MazeBuilder::moving_walls,
    )
}

fn peer(draft: &Draft, grid: &Grid) -> Option<u64> {
    let (start, goal) = (grid.index(draft.start), grid.index(draft.goal));
    let left = grid.costs_to(goal);
    // For each cell on a beat: the guard's period, its phase there, and where it goes next.
    let mut beats = HashMap::<usize, Vec<(u32, u32, usize)>>::default();
    for guard in &draft.guards {
        let mut here = grid.index(guard.post);
        for (phase, step) in (0..).zip(guard.drift()) {
            beats.entry(here).or_default().push((2 * guard.paces, phase, grid.after(here, step)));
            here = grid.after(here, step);
        }
    }
    let is_legal = |from: usize, to: usize, tick: u32| {
        let mut guards = beats.get(&to).into_iter().flatten();
        guards.all(|&(period, phase, next)| {
            (tick + 1) % period != phase && (tick % period != phase || next != from)
        })
    };
    grid.space_time_a_star(start, |cell, _| cell == goal, |cell, _| left[cell], is_legal)
}

fn race(name: &str, draft: &Draft) {
    let map = map(draft.rows, draft.columns, draft.costs.clone());
    let grid = Grid::of(&map);
    let name = format!("{name} {}x{} with {}", draft.rows, draft.columns, draft.guards.len());
    compare(&name, || solve(&trip(draft, &map).build().unwrap()), || peer(draft, &grid));
}

pub fn run() {
    let random = &mut Random(0);
    for (side, count) in [(256, 5), (512, 200), (1024, 20)] {
        race("guards, costs 1-9,", &Draft::guards((side, side), count, random));
    }
    let mut open = Draft { costs: Vec::new(), ..Draft::guards((1024, 1024), 200, random) };
    race("guards, equal costs,", &open);
    let is_near_an_end = |index: u32| !(4..=2042).contains(&(index / 1024 + index % 1024));
    open.costs = (0..1 << 20)
        .map(|index| if random.below(5) == 0 && !is_near_an_end(index) { -1 } else { 1 })
        .collect();
    race("guards, 20% fixed walls,", &open);

    let [small, large] = [324, 1024].map(|side| {
        let draft = Draft::guards((side, side), 20, random);
        let map = map(side, side, draft.costs.clone());
        move || solve(&trip(&draft, &map).build().unwrap())
    });
    growth("guards, ten times the cells", small, large);
}
