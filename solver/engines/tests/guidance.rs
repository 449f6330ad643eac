//! Shapes on which preparation or refinement could stop helping, with every answer still right. Bounds
//! and counted work show that, and unlike time they are the same on every run.

use super::*;
use crate::solver::engines::choice;
use crate::{MoveWeights, MovingWalls};

fn grid(side: u32, cost: impl Fn(u32, u32) -> i32) -> MazeBuilder {
    let costs: Vec<i32> = (0..side * side).map(|place| cost(place / side, place % side)).collect();
    Maze::builder(side, side).costs(costs)
}

fn prepared(map: MazeBuilder) -> Map {
    Solver::new().prepare(&map.build_map().unwrap()).unwrap()
}

/// The bound at the start, as a percentage of the true cost.
fn closeness(map: &Map, start: (u32, u32), goal: (u32, u32)) -> u64 {
    let maze = map.trip().start(start).goal(goal).build().unwrap();
    100 * Alt::new(&maze, &mut unlimited()).unwrap().at(maze.start()) / solved_cost(&maze).unwrap()
}

fn assert_hierarchy_finds(cost: u64, maze: &Maze, within_work: u64) {
    let search = |meter: &mut Meter| hierarchy::search(maze, false, &mut Scratch::new(), meter);
    let answer = Decision::Answered(Some(Found::new(cost, Vec::new())));
    assert_eq!(unlimited().within(within_work, search), Ok(Some(answer)));
}

#[test]
fn very_dear_cells_leave_the_landmarks_sharp_elsewhere() {
    type Shape = fn(u32, u32) -> bool;
    let shapes: [(&str, Shape); 3] = [
        ("one cell", |row, column| (row, column) == (40, 40)),
        ("lakes", |row, column| row % 16 > 9 && column % 16 > 9),
        ("a river", |_, column| (70..76).contains(&column)),
    ];
    for (name, is_dear) in shapes {
        let ground = |row, column| 1 + (row / 5 * 7 + column / 3 * 5) as i32 % 9;
        let cost = |row, column| if is_dear(row, column) { 1_000_000 } else { ground(row, column) };
        let map = prepared(grid(96, cost).move_cycle([MoveSet::STRAIGHT]));
        for (start, goal) in [((3, 5), (84, 66)), ((80, 2), (7, 52))] {
            let closeness = closeness(&map, start, goal);
            assert!(closeness >= 90, "{name}: the bound is {closeness}% of the cost");
        }
    }
}

/// One corridor that winds down the rows, from the top left.
fn corridor(side: u32) -> MazeBuilder {
    let is_wall = |row, column| row % 2 == 1 && column != if row % 4 == 1 { side - 1 } else { 0 };
    grid(side, |row, column| if is_wall(row, column) { Maze::WALL } else { 1 })
}

/// Its length is just where a height's unit would lie between the prices of the two kinds of move.
#[test]
fn straight_moves_still_count_in_a_long_corridor_with_true_diagonals() {
    let map = corridor(281)
        .move_cycle([MoveSet::EIGHT])
        .move_weights(MoveWeights::TRUE_DIAGONALS)
        .corner_rule(CornerRule::AvoidFixedWalls);
    assert_eq!(closeness(&prepared(map), (10, 7), (200, 100)), 100);
}

#[test]
fn a_near_goal_spares_the_searches_for_far_ones() {
    let is_wall = |row: u32, column: u32| row % 4 == 1 && !(column + row * 7).is_multiple_of(11);
    let map = grid(200, |row, column| if is_wall(row, column) { Maze::WALL } else { 1 });
    let goals = (0..15).map(|number| Cell::new(0, number * 13)).chain([Cell::new(199, 198)]);
    let trip = prepared(map.move_cycle([MoveSet::STRAIGHT])).trip().start((199, 199)).goals(goals);
    assert_hierarchy_finds(1, &trip.build().unwrap(), 1);
}

/// It has 400 corners, and more moves than one shortcut can count.
#[test]
fn shortcuts_cross_a_long_corridor_in_a_few_steps() {
    let map = prepared(corridor(401).move_cycle([MoveSet::STRAIGHT]));
    let maze = map.trip().start((0, 0)).goal((400, 400)).build().unwrap();
    let cost = 201 * 400 + 400;
    assert_hierarchy_finds(cost, &maze, 200);
    let outcome = Solver::new().include_route(true).solve(&maze).unwrap();
    assert_eq!(outcome.route().map(|route| route.moves().len() as u64), Some(cost));
}

#[test]
fn landmarks_of_corners_never_fall_by_more_than_a_move_pays() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let mut costs = vec![1 + round % 2 * 1000; 40 * 40];
        for _ in 0..random.u32(1..60) {
            let (first, stride) = (random.usize(..costs.len()), [1, 40][random.usize(..2)]);
            costs[first..]
                .iter_mut()
                .step_by(stride)
                .take(random.usize(1..9))
                .for_each(|cost| *cost = Maze::WALL);
        }
        let weights =
            [MoveWeights::TRUE_DIAGONALS, MoveWeights::new(5, 9, 1), MoveWeights::new(1, 2, 1)];
        let map = prepared(
            Maze::builder(40, 40)
                .costs(costs)
                .move_cycle([if round % 5 == 0 { MoveSet::STRAIGHT } else { MoveSet::EIGHT }])
                .move_weights(weights[random.usize(..3)])
                .corner_rule([CornerRule::Cut, CornerRule::AvoidFixedWalls][random.usize(..2)]),
        );
        let free: Vec<Cell> = map.grid().cells().filter(|&cell| map.cost(cell).is_some()).collect();
        let goal = free[random.usize(..free.len())];
        let maze = map.trip().start(goal).goal(goal).build().unwrap();
        let mut bound = Alt::new(&maze, &mut unlimited()).unwrap();
        for cell in free {
            for step in Move::ALL {
                if map.open_moves()[map.index(cell)] & step.direction_bit() != 0 {
                    let price = u64::from(map.move_weights().of(step)) * map.travel_prices().0
                        / u64::from(map.move_weights().straight);
                    assert!(bound.at(cell) <= price + bound.at(cell.after(step)), "round {round}");
                }
            }
        }
    }
}

#[test]
fn two_doors_that_never_open_in_turn_are_proven_shut_in_a_few_searches_of_the_map() {
    const SIDE: u32 = 256;
    let door = |row, open| MovingWalls::new([(row, 9)]).solid((0..37).map(|tick| tick != open));
    let guard = |length| {
        let pace = [Move::Right, Move::Left].into_iter().flat_map(move |step| vec![step; length]);
        MovingWalls::new([(20 + length as u32, 50)]).drift(pace)
    };
    let cost = |row, column| match row {
        128 | 129 if column != 9 => Maze::WALL,
        _ => 1 + ((row * 7 + column * column) % 9) as i32,
    };
    let trip = grid(SIDE, cost).start((0, 0)).goal((SIDE - 1, SIDE - 1));
    let trip = trip.move_cycle([MoveSet::STRAIGHT.with(Move::Stay)]);
    let trip = trip.turn_order(crate::TurnOrder::Simultaneous);
    let walls = (2..14).map(guard).chain([door(128, 0), door(129, 2)]);
    let maze = walls.fold(trip, MazeBuilder::moving_walls).build().unwrap();
    let meter = &mut unlimited();
    assert_eq!(choice::search(&maze, true, &mut Scratch::new(), meter), Ok(None));
    assert!(meter.work() < 25 * u64::from(SIDE * SIDE), "it spent {}", meter.work());
}
