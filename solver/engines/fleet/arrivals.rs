//! The labels of one agent's search through space and time.

use super::floor::{NONE, Path, Vertex};
use crate::solver::search::{BestFirst, Heap, LabelStore, Meter, Queue, Result, SolveError};

/// One way to be on a vertex.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub vertex: Vertex,
    pub tick: u32,
    pub cost: u64,
    /// The node on whose vertex the agent waited until the tick before. [`NONE`] at the start.
    pub parent: u32,
    /// What else the search needs to know of it.
    pub extra: u32,
}

/// Each arrival is a node, and never changes, since its successors depend on its tick. One that a
/// better arrival replaces is closed unexpanded. The memory is kept from one search to the next.
#[derive(Default)]
pub(super) struct Arrivals {
    all: Vec<Arrival>,
    are_open: Vec<bool>,
}

impl BestFirst<Arrivals, Heap> {
    /// Forgets the last search, and begins one on `start`, which is node 0.
    pub(super) fn begin(&mut self, start: Vertex, meter: &mut Meter) -> Result<()> {
        self.labels.all.clear();
        self.labels.are_open.clear();
        self.queue.emptied();
        let first = Arrival { vertex: start, tick: 0, cost: 0, parent: NONE, extra: 0 };
        self.replace(NONE, first, (0, 0), meter).map(drop)
    }

    /// Opens a node for `arrival`, in place of a `rival` or of [`NONE`].
    #[inline(always)]
    pub(super) fn replace(
        &mut self,
        rival: u32,
        arrival: Arrival,
        (estimate, tie): (u64, u64),
        meter: &mut Meter,
    ) -> Result<u32> {
        let Arrivals { all, are_open } = &mut self.labels;
        let node = u32::try_from(all.len()).or(Err(SolveError::SearchTooLarge))?;
        meter.push(all, arrival)?;
        meter.push(are_open, true)?;
        are_open.get_mut(rival as usize).into_iter().for_each(|is_open| *is_open = false);
        self.queue.push(estimate, tie, node);
        Ok(node)
    }
}

impl Arrivals {
    #[inline(always)]
    pub fn get(&self, node: u32) -> Option<Arrival> {
        self.all.get(node as usize).copied()
    }

    pub fn path_to(&self, node: u32) -> Path {
        let mut path = vec![NONE; self[node].tick as usize + 1];
        let mut end = path.len();
        for arrival in std::iter::successors(self.get(node), |arrival| self.get(arrival.parent)) {
            path[arrival.tick as usize..end].fill(arrival.vertex);
            end = arrival.tick as usize;
        }
        path
    }
}

impl std::ops::Index<u32> for Arrivals {
    type Output = Arrival;

    #[inline(always)]
    fn index(&self, node: u32) -> &Arrival {
        &self.all[node as usize]
    }
}

impl LabelStore for Arrivals {
    #[inline(always)]
    fn improves(&self, node: u32, cost: u64) -> bool {
        cost < self[node].cost
    }

    #[inline(always)]
    fn set(&mut self, node: u32, cost: u64, _: u8) {
        (self.all[node as usize].cost, self.are_open[node as usize]) = (cost, true);
    }

    #[inline(always)]
    fn close(&mut self, node: u32, _: u64) -> Option<(u64, u8)> {
        std::mem::take(&mut self.are_open[node as usize]).then(|| (self[node].cost, 0))
    }
}
