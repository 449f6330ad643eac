//! Counts the work and the memory of a search, so that whoever runs it can stop it.

use std::hash::Hash;

use crate::solver::model::Numbered;

/// Why a search ended without an answer. None of these says that there is no route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
// With a one-byte error, each `?` copies a result from an odd address, which stalls the processor.
#[repr(u64)]
pub enum SolveError {
    /// The search needs more memory than it may use.
    #[error("the search outgrew its memory limit")]
    SearchTooLarge,
    /// The search needs more time than it may use.
    #[error("the search ran out of time")]
    OutOfTime,
    /// The caller asked the search to stop.
    #[error("the search was cancelled")]
    Cancelled,
    /// A route failed the replay that every route goes through. This is a bug in Mazeway.
    #[error("a route failed its replay, which is a bug in Mazeway")]
    FailedReplay,
}

pub(crate) type Result<T, E = SolveError> = std::result::Result<T, E>;

/// Decides whether a search goes on.
pub(crate) trait Overseer {
    /// Called every [`CHECK_INTERVAL`] or so, with the work done since the last call.
    fn check_in(&mut self, work: u64) -> Result<()>;
    /// Called before the search comes to hold `bytes` in all.
    fn grant(&mut self, bytes: usize) -> Result<()>;
}

/// A unit of work is about what one state costs Dijkstra's search on a flat grid.
const CHECK_INTERVAL: u64 = 1 << 14;

pub(crate) struct Meter<'a> {
    overseer: &'a mut dyn Overseer,
    /// All the work so far, and the part of it that the overseer has been told of.
    work: u64,
    reported: u64,
    /// The work at which the innermost budget is used up.
    budget_end: u64,
    /// The earlier of that and the next check-in.
    next_stop: u64,
    held: usize,
}

impl<'a> Meter<'a> {
    pub fn new(overseer: &'a mut dyn Overseer) -> Self {
        Self::holding(0, overseer)
    }

    /// A meter on which `held` bytes have already been granted.
    pub fn holding(held: usize, overseer: &'a mut dyn Overseer) -> Self {
        let (budget_end, next_stop) = (u64::MAX, CHECK_INTERVAL);
        Self { overseer, work: 0, reported: 0, budget_end, next_stop, held }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work as u64;
        if self.work < self.next_stop { Ok(()) } else { self.stop() }
    }

    /// All the work so far.
    #[inline]
    pub fn work(&self) -> u64 {
        self.work
    }

    #[cold]
    fn stop(&mut self) -> Result<()> {
        if self.work >= self.budget_end {
            return Err(SolveError::OutOfTime);
        }
        let unreported = self.work - std::mem::replace(&mut self.reported, self.work);
        self.end_budget_at(self.budget_end);
        self.overseer.check_in(unreported)
    }

    fn end_budget_at(&mut self, work: u64) {
        (self.budget_end, self.next_stop) = (work, work.min(self.reported + CHECK_INTERVAL));
    }

    /// Runs `task` as [`Self::scoped`] does, but gives up, with `None`, once it has done `work` or
    /// needs too much memory. The count is exact, so the same task always meets the same fate.
    #[inline(always)]
    pub fn within<T>(
        &mut self,
        work: u64,
        task: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.within_work(work, task) {
            Err(SolveError::SearchTooLarge) => Ok(None),
            result => result,
        }
    }

    /// The same, where needing too much memory stays an error.
    #[inline(always)]
    pub fn within_work<T>(
        &mut self,
        work: u64,
        task: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let (outer, own) = (self.budget_end, self.work.saturating_add(work));
        self.end_budget_at(outer.min(own));
        let result = self.scoped(task);
        self.end_budget_at(outer);
        match result {
            Err(SolveError::OutOfTime) if own <= self.work && self.work < outer => Ok(None),
            result => result.map(Some),
        }
    }

    /// Asks for `bytes` more, before they are allocated.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        let held = self.held.saturating_add(bytes);
        self.overseer.grant(held)?;
        self.held = held;
        Ok(())
    }

    /// `length` copies of `value`, paid for first.
    #[inline(always)]
    pub fn filled<T: Clone>(&mut self, value: T, length: usize) -> Result<Vec<T>> {
        let bytes = length.saturating_mul(size_of::<T>());
        self.spend(bytes / 32)?;
        self.reserve(bytes)?;
        Ok(vec![value; length])
    }

    /// Makes room in `list` for `extra` more items, paid for first.
    #[inline]
    pub fn make_room<T>(&mut self, list: &mut Vec<T>, extra: usize) -> Result<()> {
        if list.capacity() - list.len() < extra {
            let growth = extra.max(list.capacity() / 2).max(32);
            self.reserve(growth * size_of::<T>())?;
            list.reserve_exact(list.capacity() - list.len() + growth);
        }
        Ok(())
    }

    /// Adds `item` to `list`, paid for first.
    #[inline(always)]
    pub fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<()> {
        self.make_room(list, 1).map(|()| list.push(item))
    }

    /// Lengthens `list` to `length` with copies of `value`, paid for first.
    #[inline]
    pub fn grow_to<T: Clone>(&mut self, list: &mut Vec<T>, length: usize, value: T) -> Result<()> {
        self.make_room(list, length - list.len())?;
        list.resize(length, value);
        Ok(())
    }

    /// The number of `value` among `all`, which is paid for if it is new.
    #[inline]
    pub fn number<T: Clone + Eq + Hash>(&mut self, all: &mut Numbered<T>, value: T) -> Result<u32> {
        let next = u32::try_from(all.values.len()).or(Err(SolveError::SearchTooLarge))?;
        let number = all.number(value);
        if number == next {
            // The table keeps spare buckets, and its old ones too while it grows.
            self.reserve(4 * size_of::<(T, u32)>() + 2 * size_of::<T>())?;
        }
        Ok(number)
    }

    /// Runs `task`, whose memory stays counted, unless it needs too much and gives `None`.
    #[inline]
    pub fn if_it_fits<T>(
        &mut self,
        task: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let held = self.held;
        match task(self).inspect_err(|_| self.held = held) {
            Err(SolveError::SearchTooLarge) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Runs `task`, whose memory counts as freed once it returns.
    #[inline]
    pub fn scoped<T>(&mut self, task: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.held;
        let result = task(self);
        self.held = held;
        result
    }
}
