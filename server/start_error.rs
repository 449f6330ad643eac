//! The error of a service that cannot start.

use std::fmt::Display;

/// Why the service could not start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub(super) String);

/// Puts `what` failed before its cause.
pub(super) fn failed<E: Display>(what: impl Display) -> impl FnOnce(E) -> StartError {
    move |cause| StartError(format!("{what}: {cause}"))
}
