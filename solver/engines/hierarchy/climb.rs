//! A* up a hierarchy from both ends at once, as far as its hubs, and from those along their labels.
//!
//! Some cheapest way climbs, passes a hub that two labels share or else a node below the core, and
//! descends. Both halves reach that node with estimates of no more than the way's weight, so the search
//! may stop at the weight of its best meeting.

use crate::solver::engines::alt::AltToCell;
use crate::solver::model::{Cell, Map};
use crate::solver::prepare::{Hierarchy, Sight};
use crate::solver::search::{Arrays, BestFirst, Heap, Labels, Meter, Next, Result};

/// The notes on how a node was reached. A hub that is reached as cheaply by another's label has
/// nothing to add with its own.
const BY_ARC: u8 = 0;
const BY_LABEL: u8 = 1;

/// A node as one of the two searches knows it. The two lie side by side in memory.
#[inline(always)]
pub(super) fn slot(node: u32, is_backward: bool) -> u32 {
    node << 1 | u32::from(is_backward)
}

/// For the search from each end, a bound on the way from a corner to the other.
pub(super) type Bounds<'a> = Option<[AltToCell<'a>; 2]>;

#[inline(always)]
fn bound(hierarchy: &Hierarchy, bounds: &Bounds, slot: u32) -> u64 {
    let (Some(bounds), Some(cell)) = (bounds, hierarchy.corner_cell(slot >> 1)) else { return 0 };
    bounds[slot as usize % 2].among(&hierarchy.corner_heights, slot >> 1, cell)
}

pub(super) struct Climb<'a> {
    hierarchy: &'a Hierarchy,
    map: &'a Map,
    search: BestFirst<Labels<&'a mut [u64]>, &'a mut Heap>,
    /// For each slot, the node before it, or itself next to an end. Empty if no route is wanted.
    parents: &'a mut [u32],
    /// Each slot that has been expanded, and its weight then.
    pub expanded: &'a mut Vec<(u32, u64)>,
    /// The weight of the best way so far, and the node on which its halves meet.
    pub to_beat: u64,
    pub meeting: Option<u32>,
}

impl<'a> Climb<'a> {
    #[inline(always)]
    pub fn new(
        hierarchy: &'a Hierarchy,
        map: &'a Map,
        with_route: bool,
        Arrays { labels, heap, parents, expanded, .. }: &'a mut Arrays,
        meter: &mut Meter,
    ) -> Result<Self> {
        let slots = 2 * hierarchy.node_count();
        meter.reserve(labels.lacking(slots))?;
        if with_route && parents.len() < slots {
            meter.reserve(slots * size_of::<u32>())?;
            *parents = vec![0; slots];
        }
        expanded.clear();
        let search = BestFirst::new(labels.begin(slots, hierarchy.heaviest), heap.emptied());
        let parents = if with_route { &mut parents[..] } else { &mut [] };
        let to_beat = hierarchy.heaviest;
        Ok(Self { hierarchy, map, search, parents, expanded, to_beat, meeting: None })
    }

    /// Adds an end: a free cell, and the weight with which a way begins there.
    #[inline(always)]
    pub fn begin(
        &mut self,
        (cell, first): (Cell, u64),
        is_backward: bool,
        bounds: &Bounds,
        meter: &mut Meter,
    ) -> Result<Sight> {
        let (map, to_beat) = (self.map, self.to_beat);
        let toward = bounds.as_ref().map(|bounds| &bounds[usize::from(is_backward)]);
        let sight = self.hierarchy.join(
            map,
            cell,
            #[inline(always)]
            |cell, paid| {
                toward.is_none_or(|end| paid + end.at(map.index(cell) as u32, cell) < to_beat)
            },
            #[inline(always)]
            |node, weight| self.expanded.push((node, first + weight)),
        );
        meter.spend(sight.work)?;
        // First with no branch, since most corners are of no use, and it is hard to predict which.
        let mut count = 0;
        for index in 0..self.expanded.len() {
            let (node, weight) = self.expanded[index];
            self.expanded[count] = (node, weight);
            count += usize::from(
                weight + bound(self.hierarchy, bounds, slot(node, is_backward)) < to_beat,
            );
        }
        self.expanded.truncate(count);
        for (node, weight) in self.expanded.drain(..) {
            let slot = slot(node, is_backward);
            let left = bound(self.hierarchy, bounds, slot);
            if self.search.offer(slot, weight, BY_ARC, || left)
                && let Some(parent) = self.parents.get_mut(slot as usize)
            {
                *parent = node;
            }
        }
        Ok(sight)
    }

    #[inline(always)]
    pub fn run(&mut self, bounds: &Bounds, meter: &mut Meter) -> Result<()> {
        let Self { hierarchy, search, parents, expanded, to_beat, meeting, .. } = self;
        let stop = search.run(
            4,
            meter,
            #[inline(always)]
            |search, here, meter| {
                if here.estimate >= *to_beat {
                    return Ok(Next::Stop);
                } else if here.note == BY_LABEL {
                    return Ok(Next::Continue);
                }
                expanded.push((here.node, here.cost));
                let (node, is_backward) = (here.node >> 1, here.node & 1 == 1);
                let side = hierarchy.side(is_backward);
                let mut meet = |labels: &Labels<&mut [u64]>, node: u32, weight: u64| {
                    let whole = weight + labels.cost_or_more(slot(node, !is_backward));
                    if whole < *to_beat {
                        (*to_beat, *meeting) = (whole, Some(node));
                    }
                };
                if node < hierarchy.hub_count() {
                    meter.spend(side.labels.of(node).len() / 16)?;
                    for (hub, weight) in side.labels.of(node) {
                        search.labels.lower(slot(hub, is_backward), here.cost + weight, BY_LABEL);
                        meet(&search.labels, hub, here.cost + weight);
                    }
                    return Ok(Next::Continue);
                }
                meet(&search.labels, node, here.cost);
                for (next, weight) in side.arcs.of(node) {
                    let slot = slot(next, is_backward);
                    if here.cost + weight < *to_beat
                        && search.offer(
                            slot,
                            here.cost + weight,
                            BY_ARC,
                            #[inline(always)]
                            || bound(hierarchy, bounds, slot),
                        )
                        && let Some(parent) = parents.get_mut(slot as usize)
                    {
                        *parent = node;
                    }
                }
                Ok(Next::Continue)
            },
        );
        stop.map(drop)
    }

    /// The least weight that has been found for `slot`.
    #[inline(always)]
    pub fn weight(&self, slot: u32) -> u64 {
        self.search.labels.cost_or_more(slot)
    }

    /// Whether `cell` is joined to `node` as an end.
    pub fn sees(&self, cell: Cell, node: u32) -> bool {
        let mut is_seen = false;
        self.hierarchy.join(self.map, cell, |_, _| true, |seen, _| is_seen |= seen == node);
        is_seen
    }

    /// The node before that of `slot`, on a way up the arcs. `None` next to an end.
    #[inline]
    pub fn parent(&self, slot: u32) -> Option<u32> {
        Some(self.parents[slot as usize]).filter(|&parent| parent != slot >> 1)
    }
}
