//! A subgoal graph (Uras, Koenig and Hernández, 2013): the corners of a map whose cells all cost the
//! same, each joined to those that it can see.

use fearless_simd::{Level, dispatch};

use super::corners::Corners;
use super::landmarks::{Heights, LANES, Landmarks, Network, short};
use super::parts::Parts;
use super::stride::Stride;
use crate::solver::engines::BucketQueue;
use crate::solver::meter::Meter;
use crate::solver::{Cell, FieldDirection, Map, Move, SolveError};

/// The most work of looking around from every corner, for each cell of the map.
const WORK_PER_CELL: usize = 32;

/// The way to a corner: so many moves along a spine, then so many along a rib.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Sightline {
    pub to: u32,
    legs: [u16; 2],
}

impl Sightline {
    #[inline(always)]
    pub fn new(to: u32, along: u32, aside: u32) -> Self {
        Self { to, legs: [along as u16, aside as u16] }
    }

    /// `prices` are those of a move along a spine, and along a rib.
    #[inline(always)]
    pub fn cost(self, prices: [u64; 2]) -> u64 {
        u64::from(self.legs[0]) * prices[0] + u64::from(self.legs[1]) * prices[1]
    }
}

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
    edges: Vec<Sightline>,
    /// For the corners alone.
    pub landmarks: Landmarks,
}

impl SubgoalGraph {
    /// `None` where it would not be exact, or would take more than `room` bytes or too much work.
    pub(super) fn of(
        map: &Map,
        parts: &Parts,
        room: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>, SolveError> {
        let fits = map.rows().max(map.columns()) <= u16::MAX.into();
        let Some(Stride { has_diagonals, prices }) = Stride::of(map).filter(|_| fits) else {
            return Ok(None);
        };
        let build = |meter: &mut Meter| {
            let (corners, cells) = Corners::of(map, has_diagonals, meter)?;
            let mut graph = Self {
                corners,
                prices,
                nodes: Vec::new(),
                edges: Vec::new(),
                landmarks: Landmarks { heights: Vec::new(), unit: 1, is_reversible: true },
            };
            if !graph.join(map, &cells, room, meter)? {
                return Ok(None);
            }
            let network = CornerNetwork { graph: &graph, map, parts };
            graph.landmarks = Landmarks::choose(map, &network, parts.count(), true, meter)?;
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
            let see = |to, along, aside| seen.push(Sightline::new(to, along, aside));
            let looking = self.corners.look_around(map, cell, see);
            meter.spend(looking)?;
            meter.make_room(&mut self.edges, seen.len())?;
            self.edges.append(&mut seen);
            work += looking;
            if work > WORK_PER_CELL * map.cell_count() || size_of_val(&self.edges[..]) > room {
                return Ok(false);
            }
        }
        self.nodes.push(Node { row: 0, column: 0, first_edge: self.edges.len() as u32 });
        self.nodes.shrink_to_fit();
        self.edges.shrink_to_fit();
        Ok(true)
    }

    pub(super) fn bytes(&self) -> usize {
        self.corners.bytes()
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.edges[..])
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

    #[inline(always)]
    pub fn edges(&self, node: u32) -> &[Sightline] {
        let [first, end] =
            [node, node + 1].map(|node| self.nodes[node as usize].first_edge as usize);
        &self.edges[first..end]
    }

    /// [`Self::prices`] in whole `unit`s. A diagonal stays within two straight moves, so that the
    /// corners are still the only places to bend.
    #[inline]
    fn prices_in(&self, unit: u32) -> [u64; 2] {
        let [spine, rib] = self.prices.map(|price| u64::from(price as u32 / unit));
        [spine.min(2 * rib), rib]
    }

    /// The heights of the cell from which these `edges` lead to all the corners that it sees.
    #[inline(always)]
    pub fn heights_behind(&self, edges: &[Sightline]) -> Heights {
        let (mut heights, prices) = (Heights::UNREACHED, self.prices_in(self.landmarks.unit));
        for edge in edges {
            heights.lower_to(&self.landmarks.heights[edge.to as usize], short(edge.cost(prices)));
        }
        heights
    }

    /// Hands the corners' heights on to every cell. From its last corner, a cheapest route goes
    /// only up or only down, and then along a row, so one sweep each way is enough.
    pub(super) fn landmarks_for_cells(
        &self,
        map: &Map,
        meter: &mut Meter,
    ) -> Result<Landmarks, SolveError> {
        let mut heights = meter.filled(Heights::UNREACHED, map.cell_count())?;
        for (node, &own) in (0..).zip(&self.landmarks.heights) {
            heights[map.index(self.cell(node))] = own;
        }
        let prices = self.prices_in(self.landmarks.unit).map(short);
        let (rows, columns) = (map.rows() as usize, map.columns() as usize);
        let downward = (0..rows).map(|row| (row, [Move::Up, Move::UpLeft, Move::UpRight]));
        let upward =
            (0..rows).rev().map(|row| (row, [Move::Down, Move::DownLeft, Move::DownRight]));
        for (row, behind) in downward.chain(upward) {
            meter.spend(columns)?;
            dispatch!(Level::new(), _ => self.sweep_row(map, row, behind, prices, &mut heights));
        }
        Ok(Landmarks { heights, ..self.landmarks })
    }

    /// `behind` are the straight and the two diagonal moves to the row that was swept before.
    #[inline(always)]
    fn sweep_row(
        &self,
        map: &Map,
        row: usize,
        behind: [Move; 3],
        [diagonal, straight]: [u16; 2],
        heights: &mut [Heights],
    ) {
        let (open, offsets, columns) =
            (map.open_moves(), map.grid().offsets(), map.columns() as usize);
        let way = |step: Move, price: u16| {
            let bit = step.direction_bit();
            (bit, offsets[bit.trailing_zeros() as usize], price)
        };
        let ways = [
            way(behind[0], straight),
            way(behind[1], if self.corners.has_diagonals { diagonal } else { u16::MAX }),
            way(behind[2], if self.corners.has_diagonals { diagonal } else { u16::MAX }),
            way(Move::Left, straight),
        ];
        let places = row * columns..(row + 1) * columns;
        for place in places.clone().filter(|&place| open[place] != 0) {
            let mut own = heights[place];
            for (bit, offset, price) in ways {
                if open[place] & bit != 0 {
                    own.lower_to(&heights[(place as u32).wrapping_add(offset) as usize], price);
                }
            }
            heights[place] = own;
        }
        let right = way(Move::Right, straight).0;
        for place in places.rev().filter(|&place| open[place] & right != 0) {
            let neighbour = heights[place + 1];
            heights[place].lower_to(&neighbour, straight);
        }
    }
}

struct CornerNetwork<'a> {
    graph: &'a SubgoalGraph,
    map: &'a Map,
    parts: &'a Parts,
}

