//! The heap-cell method, on maps of several blocks.

use fastrand::Rng;

use super::*;
use crate::solver::engines::heap_cell::{self, HANDLES};
use crate::solver::search::{CellGraph, UNREACHED};
use crate::solver::{Cell, FieldDirection};

/// A maze whose rules it handles. In one of four a move may be free.
fn spec(seed: u64, (rows, columns): Size) -> Spec {
    let costs = if seed.is_multiple_of(5) { Costs::Equal } else { Costs::Varied };
    let (mut spec, rng) =
        (Recipe { rows, columns, costs, groups: 0..=1 }.spec(seed), &mut Rng::with_seed(!seed));
    spec.cycle.truncate(1);
    if rng.bool() {
        spec.add_weights(rng);
    }
    spec.add_specials([0, 40][rng.usize(..2)], false, rng);
    spec.specials.iter_mut().for_each(|special| special.far_end = None);
    for group in &mut spec.groups {
        (group.drift, group.solid) = (Vec::new(), Vec::new());
    }
    if !seed.is_multiple_of(4) {
        spec.costs.iter_mut().filter(|cost| **cost == 0).for_each(|cost| *cost = 1);
        spec.weights = spec.weights.map(|weight| weight.max(1));
    }
    assert!(handles(&spec.maze(), HANDLES));
    spec
}

#[test]
fn routes_are_the_naive_solvers_on_every_cpu() {
    // Either side of a block's width and height.
    let sizes = [(1..=9, 1..=9), (1..=6, 28..=33), (30..=35, 1..=6), (31..=66, 58..=62)];
    let mut answers = [0; 2];
    for seed in 0..600 {
        let spec = spec(seed, sizes[seed as usize / 4 % 4].clone());
        let maze = spec.maze();
        if maze.is_start_blocked() {
            continue;
        }
        let with_route = maze.map().travel_prices().0 > 0;
        let attempt = |level| {
            heap_cell::search_with(&maze, with_route, level, &mut Meter::new(&mut Unlimited))
        };
        let attempts: Vec<Decision> =
            levels().into_iter().map(attempt).map(Result::unwrap).collect();
        assert!(attempts.windows(2).all(|pair| pair[0] == pair[1]), "seed {seed}");
        let Decision::Answered(found) = &attempts[0] else { continue };
        assert_eq!(found.as_ref().map(|found| found.cost), spec.naive_cost(), "seed {seed}");
        if let Some(found) = found.as_ref().filter(|_| with_route) {
            assert_eq!(spec.naive_replay(&found.moves), Ok((found.cost, true)), "seed {seed}");
        }
        answers[usize::from(found.is_some())] += 1;
    }
    assert!(answers.iter().all(|&count| count > 80), "too few answers: {answers:?}");
}

/// Dijkstra's search, for which the naive solver vouches on smaller maps.
fn by_dijkstra(maze: &Maze, direction: FieldDirection, sources: &[Cell]) -> Vec<u64> {
    let mut overseer = Unlimited;
    let meter = &mut Meter::new(&mut overseer);
    let graph = CellGraph::of_area(maze, maze.map().grid(), direction, meter).unwrap();
    let mut costs = vec![UNREACHED; graph.node_count()];
    let free = sources.iter().filter(|&&cell| maze.cost(cell).is_some());
    let nodes: Vec<u32> = free.map(|&cell| graph.node(cell, 0)).collect();
    graph.find_costs(&nodes, &mut (), (&mut costs, &mut Default::default()), meter).unwrap();
    costs
}

#[test]
fn fields_matrices_and_trips_agree_with_dijkstras_search() {
    let mut answered = 0;
    for seed in 0..120 {
        let spec = spec(seed, (64..=130, 64..=130));
        let (maze, solver) = (spec.maze(), Solver::new());
        let (map, start) = (maze.map(), [maze.start()]);
        if maze.is_start_blocked() {
            continue;
        }
        for (direction, sources) in
            [(FieldDirection::FromStart, &start[..]), (FieldDirection::ToGoals, maze.goals())]
        {
            if direction == FieldDirection::ToGoals && maze.has_moving_walls() {
                continue;
            }
            let costs = by_dijkstra(&maze, direction, sources);
            for max_cost in [u64::MAX - 1, costs[costs.len() / 2].min(u64::MAX - 1) / 2] {
                let query = spec.builder().build_field(direction).unwrap().max_cost(max_cost);
                let field = solver.solve_field(&query).unwrap();
                let expected = costs.iter().map(|&cost| (cost <= max_cost).then_some(cost));
                assert!(
                    map.grid().cells().map(|cell| field.cost(cell)).eq(expected),
                    "seed {seed}"
                );
            }
        }

        let costs = by_dijkstra(&maze, FieldDirection::FromStart, &start);
        let cost = |cell: &Cell| Some(costs[map.index(*cell)]).filter(|&cost| cost != UNREACHED);
        let query = spec.builder_without_ends().build_matrix(start, maze.goals().to_vec()).unwrap();
        let matrix = solver.solve_matrix(&query).unwrap();
        assert!(matrix.costs().eq(maze.goals().iter().map(cost)), "seed {seed}");
        let outcome = solver.include_route(true).solve(&maze).unwrap();
        assert_eq!(outcome.cost(), maze.goals().iter().filter_map(cost).min(), "seed {seed}");

        let mut overseer = Unlimited;
        let meter = &mut Meter::new(&mut overseer);
        let graph =
            CellGraph::of_area(&maze, map.grid(), FieldDirection::FromStart, meter).unwrap();
        let blocks = heap_cell::from_sources(map, &graph, &start, |_, _| false, meter).unwrap();
        answered += usize::from(blocks.is_some());
    }
    assert!(answered > 50, "only {answered} were answered");
}

#[test]
fn it_hands_over_early_in_a_winding_corridor() {
    const SIDE: u32 = 201;
    let cost = |place: u32| match (place / SIDE, place % SIDE % 4) {
        (_, 0 | 2) | (0, 3) | (200, 1) => 100_000 + place as i32 % 2,
        _ => Maze::WALL,
    };
    let costs: Vec<i32> = (0..SIDE * SIDE).map(cost).collect();
    let maze =
        Maze::builder(SIDE, SIDE).costs(costs).start((0, 0)).goal((200, 200)).build().unwrap();
    let mut overseer = Unlimited;
    let meter = &mut Meter::new(&mut overseer);
    assert_eq!(heap_cell::search_with(&maze, true, Level::new(), meter), Ok(Decision::Declined));
    assert!(meter.work() < 2000, "it spent {}", meter.work());
    let expected = by_general_search(&maze).unwrap();
    assert_eq!(Solver::new().solve(&maze).unwrap().cost(), Some(expected));
}
