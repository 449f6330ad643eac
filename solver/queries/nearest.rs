//! For a maze with no route, the cell that comes nearest to a goal.

use super::field::solve_field;
use super::outcome::{Outcome, Route};
use super::route::{Detail, solve_in};
use crate::solver::engines::Field;
use crate::solver::model::{Area, Cell, FieldDirection, FieldQuery, Maze};
use crate::solver::search::{Meter, Result, Scratch, SolveError};

/// The reachable cell that lies nearest to a goal, from [`Solver::nearest`](crate::Solver::nearest).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Nearest {
    cell: Cell,
    cost: u64,
    route: Option<Route>,
}

impl Nearest {
    /// The cell.
    pub fn cell(&self) -> Cell {
        self.cell
    }

    /// The least cost of a route to it.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// One route of that cost, if it was asked for.
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }
}

pub(crate) fn nearest(
    maze: &Maze,
    detail: Detail,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Nearest>> {
    let mut query =
        FieldQuery { maze: maze.clone(), direction: FieldDirection::FromStart, max_cost: u64::MAX };
    let found = meter.scoped(|meter| {
        nearest_entry(&solve_field(&query, false, scratch, meter)?, maze.goals(), meter)
    })?;
    let Some((cell, cost)) = found else { return Ok(None) };
    if detail == Detail::Cost {
        return Ok(Some(Nearest { cell, cost, route: None }));
    }
    query.maze.set_goals(vec![cell]);
    match solve_in(&query.maze, detail, scratch, meter)? {
        Outcome::Solved { cost: paid, route } if paid == cost => {
            Ok(Some(Nearest { cell, cost, route }))
        }
        _ => Err(SolveError::FailedReplay),
    }
}

/// The cell with an entry that is nearest to one of `goals`, which are in order; then the
/// cheapest; then the first. Also its entry.
fn nearest_entry(field: &Field, goals: &[Cell], meter: &mut Meter) -> Result<Option<(Cell, u64)>> {
    let goal_rows: Vec<&[Cell]> = goals.chunk_by(|a, b| a.row == b.row).collect();
    let square = |a: u32, b: u32| u64::from(a.abs_diff(b)).pow(2);
    let mut best = (u64::MAX, 0, None);
    for cell in field.area().into_iter().flat_map(Area::cells) {
        let Some(cost) = field.cost(cell) else { continue };
        // Only the rows that are near enough to match the best so far.
        let is_near = |row: &[Cell], best: u64| square(row[0].row, cell.row) <= best;
        let first = goal_rows.partition_point(|row| row[0].row < cell.row && !is_near(row, best.0));
        for row in &goal_rows[first..] {
            if row[0].row > cell.row && !is_near(row, best.0) {
                break;
            }
            meter.spend(1)?;
            let after = row.partition_point(|goal| goal.column < cell.column);
            for goal in &row[after.saturating_sub(1)..row.len().min(after + 1)] {
                let distance = square(goal.row, cell.row) + square(goal.column, cell.column);
                best = best.min((distance, cost, Some(cell)));
            }
        }
    }
    Ok(best.2.map(|cell| (cell, best.1)))
}
