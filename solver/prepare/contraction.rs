//! A contraction hierarchy (Geisberger and others, 2008) that stops at a core.
//!
//! Nodes are taken out of the graph one by one. Where a cheapest way between two neighbours may need
//! the node, a shortcut joins them. A node keeps the links that it had when it went, which all lead
//! upward: to nodes that went later, or to the core of those that stayed. Between any two nodes, some
//! cheapest way then climbs, crosses the core and descends. That holds in whatever order nodes go, and
//! a missed witness only adds a needless shortcut.

use super::graph::{Graph, Link, Links};
use crate::solver::search::{Meter, SolveError, UNREACHED};

/// Once the core is small enough, only nodes with no more links than this go, and only for as long as
/// a round takes out one node in [`PATIENCE`].
const CORRIDOR_LINKS: usize = 6;
const PATIENCE: usize = 32;
/// The most links in a witness. One fewer will do for a guess at the shortcuts.
const HOPS: usize = 3;
/// The priority of a node that stays for now, and of one that has gone.
const STAYS: u32 = u32::MAX - 1;
const GONE: u32 = u32::MAX;
/// The links that are looked at in one unit of work.
const LINKS_PER_WORK: usize = 8;

struct Contraction<'a> {
    graph: &'a mut Graph,
    /// Of each node. The lower it is, the sooner the node goes.
    priorities: Vec<u32>,
    /// Whether a node has lost a neighbour since its priority was worked out.
    is_stale: Vec<bool>,
    /// The longest chain of nodes that have gone before each.
    depths: Vec<u32>,
    witnesses: Witnesses,
    /// Those that would stand in for one node, each after the node that it leaves.
    shortcuts: Vec<(u32, Link)>,
}

/// Contracts `graph` until at most `most_in_core` nodes are left in its `core`, or it is full.
pub(super) fn contract(
    graph: &mut Graph,
    core: &mut Vec<u32>,
    most_in_core: usize,
    meter: &mut Meter,
) -> Result<(), SolveError> {
    let nodes = graph.node_count();
    let weights = meter.filled(UNREACHED, nodes)?;
    let mut contraction = Contraction {
        graph,
        priorities: meter.filled(0, nodes)?,
        is_stale: meter.filled(true, nodes)?,
        depths: meter.filled(0, nodes)?,
        witnesses: Witnesses { weights, reached: Vec::new(), expanded: 0 },
        shortcuts: Vec::new(),
    };
    loop {
        let (before, is_small) = (core.len(), core.len() <= most_in_core);
        contraction.round(core, if is_small { CORRIDOR_LINKS } else { usize::MAX }, meter)?;
        core.retain(|&node| contraction.priorities[node as usize] != GONE);
        if contraction.graph.is_full() || is_small && (before - core.len()) * PATIENCE <= before {
            return Ok(());
        }
    }
}

