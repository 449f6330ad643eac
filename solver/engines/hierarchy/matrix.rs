//! Many-to-many costs (Knopp and others, 2007): one climb from each end, joined in buckets by node.

use fearless_simd::{Level, dispatch};

use super::climb::{Climb, slot};
use crate::solver::model::{Cell, Map, MatrixQuery};
use crate::solver::prepare::{Hierarchy, Nodes, Sight};
use crate::solver::search::{Arrays, Meter, Result, UNREACHED};

/// Weights are whole numbers below 2⁵³, so they are exact as floats, whose least every CPU's vectors can find.
type Weight = f64;
const FAR: Weight = Weight::INFINITY;

#[inline(always)]
fn lighter(one: Weight, other: Weight) -> Weight {
    if one < other { one } else { other }
}

/// A node that one target in so many reaches has a weight for each, which vectors go through faster.
const SPARSEST_ROW: usize = 12;
/// The targets whose buckets are held at once, so that a row of them stays in the cache.
const BATCH: usize = 2048;

/// Fills `costs`, which has a row for each source. The map must be that of the `hierarchy`.
pub(in crate::solver::engines) fn matrix(
    hierarchy: &Hierarchy,
    MatrixQuery { maze, sources, targets }: &MatrixQuery,
    costs: &mut [u64],
    arrays: &mut Arrays,
    meter: &mut Meter,
) -> Result<()> {
    let (map, scale) = (maze.map(), hierarchy.scale);
    let is_listed = meter.filled(false, hierarchy.node_count())?;
    // Paid for here, since each climb's memory counts as freed after it.
    Climb::new(hierarchy, map, false, arrays, meter)?;
    let mut climber = Climber { hierarchy, map, arrays, is_listed, reached: Vec::new() };
    for (first, batch) in (0..).step_by(BATCH).zip(targets.chunks(BATCH)) {
        meter.scoped(|meter| {
            let (buckets, mut weights) =
                (Buckets::of(&mut climber, batch, meter)?, vec![FAR; batch.len()]);
            for (&source, row) in sources.iter().zip(costs.chunks_mut(targets.len())) {
                let Some(sight) = climber.climb((source, 0), false, meter)? else { continue };
                weights.fill(FAR);
                let work =
                    dispatch!(Level::new(), _ => buckets.join(&climber.reached, &mut weights));
                meter.spend(work)?;
                let toll = scale.toll_at(map, source);
                for ((cost, &weight), &target) in row[first..].iter_mut().zip(&weights).zip(batch) {
                    *cost = if weight < FAR {
                        scale.cost(weight as i64 as u64, toll)
                    } else {
                        UNREACHED
                    };
                    if sight.may_hold(target)
                        && let Nodes::Corners(corners) = &hierarchy.nodes
                        && corners.cost_across(source, target) < *cost
                        && map.cost(target).is_some()
                        && corners.is_in_sight(map, source, target)
                    {
                        *cost = corners.cost_across(source, target);
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct Climber<'a> {
    hierarchy: &'a Hierarchy,
    map: &'a Map,
    arrays: &'a mut Arrays,
    /// All false between two climbs.
    is_listed: Vec<bool>,
    /// The nodes on which the last climb may meet another, with their weights.
    reached: Vec<(u32, Weight)>,
}

impl Climber<'_> {
    /// `None` on a fixed wall.
    fn climb(
        &mut self,
        end: (Cell, u64),
        is_backward: bool,
        meter: &mut Meter,
    ) -> Result<Option<Sight>> {
        let Self { hierarchy, map, arrays, is_listed, reached } = self;
        reached.clear();
        if map.cost(end.0).is_none() {
            return Ok(None);
        }
        let mut climb = Climb::new(hierarchy, map, false, arrays, meter)?;
        let sight = climb.begin(end, is_backward, &None, meter)?;
        meter.scoped(|meter| climb.run(&None, meter))?;
        for &(own, _) in climb.expanded.iter() {
            if own >> 1 >= hierarchy.hub_count() {
                reached.push((own >> 1, 0.0));
                continue;
            }
            let (label, mut count) =
                (hierarchy.side(is_backward).labels.of(own >> 1), reached.len());
            reached.resize(count + label.len(), (0, 0.0));
            for (hub, _) in label {
                reached[count].0 = hub;
                count += usize::from(!std::mem::replace(&mut is_listed[hub as usize], true));
            }
            reached.truncate(count);
        }
        for (node, weight) in reached {
            is_listed[*node as usize] = false;
            *weight =
                climb.weight(slot(*node, is_backward)).min(hierarchy.heaviest) as i64 as Weight;
        }
        Ok(Some(sight))
    }
}

/// The targets that reach a node, with the weights of their ways from it.
enum Bucket {
    Few(Vec<(u32, Weight)>),
    All(Vec<Weight>),
}

struct Buckets(foldhash::HashMap<u32, Bucket>);

impl Buckets {
    fn of(climber: &mut Climber, targets: &[Cell], meter: &mut Meter) -> Result<Self> {
        let mut buckets = foldhash::HashMap::<u32, Bucket>::default();
        for (number, &target) in (0..).zip(targets) {
            let toll = climber.hierarchy.scale.toll_at(climber.map, target);
            climber.climb((target, toll), true, meter)?;
            // A bucket of all is no larger than this for each of its entries.
            meter.reserve(climber.reached.len() * (SPARSEST_ROW + 4) * size_of::<Weight>())?;
            meter.spend(climber.reached.len())?;
            for &(node, weight) in &climber.reached {
                let bucket = buckets.entry(node).or_insert(Bucket::Few(Vec::new()));
                bucket.add(number, weight, targets.len());
            }
        }
        Ok(Self(buckets))
    }

    /// Lowers the `weights` to each target by the ways through the nodes `reached`, and returns the work.
    #[inline(always)]
    fn join(&self, reached: &[(u32, Weight)], weights: &mut [Weight]) -> usize {
        for (node, first) in reached {
            match self.0.get(node) {
                None => {}
                Some(Bucket::Few(entries)) => {
                    for &(target, rest) in entries {
                        weights[target as usize] = lighter(first + rest, weights[target as usize]);
                    }
                }
                Some(Bucket::All(all)) => {
                    for (weight, rest) in weights.iter_mut().zip(all) {
                        *weight = lighter(first + rest, *weight);
                    }
                }
            }
        }
        (reached.len() + 64) * (weights.len() + 256) / 256
    }
}

impl Bucket {
    fn add(&mut self, target: u32, weight: Weight, targets: usize) {
        let entries = match self {
            Self::All(weights) => return weights[target as usize] = weight,
            Self::Few(entries) => entries,
        };
        entries.push((target, weight));
        if entries.len() * SPARSEST_ROW > targets {
            let mut all = vec![FAR; targets];
            entries.iter().for_each(|&(target, weight)| all[target as usize] = weight);
            *self = Self::All(all);
        }
    }
}
