//! What the costs of a map are like, as a whole.

use fearless_simd::{Level, dispatch};

use super::grid::WALL;
use super::{CostRule, MazeError, MoveSet, MoveWeights};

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
        if lowest < WALL {
            let index = costs.iter().take_while(|&&cost| cost >= WALL).count();
            return Err(MazeError::NegativeCost { index, cost: costs[index] });
        }
        let dearest = dearest as u32;
        Ok(Self { cheapest: cheapest.min(dearest), dearest, has_fixed_walls: lowest == WALL })
    }

    /// Refuses a map on which a move could pay more than 31 bits hold.
    #[inline]
    pub(super) fn check_prices(
        self,
        weights: MoveWeights,
        rule: CostRule,
    ) -> Result<(), MazeError> {
        let (weight, cost) = (weights.range(MoveSet::ALL_NINE).1, self.dearest * rule.cells_paid());
        if u64::from(weight) * u64::from(cost) > i32::MAX as u64 {
            return Err(MazeError::PriceTooHigh { weight, cost });
        }
        Ok(())
    }

    /// The cost of every free cell, if they all cost the same.
    pub fn equal_cost(self) -> Option<u32> {
        (self.cheapest == self.dearest).then_some(self.dearest)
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
