//! Watches over the attempts of one turn, through the solver's meter.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::giving_way::{Afterwards, give_way};
use super::queues::{Placement, Ticket};
use super::workers::{Claim, slice_after};
use crate::SolveError;
use crate::proto::{Error, Reason};
use crate::server::call::Call;
use crate::server::state::shutting_down;
use crate::solver::search::{Meter, Overseer};

/// What a unit of the solver's work takes, for a turn that is counted by the clock.
const NANOSECONDS_PER_WORK: u64 = 16;
/// A turn is not extended past this, about 16 ms, because its answers wait for it to end.
const LONGEST_TURN: u64 = 1 << 20;

/// Why an attempt at a message gave no answer.
pub(crate) enum Unanswered {
    /// It must begin again there, once the signal in `after` has come, and without a worker until
    /// then. Its attempts have taken `spent` so far.
    Retry { placement: Placement, spent: Duration, after: Option<CancellationToken> },
    /// It has failed, alone.
    Failed(Error),
    /// It has failed, and ends the call.
    EndsCall(Error),
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) struct Supervisor<'a> {
    pub call: &'a Call,
    placement: Placement,
    /// An error here is the answer to every message.
    ticket: Result<Ticket, Error>,
    turn_work: u64,
    /// The `turn_work` at which it was last extended.
    extended_at: u64,
    /// When it may next give way.
    slice_end: Instant,
    attempt: Attempt,
}

/// One try at the present message.
struct Attempt {
    /// Moved on by each pause.
    began: Instant,
    /// The time that earlier attempts took.
    spent_before: Duration,
    time_limit: Option<Duration>,
    work: u64,
    /// Whether too much work sends it to the next queue.
    is_work_capped: bool,
    /// The memory that the request itself takes, beside any search.
    request_bytes: usize,
    /// Where to begin again, once the solver has been stopped for that.
    retry: Option<Placement>,
}

impl Attempt {
    fn begin(spent_before: Duration) -> Self {
        let began = Instant::now();
        Self {
            began,
            spent_before,
            time_limit: None,
            work: 0,
            is_work_capped: true,
            request_bytes: 0,
            retry: None,
        }
    }

    fn spent(&self) -> Duration {
        self.spent_before + self.began.elapsed()
    }
}

impl<'a> Supervisor<'a> {
    /// `spent` is the time that earlier attempts at the first message took.
    pub fn new(
        call: &'a Call,
        placement: Placement,
        ticket: Result<Ticket, Error>,
        spent: Duration,
    ) -> Self {
        let attempt = Attempt::begin(spent);
        Self {
            call,
            placement,
            ticket,
            turn_work: 0,
            extended_at: 0,
            slice_end: attempt.began + slice_after(spent),
            attempt,
        }
    }

