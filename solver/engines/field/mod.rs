//! Cost fields: the least cost of every cell at once.

mod answer;
pub(super) mod still;
pub(super) mod timed;

pub use self::answer::Field;
use super::walker::body;
use crate::solver::model::{Features, FieldDirection, FieldQuery};
use crate::solver::search::{CellGraph, Meter, Result, Scratch};

/// The start, if it is needed, must be free.
pub(crate) fn field(
    query: &FieldQuery,
    with_moves: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Field> {
    let maze = &query.maze;
    // Going backward, it does no harm that a portal's far end becomes a wall.
    if body::suits(maze) || (body::is_alone(maze) && query.direction == FieldDirection::ToGoals) {
        let query = FieldQuery { maze: body::without_body(maze, meter)?, ..*query };
        return field(&query, with_moves, scratch, meter);
    }
    // A query to the goals has refused every other rule.
    let is_still =
        maze.features().are_within(Features::STILL) && CellGraph::follows_cycle(maze.map());
    let field = meter.scoped(|meter| match is_still {
        true => still::field(query, with_moves, scratch, meter),
        false => timed::field(query, scratch, meter),
    })?;
    meter.reserve(size_of_val(&field.costs[..]) + field.moves.len())?;
    field.trimmed(meter)
}
