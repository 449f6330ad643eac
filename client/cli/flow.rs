//! Reads, sends and receives at once, and hands each maze's fate to the command in input order.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::thread::JoinHandle;

use futures_util::future::OptionFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use mazeway::Puzzle;
use mazeway::client::{Batch, Client};
use mazeway::proto::solve_request::Input as Content;
use mazeway::proto::{self, Reason, SolveRequest, SolveResponse};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::input::{self, Input, Origin};
use super::screen::{Screen, counted};
use super::{Status, Stop};

/// More than a batch has in flight, so that this queue never holds the reader back first.
const MAZES_AHEAD: usize = 8192;
/// Bytes that may be read before the batch has room for them.
const BYTES_AHEAD: usize = 1 << 20;

/// What to do with each request before it is sent.
#[derive(Debug, Clone, Copy, Default)]
pub struct Preparation {
    pub wants_route: bool,
    pub keeps_request: bool,
    pub is_strict: bool,
    pub time_limit: Option<std::time::Duration>,
}

impl Preparation {
    pub fn apply(self, mut request: SolveRequest) -> Result<SolveRequest, proto::Error> {
        request.include_route |= self.wants_route;
        request.time_limit =
            self.time_limit.and_then(|limit| limit.try_into().ok()).or(request.time_limit);
        // Text that does not parse is left for the server to explain.
        if let (true, Some(Content::Text(text))) = (self.is_strict, &request.input)
            && let Ok(puzzle) = text.parse::<Puzzle>()
        {
            puzzle
                .check_judge_bounds()
                .map_err(|error| proto::Error::new(Reason::BadMaze, error.to_string()))?;
        }
        Ok(request)
    }
}

/// All that is known of a maze but its answer.
pub struct Case {
    pub origin: Origin,
    pub id: String,
    /// The request and the JSON that it came from, if they were to be kept.
    pub request: Option<SolveRequest>,
    pub json: Option<String>,
    bytes: usize,
}

impl Case {
    /// Its file, and its id if it has one.
    pub fn name(&self) -> String {
        if self.id.is_empty() {
            self.origin.to_string()
        } else {
            format!("{} ({})", self.origin, self.id)
        }
    }
}

pub struct Flow {
    /// Each case, with its error if it was never sent.
    cases: mpsc::Receiver<(Case, Option<proto::Error>)>,
    answers: Batch<BoxStream<'static, SolveRequest>>,
    reader: JoinHandle<u64>,
    paths: Arc<[PathBuf]>,
    interrupt: CancellationToken,
    pub mazes: u64,
    bytes: u64,
}

impl Flow {
    pub fn start(client: &Client, paths: Vec<PathBuf>, preparation: Preparation) -> Self {
        let paths: Arc<[PathBuf]> = paths.into();
        let (case_sender, cases) = mpsc::channel(MAZES_AHEAD);
        let (request_sender, mut requests) = mpsc::unbounded_channel();
        let (room, runtime) =
            (Arc::new(Semaphore::new(BYTES_AHEAD)), tokio::runtime::Handle::current());
        let mut take = move |Input { origin, request, json, bytes }| {
            let id = request.as_ref().map(|request| request.id.clone()).unwrap_or_default();
            let request = request.and_then(|request| preparation.apply(request));
            let kept = request.as_ref().ok().filter(|_| preparation.keeps_request).cloned();
            let case =
                Case { origin, id, json: json.filter(|_| kept.is_some()), request: kept, bytes };
            let sent = case_sender.blocking_send((case, request.as_ref().err().cloned())).is_ok()
                && request.ok().is_none_or(|request| {
                    let weight = (bytes + 256).min(BYTES_AHEAD) as u32;
                    let room = runtime.block_on(room.clone().acquire_many_owned(weight));
                    request_sender.send((request, room)).is_ok()
                });
            if sent { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let to_read = paths.clone();
        let reader = std::thread::spawn(move || {
            input::read_all(&to_read, &mut take).continue_value().unwrap_or(0)
        });
        let requests = stream::poll_fn(move |context| requests.poll_recv(context))
            .map(|(request, _room)| request);
        let answers = client.solve_batch(requests.boxed());
        Self { cases, answers, reader, paths, interrupt: catch_interrupt(), mazes: 0, bytes: 0 }
    }

    pub async fn next(
        &mut self,
        screen: &mut Screen,
    ) -> Result<Option<(Case, Result<SolveResponse, proto::Error>)>, Stop> {
        screen.flush_if_full()?;
        let mut waiter = Waiter {
            screen,
            interrupt: &self.interrupt,
            paths: &self.paths,
            mazes: self.mazes,
            bytes: self.bytes,
        };
        let Some((case, error)) = waiter.wait(std::pin::pin!(self.cases.recv())).await? else {
            return Ok(None);
        };
        let result = match error {
            Some(error) => Err(error),
            None => {
                let answer = waiter.wait(std::pin::pin!(self.answers.next())).await?;
                answer.ok_or_else(|| Stop::about(case.name(), "it was never sent"))??.result
            }
        };
        (self.mazes, self.bytes) = (self.mazes + 1, self.bytes + case.bytes as u64);
        Ok(Some((case, result)))
    }

    /// Waits for something else, with the same manners as for an answer.
    pub async fn wait<T>(
        &self,
        screen: &mut Screen,
        future: impl Future<Output = T>,
    ) -> Result<T, Stop> {
        let mut waiter = Waiter {
            screen,
            interrupt: &self.interrupt,
            paths: &self.paths,
            mazes: self.mazes,
            bytes: self.bytes,
        };
        waiter.wait(std::pin::pin!(future)).await
    }

    /// For the summary, once [`Self::next`] has returned `None`: how many files were skipped.
    pub fn skipped(self) -> Result<String, Stop> {
        let skipped = self
            .reader
            .join()
            .map_err(|_| Stop::Error("reading failed, which is a bug in Mazeway".to_owned()))?;
        Ok(if skipped == 0 {
            String::new()
        } else {
            format!("; {} skipped", counted(skipped, "other file"))
        })
    }
}

struct Waiter<'a> {
    screen: &'a mut Screen,
    interrupt: &'a CancellationToken,
    paths: &'a Arc<[PathBuf]>,
    mazes: u64,
    bytes: u64,
}

impl Waiter<'_> {
    /// Before any real wait, prints what is ready and shows the progress.
    async fn wait<T>(&mut self, mut future: Pin<&mut impl Future<Output = T>>) -> Result<T, Stop> {
        if !self.interrupt.is_cancelled()
            && let Some(value) = future.as_mut().now_or_never()
        {
            return Ok(value);
        }
        self.screen.flush()?;
        loop {
            self.screen.progress(self.mazes, self.bytes, || {
                let paths = self.paths.clone();
                move || input::total_bytes(&paths)
            });
            let due = self.screen.bar_due().map(tokio::time::Instant::from_std);
            let alarm = OptionFuture::from(due.map(tokio::time::sleep_until));
            tokio::select! {
                biased;
                () = self.interrupt.cancelled() => {
                    self.screen.summary(&format!("interrupted after {}", counted(self.mazes, "maze")))?;
                    return Err(Stop::Interrupted);
                }
                value = &mut future => return Ok(value),
                Some(()) = alarm => {}
            }
        }
    }
}

/// The first Ctrl-C ends the command in good order. A second does not wait for that.
fn catch_interrupt() -> CancellationToken {
    let interrupt = CancellationToken::new();
    let trigger = interrupt.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if trigger.is_cancelled() {
                std::process::exit(Status::Interrupted as i32);
            }
            trigger.cancel();
        }
    });
    interrupt
}
