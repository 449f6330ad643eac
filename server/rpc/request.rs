//! What happens to every request before its RPC sees it: it is decompressed, counted and paid for.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;

use super::worker::{Stop, Worker};
use crate::proto::{Error, Reason};
use crate::server::census::Census;
use crate::server::framing::{RawMessage, oversized};

/// The least by which the buffer of a compressed message grows.
const FIRST_STEP: usize = 16 << 10;

fn not_protobuf(cause: impl Display) -> Stop {
    Stop::EndsCall(Error::new(Reason::BadMaze, format!("a request cannot be decoded: {cause}")))
}

/// Checks a request against the contract and the limits, and takes the memory to read it.
#[inline(always)]
pub(super) fn admit<'a>(
    message: RawMessage<'a>,
    worker: &mut Worker,
) -> Result<Cow<'a, [u8]>, Stop> {
    let request = match message.is_compressed {
        true => Cow::Owned(decompress(message.bytes, worker)?),
        false => Cow::Borrowed(message.bytes),
    };
    let census = Census::take(worker.call.rpc, &request);
    let census = census.ok_or_else(|| not_protobuf("it is not protobuf"))?;
    worker.about.id = census.id.to_owned();
    census.check(&worker.call.state.limits)?;
    worker
        .hold_request(census.bytes + if message.is_compressed { 2 * request.len() } else { 0 })?;
    Ok(request)
}

#[inline(always)]
pub(super) fn decode<M: prost::Message + Default>(request: &[u8]) -> Result<M, Stop> {
    M::decode(request).map_err(not_protobuf)
}

/// Pays for the result as it grows.
fn decompress(packed: &[u8], worker: &mut Worker) -> Result<Vec<u8>, Stop> {
    let limit = worker.call.state.limits.max_message_size;
    let compression =
        worker.call.request_compression.ok_or_else(|| not_protobuf("it has no grpc-encoding"))?;
    let (mut reader, mut plain) = (compression.reader(packed).map_err(not_protobuf)?, Vec::new());
    while plain.len() <= limit {
        let step = plain.len().max(FIRST_STEP).min(limit + 1 - plain.len());
        // The decompressor's window may hold a second copy.
        match worker.hold_request(2 * (plain.len() + step)) {
            // Without its id, the message cannot fail alone.
            Err(Stop::Failed(error)) => return Err(Stop::EndsCall(error)),
            other => other?,
        }
        plain.reserve_exact(step);
        if reader.by_ref().take(step as u64).read_to_end(&mut plain).map_err(not_protobuf)? < step {
            return Ok(plain);
        }
    }
    Err(Stop::EndsCall(oversized("a request, once uncompressed,", limit)))
}
