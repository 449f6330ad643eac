//! The puzzles' rules, weights, one-off walls, held goals, keys and portals, alone and all together.

use super::*;
use crate::Puzzle;

pub fn add_any_rules(spec: &mut Spec, rng: &mut Rng) {
    if rng.bool() {
        spec.add_weights(rng);
    }
    if rng.bool() {
        spec.add_events(rng);
    }
    if rng.u8(..3) == 0 {
        spec.add_robots(rng.usize(1..=6), rng);
    }
    if rng.bool() {
        spec.add_specials(rng.usize(1..=8), rng.bool(), rng);
    }
}

fn compare_changed(recipe: &Recipe, seeds: u64, change: impl Fn(&mut Spec, &mut Rng)) -> Tally {
    compare_all((0..seeds).map(|seed| {
        let mut spec = recipe.spec(seed);
        change(&mut spec, &mut Rng::with_seed(!seed));
        spec
    }))
}

/// One set of moves for every tick, as most real maps have.
fn keep_one_phase(spec: &mut Spec, rng: &mut Rng) {
    let sets = [MoveSet::STRAIGHT, MoveSet::STRAIGHT.with(Move::Stay), MoveSet::ALL_NINE];
    spec.cycle = vec![sets[rng.usize(..3)].iter().collect()];
}

#[test]
fn weights_and_every_corner_rule() {
    for costs in [Costs::Equal, Costs::Varied] {
        compare_changed(&square(1..=9, costs, 0..=1), 800, Spec::add_weights)
            .assert_both_answers_from(&[]);
    }
    let squeezing = |spec: &mut Spec, _: &mut Rng| spec.corner_rule = CornerRule::NoSqueeze;
    compare_changed(&square(4..=11, Costs::Equal, 0..=1), 600, squeezing)
        .assert_both_answers_from(&["bitsets"]);
}

/// The sweeps have it compiled in, and a random cycle is hardly ever that one.
#[test]
fn the_impact_cycle() {
    let puzzle: Puzzle = "1 2\n1 1 1 2\n0 0".parse().unwrap();
    let cycle = puzzle.maze().move_cycle();
    for (rows, columns, seeds) in [(1..=10, 1..=10, 500), (2..=9, 120..=135, 80)] {
        let recipe = Recipe { rows, columns, costs: Costs::Varied, groups: 0..=0 };
        let tally = compare_changed(&recipe, seeds, |spec, _| {
            spec.cycle = cycle.iter().map(|moves| moves.iter().collect()).collect();
        });
        let [solved, refuted] = tally.counts("sweep");
        assert!(solved > 100 && refuted > 10, "{tally:?}");
    }
}

/// In one word, walls that drift like a falling board's are shifted, not drawn again.
#[test]
fn one_steady_drift_in_any_direction() {
    for (rows, columns) in [(1..=8, 1..=8), (8..=8, 8..=8), (1..=1, 60..=64), (60..=64, 1..=1)] {
        let recipe = Recipe { rows, columns, costs: Costs::Equal, groups: 1..=1 };
        compare_changed(&recipe, 300, |spec, rng| {
            spec.cycle.truncate(1);
            spec.corner_rule = CornerRule::Cut;
            let group = &mut spec.groups[0];
            group.area = Area::new(0, 0, spec.rows as u32, spec.columns as u32);
            (group.drift, group.solid) = (vec![Move::ALL[rng.usize(..9)]], Vec::new());
            group.edge = Edge::Open;
        })
        .assert_both_answers_from(&["bitsets"]);
    }
}

#[test]
fn walls_that_happen_once_and_held_goals() {
    compare_changed(&square(1..=9, Costs::Equal, 1..=6), 1000, Spec::add_events)
        .assert_both_answers_from(&["bitsets"]);
    compare_changed(&square(1..=7, Costs::Varied, 1..=3), 700, Spec::add_events)
        .assert_both_answers_from(&[]);
}

#[test]
fn many_robots() {
    let tally = compare_changed(&square(2..=9, Costs::Equal, 0..=0), 700, |spec, rng| {
        keep_one_phase(spec, rng);
        spec.add_robots(rng.usize(1..=25), rng);
        if rng.u8(..4) == 0 {
            spec.add_specials(4, false, rng);
        }
    });
    tally.assert_both_answers_from(&["intervals", "refinement"]);
}

#[test]
fn many_guards() {
    let tally = compare_changed(&square(2..=10, Costs::Varied, 0..=0), 500, |spec, rng| {
        keep_one_phase(spec, rng);
        spec.add_guards(rng.usize(3..=14), rng);
        spec.hold_goal = rng.u8(..4) == 0;
    });
    tally.assert_both_answers_from(&["swept bound", "other bound", "refinement"]);
}

#[test]
fn keys_exits_and_portals() {
    for costs in [Costs::Equal, Costs::Varied] {
        let tally = compare_changed(&square(2..=12, costs, 0..=0), 800, |spec, rng| {
            if rng.u8(..4) > 0 {
                keep_one_phase(spec, rng);
            }
            spec.add_specials([3, 10, 30, 150][rng.usize(..4)], rng.u8(..3) > 0, rng);
        });
        tally.assert_both_answers_from(&["keys"]);
    }
}

/// Enough portals and goals for the bound to shortlist them, and to take their rectangle.
#[test]
fn many_portals_and_goals() {
    compare_changed(&square(30..=45, Costs::Equal, 0..=0), 60, |spec, rng| {
        keep_one_phase(spec, rng);
        spec.add_weights(rng);
        spec.add_specials([40, 200, 1500][rng.usize(..3)], false, rng);
        spec.goals
            .extend((0..[0, 9, 400][rng.usize(..3)]).map(|_| (rng.i64(0..20), rng.i64(0..20))));
    });
}

#[test]
fn all_rules_together() {
    for costs in [Costs::Equal, Costs::Varied] {
        compare_changed(&square(1..=7, costs, 0..=3), 800, add_any_rules)
            .assert_both_answers_from(&["other bound", "refinement"]);
    }
}

/// Long enough for the frontiers to repeat, and short enough for the naive solver.
#[test]
fn long_waits_are_leapt_over_exactly() {
    let mut waited = 0;
    for seed in 0..150 {
        let (rows, columns) = if seed % 10 == 0 { (2..=2, 33..=36) } else { (1..=4, 2..=5) };
        let mut spec = Recipe { rows, columns, costs: Costs::Equal, groups: 0..=0 }.spec(seed);
        let rng = &mut Rng::with_seed(!seed);
        spec.cycle.truncate(2);
        spec.add_guards(rng.usize(0..=3), rng);
        spec.add_robots(1, rng);
        let gate = spec.groups.last_mut().unwrap();
        (gate.cells, gate.drift, gate.from_tick) = (spec.goals.clone(), Vec::new(), 0);
        (gate.until_tick, spec.hold_goal) = (Some(rng.u32(150..400)), false);
        let (maze, expected) = (spec.maze(), spec.naive_cost());
        if !maze.is_start_blocked() {
            let decision = bitset::search(&maze, false, &mut unlimited());
            let found = expected.map(|cost| Found::new(cost, Vec::new()));
            assert_eq!(decision, Ok(Decision::Answered(found)), "{spec:?}");
            waited += usize::from(expected > Some(0));
        }
    }
    assert!(waited > 30, "only {waited} waited");
}
