//! One turn in a lane: what an RPC works with, and the limits that the solver's meter reports to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use prometheus::local::{LocalHistogram, LocalIntCounterVec};
use prost_types::DescriptorProto;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::proto::{Error, Reason};
use crate::server::framing::{Compression, PREFIX, SMALL_MESSAGE, oversized, put_message};
use crate::server::lanes::{Needs, Ticket};
use crate::server::memory::Charge;
use crate::server::state::State;
use crate::solver::search::{Meter, Overseer};
use crate::{Scratch, SolveError, TextFormat};

/// A turn ends with the reply that passes this.
pub(crate) const REPLY_BYTES_PER_TURN: usize = 32 << 10;
/// Replies go to the connection in pieces, so that a stalled caller pins only a few. A turn's small
/// replies fit in one, because a caller sees no status after half a message.
const PIECE: usize = REPLY_BYTES_PER_TURN + PREFIX + SMALL_MESSAGE;

#[derive(Clone, Copy)]
pub(crate) struct Rpc {
    pub name: &'static str,
    pub is_unary: bool,
    pub read: fn(&[u8], &mut Worker) -> Result<Question, Stop>,
}

/// What the jobs of one call share.
pub(crate) struct Call {
    pub state: Arc<State>,
    pub rpc: Rpc,
    pub request_schema: &'static DescriptorProto,
    pub request_compression: Option<Compression>,
    pub gzip_replies: bool,
    /// Nobody will read the answers.
    pub ended: CancellationToken,
}

/// Searches, replies through the worker, and names the outcome for the metrics. It is asked again
/// after each restart.
pub(crate) type Question = Box<dyn Fn(&mut Worker) -> Result<&'static str, Stop> + Send>;

/// Why an attempt at a message gave no answer.
pub(crate) enum Stop {
    /// It must wait for a lane that has this.
    Restart(Needs),
    /// It has failed, alone.
    Failed(Error),
    EndsCall(Status),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What reading the present message has shown.
#[derive(Default)]
pub(super) struct About {
    pub id: String,
    /// The memory that it takes, beside any search.
    pub bytes: usize,
    /// If it came as text.
    pub format: Option<TextFormat>,
    /// If it came with `keep_map`.
    pub map_id: String,
    pub is_on_kept_map: bool,
    time_limit: Option<Duration>,
}

pub(crate) struct Worker<'a> {
    pub call: &'a Call,
    ticket: Ticket,
    /// Whether no other message waits for this turn, which may then go on in a later lane.
    is_alone: bool,
    pub replies: Vec<u8>,
    scratch: Option<(Scratch, Option<Charge>)>,
    /// Added to the metrics as the turn ends, so that workers do not contend over every small maze.
    mazes: LocalIntCounterVec,
    solve_seconds: LocalHistogram,
    pub(super) about: About,
    /// When the attempt at the present message began, and the work and memory that it has asked for.
    pub began: Instant,
    used: Needs,
    restart: Option<Needs>,
}

impl<'a> Worker<'a> {
    pub fn new(call: &'a Call, ticket: Ticket, is_alone: bool) -> Self {
        Self {
            call,
            ticket,
            is_alone,
            replies: Vec::new(),
            scratch: None,
            mazes: call.state.metrics.mazes.local(),
            solve_seconds: call.state.metrics.solve_seconds.local(),
            about: About::default(),
            began: Instant::now(),
            used: Needs::default(),
            restart: None,
        }
    }

    /// Returns the replies, which count against the budget until their bytes are dropped.
    pub fn end_turn(self) -> VecDeque<Bytes> {
        let state = &self.call.state;
        self.mazes.flush();
        self.solve_seconds.flush();
        self.scratch.into_iter().for_each(|scratch| state.scratch.take_back(scratch));
        let charged = |piece: &[u8]| state.answers.force(piece.len()).attach(piece.to_vec());
        self.replies.chunks(PIECE).map(charged).collect()
    }

    pub(super) fn finish_message(&mut self, outcome: &str) {
        let began = std::mem::replace(&mut self.began, Instant::now());
        self.mazes.with_label_values(&[outcome]).inc();
        self.solve_seconds.observe((self.began - began).as_secs_f64());
        (self.about, self.used) = (About::default(), Needs::default());
    }

    pub(super) fn set_time_limit(
        &mut self,
        limit: Option<prost_types::Duration>,
    ) -> Result<(), Error> {
        let Some(limit) = limit else { return Ok(()) };
        let limit = Duration::try_from(limit).ok().filter(|limit| !limit.is_zero());
        let limit =
            limit.ok_or_else(|| Error::new(Reason::BadMaze, "time_limit: must be positive"))?;
        self.about.time_limit = (limit < self.call.state.limits.max_solve_time).then_some(limit);
        Ok(())
    }

