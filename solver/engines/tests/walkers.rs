//! Walkers among every other rule, against the naive solver: routes, turns, verdicts and fields.

use super::fields::assert_field;
use super::oracle::WalkerSpec;
use super::*;
use crate::solver::engines::fewest_turns::{self, turns};
use crate::solver::engines::walker::dense::DenseSearch;
use crate::solver::engines::walker::{RelaxedCostLeft, body, dense};
use crate::solver::search::UniformPrices;

/// Half of them have no moving walls, keys, portals or cycle, as the faster engines want.
fn seeded(seed: u64, sides: RangeInclusive<u32>) -> WalkerSpec {
    let groups = if seed.is_multiple_of(4) { 0..=1 } else { 0..=0 };
    let mut spec = square(sides, either_costs(seed), groups).spec(seed);
    let rng = &mut Rng::with_seed(!seed);
    spec.cycle.truncate(2);
    if seed % 4 < 2 {
        spec.add_events(rng);
        spec.add_specials(rng.usize(..8), true, rng);
    }
    if !seed.is_multiple_of(4) {
        spec.cycle = vec![[MoveSet::STRAIGHT, MoveSet::ALL_NINE][rng.usize(..2)].iter().collect()];
    }
    if rng.bool() {
        spec.add_weights(rng);
        spec.costs.iter_mut().for_each(|cost| *cost = (*cost).min(3000));
    }
    WalkerSpec::new(spec, rng)
}

/// `best` is the naive solver's cost, and its turns.
fn assert_best(engine: &str, found: &Option<Found>, best: Option<(u64, u64)>, walker: &WalkerSpec) {
    let walked = found.as_ref().map(|Found { cost, moves, actions, .. }| {
        (*cost, walker.naive_walk(moves, actions).map(|walk| (walk.0, walk.1)))
    });
    assert_eq!(walked, best.map(|(cost, _)| (cost, Ok((cost, true)))), "{engine}: {walker:?}");
}

#[test]
fn routes_and_their_turns() {
    let (mut tally, meter, scratch) = (Tally::default(), &mut unlimited(), &mut Scratch::new());
    let straightest = Solver::new().fewest_turns(true);
    for seed in 0..2500 {
        let walker = seeded(seed, 2..=6);
        let (maze, best) = (walker.builder().build().unwrap(), walker.naive_best());
        let mut check = |engine, found: Option<Found>| {
            assert_best(engine, &found, best, &walker);
            tally.add(engine, found.is_some());
        };
        assert_eq!(solved_cost(&maze), best.map(|best| best.0), "{walker:?}");
        if let Some(route) = straightest.solve(&maze).unwrap().route() {
            let cells = walker.naive_walk(route.moves(), route.actions()).map(|walk| walk.2);
            assert_eq!(cells, Ok(route.cells().map(spot).collect()), "{walker:?}");
            assert_eq!(Some(turns(route.moves())), best.map(|best| best.1), "{walker:?}");
        }
        let engine = match maze.features().contain(Features::GOAL_KEYS) {
            true if handles(&maze, key_graph::HANDLES) => "goal keys",
            _ if body::suits(&maze) => "body",
            _ => "solver",
        };
        check(engine, found_by(&straightest, &maze));
        if maze.is_start_blocked() {
            continue;
        }
        let mut relaxed = RelaxedCostLeft::new(&maze, scratch, meter).unwrap();
        check("general", general::search(&maze, true, &mut relaxed, meter).unwrap());
        if let Some(found) = dense::search(&maze, true, &relaxed, scratch, meter).unwrap().answer()
        {
            let has_budget = maze.walker_rules().unwrap().budget().is_some();
            check(if has_budget { "budget" } else { "dense" }, found);
        }
    }
    tally.assert_both_answers_from(&["dense", "budget", "body", "goal keys"]);
}

/// Random rules seldom call for a toll, a run that is not queued, or a handicap.
#[test]
fn budgets_runs_and_turn_costs() {
    let (mut tally, scratch) = (Tally::default(), &mut Scratch::new());
    let kinds = ["budget", "runs", "turn costs", "toll"];
    for seed in 0..1800 {
        let (mut walker, kind) = (seeded(2 + seed / 2 * 4 + seed % 2, 1..=11), seed % 3);
        walker.make_typical(kind, &mut Rng::with_seed(seed));
        let (maze, best) = (walker.builder().build().unwrap(), walker.naive_best());
        if maze.is_start_blocked() {
            continue;
        }
        let meter = &mut unlimited();
        let relaxed = RelaxedCostLeft::new(&maze, scratch, meter).unwrap();
        let Some(search) = DenseSearch::new(&maze, meter).unwrap() else { continue };
        let with_toll =
            relaxed.with_best_toll(&maze, 1 + seed as usize % 4, scratch, meter).unwrap();
        for cost_left in [&relaxed].into_iter().chain(&with_toll) {
            let found = search.find(true, cost_left, scratch.arrays(), meter).unwrap();
            assert_best("dense", &found, best, &walker);
        }
        assert_eq!(solved_cost(&maze), best.map(|best| best.0), "{walker:?}");
        tally.add(kinds[kind as usize], best.is_some());
        with_toll.inspect(|_| tally.add("toll", best.is_some()));
    }
    assert!(kinds.iter().flat_map(|kind| tally.counts(kind)).all(|count| count >= 5), "{tally:?}");
}

