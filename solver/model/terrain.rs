//! What the costs of a map are like, as a whole.

use fearless_simd::{Level, dispatch};

use super::{Map, Maze, MazeError, Move, MoveSet};

/// A cell that costs more than this many times the lower quartile is an outlier.
const ORDINARY_RANGE: u32 = 32;
const SAMPLE_SIZE: usize = 512;

/// What the choice of an engine needs to know about the costs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terrain {
    pub cheapest: u32,
    pub dearest: u32,
    pub has_fixed_walls: bool,
}

impl Terrain {
    /// Checks `costs`, which are none or one for each of `cells`.
    pub(super) fn survey(costs: &[i32], cells: usize) -> Result<Self, MazeError> {
        if costs.is_empty() {
            return Ok(Self { cheapest: 1, dearest: 1, has_fixed_walls: false });
        }
        if costs.len() != cells {
            return Err(MazeError::CostCount { expected: cells, found: costs.len() });
        }
        let (lowest, cheapest, dearest) = dispatch!(Level::new(), _ => extremes(costs));
        if lowest < Maze::WALL {
            let index = costs.iter().take_while(|&&cost| cost >= Maze::WALL).count();
            return Err(MazeError::NegativeCost { index, cost: costs[index] });
        }
        let dearest = dearest as u32;
        Ok(Self { cheapest: cheapest.min(dearest), dearest, has_fixed_walls: lowest == Maze::WALL })
    }

    /// The cost of every free cell, if they all cost the same.
    pub fn equal_cost(self) -> Option<u32> {
        (self.cheapest == self.dearest).then_some(self.dearest)
    }
}

impl Map {
    /// No cell costs more, except outliers: those that a map makes very dear so that routes keep off
    /// them. Tables and queues are sized without those. It is a guess, on which only speed depends.
    #[inline]
    pub(crate) fn dearest_ordinary_cost(&self) -> u32 {
        let Terrain { cheapest, dearest, .. } = self.terrain();
        if dearest / ORDINARY_RANGE < cheapest.max(1) {
            return dearest;
        }
        *self.parts.dearest_ordinary_cost.get_or_init(|| sampled_limit(&self.parts.costs, dearest))
    }

    /// The most that a move other than a stay can pay for a cell that is no outlier.
    #[inline]
    pub(crate) fn dearest_ordinary_price(&self) -> u32 {
        let moves = self.all_moves().without(MoveSet::of(&[Move::Stay]));
        self.move_weights().range(moves).1 * self.dearest_ordinary_cost()
    }
}

fn sampled_limit(costs: &[i32], dearest: u32) -> u32 {
    // A prime step, so that the sample follows no row or column.
    let place = |number: u64| (number * 2_654_435_761 % costs.len() as u64) as usize;
    let sample = (0..costs.len().min(SAMPLE_SIZE) as u64).map(|number| costs[place(number)]);
    let mut sample: Vec<u32> = sample.filter(|&cost| cost > 0).map(|cost| cost as u32).collect();
    sample.sort_unstable();
    let quartile = sample.get(sample.len() / 4).unwrap_or(&dearest);
    let limit = quartile.saturating_mul(ORDINARY_RANGE);
    match sample.iter().rfind(|&&cost| cost <= limit) {
        // With room for what the sample missed.
        Some(seen) if dearest > limit => limit.min(seen.saturating_mul(2)),
        _ => dearest,
    }
}

/// The lowest entry, the lowest that is no wall, and the highest.
#[inline(always)]
fn extremes(costs: &[i32]) -> (i32, u32, i32) {
    let (mut lowest, mut cheapest, mut dearest) = (0, u32::MAX, 0);
    for &cost in costs {
        lowest = cost.min(lowest);
        cheapest = (cost as u32).min(cheapest);
        dearest = cost.max(dearest);
    }
    (lowest, cheapest, dearest)
}
