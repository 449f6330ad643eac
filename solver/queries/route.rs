//! The cheapest route. Every route is replayed before it is given out.

use std::mem::take;

use super::outcome::{NoRouteReason, Outcome, Route};
use crate::solver::engines::{self, Found, body, confirm};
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
    if maze.free_goals().next().is_none() {
        return Ok(Outcome::NoRoute(NoRouteReason::GoalBlocked));
    }
    let ends = Ends::of(maze, meter)?;
    let mut found = if ends.contain(maze.first_state()) && maze.walk_from_free_start().may_end() {
        Ok(Some(Found::new(0, Vec::new())))
    } else {
        meter.scoped(|meter| search(maze, detail, scratch, meter))
    };
    // By reference, since moving it takes a tenth of the time of a small maze.
    let Some(found) = found.as_mut().map_err(|error| *error)? else {
        return Ok(Outcome::NoRoute(NoRouteReason::Unreachable));
    };
    if detail == Detail::Cost {
        return Ok(Outcome::Solved { cost: found.cost, route: None });
    }
    let landings = match found.is_confirmed {
        true => Vec::new(),
        false => confirm(&ends, found, meter)?.ok_or(SolveError::FailedReplay)?,
    };
    let moves = take(&mut found.moves);
    let actions =
        if maze.action_names().len() == 0 { Vec::new() } else { take(&mut found.actions) };
    let route = Route { start: maze.start(), moves, actions, landings };
    Ok(Outcome::Solved { cost: found.cost, route: Some(route) })
}

#[inline(always)]
fn search(
    maze: &Maze,
    detail: Detail,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let smaller = body::suits(maze).then(|| body::without_body(maze, meter)).transpose()?;
    match smaller.as_ref().unwrap_or(maze) {
        maze if maze.goal_keys().is_none() || maze.free_goals().next().is_none() => Ok(None),
        maze if detail == Detail::FewestTurns => engines::straightest(maze, scratch, meter),
        maze => engines::search(maze, detail == Detail::Route, scratch, meter),
    }
}
