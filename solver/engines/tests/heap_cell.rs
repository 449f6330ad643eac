//! The heap-cell method, on maps of several blocks.

use super::fields::assert_field;
use super::*;
use crate::solver::engines::heap_cell::{self, HANDLES};
use crate::solver::search::{CellGraph, UNREACHED};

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
    let tally = compare_all((0..600).map(|seed| spec(seed, sizes[seed as usize / 4 % 4].clone())));
    // Most are asked twice, with a route and without.
    assert!(tally.counts("heap cell").iter().all(|&count| count > 160), "{tally:?}");
}

/// Dijkstra's search, for which the naive solver vouches on smaller maps.
fn by_dijkstra(maze: &Maze, direction: FieldDirection, sources: &[Cell]) -> Vec<u64> {
    let meter = &mut unlimited();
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
        let entry =
            |costs: &[u64], cell| Some(costs[map.index(cell)]).filter(|&cost| cost != UNREACHED);
        for (direction, sources) in
            [(FieldDirection::FromStart, &start[..]), (FieldDirection::ToGoals, maze.goals())]
        {
            if direction == FieldDirection::ToGoals && maze.has_moving_walls() {
                continue;
            }
            let costs = by_dijkstra(&maze, direction, sources);
            let query = spec.builder().build_field(direction).unwrap();
            assert_field(query, |cell| entry(&costs, cell), seed);
        }

        let costs = by_dijkstra(&maze, FieldDirection::FromStart, &start);
        let cost = |&cell: &Cell| entry(&costs, cell);
        let query = spec.builder_without_ends().build_matrix(start, maze.goals().to_vec()).unwrap();
        let matrix = solver.solve_matrix(&query).unwrap();
        assert!(matrix.costs().eq(maze.goals().iter().map(cost)), "seed {seed}");
        let outcome = solver.include_route(true).solve(&maze).unwrap();
        assert_eq!(outcome.cost(), maze.goals().iter().filter_map(cost).min(), "seed {seed}");

        let meter = &mut unlimited();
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
    let meter = &mut unlimited();
    assert_eq!(heap_cell::search_with(&maze, true, Level::new(), meter), Ok(Decision::Declined));
    assert!(meter.work() < 2000, "it spent {}", meter.work());
    assert_eq!(solved_cost(&maze).unwrap(), by_general_search(&maze).unwrap());
}
