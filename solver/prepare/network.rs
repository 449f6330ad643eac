//! The graph of a map, before it is contracted: of its cells or, where all cost the same, of its corners.
//!
//! The corners make a subgoal graph (Uras, Koenig and Hernández, 2013), in which each is joined to
//! those that it can see. It is far smaller, and has none of the many ties of open ground.

use super::corners::Corners;
use super::graph::{Graph, Link};
use super::numbering::Numbering;
use super::via::{Legs, Steps, Via};
use crate::solver::model::{Cell, Map};
use crate::solver::search::{CellGraph, Meter, Result, Successor, UniformPrices};

pub(in crate::solver) enum Nodes {
    Cells(Numbering),
    Corners(Corners),
}

/// How the weights of links stand for prices.
#[derive(Clone, Copy, Default)]
pub(in crate::solver) struct Scale {
    /// Where not 0, a link weighs its price both ways, which makes the graph undirected. A way then
    /// weighs twice what it pays, plus this times the cost of its first cell, less that of its last.
    toll: u64,
    /// A link with a free move weighs 1 more, so that no way goes round in circles or past a goal.
    /// Prices begin above so many bits.
    free_bits: u32,
}

impl Scale {
    /// What a way that ends on `cell` must be given, for [`Self::cost`].
    #[inline(always)]
    pub fn toll_at(self, map: &Map, cell: Cell) -> u64 {
        (self.toll * u64::from(map.cost(cell).unwrap_or(0))) << self.free_bits
    }

    fn most_toll(self, map: &Map) -> u64 {
        (self.toll * u64::from(map.terrain().dearest)) << self.free_bits
    }

    /// What a way pays, from its `weight` with the toll at its end, and the toll at its start.
    #[inline(always)]
    pub fn cost(self, weight: u64, first_toll: u64) -> u64 {
        (weight - first_toll) >> (self.free_bits + u32::from(self.toll != 0))
    }
}

pub(super) struct Network {
    pub nodes: Nodes,
    /// That of each node.
    pub cells: Vec<Cell>,
    pub graph: Graph,
    pub scale: Scale,
}

/// `None` unless all cells cost the same, and [`Legs`] can cross the map.
fn prices_of_legs(map: &Map) -> Option<UniformPrices> {
    UniformPrices::of(map).filter(|_| map.rows().max(map.columns()) <= Legs::LONGEST + 1)
}

impl Network {
    /// It is too large if it has more than `most_links`.
    pub fn of(map: &Map, most_links: usize, meter: &mut Meter) -> Result<Option<Self>> {
        match prices_of_legs(map) {
            Some(_) => Self::of_corners(map, most_links, meter),
            None => Self::of_cells(map, most_links, meter),
        }
    }

    /// The same, but `None` where the nodes would be cells.
    pub fn of_corners(map: &Map, most_links: usize, meter: &mut Meter) -> Result<Option<Self>> {
        let Some(prices) = prices_of_legs(map) else { return Ok(None) };
        let (corners, cells) = Corners::of(map, prices, meter)?;
        if 8 * cells.len() > most_links {
            return Ok(None);
        }
        let (mut graph, mut seen) = (Graph::new(cells.len(), true, most_links, meter)?, Vec::new());
        for (from, &cell) in (0..).zip(&cells) {
            let sight =
                corners.look_around(map, cell, |_, _| true, |to, paid| seen.push((to, paid)));
            meter.spend(sight.work + seen.len())?;
            // A corner that is seen only one way is reached as cheaply through others, so one way will do.
            for (to, weight) in seen.drain(..).filter(|&(to, _)| to < from) {
                let via = Via::Legs(corners.legs(cell, cells[to as usize]));
                graph.add_new(0, from, Link { weight, to, via: via.pack() }, meter)?;
                graph.add_new(
                    0,
                    to,
                    Link { weight, to: from, via: via.reversed().pack() },
                    meter,
                )?;
            }
            if graph.is_full() {
                return Ok(None);
            }
        }
        Ok(Some(Self { nodes: Nodes::Corners(corners), cells, graph, scale: Scale::default() }))
    }

    fn of_cells(map: &Map, most_links: usize, meter: &mut Meter) -> Result<Option<Self>> {
        let (grid, moves, toll) = (map.grid(), CellGraph::of(map, meter)?, map.toll_of_way_back());
        let links: usize = map.open_moves().iter().map(|open| open.count_ones() as usize).sum();
        let mut numbering = Numbering::empty(grid, meter)?;
        grid.cells()
            .filter(|&cell| map.cost(cell).is_some())
            .for_each(|cell| numbering.insert(cell));
        let cells = numbering.finish(meter)?;
        // Shortcuts will make about half as many again.
        if (links.max(4 * cells.len()) << u32::from(toll.is_none())) * 3 / 2 > most_links {
            return Ok(None);
        }
        let successors = |cell: Cell, visit: &mut dyn FnMut(Successor)| {
            moves.for_each_successor(moves.node(cell, 0), u8::MAX, visit);
        };
        let mut free_moves = 0_usize;
        cells.iter().for_each(|&cell| {
            successors(cell, &mut |next| free_moves += usize::from(next.price == 0))
        });
        let free_bits = usize::BITS - free_moves.min(cells.len()).leading_zeros();
        let scale = Scale { toll: toll.unwrap_or(0).into(), free_bits };

        let mut graph = Graph::new(cells.len(), toll.is_some(), most_links, meter)?;
        let mut own = Vec::new();
        for (from, &cell) in (0..).zip(&cells) {
            meter.spend(8)?;
            successors(cell, &mut |next| own.push(next));
            for Successor { node, direction, price, .. } in own.drain(..) {
                let to = numbering.number(moves.cell(node)).filter(|&to| to != from);
                let Some(to) = to else { continue };
                let way_back = scale.toll_at(map, cell);
                let is_free = price == 0 || (scale.toll != 0 && way_back == 0);
                let weight = (u64::from(price) << free_bits) + way_back + u64::from(is_free);
                let via = Via::Steps(Steps::of([Successor::step(direction)].into_iter()));
                match graph.is_undirected() {
                    // The other end adds its own link.
                    true => graph.add(0, from, Link { weight, to, via: via.pack() }, meter)?,
                    false => graph.join(from, to, weight, via, meter)?,
                }
            }
        }
        Ok(Some(Self { nodes: Nodes::Cells(numbering), cells, graph, scale }))
    }

    /// More than any cheapest way weighs, with the tolls at its ends. `None` if a float would round that.
    pub fn heaviest(&self, map: &Map) -> Option<u64> {
        let heaviest_link =
            |links: &Vec<Link>| links.iter().map(|link| link.weight).max().unwrap_or(0);
        // A cheapest way leaves each node once, and its ends weigh no more than a line across the map.
        let ends = 8 * u64::from(map.rows() + map.columns()) * map.price_range().1;
        let links = self.graph.outward().iter().map(heaviest_link);
        Some(links.fold(1 + ends + self.scale.most_toll(map), u64::saturating_add))
            .filter(|&heaviest| heaviest < 1 << 52)
    }
}
