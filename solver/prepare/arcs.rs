//! For each node, a list of others with the weight of getting there.

use std::ops::Range;

use super::graph::{Graph, Link};
use crate::solver::search::{Meter, Result};

/// The lists, one after another. An arc is one word: its weight, and below that its node.
#[derive(Clone)]
pub(in crate::solver) struct Arcs {
    node_bits: u32,
    /// Where each list begins, and where the last one ends.
    firsts: Vec<u32>,
    words: Vec<u64>,
    /// For each arc, the node by which it goes. Only routes need these, so they lie apart.
    vias: Vec<u32>,
}

impl Arcs {
    pub(super) const BYTES_PER_ARC: usize = size_of::<u64>() + size_of::<u32>();

    /// With room for lists of these `lengths`, whose arcs lead to nodes below `nodes`.
    pub(super) fn new(
        nodes: usize,
        lengths: impl Iterator<Item = usize>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let arcs = lengths.sum();
        meter.reserve(nodes * size_of::<u32>() + arcs * Self::BYTES_PER_ARC)?;
        let mut firsts = Vec::with_capacity(nodes + 1);
        firsts.push(0);
        let (words, vias) = (Vec::with_capacity(arcs), Vec::with_capacity(arcs));
        Ok(Self { node_bits: nodes.next_power_of_two().ilog2().max(16), firsts, words, vias })
    }

    /// Each side of the `core` alone, whose nodes are numbered by their place in that list. `None` if
    /// some weight does not fit.
    pub(super) fn of_core(
        graph: &Graph,
        core: &[u32],
        meter: &mut Meter,
    ) -> Result<Option<Vec<Self>>> {
        let (mut numbers, mut sides) = (meter.filled(0, graph.node_count())?, Vec::new());
        (0..).zip(core).for_each(|(number, &node)| numbers[node as usize] = number);
        let numbered = |link: &Link| Link { to: numbers[link.to as usize], ..*link };
        for side in &graph.sides {
            let lists = core.iter().map(|&node| &side[node as usize]);
            let mut arcs = Self::new(core.len(), lists.clone().map(Vec::len), meter)?;
            for links in lists {
                meter.spend(links.len())?;
                if !arcs.push(links.iter().map(numbered)) {
                    return Ok(None);
                }
            }
            sides.push(arcs);
        }
        Ok(Some(sides))
    }

    /// Adds the next node's list. False if a weight does not fit.
    pub(super) fn push(&mut self, links: impl Iterator<Item = Link>) -> bool {
        let mut do_all_fit = true;
        for Link { weight, to, via } in links {
            do_all_fit &= weight.leading_zeros() >= self.node_bits;
            self.words.push(weight << self.node_bits | u64::from(to));
            self.vias.push(via);
        }
        self.firsts.push(self.words.len() as u32);
        do_all_fit
    }

    /// The same arcs, each with the weight that `weigh` gives its two ends, which is no more than its own.
    pub(super) fn reweighed(&self, weigh: impl Fn(u32, u32) -> u64) -> Self {
        let mut all = self.clone();
        for from in 0..self.node_count() as u32 {
            for (word, (to, _)) in all.words[self.range(from)].iter_mut().zip(self.of(from)) {
                *word = weigh(from, to) << self.node_bits | u64::from(to);
            }
        }
        all
    }

    pub(super) fn count(&self) -> usize {
        self.words.len()
    }

    /// The nodes that have a list are those below this.
    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.firsts.len() - 1
    }

    #[inline(always)]
    fn range(&self, node: u32) -> Range<usize> {
        self.firsts[node as usize] as usize..self.firsts[node as usize + 1] as usize
    }

    #[inline(always)]
    fn split(&self, word: u64) -> (u32, u64) {
        (word as u32 & ((1 << self.node_bits) - 1), word >> self.node_bits)
    }

    /// The node and the weight of each arc of `node`.
    #[inline(always)]
    pub fn of(&self, node: u32) -> impl ExactSizeIterator<Item = (u32, u64)> + Clone {
        self.words[self.range(node)].iter().map(|&word| self.split(word))
    }

    /// The weight of the arc of `node` that leads `to` another, and its via. The list must be in
    /// the order of its nodes.
    #[inline(always)]
    pub fn find(&self, node: u32, to: u32) -> Option<(u64, u32)> {
        let range = self.range(node);
        let words = &self.words[range.clone()];
        let place = words.binary_search_by_key(&to, |&word| self.split(word).0).ok()?;
        Some((self.split(words[place]).1, self.vias[range.start + place]))
    }

    /// The same for a label, whose first hubs are the likeliest.
    #[inline(always)]
    pub fn find_near_front(&self, node: u32, to: u32) -> Option<(u64, u32)> {
        let mut arcs = self.of(node).zip(&self.vias[self.range(node)]);
        let ((hub, weight), &via) = arcs.find(|((hub, _), _)| *hub >= to)?;
        (hub == to).then_some((weight, via))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.firsts[..]) + size_of_val(&self.words[..]) + size_of_val(&self.vias[..])
    }
}
