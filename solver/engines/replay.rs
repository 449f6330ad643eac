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
    let maze = ends.maze();
    let is_usual = maze.walker_rules().is_none() && actions.iter().all(|&action| action == 0);
    match (is_usual, maze.is_bare()) {
        (true, true) => walk::<true, false>(maze, ends, (moves, actions), meter),
        (true, false) => walk::<true, true>(maze, ends, (moves, actions), meter),
        (false, _) => walk::<false, true>(maze, ends, (moves, actions), meter),
    }
}

/// Compiled apart for the `USUAL` walker, and for that on a maze with no moving walls or fixtures,
/// which are its `OBSTACLES`.
#[inline(never)]
fn walk<const USUAL: bool, const OBSTACLES: bool>(
    maze: &Maze,
    ends: &Ends,
    (moves, actions): (&[Move], &[u32]),
    meter: &mut Meter,
) -> Result<Replay> {
    let has_ended = |walk: &Walk| match OBSTACLES {
        true => ends.contain(walk.state) && (USUAL || walk.may_end()),
        // With no walls, a goal is held as soon as it is touched.
        false => maze.is_goal(walk.cell()),
    };
    let (mut walk, mut cost, mut landings) = (maze.walk_from_free_start(), 0, Vec::new());
    let work = maze.walker_rules().map_or(1, |walker| {
        walker.actions.iter().map(|action| action.body.cell_count()).fold(4, usize::max)
    });
    for (first, stretch) in (0..).step_by(STRETCH).zip(moves.chunks(STRETCH)) {
        meter.spend(work * (stretch.len() / 2 + stretch.len() * maze.walls().work()))?;
        for (index, &step) in (first..).zip(stretch) {
            let (from, action) = (walk.state, actions.get(index).copied().unwrap_or(0));
            let made = if has_ended(&walk) {
                Err(Violation::AfterGoal(from.cell))
            } else if USUAL {
                maze.make::<OBSTACLES, OBSTACLES>(from, step).map(|(next, price)| {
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
            if OBSTACLES && walk.cell() != from.cell.after(step) {
                meter.push(&mut landings, (index, walk.cell()))?;
            }
        }
    }
    Ok(Replay::Legal { cost, end: walk.state, has_ended: has_ended(&walk), landings })
}
