//! Watches over one attempt, through the solver's meter.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use bytesize::ByteSize;

use super::lanes::{Place, Ticket};
use super::state::{Call, shutting_down};
use crate::SolveError;
use crate::proto::{Error, Reason};
use crate::solver::meter::Overseer;

/// Why a message has no answer.
pub(super) enum Halt {
    /// It must begin again, there.
    Retry(Place),
    /// It has failed, alone.
    Failed(Error),
    /// It has failed, and ends the call.
    Fatal(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Supervisor<'a> {
    call: &'a Call,
    place: Place,
    /// An error here is the answer to every message.
    ticket: Result<Ticket, Error>,
    /// The work done on the present message, and on all of this turn's.
    work: u64,
    turn_work: u64,
    /// When the present attempt began, and the time that earlier ones took.
    began: Instant,
    spent: Duration,
    time_limit: Option<Duration>,
    /// Set when the solver is told to stop for a reason that its own errors do not name.
    halt: Option<Halt>,
}

impl<'a> Supervisor<'a> {
    pub fn new(
        call: &'a Call,
        place: Place,
        ticket: Result<Ticket, Error>,
        spent: Duration,
    ) -> Self {
        let began = Instant::now();
        Self {
            call,
            place,
            ticket,
            work: 0,
            turn_work: 0,
            began,
            spent,
            time_limit: None,
            halt: None,
        }
    }

    /// The error that every message gets, if there is no worker for them.
    pub fn refusal(&self) -> Result<(), Error> {
        self.ticket.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn set_time_limit(&mut self, time_limit: Option<Duration>) {
        self.time_limit = time_limit.filter(|&limit| limit < self.call.state.limits.max_solve_time);
    }

    /// Ends the present message, and returns the time that it has taken over all attempts.
    pub fn lap(&mut self) -> Duration {
        let began = std::mem::replace(&mut self.began, Instant::now());
        let elapsed = self.began - began;
        // The solver reports no work for a small maze, so the turn is also counted by the clock.
        self.turn_work += std::mem::take(&mut self.work).max(elapsed.as_nanos() as u64 / 16);
        self.time_limit = None;
        std::mem::take(&mut self.spent) + elapsed
    }

    /// Whether the worker should go to whoever is next in line.
    pub fn is_turn_over(&self) -> bool {
        self.turn_work >= self.call.state.lanes.0[self.place.lane].work / 2
    }

    pub fn explain(&mut self, error: SolveError) -> Halt {
        let limits = &self.call.state.limits;
        self.halt.take().unwrap_or_else(|| {
            Halt::Failed(match error {
                SolveError::SearchTooLarge => {
                    let (limit, flag) = limits.solve_memory();
                    let message =
                        format!("the search needs more than {} ({flag})", ByteSize(limit as u64));
                    Error::new(Reason::SearchTooLarge, message)
                }
                SolveError::OutOfTime => {
                    let (limit, source) = match self.time_limit {
                        Some(limit) => (limit, "time_limit"),
                        None => (limits.max_solve_time, "--max-solve-time"),
                    };
                    Error::new(
                        Reason::OutOfTime,
                        format!("the search took more than {limit:?} ({source})"),
                    )
                }
                SolveError::Cancelled => shutting_down(),
                SolveError::FailedReplay => Error::new(Reason::Internal, error.to_string()),
            })
        })
    }

    fn retry(&mut self, place: Place) -> Result<(), SolveError> {
        self.halt = Some(Halt::Retry(place));
        Err(SolveError::Cancelled)
    }
}

impl Overseer for Supervisor<'_> {
    fn check_in(&mut self, work: u64) -> Result<(), SolveError> {
        let state = &self.call.state;
        if self.call.is_over.load(Ordering::Relaxed) || state.drained.load(Ordering::Relaxed) {
            return Err(SolveError::Cancelled);
        }
        if self.spent + self.began.elapsed()
            >= self.time_limit.unwrap_or(state.limits.max_solve_time)
        {
            return Err(SolveError::OutOfTime);
        }
        self.work += work;
        if self.work > state.lanes.0[self.place.lane].work {
            return self.retry(self.place.next_lane());
        }
        Ok(())
    }

    fn grant(&mut self, bytes: usize) -> Result<(), SolveError> {
        let state = &self.call.state;
        if bytes > state.limits.solve_memory().0 {
            return Err(SolveError::SearchTooLarge);
        }
        let Ok(Ticket { memory, .. }) = &mut self.ticket else { return Ok(()) };
        let (held, cap) = (memory.bytes(), state.lanes.0[self.place.lane].memory_cap);
        // A little more than is asked for spares the pool a visit for every tile.
        let generous = (bytes + bytes / 16).min(cap);
        if bytes <= held || (bytes <= cap && memory.try_grow(generous - held)) {
            return Ok(());
        }
        self.retry(state.lanes.after_shortage(self.place, bytes))
    }
}
