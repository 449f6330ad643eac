//! The least cost of every cell.

use crate::solver::engines::{self, Field};
use crate::solver::model::{FieldDirection, FieldQuery};
use crate::solver::search::{Meter, Scratch, SolveError};

pub(crate) fn solve_field(
    query: &FieldQuery,
    with_moves: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Field, SolveError> {
    let is_hopeless = || query.maze.is_start_blocked() || query.maze.goal_keys().is_none();
    if query.direction == FieldDirection::FromStart && is_hopeless() {
        return Ok(Field::default());
    }
    engines::field(query, with_moves, scratch, meter)
}
