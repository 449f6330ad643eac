//! `Solve`: the least cost of a maze, and if they are asked for a route or the nearest cell.

use super::input;
use super::worker::{Question, Stop, Worker};
use crate::Route;
use crate::proto::{self, Error, SolveRequest, SolveResponse};
use crate::server::framing::oversized;
use crate::server::kept_maps::Preparing;
use crate::server::metrics::Fate;
use crate::solver::queries::{Detail, nearest};

/// A move of a route as a message, and again encoded.
const BYTES_PER_ROUTE_MOVE: usize = 42;
/// The least that a move of a route takes on the wire.
const WIRE_BYTES_PER_ROUTE_MOVE: usize = 7;

pub(super) fn read(request: SolveRequest, worker: &mut Worker) -> Result<Question, Stop> {
    read_with(request, worker, |response, worker| worker.reply(&response))
}

/// The question ends by giving its response to `reply`.
#[inline(always)]
pub(super) fn read_with(
    request: SolveRequest,
    worker: &mut Worker,
    reply: impl Fn(SolveResponse, &mut Worker) -> Result<(), Error> + Send + 'static,
) -> Result<Question, Stop> {
    let SolveRequest {
        input,
        include_route,
        time_limit,
        keep_map,
        or_nearest,
        fewest_turns,
        id: _,
    } = request;
    let detail = Detail::of(include_route, fewest_turns);
    worker.set_time_limit(time_limit)?;
    let preparing =
        if keep_map && detail != Detail::Cost { Preparing::Begin } else { Preparing::CountTrip };
    let (maze, source) = input::read_maze(input, keep_map, preparing, worker)?;
    Ok(Box::new(move |worker| {
        let solve = worker.call.state.solve;
        let outcome = worker.search(|scratch, meter| solve(&maze, detail, scratch, meter))?;
        make_room_for(outcome.route(), worker)?;
        let mut response = proto::solve_response(&outcome, source.format);
        response.map_id.clone_from(&source.map_id);
        if or_nearest && outcome.cost().is_none() {
            let found = worker.search(|scratch, meter| nearest(&maze, detail, scratch, meter))?;
            make_room_for(found.as_ref().and_then(|found| found.route()), worker)?;
            response.nearest = found.as_ref().map(Into::into);
        }
        reply(response, worker)?;
        Ok(if outcome.cost().is_some() { Fate::Solved } else { Fate::NoRoute })
    }))
}

#[inline]
fn make_room_for(route: Option<&Route>, worker: &mut Worker) -> Result<(), Stop> {
    let Some(moves) = route.map(|route| route.moves().len()) else { return Ok(()) };
    let limit = worker.call.state.limits.max_message_size;
    if moves * WIRE_BYTES_PER_ROUTE_MOVE > limit {
        return Err(oversized(&format!("a route of {moves} moves"), limit).into());
    }
    worker.search(|_, meter| meter.reserve(moves * BYTES_PER_ROUTE_MOVE))
}
