//! The least cost found so far for each node of a search.

use super::meter::{Meter, Result};

pub(crate) trait LabelStore {
    fn improves(&self, node: u32, cost: u64) -> bool;
    /// A `note` is below 16.
    fn set(&mut self, node: u32, cost: u64, note: u8);
    /// The cost and the note of a node that has left the queue, unless that entry was out of date.
    fn close(&mut self, node: u32, key: u64) -> Option<(u64, u8)>;

    /// The key of a node of this `cost`, before its heuristic is added.
    #[inline(always)]
    fn key(&self, cost: u64) -> u64 {
        cost
    }
}

pub(crate) const UNREACHED: u64 = u64::MAX;

/// Bare costs, for a search with no heuristic whose answer is the cost of every node.
pub(crate) struct Costs<'a> {
    costs: &'a mut [u64],
    /// Costs that differ by less than any move pays cannot improve each other, so they may share a
    /// key (Dinitz, 1978). A key leaves out so many bits.
    shift: u32,
}

impl<'a> Costs<'a> {
    /// `costs` begin as [`UNREACHED`].
    #[inline(always)]
    pub fn new(costs: &'a mut [u64], least_price: u64) -> Self {
        Self { costs, shift: least_price.max(1).ilog2() }
    }
}

impl LabelStore for Costs<'_> {
    #[inline(always)]
    fn improves(&self, node: u32, cost: u64) -> bool {
        cost < self.costs[node as usize]
    }

    #[inline(always)]
    fn set(&mut self, node: u32, cost: u64, _: u8) {
        self.costs[node as usize] = cost;
    }

    #[inline(always)]
    fn close(&mut self, node: u32, key: u64) -> Option<(u64, u8)> {
        let cost = self.costs[node as usize];
        (self.key(cost) == key).then_some((cost, 0))
    }

    #[inline(always)]
    fn key(&self, cost: u64) -> u64 {
        cost >> self.shift
    }
}

const NOTE: u64 = 15;
const CLOSED: u64 = 16;
const COST_SHIFT: u32 = 5;

/// A word for each node: its cost, its note, and whether it is closed.
///
/// A word holds `top` less the cost, so the cheaper of two is the greater. Each search on one
/// [`LabelMemory`] takes a top so much higher than the last that every old word stands for a cost
/// that no route has. So the memory is never cleared.
pub(crate) struct Labels<W> {
    words: W,
    top: u64,
    /// No word of an earlier search is above this.
    floor: u64,
}

impl<W: AsRef<[u64]> + AsMut<[u64]>> Labels<W> {
    /// The cost and the note of `node`, if it has been reached.
    #[inline(always)]
    pub fn get(&self, node: u32) -> Option<(u64, u8)> {
        let word = self.words.as_ref()[node as usize];
        (word >> COST_SHIFT > self.floor).then(|| self.read(word))
    }

    /// The cost of `node`, or more than the dearest if it has not been reached.
    #[inline(always)]
    pub fn cost_or_more(&self, node: u32) -> u64 {
        self.read(self.words.as_ref()[node as usize]).0
    }

    /// Gives `node` this `cost` unless it has a lower one, with no branch. Of two notes, the higher stays.
    #[inline(always)]
    pub fn lower(&mut self, node: u32, cost: u64, note: u8) {
        let word = &mut self.words.as_mut()[node as usize];
        *word = (self.top.saturating_sub(cost) << COST_SHIFT | u64::from(note)).max(*word);
    }

    #[inline(always)]
    pub fn has_cost(&self, node: u32, cost: u64) -> bool {
        self.words.as_ref()[node as usize] >> COST_SHIFT == self.top - cost
    }

    /// Makes `node` one that no cost improves on.
    #[inline(always)]
    pub fn bar(&mut self, node: u32) {
        self.words.as_mut()[node as usize] = (self.top + 1) << COST_SHIFT;
    }

    #[inline(always)]
    pub fn is_barred(&self, node: u32) -> bool {
        self.words.as_ref()[node as usize] >> COST_SHIFT > self.top
    }

    #[inline(always)]
    fn read(&self, word: u64) -> (u64, u8) {
        (self.top.wrapping_sub(word >> COST_SHIFT), (word & NOTE) as u8)
    }
}

impl<W: AsRef<[u64]> + AsMut<[u64]>> LabelStore for Labels<W> {
    #[inline(always)]
    fn improves(&self, node: u32, cost: u64) -> bool {
        (self.top - cost) << COST_SHIFT > self.words.as_ref()[node as usize]
    }

    #[inline(always)]
    fn set(&mut self, node: u32, cost: u64, note: u8) {
        self.words.as_mut()[node as usize] = (self.top - cost) << COST_SHIFT | u64::from(note);
    }

    #[inline(always)]
    fn close(&mut self, node: u32, _: u64) -> Option<(u64, u8)> {
        let word = &mut self.words.as_mut()[node as usize];
        let before = std::mem::replace(word, *word | CLOSED);
        (before & CLOSED == 0).then(|| self.read(before))
    }
}

impl Labels<Vec<u64>> {
    /// The dearest node whose successors can still be given a label.
    pub const DEAREST: u64 = 1 << 57;

    /// For a search that numbers its nodes as it meets them.
    pub fn growing() -> Self {
        Self { words: Vec::new(), top: 2 * Self::DEAREST, floor: 0 }
    }

    /// Makes room for `nodes` in all.
    #[inline(always)]
    pub fn grow_to(&mut self, nodes: usize, meter: &mut Meter) -> Result<()> {
        meter.grow_to(&mut self.words, nodes, 0)
    }
}

/// The words that one search after another uses for its [`Labels`].
#[derive(Default)]
pub(crate) struct LabelMemory {
    words: Vec<u64>,
    highest: u64,
}

impl LabelMemory {
    /// The memory that [`Self::begin`] will allocate for `nodes`.
    #[inline]
    pub fn lacking(&self, nodes: usize) -> usize {
        if self.words.len() < nodes { nodes * size_of::<u64>() } else { 0 }
    }

    /// Labels for `nodes`, none of them reached. No cost may pass `dearest`, which is at most 2⁵⁸.
    #[inline]
    pub fn begin(&mut self, nodes: usize, dearest: u64) -> Labels<&mut [u64]> {
        if self.words.len() < nodes || (self.highest + dearest + 3) >> (64 - COST_SHIFT) != 0 {
            // The old array goes first. Zeroed pages cost nothing until they are touched.
            *self = Self::default();
            self.words = vec![0; nodes];
        }
        let floor = self.highest + 1;
        self.highest += dearest + 3;
        Labels { words: &mut self.words[..nodes], top: self.highest - 1, floor }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }
}
