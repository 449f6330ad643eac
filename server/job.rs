//! One turn on a worker: answers as much of a chunk as the turn allows.

use std::sync::Arc;
use std::time::Duration;

use super::answer::{self, Attempt, Replies};
use super::framing::split_message;
use super::inbound::Chunk;
use super::lanes::{Place, Ticket};
use super::state::{Call, shutting_down};
use super::supervisor::Supervisor;
use crate::proto::{Error, Reason};

/// A turn ends with the reply that passes this.
pub(super) const REPLY_BYTES_A_TURN: usize = 32 << 10;

/// Messages that follow each other in a call.
pub(super) struct Job {
    /// The place of the first in the call, from 0.
    pub first: u64,
    pub chunk: Chunk,
    /// The time that earlier attempts at the first took.
    pub spent: Duration,
}

/// The replies to messages that follow each other.
pub(super) struct Answered {
    pub first: u64,
    pub count: usize,
    pub replies: Replies,
    /// Whether the replies are in the budget. A call may hold few that are not.
    pub is_charged: bool,
    /// Ends the call, once the replies are sent.
    pub then: Option<Error>,
}

impl Job {
    /// Returns what was answered, and the jobs that are left.
    pub async fn run(self, call: Arc<Call>) -> (Answered, Vec<Job>) {
        let (first, ticket) = (self.first, ticket(&call, self.chunk.place).await);
        let span = tracing::Span::current();
        let turn =
            tokio::task::spawn_blocking(move || span.in_scope(|| self.take_turn(&call, ticket)));
        turn.await.unwrap_or_else(|_| {
            let then =
                Some(Error::new(Reason::Internal, "a worker failed, which is a bug in Mazeway"));
            (
                Answered { first, count: 0, replies: Replies::default(), is_charged: true, then },
                Vec::new(),
            )
        })
    }

    fn take_turn(self, call: &Call, ticket: Result<Ticket, Error>) -> (Answered, Vec<Job>) {
        let mut supervisor = Supervisor::new(call, self.chunk.place, ticket, self.spent);
        let (mut replies, mut then, mut jobs) = (Replies::default(), None, Vec::new());
        let (mut rest, mut count) = (&self.chunk.bytes[..], 0);
        while let Some((is_compressed, message, after)) = split_message(rest) {
            match answer::attempt(call, &mut supervisor, (is_compressed, message), &mut replies) {
                Attempt::Answered => (rest, count) = (after, count + 1),
                Attempt::Retry(place, spent) => {
                    jobs.push(Job { spent, ..self.part(&mut rest, count, 1, place) });
                    break;
                }
                Attempt::EndCall(error) => {
                    (then, rest) = (Some(error), &[]);
                    break;
                }
            }
            if supervisor.is_turn_over() || replies.bytes.len() > REPLY_BYTES_A_TURN {
                break;
            }
        }
        // In two halves, so that a chunk of slow mazes spreads over the workers.
        let mut skipped = count + jobs.len();
        let left = if rest.is_empty() { 0 } else { self.chunk.count - skipped };
        for half in [left / 2, left - left / 2].into_iter().filter(|&half| half > 0) {
            jobs.push(self.part(&mut rest, skipped, half, Place::QUICK));
            skipped += half;
        }

        let charged: usize = replies.charges.iter().map(|charge| charge.bytes()).sum();
        let charge = call.state.answers.try_take(replies.bytes.len().saturating_sub(charged));
        let is_charged = charge.is_some();
        replies.charges.extend(charge);
        (Answered { first: self.first, count, replies, is_charged, then }, jobs)
    }

    /// The job of the next `count` messages of `rest`, which come after `skipped` others.
    fn part(&self, rest: &mut &[u8], skipped: usize, count: usize, place: Place) -> Job {
        let all = *rest;
        for _ in 0..count {
            *rest = split_message(rest).map_or(&[], |(_, _, after)| after);
        }
        let bytes = self.chunk.bytes.slice_ref(&all[..all.len() - rest.len()]);
        let chunk = Chunk { bytes, count, place, charge: self.chunk.charge.clone() };
        Job { first: self.first + skipped as u64, chunk, spent: Duration::ZERO }
    }
}

async fn ticket(call: &Call, place: Place) -> Result<Ticket, Error> {
    if let Some(ticket) = call.state.lanes.try_enter(place) {
        return Ok(ticket);
    }
    // Turns in the quick lane are short, so its queue needs no bound beyond the number of calls.
    let _place = if place == Place::QUICK { None } else { call.join_queue()? };
    call.state.lanes.enter(place).await.ok_or_else(shutting_down)
}
