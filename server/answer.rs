//! On a worker's thread: from the bytes of one request to the bytes of its reply.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use bytesize::ByteSize;
use prost::Message;

use super::framing::put_message;
use super::inbound::{SMALL_MESSAGE, oversized};
use super::memory::Charge;
use super::metrics::Ending;
use super::state::{Call, Rpc};
use super::supervisor::{Halt, Supervisor};
use crate::proto::census::{Census, ListLimits};
use crate::proto::solve_request::Input;
use crate::proto::{self, Error, Reason, solve_batch_response};
use crate::solver::meter::{Meter, Overseer};
use crate::{Move, SolveError};

/// A move of a route as a message, and again encoded.
const BYTES_A_ROUTE_MOVE: usize = 36;
/// The least that a move of a route takes on the wire.
const WIRE_BYTES_A_ROUTE_MOVE: usize = 7;

/// Replies that are ready to send.
#[derive(Default)]
pub(super) struct Replies {
    pub bytes: Vec<u8>,
    /// For those that are large.
    pub charges: Vec<Charge>,
}

pub(super) enum Attempt {
    /// The reply, or the maze's own error, has been added to the replies.
    Answered,
    Retry(super::lanes::Place, Duration),
    EndCall(Error),
}

enum Reply {
    Solve(proto::SolveResponse),
    Check(proto::CheckRouteResponse),
}

enum Stop {
    Search(SolveError),
    Request(Halt),
}

