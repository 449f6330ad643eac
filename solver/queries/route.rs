//! The cheapest route. Every route is replayed before it is given out.

use super::outcome::{NoRouteReason, Outcome, Route};
use crate::solver::engines::{self, Found, Replay, replay};
use crate::solver::model::Maze;
use crate::solver::search::{Ends, Meter, Scratch, SolveError};

#[inline]
pub(crate) fn solve_in(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Outcome, SolveError> {
    if maze.is_start_blocked() {
        return Ok(Outcome::NoRoute(NoRouteReason::StartBlocked));
    }
    if maze.goals().iter().all(|&goal| maze.cost(goal).is_none()) {
        return Ok(Outcome::NoRoute(NoRouteReason::GoalBlocked));
    }
    let ends = Ends::of(maze, meter)?;
    let found = if ends.contain(maze.first_state()) {
        Some(Found { cost: 0, moves: Vec::new() })
    } else {
        engines::search(maze, with_route, scratch, meter)?
    };
    let Some(Found { cost, moves }) = found else {
        return Ok(Outcome::NoRoute(NoRouteReason::Unreachable));
    };
    if !with_route {
        return Ok(Outcome::Solved { cost, route: None });
    }
    match replay(maze, &ends, &moves, meter)? {
        Replay::Legal { cost: paid, end, landings } if paid == cost && ends.contain(end) => {
            Ok(Outcome::Solved {
                cost,
                route: Some(Route { start: maze.start(), moves, landings }),
            })
        }
        _ => Err(SolveError::FailedReplay),
    }
}
