//! The memory that one search leaves to the next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::a_star::Tree;
use super::bucket_queue::BucketQueue;
use super::labels::Labels;
use crate::solver::prepare::Edge;

/// What the searches on flat arrays work in.
#[derive(Default)]
pub(super) struct Arrays {
    pub labels: Labels,
    pub queue: BucketQueue,
    pub parents: Vec<u32>,
    pub edges: Vec<Edge>,
    pub heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Arrays {
    fn bytes(&self) -> usize {
        let Self { labels, queue, parents, edges, heap } = self;
        labels.bytes()
            + queue.bytes()
            + size_of_val(&parents[..])
            + edges.capacity() * size_of::<Edge>()
            + heap.capacity() * size_of::<(u64, u32)>()
    }
}

/// Memory that [`Solver::solve_in`](crate::Solver::solve_in) reuses from one trip to the next, on
/// any map. It never changes an answer, though what it already holds may let a search fit a memory
/// limit. Keep one for each thread.
#[derive(Default)]
pub struct Scratch {
    /// Boxed, so that a search that needs no scratch memory pays nothing for it.
    tree: Option<Box<Tree>>,
    arrays: Option<Box<Arrays>>,
}

impl Scratch {
    /// Holds no memory until a search needs some.
    pub fn new() -> Self {
        Self::default()
    }

    /// The memory that it holds.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) fn bytes(&self) -> usize {
        self.tree.as_ref().map_or(0, |tree| tree.bytes())
            + self.arrays.as_ref().map_or(0, |arrays| arrays.bytes())
    }

    pub(super) fn arrays(&mut self) -> &mut Arrays {
        self.arrays.get_or_insert_default()
    }

    pub(super) fn tree(&mut self) -> &mut Tree {
        self.tree.get_or_insert_default()
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}
