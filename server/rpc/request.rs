//! What happens to every request before its RPC sees it: it is decompressed, counted and paid for.

use std::fmt::Display;
use std::io::Read;

use crate::proto::census::Census;
use crate::proto::{Error, Reason};
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::server::transport::framing::{RawMessage, oversized};

/// The least by which the buffer of a compressed message grows.
const FIRST_STEP: usize = 16 << 10;

fn not_protobuf(cause: impl Display) -> Unanswered {
    let message = format!("a request cannot be decoded: {cause}");
    Unanswered::EndsCall(Error::new(Reason::BadMaze, message))
}

/// The encoded request, which is in `buffer` if it came compressed, and what it holds.
#[inline(always)]
pub(super) fn count<'a>(
    message: RawMessage<'a>,
    buffer: &'a mut Vec<u8>,
    supervisor: &mut Supervisor,
) -> Result<(&'a [u8], Census<'a>), Unanswered> {
    if message.is_compressed {
        decompress(message.bytes, buffer, supervisor)?;
    }
    let buffer_bytes = buffer.capacity();
    let request = if message.is_compressed { &buffer[..] } else { message.bytes };
    let mut census = Census::take(supervisor.call.rpc, request)
        .ok_or_else(|| not_protobuf("it is not protobuf"))?;
    census.bytes += buffer_bytes;
    Ok((request, census))
}

/// Checks a request against the contract and the limits, and takes the memory to read it.
#[inline]
pub(super) fn admit(census: &Census, supervisor: &mut Supervisor) -> Result<(), Unanswered> {
    supervisor.require_worker()?;
    census.check(supervisor.call.state.limits.lists())?;
    hold(census.bytes, supervisor)
}

/// Takes the memory that reading the request needs in all.
#[inline]
pub(super) fn hold(bytes: usize, supervisor: &mut Supervisor) -> Result<(), Unanswered> {
    let limits = &supervisor.call.state.limits;
    if bytes > limits.solve_memory() {
        return Err(limits.out_of_solve_memory(Reason::TooLarge, "reading the request").into());
    }
    supervisor.hold_request(bytes)
}

pub(super) fn decode<M: prost::Message + Default>(request: &[u8]) -> Result<M, Unanswered> {
    M::decode(request).map_err(not_protobuf)
}

/// Spares a small request the copies of a large message.
#[inline]
pub(super) fn decode_into(
    empty: &mut impl prost::Message,
    request: &[u8],
) -> Result<(), Unanswered> {
    empty.merge(request).map_err(not_protobuf)
}

/// Pays for `plain` as it grows.
fn decompress(
    packed: &[u8],
    plain: &mut Vec<u8>,
    supervisor: &mut Supervisor,
) -> Result<(), Unanswered> {
    let call = supervisor.call;
    if call.rpc.is_unary() {
        // Only a batch needs the id of a message that it refuses.
        supervisor.require_worker()?;
    }
    let limit = call.state.limits.max_message_size;
    let compression =
        call.request_compression.ok_or_else(|| not_protobuf("it has no grpc-encoding"))?;
    let mut reader = compression.reader(packed).map_err(not_protobuf)?;
    while plain.len() <= limit {
        let step = plain.len().max(FIRST_STEP).min(limit + 1 - plain.len());
        // The decompressor's window may hold a second copy.
        match supervisor.hold_request(2 * (plain.len() + step)) {
            // Without its id, the message cannot fail alone.
            Err(Unanswered::Failed(error)) => return Err(Unanswered::EndsCall(error)),
            other => other?,
        }
        plain.reserve_exact(step);
        let read = reader.by_ref().take(step as u64).read_to_end(plain).map_err(not_protobuf)?;
        if read < step {
            return Ok(());
        }
    }
    Err(Unanswered::EndsCall(oversized("a request, once uncompressed,", limit)))
}
