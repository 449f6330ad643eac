//! All the cheapest ways of a map: a contraction hierarchy, with hub labels for its core.
//!
//! The hubs have the lowest numbers. Each other node has arcs that lead upward, and a search along those
//! soon ends on a few hubs, whose labels give the rest of the way.
//!
//! A flat one takes little time to build. It has no hubs, and all its arcs count as upward for a way
//! that leaves a node. So the same search is then plain A* from the start.

use super::arcs::Arcs;
use super::contraction::contract;
use super::corners::Sight;
use super::graph::Link;
use super::hub_labels::{HubLabels, hub_labels};
use super::landmarks::{Heights, Landmarks};
use super::network::{Network, Nodes, Scale};
use super::via::Via;
use crate::solver::model::{Cell, Map};
use crate::solver::search::{Meter, SolveError};

/// The core has a node for so many cells. If its labels do not fit, it is made smaller.
const CELLS_PER_HUB: [usize; 2] = [16, 64];
/// The most work, for each cell and in all.
const WORK_PER_CELL: u64 = 1 << 11;
const MOST_WORK: u64 = 1 << 30;
/// With more links between the corners, a search of the cells is as fast.
const FLAT_LINKS_PER_CELL: usize = 4;
const MOST_FLAT_LINKS: usize = 1 << 24;

fn most_work(map: &Map) -> u64 {
    (WORK_PER_CELL * map.cell_count() as u64).clamp(1 << 16, MOST_WORK)
}

pub(in crate::solver) struct Hierarchy {
    pub nodes: Nodes,
    pub scale: Scale,
    /// More than any cheapest way weighs, with the tolls at its ends.
    pub heaviest: u64,
    /// Whether it is the graph of the corners as it is, with no shortcuts and no hubs.
    pub is_flat: bool,
    /// For each of `nodes`, its number here.
    numbers: Vec<u32>,
    /// By number, the cell of each corner. Empty where the nodes are cells.
    pub(super) corner_cells: Vec<Cell>,
    /// Their heights, if the map has landmarks. Among those of all cells they would lie far apart.
    pub corner_heights: Vec<Heights>,
    /// For ways that leave a node and, unless those are the same, for ways that enter it.
    sides: Vec<Side>,
}

pub(in crate::solver) struct Side {
    /// Upward or, from a hub, within the core.
    pub arcs: Arcs,
    /// From a hub to those of its label, by way of the next one.
    pub labels: Arcs,
}

impl Hierarchy {
    /// The graph of the corners as it is. `None` where costs vary, or the corners see too many others.
    pub(super) fn flat(map: &Map, meter: &mut Meter) -> Result<Option<Self>, SolveError> {
        let flat = meter.within_work(most_work(map), |meter| {
            let most_links = (FLAT_LINKS_PER_CELL * map.cell_count()).min(MOST_FLAT_LINKS);
            let Some(mut network) = Network::of_corners(map, most_links, meter)? else {
                return Ok(None);
            };
            let Some(heaviest) = network.heaviest(map) else { return Ok(None) };
            network.graph.sides.push(meter.filled(Vec::new(), network.cells.len())?);
            let no_hubs = HubLabels { order: Vec::new(), sides: vec![Vec::new(); 2] };
            Self::pack(network, heaviest, (&[], no_hubs), meter)
        })?;
        Ok(flat.flatten().map(|flat| Self { is_flat: true, ..flat }))
    }