impl Network for CornerNetwork<'_> {
    fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// In clutter each landmark is dear to work out. With four moves most trips there cost hardly
    /// more than over open ground, so those after the first few add little.
    fn lanes(&self) -> usize {
        let is_cluttered = 8 * self.node_count() > self.map.cell_count();
        if is_cluttered && !self.graph.corners.has_diagonals { 6 } else { LANES }
    }

    #[inline]
    fn part(&self, node: usize) -> Option<usize> {
        self.parts.at(self.map.index(self.graph.cell(node as u32)))
    }

    fn spread(
        &self,
        sources: &[u32],
        _: FieldDirection,
        unit: u32,
        (costs, queue): (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let prices = self.graph.prices_in(unit);
        queue.reset(0, (64 * prices[0]).min(1000), false);
        for &source in sources {
            costs[source as usize] = 0;
            queue.push(0, source);
        }
        let mut gains = [0; 32];
        while let Some(node) = queue.pop() {
            if costs[node as usize] != queue.key() {
                continue;
            }
            meter.spend(1 + self.graph.edges(node).len() / 4)?;
            queue.charge(meter)?;
            for edges in self.graph.edges(node).chunks(gains.len()) {
                // Whether an edge gains is too hard to predict for a branch.
                let mut count = 0;
                for edge in edges {
                    let (cost, known) =
                        (queue.key() + edge.cost(prices), &mut costs[edge.to as usize]);
                    gains[count % gains.len()] = edge.to;
                    count += usize::from(cost < *known);
                    *known = cost.min(*known);
                }
                gains[..count].iter().for_each(|&to| queue.push(costs[to as usize], to));
            }
        }
        Ok(())
    }
}
