//! What can go wrong for the client.

use crate::proto;

/// Why the client has no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// An address, a certificate or the token cannot be used.
    #[error("{0}")]
    InvalidSetting(String),
    /// Every server is unreachable or busy, or refuses this client.
    #[error("no server could be used: {}", list(.failures))]
    #[non_exhaustive]
    NoServer {
        /// One for each server.
        failures: Vec<ServerFailure>,
    },
    /// The server gave the maze of a unary call an error.
    #[error(transparent)]
    Failed(proto::Error),
}

/// How one server last failed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerFailure {
    /// Its address, as it was given.
    pub server: String,
    /// What happened, for people.
    pub cause: String,
}

impl std::fmt::Display for ServerFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.server, self.cause)
    }
}

fn list(failures: &[ServerFailure]) -> String {
    failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// The deepest cause of `error`, which is the one that says what happened.
pub(super) fn root_cause<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> &'a dyn std::error::Error {
    error.source().map_or(error, root_cause)
}
