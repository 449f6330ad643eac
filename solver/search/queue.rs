//! The open nodes of a search, by key. [`BucketQueue`](super::BucketQueue) has a file of its own.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

pub(crate) trait Queue {
    /// A queue may use the `heuristic`, which is part of the `key`, to break ties.
    fn push(&mut self, key: u64, heuristic: u64, node: u32);
    /// A node of the least key, after that key.
    fn pop(&mut self) -> Option<(u64, u32)>;
    fn bytes_in_use(&self) -> usize;
}

impl<Q: Queue> Queue for &mut Q {
    #[inline(always)]
    fn push(&mut self, key: u64, heuristic: u64, node: u32) {
        (**self).push(key, heuristic, node);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        (**self).pop()
    }

    fn bytes_in_use(&self) -> usize {
        (**self).bytes_in_use()
    }
}

/// A binary heap, for keys in any order. Ties go to the node nearest a goal, then to the lowest.
#[derive(Default)]
pub(crate) struct Heap(BinaryHeap<Reverse<u128>>);

impl Heap {
    #[inline]
    pub fn emptied(&mut self) -> &mut Self {
        self.0.clear();
        self
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<u128>()
    }
}

impl Queue for Heap {
    #[inline(always)]
    fn push(&mut self, key: u64, heuristic: u64, node: u32) {
        let tie = heuristic.min(u32::MAX.into()) << 32 | u64::from(node);
        self.0.push(Reverse(u128::from(key) << 64 | u128::from(tie)));
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        self.0.pop().map(|Reverse(entry)| ((entry >> 64) as u64, entry as u32))
    }

    fn bytes_in_use(&self) -> usize {
        self.0.len() * size_of::<u128>()
    }
}

/// Breadth-first order, for a search with no heuristic in which every move pays the same. It keeps
/// no keys, so it goes only with [`Labels`](super::Labels), which need none.
#[derive(Default)]
pub(crate) struct Fifo(VecDeque<u32>);

impl Queue for Fifo {
    #[inline(always)]
    fn push(&mut self, _: u64, _: u64, node: u32) {
        self.0.push_back(node);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        self.0.pop_front().map(|node| (0, node))
    }

    fn bytes_in_use(&self) -> usize {
        self.0.len() * size_of::<u32>()
    }
}