impl Contraction<'_> {
    /// Takes out nodes of which no two are neighbours, which keeps the hierarchy shallow. It goes
    /// through them in the order of their memory.
    fn round(
        &mut self,
        core: &[u32],
        most_links: usize,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        meter.spend(core.len())?;
        for &node in core {
            if self.graph.outward()[node as usize].len() > most_links {
                (self.priorities[node as usize], self.is_stale[node as usize]) = (STAYS, false);
            } else if std::mem::take(&mut self.is_stale[node as usize]) {
                self.find_shortcuts(node, HOPS - 1, meter)?;
                let links = self.graph.neighbours(node).count();
                let growth = 64 * self.shortcuts.len() / links.max(1);
                self.priorities[node as usize] = growth as u32 + 8 * self.depths[node as usize];
            }
        }
        let sample = core.iter().step_by(core.len() / 1000 + 1);
        let mut sample: Vec<u32> = sample.map(|&node| self.priorities[node as usize]).collect();
        sample.sort_unstable();
        let median = sample.get(sample.len() / 2).map_or(0, |&median| median.min(STAYS - 1));
        for &node in core {
            // Ties are broken at random, or a round would take out only one node of a plain.
            let rank = |node: u32| (self.priorities[node as usize], node.wrapping_mul(0x9e37_79b9));
            let goes_first =
                |other: u32| !self.is_stale[other as usize] && rank(other) < rank(node);
            let is_due = rank(node).0 <= median && !self.is_stale[node as usize];
            if is_due && !self.graph.is_full() && !self.graph.neighbours(node).any(goes_first) {
                self.find_shortcuts(node, HOPS, meter)?;
                self.graph.replace(node, &self.shortcuts, meter)?;
                self.priorities[node as usize] = GONE;
                let depth = self.depths[node as usize] + 1;
                for other in self.graph.neighbours(node).map(|other| other as usize) {
                    (self.is_stale[other], self.depths[other]) =
                        (true, self.depths[other].max(depth));
                }
            }
        }
        Ok(())
    }

    /// Lists a shortcut for each way through `node` that has no witness of so many `hops`.
    fn find_shortcuts(
        &mut self,
        node: u32,
        hops: usize,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let Self { graph, witnesses, shortcuts, .. } = self;
        let (outward, inward, mut work) = (graph.outward(), graph.inward(), 0);
        let own = &outward[node as usize];
        // Short links need more hops to get round.
        let hops = hops + usize::from(own.len() <= CORRIDOR_LINKS);
        shortcuts.clear();
        for (index, first) in inward[node as usize].iter().enumerate() {
            let seconds = own[if graph.is_undirected() { index + 1 } else { 0 }..].iter();
            let begin = shortcuts.len();
            shortcuts.extend(seconds.filter(|second| second.to != first.to).map(|second| {
                (first.to, Link { weight: first.weight + second.weight, to: second.to, via: node })
            }));
            witnesses.begin(first.to);
            for _ in 1..hops {
                let Some(limit) = shortcuts[begin..].iter().map(|way| way.1.weight).max() else {
                    break;
                };
                work += witnesses.hop(outward, node, limit);
                let needless = shortcuts.extract_if(begin.., |(_, Link { weight, to, .. })| {
                    work += inward[*to as usize].len();
                    witnesses.reach(*to, &inward[*to as usize], *weight)
                });
                needless.for_each(drop);
            }
        }
        meter.spend(1 + work / LINKS_PER_WORK)
    }
}

/// Ways round a node, which make a shortcut through it needless: a few rounds of Bellman–Ford.
struct Witnesses {
    weights: Vec<u64>,
    reached: Vec<u32>,
    /// How many of those have had their links followed.
    expanded: usize,
}

impl Witnesses {
    fn begin(&mut self, source: u32) {
        self.reached.drain(..).for_each(|node| self.weights[node as usize] = UNREACHED);
        self.reached.push(source);
        (self.weights[source as usize], self.expanded) = (0, 0);
    }

    /// Follows the links of the nodes that the last hop reached for less than `limit`, and counts them.
    fn hop(&mut self, links: &Links, avoided: u32, limit: u64) -> usize {
        let (mut work, end) = (0, self.reached.len());
        for index in std::mem::replace(&mut self.expanded, end)..end {
            let node = self.reached[index] as usize;
            let (before, mut count) = (self.weights[node], self.reached.len());
            if before < limit {
                work += links[node].len();
                self.reached.resize(count + links[node].len(), 0);
                // With no branch, since none could be predicted.
                for link in &links[node] {
                    let weight = &mut self.weights[link.to as usize];
                    self.reached[count] = link.to;
                    count += usize::from(*weight == UNREACHED);
                    *weight = (before + link.weight).min(*weight);
                }
                self.reached.truncate(count);
            }
        }
        self.weights[avoided as usize] = UNREACHED;
        work
    }

    /// Whether a way is known to `node` for at most `weight`, perhaps by one more of its `inward` links.
    fn reach(&self, node: u32, inward: &[Link], weight: u64) -> bool {
        let by = |last: &Link| self.weights[last.to as usize].saturating_add(last.weight);
        self.weights[node as usize] <= weight || inward.iter().any(|last| by(last) <= weight)
    }
}
