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
use super::job::{Job, Turn};
use crate::server::framing::{PREFIX, SMALL_MESSAGE};
use crate::server::rpc::{Call, REPLY_BYTES_PER_TURN, shutting_down};

/// Beyond this many bytes or messages of answers, only the job that they wait for runs.
const READY_BYTES: usize = 4 << 20;
const MESSAGES_AHEAD: usize = 1 << 16;
/// A large reply is copied out in pieces, so that a caller that has stalled pins only a few. A turn's
/// small replies fit in one, because a caller sees no status after half a message.
const PIECE: usize = REPLY_BYTES_PER_TURN + PREFIX + SMALL_MESSAGE;

pub(super) async fn run(
    call: Arc<Call>,
    body: tonic::body::Body,
    out: &mpsc::Sender<Bytes>,
) -> Result<(), Status> {
    let _stop_searches = call.ended.drop_guard_ref();
    let (state, is_unary) = (&call.state, call.rpc.is_unary);
    let patience = state.limits.stall_timeout;
    // As a stream, a read that has begun survives the other branches of the `select`.
    let mut arrivals =
        pin!(stream::unfold(Inbound::new(call.clone(), body), |mut inbound| async {
            Some((inbound.next().await, inbound))
        }));
    let (mut draining, mut drained) =
        (pin!(state.draining.cancelled()), pin!(state.drained.cancelled()));
    // Jobs, and then their turns, by the position of their first message.
    let (mut waiting, mut ready) = (BTreeMap::<usize, Job>::new(), BTreeMap::<usize, Turn>::new());
    let mut running = JoinSet::new();
    // Counts of messages, and the bytes in `ready`.
    let (mut received, mut sent, mut ready_bytes) = (0, 0, 0);
    // How the call ends, once all that it has received is answered.
    let mut ending = None;
    let (mut is_reading, mut last_progress) = (false, Instant::now());
    loop {
        while ready.get(&sent).is_some_and(|turn| turn.replies.is_empty()) {
            let turn = ready.remove(&sent).unwrap_or_default();
            turn.failure.map_or(Ok(()), Err)?;
            sent += turn.count;
        }
        let is_idle = sent == received;
        if let Some(ending) = ending.take_if(|_| is_idle) {
            return ending;
        }
        let is_backed_up = ready_bytes >= READY_BYTES || state.answers.is_overdrawn();
        // Twice the workers, so that none idles while a result travels.
        let has_room = |running: usize| running < 2 * state.limits.workers && !is_backed_up;
        while let Some(next) = waiting.first_entry()
            && (has_room(running.len()) || *next.key() == sent)
        {
            running.spawn(next.remove().run(call.clone()).in_current_span());
        }
        let may_read_ahead = has_room(running.len())
            && received - sent < MESSAGES_AHEAD
            && !state.messages.is_overdrawn();
        is_reading = ending.is_none() && (is_reading || is_idle || may_read_ahead);
        let can_send = ready.contains_key(&sent);
        tokio::select! {
            biased;
            () = &mut drained => return Err(shutting_down()),
            // A unary request that is on its way counts as work in hand.
            () = &mut draining, if ending.is_none() && !is_unary => ending = Some(Err(shutting_down())),
            Ok(slot) = out.reserve(), if can_send => {
                let replies = &mut ready.entry(sent).or_default().replies;
                let piece = replies.split_to(replies.len().min(PIECE)).to_vec();
                (ready_bytes, last_progress) = (ready_bytes - piece.len(), Instant::now());
                slot.send(state.answers.force(piece.len()).attach(piece));
            }
            Some(turn) = running.join_next() => {
                let mut turn = turn.map_err(|error| Status::internal(error.to_string()))??;
                waiting.extend(turn.jobs_left.drain(..).map(|job| (job.first, job)));
                ready_bytes += turn.replies.len();
                if turn.count > 0 || turn.failure.is_some() {
                    ready.insert(turn.first, turn);
                }
                if !can_send {
                    last_progress = Instant::now();
                }
            }
            Some(arrival) = arrivals.next(), if is_reading => {
                is_reading = false;
                match arrival {
                    Ok(Arrival::Messages(messages)) => {
                        let first = received;
                        received += messages.len();
                        waiting.insert(first, Job::new(first, messages));
                        ending = is_unary.then_some(Ok(()));
                    }
                    // A caller may well wait for its answers before it sends more.
                    Ok(Arrival::Silence) if !is_idle || last_progress.elapsed() < patience => {}
                    Ok(Arrival::Silence) => return Err(stalled("sent nothing", patience).into()),
                    Ok(Arrival::End) => ending = Some(Ok(())),
                    Err(status) => ending = Some(Err(status)),
                }
            }
            () = sleep_until(last_progress + patience), if can_send => {
                return Err(stalled("read nothing", patience).into());
            }
        }
    }
}
