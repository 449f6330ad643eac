//! Hub labels, by pruned landmark labelling (Akiba, Iwata and Yoshida, 2013).
//!
//! A node's label lists some hubs, with the weight of the cheapest way to each. For any two nodes, some
//! cheapest way passes a hub that both list. Each node in turn becomes a hub, and a search from it
//! adds it to the labels, stopping wherever earlier hubs already give the weight. Any order is exact,
//! and a good one keeps the labels short.

use super::arcs::Arcs;
use super::graph::Link;
use super::hub_order::{Branch, Sample};
use crate::solver::search::{BestFirst, Costs, Heap, Meter, Next, SolveError, UNREACHED};

pub(super) struct HubLabels {
    /// The nodes in the order in which they became hubs.
    pub order: Vec<u32>,
    /// As in the graph, the label of each node.
    pub sides: Vec<Vec<Label>>,
}

/// Each entry is a weight above a hub's place in the order. Reading those takes most of the time.
#[derive(Clone, Default)]
pub(super) struct Label {
    entries: Vec<u64>,
    /// The next node on the way to each hub.
    vias: Vec<u32>,
}

const HUB_BITS: u32 = 20;

#[inline(always)]
fn split(entry: &u64) -> (usize, u64) {
    (*entry as usize % (1 << HUB_BITS), entry >> HUB_BITS)
}

impl Label {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn links(&self) -> impl Iterator<Item = Link> {
        let entries = self.entries.iter().map(split).zip(&self.vias);
        entries.map(|((hub, weight), &via)| Link { weight, to: hub as u32, via })
    }
}

/// `None` where the labels would have more than `most_entries`, or a weight that does not fit.
pub(super) fn hub_labels(
    graph: &[Arcs],
    most_entries: usize,
    meter: &mut Meter,
) -> Result<Option<HubLabels>, SolveError> {
    let (nodes, last) = (graph[0].node_count(), graph.len() - 1);
    let mut sides = Vec::new();
    for _ in 0..=last {
        sides.push(meter.filled(Label::default(), nodes)?);
    }
    let (mut search, mut sample) = (PrunedSearch::new(nodes, meter)?, Sample::new(nodes, meter)?);
    let (mut order, mut entries) = (Vec::new(), 0);
    while order.len() < nodes {
        while let Some(root) = sample.next_root() {
            sample
                .add(search.run(&graph[0], root, [&sides[0][..], &sides[last]], meter)?, meter)?;
        }
        while let Some(hub) = sample.next_hub(meter)? {
            for side in 0..=last {
                let labels = [&sides[side][..], &sides[last - side]];
                let tree = search.run(&graph[side], hub, labels, meter)?;
                entries += tree.len();
                meter.reserve(tree.len() * (size_of::<u64>() + size_of::<u32>()) * 3 / 2)?;
                if entries > most_entries
                    || order.len() >> HUB_BITS != 0
                    || tree
                        .last()
                        .is_some_and(|farthest| farthest.weight.leading_zeros() < HUB_BITS)
                {
                    return Ok(None);
                }
                for branch in tree {
                    let label = &mut sides[last - side][branch.node as usize];
                    label.entries.push(branch.weight << HUB_BITS | order.len() as u64);
                    label.vias.push(tree[branch.parent as usize].node);
                }
            }
            // The labels now give every way through it, so no later search need enter it.
            search.weights[hub as usize] = 0;
            order.push(hub);
        }
    }
    Ok(Some(HubLabels { order, sides }))
}

/// Dijkstra's search, among the nodes whose weight from its root the labels do not give yet.
struct PrunedSearch {
    weights: Vec<u64>,
    parents: Vec<u32>,
    reached: Vec<u32>,
    /// The root's label, spread out by hub.
    to_hubs: Vec<u64>,
    heap: Heap,
    tree: Vec<Branch>,
}

/// More than any way weighs, and safe to add to one.
const FAR: u64 = 1 << 62;

impl PrunedSearch {
    fn new(nodes: usize, meter: &mut Meter) -> Result<Self, SolveError> {
        meter.reserve(nodes * (size_of::<u32>() + size_of::<Branch>()))?;
        Ok(Self {
            weights: meter.filled(UNREACHED, nodes)?,
            parents: meter.filled(0, nodes)?,
            reached: Vec::new(),
            to_hubs: meter.filled(FAR, nodes)?,
            heap: Heap::default(),
            tree: Vec::new(),
        })
    }

    /// `own` are the labels that lead the way of `links`, and `others` those that lead against it.
    fn run(
        &mut self,
        links: &Arcs,
        root: u32,
        [own, others]: [&[Label]; 2],
        meter: &mut Meter,
    ) -> Result<&[Branch], SolveError> {
        let Self { weights, parents, reached, to_hubs, heap, tree } = self;
        let own = own[root as usize].entries.iter().map(split);
        own.clone().for_each(|(hub, weight)| to_hubs[hub] = weight);
        tree.clear();
        reached.push(root);
        parents[root as usize] = 0;
        let mut search = BestFirst::new(Costs::new(weights, 0), heap.emptied());
        search.open(root, 0, 0, 0);
        meter.scoped(|meter| {
            search.run(4, meter, |search, here, meter| {
                let (node, label) = (here.node, &others[here.node as usize]);
                // The newest hubs lie nearest, and are the likeliest to prune.
                let is_known = |(hub, weight): (usize, u64)| to_hubs[hub] + weight <= here.cost;
                if !label.entries.iter().rev().map(split).any(is_known) {
                    meter.spend((label.len() + 2 * links.of(node).len()) / 16)?;
                    for (next, weight) in links.of(node) {
                        if search.offer(next, here.cost + weight, 0, || 0) {
                            parents[next as usize] = tree.len() as u32;
                            reached.push(next);
                        }
                    }
                    tree.push(Branch { node, parent: parents[node as usize], weight: here.cost });
                }
                Ok(Next::Continue)
            })
        })?;
        reached.drain(..).for_each(|node| weights[node as usize] = UNREACHED);
        own.for_each(|(hub, _)| to_hubs[hub] = FAR);
        Ok(tree)
    }
}
