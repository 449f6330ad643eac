//! Runs one call: reads ahead, keeps the workers busy, and sends the answers in order.
//!
//! Everything here is bounded, so a caller that stops reading soon stops being read. A unary call
//! is a batch of one.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tonic::Status;
use tracing::Instrument;

use super::inbound::{Arrival, Inbound, stalled};
use super::job::{Answered, Job, REPLY_BYTES_PER_TURN};
use crate::proto::{Error, Reason};
use crate::server::framing::{PREFIX, SMALL_MESSAGE};
use crate::server::rpc::Call;

/// Beyond this many bytes or messages of answers, only the job that they wait for runs.
const READY_BYTES: usize = 4 << 20;
const MESSAGES_AHEAD: u64 = 1 << 16;
/// Replies are copied to the connection in pieces, so that a stalled caller pins only a few. A
/// turn's small replies fit in one, because a caller sees no status after half a message.
const PIECE: usize = REPLY_BYTES_PER_TURN + PREFIX + SMALL_MESSAGE;

pub(super) fn shutting_down() -> Status {
    Error::new(Reason::Busy, "the server is shutting down").into()
}

pub(super) async fn run(
    call: Arc<Call>,
    inbound: Inbound,
    out: mpsc::Sender<Bytes>,
) -> Result<(), Status> {
    let _stop_searches = call.ended.drop_guard_ref();
    let (state, is_unary) = (&call.state, call.rpc.is_unary());
    let patience = state.limits.stall_timeout;
    // As a stream, a read that has begun survives the other branches of the `select`.
    let mut arrivals = pin!(stream::unfold(inbound, |mut inbound| async {
        Some((inbound.next().await, inbound))
    }));
    let (mut draining, mut drained) =
        (pin!(state.draining.cancelled()), pin!(state.drained.cancelled()));
    let mut waiting = BTreeMap::<u64, Job>::new();
    let mut running = JoinSet::new();
    let mut answers = Answers::default();
    // How the call ends, once all that it has received is answered.
    let mut ending = None;
    let (mut received, mut is_reading, mut last_progress) = (0, false, Instant::now());
    loop {
        answers.drop_sent()?;
        let is_idle = answers.sent == received;
        if let Some(ending) = ending.take_if(|_| is_idle) {
            return ending;
        }
        let is_backed_up = answers.bytes >= READY_BYTES || state.answers.is_overdrawn();
        // Twice the workers, so that none idles while a result travels.
        let has_room = |running: usize| running < 2 * state.workers && !is_backed_up;
        while let Some(next) = waiting.first_entry()
            && (has_room(running.len()) || *next.key() == answers.sent)
        {
            running.spawn(next.remove().run(call.clone()).in_current_span());
        }
        let may_read_ahead = has_room(running.len())
            && received - answers.sent < MESSAGES_AHEAD
            && !state.messages.is_overdrawn();
        is_reading = ending.is_none() && (is_reading || is_idle || may_read_ahead);
        let can_send = answers.ready.contains_key(&answers.sent);
        tokio::select! {
            biased;
            () = &mut drained => return Err(shutting_down()),
            // A unary request that is on its way counts as work in hand.
            () = &mut draining, if ending.is_none() && !is_unary => ending = Some(Err(shutting_down())),
            slot = out.reserve(), if can_send => {
                let slot = slot.map_err(|_| Status::cancelled("the caller has gone"))?;
                let piece = answers.next_piece();
                slot.send(state.answers.force(piece.len()).attach(piece));
                last_progress = Instant::now();
            }
            Some(turn) = running.join_next() => {
                let (answered, jobs) = turn.map_err(|error| Error::new(Reason::Internal, error.to_string()))?;
                waiting.extend(jobs.into_iter().map(|job| (job.first, job)));
                answers.add(answered);
                if !can_send {
                    last_progress = Instant::now();
                }
            }
            Some(arrival) = arrivals.next(), if is_reading => {
                is_reading = false;
                match arrival {
                    Arrival::Chunk(chunk) => {
                        let first = received;
                        received += chunk.count as u64;
                        waiting.insert(first, Job::new(first, chunk));
                        ending = is_unary.then_some(Ok(()));
                    }
                    // A caller may well wait for its answers before it sends more.
                    Arrival::Silence if !is_idle || last_progress.elapsed() < patience => {}
                    Arrival::Silence => return Err(stalled("sent nothing", patience).into()),
                    Arrival::End(end) => ending = Some(end),
                }
            }
            () = sleep_until(last_progress + patience), if can_send => {
                return Err(stalled("read nothing", patience).into());
            }
        }
    }
}

/// The answers that wait for their turn to be sent.
#[derive(Default)]
struct Answers {
    /// By their first message.
    ready: BTreeMap<u64, Answered>,
    bytes: usize,
    /// The messages whose answers have been sent, and the bytes that have been of the next.
    sent: u64,
    sent_bytes: usize,
}

impl Answers {
    fn add(&mut self, answered: Answered) {
        if answered.count > 0 || answered.final_error.is_some() {
            self.bytes += answered.replies.bytes.len();
            self.ready.insert(answered.first, answered);
        }
    }

    fn next_piece(&mut self) -> Vec<u8> {
        let unsent = &self.ready[&self.sent].replies.bytes[self.sent_bytes..];
        let piece = unsent[..unsent.len().min(PIECE)].to_vec();
        self.sent_bytes += piece.len();
        piece
    }

    /// Fails where one of them ends the call.
    fn drop_sent(&mut self) -> Result<(), Error> {
        while let Some(entry) = self.ready.first_entry()
            && *entry.key() == self.sent
            && entry.get().replies.bytes.len() == self.sent_bytes
        {
            let answered = entry.remove();
            self.bytes -= std::mem::take(&mut self.sent_bytes);
            self.sent += answered.count as u64;
            answered.final_error.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}
