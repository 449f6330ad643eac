//! Robots planned one after another, goals held, against space-time A* over a hash table of
//! reservations. Both begin from the other robots' lists of moves.

use foldhash::{HashMap, HashMapExt};
use mazeway::{Cell, Map, MazeBuilder, Move, MovingWalls, Solver, TurnOrder};

use crate::grid::Grid;
use crate::{compare, growth, guards};
use mazeway::generators::Random;

const ROBOTS: usize = 1000;
/// Each figure is the sum over this many trips among the same robots.
const TRIPS: usize = 20;

struct Robot {
    start: Cell,
    moves: Vec<Move>,
}

/// The public warehouse if `WAREHOUSE_MAP` names it, or else one of the same size with shelves of our own.
fn map() -> Map {
    let Some(path) = std::env::var_os("WAREHOUSE_MAP") else {
        let is_shelf = |row: u32, column: u32| {
            row % 4 >= 2 && row < 162 && (50..290).contains(&column) && column % 12 >= 2
        };
        let costs =
            (0..164 * 340).map(|index| if is_shelf(index / 340, index % 340) { -1 } else { 1 });
        return guards::map(164, 340, costs.collect());
    };
    let text = std::fs::read_to_string(path).unwrap();
    let rows = mazeway::moving_ai::drawing(&text, "").unwrap();
    let costs = rows.concat().bytes().map(|symbol| if symbol == b'.' { 1 } else { -1 }).collect();
    guards::map(rows.len() as u32, rows[0].len() as u32, costs)
}

fn plan(map: &Map, others: &[Robot], [start, goal]: [Cell; 2]) -> Option<Vec<Move>> {
    let others = others.iter().map(|robot| {
        MovingWalls::new([robot.start]).drift(robot.moves.iter().copied()).drift_once(true)
    });
    let trip =
        map.trip().start(start).goal(goal).hold_goal(true).turn_order(TurnOrder::Simultaneous);
    let outcome = Solver::new()
        .include_route(true)
        .solve(&others.fold(trip, MazeBuilder::moving_walls).build().unwrap());
    outcome.unwrap().route().map(|route| route.moves().to_vec())
}

fn peer(grid: &Grid, others: &[Robot], [start, goal]: [Cell; 2]) -> Option<u64> {
    // For a cell and a tick, where its robot goes next; for a cell, the tick at which one parks.
    let mut reserved = HashMap::with_capacity(others.iter().map(|robot| robot.moves.len()).sum());
    let mut parked = HashMap::with_capacity(others.len());
    let (target, mut free_from) = (grid.index(goal), 0);
    for robot in others {
        let mut here = grid.index(robot.start);
        for (tick, &step) in (0_u32..).zip(&robot.moves) {
            let next = grid.after(here, step);
            reserved.insert((here as u32, tick), next as u32);
            if here == target {
                free_from = free_from.max(tick + 1);
            }
            here = next;
        }
        parked.insert(here, robot.moves.len() as u32);
    }
    let is_legal = |from: usize, to: usize, tick: u32| {
        !reserved.contains_key(&(to as u32, tick + 1))
            && parked.get(&to).is_none_or(|&since| tick + 1 < since)
            && reserved.get(&(to as u32, tick)) != Some(&(from as u32))
    };
    let left = |index: usize, tick: u32| {
        let cell = grid.cell(index);
        (cell.row.abs_diff(goal.row) + cell.column.abs_diff(goal.column))
            .max(free_from.saturating_sub(tick))
    };
    grid.space_time_a_star(
        grid.index(start),
        |cell, tick| cell == target && tick >= free_from,
        left,
        is_legal,
    )
}

fn assert_none_meet(grid: &Grid, robots: &[Robot]) {
    let mut places: Vec<usize> = robots.iter().map(|robot| grid.index(robot.start)).collect();
    for tick in 0..=robots.iter().map(|robot| robot.moves.len()).max().unwrap_or(0) {
        let next = |(robot, &place): (&Robot, &usize)| {
            grid.after(place, robot.moves.get(tick).copied().unwrap_or(Move::Stay))
        };
        let after: Vec<usize> = robots.iter().zip(&places).map(next).collect();
        let moves: HashMap<usize, usize> =
            places.iter().copied().zip(after.iter().copied()).collect();
        assert_eq!(moves.len(), robots.len(), "robots meet at tick {tick}");
        assert!(
            moves.iter().all(|(from, to)| from == to || moves.get(to) != Some(from)),
            "robots swap at tick {tick}"
        );
        places = after;
    }
}

pub fn run() {
    let (map, random) = (map(), &mut Random(0));
    let grid = Grid::of(&map);
    let mut free: Vec<Cell> = (0..grid.costs.len())
        .filter(|&index| grid.costs[index] > 0)
        .map(|index| grid.cell(index))
        .collect();
    let mut robots = Vec::new();
    // Only trips that have a route, on which both searches end.
    let mut next_trip = |robots: &[Robot]| loop {
        let ends = [(); 2].map(|()| free.swap_remove(random.below(free.len() as u32) as usize));
        if let Some(moves) = plan(&map, robots, ends) {
            break (ends, moves);
        }
    };
    while robots.len() < ROBOTS {
        let ([start, _], moves) = next_trip(&robots);
        robots.push(Robot { start, moves });
    }
    assert_none_meet(&grid, &robots);
    println!("warehouse: {ROBOTS} robots were planned, and none meet or swap");

    let trips: Vec<[Cell; 2]> = (0..TRIPS).map(|_| next_trip(&robots).0).collect();
    let ours = |count: usize| {
        trips
            .iter()
            .map(|&ends| Some(plan(&map, &robots[..count - 1], ends)?.len() as u64))
            .sum::<Option<u64>>()
    };
    for count in [50, 200, ROBOTS] {
        let theirs = || trips.iter().map(|&ends| peer(&grid, &robots[..count - 1], ends)).sum();
        compare(&format!("warehouse, robot {count}, {TRIPS} trips"), || ours(count), theirs);
    }
    growth("warehouse, ten times the robots", || ours(ROBOTS / 10), || ours(ROBOTS));
}
