//! The labels of one agent's search through space and time.

use super::floor::{NONE, Path, Vertex};
use crate::solver::search::{LabelStore, Meter, Result, SolveError};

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

impl Arrivals {
    pub fn clear(&mut self) {
        self.all.clear();
        self.are_open.clear();
    }

    /// Opens a node for `arrival`.
    #[inline(always)]
    pub fn add(&mut self, arrival: Arrival, meter: &mut Meter) -> Result<u32> {
        let node = u32::try_from(self.all.len()).or(Err(SolveError::SearchTooLarge))?;
        meter.make_room(&mut self.all, 1)?;
        meter.make_room(&mut self.are_open, 1)?;
        self.all.push(arrival);
        self.are_open.push(true);
        Ok(node)
    }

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
