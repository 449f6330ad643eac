//! `--radius`: walls grow by a disc, in time that does not depend on its size.

use super::frame::HAIR;
use super::{Grid, Point};

/// Walls every cell whose centre is within `radius` of a wall's, in the file's coordinates.
pub fn widen_walls(grid: &mut Grid, radius: f64) {
    let (columns, Point { x: width, y: height }) = (grid.columns, grid.frame.cell);
    // For each cell, how many rows away the nearest wall of its column is.
    let mut gaps: Vec<u32> =
        grid.costs.iter().map(|cost| if cost.is_nan() { 0 } else { u32::MAX }).collect();
    for at in columns..gaps.len() {
        gaps[at] = gaps[at].min(gaps[at - columns].saturating_add(1));
    }
    for at in (0..gaps.len() - columns).rev() {
        gaps[at] = gaps[at].min(gaps[at + columns].saturating_add(1));
    }

    // By gap: how many cells of a row the disc covers, from its middle to one side.
    let radius = radius + HAIR * width.min(height);
    let rises = (0..grid.rows).map(|gap| gap as f64 * height).take_while(|&rise| rise <= radius);
    let reaches: Vec<usize> =
        rises.map(|rise| ((radius * radius - rise * rise).sqrt() / width + 1.0) as usize).collect();
    for (costs, gaps) in grid.costs.chunks_mut(columns).zip(gaps.chunks(columns)) {
        let sweep = |left: usize, (cost, &gap): (&mut f64, &u32)| {
            let left = left.max(reaches.get(gap as usize).copied().unwrap_or(0));
            if left > 0 {
                *cost = f64::NAN;
            }
            left.saturating_sub(1)
        };
        costs.iter_mut().zip(gaps).fold(0, sweep);
        costs.iter_mut().zip(gaps).rev().fold(0, sweep);
    }
}
