//! Cells that a map makes very dear, so that routes keep off them.
//!
//! A table or a queue that is sized for those is too coarse for all the others. Which cells they
//! are is guessed from a sample, and no cost depends on the guess.

use super::Terrain;

/// An outlier costs more than this many times the lower quartile.
const ORDINARY_RANGE: u32 = 32;
const SAMPLE_SIZE: usize = 512;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Outliers {
    /// Only outliers cost more.
    pub dearest_ordinary_cost: u32,
    /// Of the cells that cost anything.
    pub percent: u32,
}

impl Outliers {
    #[inline]
    pub(super) fn may_be_among(terrain: Terrain) -> bool {
        terrain.dearest / ORDINARY_RANGE >= terrain.cheapest.max(1)
    }

    pub(super) fn among(costs: &[i32], dearest: u32) -> Option<Self> {
        // A prime step, so that the sample follows no row or column.
        let place = |number: u64| (number * 2_654_435_761 % costs.len() as u64) as usize;
        let sample = (0..costs.len().min(SAMPLE_SIZE) as u64).map(|number| costs[place(number)]);
        let mut sample: Vec<u32> =
            sample.filter(|&cost| cost > 0).map(|cost| cost as u32).collect();
        sample.sort_unstable();
        let limit = sample.get(sample.len() / 4)?.saturating_mul(ORDINARY_RANGE);
        let ordinary = sample.partition_point(|&cost| cost <= limit);
        (dearest > limit).then(|| Self {
            // With room for what the sample missed.
            dearest_ordinary_cost: limit.min(2 * sample[ordinary - 1]),
            percent: (100 * (sample.len() - ordinary) / sample.len()) as u32,
        })
    }
}