    /// Fails with the error that every message gets, if there is no worker for them.
    pub fn require_worker(&self) -> Result<(), Error> {
        self.ticket.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn set_time_limit(&mut self, time_limit: Option<Duration>) {
        let most = self.call.state.limits.max_solve_time;
        self.attempt.time_limit = time_limit.filter(|&limit| limit < most);
    }

    /// The memory that the request takes so far.
    pub fn request_bytes(&self) -> usize {
        self.attempt.request_bytes
    }

    /// Asks for the memory that the request takes in all, before it is allocated.
    pub fn hold_request(&mut self, bytes: usize) -> Result<(), Unanswered> {
        self.attempt.request_bytes = bytes;
        self.grant(bytes).map_err(|error| self.explain(error))
    }

    /// Runs `task` within the limits of this attempt.
    #[inline]
    pub fn search<T>(
        &mut self,
        task: impl FnOnce(&mut Meter) -> Result<T, SolveError>,
    ) -> Result<T, Unanswered> {
        let result = task(&mut Meter::holding(self.attempt.request_bytes, self));
        result.map_err(|error| self.explain(error))
    }

    /// Runs `task` for the good of many requests. It cannot be resumed and bounds its own work, so
    /// it is not cut off by the queue, and its time is not this request's. Cancels, deadlines and
    /// the server's own limits still hold.
    pub fn run_shared_task<T>(
        &mut self,
        task: impl FnOnce(&mut Meter) -> Result<T, SolveError>,
    ) -> Result<T, Unanswered> {
        let request_bytes = self.attempt.request_bytes;
        let shared =
            Attempt { is_work_capped: false, request_bytes, ..Attempt::begin(Duration::ZERO) };
        let (began, own) = (shared.began, std::mem::replace(&mut self.attempt, shared));
        let result = self.search(task);
        self.attempt = Attempt { began: own.began + began.elapsed(), ..own };
        match result {
            Err(Unanswered::Retry { placement, .. }) => Err(self.move_to(placement)),
            result => result,
        }
    }

    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// Has the message begin again at `placement`.
    pub fn move_to(&self, placement: Placement) -> Unanswered {
        Unanswered::Retry { placement, spent: self.attempt.spent(), after: None }
    }

    /// Has the message begin again once `signal` has come.
    pub fn wait_for(&self, signal: CancellationToken) -> Unanswered {
        let (placement, spent) = (self.placement, self.attempt.spent());
        Unanswered::Retry { placement, spent, after: Some(signal) }
    }

    /// Goes on to the next message, and returns the time that this one took over all its attempts.
    pub fn finish_message(&mut self) -> Duration {
        let finished = std::mem::replace(&mut self.attempt, Attempt::begin(Duration::ZERO));
        let elapsed = self.attempt.began - finished.began;
        // The solver reports no work for a small maze, so the turn is also counted by the clock.
        self.turn_work += finished.work.max(elapsed.as_nanos() as u64 / NANOSECONDS_PER_WORK);
        finished.spent_before + elapsed
    }

    /// Whether to take another message, or to leave the worker to whoever is next in line.
    ///
    /// A core idles while a worker changes hands. So a turn that has run out is extended if the
    /// worker would only go to the same call.
    pub fn continue_turn(&mut self) -> bool {
        let queue = self.call.state.queues.of(self.placement);
        if self.turn_work - self.extended_at < queue.work / 2 {
            return true;
        }
        self.extended_at = self.turn_work;
        self.turn_work < LONGEST_TURN
            && !self.call.ended.is_cancelled()
            && !queue.is_short_of_memory()
            && queue.workers.are_busy_and_uncontested(Claim::of(self.call, Duration::ZERO))
    }

    fn explain(&mut self, error: SolveError) -> Unanswered {
        if let Some(placement) = self.attempt.retry.take() {
            return self.move_to(placement);
        }
        let limits = &self.call.state.limits;
        Unanswered::Failed(match error {
            SolveError::SearchTooLarge => {
                limits.out_of_solve_memory(Reason::SearchTooLarge, "the search")
            }
            SolveError::OutOfTime => self.out_of_time(),
            SolveError::Cancelled => shutting_down(),
            SolveError::FailedReplay => Error::new(Reason::Internal, error.to_string()),
        })
    }

    fn out_of_time(&self) -> Error {
        let problem = format!("the search took more than {:?}", self.time_limit());
        match self.attempt.time_limit {
            Some(_) => Error::new(Reason::OutOfTime, problem + " (time_limit)"),
            None => Error::past_limit(Reason::OutOfTime, problem, "--max-solve-time"),
        }
    }

    fn time_limit(&self) -> Duration {
        self.attempt.time_limit.unwrap_or(self.call.state.limits.max_solve_time)
    }

    fn share_worker(&mut self) -> Result<(), SolveError> {
        let now = Instant::now();
        let (true, Ok(ticket)) = (now >= self.slice_end, &mut self.ticket) else { return Ok(()) };
        let afterwards = give_way(self.call, self.placement, ticket, self.attempt.spent());
        let pause = now.elapsed();
        self.attempt.began += pause;
        self.slice_end = now + pause + slice_after(self.attempt.spent());
        match afterwards {
            Afterwards::GoOn => Ok(()),
            Afterwards::StartAgain => self.retry(self.placement.displaced()),
            Afterwards::Stop => Err(SolveError::Cancelled),
        }
    }

    /// Stops the solver, so that the message can begin again at `placement`.
    fn retry(&mut self, placement: Placement) -> Result<(), SolveError> {
        self.attempt.retry = Some(placement);
        Err(SolveError::Cancelled)
    }
}

impl Overseer for Supervisor<'_> {
    fn check_in(&mut self, work: u64) -> Result<(), SolveError> {
        let state = &self.call.state;
        if self.call.ended.is_cancelled() || state.drained.load(Ordering::Relaxed) {
            return Err(SolveError::Cancelled);
        }
        if self.attempt.spent() >= self.time_limit() {
            return Err(SolveError::OutOfTime);
        }
        self.attempt.work += work;
        if self.attempt.is_work_capped && self.attempt.work > state.queues.of(self.placement).work {
            return self.retry(self.placement.next_queue());
        }
        self.share_worker()
    }

    fn grant(&mut self, bytes: usize) -> Result<(), SolveError> {
        let state = &self.call.state;
        if bytes > state.limits.solve_memory() {
            return Err(SolveError::SearchTooLarge);
        }
        let Ok(Ticket { memory, .. }) = &mut self.ticket else { return Ok(()) };
        let (held, cap) = (memory.bytes(), state.queues.of(self.placement).memory_cap);
        // A little more than is asked for spares the pool a visit for every small request.
        let generous = (bytes + bytes / 16).min(cap);
        if bytes <= held || (bytes <= cap && memory.try_grow(generous - held)) {
            return Ok(());
        }
        self.retry(state.queues.after_shortage(self.placement, bytes))
    }
}
