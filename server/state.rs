//! What all calls share.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::access::Token;
use super::config::Limits;
use super::kept_maps::KeptMaps;
use super::lanes::Lanes;
use super::memory::Share;
use super::metrics::Metrics;
use super::scratch::ScratchPool;
use super::start_error::StartError;
use crate::solver::queries::Detail;
use crate::solver::search::Meter;
use crate::{Maze, Outcome, Scratch, SolveError};

pub(crate) struct State {
    pub limits: Limits,
    pub workers: usize,
    pub token: Option<Token>,
    pub compress_replies: bool,
    pub lanes: Lanes,
    /// For requests as they were sent.
    pub messages: Arc<Share>,
    /// For the parsed requests of searches that wait to start again.
    pub parsed: Arc<Share>,
    pub answers: Arc<Share>,
    pub connections: Arc<Semaphore>,
    pub calls: Arc<Semaphore>,
    pub kept_maps: Arc<KeptMaps>,
    pub scratch: ScratchPool,
    pub metrics: Metrics,
    /// Health says that the server is not serving.
    pub stopping: CancellationToken,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The work in hand gets `BUSY`.
    pub drained: CancellationToken,
    /// The solver. A test puts one here that panics.
    pub solve: fn(&Maze, Detail, &mut Scratch, &mut Meter) -> Result<Outcome, SolveError>,
}

impl State {
    pub fn new(limits: Limits) -> Result<Self, StartError> {
        let (budget, workers) = (limits.max_memory, limits.workers());
        if limits.max_message_size > (budget / 8).min(1 << 30) {
            let message =
                "--max-message-size may be at most an eighth of --max-memory, and at most 1GiB";
            return Err(StartError(message.to_owned()));
        }
        Ok(Self {
            workers,
            token: None,
            compress_replies: false,
            lanes: Lanes::new(workers, budget),
            messages: Share::new(budget / 8),
            parsed: Share::new(budget / 16),
            answers: Share::new(budget / 8),
            connections: Arc::new(Semaphore::new(limits.max_connections)),
            calls: Arc::new(Semaphore::new(limits.max_calls)),
            kept_maps: KeptMaps::start(limits.map_cache, limits.solve_memory())
                .map_err(|error| StartError::caused("cannot start a thread", &error))?,
            scratch: ScratchPool::new(budget / 8),
            metrics: Metrics::new().expect("the metrics' names are valid"),
            stopping: CancellationToken::new(),
            draining: CancellationToken::new(),
            drained: CancellationToken::new(),
            solve: crate::solver::queries::solve_in,
            limits,
        })
    }
}
