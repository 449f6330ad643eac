//! The way back through a search on a [`CellGraph`], by the direction that each label notes.

use foldhash::HashMap;

use super::cell_graph::{CellGraph, Successor};
use super::labels::Labels;
use crate::solver::model::Move;

/// What the labels leave out: for each node whose cheapest way ends in a portal, that portal.
#[derive(Default)]
pub(crate) struct Trail(HashMap<u32, u32>);

impl Trail {
    /// Takes note of the move that has just been given a label.
    #[inline(always)]
    pub fn note(&mut self, next: Successor) {
        match next.portal {
            Some(portal) => _ = self.0.insert(next.node, portal),
            None if !self.0.is_empty() => _ = self.0.remove(&next.node),
            None => {}
        }
    }

    /// The moves from `start` to `end`, the last first.
    #[inline(always)]
    pub fn moves_back(
        &self,
        graph: &CellGraph,
        labels: &Labels<&mut [u64]>,
        [start, end]: [u32; 2],
    ) -> impl Iterator<Item = Move> {
        let mut node = end;
        std::iter::from_fn(move || {
            let (_, direction) = labels.get(node).filter(|_| node != start)?;
            node = graph.parent(node, self.0.get(&node).copied(), direction);
            Some(Successor::step(direction))
        })
    }
}
