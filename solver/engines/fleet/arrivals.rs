//! The labels of one agent's search through space and time.

use foldhash::HashMap;

use super::floor::{NONE, Path, Vertex};
use crate::solver::search::{BestFirst, Heap, LabelStore, Meter, Queue, Result, SolveError};

/// With the room that a hash table leaves, and the old table while it grows.
const BYTES_PER_SLOT: usize = 48;

/// One way to be on a vertex.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub vertex: Vertex,
    pub tick: u32,
    pub cost: u64,
    /// The node on whose vertex the agent waited until the tick before. [`NONE`] at the start.
    pub parent: u32,
    /// What else the search needs to know of it. At an equal cost, less is better.
    pub extra: u32,
}

/// Each arrival is a node, and never changes, since its successors depend on its tick. Those on one
/// vertex that a search puts in one slot are rivals, and only the best of them is expanded.
#[derive(Default)]
pub(super) struct Arrivals {
    pub all: Vec<Arrival>,
    are_open: Vec<bool>,
    /// The node of the best arrival, by vertex and slot.
    pub best: HashMap<(Vertex, u32), u32>,
    slots_paid: usize,
}

/// Its memory is kept from one search to the next.
pub(super) type Planner = BestFirst<Arrivals, Heap>;

impl Planner {
    /// Forgets the last search, and begins one on `start`, in slot 0.
    pub(super) fn begin(&mut self, start: Vertex, meter: &mut Meter) -> Result<()> {
        self.labels.all.clear();
        self.labels.are_open.clear();
        self.labels.best.clear();
        self.queue.emptied();
        let first = Arrival { vertex: start, tick: 0, cost: 0, parent: NONE, extra: 0 };
        self.arrive(first, 0, (0, 0), meter)
    }

    /// Opens a node for `arrival`, unless its `slot` has one that is as good.
    #[inline(always)]
    pub(super) fn arrive(
        &mut self,
        arrival: Arrival,
        slot: u32,
        (estimate, tie): (u64, u64),
        meter: &mut Meter,
    ) -> Result<()> {
        let Arrivals { all, are_open, best, slots_paid } = &mut self.labels;
        if best.len() >= *slots_paid {
            let more = 16 + best.len() / 2;
            meter.reserve(more * BYTES_PER_SLOT)?;
            *slots_paid += more;
        }
        let node = best.entry((arrival.vertex, slot)).or_insert(NONE);
        if let Some(rival) = all.get(*node as usize) {
            if (rival.cost, rival.extra) <= (arrival.cost, arrival.extra) {
                return Ok(());
            }
            are_open[*node as usize] = false;
        }
        *node = u32::try_from(all.len()).or(Err(SolveError::SearchTooLarge))?;
        self.queue.push(estimate, tie, *node);
        meter.push(all, arrival)?;
        meter.push(are_open, true)
    }
}

impl Arrivals {
    pub fn path_to(&self, node: u32) -> Path {
        let mut path = vec![NONE; self.all[node as usize].tick as usize + 1];
        let (mut end, at) = (path.len(), |node: u32| self.all.get(node as usize));
        for arrival in std::iter::successors(at(node), |arrival| at(arrival.parent)) {
            path[arrival.tick as usize..end].fill(arrival.vertex);
            end = arrival.tick as usize;
        }
        path
    }
}

impl LabelStore for Arrivals {
    #[inline(always)]
    fn improves(&self, node: u32, cost: u64) -> bool {
        cost < self.all[node as usize].cost
    }

    #[inline(always)]
    fn set(&mut self, node: u32, cost: u64, _: u8) {
        (self.all[node as usize].cost, self.are_open[node as usize]) = (cost, true);
    }

    #[inline(always)]
    fn close(&mut self, node: u32, _: u64) -> Option<(u64, u8)> {
        std::mem::take(&mut self.are_open[node as usize]).then(|| (self.all[node as usize].cost, 0))
    }
}
