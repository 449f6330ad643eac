//! Fleets against a naive search through the positions of all agents, which shares no code with them.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use pathfinding::prelude::{dijkstra, dijkstra_all};

use super::distances::{Distances, Rounding};
use super::floor::Floor;
use crate::solver::engines::tests::unlimited;
use crate::{
    Agent, Cell, CostRule, Fleet, FleetOutcome, Impossibility, Maze, MazeBuilder, Move, MoveSet,
    MoveWeights, SolveError, Solver, Tile,
};

const STEPS: [Move; 5] = [Move::Stay, Move::Up, Move::Down, Move::Left, Move::Right];

/// Each agent's cell, and whether it has stopped for good.
type Positions = Vec<(Cell, bool)>;

fn naive_successors(fleet: &Fleet, now: &Positions) -> Vec<(Positions, u64)> {
    let map = fleet.map();
    let mut all = vec![(Positions::new(), 0)];
    for (&(here, has_stopped), agent) in now.iter().zip(fleet.agents()) {
        let mut choices = Vec::from_iter((here == agent.goal).then_some((here, true, 0)));
        for step in STEPS.into_iter().filter(|_| !has_stopped) {
            let next = here.after(step);
            let Some(cost) = map.cost(next) else { continue };
            let left = map.cost(here).filter(|_| map.cost_rule() == CostRule::BothCells);
            if step == Move::Stay || map.exits(here).contains(step) {
                let price =
                    u64::from(cost + left.unwrap_or(0)) * u64::from(map.move_weights().of(step));
                choices.push((next, false, price));
            }
        }
        let mut longer = Vec::new();
        for (moved, cost) in &all {
            for &(next, stops, price) in &choices {
                let mut others = moved.iter().zip(now);
                if others.all(|(is, was)| is.0 != next && (was.0, is.0) != (next, here)) {
                    longer.push(([&moved[..], &[(next, stops)]].concat(), cost + price));
                }
            }
        }
        all = longer;
    }
    all
}

fn naive_optimum(fleet: &Fleet) -> Option<u64> {
    let first: Positions = fleet.agents().iter().map(|agent| (agent.start, false)).collect();
    let is_end = |now: &Positions| now.iter().all(|agent| agent.1);
    dijkstra(&first, |now| naive_successors(fleet, now), is_end).map(|found| found.1)
}

/// A map with some walls, and as the dice fall, with costs, weights and one-way cells.
fn random_fleet(rows: u32, columns: u32, agents: usize, rng: &mut Rng) -> Fleet {
    let mut cells: Vec<Cell> =
        (0..rows * columns).map(|at| Cell::new(at / columns, at % columns)).collect();
    rng.shuffle(&mut cells);
    let walls =
        cells.split_off(cells.len() - rng.usize(..=(cells.len() / 4).min(cells.len() - agents)));
    let palette: &[i32] =
        [&[1][..], &[1], &[1, 2, 5], &[0, 1, 3], &[1, 300_000_000]][rng.usize(..5)];
    let costs: Vec<i32> =
        (0..rows * columns).map(|_| palette[rng.usize(..palette.len())]).collect();
    let mut maze =
        Maze::builder(rows, columns).costs(costs).tile(Tile::new().cells(walls).cost(Maze::WALL));
    if rng.u32(..3) == 0 {
        maze = maze.move_weights(MoveWeights::new(rng.u32(..4), 1, rng.u32(..4)));
    }
    if rng.u32(..4) == 0 {
        maze = maze.cost_rule(CostRule::BothCells);
    }
    for &cell in cells.iter().take(if rng.bool() { 0 } else { 1 + cells.len() / 5 }) {
        let exits: MoveSet = STEPS.into_iter().filter(|_| rng.u32(..3) > 0).collect();
        maze = maze.tile(Tile::new().cells([cell]).exits(exits));
    }
    let [starts, goals] = [(); 2].map(|()| {
        rng.shuffle(&mut cells);
        cells[..agents].to_vec()
    });
    let agents = starts.into_iter().zip(goals).map(|(start, goal)| Agent::new(start, goal));
    maze.build_fleet(agents).unwrap().seed(rng.u64(..))
}

fn solve(fleet: &Fleet, improve_for: Duration) -> FleetOutcome {
    Solver::new().solve_fleet(&fleet.clone().improve_for(improve_for)).unwrap()
}

