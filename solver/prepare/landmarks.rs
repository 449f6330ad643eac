//! Landmarks (Goldberg and Harrelson, 2005): lower bounds from the triangle inequality.
//!
//! Each lane of a table holds a height for every node, and no move loses more height than it pays.
//! So a route pays at least the height that it must lose. The cost of going to a landmark is such a
//! height, and so is the cost of coming from it, turned upside down.
//!
//! Heights have 16 bits. Each price is rounded down to whole units before it is added up, and sums
//! stop at the highest height. Neither lets a move lose more than it pays, so bounds stay consistent.

use super::parts::Parts;
use crate::solver::engines::{BucketQueue, Divisor, Ground, UNREACHED};
use crate::solver::meter::Meter;
use crate::solver::{FieldDirection, Map, Move, MoveSet, SolveError};

pub(super) const LANES: usize = 32;
/// A large map gets fewer landmarks, so that its searches visit about this many cells in all.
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
    pub const UNREACHED: Self = {
        let mut lanes = [u16::MAX; LANES];
        lanes[TOLL] = 0;
        Self(lanes)
    };

    /// Lowers these to at most `units` above those of a neighbour.
    #[inline(always)]
    pub fn lower_to(&mut self, neighbour: &Self, units: u16) {
        for lane in 0..LANES {
            self.0[lane] = self.0[lane].min(neighbour.0[lane].saturating_add(units));
        }
    }
}

pub(in crate::solver) struct Landmarks {
    pub heights: Vec<Heights>,
    /// The price of one step of height.
    pub unit: u32,
    /// Whether every route can be walked backward. The costs of going to a landmark then give those
    /// of coming from it too, so there is room for twice as many.
    pub is_reversible: bool,
}

/// The heights at which a route may end.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Aim {
    highest: Heights,
    /// For the way back, with the toll. Zeros where there is no way back.
    lowest: Heights,
    unit: u64,
}

impl Aim {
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

/// The nodes among which landmarks are chosen.
pub(super) trait Network {
    fn node_count(&self) -> usize;
    /// How many lanes are worth their work.
    fn lanes(&self) -> usize;
    /// `None` for a node that would make a poor landmark, or none at all.
    fn part(&self, node: usize) -> Option<usize>;
    /// Lowers `costs` to those between each node and the nearest of `sources`, in whole `unit`s.
    fn spread(
        &self,
        sources: &[u32],
        direction: FieldDirection,
        unit: u32,
        memory: (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<(), SolveError>;
}

struct Cells<'a> {
    map: &'a Map,
    parts: &'a Parts,
    forward: Ground<'a>,
    backward: Ground<'a>,
    dearest_ordinary_cost: i32,
}

impl Network for Cells<'_> {
    fn node_count(&self) -> usize {
        self.map.cell_count()
    }

    fn lanes(&self) -> usize {
        (MOST_VISITS / self.node_count()).max(LANES / 4)
    }

    /// Outliers are far from everything, and would draw every landmark away from the routes.
    #[inline]
    fn part(&self, node: usize) -> Option<usize> {
        let is_outlier = self.map.costs().is_some_and(|all| all[node] > self.dearest_ordinary_cost);
        self.parts.at(node).filter(|_| !is_outlier)
    }

