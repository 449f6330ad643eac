//! The gRPC service, which the `mazeway-server` program runs and [`Embedded`] puts in yours.
//!
//! A call's bytes pass through `inbound` (framing and admission), `pipeline` (order and flow
//! control), `lanes` (who gets a core) and `answer` (decoding, solving, encoding).

mod access;
mod answer;
mod config;
mod connections;
mod deadline;
mod framing;
mod inbound;
mod job;
mod lanes;
mod memory;
mod metrics;
mod outbound;
mod pipeline;
mod program;
mod serve;
mod service;
mod state;
mod supervisor;
#[cfg(test)]
mod tests;

pub use config::StartError;
#[doc(hidden)]
pub use program::main;
pub use serve::Embedded;
