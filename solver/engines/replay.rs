//! Walks a list of moves through a maze, one rule at a time.

use crate::solver::model::{Cell, Maze, Move, State, Violation};
use crate::solver::search::{Ends, Meter, SolveError};

pub(crate) enum Replay {
    Legal {
        cost: u64,
        end: State,
        /// The moves, by index, that end elsewhere than they point, and where.
        landings: Vec<(usize, Cell)>,
    },
    Illegal {
        index: usize,
        violation: Violation,
        /// The state from which the move was made.
        from: State,
    },
}

/// Moves replayed between two reports to the meter.
const STRETCH: usize = 256;

/// The start must not be blocked.
pub(crate) fn replay(
    maze: &Maze,
    ends: &Ends,
    moves: &[Move],
    meter: &mut Meter,
) -> Result<Replay, SolveError> {
    if maze.is_bare() {
        walk::<true>(maze, ends, moves, meter)
    } else {
        walk::<false>(maze, ends, moves, meter)
    }
}

#[inline(never)]
fn walk<const BARE: bool>(
    maze: &Maze,
    ends: &Ends,
    moves: &[Move],
    meter: &mut Meter,
) -> Result<Replay, SolveError> {
    let (mut state, mut cost, mut landings) = (maze.first_state(), 0, Vec::new());
    for (first, stretch) in (0..).step_by(STRETCH).zip(moves.chunks(STRETCH)) {
        meter.spend(stretch.len() / 2 + stretch.len() * maze.walls().work())?;
        for (index, &step) in (first..).zip(stretch) {
            // With no walls, a goal is held as soon as it is touched.
            let has_ended = if BARE { maze.is_goal(state.cell) } else { ends.contain(state) };
            let made = if has_ended {
                Err(Violation::AfterGoal(state.cell))
            } else {
                if BARE { maze.make::<false, false>(state, step) } else { maze.step(state, step) }
            };
            let (next, price) = match made {
                Ok(made) => made,
                Err(violation) => return Ok(Replay::Illegal { index, violation, from: state }),
            };
            if next.cell != state.cell.after(step) {
                meter.make_room(&mut landings, 1)?;
                landings.push((index, next.cell));
            }
            (state, cost) = (next, cost + u64::from(price));
        }
    }
    Ok(Replay::Legal { cost, end: state, landings })
}
