//! One turn on a worker: answers as much of a chunk as the turn allows.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::queues::{Placement, Ticket};
use super::supervisor::{Supervisor, Unanswered};
use super::workers::Claim;
use crate::proto::{Error, Reason};
use crate::server::call::Call;
use crate::server::rpc::{self, Replies, Workspace};
use crate::server::state::shutting_down;
use crate::server::transport::framing::split_message;
use crate::server::transport::inbound::Chunk;

/// A turn ends with the reply that passes this.
pub(crate) const REPLY_BYTES_PER_TURN: usize = 32 << 10;

/// Messages that follow each other in a call.
pub(crate) struct Job {
    /// The position of the first in the call, from 0.
    pub first: u64,
    pub chunk: Chunk,
    /// The time that earlier attempts at the first took.
    pub spent: Duration,
    /// A signal to wait for before asking for a worker.
    pub after: Option<CancellationToken>,
}

/// The replies to messages that follow each other.
pub(crate) struct Answered {
    pub first: u64,
    pub count: usize,
    pub replies: Replies,
    /// Whether the replies are in the budget. A call may hold few that are not.
    pub is_charged: bool,
    /// Ends the call, once the replies are sent.
    pub final_error: Option<Error>,
}

impl Answered {
    fn nothing(first: u64) -> Self {
        Self { first, count: 0, replies: Replies::default(), is_charged: true, final_error: None }
    }
}

impl Job {
    /// Returns what was answered, and the jobs that are left.
    pub async fn run(self, call: Arc<Call>) -> (Answered, Vec<Job>) {
        let first = self.first;
        if let Some(signal) = &self.after {
            signal.cancelled().await;
        }
        let ticket = wait_for_ticket(&call, self.chunk.placement, self.spent).await;
        let state = call.state.clone();
        let span = tracing::Span::current();
        let turn = move || span.in_scope(|| self.take_turn(&call, ticket));
        state.threads.spawn(turn).await.unwrap_or_else(|_| {
            let error = Error::new(Reason::Internal, "a worker failed, which is a bug in Mazeway");
            (Answered { final_error: Some(error), ..Answered::nothing(first) }, Vec::new())
        })
    }

    fn take_turn(mut self, call: &Call, ticket: Result<Ticket, Error>) -> (Answered, Vec<Job>) {
        let mut supervisor = Supervisor::new(call, self.chunk.placement, ticket, self.spent);
        let mut answered = Answered::nothing(self.first);
        let mut jobs = Vec::new();
        match self.answer_messages(&mut supervisor, &mut answered) {
            Ok(()) => {}
            Err(Unanswered::Retry { placement, spent, after }) => {
                jobs.push(Job { spent, after, ..self.split_off(1, placement) });
            }
            Err(Unanswered::Failed(error) | Unanswered::EndsCall(error)) => {
                answered.final_error = Some(error);
            }
        }
        if answered.final_error.is_none() {
            jobs.extend(self.into_halves());
        }
        answered.is_charged = answered.replies.try_charge(&call.state.answers);
        (answered, jobs)
    }

    /// Answers messages, and drops them from this job, until the turn is over or one has no answer.
    fn answer_messages(
        &mut self,
        supervisor: &mut Supervisor,
        answered: &mut Answered,
    ) -> Result<(), Unanswered> {
        let mut rest = &self.chunk.bytes[..];
        let mut result = Ok(());
        let mut workspace = Workspace::new(&supervisor.call.state);
        while let Some((message, after)) = split_message(rest) {
            result = rpc::answer(message, supervisor, &mut workspace, &mut answered.replies);
            if result.is_err() {
                break;
            }
            rest = after;
            answered.count += 1;
            if !supervisor.continue_turn() || answered.replies.bytes.len() > REPLY_BYTES_PER_TURN {
                break;
            }
        }
        self.chunk.bytes = self.chunk.bytes.slice_ref(rest);
        self.chunk.count -= answered.count;
        self.first += answered.count as u64;
        result
    }

    /// In two jobs, so that a chunk of slow mazes spreads over the workers.
    fn into_halves(mut self) -> impl Iterator<Item = Job> {
        let smaller = self.chunk.count / 2;
        let counts = [smaller, self.chunk.count - smaller].into_iter().filter(|&count| count > 0);
        counts.map(move |count| self.split_off(count, Placement::QUICK))
    }

    /// Moves the first `count` messages to a job of their own.
    fn split_off(&mut self, count: usize, placement: Placement) -> Job {
        let mut rest = &self.chunk.bytes[..];
        for _ in 0..count {
            rest = split_message(rest).map_or(&[], |(_, after)| after);
        }
        let length = self.chunk.bytes.len() - rest.len();
        let bytes = self.chunk.bytes.split_to(length);
        let chunk = Chunk { bytes, count, placement, charge: self.chunk.charge.clone() };
        let job = Job { first: self.first, chunk, spent: Duration::ZERO, after: None };
        self.chunk.count -= count;
        self.first += count as u64;
        job
    }
}

async fn wait_for_ticket(
    call: &Call,
    placement: Placement,
    spent: Duration,
) -> Result<Ticket, Error> {
    if let Some(ticket) = call.state.queues.try_enter(placement) {
        return Ok(ticket);
    }
    let is_new_and_large = spent.is_zero() && placement != Placement::QUICK;
    let _waiting =
        if is_new_and_large { call.leave_to_begin()? } else { call.leave_to_search(placement)? };
    call.state.queues.enter(placement, Claim::of(call, spent)).await.ok_or_else(shutting_down)
}
