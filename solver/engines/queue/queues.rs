//! Three queues with one order: cheapest first, and first in, first out among equals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable as select;

use crate::solver::SolveError;
use crate::solver::meter::Meter;

pub(super) trait Queue {
    /// Whether an unwanted [`Self::offer`] costs less than a mispredicted branch around it.
    const BRANCH_FREE: bool = false;

    /// Must be called before the next `offers` offers.
    fn make_room(&mut self, offers: usize, meter: &mut Meter) -> Result<(), SolveError>;
    /// If `wanted`, queues `state` at `step` more than the state last popped.
    fn offer(&mut self, wanted: bool, step: u32, state: u32);
    fn pop(&mut self) -> Option<u32>;
    /// The cost of the state last popped.
    fn cost(&self) -> u64;
    /// How many times slower this queue is than buckets.
    fn work(&self) -> usize {
        1
    }
}

/// For equal costs: breadth-first search on a ring.
pub(super) struct Fifo {
    /// Its length is a power of two.
    ring: Vec<u32>,
    popped: usize,
    pushed: usize,
    /// The value of `popped` at which the states one move further begin.
    layer_end: usize,
    moves: u64,
    move_cost: u32,
}

impl Fifo {
    pub fn new(move_cost: u32) -> Self {
        Self { ring: Vec::new(), popped: 0, pushed: 0, layer_end: 0, moves: 0, move_cost }
    }
}

impl Queue for Fifo {
    fn make_room(&mut self, offers: usize, meter: &mut Meter) -> Result<(), SolveError> {
        let needed = self.pushed - self.popped + offers;
        if needed > self.ring.len() {
            let mut ring = meter.filled(0, needed.next_power_of_two())?;
            for index in self.popped..self.pushed {
                let place = index % ring.len();
                ring[place] = self.ring[index % self.ring.len()];
            }
            self.ring = ring;
        }
        Ok(())
    }

    #[inline(always)]
    fn offer(&mut self, wanted: bool, _step: u32, state: u32) {
        if wanted {
            let place = self.pushed & (self.ring.len() - 1);
            self.ring[place] = state;
            self.pushed += 1;
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        if self.popped == self.layer_end {
            if self.popped == self.pushed {
                return None;
            }
            self.layer_end = self.pushed;
            self.moves += 1;
        }
        let state = self.ring[self.popped & (self.ring.len() - 1)];
        self.popped += 1;
        Some(state)
    }

    fn cost(&self) -> u64 {
        self.moves * u64::from(self.move_cost)
    }
}

#[derive(Clone, Copy, Default)]
struct Link {
    state: u32,
    next: u32,
}

/// For small costs: a ring of lists, one for each cost that a queued state can have.
pub(super) struct Buckets {
    /// One head for each bucket, then a pool that the lists and the free list share.
    links: Vec<Link>,
    /// The last link of each bucket, which is its head while it is empty.
    /// What follows a last link is garbage.
    tails: Vec<u32>,
    /// A bit for each bucket that is not empty.
    occupied: Vec<u64>,
    free: u32,
    queued: usize,
    cost: u64,
}

impl Buckets {
    pub fn new(dearest_step: u32, meter: &mut Meter) -> Result<Self, SolveError> {
        let buckets = (dearest_step + 1).next_power_of_two().max(64);
        meter.reserve(buckets as usize * (size_of::<u32>() + 1))?;
        Ok(Self {
            links: meter.filled(Link::default(), buckets as usize)?,
            tails: (0..buckets).collect(),
            occupied: vec![0; buckets as usize / 64],
            free: 0,
            queued: 0,
            cost: 0,
        })
    }

    #[inline(always)]
    fn bucket(&self, cost: u64) -> usize {
        cost as usize & (self.tails.len() - 1)
    }
}

impl Queue for Buckets {
    const BRANCH_FREE: bool = true;

    fn make_room(&mut self, offers: usize, meter: &mut Meter) -> Result<(), SolveError> {
        if self.links.len() - self.tails.len() - self.queued <= offers {
            meter.make_room(&mut self.links, offers + 1)?;
            let first = self.links.len() as u32;
            let last =
                u32::try_from(self.links.len() + offers).or(Err(SolveError::SearchTooLarge))?;
            self.links.extend((first..last).map(|link| Link { state: 0, next: link + 1 }));
            self.links.push(Link { state: 0, next: self.free });
            self.free = first;
        }
        Ok(())
    }

    #[inline(always)]
    fn offer(&mut self, wanted: bool, step: u32, state: u32) {
        // The link is always written, and taken off the free list only if it is wanted.
        let bucket = self.bucket(self.cost + u64::from(step));
        let (link, tail) = (self.free, self.tails[bucket]);
        let next_free = self.links[link as usize].next;
        self.links[link as usize].state = state;
        self.links[tail as usize].next = link;
        self.tails[bucket] = select(wanted, link, tail);
        self.free = select(wanted, next_free, link);
        self.occupied[bucket / 64] |= u64::from(wanted) << (bucket % 64);
        self.queued += usize::from(wanted);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        self.queued = self.queued.checked_sub(1)?;
        loop {
            let bucket = self.bucket(self.cost);
            let ahead = self.occupied[bucket / 64] >> (bucket % 64);
            if ahead != 0 {
                self.cost += u64::from(ahead.trailing_zeros());
                break;
            }
            self.cost = (self.cost | 63) + 1;
        }
        let bucket = self.bucket(self.cost);
        let (link, tail) = (self.links[bucket].next, self.tails[bucket]);
        let Link { state, next } = self.links[link as usize];
        self.links[bucket].next = next;
        self.tails[bucket] = select(link == tail, bucket as u32, tail);
        self.occupied[bucket / 64] ^= u64::from(link == tail) << (bucket % 64);
        self.links[link as usize].next = self.free;
        self.free = link;
        Some(state)
    }

    fn cost(&self) -> u64 {
        self.cost
    }
}

/// For any costs.
#[derive(Default)]
pub(super) struct Heap {
    /// The cost, the order of arrival and the state, from the high bits down.
    entries: BinaryHeap<Reverse<u128>>,
    /// No state is queued twice, so this fits as the states do.
    arrivals: u32,
    cost: u64,
}

impl Queue for Heap {
    fn make_room(&mut self, offers: usize, meter: &mut Meter) -> Result<(), SolveError> {
        let spare = self.entries.capacity() - self.entries.len();
        if spare < offers {
            let growth = offers.max(self.entries.capacity() / 2);
            meter.reserve(growth * size_of::<u128>())?;
            self.entries.reserve_exact(spare + growth);
        }
        Ok(())
    }

    #[inline(always)]
    fn offer(&mut self, wanted: bool, step: u32, state: u32) {
        if wanted {
            let cost = u128::from(self.cost + u64::from(step));
            self.entries
                .push(Reverse(cost << 64 | u128::from(self.arrivals) << 32 | u128::from(state)));
            self.arrivals += 1;
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        let Reverse(entry) = self.entries.pop()?;
        self.cost = (entry >> 64) as u64;
        Some(entry as u32)
    }

    fn cost(&self) -> u64 {
        self.cost
    }

    fn work(&self) -> usize {
        3
    }
}
