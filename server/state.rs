//! What all calls share, and what the parts of one call share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use super::access::Token;
use super::config::{Limits, StartError};
use super::framing::Compression;
use super::lanes::Lanes;
use super::memory::{Pool, Shares};
use super::metrics::Metrics;
use crate::proto::{Error, Reason};
use crate::solver::meter::Meter;
use crate::{Maze, Outcome, SolveError};

pub(super) struct State {
    pub limits: Limits,
    pub workers: usize,
    pub token: Option<Token>,
    pub compress_replies: bool,
    pub lanes: Lanes,
    pub messages: Pool,
    pub answers: Pool,
    pub connections: Arc<Semaphore>,
    pub calls: Arc<Semaphore>,
    queue: Semaphore,
    pub metrics: Metrics,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The work in hand gets `BUSY`.
    pub drained: AtomicBool,
    /// The solver. A test puts one here that panics.
    pub solve: fn(&Maze, bool, &mut Meter) -> Result<Outcome, SolveError>,
}

impl State {
    pub fn new(limits: Limits) -> Result<Self, StartError> {
        let (shares, workers) = (Shares::of(limits.max_memory), limits.workers());
        if limits.max_message_size > shares.messages.min(1 << 30) {
            let message =
                "--max-message-size may be at most an eighth of --max-memory, and at most 1GiB";
            return Err(StartError(message.to_owned()));
        }
        Ok(Self {
            workers,
            token: None,
            compress_replies: false,
            lanes: Lanes::new(workers, shares.lanes),
            messages: Pool::new(shares.messages),
            answers: Pool::new(shares.answers),
            connections: Arc::new(Semaphore::new(limits.max_connections)),
            calls: Arc::new(Semaphore::new(limits.max_calls)),
            queue: Semaphore::new(limits.max_queue.into()),
            metrics: Metrics::new(),
            draining: CancellationToken::new(),
            drained: AtomicBool::new(false),
            solve: crate::solver::solve::solve,
            limits,
        })
    }

    /// Gives `BUSY` to all work in hand.
    pub fn give_up(&self) {
        self.drained.store(true, Ordering::Relaxed);
        self.lanes.close();
    }
}

pub(super) fn shutting_down() -> Error {
    Error::new(Reason::Busy, "the server is shutting down")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Rpc {
    Solve,
    SolveBatch,
    CheckRoute,
}

impl Rpc {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Solve, Self::SolveBatch, Self::CheckRoute].into_iter().find(|rpc| rpc.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Solve => "Solve",
            Self::SolveBatch => "SolveBatch",
            Self::CheckRoute => "CheckRoute",
        }
    }

    pub fn is_unary(self) -> bool {
        self != Self::SolveBatch
    }
}

pub(super) struct Call {
    pub state: Arc<State>,
    pub rpc: Rpc,
    pub request_compression: Option<Compression>,
    pub gzip_replies: bool,
    /// Nobody will read the answers. Searches poll this.
    pub is_over: AtomicBool,
}

impl Call {
    /// Leave to wait for a worker or for memory. A batch needs none: flow control slows it instead.
    pub fn join_queue(&self) -> Result<Option<SemaphorePermit<'_>>, Error> {
        let full = |_| Error::new(Reason::Busy, "too many calls are waiting (--max-queue)");
        self.rpc.is_unary().then(|| self.state.queue.try_acquire().map_err(full)).transpose()
    }
}
