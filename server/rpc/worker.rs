//! One turn in a lane: what an RPC works with, and the limits that the solver's meter reports to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use foldhash::HashMap;
use prometheus::local::LocalHistogram;
use prost_types::{DescriptorProto, Duration as OnWire};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::census::MESSAGES;
use crate::SolveError::{self, Cancelled, OutOfTime, SearchTooLarge};
use crate::proto::{Error, Reason};
use crate::server::framing::{self, SMALL_MESSAGE, Unpack, oversized, put_message};
use crate::server::lanes::{Needs, Ticket};
use crate::server::memory::Charge;
use crate::server::metrics::{MAZES, SOLVE_SECONDS};
use crate::server::state::State;
use crate::solver::search::{Meter, Overseer};
use crate::{Scratch, TextFormat};

/// A turn ends with the reply that passes this.
pub(crate) const REPLY_BYTES_PER_TURN: usize = 32 << 10;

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
    pub unpack: Option<Unpack>,
    pub gzip_replies: bool,
    /// Nobody will read the answers.
    pub ended: CancellationToken,
}

impl Call {
    /// The call with these `headers`, unless it must be turned away.
    pub fn admit(state: Arc<State>, rpc: Rpc, headers: &http::HeaderMap) -> Result<Self, Status> {
        state.check_token(headers)?;
        let unpack = framing::unpacker(headers)?;
        if state.draining.is_cancelled() {
            return Err(shutting_down());
        } else if state.answers.is_overdrawn() {
            return Err(answers_are_full().into());
        }
        let accepted = headers.get("grpc-accept-encoding").and_then(|value| value.to_str().ok());
        let takes_gzip = accepted.unwrap_or_default().split(',').any(|name| name.trim() == "gzip");
        let (gzip_replies, ended) =
            (state.compress_replies && takes_gzip, CancellationToken::new());
        let request_schema =
            &MESSAGES[&format!(".mazeway.v1.{}Request", rpc.name.trim_end_matches("Batch"))];
        Ok(Self { state, rpc, request_schema, unpack, gzip_replies, ended })
    }
}

/// Searches, replies through the worker, and names the outcome for the metrics. It is asked again
/// after each restart.
pub(crate) type Question = Box<dyn Fn(&mut Worker) -> Result<&'static str, Stop> + Send>;

/// Why an attempt at a message gave no answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    #[error("the search must wait for a lane that has what it needs")]
    Restart(Needs),
    #[error("this message has failed, alone")]
    Failed(#[from] Error),
    #[error("the whole call has failed")]
    EndsCall(#[from] Status),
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
    mazes: HashMap<&'static str, u64>,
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
            mazes: HashMap::default(),
            solve_seconds: SOLVE_SECONDS.local(),
            about: About::default(),
            began: Instant::now(),
            used: Needs::default(),
            restart: None,
        }
    }

    /// Returns the replies, which count against the budget until their bytes are dropped.
    pub fn end_turn(self) -> Bytes {
        let state = &self.call.state;
        self.mazes.iter().for_each(|(name, &count)| MAZES.with_label_values(&[name]).inc_by(count));
        self.solve_seconds.flush();
        self.scratch.into_iter().for_each(|scratch| state.scratch.take_back(scratch));
        state.answers.force(self.replies.capacity()).attach(self.replies)
    }

    pub(super) fn finish_message(&mut self, outcome: &'static str) {
        let began = std::mem::replace(&mut self.began, Instant::now());
        *self.mazes.entry(outcome).or_default() += 1;
        self.solve_seconds.observe((self.began - began).as_secs_f64());
        (self.about, self.used) = (About::default(), Needs::default());
    }

    pub(super) fn set_time_limit(&mut self, limit: Option<OnWire>) -> Result<(), Error> {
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
        Err(Cancelled)
    }

    fn explain(&mut self, error: SolveError) -> Stop {
        let limits = &self.call.state.limits;
        let too_long = |limit: Duration| format!("the search took more than {limit:?}");
        Stop::Failed(match (error, self.restart.take(), self.about.time_limit) {
            (_, Some(needs), _) => return Stop::Restart(needs),
            (Cancelled, ..) => return Status::cancelled("the call has ended").into(),
            (SearchTooLarge, ..) => {
                limits.out_of_solve_memory(Reason::SearchTooLarge, "the search")
            }
            (OutOfTime, _, Some(own)) => {
                Error::new(Reason::OutOfTime, too_long(own) + " (time_limit)")
            }
            (OutOfTime, ..) => Error::past_limit(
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
            return Err(Cancelled);
        }
        if self.began.elapsed() >= time_limit {
            return Err(OutOfTime);
        }
        self.used.work += work;
        self.fit(self.used)
    }

    fn grant(&mut self, bytes: usize) -> Result<(), SolveError> {
        if bytes > self.call.state.limits.solve_memory() {
            return Err(SearchTooLarge);
        }
        self.used.memory = self.used.memory.max(bytes);
        self.fit(self.used)
    }
}

pub(crate) fn shutting_down() -> Status {
    Error::new(Reason::Busy, "the server is shutting down").into()
}

fn answers_are_full() -> Error {
    Error::past_limit(Reason::Busy, "the memory for unsent answers is full", "--max-memory")
}
