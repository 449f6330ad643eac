//! What all calls share.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::access::Token;
use super::config::Limits;
use super::kept_maps::KeptMaps;
use super::lanes::Lanes;
use super::memory::Share;
use super::scratch::ScratchPool;
use super::start_error::{StartError, failed};

pub(crate) struct State {
    pub limits: Limits,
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
    /// Health says that the server is not serving.
    pub stopping: CancellationToken,
    /// No new work is taken.
    pub draining: CancellationToken,
    /// The work in hand gets `BUSY`.
    pub drained: CancellationToken,
}

impl State {
    pub fn new(limits: Limits) -> Result<Self, StartError> {
        let budget = limits.max_memory;
        if limits.max_message_size > (budget / 8).min(1 << 30) {
            let message =
                "--max-message-size may be at most an eighth of --max-memory, and at most 1GiB";
            return Err(StartError(message.to_owned()));
        }
        Ok(Self {
            token: None,
            compress_replies: false,
            lanes: Lanes::new(limits.workers, budget),
            messages: Share::new(budget / 8),
            parsed: Share::new(budget / 16),
            answers: Share::new(budget / 8),
            connections: Arc::new(Semaphore::new(limits.max_connections)),
            calls: Arc::new(Semaphore::new(limits.max_calls)),
            kept_maps: KeptMaps::start(limits.map_cache, limits.solve_memory())
                .map_err(failed("cannot start a thread"))?,
            scratch: ScratchPool::new(budget / 8),
            stopping: CancellationToken::new(),
            draining: CancellationToken::new(),
            drained: CancellationToken::new(),
            limits,
        })
    }

    pub fn check_token(&self, headers: &http::HeaderMap) -> Result<(), tonic::Status> {
        self.token.as_ref().map_or(Ok(()), |token| token.check(headers))
    }
}
