//! Who gets a core.
//!
//! Each lane allows a search eight times the work of the lane before, and has its own seats and
//! memory. A search that outgrows its lane moves on. If it must wait for that, it gives up all that
//! it holds and starts again. So long searches keep a short one waiting only as they pass through.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::memory::{Charge, Share};
use crate::proto::{Error, Reason};

/// Each lane's name, its work in the solver's units, and its memory in 64ths of the budget.
const LANES: [(&str, u64, usize); 5] = [
    ("instant", 1 << 15, 1),
    ("quick", QUICK_WORK, 1),
    ("short", 1 << 21, 2),
    ("medium", 1 << 24, 8),
    ("long", u64::MAX, 32),
];
/// A few milliseconds.
pub(crate) const QUICK_WORK: u64 = 1 << 18;

/// What a search is known to need, which picks its lane.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Needs {
    pub work: u64,
    pub memory: usize,
}

pub(crate) struct Lanes(pub [Arc<Lane>; LANES.len()]);

pub(crate) struct Lane {
    pub name: &'static str,
    pub work: u64,
    pub memory: Arc<Share>,
    seats: usize,
    line: Mutex<Line>,
}

#[derive(Default)]
struct Line {
    taken_seats: usize,
    /// By the order in which they reached the server.
    waiting: BTreeMap<u64, oneshot::Sender<Seat>>,
    is_newest_next: bool,
}

/// The right to run a search. The memory is declared first, so that it is free before the seat.
pub(crate) struct Ticket {
    pub memory: Charge,
    pub seat: Seat,
}

pub(crate) struct Seat(pub Arc<Lane>);

impl Lanes {
    pub fn new(seats: usize, budget: usize) -> Self {
        Self(LANES.map(|(name, work, parts)| {
            let memory = Share::new(budget * parts / 64);
            Arc::new(Lane { name, work, memory, seats, line: Mutex::default() })
        }))
    }

    fn lane_for(&self, needs: Needs) -> &Arc<Lane> {
        let [shorter @ .., last] = &self.0;
        let fits =
            |lane: &&Arc<Lane>| needs.work <= lane.work && needs.memory <= lane.memory.capacity;
        shorter.iter().find(fits).unwrap_or(last)
    }

    /// A ticket, if it takes no waiting and passes nobody who waits.
    pub fn try_enter(&self, needs: Needs) -> Option<Ticket> {
        let lane = self.lane_for(needs);
        let memory = lane.memory.try_take(needs.memory).filter(|_| !lane.memory.is_awaited())?;
        Some(Ticket { memory, seat: lane.free_seat(&mut lane.line.lock())? })
    }

    /// Waits for a seat and then for memory, so that whoever it waits for is running. The lanes
    /// after the quick one are full once `most_waiting` wait.
    pub async fn enter(
        &self,
        needs: Needs,
        arrival: u64,
        most_waiting: usize,
    ) -> Result<Ticket, Error> {
        let (lane, (sender, seat)) = (self.lane_for(needs), oneshot::channel());
        {
            let mut line = lane.line.lock();
            if let Some(free) = lane.free_seat(&mut line) {
                let _ = sender.send(free);
            } else if lane.work > QUICK_WORK && line.waiting.len() >= most_waiting {
                return Err(Error::past_limit(
                    Reason::Busy,
                    "too many calls are waiting",
                    "--max-queue",
                ));
            } else {
                line.waiting.insert(arrival, sender);
            }
        }
        // A cancelled job leaves the line.
        let _place = scopeguard::guard((), |()| drop(lane.line.lock().waiting.remove(&arrival)));
        let seat = seat.await.expect("a sender leaves the line only with a seat");
        Ok(Ticket { memory: lane.memory.take(needs.memory).await, seat })
    }
}

impl Lane {
    fn free_seat(self: &Arc<Self>, line: &mut Line) -> Option<Seat> {
        (line.taken_seats < self.seats).then(|| {
            line.taken_seats += 1;
            Seat(self.clone())
        })
    }

    /// The seats that are taken, and the jobs that wait for one.
    pub fn load(&self) -> (usize, usize) {
        let line = self.line.lock();
        (line.taken_seats, line.waiting.len())
    }
}

/// A seat goes in turn to the newest arrival, so that a call can pass a burst, and to the oldest, so
/// that none is starved.
impl Drop for Seat {
    fn drop(&mut self) {
        let mut line = self.0.line.lock();
        line.is_newest_next ^= true;
        let next =
            if line.is_newest_next { line.waiting.pop_last() } else { line.waiting.pop_first() };
        let Some((_, next)) = next else { return line.taken_seats -= 1 };
        drop(line);
        // If that job has just been cancelled, the seat is dropped again and goes to another.
        let _ = next.send(Self(self.0.clone()));
    }
}