impl From<SolveError> for Stop {
    fn from(error: SolveError) -> Self {
        Self::Search(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Request(Halt::Failed(error))
    }
}

fn not_protobuf(cause: impl std::fmt::Display) -> Stop {
    Stop::Request(Halt::Fatal(Error::new(
        Reason::BadMaze,
        format!("a request cannot be decoded: {cause}"),
    )))
}

pub(super) fn attempt(
    call: &Call,
    supervisor: &mut Supervisor,
    (is_compressed, message): (bool, &[u8]),
    replies: &mut Replies,
) -> Attempt {
    let mut id = String::new();
    let result = catch_unwind(AssertUnwindSafe(|| {
        let unpacked = is_compressed.then(|| unpack(call, supervisor, message)).transpose()?;
        let held = unpacked.as_ref().map_or(0, Vec::capacity);
        respond(call, supervisor, unpacked.as_deref().unwrap_or(message), held, &mut id)
    }));
    let panicked = |_| {
        Err(Error::new(Reason::Internal, "the solver panicked, which is a bug in Mazeway").into())
    };
    let result = result.unwrap_or_else(panicked).map_err(|stop| match stop {
        Stop::Search(error) => supervisor.explain(error),
        Stop::Request(halt) => halt,
    });
    let (spent, metrics) = (supervisor.lap(), &call.state.metrics);
    let error = match result {
        Err(Halt::Retry(place)) => return Attempt::Retry(place, spent),
        Err(Halt::Fatal(error)) => return Attempt::EndCall(error),
        Err(Halt::Failed(error)) => error,
        Ok(reply) => match put_reply(call, &mut id, reply, replies) {
            Ok(ending) => {
                metrics.count_maze(ending, spent);
                return Attempt::Answered;
            }
            Err(error) => error,
        },
    };
    if call.is_over.load(std::sync::atomic::Ordering::Relaxed) {
        return Attempt::EndCall(error);
    }
    metrics.count_maze(Ending::Failed(error.known_reason().unwrap_or(Reason::Internal)), spent);
    tracing::debug!(id = ?id.chars().take(200).collect::<String>(), error = ?error.message, "a maze failed");
    if call.rpc.is_unary() {
        return Attempt::EndCall(error);
    }
    let reply =
        proto::SolveBatchResponse { id, result: Some(solve_batch_response::Result::Error(error)) };
    put_message(&mut replies.bytes, &reply, reply.encoded_len(), call.gzip_replies);
    Attempt::Answered
}

/// Decompresses a message, paying as it grows.
fn unpack(call: &Call, supervisor: &mut Supervisor, packed: &[u8]) -> Result<Vec<u8>, Stop> {
    if call.rpc.is_unary() {
        // Only a batch needs the id of a message that it refuses.
        supervisor.refusal()?;
    }
    let limit = call.state.limits.max_message_size;
    let compression =
        call.request_compression.ok_or_else(|| not_protobuf("it has no grpc-encoding"))?;
    let mut reader = compression.reader(packed).map_err(not_protobuf)?;
    let mut message = Vec::new();
    loop {
        let step = message.len().max(16 << 10).min(limit + 1 - message.len());
        // The decompressor's window may hold a second copy.
        supervisor.grant(2 * (message.len() + step)).map_err(|error| {
            match supervisor.explain(error) {
                // Without its id, the message cannot fail alone.
                Halt::Failed(error) => Stop::Request(Halt::Fatal(error)),
                halt => Stop::Request(halt),
            }
        })?;
        message.reserve_exact(step);
        if reader.by_ref().take(step as u64).read_to_end(&mut message).map_err(not_protobuf)? < step
        {
            return Ok(message);
        }
        if message.len() > limit {
            return Err(Stop::Request(Halt::Fatal(oversized(
                "a request, once uncompressed,",
                limit,
            ))));
        }
    }
}

/// `held` is the memory that `message` itself takes from the attempt.
fn respond(
    call: &Call,
    supervisor: &mut Supervisor,
    message: &[u8],
    held: usize,
    id: &mut String,
) -> Result<Reply, Stop> {
    let limits = &call.state.limits;
    let census = Census::take(message).ok_or_else(|| not_protobuf("it is not protobuf"))?;
    id.extend(census.id);
    supervisor.refusal()?;
    census.check(ListLimits { cycle: limits.max_cycle, wall_groups: limits.max_wall_groups })?;
    let (needed, (memory_limit, flag)) = (held + census.bytes, limits.solve_memory());
    if needed > memory_limit {
        let problem =
            format_args!("reading the request needs more than {}", ByteSize(memory_limit as u64));
        return Err(Error::too_large(problem, flag).into());
    }
    supervisor.grant(needed)?;

    if call.rpc == Rpc::CheckRoute {
        let request = proto::CheckRouteRequest::decode(message).map_err(not_protobuf)?;
        supervisor.set_time_limit(proto::time_limit_from_wire(request.time_limit)?);
        let (maze, _) = Input::read(request.input.map(Into::into), limits.max_cells)?;
        let moves: Vec<Move> = proto::moves_from_wire(&request.moves, "moves")?;
        let check = crate::solver::solve::check_route(
            &maze,
            &moves,
            &mut Meter::holding(needed, supervisor),
        )?;
        return Ok(Reply::Check((&check).into()));
    }
    let request = proto::SolveRequest::decode(message).map_err(not_protobuf)?;
    supervisor.set_time_limit(proto::time_limit_from_wire(request.time_limit)?);
    let (maze, format) = Input::read(request.input, limits.max_cells)?;
    let meter = &mut Meter::holding(needed, supervisor);
    let outcome = (call.state.solve)(&maze, request.include_route, meter)?;
    if let Some(moves) = outcome.route().map(|route| route.moves().len()) {
        if moves * WIRE_BYTES_A_ROUTE_MOVE > limits.max_message_size {
            return Err(
                oversized(&format!("a route of {moves} moves"), limits.max_message_size).into()
            );
        }
        meter.reserve(moves * BYTES_A_ROUTE_MOVE)?;
    }
    Ok(Reply::Solve(proto::solve_response(&outcome, format)))
}

/// Leaves `id` as it was if it fails.
fn put_reply(
    call: &Call,
    id: &mut String,
    reply: Reply,
    replies: &mut Replies,
) -> Result<Ending, Error> {
    let response = match reply {
        Reply::Check(response) => return put(call, &response, replies).map(|()| Ending::Checked),
        Reply::Solve(response) => response,
    };
    let ending = if response.cost.is_some() { Ending::Solved } else { Ending::NoRoute };
    if call.rpc.is_unary() {
        return put(call, &response, replies).map(|()| ending);
    }
    let result = Some(solve_batch_response::Result::Response(response));
    let reply = proto::SolveBatchResponse { id: std::mem::take(id), result };
    let result = put(call, &reply, replies);
    *id = reply.id;
    result.map(|()| ending)
}

fn put(call: &Call, reply: &impl Message, replies: &mut Replies) -> Result<(), Error> {
    let (length, limit) = (reply.encoded_len(), call.state.limits.max_message_size);
    if length > limit {
        return Err(oversized(&format!("a reply of {length} bytes"), limit));
    }
    if length > SMALL_MESSAGE {
        // Waiting here could deadlock: the memory may be held by answers queued behind this one.
        let full =
            || Error::new(Reason::Busy, "the memory for unsent answers is full (--max-memory)");
        replies.charges.push(call.state.answers.try_take(length).ok_or_else(full)?);
    }
    put_message(&mut replies.bytes, reply, length, call.gzip_replies);
    Ok(())
}
