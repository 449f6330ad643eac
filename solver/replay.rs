//! Walks a list of moves through a maze, one rule at a time.

use super::meter::Meter;
use super::{Cell, Maze, Move, SolveError, Violation};

pub(super) enum Replay {
    Legal { cost: u64, end: Cell },
    Illegal { index: usize, violation: Violation },
}

/// Moves replayed between two reports to the meter.
const STRETCH: usize = 256;

/// The start must not be blocked.
pub(super) fn replay(maze: &Maze, moves: &[Move], meter: &mut Meter) -> Result<Replay, SolveError> {
    let (mut cell, mut cost) = (maze.start(), 0);
    for (index, &step) in moves.iter().enumerate() {
        if index % STRETCH == STRETCH - 1 {
            meter.spend(STRETCH / 2 + STRETCH * maze.wall_groups().len())?;
        }
        if maze.is_goal(cell) {
            return Ok(Replay::Illegal { index, violation: Violation::AfterGoal(cell) });
        }
        match maze.step(cell, step, u64::from(maze.start_tick()) + index as u64) {
            Ok((to, paid)) => (cell, cost) = (to, cost + u64::from(paid)),
            Err(violation) => return Ok(Replay::Illegal { index, violation }),
        }
    }
    Ok(Replay::Legal { cost, end: cell })
}
