//! The failures of the contract, and the one mapping between them and gRPC statuses.

use std::collections::HashMap;
use std::fmt;

use tonic::Status;
use tonic_types::{ErrorDetails, StatusExt};

use super::{Code, Error};
use crate::solver::{MazeError, TextError, TextErrorKind};

/// The `domain` of the `ErrorInfo` on a status.
const DOMAIN: &str = "mazeway";
/// The key of [`Error::limit`] in the metadata of that `ErrorInfo`.
const LIMIT_KEY: &str = "limit";

/// Why a maze got no answer: the known values of [`Error::reason`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The text does not parse.
    BadText,
    /// The request breaks the model, or holds no maze.
    BadMaze,
    /// The input, or the reply, is past a limit.
    TooLarge,
    /// The search outgrew its memory limit.
    SearchTooLarge,
    /// A deadline or a time limit passed.
    OutOfTime,
    /// The server is full or is shutting down. Safe to retry.
    Busy,
    /// A bug in the server.
    Internal,
    /// The server does not hold the map that `map_id` names. Send the map again.
    UnknownMap,
}

impl Reason {
    pub(crate) const ALL: [Self; 8] = [
        Self::BadText,
        Self::BadMaze,
        Self::TooLarge,
        Self::SearchTooLarge,
        Self::OutOfTime,
        Self::Busy,
        Self::Internal,
        Self::UnknownMap,
    ];

    /// The reason as it is sent, such as `BAD_TEXT`.
    pub const fn as_str(self) -> &'static str {
        self.name_and_code().0
    }

    const fn name_and_code(self) -> (&'static str, Code) {
        match self {
            Self::BadText => ("BAD_TEXT", Code::InvalidArgument),
            Self::BadMaze => ("BAD_MAZE", Code::InvalidArgument),
            Self::TooLarge => ("TOO_LARGE", Code::ResourceExhausted),
            Self::SearchTooLarge => ("SEARCH_TOO_LARGE", Code::ResourceExhausted),
            Self::OutOfTime => ("OUT_OF_TIME", Code::DeadlineExceeded),
            Self::Busy => ("BUSY", Code::Unavailable),
            Self::Internal => ("INTERNAL", Code::Internal),
            Self::UnknownMap => ("UNKNOWN_MAP", Code::NotFound),
        }
    }
}

impl Error {
    /// An error with the code that belongs to `reason`.
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        let (name, code) = reason.name_and_code();
        Self {
            code: code.into(),
            reason: name.to_owned(),
            message: message.into(),
            limit: String::new(),
        }
    }

    /// [`Self::reason`], unless it is from a later release.
    pub fn known_reason(&self) -> Option<Reason> {
        Reason::ALL.into_iter().find(|reason| reason.as_str() == self.reason)
    }

    /// The error that `status` carries, if a Mazeway server sent it.
    pub fn from_status(status: &Status) -> Option<Self> {
        let mut info = status.get_details_error_info().filter(|info| info.domain == DOMAIN)?;
        Some(Self {
            code: status.code().into(),
            reason: info.reason,
            message: status.message().to_owned(),
            limit: info.metadata.remove(LIMIT_KEY).unwrap_or_default(),
        })
    }

    /// `message` begins with a field of the maze.
    pub(super) fn bad_field(message: impl fmt::Display) -> Self {
        Self::new(Reason::BadMaze, format!("maze.{message}"))
    }

    /// The model counts all fields as the maze's. In a request, these stand beside it.
    #[cfg(feature = "server")]
    pub(super) fn beside_maze(mut self, fields: &[&str]) -> Self {
        let rest = self.message.strip_prefix("maze.").unwrap_or_default();
        if fields.iter().any(|field| rest.starts_with(field)) {
            self.message = rest.to_owned();
        }
        self
    }

    /// `problem` states the limit, and `flag` is what sets it.
    pub(crate) fn past_limit(reason: Reason, problem: impl fmt::Display, flag: &str) -> Self {
        Self { limit: flag.to_owned(), ..Self::new(reason, format!("{problem} ({flag})")) }
    }

    pub(crate) fn too_large(problem: impl fmt::Display, flag: &str) -> Self {
        Self::past_limit(Reason::TooLarge, problem, flag)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut metadata = HashMap::new();
        if !error.limit.is_empty() {
            metadata.insert(LIMIT_KEY.to_owned(), error.limit);
        }
        let details = ErrorDetails::with_error_info(error.reason, DOMAIN, metadata);
        Self::with_error_details(error.code.into(), error.message, details)
    }
}

impl From<TextError> for Error {
    fn from(error: TextError) -> Self {
        match error.kind() {
            TextErrorKind::TooLarge => Self::too_large(error, "--max-cells"),
            _ => Self::new(Reason::BadText, error.to_string()),
        }
    }
}

impl From<MazeError> for Error {
    fn from(error: MazeError) -> Self {
        match error {
            MazeError::WalkerTooLarge { .. } | MazeError::TilesTooLarge { .. } => {
                Self::new(Reason::TooLarge, format!("maze.{error}"))
            }
            _ => Self::bad_field(error),
        }
    }
}
