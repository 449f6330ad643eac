//! A subgoal graph (Uras, Koenig and Hernández, 2013): the corners of a map whose cells all cost the
//! same, each joined to those that it can see, and then contracted where that pays.

use super::components::Components;
use super::contraction::{DIRECT, Hierarchy};
use super::corners::Corners;
use super::edge::SubgoalEdge;
use super::landmarks::Landmarks;
use crate::solver::model::{Cell, Map};
use crate::solver::search::{Meter, SolveError, UniformPrices};

/// The most work of looking around from every corner, for each cell of the map.
const LOOKING_PER_CELL: usize = 32;
/// The same for contracting.
const CONTRACTING_PER_CELL: usize = 32;

#[derive(Clone, Copy)]
struct Node {
    row: u16,
    column: u16,
    first_edge: u32,
}

pub(in crate::solver) struct SubgoalGraph {
    pub corners: Corners,
    /// Of a move along a spine, and along a rib.
    pub prices: [u64; 2],
    /// And one more, to end the last one's edges.
    nodes: Vec<Node>,
    edges: Vec<SubgoalEdge>,
    /// For each edge, the corner by which it goes. Empty if the graph is not contracted.
    vias: Vec<u32>,
    /// Empty in that case too, and then every corner is in the core.
    is_in_core: Vec<bool>,
    /// For the corners alone.
    pub landmarks: Landmarks,
}

impl SubgoalGraph {
    /// `None` where it would not be exact, or would take more than `room` bytes or too much work.
    pub(super) fn of(
        map: &Map,
        components: &Components,
        room: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>, SolveError> {
        let fits = map.rows().max(map.columns()) <= u16::MAX.into();
        let Some(UniformPrices { has_diagonals, prices }) = UniformPrices::of(map).filter(|_| fits)
        else {
            return Ok(None);
        };
        let build = |meter: &mut Meter| {
            let (corners, cells) = Corners::of(map, has_diagonals, meter)?;
            let mut graph = Self {
                corners,
                prices,
                nodes: Vec::new(),
                edges: Vec::new(),
                vias: Vec::new(),
                is_in_core: Vec::new(),
                landmarks: Landmarks { heights: Vec::new(), unit: 1, is_reversible: true },
            };
            if !graph.join(map, &cells, room, meter)? {
                return Ok(None);
            }
            graph.landmarks = graph.landmarks_for_corners(map, components, meter)?;
            graph.contract(map, room, meter)?;
            Ok(Some(graph))
        };
        let graph = meter.scoped(build)?;
        meter.reserve(graph.as_ref().map_or(0, Self::bytes))?;
        Ok(graph)
    }

    /// Returns whether the edges fit the `room` and the work allowed.
    fn join(
        &mut self,
        map: &Map,
        cells: &[Cell],
        room: usize,
        meter: &mut Meter,
    ) -> Result<bool, SolveError> {
        let fixed = self.corners.bytes()
            + (cells.len() + 1) * size_of::<Node>()
            + Landmarks::bytes_for(cells.len());
        let Some(room) = room.checked_sub(fixed) else { return Ok(false) };
        let (mut work, mut seen) = (0, Vec::new());
        meter.make_room(&mut self.nodes, cells.len() + 1)?;
        for &cell in cells {
            let (row, column, first_edge) =
                (cell.row as u16, cell.column as u16, self.edges.len() as u32);
            self.nodes.push(Node { row, column, first_edge });
            let see = |to, along, aside| seen.push(SubgoalEdge::new(to, along, aside));
            let looking = self.corners.look_around(map, cell, see);
            meter.spend(looking)?;
            meter.make_room(&mut self.edges, seen.len())?;
            seen.sort_unstable_by_key(|edge| edge.to);
            self.edges.append(&mut seen);
            work += looking;
            if work > LOOKING_PER_CELL * map.cell_count()
                || self.edges.len() * size_of::<SubgoalEdge>() > room
            {
                return Ok(false);
            }
        }
        self.nodes.push(Node { row: 0, column: 0, first_edge: self.edges.len() as u32 });
        self.nodes.shrink_to_fit();
        Ok(true)
    }

    fn contract(&mut self, map: &Map, room: usize, meter: &mut Meter) -> Result<(), SolveError> {
        let (corners, cells) = (self.node_count(), map.cell_count());
        // Unless clutter is mostly corridors, the work allowed would not get far enough to pay.
        let is_dense = self.is_cluttered(map) && self.edges.len() > 3 * corners;
        let most_added = self.edges.len() * size_of::<u32>() + corners * size_of::<bool>();
        if is_dense || self.bytes() + most_added > room {
            self.edges.shrink_to_fit();
            return Ok(());
        }
        let mut hierarchy =
            Hierarchy::flat(corners, |node| self.edges(node), self.prices, cells, meter)?;
        hierarchy.contract(CONTRACTING_PER_CELL * cells, meter)?;

        meter.make_room(&mut self.vias, self.edges.len())?;
        self.edges.clear();
        for (number, links) in hierarchy.links.iter().enumerate() {
            meter.spend(1 + links.len() / 8)?;
            self.edges.extend(links.iter().map(|link| link.edge));
            self.vias.extend(links.iter().map(|link| link.via));
            self.nodes[number + 1].first_edge = self.edges.len() as u32;
        }
        self.edges.shrink_to_fit();
        self.vias.shrink_to_fit();
        self.is_in_core = hierarchy.is_in_core;
        Ok(())
    }

    pub(super) fn is_cluttered(&self, map: &Map) -> bool {
        8 * self.node_count() > map.cell_count()
    }

    pub(super) fn bytes(&self) -> usize {
        self.corners.bytes()
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.edges[..])
            + size_of_val(&self.vias[..])
            + size_of_val(&self.is_in_core[..])
            + self.landmarks.bytes()
    }

    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.nodes.len() - 1
    }

    #[inline(always)]
    pub fn cell(&self, node: u32) -> Cell {
        let Node { row, column, .. } = self.nodes[node as usize];
        Cell::new(row.into(), column.into())
    }

    /// Over open ground.
    #[inline(always)]
    pub fn cost_across(&self, from: Cell, to: Cell) -> u64 {
        let (rows, columns) = (from.row.abs_diff(to.row), from.column.abs_diff(to.column));
        let [spine, rib] = self.prices;
        let both = if self.corners.has_diagonals { spine } else { 2 * rib };
        u64::from(rows.min(columns)) * both + u64::from(rows.abs_diff(columns)) * rib
    }

    /// Upward, or within the core.
    #[inline(always)]
    pub fn edges(&self, node: u32) -> &[SubgoalEdge] {
        let [first, end] =
            [node, node + 1].map(|node| self.nodes[node as usize].first_edge as usize);
        &self.edges[first..end]
    }

    #[inline(always)]
    pub fn is_in_core(&self, node: u32) -> bool {
        self.is_in_core.get(node as usize) != Some(&false)
    }

    /// The corner by which the edge of `node` that leads `to` another goes, if it is a shortcut.
    /// Both halves of a shortcut are edges of that corner.
    #[inline]
    pub fn via(&self, node: u32, to: u32) -> Option<u32> {
        if self.vias.is_empty() {
            return None;
        }
        let place = self.edges(node).iter().position(|edge| edge.to == to)?;
        let via = self.vias[self.nodes[node as usize].first_edge as usize + place];
        (via != DIRECT).then_some(via)
    }
}