    /// `None` where it would take well over `room` bytes, or too much work.
    pub(super) fn full(
        map: &Map,
        room: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>, SolveError> {
        Ok(meter.within_work(most_work(map), |meter| Self::build(map, room, meter))?.flatten())
    }

    fn build(map: &Map, room: usize, meter: &mut Meter) -> Result<Option<Self>, SolveError> {
        // The rest is for what each node takes.
        let most_arcs = room * 7 / 8 / Arcs::BYTES_PER_ARC;
        let Some(mut network) = Network::of(map, most_arcs, meter)? else { return Ok(None) };
        let Some(heaviest) = network.heaviest(map) else { return Ok(None) };
        let (graph, nodes) = (&mut network.graph, network.cells.len());
        meter.reserve(nodes * size_of::<u32>())?;
        let mut core = Vec::from_iter(0..nodes as u32);
        for cells_per_hub in CELLS_PER_HUB {
            contract(graph, &mut core, map.cell_count() / cells_per_hub, meter)?;
            let Some(most_entries) = graph.spare_links.checked_sub(nodes) else { break };
            let labels = |meter: &mut Meter| match Arcs::of_core(graph, &core, meter)? {
                Some(sides) => hub_labels(&sides, most_entries, meter),
                None => Ok(None),
            };
            if let Some(labels) = meter.scoped(labels)? {
                return Self::pack(network, heaviest, (&core, labels), meter);
            }
        }
        Ok(None)
    }

    /// Numbers the nodes, and packs their links and labels. `None` if some weight does not fit.
    fn pack(
        Network { nodes, cells, graph, scale }: Network,
        heaviest: u64,
        (core, labels): (&[u32], HubLabels),
        meter: &mut Meter,
    ) -> Result<Option<Self>, SolveError> {
        meter.reserve(cells.len() * (size_of::<u32>() + size_of::<Cell>()))?;
        // The others stay in the order of the grid, so that a search finds its nodes close together.
        let others = (0..cells.len() as u32).filter(|node| core.binary_search(node).is_err());
        let order: Vec<u32> =
            labels.order.iter().map(|&hub| core[hub as usize]).chain(others).collect();
        let mut numbers = meter.filled(0, cells.len())?;
        (0..).zip(&order).for_each(|(number, &node)| numbers[node as usize] = number);
        let corner_cells = match nodes {
            Nodes::Corners(_) => order.iter().map(|&node| cells[node as usize]).collect(),
            Nodes::Cells(_) => Vec::new(),
        };
        let (mut sides, mut do_all_fit) = (Vec::new(), true);
        for (mut links, mut entries) in graph.sides.into_iter().zip(labels.sides) {
            let mut arcs = Arcs::new(order.len(), links.iter().map(Vec::len), meter)?;
            for &node in &order {
                let mut own = std::mem::take(&mut links[node as usize]);
                for Link { to, via, .. } in &mut own {
                    *to = numbers[*to as usize];
                    if let Via::Node(node) = Via::unpack(*via) {
                        *via = numbers[node as usize];
                    }
                }
                own.sort_unstable_by_key(|link| link.to);
                meter.spend(1 + own.len())?;
                do_all_fit &= arcs.push(own.into_iter());
            }
            let mut hubs = Arcs::new(core.len(), entries.iter().map(|label| label.len()), meter)?;
            for &hub in &labels.order {
                let label = std::mem::take(&mut entries[hub as usize]);
                meter.spend(1 + label.len() / 4)?;
                let numbered =
                    |link: Link| Link { via: numbers[core[link.via as usize] as usize], ..link };
                do_all_fit &= hubs.push(label.links().map(numbered));
            }
            sides.push(Side { arcs, labels: hubs });
        }
        Ok(do_all_fit.then_some(Self {
            nodes,
            scale,
            heaviest,
            is_flat: false,
            numbers,
            corner_cells,
            corner_heights: Vec::new(),
            sides,
        }))
    }

    pub(super) fn guided_by(mut self, landmarks: Option<&Landmarks>, map: &Map) -> Self {
        if let Some(Landmarks { heights, .. }) = landmarks {
            self.corner_heights =
                self.corner_cells.iter().map(|&cell| heights[map.index(cell)]).collect();
        }
        self
    }

    pub(super) fn bytes(&self) -> usize {
        let sides = self.sides.iter().map(|side| side.arcs.bytes() + side.labels.bytes());
        let nodes = match &self.nodes {
            Nodes::Cells(numbering) => numbering.bytes(),
            Nodes::Corners(corners) => corners.bytes(),
        };
        nodes
            + size_of_val(&self.numbers[..])
            + size_of_val(&self.corner_cells[..])
            + size_of_val(&self.corner_heights[..])
            + sides.sum::<usize>()
    }

    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.numbers.len()
    }

    /// The hubs are the nodes below this.
    #[inline(always)]
    pub fn hub_count(&self) -> u32 {
        self.sides[0].labels.node_count() as u32
    }

    /// For the ways that leave nodes or, if `is_backward`, enter them.
    #[inline(always)]
    pub fn side(&self, is_backward: bool) -> &Side {
        &self.sides[if is_backward { self.sides.len() - 1 } else { 0 }]
    }

    #[cfg(test)]
    pub fn is_undirected(&self) -> bool {
        self.sides.len() == 1
    }

    /// `None` where the nodes are cells.
    #[inline(always)]
    pub fn corner_cell(&self, node: u32) -> Option<Cell> {
        self.corner_cells.get(node as usize).copied()
    }

    /// Shows `visit` the nodes by which `cell`, which is free, is left or entered, and the weight between
    /// the two. Returns the work, and a rectangle with all that is reached by way of no node.
    #[inline(always)]
    pub fn join(
        &self,
        map: &Map,
        cell: Cell,
        of_use: impl Fn(Cell, u64) -> bool,
        mut visit: impl FnMut(u32, u64),
    ) -> Sight {
        let mut visit = |node: u32, weight| visit(self.numbers[node as usize], weight);
        let own = match &self.nodes {
            Nodes::Cells(numbering) => numbering.number(cell),
            Nodes::Corners(corners) => match corners.number(map.grid(), cell) {
                None => return corners.look_around(map, cell, of_use, visit),
                own => own,
            },
        };
        own.into_iter().for_each(|node| visit(node, 0));
        Sight::of(cell)
    }
}
