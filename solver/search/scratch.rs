//! The memory that one search leaves to the next.

use super::bucket_queue::BucketQueue;
use super::labels::LabelMemory;
use super::queue::Heap;

/// What the searches on flat arrays work in.
#[derive(Default)]
pub(crate) struct Arrays {
    pub labels: LabelMemory,
    pub queue: BucketQueue,
    pub heap: Heap,
    pub parents: Vec<u32>,
    pub expanded: Vec<(u32, u64)>,
}

/// Memory that [`Solver::solve_in`](crate::Solver::solve_in) reuses from one trip to the next, on
/// any map. It never changes an answer, though what it already holds may let a search fit a memory
/// limit. Keep one for each thread.
#[derive(Default)]
pub struct Scratch {
    /// Boxed, so that a search that needs no scratch memory pays nothing for it.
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
        self.arrays.as_deref().map_or(0, |Arrays { labels, queue, heap, parents, expanded }| {
            labels.bytes()
                + queue.bytes()
                + heap.bytes()
                + size_of_val(&parents[..])
                + expanded.capacity() * size_of::<(u32, u64)>()
        })
    }

    pub(crate) fn arrays(&mut self) -> &mut Arrays {
        self.arrays.get_or_insert_default()
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}
