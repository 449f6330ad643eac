//! What all calls share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::config::{Limits, StartError};
use super::kept_maps::{MapCache, ScratchPool};
use super::metrics::Metrics;
use super::schedule::memory::{Pool, Shares};
use super::schedule::queues::Queues;
use super::schedule::threads::Threads;
use super::transport::access::Token;
use crate::proto::{Error, Reason};
use crate::solver::search::Meter;
use crate::{Maze, Outcome, Scratch, SolveError};

pub(crate) struct State {
    pub limits: Limits,
    pub workers: usize,
    pub token: Option<Token>,
    pub compress_replies: bool,
    pub queues: Queues,
    pub threads: Threads,
    pub windows: Pool,
    pub messages: Pool,
    pub answers: Pool,
    pub connections: Arc<Semaphore>,
    pub calls: Arc<Semaphore>,
    /// A permit for each unary call that may wait before its first attempt.
    pub waiting_to_begin: Semaphore,
    pub kept_maps: MapCache,
    pub scratch: Arc<ScratchPool>,
    pub metrics: Metrics,
    /// Health says that the server is not serving.
    pub stopping: CancellationToken,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The work in hand gets `BUSY`.
    pub drained: AtomicBool,
    /// The solver. A test puts one here that panics.
    pub solve: fn(&Maze, bool, &mut Scratch, &mut Meter) -> Result<Outcome, SolveError>,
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
            queues: Queues::new(workers, limits.max_queue.into(), shares.queues),
            threads: Threads::new(workers)
                .map_err(|error| StartError::caused("cannot start the workers", &error))?,
            windows: Pool::new(shares.windows),
            messages: Pool::new(shares.messages),
            answers: Pool::new(shares.answers),
            connections: Arc::new(Semaphore::new(limits.max_connections)),
            calls: Arc::new(Semaphore::new(limits.max_calls)),
            waiting_to_begin: Semaphore::new(limits.max_queue.into()),
            kept_maps: MapCache::new(limits.map_cache),
            scratch: Arc::new(ScratchPool::new(limits.max_memory / 8)),
            metrics: Metrics::new(),
            stopping: CancellationToken::new(),
            draining: CancellationToken::new(),
            drained: AtomicBool::new(false),
            solve: crate::solver::queries::solve_in,
            limits,
        })
    }

    /// Gives `BUSY` to all work in hand.
    pub fn give_up(&self) {
        self.drained.store(true, Ordering::Relaxed);
        self.queues.close();
    }
}

pub(crate) fn shutting_down() -> Error {
    Error::new(Reason::Busy, "the server is shutting down")
}
