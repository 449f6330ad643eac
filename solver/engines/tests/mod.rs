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

use fastrand::Rng;
use fearless_simd::Level;
use fearless_simd::prelude::*;

use self::oracle::{Costs, Recipe, Spec, Spot};
use super::alt::Alt;
use super::choice::{Search, Suits};
use super::decision::{Decision, Found};
use super::timed::{CostLeft, refine, safe_intervals};
use super::{bitset, general, grid_a_star, hierarchy, jump_points, key_graph, sweep};
use crate::solver::model::{Features, State};
use crate::solver::search::{Meter, Overseer, Result, StraightLine};
use crate::{
    Area, Cell, CornerRule, Edge, FieldDirection, Map, Maze, MazeBuilder, Move, MoveSet, Scratch,
    SolveError, Solver, Verdict,
};

fn spot(cell: Cell) -> Spot {
    (cell.row.into(), cell.column.into())
}

fn cell((row, column): Spot) -> Cell {
    Cell::new(row as u32, column as u32)
}

fn either_costs(seed: u64) -> Costs {
    [Costs::Equal, Costs::Varied][seed as usize % 2]
}

fn square(sides: RangeInclusive<u32>, costs: Costs, groups: RangeInclusive<usize>) -> Recipe {
    Recipe { rows: sides.clone(), columns: sides, costs, groups }
}

fn handles(maze: &Maze, handled: Features) -> bool {
    maze.features().are_within(handled)
}

fn solved_cost(maze: &Maze) -> Option<u64> {
    Solver::new().solve(maze).unwrap().cost()
}

/// What `solver` finds, in the form in which an engine gives it.
fn found_by(solver: &Solver, maze: &Maze) -> Option<Found> {
    let outcome = solver.solve(maze).unwrap();
    let mut found = Found::new(outcome.cost()?, Vec::new());
    if let Some(route) = outcome.route() {
        (found.moves, found.actions) = (route.moves().to_vec(), route.actions().to_vec());
    }
    Some(found)
}

/// For mazes too large for the naive solver, which has vouched for this search.
fn by_general_search(maze: &Maze) -> Option<u64> {
    let maze = Some(maze).filter(|maze| !maze.is_start_blocked())?;
    let line = &mut StraightLine::new(maze, &mut unlimited()).unwrap();
    general::search(maze, false, line, &mut unlimited()).unwrap().map(|found| found.cost)
}

/// What one engine makes of `maze`.
fn ask(search: Search, maze: &Maze, with_route: bool) -> Decision {
    search(maze, with_route, &mut Scratch::new(), &mut unlimited()).unwrap()
}

pub(super) fn unlimited() -> Meter<'static> {
    Meter::new(Box::leak(Box::new(Unlimited)))
}

struct Unlimited;

impl Overseer for Unlimited {
    fn check_in(&mut self, _work: u64) -> Result<()> {
        Ok(())
    }

    fn grant(&mut self, _bytes: usize) -> Result<()> {
        Ok(())
    }
}

/// What `search` decides, which must be the same with the best vectors of this CPU, the portable ones,
/// and AVX2 where it lies between.
fn on_every_cpu(spec: &Spec, search: impl Fn(Level, &mut Meter) -> Result<Decision>) -> Decision {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Simd::level));
    let best = search(Level::new(), &mut unlimited());
    for level in levels {
        assert_eq!(search(level, &mut unlimited()), best, "the CPU mattered: {spec:?}");
    }
    best.unwrap()
}

