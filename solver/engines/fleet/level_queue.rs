//! A queue so small that each agent can keep one, for keys that never fall.
//!
//! Where all moves pay the same, a move of A* on a grid keeps the key or raises it by twice the
//! price, so two lists are enough. Any other key waits in a heap. Equal keys leave in the order in
//! which they came, so few nodes are opened twice.

use std::collections::VecDeque;

use crate::solver::search::{Heap, Queue};

pub(super) struct LevelQueue {
    /// The key of the nodes in `level`, and of the one that left last.
    pub key: u64,
    level: VecDeque<u32>,
    next_key: u64,
    next_level: VecDeque<u32>,
    /// How far a key usually rises.
    rise: u64,
    others: Heap,
}

impl LevelQueue {
    pub fn new(key: u64, rise: u64) -> Self {
        let (level, next_level, others) = Default::default();
        Self { key, level, next_key: key + rise.max(1), next_level, rise: rise.max(1), others }
    }

    pub fn bytes(&self) -> usize {
        (self.level.capacity() + self.next_level.capacity()) * size_of::<u32>()
            + self.others.bytes()
    }

    /// Fills `level` with the nodes of the least key, if there is one.
    #[inline(never)]
    fn advance(&mut self) -> Option<()> {
        let next_key = Some(self.next_key).filter(|_| !self.next_level.is_empty());
        self.key = next_key.into_iter().chain(self.others.least_key()).min()?;
        if next_key == Some(self.key) {
            std::mem::swap(&mut self.level, &mut self.next_level);
        }
        if self.next_level.is_empty() {
            self.next_key = self.key + self.rise;
        }
        while self.others.least_key() == Some(self.key) {
            self.level.push_back(self.others.pop()?.1);
        }
        Some(())
    }
}

impl Queue for LevelQueue {
    #[inline(always)]
    fn push(&mut self, key: u64, _: u64, node: u32) {
        if key == self.key {
            self.level.push_back(node);
        } else if key == self.next_key {
            self.next_level.push_back(node);
        } else {
            self.others.push(key, 0, node);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        if self.level.is_empty() {
            self.advance()?;
        }
        Some((self.key, self.level.pop_front()?))
    }

    fn bytes_in_use(&self) -> usize {
        (self.level.len() + self.next_level.len()) * size_of::<u32>() + self.others.bytes_in_use()
    }
}
