//! The cheapest route. Every route is replayed before it is given out.

use super::outcome::{NoRouteReason, Outcome, Route};
use crate::solver::engines::{self, Found, Replay, replay};
use crate::solver::model::Maze;
use crate::solver::search::{Ends, Meter, Result, Scratch, SolveError};

/// How much of a route to find.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Cost,
    Route,
    FewestTurns,
}

impl Detail {
    #[inline]
    pub fn of(include_route: bool, fewest_turns: bool) -> Self {
        match (include_route, fewest_turns) {
            (_, true) => Self::FewestTurns,
            (true, false) => Self::Route,
            (false, false) => Self::Cost,
        }
    }
}

#[inline]
pub(crate) fn solve_in(
    maze: &Maze,
    detail: Detail,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Outcome> {
    if maze.is_start_blocked() {
        return Ok(Outcome::NoRoute(NoRouteReason::StartBlocked));
    }
    if maze.goals().iter().all(|&goal| maze.cost(goal).is_none()) {
        return Ok(Outcome::NoRoute(NoRouteReason::GoalBlocked));
    }
    let ends = Ends::of(maze, meter)?;
    let found = if ends.contain(maze.first_state()) && maze.walk_from_free_start().may_end() {
        Some(Found::new(0, Vec::new()))
    } else if maze.goal_keys().is_none() {
        None
    } else if detail == Detail::FewestTurns {
        engines::straightest(maze, scratch, meter)?
    } else {
        engines::search(maze, detail == Detail::Route, scratch, meter)?
    };
    let Found { cost, moves, mut actions } = match (found, detail) {
        (None, _) => return Ok(Outcome::NoRoute(NoRouteReason::Unreachable)),
        (Some(found), Detail::Cost) => {
            return Ok(Outcome::Solved { cost: found.cost, route: None });
        }
        (Some(found), _) => found,
    };
    if maze.action_names().len() == 0 {
        actions = Vec::new();
    }
    match replay(maze, &ends, (&moves, &actions), meter)? {
        Replay::Legal { cost: paid, has_ended: true, landings, .. } if paid == cost => {
            Ok(Outcome::Solved {
                cost,
                route: Some(Route { start: maze.start(), moves, actions, landings }),
            })
        }
        _ => Err(SolveError::FailedReplay),
    }
}