/// Too large for the naive solver, which has vouched for the general search.
#[test]
fn straight_lines_have_as_few_turns_as_the_general_search_finds() {
    let (mut saved, mut by_jump_points, scratch) = (0, 0, &mut Scratch::new());
    for seed in 0..900 {
        let (costs, rng) =
            (if seed % 8 == 0 { Costs::Varied } else { Costs::Equal }, &mut Rng::with_seed(seed));
        let sides = if seed % 4 == 1 { 2..=3 } else { 10..=40 };
        let mut spec = Recipe { rows: sides, columns: 10..=80, costs, groups: 0..=0 }.spec(seed);
        spec.goals.truncate(if seed % 4 == 0 { 3 } else { 1 });
        spec.cycle = vec![[MoveSet::STRAIGHT, MoveSet::ALL_NINE][rng.usize(..2)].iter().collect()];
        spec.add_weights(rng);
        let (map, trip) = spec.builder().split().unwrap();
        let map = if seed % 5 == 0 { Solver::new().prepare(&map).unwrap() } else { map };
        let maze = trip.on(map).build().unwrap();
        let straightest = found_by(&Solver::new().fewest_turns(true), &maze);
        let Some(any) = found_by(&Solver::new().include_route(true), &maze) else {
            assert_eq!(straightest, None);
            continue;
        };
        by_jump_points +=
            u32::from(maze.goals().len() == 1 && UniformPrices::of(maze.map()).is_some());
        let expected = fewest_turns::by_general_search(&maze, &any, scratch, &mut unlimited());
        let [straightest, expected] = [straightest.unwrap(), expected.unwrap()]
            .map(|found| (found.cost, turns(&found.moves)));
        assert_eq!(straightest, expected, "{spec:?}");
        saved += turns(&any.moves) - straightest.1;
    }
    assert!(saved > 50 && by_jump_points > 200, "{saved} saved, {by_jump_points} by jump points");
}

#[test]
fn verdicts() {
    assert_each_verdict((0..1500).map(|seed| {
        let (walker, rng) = (seeded(seed, 2..=4), &mut Rng::with_seed(seed));
        let (maze, best) = (walker.builder().build().unwrap(), || Some(walker.naive_best()?.0));
        judge_any_walk(&maze, |moves, actions| walker.naive_walk(moves, actions), best, rng)
    }));
}

#[test]
fn what_is_left_of_a_best_route_is_best_for_the_trip_that_is_left() {
    for seed in 0..1500 {
        let maze = seeded(seed, 2..=4).builder().build().unwrap();
        let Some(best) = found_by(&Solver::new().include_route(true), &maze) else { continue };
        let (mut walk, mut paid) = (maze.walk().unwrap(), 0);
        for (index, &step) in best.moves.iter().enumerate().take(Rng::with_seed(seed).usize(..4)) {
            paid +=
                u64::from(walk.act(best.actions.get(index).copied().unwrap_or(0), step).unwrap());
        }
        if let Some(rest) = walk.rest().filter(|rest| !rest.is_start_blocked()) {
            assert_eq!(solved_cost(&rest), Some(best.cost - paid), "seed {seed}");
        }
    }
}

#[test]
fn fields() {
    let mut entries = [0; 2];
    for seed in 0..700 {
        let mut walker = seeded(seed, 2..=4);
        if seed % 5 == 0 {
            walker.make_typical(seed, &mut Rng::with_seed(seed));
        }
        for (entries, direction) in
            entries.iter_mut().zip([FieldDirection::FromStart, FieldDirection::ToGoals])
        {
            let Ok(query) = walker.builder().build_field(direction) else { continue };
            assert!(
                direction == FieldDirection::FromStart
                    || walker.is_body_alone()
                    || !walker.spec.keys_held.is_empty()
            );
            let mut trip = walker.clone();
            let entry = |cell| {
                match direction {
                    FieldDirection::FromStart => trip.spec.goals = vec![spot(cell)],
                    FieldDirection::ToGoals => trip.spec.start = spot(cell),
                }
                trip.naive_best().map(|best| best.0)
            };
            *entries += assert_field(query, entry, &walker).costs().flatten().count();
        }
    }
    assert!(entries[0] > 1000 && entries[1] > 100, "{entries:?}");
}
