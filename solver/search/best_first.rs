//! Best-first search: Dijkstra's (1959) with no heuristic, and with one, A* (Hart and others, 1968).
//!
//! Nodes are numbers. The caller gives their successors, and a heuristic for each: a bound that is
//! never above the cost left. If no move lowers the heuristic by more than it pays, a node's cost is
//! final when the node first leaves the queue. Each use is compiled for itself.

use super::labels::LabelStore;
use super::meter::{Meter, Result};
use super::queue::Queue;

/// The nodes expanded between two reports to the meter.
const ROUND: usize = 64;

/// A node that has left the queue.
#[derive(Clone, Copy)]
pub(crate) struct Settled {
    pub node: u32,
    pub cost: u64,
    /// What was noted with that cost, such as the last move.
    pub note: u8,
    /// Its key in the queue: the cost plus the heuristic.
    pub estimate: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Continue,
    Stop,
}

#[derive(Default)]
pub(crate) struct BestFirst<L, Q> {
    pub labels: L,
    pub queue: Q,
    /// The memory of the queue that the meter has been asked for.
    charged: usize,
}

impl<L: LabelStore, Q: Queue> BestFirst<L, Q> {
    #[inline(always)]
    pub fn new(labels: L, queue: Q) -> Self {
        Self { labels, queue, charged: 0 }
    }

    /// Opens `node` if `cost` is its least so far, and returns whether it was.
    #[inline(always)]
    pub fn offer(
        &mut self,
        node: u32,
        cost: u64,
        note: u8,
        heuristic: impl FnOnce() -> u64,
    ) -> bool {
        let improves = self.labels.improves(node, cost);
        if improves {
            self.open(node, cost, note, heuristic());
        }
        improves
    }

    /// For a `cost` that is known to [improve](LabelStore::improves) on the node's label.
    #[inline(always)]
    pub fn open(&mut self, node: u32, cost: u64, note: u8, heuristic: u64) {
        self.labels.set(node, cost, note);
        self.queue.push(self.labels.key(cost) + heuristic, heuristic, node);
    }

    /// Gives `expand` each open node, the best first, to offer its successors. That counts as `work`.
    ///
    /// Returns the node at which `expand` stops, or `None` once no node is open. A search that has
    /// stopped can be run on.
    #[inline(always)]
    pub fn run(
        &mut self,
        work: usize,
        meter: &mut Meter,
        mut expand: impl FnMut(&mut Self, Settled, &mut Meter) -> Result<Next>,
    ) -> Result<Option<Settled>> {
        let mut unreported = 0;
        let stop = loop {
            let Some((estimate, node)) = self.queue.pop() else { break None };
            let Some((cost, note)) = self.labels.close(node, estimate) else { continue };
            let here = Settled { node, cost, note, estimate };
            if expand(self, here, meter)? == Next::Stop {
                break Some(here);
            }
            unreported += 1;
            if unreported == ROUND {
                unreported = 0;
                meter.spend(ROUND * work)?;
                self.charge(meter)?;
            }
        };
        meter.spend(unreported * work)?;
        Ok(stop)
    }

    /// Pays for the queue's growth. It goes by what this search holds, and not by what earlier
    /// ones left, so that a search meets a limit at the same point every time.
    #[inline]
    fn charge(&mut self, meter: &mut Meter) -> Result<()> {
        let held = self.queue.bytes_in_use();
        if 2 * held > self.charged {
            meter.reserve(3 * held - std::mem::replace(&mut self.charged, 3 * held))?;
        }
        Ok(())
    }
}
