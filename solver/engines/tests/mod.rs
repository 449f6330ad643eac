//! Every engine, in every form that accepts a maze, against the naive solver.

mod changes;
mod fields;
mod guidance;
mod heap_cell;
#[path = "../../../tests/oracle/mod.rs"]
mod oracle;
mod prepared;
mod rules;
mod walkers;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use self::oracle::{Costs, Recipe, Spec};
use super::alt::Alt;
use super::decision::{Decision, Found};
use super::timed::{CostLeft, refine, safe_intervals};
use super::{bitset, general, grid_a_star, hierarchy, jump_points, key_graph, sweep};
use crate::solver::model::Features;
use crate::solver::search::{Meter, Overseer, StraightLine};
use crate::solver::{Maze, Move, MoveSet, Scratch, SolveError, Solver, Verdict};

fn handles(maze: &Maze, handled: Features) -> bool {
    maze.features().are_within(handled)
}

/// For mazes too large for the naive solver, which has vouched for this search.
fn by_general_search(maze: &Maze) -> Option<u64> {
    let maze = Some(maze).filter(|maze| !maze.is_start_blocked())?;
    let found =
        general::search(maze, false, &mut StraightLine::new(maze), &mut Meter::new(&mut Unlimited));
    found.unwrap().map(|found| found.cost)
}

pub(super) struct Unlimited;

impl Overseer for Unlimited {
    fn check_in(&mut self, _work: u64) -> Result<(), SolveError> {
        Ok(())
    }

    fn grant(&mut self, _bytes: usize) -> Result<(), SolveError> {
        Ok(())
    }
}

/// The best vectors of this CPU, the portable ones, and AVX2 where it lies between.
fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Simd::level));
    levels
}

