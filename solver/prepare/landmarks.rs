//! Landmarks (Goldberg and Harrelson, 2005): lower bounds from the triangle inequality.
//!
//! Each lane of a table holds a height for every node, and no move loses more height than it pays.
//! So a route pays at least the height that it must lose. The cost of going to a landmark is such a
//! height, and so is the cost of coming from it, turned upside down.
//!
//! Heights have 16 bits. Each price is rounded down to whole units before it is added up, and sums
//! stop at the highest height. Neither lets a move lose more than it pays, so bounds stay consistent.

use super::components::Components;
use crate::solver::model::{FieldDirection, Map, MoveSet};
use crate::solver::search::{BucketQueue, CellGraph, Divisor, Meter, Observer, Result, UNREACHED};

const LANES: usize = 32;
/// A large map gets fewer landmarks, so that its searches visit about this many nodes in all.
const MOST_VISITS: usize = 1 << 25;
/// Among outliers, the dearest ordinary move pays at least this many units.
const FEWEST_UNITS: u32 = 32;
/// The last lane is no height. On a reversible map whose costs vary, it is the price of entering
/// the node: a route backward pays for its first cell instead of its last, and otherwise the same.
const TOLL: usize = LANES - 1;

/// The heights of one node, in one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(in crate::solver) struct Heights([u16; LANES]);

impl Heights {
    pub(super) const UNREACHED: Self = {
        let mut lanes = [u16::MAX; LANES];
        lanes[TOLL] = 0;
        Self(lanes)
    };

    /// No higher than a move of this `price` leads down from, to a node of the `other` heights.
    #[inline(always)]
    pub(super) fn lower_to(&mut self, other: &Self, price: u16) {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].min(other.0[lane].saturating_add(price));
        }
    }
}

pub(in crate::solver) struct Landmarks {
    pub heights: Vec<Heights>,
    /// The price of one step of height.
    pub(super) unit: u32,
    /// Whether every route can be walked backward. The costs of going to a landmark then give those
    /// of coming from it too, so there is room for twice as many.
    pub is_reversible: bool,
}

/// The heights at which a route may end.
#[derive(Clone, Copy)]
pub(in crate::solver) struct LandmarkBound {
    highest: Heights,
    /// For the way back, with the toll. Zeros where there is no way back.
    lowest: Heights,
    unit: u64,
}

impl LandmarkBound {
    /// A consistent bound on the cost left from the node with these `heights`.
    #[inline(always)]
    pub fn cost_left(&self, Heights(heights): &Heights) -> u64 {
        let mut most = 0;
        for lane in 0..LANES {
            let down = heights[lane].saturating_sub(self.highest.0[lane]);
            let up =
                self.lowest.0[lane].saturating_sub(heights[lane].saturating_add(heights[TOLL]));
            most = down.max(up).max(most);
        }
        u64::from(most) * self.unit
    }
}

struct InUnits(Divisor);

impl Observer for InUnits {
    #[inline(always)]
    fn scale(&self, price: u32) -> u32 {
        self.0.divide(price)
    }
}

