//! The error of a service that cannot start.

/// Why the service could not start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub(super) String);

impl StartError {
    /// `error` and all of its causes, after `context`.
    pub(super) fn caused(context: impl std::fmt::Display, error: &dyn std::error::Error) -> Self {
        let causes = std::iter::successors(Some(error), |error| error.source());
        Self(causes.fold(context.to_string(), |message, cause| format!("{message}: {cause}")))
    }
}
