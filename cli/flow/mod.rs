//! Reads, sends and receives at once, and hands each maze's result to the command in input order.

mod options;
mod progress;
mod read_ahead;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use mazeway::client::{Batch, Client, Trip};
use mazeway::proto::{self, SolveRequest, SolveResponse};

pub use self::options::RequestOptions;
use self::progress::Progress;
pub use self::progress::{catch_interrupt, wait_for_call};
use self::read_ahead::{Pending, ReadAhead};
use crate::exit::CommandError;
use crate::input::{Format, Loader, Origin, ScenarioTrip};
use crate::output::{Screen, counted};
use crate::unit::Unit;

pub type MazeResult = Result<SolveResponse, proto::Error>;

/// All that is known of a maze but its answer.
pub struct Case {
    pub origin: Origin,
    pub id: String,
    /// What its text was taken for. It is found out for the first case, and for those that are kept.
    pub format: Option<Format>,
    /// For a row of a scenario.
    pub trip: Option<ScenarioTrip>,
    /// The request, if it was to be kept.
    pub request: Option<Box<SolveRequest>>,
    /// If it was to be kept, the JSON or the text that it was made from, unless it is that text.
    pub source: Option<String>,
    bytes: usize,
}

impl Case {
    /// Its file, and its id if it has one.
    pub fn name(&self) -> String {
        // Growing it would take longer than to solve a small board.
        let mut name = String::with_capacity(128);
        let _ = match self.id.as_str() {
            "" => write!(name, "{}", self.origin),
            id => write!(name, "{} ({id})", self.origin),
        };
        name
    }

    pub fn unit(&self) -> Unit {
        self.format.as_ref().map_or(Unit::WHOLE, Format::unit)
    }

    /// The server knows nothing of a format that the command has turned into data.
    fn restate_judge_answer(&self, response: &mut SolveResponse) {
        if let Some(trip) = &self.trip {
            response.judge_answer = trip.judge_answer(response.cost);
        } else if let Some(Format::Text(format)) = self.format {
            response.judge_answer = mazeway::judge_answer(Some(format), response.cost);
        } else if let (Some(Format::Map(_) | Format::Scaled(_)), Some(cost)) =
            (&self.format, response.cost)
        {
            response.judge_answer = self.unit().show(cost);
        }
    }
}

pub struct Flow {
    pending: BoxStream<'static, Pending>,
    /// One for each pending case that was sent.
    answers: Batch<BoxStream<'static, Trip>>,
    reader: JoinHandle<u64>,
    progress: Progress,
}

impl Flow {
    pub fn start(
        client: &Client,
        loader: Loader,
        paths: Vec<PathBuf>,
        options: RequestOptions,
    ) -> Self {
        let paths: Arc<[PathBuf]> = paths.into();
        let ReadAhead { pending, requests, reader } =
            ReadAhead::start(loader, paths.clone(), options);
        let answers = client.solve_trips(requests);
        Self { pending, answers, reader, progress: Progress::new(paths) }
    }

    pub async fn next(
        &mut self,
        screen: &mut Screen,
    ) -> Result<Option<(Case, MazeResult)>, CommandError> {
        screen.flush_if_full()?;
        let Some(Pending { mut case, error }) =
            self.progress.wait(screen, self.pending.next()).await?
        else {
            return Ok(None);
        };
        let mut result = match error {
            Some(error) => Err(error),
            None => match self.progress.wait(screen, self.answers.next()).await? {
                Some(answer) => answer?.result,
                None => return Err(CommandError::about(case.name(), "it was never sent")),
            },
        };
        if let Ok(response) = &mut result {
            case.restate_judge_answer(response);
        }
        // Only now, so that the trips that wait do not each hold a copy of their map.
        if let (Some(trip), Some(request)) = (&case.trip, &mut case.request) {
            trip.complete(request);
        }
        self.progress.count(case.bytes);
        Ok(Some((case, result)))
    }

    /// How many results [`Self::next`] has given.
    pub fn mazes(&self) -> u64 {
        self.progress.mazes
    }

    /// Waits for something else, with the same manners as for an answer.
    pub async fn wait<T>(
        &self,
        screen: &mut Screen,
        future: impl Future<Output = T>,
    ) -> Result<T, CommandError> {
        self.progress.wait(screen, future).await
    }

    /// For the summary, once [`Self::next`] has returned `None`: how many files were skipped.
    pub fn skipped(self) -> Result<String, CommandError> {
        let skipped = self.reader.join().map_err(|_| {
            CommandError::Message("reading failed, which is a bug in Mazeway".to_owned())
        })?;
        Ok(if skipped == 0 {
            String::new()
        } else {
            format!("; {} skipped", counted(skipped, "other file"))
        })
    }
}