fn agree_with_the_naive_search(sizes: &[(u32, u32)], agents: usize, count: u64) {
    let (mut impossible, mut improved) = (0, 0);
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        let (rows, columns) = sizes[rng.usize(..sizes.len())];
        let fleet = random_fleet(rows, columns, agents, rng);
        let optimum = naive_optimum(&fleet);
        let [first, last] = [Duration::ZERO, Duration::MAX]
            .map(|time| solve(&fleet, time).plan().map(|plan| (plan.lower_bound(), plan.cost())));
        assert_eq!(last, optimum.map(|cost| (cost, cost)), "seed {seed}: {fleet:?}");
        assert_eq!(first.is_some(), optimum.is_some(), "seed {seed}");
        impossible += u64::from(optimum.is_none());
        if let Some(((bound, cost), optimum)) = first.zip(optimum) {
            assert!(bound <= optimum && optimum <= cost, "seed {seed}");
            improved += u64::from(optimum < cost);
        }
    }
    assert!(impossible > count / 20 && improved > count / 20, "{impossible}, {improved}");
}

#[test]
fn fleets_of_two_agree_with_the_naive_search() {
    agree_with_the_naive_search(&[(1, 5), (2, 4), (3, 3), (4, 5), (6, 6)], 2, 1500);
}

#[test]
fn fleets_of_three_agree_with_the_naive_search() {
    agree_with_the_naive_search(&[(2, 3), (2, 5), (3, 3), (3, 4), (4, 4)], 3, 400);
}

#[test]
fn fleets_of_four_agree_with_the_naive_search() {
    agree_with_the_naive_search(&[(2, 2), (2, 3), (2, 4), (3, 3)], 4, 150);
}

#[test]
fn larger_fleets_get_bounds_that_no_seed_undercuts() {
    let mut proven = 0;
    for seed in 0..30 {
        let fleet = random_fleet(9, 9, 9, &mut Rng::with_seed(seed));
        let plans: Vec<_> = (0..3)
            .filter_map(|seed| {
                let fleet = fleet.clone().seed(seed).improve_for(Duration::from_millis(20));
                match Solver::new().time_limit(Duration::from_millis(200)).solve_fleet(&fleet) {
                    Err(SolveError::OutOfTime) => None,
                    outcome => outcome.unwrap().plan().cloned(),
                }
            })
            .collect();
        for plan in &plans {
            assert!(plans.iter().all(|other| plan.lower_bound() <= other.cost()), "seed {seed}");
            proven += u32::from(plan.is_optimal());
        }
    }
    assert!(proven > 0);
}

/// The floors span many squares, and are asked about in any order.
#[test]
fn a_fleets_distances_agree_with_the_naive_search() {
    let mut flooded = 0;
    for seed in 0..200 {
        let (rng, meter) = (&mut Rng::with_seed(seed), &mut unlimited());
        let fleet = random_fleet(rng.u32(1..40), rng.u32(1..40), 1, rng);
        let Ok(floors) = Floor::all_of(&fleet, meter) else { continue };
        let (floor, goal) = (&floors[0], fleet.agents()[0].goal);
        let mut distances = Distances::new(floor, Rounding::Down, meter).unwrap();
        let moves_to = |&to: &Cell| {
            let sources = STEPS.map(|step| (to.after(step.opposite()), step));
            let free = sources.into_iter().filter(|source| fleet.map().cost(source.0).is_some());
            Vec::from_iter(
                free.filter_map(|(from, step)| Some((from, u64::from(fleet.step(from, step)?.1)))),
            )
        };
        let naive = dijkstra_all(&goal, moves_to);
        let mut vertices = Vec::from_iter(0..floor.vertex_count() as u32);
        rng.shuffle(&mut vertices);
        for vertex in vertices {
            let cell = floor.cell(vertex);
            let expected = if cell == goal { Some(0) } else { naive.get(&cell).map(|way| way.1) };
            let found = distances.get(0, vertex, meter).unwrap();
            let is_lower_bound = found <= expected && found.is_some() == expected.is_some();
            assert!(
                found == expected || !distances.fall_with_every_move() && is_lower_bound,
                "seed {seed}"
            );
        }
        flooded += u32::from(fleet.map().terrain().equal_cost().is_some());
    }
    assert!(flooded > 20, "{flooded}");
}

/// So many agents that cross an open square, to the cells opposite their starts.
fn crowd(side: u32, agents: u32) -> Fleet {
    let agent =
        |at: u32| Agent::new((at / side, at % side), (side - 1 - at / side, side - 1 - at % side));
    Maze::builder(side, side).build_fleet((0..agents).map(agent)).unwrap()
}

