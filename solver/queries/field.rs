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
    if query.direction == FieldDirection::FromStart && query.maze.is_start_blocked() {
        return Ok(Field::default());
    }
    engines::field(query, with_moves, scratch, meter)
}
