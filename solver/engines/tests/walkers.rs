//! Walkers among every other rule, against the naive solver: routes, turns, verdicts and fields.

use fastrand::Rng;

use super::oracle::WalkerSpec;
use super::*;
use crate::solver::engines::fewest_turns::{self, turns};
use crate::solver::engines::walker::dense::DenseSearch;
use crate::solver::engines::walker::{RelaxedCostLeft, body, dense};
use crate::solver::search::UniformPrices;
use crate::solver::{Cell, FieldDirection};

/// Half of them have no moving walls, keys, portals or cycle, as the faster engines want.
fn seeded(seed: u64, sides: RangeInclusive<u32>) -> WalkerSpec {
    let (costs, rng) =
        ([Costs::Equal, Costs::Varied][seed as usize % 2], &mut Rng::with_seed(!seed));
    let groups = if seed.is_multiple_of(4) { 0..=1 } else { 0..=0 };
    let mut spec = Recipe { rows: sides.clone(), columns: sides, costs, groups }.spec(seed);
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

fn spot(cell: Cell) -> (i64, i64) {
    (cell.row.into(), cell.column.into())
}

#[test]
fn routes_and_their_turns() {
    let (mut tally, mut overseer, scratch) = (Tally::default(), Unlimited, &mut Scratch::new());
    for seed in 0..2500 {
        let walker = seeded(seed, 2..=6);
        let (maze, best) = (walker.builder().build().unwrap(), walker.naive_best());
        let mut check = |engine, found: Option<&Found>| {
            assert_eq!(
                found.map(|found| found.cost),
                best.map(|best| best.0),
                "{engine}: {walker:?}"
            );
            if let Some(Found { cost, moves, actions }) = found {
                let walked = walker.naive_walk(moves, actions).map(|walk| (walk.0, walk.1));
                assert_eq!(walked, Ok((*cost, true)), "{engine}: {walker:?}");
            }
            *tally.0.entry((engine, found.is_some())).or_default() += 1;
        };
        assert_eq!(
            Solver::new().solve(&maze).unwrap().cost(),
            best.map(|best| best.0),
            "{walker:?}"
        );
        let outcome = Solver::new().fewest_turns(true).solve(&maze).unwrap();
        let straightest = outcome.route().zip(outcome.cost()).map(|(route, cost)| {
            let cells = walker.naive_walk(route.moves(), route.actions()).map(|walk| walk.2);
            assert_eq!(cells, Ok(route.cells().map(spot).collect()), "{walker:?}");
            Found { cost, moves: route.moves().to_vec(), actions: route.actions().to_vec() }
        });
        assert_eq!(
            straightest.as_ref().map(|found| (found.cost, turns(&found.moves))),
            best,
            "{walker:?}"
        );
        let is_by_keys =
            handles(&maze, key_graph::HANDLES) && maze.features().contain(Features::GOAL_KEYS);
        let is_by_body = handles(&maze, body::HANDLES) && body::is_alone(&maze);
        check(
            if is_by_keys {
                "goal keys"
            } else if is_by_body {
                "body"
            } else {
                "solver"
            },
            straightest.as_ref(),
        );
        if maze.is_start_blocked() {
            continue;
        }
        let meter = &mut Meter::new(&mut overseer);
        let mut relaxed = RelaxedCostLeft::new(&maze, scratch, meter).unwrap();
        check("general", general::search(&maze, true, &mut relaxed, meter).unwrap().as_ref());
        if let Decision::Answered(found) =
            dense::search(&maze, true, &relaxed, scratch, meter).unwrap()
        {
            let has_budget = maze.walker_rules().unwrap().budget().is_some();
            check(if has_budget { "budget" } else { "dense" }, found.as_ref());
        }
    }
    tally.assert_both_answers_from(&["dense", "budget", "body", "goal keys"]);
}

/// Random rules seldom call for a toll, a run that is not queued, or a handicap.
#[test]
fn budgets_runs_and_turn_costs() {
    let (mut solved, mut tolled, scratch) = ([[0; 2]; 3], [0; 2], &mut Scratch::new());
    for seed in 0..1800 {
        let (mut walker, kind) = (seeded(2 + seed / 2 * 4 + seed % 2, 1..=11), seed % 3);
        walker.make_typical(kind, &mut Rng::with_seed(seed));
        let (maze, best) = (walker.builder().build().unwrap(), walker.naive_best());
        if maze.is_start_blocked() {
            continue;
        }
        let mut overseer = Unlimited;
        let meter = &mut Meter::new(&mut overseer);
        let relaxed = RelaxedCostLeft::new(&maze, scratch, meter).unwrap();
        let Some(search) = DenseSearch::new(&maze, meter).unwrap() else { continue };
        let with_toll =
            relaxed.with_best_toll(&maze, 1 + seed as usize % 4, scratch, meter).unwrap();
        for cost_left in [&relaxed].into_iter().chain(&with_toll) {
            let found = search.find(true, cost_left, scratch.arrays(), meter).unwrap();
            let walked = found.map(|found| {
                let walk = walker.naive_walk(&found.moves, &found.actions);
                (found.cost, walk.map(|walk| (walk.0, walk.1)))
            });
            assert_eq!(walked, best.map(|(cost, _)| (cost, Ok((cost, true)))), "{walker:?}");
        }
        assert_eq!(
            Solver::new().solve(&maze).unwrap().cost(),
            best.map(|best| best.0),
            "{walker:?}"
        );
        solved[kind as usize][usize::from(best.is_some())] += 1;
        tolled[usize::from(best.is_some())] += usize::from(with_toll.is_some());
    }
    assert!(
        solved.as_flattened().iter().chain(&tolled).all(|&count| count >= 5),
        "{solved:?} {tolled:?}"
    );
}

/// Too large for the naive solver, which has vouched for the general search.
#[test]
fn straight_lines_have_as_few_turns_as_the_general_search_finds() {
    let (mut saved, mut overseer, scratch) = (0, Unlimited, &mut Scratch::new());
    let mut by_jump_points = 0;
    for seed in 0..900 {
        let (costs, rng) =
            (if seed % 8 == 0 { Costs::Varied } else { Costs::Equal }, &mut Rng::with_seed(seed));
        let sides = if seed % 4 == 1 { 2..=3 } else { 10..=40 };
        let mut spec = Recipe { rows: sides, columns: 10..=80, costs, groups: 0..=0 }.spec(seed);
        spec.goals.truncate(if seed % 4 == 0 { 3 } else { 1 });
        spec.cycle = vec![[MoveSet::STRAIGHT, MoveSet::ALL_NINE][rng.usize(..2)].iter().collect()];
        spec.add_weights(rng);
        let (map, trip) = spec.builder().split().unwrap();
        let maze = trip
            .on(if seed % 5 == 0 { Solver::new().prepare(&map).unwrap() } else { map })
            .build()
            .unwrap();
        let found = |solver: Solver| {
            let outcome = solver.solve(&maze).unwrap();
            Some(Found::new(outcome.cost()?, outcome.route()?.moves().to_vec()))
        };
        let Some(any) = found(Solver::new().include_route(true)) else {
            assert_eq!(found(Solver::new().fewest_turns(true)), None);
            continue;
        };
        by_jump_points +=
            u32::from(maze.goals().len() == 1 && UniformPrices::of(maze.map()).is_some());
        let expected =
            fewest_turns::by_general_search(&maze, &any, scratch, &mut Meter::new(&mut overseer));
        let [straightest, expected] =
            [found(Solver::new().fewest_turns(true)), expected.unwrap()].map(Option::unwrap);
        assert_eq!(
            (straightest.cost, turns(&straightest.moves)),
            (expected.cost, turns(&expected.moves)),
            "{spec:?}"
        );
        saved += turns(&any.moves) - turns(&straightest.moves);
    }
    assert!(
        saved > 50 && by_jump_points > 200,
        "{saved} turns saved, {by_jump_points} by jump points"
    );
}

#[test]
fn verdicts() {
    let mut verdicts = Vec::new();
    for seed in 0..1500 {
        let (walker, rng) = (seeded(seed, 2..=4), &mut Rng::with_seed(seed));
        let (mut moves, mut actions) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(..40) {
            moves.push(Move::ALL[rng.usize(..9)]);
            actions.push(rng.u32(..walker.action_count() as u32));
            if walker.naive_walk(&moves, &actions).is_err() && rng.u8(..30) > 0 {
                _ = (moves.pop(), actions.pop());
            }
        }
        let maze = walker.builder().build().unwrap();
        let check = Solver::new().check_actions(&maze, &moves, &actions).unwrap();
        let expected = match walker.naive_walk(&moves, &actions) {
            Ok((cost, has_arrived, _)) => {
                (Some(cost), has_arrived.then(|| walker.naive_best().unwrap().0), None)
            }
            Err(index) => (None, None, index),
        };
        let found = (check.cost(), check.best_cost(), check.failed_move().map(|failure| failure.0));
        assert_eq!(found, expected, "{moves:?} by {actions:?} in {walker:?}");
        verdicts.push(check.verdict());

        // What is left of a best route is a best route of the trip that is left.
        let outcome = Solver::new().include_route(true).solve(&maze).unwrap();
        let Some((route, mut walk)) = outcome.route().zip(maze.walk()) else { continue };
        let made = route.moves().iter().enumerate().take(rng.usize(..4));
        let paid: u64 = made
            .map(|(index, &step)| {
                u64::from(
                    walk.act(route.actions().get(index).map_or(0, |&action| action), step).unwrap(),
                )
            })
            .sum();
        if let Some(rest) = walk.rest().filter(|rest| !rest.is_start_blocked()) {
            assert_eq!(
                Solver::new().solve(&rest).unwrap().cost().map(|left| paid + left),
                outcome.cost(),
                "{walker:?}"
            );
        }
    }
    for verdict in [Verdict::Optimal, Verdict::Suboptimal, Verdict::Incomplete, Verdict::Illegal] {
        assert!(
            verdicts.iter().filter(|&&each| each == verdict).count() > 20,
            "few routes were {verdict:?}"
        );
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
            let (field, spec) = (Solver::new().solve_field(&query).unwrap(), walker.spec.clone());
            for cell in query.map().grid().cells() {
                match direction {
                    FieldDirection::FromStart => walker.spec.goals = vec![spot(cell)],
                    FieldDirection::ToGoals => walker.spec.start = spot(cell),
                }
                assert_eq!(
                    field.cost(cell),
                    walker.naive_best().map(|best| best.0),
                    "{direction:?}: {walker:?}"
                );
                *entries += usize::from(field.cost(cell).is_some());
            }
            walker.spec = spec;
        }
    }
    assert!(entries[0] > 1000 && entries[1] > 100, "{entries:?}");
}
