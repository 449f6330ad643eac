//! The gRPC service, which the `mazeway-server` program runs and [`Embedded`] puts in yours.
//!
//! `transport` is tonic's server. It hands each call to `calls`, which cuts it into jobs. A job waits
//! for a seat in one of the `lanes`, and is answered by its file in `rpc`.

mod access;
mod calls;
mod config;
mod embedded;
mod framing;
mod kept_maps;
mod lanes;
mod memory;
mod metrics;
mod rpc;
mod scratch;
mod start_error;
mod startup;
mod state;
#[cfg(test)]
mod tests;
mod transport;

pub use embedded::{Embedded, EmbeddedBuilder};
pub use start_error::StartError;
#[doc(hidden)]
pub use startup::main;
