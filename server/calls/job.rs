//! Messages that follow each other in a call, and one turn at answering them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use tonic::Status;

use crate::server::lanes::{Needs, QUICK_WORK, Ticket};
use crate::server::rpc::{self, Call, Parsed, REPLY_BYTES_PER_TURN, Stop, Worker};

/// A turn ends with the reply that passes this, because its replies leave together.
const TIME_PER_TURN: Duration = Duration::from_millis(4);

pub(super) struct Job {
    /// The position of its first message in the call, from 0.
    pub first: usize,
    messages: VecDeque<Bytes>,
    /// Orders the jobs of all calls.
    arrival: u64,
    needs: Needs,
    parsed: Option<Parsed>,
}

/// What a turn has made of a job.
#[derive(Default)]
pub(super) struct Turn {
    pub first: usize,
    /// The messages that are answered.
    pub count: usize,
    pub replies: Bytes,
    /// Ends the call, once the replies are sent.
    pub failure: Option<Status>,
    pub jobs_left: Vec<Job>,
}

impl Job {
    pub fn new(first: usize, messages: VecDeque<Bytes>) -> Self {
        static ARRIVALS: AtomicU64 = AtomicU64::new(0);
        // Even counting a large message is work, and a run of messages must not crowd single ones.
        let work = if messages.len() > 1 { QUICK_WORK } else { messages[0].len() as u64 / 16 };
        let arrival = ARRIVALS.fetch_add(1, Ordering::Relaxed);
        Self { first, messages, arrival, needs: Needs { work, memory: 0 }, parsed: None }
    }

    pub async fn run(self, call: Arc<Call>) -> Result<Turn, Status> {
        // A batch is never refused: flow control slows it instead.
        let most = if call.rpc.is_unary { call.state.limits.max_queue.into() } else { usize::MAX };
        let ticket = call.state.lanes.enter(self.needs, self.arrival, most).await?;
        let span = tracing::Span::current();
        let turn =
            tokio::task::spawn_blocking(move || span.in_scope(|| self.take_turn(&call, ticket)));
        turn.await.map_err(|error| Status::internal(error.to_string()))
    }

    fn take_turn(self, call: &Call, ticket: Ticket) -> Turn {
        let Self { first, mut messages, arrival, mut parsed, .. } = self;
        let mut worker = Worker::new(call, ticket, messages.len() == 1);
        let (mut turn, end) = (Turn { first, ..Turn::default() }, worker.began + TIME_PER_TURN);
        let mut result = Ok(());
        while result.is_ok()
            && worker.began < end
            && worker.replies.len() <= REPLY_BYTES_PER_TURN
            && let Some(message) = messages.get(turn.count)
        {
            result = rpc::answer(message, &mut parsed, &mut worker);
            turn.count += usize::from(result.is_ok());
        }
        let after = first + messages.len();
        let mut left = messages.drain(turn.count..);
        match result {
            Ok(()) => {}
            Err(Stop::Restart(needs)) => {
                let (first, messages) = (first + turn.count, left.by_ref().take(1).collect());
                turn.jobs_left.push(Self { first, messages, arrival, needs, parsed });
            }
            Err(Stop::Failed(error)) => turn.failure = Some(error.into()),
            Err(Stop::EndsCall(status)) => turn.failure = Some(status),
        }
        turn.replies = worker.end_turn();
        // In halves, so that a run of slow mazes spreads over the workers.
        let half = left.len().div_ceil(2);
        while left.len() > 0 && turn.failure.is_none() {
            turn.jobs_left.push(Self::new(after - left.len(), left.by_ref().take(half).collect()));
        }
        turn
    }
}
