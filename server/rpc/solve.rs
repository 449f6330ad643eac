//! `Solve`: the least cost of a maze, and if they are asked for a route or the nearest cell.
//! In `SolveBatch` each reply also bears its request's id, and may be an error.

use super::input;
use super::request::decode;
use super::worker::{Question, Stop, Worker};
use crate::Route;
use crate::proto::solve_batch_response::Result as Reply;
use crate::proto::{self, Error, SolveBatchResponse, SolveRequest};
use crate::server::framing::{oversized, put_message};
use crate::server::kept_maps::Preparing;
use crate::solver::queries::{Detail, nearest, solve_in};

/// A move of a route as a message, and again encoded.
const BYTES_PER_ROUTE_MOVE: usize = 42;
/// The least that a move of a route takes on the wire.
const WIRE_BYTES_PER_ROUTE_MOVE: usize = 7;

pub(super) fn read(message: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    let SolveRequest { id, input, include_route, time_limit, keep_map, or_nearest, fewest_turns } =
        decode(message, worker)?;
    worker.about.id = id;
    worker.set_time_limit(time_limit)?;
    let detail = Detail::of(include_route, fewest_turns);
    let begins = keep_map && detail != Detail::Cost;
    let preparing = if begins { Preparing::Begin } else { Preparing::CountTrips(1) };
    let maze = input::read_maze(input, keep_map, preparing, worker)?;
    Ok(Box::new(move |worker| {
        let outcome = worker.search(|scratch, meter| solve_in(&maze, detail, scratch, meter))?;
        make_room_for(outcome.route(), worker)?;
        let mut response = proto::solve_response(&outcome, worker.about.format);
        response.map_id.clone_from(&worker.about.map_id);
        if or_nearest && outcome.cost().is_none() {
            let found = worker.search(|scratch, meter| nearest(&maze, detail, scratch, meter))?;
            make_room_for(found.as_ref().and_then(|found| found.route()), worker)?;
            response.nearest = found.as_ref().map(Into::into);
        }
        if worker.call.rpc.is_unary {
            worker.reply(&response)?;
        } else {
            let (id, result) = (worker.about.id.clone(), Some(Reply::Response(response)));
            worker.reply(&SolveBatchResponse { id, result })?;
        }
        Ok(if outcome.cost().is_some() { "SOLVED" } else { "NO_ROUTE" })
    }))
}

fn make_room_for(route: Option<&Route>, worker: &mut Worker) -> Result<(), Stop> {
    let Some(moves) = route.map(|route| route.moves().len()) else { return Ok(()) };
    let limit = worker.call.state.limits.max_message_size;
    if moves * WIRE_BYTES_PER_ROUTE_MOVE > limit {
        return Err(oversized(&format!("a route of {moves} moves"), limit).into());
    }
    worker.search(|_, meter| meter.reserve(moves * BYTES_PER_ROUTE_MOVE))
}

/// It passes no check of size or memory, since there would be no way left to report a failure.
pub(super) fn reply_with_error(id: String, error: Error, worker: &mut Worker) {
    let reply = SolveBatchResponse { id, result: Some(Reply::Error(error)) };
    let length = prost::Message::encoded_len(&reply);
    put_message(&mut worker.replies, &reply, length, worker.call.gzip_replies);
}