    fn spread(
        &self,
        sources: &[u32],
        direction: FieldDirection,
        unit: u32,
        memory: (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let ground =
            if direction == FieldDirection::ToGoals { &self.backward } else { &self.forward };
        let unit = Divisor::new(unit);
        ground.spread((sources, u64::MAX), |price| unit.divide(price), |_, _| {}, memory, meter)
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
    pub fn aim<'a>(&self, ends: impl Iterator<Item = &'a Heights>) -> Aim {
        let (mut highest, mut lowest) =
            ([0; LANES], [if self.is_reversible { u16::MAX } else { 0 }; LANES]);
        for Heights(end) in ends {
            for lane in 0..LANES {
                highest[lane] = highest[lane].max(end[lane]);
                lowest[lane] = lowest[lane].min(end[lane].saturating_add(end[TOLL]));
            }
        }
        (highest[TOLL], lowest[TOLL]) = (u16::MAX, 0);
        Aim { highest: Heights(highest), lowest: Heights(lowest), unit: self.unit.into() }
    }

    pub(super) fn for_cells(
        map: &Map,
        parts: &Parts,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let moves = map.all_moves().without(MoveSet::of(&[Move::Stay]));
        let (lightest, heaviest) = map.move_weights().range(moves);
        let has_equal_costs = map.terrain().equal_cost().is_some();
        let is_reversible = moves.iter().all(|step| moves.contains(step.opposite()))
            && map.fixtures().is_none_or(|all| !all.has_exits && all.portals.is_empty())
            && (has_equal_costs || lightest == heaviest);
        let forward = Ground::new(map, map.grid(), FieldDirection::FromStart, meter)?;
        let backward = Ground::new(map, map.grid(), FieldDirection::ToGoals, meter)?;
        let dearest_ordinary_cost =
            map.outliers().map_or(i32::MAX, |outliers| outliers.dearest_ordinary_cost as i32);
        let cells = Cells { map, parts, forward, backward, dearest_ordinary_cost };
        let mut landmarks = Self::choose(map, &cells, parts.count(), is_reversible, meter)?;
        if let Some(costs) = map.costs().filter(|_| is_reversible && !has_equal_costs) {
            for (heights, &cost) in landmarks.heights.iter_mut().zip(costs) {
                heights.0[TOLL] = short((cost.max(0) as u32 * heaviest / landmarks.unit).into());
            }
        }
        Ok(landmarks)
    }

    /// Gives each part landmarks of its own, each as far as can be from those before it.
    pub(super) fn choose(
        map: &Map,
        network: &impl Network,
        parts: usize,
        is_reversible: bool,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let nodes = network.node_count();
        let mut heights = meter.filled(Heights::UNREACHED, nodes)?;
        let unit = meter.scoped(|meter| {
            let (mut costs, mut gaps) = (meter.filled(0, nodes)?, meter.filled(0, nodes)?);
            let (mut farthest, queue) = (meter.filled(None, parts)?, &mut BucketQueue::default());
            meter.reserve(parts * size_of::<u32>())?;
            let mut spread = |sources: &[u32], direction, unit, costs: &mut [u64]| {
                costs.fill(UNREACHED);
                meter.spend(nodes / 4)?;
                meter
                    .scoped(|meter| network.spread(sources, direction, unit, (costs, queue), meter))
            };
            let mut sources = pick(network, &gaps, &mut farthest);
            spread(&sources, FieldDirection::FromStart, 1, &mut gaps)?;
            let farthest_nodes = pick(network, &gaps, &mut farthest).into_iter();
            let radius = farthest_nodes.map(|node| gaps[node as usize]).max().unwrap_or(0);
            let unit = choose_unit(map, 2 * radius);
            for lane in 0..network.lanes().min(TOLL) {
                let is_from = !is_reversible && lane % 2 == 1;
                if !is_from {
                    sources = pick(network, &gaps, &mut farthest);
                }
                if lane == 0 {
                    gaps.fill(UNREACHED);
                }
                let direction =
                    if is_from { FieldDirection::FromStart } else { FieldDirection::ToGoals };
                spread(&sources, direction, unit, &mut costs)?;
                for ((heights, gap), &cost) in heights.iter_mut().zip(&mut gaps).zip(&costs) {
                    heights.0[lane] = if is_from { u16::MAX - short(cost) } else { short(cost) };
                    *gap = cost.min(*gap);
                }
            }
            Ok(unit)
        })?;
        Ok(Self { heights, unit, is_reversible })
    }
}

pub(in crate::solver) fn short(units: u64) -> u16 {
    units.min(u16::MAX.into()) as u16
}

/// The node of each part with the widest gap, where it has one.
fn pick(network: &impl Network, gaps: &[u64], farthest: &mut [Option<u32>]) -> Vec<u32> {
    for (node, &gap) in gaps.iter().enumerate().filter(|entry| *entry.1 != UNREACHED) {
        if let Some(part) = network.part(node)
            && farthest[part].is_none_or(|best| gaps[best as usize] < gap)
        {
            farthest[part] = Some(node as u32);
        }
    }
    farthest.iter_mut().filter_map(Option::take).collect()
}

/// A unit in which costs up to `range` fit a height, and the prices lose little by rounding.
fn choose_unit(map: &Map, range: u64) -> u32 {
    let mut least = range.div_ceil(u16::MAX.into()).clamp(1, 1 << 31) as u32;
    // Unless most routes must cross outliers, they are not worth rounding other prices away for.
    if let Some(outliers) = map.outliers().filter(|outliers| outliers.percent < 50) {
        least =
            least.min(map.dearest_price_of(outliers.dearest_ordinary_cost) / FEWEST_UNITS).max(1);
    }
    let (cost, weights) = (map.terrain().equal_cost(), map.move_weights());
    let kinds = [(MoveSet::STRAIGHT, weights.straight), (MoveSet::DIAGONAL, weights.diagonal)];
    let used = kinds.into_iter().filter(|kind| !kind.0.intersection(map.all_moves()).is_empty());
    let prices = used.map(|kind| kind.1 * cost.unwrap_or(1)).filter(|&price| price > 0);
    let loss = |unit: u32| {
        prices.clone().map(|price| (u64::from(price % unit) << 20) / u64::from(price)).max()
    };
    let fractions = |price: u32| (1..=(price / least).min(256)).map(move |parts| price / parts);
    let spares_all = |unit: &u32| prices.clone().all(|price| *unit <= price);
    let best = prices.clone().flat_map(fractions).filter(spares_all).min_by_key(|&unit| loss(unit));
    // Where a map is too long for any, it is better to see only so far than to round moves to 0.
    best.or(prices.min().filter(|_| cost.is_some())).unwrap_or(least)
}
