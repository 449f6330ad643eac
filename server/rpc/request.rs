//! From a message to a request, which is paid for at each step before it grows.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;

use prost::Message;
use tonic::Status;

use super::census::{self, Fault};
use super::worker::{Stop, Worker};
use crate::proto::{Error, Reason};
use crate::server::framing::{PREFIX, Unpack, oversized};

/// The least by which the buffer of a compressed message grows.
const FIRST_STEP: usize = 16 << 10;

fn not_protobuf(cause: impl Display) -> Stop {
    Status::from(Error::new(Reason::BadMaze, format!("a request cannot be decoded: {cause}")))
        .into()
}

/// `framed` is one message, with its prefix.
#[inline(always)]
pub(super) fn decode<M: Message + Default>(framed: &[u8], worker: &mut Worker) -> Result<M, Stop> {
    let bad_flag = |how| Status::internal(format!("a message's compressed flag {how}"));
    let request = match (framed[0], worker.call.unpack) {
        (0, _) => Cow::Borrowed(&framed[PREFIX..]),
        (1, Some(unpack)) => Cow::Owned(decompress(&framed[PREFIX..], unpack, worker)?),
        (1, None) => Err(bad_flag("is set, but there is no grpc-encoding"))?,
        _ => Err(bad_flag("is neither 0 nor 1"))?,
    };
    let admitted = match census::price(worker.call.request_schema, &request) {
        Ok(bytes) => worker.hold(bytes),
        Err(Fault::NotProtobuf) => Err(not_protobuf("it is not protobuf")),
        Err(Fault::UnknownField(number, path)) => {
            let holder = if path.is_empty() { "the request".to_owned() } else { path.join(".") };
            let message = format!(
                "{holder}: has a field number {number} that this server does not know; is the \
                 server older than the caller?"
            );
            Err(Error::new(Reason::BadMaze, message).into())
        }
    };
    if let Err(Stop::Failed(_)) = admitted {
        // A `String` is a message with only the field 1, which is the id that a batch's error bears.
        worker.about.id = String::decode(&*request).unwrap_or_default();
    }
    admitted?;
    // In place, since `M::decode` copies the whole request once more.
    let mut decoded = M::default();
    decoded.merge(&*request).map_err(not_protobuf)?;
    Ok(decoded)
}

fn decompress(packed: &[u8], unpack: Unpack, worker: &mut Worker) -> Result<Vec<u8>, Stop> {
    let limit = worker.call.state.limits.max_message_size;
    let (mut reader, mut plain) = (unpack(packed).map_err(not_protobuf)?, Vec::new());
    while plain.len() <= limit {
        let step = plain.len().max(FIRST_STEP).min(limit + 1 - plain.len());
        // The decompressor's window may hold a second copy.
        match worker.hold(2 * step) {
            // Without its id, the message cannot fail alone.
            Err(Stop::Failed(error)) => return Err(Stop::EndsCall(error.into())),
            other => other?,
        }
        plain.reserve_exact(step);
        if reader.by_ref().take(step as u64).read_to_end(&mut plain).map_err(not_protobuf)? < step {
            return Ok(plain);
        }
    }
    Err(Stop::EndsCall(oversized("a request, once uncompressed,", limit).into()))
}
