//! The landmarks of a subgoal graph: the heights of its corners, and from those, of any cell.

use fearless_simd::{Level, dispatch};

use super::components::Components;
use super::edge::SubgoalEdge;
use super::landmarks::{Heights, LANES, Landmarks, Network, short};
use super::subgoals::SubgoalGraph;
use crate::solver::model::{FieldDirection, Map, Move};
use crate::solver::search::{BestFirst, BucketQueue, Costs, LabelStore, Meter, Next, SolveError};

impl SubgoalGraph {
    /// The graph must not be contracted yet.
    pub(super) fn landmarks_for_corners(
        &self,
        map: &Map,
        components: &Components,
        meter: &mut Meter,
    ) -> Result<Landmarks, SolveError> {
        let network = CornerNetwork { graph: self, map, components };
        Landmarks::choose(map, &network, components.count(), true, meter)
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
    pub fn heights_behind(&self, edges: &[SubgoalEdge]) -> Heights {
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
    components: &'a Components,
}

impl Network for CornerNetwork<'_> {
    fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    /// In clutter each landmark is dear to work out. With four moves most trips there cost hardly
    /// more than over open ground, so those after the first few add little.
    fn lanes(&self) -> usize {
        if self.graph.is_cluttered(self.map) && !self.graph.corners.has_diagonals {
            6
        } else {
            LANES
        }
    }

    #[inline]
    fn component(&self, node: usize) -> Option<usize> {
        self.components.at(self.map.index(self.graph.cell(node as u32)))
    }

    fn find_costs(
        &self,
        sources: &[u32],
        _: FieldDirection,
        unit: u32,
        (costs, queue): (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let prices = self.graph.prices_in(unit);
        let costs = Costs::new(costs, prices[1]);
        queue.reset(0, costs.key(64 * prices[0]).min(1000), false);
        let mut search = BestFirst::new(costs, queue);
        sources.iter().for_each(|&source| _ = search.offer(source, 0, 0, || 0));
        let stop = search.run(3, meter, |search, here, _| {
            for edge in self.graph.edges(here.node) {
                search.offer(edge.to, here.cost + edge.cost(prices), 0, || 0);
            }
            Ok(Next::Continue)
        });
        stop.map(drop)
    }
}
