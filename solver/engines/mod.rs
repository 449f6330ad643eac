//! The searches, and the choice among them.
//!
//! The queue search solves every maze. The other two are accelerators: each answers exactly, or
//! declines within a counted amount of work. Only the maze's shape picks among them.
//!
//! All of them assume a free start that is no goal, and a goal that is no fixed wall.

mod frontier;
mod queue;
mod sweep;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

use super::meter::Meter;
use super::{Maze, Move, MoveSet, SolveError};

/// The least cost, and its moves if they were asked for.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub cost: u64,
    pub moves: Vec<Move>,
}

/// What an accelerator makes of a maze.
#[derive(Debug, PartialEq, Eq)]
enum Attempt {
    /// `None` is a proof that there is no route.
    Answered(Option<Found>),
    Declined,
}

/// The cheapest route, or `None` where it is proven that there is none.
#[inline]
pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    // With moving walls, exhausting every state can take a whole period, however long that is.
    if maze.has_moving_walls() && !is_open_field(maze) && is_walled_off(maze, meter)? {
        return Ok(None);
    }
    let attempt = meter.scoped(|meter| {
        if frontier::suits(maze) {
            frontier::search(maze, with_route, Level::new, meter)
        } else if sweep::suits(maze) {
            sweep::search(maze, with_route, meter)
        } else {
            Ok(Attempt::Declined)
        }
    })?;
    match attempt {
        Attempt::Answered(found) => Ok(found),
        Attempt::Declined => meter.scoped(|meter| queue::search(maze, with_route, meter)),
    }
}

/// Whether, moving walls aside, every cell plainly leads to every other.
#[inline]
fn is_open_field(maze: &Maze) -> bool {
    !maze.terrain().has_fixed_walls
        && maze.move_cycle().iter().all(|&moves| MoveSet::STRAIGHT.without(moves).is_empty())
}

/// Whether every goal is out of reach even without the moving walls.
fn is_walled_off(maze: &Maze, meter: &mut Meter) -> Result<bool, SolveError> {
    match meter.scoped(|meter| queue::reaches_goal_without_moving_walls(maze, meter)) {
        Ok(reaches) => Ok(!reaches),
        // The real search may be the smaller one.
        Err(SolveError::SearchTooLarge) => Ok(false),
        Err(error) => Err(error),
    }
}
