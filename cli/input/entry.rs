//! One maze as it was read, and where it came from.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use mazeway::TextFormat;
use mazeway::proto::{self, Reason, SolveRequest};

use super::{Reading, ScenarioTrip, is_stdin};
use crate::unit::Unit;

#[derive(Debug, Clone)]
pub struct Origin {
    /// `-` for standard input.
    pub path: Arc<Path>,
    /// Its place among the mazes of its file, from 0.
    pub index: usize,
    /// The line on which it begins, in a JSON file or a scenario.
    pub line: Option<usize>,
    /// Whether its name needs the line.
    pub(super) is_one_of_many: bool,
}

impl Origin {
    pub(super) fn whole(path: &Path) -> Self {
        Self { path: path.into(), index: 0, line: None, is_one_of_many: false }
    }

    pub fn file(&self) -> Cow<'_, str> {
        if is_stdin(&self.path) { "<stdin>".into() } else { self.path.to_string_lossy() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file())?;
        self.line.filter(|_| self.is_one_of_many).map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// What a file was taken for.
#[derive(Debug, Clone)]
pub enum Format {
    Text(TextFormat),
    DrawingWithRules,
    /// A map whose costs the command has scaled.
    Map(Arc<Reading>),
    Scenario(Unit),
    /// Any other maze, whose prices the command has multiplied.
    Scaled(Unit),
}

impl Format {
    pub fn unit(&self) -> Unit {
        match self {
            Self::Map(reading) => reading.unit,
            Self::Scenario(unit) | Self::Scaled(unit) => *unit,
            _ => Unit::WHOLE,
        }
    }

    pub fn reading(&self) -> Option<&Reading> {
        match self {
            Self::Map(reading) => Some(reading),
            _ => None,
        }
    }
}

/// What is known of a command's one maze, beside its request.
pub struct About {
    pub origin: Origin,
    pub(super) format: Option<Format>,
}

impl About {
    pub fn unit(&self) -> Unit {
        self.format.as_ref().map_or(Unit::WHOLE, Format::unit)
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.format.as_ref()?.reading()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text(TextFormat::Impact) => "an impact maze",
            Self::Text(TextFormat::Falling) => "a falling board, in which every # falls",
            Self::Text(_) => "a drawing",
            Self::DrawingWithRules => "a drawing with --rules",
            Self::Map(reading) => return reading.fmt(f),
            Self::Scenario(_) => "a trip on a Moving AI map",
            Self::Scaled(_) => "a maze with a fractional --turn-cost",
        })
    }
}

/// One maze, or the reason why there is none.
pub struct Entry {
    pub origin: Origin,
    pub request: Result<SolveRequest, proto::Error>,
    /// Known only where the command has read the text itself.
    pub format: Option<Format>,
    /// For a row of a scenario.
    pub trip: Option<ScenarioTrip>,
    /// The whole request, where JSON was read for a fleet.
    pub fleet: Option<Box<proto::SolveFleetRequest>>,
    /// The JSON or the text that the request was made from, unless the request is that text.
    pub source: Option<String>,
    /// Its share of its file.
    pub bytes: usize,
    /// Whether the next entry follows with no wait.
    pub has_more: bool,
}

impl Entry {
    pub(super) fn new(origin: Origin, request: Result<SolveRequest, proto::Error>) -> Self {
        Self {
            origin,
            request,
            format: None,
            trip: None,
            fleet: None,
            source: None,
            bytes: 0,
            has_more: false,
        }
    }

    pub(super) fn unreadable(origin: Origin, problem: impl fmt::Display) -> Self {
        Self::new(origin, Err(unreadable(problem)))
    }
}

pub(super) fn unreadable(problem: impl fmt::Display) -> proto::Error {
    proto::Error::new(Reason::BadText, problem.to_string())
}
