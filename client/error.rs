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
    #[error("no server could be used{}", list(.failures))]
    #[non_exhaustive]
    NoServer {
        /// Each server, and how it last failed.
        failures: Vec<(String, String)>,
    },
    /// The server gave the maze of a unary call an error.
    #[error(transparent)]
    Failed(proto::Error),
}

fn list(failures: &[(String, String)]) -> String {
    let lines: Vec<String> =
        failures.iter().map(|(server, cause)| format!("{server}: {cause}")).collect();
    format!(": {}", lines.join("; "))
}

/// The deepest cause of `error`, which is the one that says what happened.
pub(super) fn root_cause<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> &'a dyn std::error::Error {
    error.source().map_or(error, root_cause)
}