/// How often each engine found a route, and none, so that no comparison is empty.
#[derive(Debug, Default)]
struct Tally(BTreeMap<(&'static str, bool), usize>);

impl Tally {
    fn add(&mut self, engine: &'static str, is_solved: bool) {
        *self.0.entry((engine, is_solved)).or_default() += 1;
    }

    /// Of the routes, and of the proofs that there is none.
    fn counts(&self, engine: &'static str) -> [usize; 2] {
        [true, false].map(|is_solved| self.0.get(&(engine, is_solved)).copied().unwrap_or(0))
    }

    fn assert_both_answers_from(&self, engines: &[&'static str]) {
        for &engine in engines.iter().chain(&["general"]) {
            let is_tested = self.counts(engine).iter().all(|&count| count >= 3);
            assert!(is_tested, "{engine} is barely tested: {self:?}");
        }
    }
}

/// What each engine that takes `spec` makes of it.
fn decisions(spec: &Spec, maze: &Maze, with_route: bool) -> Result<Vec<(&'static str, Decision)>> {
    let (mut all, meter) = (Vec::new(), &mut unlimited());
    let found = general::search(maze, with_route, &mut StraightLine::new(maze, meter)?, meter)?;
    all.push(("general", Decision::Answered(found)));
    if maze.has_moving_walls() && maze.map().cell_count() <= 150 {
        let outward = CostLeft::outward_trip(maze);
        let bound = &mut CostLeft::new(maze, outward.as_ref(), meter)?;
        let name = if let CostLeft::Swept { .. } = bound { "swept bound" } else { "other bound" };
        all.push((name, Decision::Answered(general::search(maze, with_route, bound, meter)?)));
        if safe_intervals::suit(maze) {
            let found = safe_intervals::search(maze, with_route, bound, meter)?;
            all.push(("intervals", Decision::Answered(found)));
        }
        // The small budget makes suspects, and leaves proofs to the frontiers.
        let budget = if with_route { 1 << 20 } else { 3000 };
        all.push(("refinement", refine::search(maze, budget, bound, meter)?));
    }
    let plain: [(_, _, Suits, Search); 4] = [
        ("steady word", bitset::HANDLES, bitset::is_steady_word, bitset::search_steady_word),
        ("grid", grid_a_star::HANDLES, grid_a_star::suits, grid_a_star::search),
        ("jump points", jump_points::HANDLES, jump_points::suits, jump_points::search),
        ("keys", key_graph::HANDLES, key_graph::suits, key_graph::search),
    ];
    for (name, _, _, search) in plain.into_iter().filter(|row| handles(maze, row.1) && row.2(maze))
    {
        all.push((name, ask(search, maze, with_route)));
    }
    if handles(maze, bitset::HANDLES) {
        let strips =
            on_every_cpu(spec, |cpu, meter| bitset::search_large(maze, with_route, cpu, meter));
        all.extend([("strips", strips), ("bitsets", bitset::search(maze, with_route, meter)?)]);
    }
    if handles(maze, super::heap_cell::HANDLES) {
        let search =
            |cpu, meter: &mut Meter| super::heap_cell::search_with(maze, with_route, cpu, meter);
        all.push(("heap cell", on_every_cpu(spec, search)));
    }
    // The lowest blocks put borders into the smallest mazes.
    for height in sweep::HEIGHTS.into_iter().chain([1, 2]).filter(|_| handles(maze, sweep::HANDLES))
    {
        let search =
            |cpu, meter: &mut Meter| sweep::search_with(maze, with_route, height, cpu, meter);
        all.push(("sweep", on_every_cpu(spec, search)));
    }
    Ok(all)
}

fn compare_all(specs: impl Iterator<Item = Spec>) -> Tally {
    let mut tally = Tally::default();
    specs.for_each(|spec| compare(&spec, &mut tally));
    tally
}

fn compare(spec: &Spec, tally: &mut Tally) {
    let (maze, expected) = (&spec.maze(), spec.naive_cost());
    let is_trivial = maze.is_start_blocked()
        || spec.naive_replay(&[]) == Ok((0, true))
        || maze.free_goals().next().is_none();
    if let Some(route) = Solver::new().include_route(true).solve(maze).unwrap().route() {
        let cells = spec.naive_walk(route.moves()).map(|walk| walk.2);
        assert_eq!(cells, Ok(route.cells().map(spot).collect()), "{spec:?}");
    }
    for with_route in [false, true] {
        let mut all =
            if is_trivial { Vec::new() } else { decisions(spec, maze, with_route).unwrap() };
        let solver = Solver::new().include_route(with_route);
        all.push(("solver", Decision::Answered(found_by(&solver, maze))));
        for (engine, decision) in all {
            let Decision::Answered(found) = decision else { continue };
            assert_eq!(found.as_ref().map(|found| found.cost), expected, "{engine}: {spec:?}");
            tally.add(engine, found.is_some());
            if let Some(Found { cost, moves, .. }) = found
                && (with_route || !moves.is_empty())
            {
                assert_eq!(spec.naive_replay(&moves), Ok((cost, true)), "{engine}: {spec:?}");
            }
        }
    }
}

type Size = (RangeInclusive<u32>, RangeInclusive<u32>);

fn compare_many(sizes: &[Size], costs: Costs, groups: RangeInclusive<usize>, each: u64) -> Tally {
    compare_all((0..).zip(sizes.to_vec()).flat_map(|(number, (rows, columns))| {
        let recipe = Recipe { rows, columns, costs, groups: groups.clone() };
        (0..each).map(move |seed| recipe.spec(seed << 8 | number))
    }))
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
fn small_boards_whose_walls_shift_alike_at_every_tick() {
    let recipe = square(1..=8, Costs::Equal, 1..=1);
    let steady = (0..40_000).map(|seed| recipe.spec(seed));
    compare_all(steady.filter(|spec| bitset::is_steady_word(&spec.maze())))
        .assert_both_answers_from(&["steady word"]);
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
        let maze = spec.maze();
        let Some(moves) = spec.naive_cost().filter(|&moves| moves > 0) else { continue };
        for (slack, frame_interval) in [(0, 1), (1, 2), (3, 5), (9, 3), (40, 32)] {
            let horizon = bitset::Horizon::new(&maze, slack);
            let is_in_time = u64::from(spec.start_tick) + moves <= horizon.unwrap().tick;
            let plan = bitset::Plan { horizon, frame_interval };
            let decision = bitset::search_strips(&maze, true, plan, Level::new(), &mut unlimited());
            let replay = |found: Found| (found.cost, spec.naive_replay(&found.moves));
            let replayed = decision.unwrap().answer().map(|found| found.map(replay));
            let expected = is_in_time.then_some((moves, Ok((moves, true))));
            assert_eq!(replayed, Some(expected), "slack {slack}: {spec:?}");
            *(if is_in_time { &mut in_time } else { &mut too_late }) += 1;
        }
    }
    assert!(in_time > 500 && too_late > 500, "{in_time} in time, {too_late} too late");
}

/// Several blocks of the sweeps each way.
#[test]
fn sweeps_agree_with_the_general_search_across_many_blocks() {
    let recipe =
        Recipe { rows: 100..=300, columns: 250..=400, costs: Costs::Varied, groups: 0..=0 };
    let mut answered = 0;
    for seed in 0..80 {
        let spec = recipe.spec(seed);
        let maze = spec.maze();
        if handles(&maze, sweep::HANDLES)
            && !maze.is_start_blocked()
            && let Decision::Answered(found) = ask(sweep::search, &maze, true)
        {
            let cost = found.as_ref().map(|found| found.cost);
            assert_eq!(cost, by_general_search(&maze), "seed {seed}");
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
        let (maze, solver) = (spec.maze(), Solver::new().include_route(true));
        let Some(Found { cost, moves, .. }) = found_by(&solver, &maze) else { continue };
        assert_eq!(solver.check_route(&maze, &moves).unwrap().verdict(), Verdict::Optimal);
        if solved < 8 {
            assert_eq!(by_general_search(&maze), Some(cost));
            assert_eq!(spec.naive_replay(&moves), Ok((cost, true)));
        }
        solved += 1;
    }
    assert!(solved >= 20, "only {solved} were solved");
}

/// Has a random walk judged: legal so far as it can be, then one move more. `naive_walk` is given moves
/// and their actions, and `naive_best` gives the least cost.
fn judge_any_walk(
    maze: &Maze,
    naive_walk: impl Fn(&[Move], &[u32]) -> Result<(u64, bool, Vec<Spot>), Option<usize>>,
    naive_best: impl Fn() -> Option<u64>,
    rng: &mut Rng,
) -> Verdict {
    let (mut moves, mut actions) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(..40) {
        moves.push(Move::ALL[rng.usize(..9)]);
        actions.push(rng.u32(..maze.action_names().len().max(1) as u32));
        if naive_walk(&moves, &actions).is_err() && rng.u8(..30) > 0 {
            _ = (moves.pop(), actions.pop());
        }
    }
    let check = Solver::new().check_actions(maze, &moves, &actions).unwrap();
    let found = (check.cost(), check.best_cost(), check.failed_move().map(|failure| failure.0));
    let expected = match naive_walk(&moves, &actions) {
        Ok((cost, true, _)) => (Some(cost), naive_best(), None),
        Ok((cost, false, _)) => (Some(cost), None, None),
        Err(index) => (None, None, index),
    };
    assert_eq!(found, expected, "{moves:?} by {actions:?} in {maze:?}");
    check.verdict()
}

fn assert_each_verdict(verdicts: impl Iterator<Item = Verdict>) {
    let verdicts = Vec::from_iter(verdicts);
    for verdict in [Verdict::Optimal, Verdict::Suboptimal, Verdict::Incomplete, Verdict::Illegal] {
        let count = verdicts.iter().filter(|&&each| each == verdict).count();
        assert!(count > 20, "only {count} routes were {verdict:?}");
    }
}

#[test]
fn checked_routes_get_the_naive_verdict() {
    assert_each_verdict((0..4000).map(|seed| {
        let mut spec = square(1..=5, Costs::Varied, 0..=2).spec(seed / 2);
        let rng = &mut Rng::with_seed(seed / 2);
        if seed % 2 == 1 {
            rules::add_any_rules(&mut spec, rng);
        }
        judge_any_walk(&spec.maze(), |moves, _| spec.naive_walk(moves), || spec.naive_cost(), rng)
    }));
}

#[test]
fn sweeps_hand_over_rather_than_saturate() {
    let costs = vec![30_000, 30_000, 30_000, 30_000, 5];
    let maze = Maze::builder(1, 5).costs(costs).start((0, 0)).goal((0, 4)).build().unwrap();
    let attempt = sweep::search_with(&maze, false, 7, Level::new(), &mut unlimited());
    assert_eq!(attempt, Ok(Decision::Declined));
    assert_eq!(solved_cost(&maze), Some(90_005));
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
    assert_eq!(bitset::search(&maze, false, &mut unlimited()), Ok(Decision::Declined));
    assert_eq!(solved_cost(&maze), Some(199_999));
}