    /// Asks for more memory for the request, before it is allocated. Reading cannot be stopped, so
    /// this also finds it a lane that allows the work.
    pub(super) fn hold(&mut self, more: usize) -> Result<(), Stop> {
        let (limits, bytes) = (&self.call.state.limits, self.about.bytes.saturating_add(more));
        if bytes > limits.solve_memory() {
            return Err(limits.out_of_solve_memory(Reason::TooLarge, "reading the request").into());
        }
        (self.about.bytes, self.used.memory) = (bytes, bytes);
        self.fit(Needs { work: bytes as u64 / 32, memory: bytes })
            .map_err(|error| self.explain(error))
    }

    /// Runs `task` within the limits. Trips on kept maps share their scratch memory.
    #[inline]
    pub(super) fn search<T>(
        &mut self,
        task: impl FnOnce(&mut Scratch, &mut Meter) -> Result<T, SolveError>,
    ) -> Result<T, Stop> {
        let held = self.about.bytes;
        let result = if self.about.is_on_kept_map {
            let mut lent = self.scratch.take().unwrap_or_else(|| self.call.state.scratch.lend());
            let result = task(&mut lent.0, &mut Meter::holding(held, self));
            self.scratch = Some(lent);
            result
        } else {
            task(&mut Scratch::new(), &mut Meter::holding(held, self))
        };
        result.map_err(|error| self.explain(error))
    }

    /// Appends `reply`, unless it is past the limit or there is no memory for it.
    pub(super) fn reply(&mut self, reply: &impl prost::Message) -> Result<(), Error> {
        let state = &self.call.state;
        let (length, limit) = (reply.encoded_len(), state.limits.max_message_size);
        if length > limit {
            return Err(oversized(&format!("a reply of {length} bytes"), limit));
        }
        // Waiting here could deadlock: the memory may be held by answers queued behind this one.
        if length > SMALL_MESSAGE && state.answers.used() + length > state.answers.capacity {
            return Err(answers_are_full());
        }
        put_message(&mut self.replies, reply, length, self.call.gzip_replies);
        Ok(())
    }

    /// Moves on to a lane that has these, if this one has not.
    fn fit(&mut self, Needs { work, memory }: Needs) -> Result<(), SolveError> {
        if work <= self.ticket.seat.0.work && self.ticket.memory.try_grow_to(memory) {
            return Ok(());
        }
        let state = &self.call.state;
        // Twice the memory, so that a growing search does not start again at every step.
        let memory = (2 * memory).min(state.limits.solve_memory());
        let needs = Needs { work: work.max(self.ticket.seat.0.work), memory };
        if self.is_alone
            && let Some(ticket) = state.lanes.try_enter(needs)
        {
            self.ticket = ticket;
            return Ok(());
        }
        self.restart = Some(needs);
        Err(SolveError::Cancelled)
    }

    fn explain(&mut self, error: SolveError) -> Stop {
        let limits = &self.call.state.limits;
        let too_long = |limit: Duration| format!("the search took more than {limit:?}");
        Stop::Failed(match (error, self.restart.take(), self.about.time_limit) {
            (_, Some(needs), _) => return Stop::Restart(needs),
            (SolveError::Cancelled, ..) => {
                return Stop::EndsCall(Status::cancelled("the call has ended"));
            }
            (SolveError::SearchTooLarge, ..) => {
                limits.out_of_solve_memory(Reason::SearchTooLarge, "the search")
            }
            (SolveError::OutOfTime, _, Some(limit)) => {
                Error::new(Reason::OutOfTime, too_long(limit) + " (time_limit)")
            }
            (SolveError::OutOfTime, ..) => Error::past_limit(
                Reason::OutOfTime,
                too_long(limits.max_solve_time),
                "--max-solve-time",
            ),
            _ => Error::new(Reason::Internal, error.to_string()),
        })
    }
}

impl Overseer for Worker<'_> {
    fn check_in(&mut self, work: u64) -> Result<(), SolveError> {
        let time_limit = self.about.time_limit.unwrap_or(self.call.state.limits.max_solve_time);
        if self.call.ended.is_cancelled() {
            return Err(SolveError::Cancelled);
        }
        if self.began.elapsed() >= time_limit {
            return Err(SolveError::OutOfTime);
        }
        self.used.work += work;
        self.fit(self.used)
    }

    fn grant(&mut self, bytes: usize) -> Result<(), SolveError> {
        if bytes > self.call.state.limits.solve_memory() {
            return Err(SolveError::SearchTooLarge);
        }
        self.used.memory = self.used.memory.max(bytes);
        self.fit(self.used)
    }
}

pub(crate) fn answers_are_full() -> Error {
    Error::past_limit(Reason::Busy, "the memory for unsent answers is full", "--max-memory")
}
