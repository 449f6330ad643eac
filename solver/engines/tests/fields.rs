//! Fields and the nearest cell, against one naive search for each cell.

use super::*;
use crate::{Field, FieldQuery};

/// Checks the field against `entry`: with moves and without, whole and cut off at two costs. Returns the
/// whole one, with moves. A failure shows `what` it was of.
pub fn assert_field(
    query: FieldQuery,
    mut entry: impl FnMut(Cell) -> Option<u64>,
    what: impl std::fmt::Debug,
) -> Field {
    let (cells, mut field) = (|| query.map().grid().cells(), Field::default());
    let entries = Vec::from_iter(cells().filter_map(|cell| Some((cell, entry(cell)?))));
    let some = entries.get(entries.len() / 2).map_or(0, |entry| entry.1);
    for max_cost in [some / 2, some, u64::MAX] {
        let expected = Vec::from_iter(entries.iter().copied().filter(|entry| entry.1 <= max_cost));
        let area = Area::around(&Vec::from_iter(expected.iter().map(|entry| entry.0)));
        for solver in [false, true].map(|with_moves| Solver::new().include_route(with_moves)) {
            field = solver.solve_field(&query.clone().max_cost(max_cost)).unwrap();
            let found = Vec::from_iter(cells().filter_map(|cell| Some((cell, field.cost(cell)?))));
            assert_eq!((&found, field.area()), (&expected, area), "up to {max_cost}: {what:?}");
        }
    }
    field
}

#[test]
fn fields_from_the_start_and_nearest_cells() {
    let mut away_from_goals = 0;
    for seed in 0..500 {
        let recipe =
            Recipe { rows: 1..=5, columns: 1..=6, costs: either_costs(seed), groups: 0..=2 };
        let (mut spec, rng) = (recipe.spec(seed), &mut Rng::with_seed(!seed));
        if seed % 5 == 0 {
            (spec.groups, spec.cycle) =
                (Vec::new(), vec![MoveSet::STRAIGHT.with(Move::Stay).iter().collect()]);
            spec.add_robots(5, rng);
        } else if seed % 5 == 1 {
            spec.groups.clear();
            spec.add_specials(10, true, rng);
        } else {
            rules::add_any_rules(&mut spec, rng);
        }
        let to = |cell| Spec { goals: vec![spot(cell)], ..spec.clone() };
        let query = spec.builder().build_field(FieldDirection::FromStart).unwrap();
        let field = assert_field(query, |cell| to(cell).naive_cost(), &spec);

        let distance = |(row, column): (i64, i64)| {
            spec.goals.iter().map(|goal| (goal.0 - row).pow(2) + (goal.1 - column).pow(2)).min()
        };
        let cells = field.area().into_iter().flat_map(Area::cells);
        let expected =
            cells.filter_map(|cell| Some((distance(spot(cell))?, field.cost(cell)?, cell))).min();
        let nearest = Solver::new().include_route(true).nearest(&spec.maze()).unwrap();
        let found = nearest.as_ref().map(|nearest| (nearest.cost(), nearest.cell()));
        assert_eq!(found, expected.map(|(_, cost, cell)| (cost, cell)), "{spec:?}");
        if let Some(nearest) = nearest {
            let replayed = to(nearest.cell()).naive_replay(nearest.route().unwrap().moves());
            assert_eq!(replayed, Ok((nearest.cost(), true)), "{spec:?}");
        }
        away_from_goals += usize::from(expected.is_some_and(|expected| expected.0 > 0));
    }
    assert!(away_from_goals > 50, "only {away_from_goals} had no route");
}

#[test]
fn fields_to_the_goals_and_their_moves() {
    let mut moves_followed = 0;
    for seed in 0..500 {
        let (rows, columns) = if seed % 50 == 0 { (2..=3, 33..=70) } else { (1..=7, 1..=7) };
        let recipe = Recipe { rows, columns, costs: either_costs(seed), groups: 0..=0 };
        let (mut spec, rng) = (recipe.spec(seed), &mut Rng::with_seed(!seed));
        spec.cycle.truncate(1);
        if rng.bool() {
            spec.add_weights(rng);
        }
        spec.add_specials([0, 6][rng.usize(..2)], false, rng);
        let from = |cell| Spec { start: spot(cell), ..spec.clone() };
        let query = spec.builder().build_field(FieldDirection::ToGoals).unwrap();
        let field = assert_field(query, |cell| from(cell).naive_cost(), &spec);

        let maze = spec.maze();
        for first in maze.map().grid().cells() {
            let Some(cost) = field.cost(first) else {
                assert_eq!(field.first_move(first), None);
                continue;
            };
            let (mut cell, mut moves) = (first, Vec::new());
            while !maze.is_goal(cell) && moves.len() <= maze.map().cell_count() {
                let step = field.first_move(cell).unwrap();
                cell = maze.step(State { cell, ..maze.first_state() }, step).unwrap().0.cell;
                moves.push(step);
            }
            assert_eq!(field.first_move(cell), Some(Move::Stay));
            assert_eq!(from(first).naive_replay(&moves), Ok((cost, true)), "{first}: {spec:?}");
            moves_followed += moves.len();
        }
    }
    assert!(moves_followed > 10_000, "only {moves_followed} moves were followed");
}
