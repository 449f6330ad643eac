//! The gRPC contract, `mazeway.v1`, and the only conversions between it and the model.
//!
//! The messages may gain fields, so build them with [`SolveRequest::from_text`] and its like, or
//! from `Default`, and then set the fields that you need.

mod error;
mod field;
mod fleet;
mod from_wire;
mod matrix;
mod maze_from_wire;
mod maze_parts;
mod maze_to_wire;
mod requests;
pub(crate) mod tls;
mod to_wire;
mod walker;

mod generated {
    #![allow(clippy::all, missing_docs)]
    tonic::include_proto!("mazeway.v1");
}

pub use error::Reason;
pub(crate) use field::PackedField;
#[cfg(feature = "server")]
pub(crate) use fleet::fleet_from_wire;
#[cfg(feature = "server")]
pub(crate) use from_wire::moves_from_wire;
pub use generated::*;
#[cfg(feature = "server")]
pub(crate) use matrix::matrix_from_wire;
#[cfg(feature = "server")]
pub(crate) use to_wire::solve_response;

/// The contract and its imports, comments included, as an encoded `FileDescriptorSet`.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// What a server says of itself in the headers of every response.
pub(crate) mod headers {
    /// In bytes.
    pub const MAX_MESSAGE_SIZE: &str = "mazeway-max-message-size";
    pub const MAX_CELLS: &str = "mazeway-max-cells";
}

/// The HTTP/2 settings that the client and the server share.
pub(crate) mod http2 {
    /// The streams' own windows never fill it, so one that is stalled holds up no other.
    pub const CONNECTION_WINDOW: u32 = 256 << 20;
}