#[test]
fn a_first_plan_depends_only_on_the_fleet_and_the_seed() {
    let first = |seed| solve(&crowd(20, 100).seed(seed), Duration::ZERO);
    assert_eq!(first(1), first(1));
    assert_ne!(first(1), first(2));
}

#[test]
fn a_limit_is_an_error_before_a_fleets_first_plan_and_only_ends_the_improvement_after() {
    let fleet = crowd(20, 100).improve_for(Duration::MAX);
    for (solver, error) in [
        (Solver::new().cancel_flag(Arc::new(true.into())), SolveError::Cancelled),
        (Solver::new().time_limit(Duration::ZERO), SolveError::OutOfTime),
        (Solver::new().memory_limit(100_000), SolveError::SearchTooLarge),
    ] {
        assert_eq!(solver.solve_fleet(&fleet), Err(error));
    }
    let outcome = Solver::new().time_limit(Duration::from_secs(1)).solve_fleet(&fleet).unwrap();
    assert!(!outcome.plan().unwrap().is_optimal());
}

#[test]
fn a_fleets_distances_are_made_only_as_far_as_needed() {
    // Whole tables would take 500 MB.
    let agents = (0..500).map(|row| Agent::new((row, 0), (row, 9)));
    let fleet = Maze::builder(500, 500).build_fleet(agents).unwrap();
    let outcome = Solver::new().memory_limit(50 << 20).solve_fleet(&fleet).unwrap();
    assert_eq!(outcome.plan().unwrap().cost(), 500 * 9);
}

#[test]
fn a_fleet_may_push_a_long_queue() {
    let agents = (0..10_000).map(|column| Agent::new((0, column), (0, column + 1)));
    let fleet = Maze::builder(1, 10_001).build_fleet(agents).unwrap();
    assert_eq!(solve(&fleet, Duration::ZERO).plan().unwrap().cost(), 10_000);
}

#[test]
fn an_impossible_fleet_is_explained() {
    let why = |rows: &[&str], agents: &[Agent]| {
        let fleet = Maze::drawn(rows.iter().copied()).build_fleet(agents.iter().copied()).unwrap();
        match solve(&fleet, Duration::ZERO) {
            FleetOutcome::Impossible(why) => why,
            planned => panic!("{planned:?}"),
        }
    };
    let across = [Agent::new((0, 0), (0, 2))];
    assert_eq!(
        why(&["..#"], &across).to_string(),
        "the goal of agent 0, at row 0, column 2, is a wall"
    );
    assert!(matches!(why(&[".#."], &across), Impossibility::CutOff { agent: 0, .. }));

    // The eight in the hall have too many arrangements to try, and do not matter.
    let mut agents: Vec<_> =
        (0..8).map(|column| Agent::new((2, column), (4, 7 - column))).collect();
    agents.extend([Agent::new((0, 0), (0, 7)), Agent::new((0, 7), (0, 0))]);
    let rows = ["........", "########", "........", "........", "........"];
    assert!(
        why(&rows, &agents).to_string().starts_with("agents 8 and 9 cannot get past each other")
    );
}

#[test]
fn a_fleet_refuses_what_it_cannot_obey() {
    let error = |maze: MazeBuilder, agents: &[Agent]| {
        maze.build_fleet(agents.iter().copied()).unwrap_err().to_string()
    };
    let (open, one) = (|| Maze::builder(2, 2), Agent::new((0, 0), (1, 1)));
    for (maze, field) in [
        (open().start((0, 0)), "start:"),
        (open().walker(crate::Walker::new()), "walker:"),
        (open().hold_goal(true), "hold_goal:"),
        (open().move_cycle([MoveSet::ALL_NINE]), "move_cycle:"),
        (open().move_cycle([MoveSet::STRAIGHT; 2]), "move_cycle:"),
        (open().tile(Tile::new().cells([(0, 1)]).gives_keys(["red"])), "tiles:"),
        (open().tile(Tile::new().cells([(0, 1)]).leads_to((1, 0))), "tiles:"),
        (open().costs([9; 4]).move_weights(MoveWeights::new(1, 1, 1 << 30)), "move_weights:"),
    ] {
        assert!(error(maze, &[one]).starts_with(field), "{field}");
    }
    assert_eq!(error(open(), &[]), "agents: must not be empty");
    assert!(error(open(), &[Agent::new((0, 0), (2, 0))]).starts_with("agents[0].goal: row 2"));
    assert_eq!(
        error(open(), &[one, Agent::new((0, 1), (1, 1))]),
        "agents[1].goal: row 1, column 1 is also the goal of agents[0]"
    );
}
