//! Fields and the nearest cell, against one naive search for each cell.

use fastrand::Rng;

use super::*;
use crate::solver::model::State;
use crate::solver::{Area, Cell, Field, FieldDirection};

fn spot(cell: Cell) -> (i64, i64) {
    (cell.row.into(), cell.column.into())
}

/// Checks the field of `spec` against `entry`, whole and cut off at a cost. Returns the whole.
fn assert_field(
    spec: &Spec,
    direction: FieldDirection,
    entry: impl Fn(Cell) -> Option<u64>,
) -> Field {
    let grid = Area::new(0, 0, spec.rows as u32, spec.columns as u32);
    let entries: Vec<(Cell, u64)> =
        grid.cells().filter_map(|cell| Some((cell, entry(cell)?))).collect();
    let [_, whole] =
        [entries.get(entries.len() / 2).map_or(0, |entry| entry.1), u64::MAX].map(|max_cost| {
            let query = spec.builder().build_field(direction).unwrap().max_cost(max_cost);
            let field = Solver::new().include_route(true).solve_field(&query).unwrap();
            let found: Vec<(Cell, u64)> =
                grid.cells().filter_map(|cell| Some((cell, field.cost(cell)?))).collect();
            let expected: Vec<(Cell, u64)> =
                entries.iter().copied().filter(|entry| entry.1 <= max_cost).collect();
            assert_eq!(found, expected, "up to {max_cost}: {spec:?}");
            assert_eq!(
                field.area(),
                Area::around(&found.iter().map(|entry| entry.0).collect::<Vec<_>>())
            );
            field
        });
    whole
}

#[test]
fn fields_from_the_start_and_nearest_cells() {
    let mut away_from_goals = 0;
    for seed in 0..500 {
        let costs = [Costs::Equal, Costs::Varied][seed as usize % 2];
        let (mut spec, rng) = (
            Recipe { rows: 1..=5, columns: 1..=6, costs, groups: 0..=2 }.spec(seed),
            &mut Rng::with_seed(!seed),
        );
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
        let field = assert_field(&spec, FieldDirection::FromStart, |cell| to(cell).naive_cost());

        let distance = |(row, column): (i64, i64)| {
            spec.goals.iter().map(|goal| (goal.0 - row).pow(2) + (goal.1 - column).pow(2)).min()
        };
        let cells = field.area().into_iter().flat_map(Area::cells);
        let expected =
            cells.filter_map(|cell| Some((distance(spot(cell))?, field.cost(cell)?, cell))).min();
        let nearest = Solver::new().include_route(true).nearest(&spec.maze()).unwrap();
        assert_eq!(
            nearest.as_ref().map(|nearest| (nearest.cost(), nearest.cell())),
            expected.map(|(_, cost, cell)| (cost, cell)),
            "{spec:?}"
        );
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
        let costs = [Costs::Equal, Costs::Varied][seed as usize % 2];
        let (mut spec, rng) =
            (Recipe { rows, columns, costs, groups: 0..=0 }.spec(seed), &mut Rng::with_seed(!seed));
        spec.cycle.truncate(1);
        if rng.bool() {
            spec.add_weights(rng);
        }
        spec.add_specials([0, 6][rng.usize(..2)], false, rng);
        let from = |cell| Spec { start: spot(cell), ..spec.clone() };
        let field = assert_field(&spec, FieldDirection::ToGoals, |cell| from(cell).naive_cost());

        let maze = spec.maze();
        for first in maze.map().grid().cells() {
            let Some(cost) = field.cost(first) else {
                assert_eq!(field.first_move(first), None);
                continue;
            };
            let (mut cell, mut moves) = (first, Vec::new());
            while !maze.is_goal(cell) && moves.len() <= maze.map().cell_count() {
                moves.extend(field.first_move(cell));
                cell = maze
                    .step(State { cell, ..maze.first_state() }, field.first_move(cell).unwrap())
                    .unwrap()
                    .0
                    .cell;
            }
            assert_eq!(field.first_move(cell), Some(Move::Stay));
            assert_eq!(from(first).naive_replay(&moves), Ok((cost, true)), "{first}: {spec:?}");
            moves_followed += moves.len();
        }
    }
    assert!(moves_followed > 10_000, "only {moves_followed} moves were followed");
}
