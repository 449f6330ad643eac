//! Messages that follow each other in a call, and one turn at answering them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::inbound::Chunk;
use crate::proto::{Error, Reason};
use crate::server::framing::split_message;
use crate::server::lanes::{Needs, QUICK_WORK, Ticket};
use crate::server::rpc::{self, Call, Parsed, Replies, Stop, Worker};

/// A turn ends with the reply that passes either of these, because its replies leave together.
pub(super) const REPLY_BYTES_PER_TURN: usize = 32 << 10;
const TIME_PER_TURN: Duration = Duration::from_millis(4);

pub(super) struct Job {
    /// The position of its first message in the call, from 0.
    pub first: u64,
    chunk: Chunk,
    /// Orders the jobs of all calls.
    arrival: u64,
    needs: Needs,
    parsed: Option<Parsed>,
}

/// The replies to `count` messages, from the call's `first`.
#[derive(Default)]
pub(super) struct Answered {
    pub first: u64,
    pub count: usize,
    pub replies: Replies,
    /// Ends the call, once the replies are sent.
    pub final_error: Option<Error>,
}

impl Job {
    pub fn new(first: u64, chunk: Chunk) -> Self {
        static ARRIVALS: AtomicU64 = AtomicU64::new(0);
        // Even counting a large message is work, and a run of messages must not crowd single ones.
        let work = if chunk.count > 1 { QUICK_WORK } else { chunk.bytes.len() as u64 / 16 };
        let arrival = ARRIVALS.fetch_add(1, Ordering::Relaxed);
        Self { first, chunk, arrival, needs: Needs { work, memory: 0 }, parsed: None }
    }

    /// Returns what was answered, and the jobs that are left.
    pub async fn run(self, call: Arc<Call>) -> (Answered, Vec<Job>) {
        let (first, span) = (self.first, tracing::Span::current());
        let turn = async {
            // A batch is never refused: flow control slows it instead.
            let most =
                if call.rpc.is_unary() { call.state.limits.max_queue.into() } else { usize::MAX };
            let ticket = call.state.lanes.enter(self.needs, self.arrival, most).await?;
            let turn = tokio::task::spawn_blocking(move || {
                span.in_scope(|| self.take_turn(&call, ticket))
            });
            turn.await.map_err(|error| Error::new(Reason::Internal, error.to_string()))
        };
        let failed = |error| Answered { first, final_error: Some(error), ..Answered::default() };
        turn.await.unwrap_or_else(|error| (failed(error), Vec::new()))
    }

    fn take_turn(mut self, call: &Call, ticket: Ticket) -> (Answered, Vec<Job>) {
        let mut worker = Worker::new(call, ticket, self.chunk.count == 1);
        let turn_end = worker.began + TIME_PER_TURN;
        let (mut rest, mut count, mut stop) = (&self.chunk.bytes[..], 0, None);
        while let Some((message, after)) = split_message(rest)
            && worker.began < turn_end
            && worker.replies.bytes.len() <= REPLY_BYTES_PER_TURN
        {
            if let Err(why) = rpc::answer(message, &mut self.parsed, &mut worker) {
                stop = Some(why);
                break;
            }
            (rest, count) = (after, count + 1);
        }
        let replies = worker.end_turn();
        let answered = Answered { first: self.first, count, replies, final_error: None };
        self.chunk.bytes = self.chunk.bytes.slice_ref(rest);
        self.chunk.count -= count;
        self.first += count as u64;

        let mut jobs = Vec::new();
        match stop {
            None => {}
            Some(Stop::Restart(needs)) => {
                let (arrival, parsed) = (self.arrival, self.parsed.take());
                jobs.push(Job { arrival, needs, parsed, ..self.split_off(1) });
            }
            Some(Stop::Failed(error) | Stop::EndsCall(error)) => {
                return (Answered { final_error: Some(error), ..answered }, jobs);
            }
        }
        // In halves, so that a chunk of slow mazes spreads over the workers.
        let halves = [self.chunk.count / 2, self.chunk.count.div_ceil(2)];
        jobs.extend(halves.into_iter().filter(|&half| half > 0).map(|half| self.split_off(half)));
        (answered, jobs)
    }

    /// Moves the first `count` messages to a job of their own.
    fn split_off(&mut self, count: usize) -> Job {
        let skip = |rest, _| split_message(rest).map_or(&[][..], |(_, after)| after);
        let rest = (0..count).fold(&self.chunk.bytes[..], skip).len();
        let bytes = self.chunk.bytes.split_to(self.chunk.bytes.len() - rest);
        let job = Job::new(self.first, Chunk { bytes, count });
        self.chunk.count -= count;
        self.first += count as u64;
        job
    }
}