/// How often each engine gave each kind of answer, so that no comparison is empty.
#[derive(Debug, Default)]
struct Tally(BTreeMap<(&'static str, bool), usize>);

impl Tally {
    fn assert_both_answers_from(&self, engines: &[&'static str]) {
        for &engine in engines.iter().chain(&["general"]) {
            for solved in [true, false] {
                assert!(
                    self.0.get(&(engine, solved)) >= Some(&3),
                    "{engine} is barely tested: {self:?}"
                );
            }
        }
    }
}

fn compare(spec: &Spec, tally: &mut Tally) {
    let (maze, expected) = (spec.maze(), spec.naive_cost());
    let mut check = |engine: &'static str, with_route: bool, found: Option<&Found>| {
        assert_eq!(found.map(|found| found.cost), expected, "{engine}: {spec:?}");
        if let Some(found) = found.filter(|_| with_route) {
            assert_eq!(
                spec.naive_replay(&found.moves),
                Ok((found.cost, true)),
                "{engine}: {spec:?}"
            );
        }
        *tally.0.entry((engine, found.is_some())).or_default() += 1;
    };
    let is_trivial = maze.is_start_blocked()
        || spec.naive_replay(&[]) == Ok((0, true))
        || maze.goals().iter().all(|&goal| maze.cost(goal).is_none());

    for with_route in [false, true] {
        let outcome = Solver::new().include_route(with_route).solve(&maze).unwrap();
        let moves = outcome.route().map(|route| route.moves().to_vec()).unwrap_or_default();
        if let Some(route) = outcome.route() {
            let cells = route.cells().map(|cell| (cell.row.into(), cell.column.into())).collect();
            assert_eq!(spec.naive_walk(&moves).map(|walk| walk.2), Ok(cells), "{spec:?}");
        }
        check("solver", with_route, outcome.cost().map(|cost| Found::new(cost, moves)).as_ref());
        if is_trivial {
            continue;
        }
        let mut overseer = Unlimited;
        let meter = &mut Meter::new(&mut overseer);

        let found = general::search(&maze, with_route, &mut StraightLine::new(&maze), meter);
        check("general", with_route, found.unwrap().as_ref());

        if maze.has_moving_walls() && maze.map().cell_count() <= 150 {
            let outward = CostLeft::outward_trip(&maze);
            let bound = &mut CostLeft::new(&maze, outward.as_ref(), meter).unwrap();
            let name =
                if matches!(bound, CostLeft::Swept { .. }) { "swept bound" } else { "other bound" };
            check(
                name,
                with_route,
                general::search(&maze, with_route, bound, meter).unwrap().as_ref(),
            );
            if safe_intervals::suit(&maze) {
                check(
                    "intervals",
                    with_route,
                    safe_intervals::search(&maze, with_route, bound, meter).unwrap().as_ref(),
                );
            }
            // The small budget makes suspects, and leaves proofs to the frontiers.
            let budget = if with_route { 1 << 20 } else { 3000 };
            if let Decision::Answered(found) = refine::search(&maze, budget, bound, meter).unwrap()
            {
                check("refinement", true, found.as_ref());
            }
        }

        if handles(&maze, grid_a_star::HANDLES) && grid_a_star::suits(&maze) {
            let decision = grid_a_star::search(&maze, with_route, &mut Scratch::new(), meter);
            check("grid", with_route, decision.unwrap().answer().unwrap().as_ref());
        }

        if handles(&maze, jump_points::HANDLES)
            && let Decision::Answered(found) =
                jump_points::search(&maze, with_route, &mut Scratch::new(), meter).unwrap()
        {
            check("jump points", with_route, found.as_ref());
        }

        if handles(&maze, key_graph::HANDLES)
            && key_graph::suits(&maze)
            && let Decision::Answered(found) =
                key_graph::search(&maze, with_route, &mut Scratch::new(), meter).unwrap()
        {
            check("keys", with_route, found.as_ref());
        }

        let mut routes = Vec::new();
        for level in levels() {
            if handles(&maze, bitset::HANDLES)
                && let Decision::Answered(found) =
                    bitset::search(&maze, with_route, || level, meter).unwrap()
            {
                check("bitsets", with_route, found.as_ref());
                routes.push(found);
            }
        }
        assert!(
            routes.windows(2).all(|pair| pair[0] == pair[1]),
            "the CPU changed the route: {spec:?}"
        );

        // The lowest blocks put borders into the smallest mazes.
        for height in [sweep::HEIGHTS[0], sweep::HEIGHTS[1], 1, 2]
            .into_iter()
            .filter(|_| handles(&maze, sweep::HANDLES))
        {
            let attempt =
                |level| sweep::search_with(&maze, with_route, height, level, meter).unwrap();
            let attempts: Vec<Decision> = levels().into_iter().map(attempt).collect();
            assert!(
                attempts.windows(2).all(|pair| pair[0] == pair[1]),
                "the CPU changed the route: {spec:?}"
            );
            if let Decision::Answered(found) = &attempts[0] {
                check("sweep", with_route, found.as_ref());
            }
        }
    }
}

type Size = (RangeInclusive<u32>, RangeInclusive<u32>);

fn compare_many(sizes: &[Size], costs: Costs, groups: RangeInclusive<usize>, each: u64) -> Tally {
    let mut tally = Tally::default();
    for (number, (rows, columns)) in sizes.iter().cloned().enumerate() {
        let recipe = Recipe { rows, columns, costs, groups: groups.clone() };
        for seed in 0..each {
            compare(&recipe.spec(seed << 8 | number as u64), &mut tally);
        }
    }
    tally
}

const SMALL: &[Size] = &[(1..=8, 1..=8), (1..=3, 1..=24), (1..=24, 1..=3), (6..=10, 6..=10)];
/// Either side of a vector's length, of a word, and of two words.
const WIDE: &[Size] =
    &[(1..=9, 15..=17), (1..=6, 31..=33), (1..=5, 63..=65), (1..=4, 127..=129), (63..=65, 1..=4)];

#[test]
fn small_weighted_mazes_without_moving_walls() {
    compare_many(SMALL, Costs::Varied, 0..=0, 500).assert_both_answers_from(&["sweep", "grid"]);
}

#[test]
fn small_weighted_mazes_with_moving_walls() {
    compare_many(SMALL, Costs::Varied, 1..=3, 300)
        .assert_both_answers_from(&["other bound", "grid"]);
}

#[test]
fn small_mazes_of_equal_cost() {
    compare_many(SMALL, Costs::Equal, 0..=6, 500).assert_both_answers_from(&["bitsets"]);
}

#[test]
fn wide_weighted_mazes_without_moving_walls() {
    compare_many(WIDE, Costs::Varied, 0..=0, 150).assert_both_answers_from(&["sweep"]);
}

#[test]
fn wide_weighted_mazes_with_moving_walls() {
    compare_many(WIDE, Costs::Varied, 1..=2, 30).assert_both_answers_from(&[]);
}

#[test]
fn wide_mazes_of_equal_cost() {
    compare_many(WIDE, Costs::Equal, 0..=3, 80).assert_both_answers_from(&["bitsets"]);
}

/// Horizons and sparse frames are chosen only for grids too large for the naive solver.
#[test]
fn frontiers_under_any_horizon_and_frame_interval() {
    let (mut in_time, mut too_late) = (0, 0);
    for seed in 0..1500 {
        let (rows, columns) = if seed % 4 == 0 { (2..=9, 60..=135) } else { (9..=30, 2..=12) };
        let mut spec = Recipe { rows, columns, costs: Costs::Equal, groups: 1..=3 }.spec(seed);
        spec.costs.iter_mut().filter(|cost| **cost >= 0).for_each(|cost| *cost = 1);
        let (maze, mut overseer) = (spec.maze(), Unlimited);
        let Some(moves) = spec.naive_cost().filter(|&moves| moves > 0) else { continue };
        for (slack, frame_interval) in [(0, 1), (1, 2), (3, 5), (9, 3), (40, 32)] {
            let horizon = bitset::Horizon::new(&maze, slack);
            let is_in_time = u64::from(spec.start_tick) + moves <= horizon.unwrap().tick;
            let (plan, meter) =
                (bitset::Plan { horizon, frame_interval }, &mut Meter::new(&mut overseer));
            let Ok(Decision::Answered(found)) =
                bitset::search_strips(&maze, true, plan, Level::new(), meter)
            else {
                panic!("no answer with slack {slack}: {spec:?}");
            };
            let replayed = found.map(|found| (found.cost, spec.naive_replay(&found.moves)));
            assert_eq!(
                replayed,
                is_in_time.then_some((moves, Ok((moves, true)))),
                "slack {slack}: {spec:?}"
            );
            *(if is_in_time { &mut in_time } else { &mut too_late }) += 1;
        }
    }
    assert!(in_time > 500 && too_late > 500, "{in_time} in time, {too_late} too late");
}

/// Several blocks of the sweeps each way.
#[test]
fn sweeps_agree_with_the_general_search_across_many_blocks() {
    let mut answered = 0;
    for seed in 0..80 {
        let spec =
            Recipe { rows: 100..=300, columns: 250..=400, costs: Costs::Varied, groups: 0..=0 }
                .spec(seed);
        let (maze, mut overseer) = (spec.maze(), Unlimited);
        let meter = &mut Meter::new(&mut overseer);
        if handles(&maze, sweep::HANDLES)
            && !maze.is_start_blocked()
            && let Decision::Answered(found) =
                sweep::search(&maze, true, &mut Scratch::new(), meter).unwrap()
        {
            assert_eq!(
                found.as_ref().map(|found| found.cost),
                by_general_search(&maze),
                "seed {seed}"
            );
            if let Some(found) = found {
                assert_eq!(spec.naive_replay(&found.moves), Ok((found.cost, true)), "seed {seed}");
                answered += 1;
            }
        }
    }
    assert!(answered >= 10, "only {answered} were answered");
}

/// Large enough that the frontiers keep only some frames, and must work out the rest again.
#[test]
fn routes_traced_between_kept_frames() {
    let mut solved = 0;
    for seed in 0..60 {
        let recipe =
            Recipe { rows: 260..=400, columns: 129..=200, costs: Costs::Equal, groups: 1..=2 };
        let mut spec = recipe.spec(seed);
        spec.goals = vec![((spec.start.0 + 17) % spec.rows, spec.start.1 / 2)];
        spec.cycle = vec![MoveSet::ALL_NINE.iter().collect()];
        spec.groups.iter_mut().for_each(|group| group.cells.truncate(3000));
        let maze = spec.maze();
        let solver = Solver::new().include_route(true);
        let outcome = solver.solve(&maze).unwrap();
        if let (Some(cost), Some(route)) = (outcome.cost(), outcome.route()) {
            assert_eq!(
                solver.check_route(&maze, route.moves()).unwrap().verdict(),
                Verdict::Optimal
            );
            if solved < 8 {
                assert_eq!(by_general_search(&maze), Some(cost));
                assert_eq!(spec.naive_replay(route.moves()), Ok((cost, true)));
            }
            solved += 1;
        }
    }
    assert!(solved >= 20, "only {solved} were solved");
}

#[test]
fn checked_routes_get_the_naive_verdict() {
    let mut verdicts = Vec::new();
    for seed in 0..4000 {
        let mut spec = Recipe { rows: 1..=5, columns: 1..=5, costs: Costs::Varied, groups: 0..=2 }
            .spec(seed / 2);
        let rng = &mut fastrand::Rng::with_seed(seed / 2);
        if seed % 2 == 1 {
            rules::add_any_rules(&mut spec, rng);
        }
        // A walk that is legal so far as it can be, then one move more.
        let mut moves = Vec::new();
        for _ in 0..rng.usize(..40) {
            moves.push(Move::ALL[rng.usize(..9)]);
            if spec.naive_replay(&moves).is_err() && rng.u8(..30) > 0 {
                moves.pop();
            }
        }
        let check = Solver::new().check_route(&spec.maze(), &moves).unwrap();
        let found = (check.cost(), check.best_cost(), check.failed_move().map(|failure| failure.0));
        let expected = match spec.naive_replay(&moves) {
            Ok((cost, true)) => (Some(cost), spec.naive_cost(), None),
            Ok((cost, false)) => (Some(cost), None, None),
            Err(index) => (None, None, index),
        };
        assert_eq!(found, expected, "{moves:?} in {spec:?}");
        verdicts.push(check.verdict());
    }
    for verdict in [Verdict::Optimal, Verdict::Suboptimal, Verdict::Incomplete, Verdict::Illegal] {
        assert!(verdicts.contains(&verdict), "no route was {verdict:?}");
    }
}

#[test]
fn sweeps_hand_over_rather_than_saturate() {
    let costs = vec![30_000, 30_000, 30_000, 30_000, 5];
    let maze = Maze::builder(1, 5).costs(costs).start((0, 0)).goal((0, 4)).build().unwrap();
    let attempt =
        sweep::search_with(&maze, false, 7, Level::new(), &mut Meter::new(&mut Unlimited));
    assert_eq!(attempt, Ok(Decision::Declined));
    assert_eq!(Solver::new().solve(&maze).unwrap().cost(), Some(90_005));
}

#[test]
fn frontiers_hand_over_where_they_are_thin() {
    let walls = crate::solver::MovingWalls::new([(0, 1)]).drift([Move::Up]);
    let maze = Maze::builder(1, 200_000)
        .start((0, 0))
        .goal((0, 199_999))
        .move_cycle([MoveSet::of(&[Move::Right])])
        .moving_walls(walls)
        .turn_order(crate::solver::TurnOrder::Simultaneous)
        .build()
        .unwrap();
    let attempt = bitset::search(&maze, false, Level::new, &mut Meter::new(&mut Unlimited));
    assert_eq!(attempt, Ok(Decision::Declined));
    assert_eq!(Solver::new().solve(&maze).unwrap().cost(), Some(199_999));
}