impl Landmarks {
    pub fn bytes_for(nodes: usize) -> usize {
        nodes * size_of::<Heights>()
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.heights.len())
    }

    /// For routes that end on any of the nodes with these heights.
    #[inline(always)]
    pub fn bound_to<'a>(&self, ends: impl Iterator<Item = &'a Heights>) -> LandmarkBound {
        let (mut highest, mut lowest) =
            ([0; LANES], [if self.is_reversible { u16::MAX } else { 0 }; LANES]);
        for Heights(end) in ends {
            for lane in 0..LANES {
                highest[lane] = highest[lane].max(end[lane]);
                lowest[lane] = lowest[lane].min(end[lane].saturating_add(end[TOLL]));
            }
        }
        (highest[TOLL], lowest[TOLL]) = (u16::MAX, 0);
        LandmarkBound { highest: Heights(highest), lowest: Heights(lowest), unit: self.unit.into() }
    }

    /// By searches of the cells.
    pub(super) fn by_cells(map: &Map, components: &Components, meter: &mut Meter) -> Result<Self> {
        let (forward, mut queue) = (CellGraph::of(map, meter)?, BucketQueue::default());
        let backward = CellGraph::of(map, meter)?.turned(FieldDirection::ToGoals, meter)?;
        let find_costs = |sources: &[u32], is_from, unit, costs: &mut [u64], meter: &mut Meter| {
            let graph = if is_from { &forward } else { &backward };
            graph.find_costs(sources, &mut InUnits(Divisor::new(unit)), (costs, &mut queue), meter)
        };
        let mut all =
            Self::among(map, components, (map.cell_count(), |place| place), find_costs, meter)?;
        let toll = map.toll_of_way_back().unwrap_or(0);
        for (heights, &cost) in all.heights.iter_mut().zip(map.costs().unwrap_or_default()) {
            heights.0[TOLL] = short((cost.max(0) as u32 * toll / all.unit).into());
        }
        Ok(all)
    }

    /// The heights of so many `nodes`, each of which is on the cell at its `place`. Each component
    /// gets landmarks of its own, each as far as can be from those before it.
    ///
    /// `find_costs` gives every node's cost in whole units: from the sources if told so, and else to them.
    pub(super) fn among(
        map: &Map,
        components: &Components,
        (nodes, place): (usize, impl Fn(usize) -> usize),
        mut find_costs: impl FnMut(&[u32], bool, u32, &mut [u64], &mut Meter) -> Result<()>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let is_reversible = map.toll_of_way_back().is_some();
        let mut heights = meter.filled(Heights::UNREACHED, nodes)?;
        let (mut costs, mut gaps) = (meter.filled(0, nodes)?, meter.filled(0, nodes)?);
        meter.reserve(components.count() * 3 * size_of::<u32>())?;
        let mut find_costs = |sources: &[u32], is_from, unit, costs: &mut [u64]| {
            costs.fill(UNREACHED);
            meter.spend(nodes / 4)?;
            meter.scoped(|meter| find_costs(sources, is_from, unit, costs, meter))
        };
        let farthest = |gaps: &[u64]| farthest(map, components, &place, gaps);
        let mut sources = farthest(&gaps);
        find_costs(&sources, true, 1, &mut gaps)?;
        let radius = farthest(&gaps).into_iter().map(|node| gaps[node as usize]).max();
        let unit = choose_unit(map, 2 * radius.unwrap_or(0));
        for lane in 0..(MOST_VISITS / nodes.max(1)).clamp(LANES / 4, TOLL) {
            let is_from = !is_reversible && lane % 2 == 1;
            if !is_from {
                sources = farthest(&gaps);
            }
            if lane == 0 {
                gaps.fill(UNREACHED);
            }
            find_costs(&sources, is_from, unit, &mut costs)?;
            for ((heights, gap), &cost) in heights.iter_mut().zip(&mut gaps).zip(&costs) {
                heights.0[lane] = if is_from { u16::MAX - short(cost) } else { short(cost) };
                *gap = cost.min(*gap);
            }
        }
        Ok(Self { heights, unit, is_reversible })
    }

    /// Tries them on some trips, and counts the cells that A* would expand among all that are cheaper
    /// than the goal. Noisy costs blunt them, since so many routes are almost the best.
    pub(super) fn are_sharp(&self, map: &Map, meter: &mut Meter) -> Result<bool> {
        const SOURCES: usize = 4;
        const GOALS: usize = 4;
        /// The sweeps cover about this many cells while A* expands one.
        const SLOWDOWN: usize = 40;
        meter.scoped(|meter| {
            let (graph, cells, queue) =
                (CellGraph::of(map, meter)?, map.cell_count(), &mut BucketQueue::default());
            let (mut costs, mut expanded, mut covered) = (meter.filled(UNREACHED, cells)?, 0, 0);
            for round in 0..SOURCES {
                // A prime step, so that the sample follows no row or column.
                let mut sample = (64 * round + 1..)
                    .take(64)
                    .map(|number| number.wrapping_mul(2_654_435_761) % cells);
                let Some(source) = sample.find(|&place| map.open_moves()[place] != 0) else {
                    continue;
                };
                costs.fill(UNREACHED);
                graph.find_costs(&[source as u32], &mut (), (&mut costs, queue), meter)?;
                for goal in sample.by_ref().filter(|&place| costs[place] != UNREACHED).take(GOALS) {
                    meter.spend(cells / 2)?;
                    let bound = self.bound_to(self.heights[goal..].iter().take(1));
                    for (&cost, heights) in
                        costs.iter().zip(&self.heights).filter(|cell| *cell.0 < costs[goal])
                    {
                        expanded += usize::from(cost + bound.cost_left(heights) < costs[goal]);
                        covered += 1;
                    }
                }
            }
            Ok(SLOWDOWN * expanded <= covered)
        })
    }
}

pub(super) fn short(units: u64) -> u16 {
    units.min(u16::MAX.into()) as u16
}

/// The node of each component with the widest gap, where it has one.
fn farthest(
    map: &Map,
    components: &Components,
    place: impl Fn(usize) -> usize,
    gaps: &[u64],
) -> Vec<u32> {
    // Outliers are far from everything, and would draw every landmark away from the routes.
    let dearest = map.outliers().map_or(i32::MAX, |outliers| outliers.dearest_ordinary_cost as i32);
    let mut farthest = vec![None; components.count()];
    for (node, &gap) in gaps.iter().enumerate().filter(|entry| *entry.1 != UNREACHED) {
        if let Some(component) = components.at(place(node))
            && farthest[component].is_none_or(|best| gaps[best as usize] < gap)
            && map.costs().is_none_or(|costs| costs[place(node)] <= dearest)
        {
            farthest[component] = Some(node as u32);
        }
    }
    farthest.into_iter().flatten().collect()
}

/// A unit in which costs up to `range` fit a height, and the prices lose little by rounding.
fn choose_unit(map: &Map, range: u64) -> u32 {
    let mut least = range.div_ceil(u16::MAX.into()).clamp(1, 1 << 31) as u32;
    // Unless most routes must cross outliers, they are not worth rounding other prices away for.
    if let Some(outliers) = map.outliers().filter(|outliers| outliers.percent < 50) {
        least =
            least.min(map.dearest_price_of(outliers.dearest_ordinary_cost) / FEWEST_UNITS).max(1);
    }
    let (cost, weights) = (map.terrain().equal_cost(), map.paid_weights());
    let kinds = [(MoveSet::STRAIGHT, weights.straight), (MoveSet::DIAGONAL, weights.diagonal)];
    let used = kinds.into_iter().filter(|kind| !kind.0.intersection(map.all_moves()).is_empty());
    let prices = used.map(|kind| kind.1 * cost.unwrap_or(1)).filter(|&price| price > 0);
    let loss = |unit: u32| {
        prices.clone().map(|price| (u64::from(price % unit) << 20) / u64::from(price)).max()
    };
    let fractions =
        |price: u32| (1..=(price / least).min(256)).map(move |components| price / components);
    let spares_all = |unit: &u32| prices.clone().all(|price| *unit <= price);
    let best = prices.clone().flat_map(fractions).filter(spares_all).min_by_key(|&unit| loss(unit));
    // Where a map is too long for any, it is better to see only so far than to round moves to 0.
    best.or(prices.min().filter(|_| cost.is_some())).unwrap_or(least)
}
