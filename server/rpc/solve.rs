//! `Solve`: the least cost of a maze, and if they are asked for a route or the nearest cell.

use std::sync::Arc;

use super::input::{self, Source};
use super::{Replies, Workspace};
use crate::proto::{self, Error, SolveRequest, SolveResponse};
use crate::server::kept_maps::{CachedMap, preparation};
use crate::server::metrics::Fate;
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::server::transport::framing::oversized;
use crate::solver::queries::nearest;
use crate::{Maze, Route};

/// A move of a route as a message, and again encoded.
const BYTES_PER_ROUTE_MOVE: usize = 36;
/// The least that a move of a route takes on the wire.
const WIRE_BYTES_PER_ROUTE_MOVE: usize = 7;

pub(super) fn answer(
    request: &mut SolveRequest,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<Fate, Unanswered> {
    let response = respond(request, supervisor, workspace)?;
    replies.put(supervisor.call, &response)?;
    Ok(fate(&response))
}

pub(super) fn fate(response: &SolveResponse) -> Fate {
    if response.cost.is_some() { Fate::Solved } else { Fate::NoRoute }
}

#[inline(always)]
pub(super) fn respond(
    request: &mut SolveRequest,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
) -> Result<SolveResponse, Unanswered> {
    let SolveRequest { ref mut input, include_route, time_limit, keep_map, or_nearest, id: _ } =
        *request;
    let state = &supervisor.call.state;
    supervisor.set_time_limit(proto::time_limit_from_wire(time_limit)?);
    let mut source = Source::default();
    let mut maze = input::read_maze(input, keep_map, &mut source, supervisor, workspace)?;
    if let Some(cached) = &source.unprepared {
        move_to_prepared_map(&mut maze, cached, include_route, supervisor)?;
    }

    let outcome = workspace.with_scratch(source.is_kept, |scratch| {
        supervisor.search(|meter| (state.solve)(&maze, include_route, scratch, meter))
    })?;
    make_room_for(outcome.route(), supervisor)?;
    let mut response = proto::solve_response(&outcome, source.format);
    response.map_id = source.map_id;

    if or_nearest && outcome.cost().is_none() {
        let found = workspace.with_scratch(source.is_kept, |scratch| {
            supervisor.search(|meter| nearest(&maze, include_route, scratch, meter))
        })?;
        make_room_for(found.as_ref().and_then(|found| found.route()), supervisor)?;
        response.nearest = found.as_ref().map(Into::into);
    }
    Ok(response)
}

/// It comes after the maze is built, so that a bad trip prepares nothing and waits for nothing.
fn move_to_prepared_map(
    maze: &mut Maze,
    cached: &Arc<CachedMap>,
    include_route: bool,
    supervisor: &mut Supervisor,
) -> Result<(), Unanswered> {
    let prepared = if include_route {
        Some(preparation::require(cached, supervisor)?)
    } else {
        preparation::consider(cached, supervisor)?
    };
    if let Some(prepared) = prepared {
        *maze = maze.to_builder().on(prepared).build().map_err(Error::from)?;
    }
    Ok(())
}

#[inline]
fn make_room_for(route: Option<&Route>, supervisor: &mut Supervisor) -> Result<(), Unanswered> {
    let Some(moves) = route.map(|route| route.moves().len()) else { return Ok(()) };
    let limit = supervisor.call.state.limits.max_message_size;
    if moves * WIRE_BYTES_PER_ROUTE_MOVE > limit {
        return Err(oversized(&format!("a route of {moves} moves"), limit).into());
    }
    supervisor.search(|meter| meter.reserve(moves * BYTES_PER_ROUTE_MOVE))
}
