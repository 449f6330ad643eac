//! A queue's workers, and the line for them.
//!
//! Nothing tells a long search from a short one but the time that it has had. So the line is in
//! order of least attained service, in levels that double, and in order of arrival within a level.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

/// The time that the first level allows.
const SLICE: Duration = Duration::from_millis(2);
const LONGEST_SLICE: Duration = Duration::from_millis(50);
/// One worker in this many goes to the earliest arrival, so that no level can starve another.
const GRANTS_PER_ROUND: u64 = 4;

/// How long a search that has had `spent` runs before it may give way. It grows, so that a large
/// maze gets somewhere in the few turns that it has among many smaller ones.
pub(super) fn slice_after(spent: Duration) -> Duration {
    spent.clamp(SLICE, LONGEST_SLICE)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Level(u32);

impl Level {
    /// From 128 ms on. Sharing the workers among such searches would only make them all late.
    pub const LAST: Self = Self(7);

    pub fn after(spent: Duration) -> Self {
        let slices = spent.as_micros() / SLICE.as_micros();
        Self(u128::BITS - slices.leading_zeros()).min(Self::LAST)
    }
}

/// Who asks for a worker.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub level: Level,
    /// The same for all jobs of one call.
    pub call: usize,
}

pub(super) struct Workers {
    count: usize,
    line: Mutex<Line>,
}

struct Line {
    free: usize,
    /// By level and by number of arrival.
    waiting: BTreeMap<(Level, u64), Waiter>,
    arrivals: u64,
    grants: u64,
    is_closed: bool,
}

struct Waiter {
    call: usize,
    sender: oneshot::Sender<Worker>,
}

/// The use of one worker, until this is dropped.
pub(super) struct Worker {
    workers: Arc<Workers>,
    arrival: u64,
}

/// A place in the line, until this is dropped.
pub(super) struct Place {
    workers: Arc<Workers>,
    key: (Level, u64),
    receiver: oneshot::Receiver<Worker>,
}

impl Workers {
    pub fn new(count: usize) -> Arc<Self> {
        let waiting = BTreeMap::new();
        let line = Line { free: count, waiting, arrivals: 0, grants: 0, is_closed: false };
        Arc::new(Self { count, line: Mutex::new(line) })
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn busy(&self) -> usize {
        self.count - self.line().free
    }

    pub fn has_free(&self) -> bool {
        self.line().free > 0
    }

    pub fn waiting(&self) -> usize {
        self.line().waiting.len()
    }

    pub fn try_take(self: &Arc<Self>) -> Option<Worker> {
        let mut line = self.line();
        line.free = line.free.checked_sub(1).filter(|_| !line.is_closed)?;
        Some(Worker { workers: self.clone(), arrival: line.arrive() })
    }

    pub fn join(self: &Arc<Self>, claim: Claim) -> Place {
        let arrival = self.line().arrive();
        self.join_as(arrival, claim)
    }

    fn join_as(self: &Arc<Self>, arrival: u64, claim: Claim) -> Place {
        let ((sender, receiver), key) = (oneshot::channel(), (claim.level, arrival));
        let mut line = self.line();
        if !line.is_closed {
            line.waiting.insert(key, Waiter { call: claim.call, sender });
        }
        self.hand_out(line);
        Place { workers: self.clone(), key, receiver }
    }

    fn hand_out(self: &Arc<Self>, mut line: MutexGuard<'_, Line>) {
        if line.free > 0
            && let Some(((_, arrival), waiter)) = line.take_next()
        {
            line.free -= 1;
            // If the waiter has just left, dropping its worker comes back here.
            drop(line);
            let _ = waiter.sender.send(Worker { workers: self.clone(), arrival });
        }
    }

    /// Whether another call waits that has had less time than `claim`. A call's own answers leave
    /// in order, so it gains nothing by giving way to itself.
    pub fn is_outranked(&self, claim: Claim) -> bool {
        self.line().waiting.range(..(claim.level, 0)).any(|(_, waiter)| waiter.call != claim.call)
    }

    /// Whether none is free, and no call but that of `claim` waits for one.
    pub fn are_busy_and_uncontested(&self, claim: Claim) -> bool {
        let line = self.line();
        line.free == 0 && line.waiting.values().all(|waiter| waiter.call == claim.call)
    }

    pub fn close(&self) {
        let mut line = self.line();
        line.is_closed = true;
        line.waiting.clear();
    }
}

impl Line {
    fn arrive(&mut self) -> u64 {
        self.arrivals += 1;
        self.arrivals
    }

    fn take_next(&mut self) -> Option<((Level, u64), Waiter)> {
        let mut key = *self.waiting.keys().next()?;
        self.grants += 1;
        if self.grants.is_multiple_of(GRANTS_PER_ROUND) {
            let head = |level| self.waiting.range((Level(level), 0)..).next().map(|(key, _)| *key);
            key = (0..=Level::LAST.0).filter_map(head).min_by_key(|&(_, arrival)| arrival)?;
        }
        self.waiting.remove_entry(&key)
    }
}

impl Worker {
    /// Goes back in the line, and keeps its order of arrival.
    pub fn rejoin(self, claim: Claim) -> Place {
        self.workers.join_as(self.arrival, claim)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let mut line = self.workers.line();
        line.free += 1;
        self.workers.hand_out(line);
    }
}

impl Place {
    /// `None` once the workers are closed.
    pub async fn wait(mut self) -> Option<Worker> {
        (&mut self.receiver).await.ok()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.workers.line().waiting.remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(millis: u64, call: usize) -> Claim {
        Claim { level: Level::after(Duration::from_millis(millis)), call }
    }

    #[test]
    fn the_least_served_go_first_but_every_fourth_worker_goes_to_the_earliest() {
        let workers = Workers::new(1);
        let mut worker = workers.try_take();
        let mut places = [9000, 200, 5, 0, 1, 0, 0].map(|millis| workers.join(claim(millis, 0)));
        let order = [(); 7].map(|()| {
            worker = None;
            places.iter_mut().position(|place| {
                worker = place.receiver.try_recv().ok();
                worker.is_some()
            })
        });
        assert_eq!(order, [3, 4, 5, 0, 6, 2, 1].map(Some));
    }

    #[test]
    fn a_free_worker_or_another_call_in_line_ends_a_turn() {
        let (workers, own) = (Workers::new(2), claim(0, 1));
        let _first = workers.try_take();
        assert!(!workers.are_busy_and_uncontested(own));
        let (_second, _own_place) = (workers.try_take(), workers.join(own));
        assert!(workers.are_busy_and_uncontested(own));
        // However much time that call has had.
        let _other_place = workers.join(claim(9000, 2));
        assert!(!workers.are_busy_and_uncontested(own));
    }

    #[test]
    fn only_another_call_that_has_had_less_outranks() {
        let workers = Workers::new(1);
        let worker = workers.try_take();
        let place = workers.join(claim(5, 1));
        let claims = [claim(9, 0), claim(7, 0), claim(9, 1)];
        assert_eq!(claims.map(|claim| workers.is_outranked(claim)), [true, false, false]);
        // The worker is handed to a place that leaves without it.
        drop((worker, place));
        assert_eq!((workers.busy(), workers.waiting()), (0, 0));
    }
}
