//! gRPC's framing: a flag, a length, and a message that may be compressed.

use std::io::{self, Read, Write};

use bytes::BufMut;
use bytesize::ByteSize;
use http::{HeaderMap, HeaderValue};
use prost::Message;
use tonic::Status;

use crate::proto::Error;

/// The bytes before each message.
pub(crate) const PREFIX: usize = 5;
/// Larger messages travel alone, and their memory is asked for first.
pub(crate) const SMALL_MESSAGE: usize = 128 << 10;
/// Replies below this size gain nothing from compression.
const WORTH_COMPRESSING: usize = 1024;

pub(crate) fn oversized(what: &str, limit: usize) -> Error {
    let problem = format_args!("{what} is past the limit of {} a message", ByteSize(limit as u64));
    Error::too_large(problem, "--max-message-size")
}

/// The length, with its prefix, of the message with which `bytes` begin, if that prefix is all there.
pub(crate) fn framed_length(bytes: &[u8]) -> Option<usize> {
    let [_flag, length @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(PREFIX.saturating_add(u32::from_be_bytes(length) as usize))
}

/// Appends `message`, whose encoded length is `length`.
pub(crate) fn put_message(out: &mut Vec<u8>, message: &impl Message, length: usize, gzip: bool) {
    let packed = (gzip && length >= WORTH_COMPRESSING).then(|| gzipped(&message.encode_to_vec()));
    if let Some(Ok(packed)) = packed {
        out.put_u8(1);
        out.put_u32(packed.len() as u32);
        return out.put_slice(&packed);
    }
    out.reserve(PREFIX + length);
    out.put_u8(0);
    out.put_u32(length as u32);
    message.encode_raw(out);
}

fn gzipped(plain: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain)?;
    encoder.finish()
}

/// Reads every member or frame of a compressed message, and fails on anything else after them.
pub(crate) type Unpack = fn(&[u8]) -> io::Result<Box<dyn Read + '_>>;

/// As the `grpc-accept-encoding` header lists them.
pub(crate) const ENCODINGS: &str = "identity,gzip,zstd";

pub(crate) fn unpacker(request: &HeaderMap) -> Result<Option<Unpack>, Status> {
    Ok(Some(match request.get("grpc-encoding").map(HeaderValue::as_bytes) {
        None | Some(b"identity") => return Ok(None),
        Some(b"gzip") => |packed| Ok(Box::new(flate2::bufread::MultiGzDecoder::new(packed))),
        Some(b"zstd") => |packed| Ok(Box::new(zstd::Decoder::with_buffer(packed)?)),
        _ => {
            return Err(Status::unimplemented("the server accepts only gzip and zstd compression"));
        }
    }))
}
