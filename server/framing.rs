//! gRPC's framing: a flag, a length, and a message that may be compressed.

use std::io::{self, Read, Write};

use bytes::BufMut;

/// The bytes before each message.
pub(super) const PREFIX: usize = 5;
/// Replies below this size gain nothing from compression.
const WORTH_COMPRESSING: usize = 1024;

/// The length of the message with which `bytes` begin, if its prefix is all there.
#[inline]
pub(super) fn message_length(bytes: &[u8]) -> Option<usize> {
    let [_flag, length @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(u32::from_be_bytes(length) as usize)
}

/// Whether the first message is compressed, the message, and what follows it.
#[inline]
pub(super) fn split_message(bytes: &[u8]) -> Option<(bool, &[u8], &[u8])> {
    let length = message_length(bytes)?;
    let (message, rest) = bytes[PREFIX..].split_at_checked(length)?;
    Some((bytes[0] != 0, message, rest))
}

/// Appends `message`, whose encoded length is `length`.
pub(super) fn put_message(
    out: &mut Vec<u8>,
    message: &impl prost::Message,
    length: usize,
    gzip: bool,
) {
    if gzip
        && length >= WORTH_COMPRESSING
        && let Ok(packed) = gzipped(&message.encode_to_vec())
    {
        out.put_u8(1);
        out.put_u32(packed.len() as u32);
        out.put_slice(&packed);
        return;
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

#[derive(Debug, Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// As the `grpc-accept-encoding` header lists them.
    pub const ACCEPTED: &str = "identity,gzip,zstd";

    pub fn reader(self, packed: &[u8]) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::GzDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
        })
    }
}
