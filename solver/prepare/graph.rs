//! A weighted graph that can be changed, from which a hierarchy is built.

use super::via::Via;
use crate::solver::search::{Meter, Result};

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub weight: u64,
    /// The node at its other end.
    pub to: u32,
    /// A packed [`Via`].
    pub via: u32,
}

/// Those of each node.
pub(super) type Links = Vec<Vec<Link>>;

pub(super) struct Graph {
    /// The links that leave each node and, unless those are the same, the links that enter it.
    pub sides: Vec<Links>,
    /// The links that may still be added. It is full at 0.
    pub spare_links: usize,
}

impl Graph {
    /// With no links, and room for `most_links` on all sides together.
    pub fn new(
        nodes: usize,
        is_undirected: bool,
        most_links: usize,
        meter: &mut Meter,
    ) -> Result<Self> {
        let sides = (0..if is_undirected { 1 } else { 2 }).map(|_| meter.filled(Vec::new(), nodes));
        Ok(Self { sides: sides.collect::<Result<_, _>>()?, spare_links: most_links })
    }

    pub fn node_count(&self) -> usize {
        self.sides[0].len()
    }

    pub fn is_full(&self) -> bool {
        self.spare_links == 0
    }

    #[inline(always)]
    pub fn is_undirected(&self) -> bool {
        self.sides.len() == 1
    }

    #[inline(always)]
    pub fn outward(&self) -> &Links {
        &self.sides[0]
    }

    #[inline(always)]
    pub fn inward(&self) -> &Links {
        &self.sides[self.sides.len() - 1]
    }

    /// One for each link of `node`.
    #[inline(always)]
    pub fn neighbours(&self, node: u32) -> impl Iterator<Item = u32> {
        self.sides.iter().flat_map(move |side| &side[node as usize]).map(|link| link.to)
    }

    /// Adds `link` to a `side` of the node `from`, unless that has one as light to the same node.
    #[inline(always)]
    pub fn add(&mut self, side: usize, from: u32, link: Link, meter: &mut Meter) -> Result<()> {
        match self.sides[side][from as usize].iter_mut().find(|old| old.to == link.to) {
            Some(old) if old.weight <= link.weight => {}
            Some(old) => *old = link,
            None => self.add_new(side, from, link, meter)?,
        }
        Ok(())
    }

    /// The same where it has none to that node.
    #[inline(always)]
    pub fn add_new(&mut self, side: usize, from: u32, link: Link, meter: &mut Meter) -> Result<()> {
        let links = &mut self.sides[side][from as usize];
        self.spare_links = self.spare_links.saturating_sub(1);
        if links.len() == links.capacity() {
            meter.reserve(4 * size_of::<Link>())?;
            links.reserve_exact(4);
        }
        links.push(link);
        Ok(())
    }

    /// Adds a link to both of its ends.
    #[inline(always)]
    pub fn join(
        &mut self,
        from: u32,
        to: u32,
        weight: u64,
        via: Via,
        meter: &mut Meter,
    ) -> Result<()> {
        self.add(0, from, Link { weight, to, via: via.pack() }, meter)?;
        self.add(
            self.sides.len() - 1,
            to,
            Link { weight, to: from, via: via.reversed().pack() },
            meter,
        )
    }

    /// Takes `node` from its neighbours, and gives them `shortcuts`, each after the node that it leaves.
    pub fn replace(
        &mut self,
        node: u32,
        shortcuts: &[(u32, Link)],
        meter: &mut Meter,
    ) -> Result<()> {
        let last = self.sides.len() - 1;
        for side in 0..=last {
            for index in 0..self.sides[side][node as usize].len() {
                let other = self.sides[side][node as usize][index].to;
                self.sides[last - side][other as usize].retain(|link| link.to != node);
                self.spare_links += usize::from(!self.is_full());
            }
        }
        for &(from, link) in shortcuts {
            let half = |side: &Links, to| {
                let half = side[node as usize].iter().find(|half| half.to == to);
                Via::unpack(half.map_or(node, |half| half.via))
            };
            let via = Via::through(node, half(self.inward(), from), half(self.outward(), link.to));
            self.join(from, link.to, link.weight, via, meter)?;
        }
        Ok(())
    }
}
