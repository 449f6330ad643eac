//! Walks a list of moves through a maze, one rule at a time.

use super::decision::Found;
use crate::solver::model::{Cell, Maze, Move, State, Violation, Walk};
use crate::solver::search::{Ends, Meter, Result};

pub(crate) enum Replay {
    Legal {
        cost: u64,
        end: State,
        /// Whether a route ends there.
        has_ended: bool,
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

/// The landings of the route that was `found`, if it is legal, ends, and pays what it is said to.
pub(crate) fn confirm(
    ends: &Ends,
    found: &Found,
    meter: &mut Meter,
) -> Result<Option<Vec<(usize, Cell)>>> {
    Ok(match replay(ends, &found.moves, &found.actions, meter)? {
        Replay::Legal { cost, has_ended: true, landings, .. } if cost == found.cost => {
            Some(landings)
        }
        _ => None,
    })
}

/// The start must not be blocked. A move past the end of `actions` is made by action 0.
pub(crate) fn replay(
    ends: &Ends,
    moves: &[Move],
    actions: &[u32],
    meter: &mut Meter,
) -> Result<Replay> {
    if ends.maze().is_bare() && actions.iter().all(|&action| action == 0) {
        walk::<true>(ends.maze(), ends, (moves, actions), meter)
    } else {
        walk::<false>(ends.maze(), ends, (moves, actions), meter)
    }
}

#[inline(always)]
fn has_ended<const BARE: bool>(maze: &Maze, ends: &Ends, walk: &Walk) -> bool {
    // With no walls, a goal is held as soon as it is touched.
    if BARE { maze.is_goal(walk.cell()) } else { ends.contain(walk.state) && walk.may_end() }
}

#[inline(never)]
fn walk<const BARE: bool>(
    maze: &Maze,
    ends: &Ends,
    (moves, actions): (&[Move], &[u32]),
    meter: &mut Meter,
) -> Result<Replay> {
    let (mut walk, mut cost, mut landings) = (maze.walk_from_free_start(), 0, Vec::new());
    let work = maze.walker_rules().map_or(1, |walker| {
        walker.actions.iter().map(|action| action.body.cell_count()).fold(4, usize::max)
    });
    for (first, stretch) in (0..).step_by(STRETCH).zip(moves.chunks(STRETCH)) {
        meter.spend(work * (stretch.len() / 2 + stretch.len() * maze.walls().work()))?;
        for (index, &step) in (first..).zip(stretch) {
            let (from, action) = (walk.state, actions.get(index).copied().unwrap_or(0));
            let made = if has_ended::<BARE>(maze, ends, &walk) {
                Err(Violation::AfterGoal(from.cell))
            } else if BARE {
                maze.make::<false, false>(from, step).map(|(next, price)| {
                    walk.state = next;
                    price
                })
            } else {
                walk.act(action, step)
            };
            match made {
                Ok(price) => cost += u64::from(price),
                Err(violation) => return Ok(Replay::Illegal { index, violation, from }),
            }
            if !BARE && walk.cell() != from.cell.after(step) {
                meter.push(&mut landings, (index, walk.cell()))?;
            }
        }
    }
    let has_ended = has_ended::<BARE>(maze, ends, &walk);
    Ok(Replay::Legal { cost, end: walk.state, has_ended, landings })
}
