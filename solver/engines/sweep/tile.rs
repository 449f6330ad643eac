//! One tile of the sweeps: a plane of 16-bit costs for each phase, relaxed a row at a time.
//!
//! Rows are striped: vector `v` of a row's four holds columns `v`, `v + 4` and so on. A column's
//! neighbours are then the same lane of the vectors beside it, and only one needs a shift.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::Halt;
use crate::solver::meter::Meter;
use crate::solver::{Area, Cell, Maze, Move, SolveError};

/// Additions saturate to this. It is also the cost of a wall, which therefore stays unreached.
pub(super) const UNREACHED: u16 = u16::MAX;
const LANES: usize = 32;
const VECTORS: usize = 4;
pub(super) const WIDTH: usize = LANES * VECTORS;
/// Rows swept at a time. Settling these first saves the rows beyond from chasing stale values.
const WINDOW: usize = 20;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([[u16; LANES]; VECTORS]);

type Vectors<S> = [u16x32<S>; VECTORS];

impl Row {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let [a, b, c, d] = &self.0;
        [
            u16x32::from_slice(simd, a),
            u16x32::from_slice(simd, b),
            u16x32::from_slice(simd, c),
            u16x32::from_slice(simd, d),
        ]
    }
}

/// How one phase's plane is computed from the plane before it.
struct Phase {
    /// From a row of costs to the same row of this plane.
    plane: usize,
    /// From there to each row that moves onto it, wrapping, and how far right the move goes.
    sources: Vec<(usize, i32)>,
}

/// The move cycle, as the tiles need it.
pub(super) struct Cycle {
    /// In the order in which to relax them.
    phases: Vec<Phase>,
    /// Whether a row that has changed can gain from being relaxed again.
    feeds_itself: bool,
    /// Whether a cycle of one phase can run left, and right, through a row in one pass.
    runs: [bool; 2],
    dearest: u16,
}

impl Cycle {
    pub fn of(maze: &Maze) -> Self {
        let cycle = maze.move_cycle();
        let previous = |phase: usize| (phase + cycle.len() - 1) % cycle.len();
        let has_level_source =
            |phase: usize| cycle[previous(phase)].iter().any(|step| step.delta().0 == 0);
        // Beginning where only other rows feed in, one round leaves a row with nothing to gain.
        let first = (0..cycle.len()).find(|&phase| !has_level_source(phase));
        let phases = (0..cycle.len()).map(|number| {
            let phase = (first.unwrap_or(0) + number) % cycle.len();
            let sources = cycle[previous(phase)].iter().map(|step| {
                let (down, right) = step.delta();
                (
                    (1 + previous(phase))
                        .wrapping_add_signed(-down as isize * (cycle.len() + 1) as isize),
                    right,
                )
            });
            Phase { plane: 1 + phase, sources: sources.collect() }
        });
        Self {
            phases: phases.collect(),
            feeds_itself: first.is_none(),
            runs: [Move::Left, Move::Right]
                .map(|step| matches!(cycle, [only] if only.contains(step))),
            dearest: maze.terrain().dearest as u16,
        }
    }
}

#[derive(Clone)]
pub(super) struct Tile {
    area: Area,
    /// What a value of zero stands for.
    pub base: u64,
    /// Row by row, the costs and then each phase's values, between two unreached rows.
    rows: Vec<Row>,
    stride: usize,
    goals: Vec<Cell>,
    /// The row by which the tile was entered. Sweeps work outwards from it.
    anchor: usize,
    /// Whether a row's sources have changed. Rows count from 1, with a border.
    stale: Vec<bool>,
    /// Whether a row has changed since the border was last handed on.
    changed: Vec<bool>,
}

impl Tile {
    #[inline(always)]
    pub fn new(
        maze: &Maze,
        area: Area,
        base: u64,
        entry_row: u32,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let (height, stride) = (area.rows as usize, 1 + maze.move_cycle().len());
        let mut rows = meter.filled(Row([[UNREACHED; LANES]; VECTORS]), (height + 2) * stride)?;
        let grid = maze.costs().unwrap_or_default().chunks_exact(maze.columns() as usize);
        let mut line = [UNREACHED; WIDTH];
        for (row, costs) in grid.skip(area.top as usize).take(height).enumerate() {
            for (short, &cost) in line.iter_mut().zip(&costs[area.left as usize..]) {
                *short = cost as u16;
            }
            let striped = &mut rows[(row + 1) * stride].0;
            for lane in 0..LANES {
                for vector in 0..VECTORS {
                    striped[vector][lane] = line[lane * VECTORS + vector];
                }
            }
        }
        let from = |row| maze.goals().partition_point(|goal| goal.row < row);
        let goals = maze.goals()[from(area.top)..from(area.top + area.rows)].iter();
        let goals: Vec<Cell> = goals.copied().filter(|&goal| area.contains(goal)).collect();
        meter.reserve(size_of_val(&goals[..]))?;
        let (anchor, stale, changed) =
            ((entry_row - area.top) as usize, vec![false; height + 2], vec![false; height]);
        Ok(Self { area, base, rows, stride, goals, anchor, stale, changed })
    }

    /// The row, the vector and the lane of a state.
    #[inline(always)]
    fn place(&self, cell: Cell, phase: usize) -> (usize, usize, usize) {
        let (row, column) =
            ((cell.row - self.area.top) as usize, (cell.column - self.area.left) as usize);
        ((row + 1) * self.stride + 1 + phase, column % VECTORS, column / VECTORS % LANES)
    }

    #[inline(always)]
    pub fn cost(&self, cell: Cell, phase: usize) -> Option<u64> {
        let (row, vector, lane) = self.place(cell, phase);
        let value = self.rows[row].0[vector][lane];
        (value != UNREACHED).then(|| self.base + u64::from(value))
    }

    /// Puts the walker on `start`, at no cost. The base must be zero.
    pub fn begin(&mut self, start: Cell, phase: usize) {
        let (row, vector, lane) = self.place(start, phase);
        self.rows[row].0[vector][lane] = 0;
        self.note_change((start.row - self.area.top) as usize);
    }

    fn note_change(&mut self, row: usize) {
        self.stale[row..row + 3].fill(true);
        self.changed[row] = true;
    }

    /// The rows of one `side`, and its part of each. Only a tile of full width has a right side.
    fn border(&self, side: Move) -> (Range<usize>, Range<usize>) {
        let edge = |towards: i32, size: usize| match towards {
            -1 => 0..1,
            1 => size - 1..size,
            _ => 0..size,
        };
        (edge(side.delta().0, self.area.rows as usize), edge(side.delta().1, WIDTH))
    }

    fn planes(&self, row: usize) -> &[Row] {
        &self.rows[(row + 1) * self.stride + 1..(row + 2) * self.stride]
    }

    /// The least cost on one `side`, in the rows that have changed, and its row of the grid.
    #[inline(always)]
    pub fn cheapest_on(&self, side: Move) -> Option<(u64, u32)> {
        let (rows, part) = self.border(side);
        let mut cheapest = (UNREACHED, 0);
        for row in rows.filter(|&row| self.changed[row]) {
            for plane in self.planes(row) {
                let values = &plane.0.as_flattened()[part.clone()];
                cheapest = cheapest
                    .min((values.iter().fold(UNREACHED, |least, &value| least.min(value)), row));
            }
        }
        (cheapest.0 != UNREACHED)
            .then(|| (self.base + u64::from(cheapest.0), self.area.top + cheapest.1 as u32))
    }

    /// Takes the values below `best` from the `side` of `other` that the two tiles share.
    /// Returns whether any was lower than its own.
    #[inline(always)]
    pub fn take_border(
        &mut self,
        other: &Self,
        side: Move,
        only_changed: bool,
        best: Option<u64>,
    ) -> Result<bool, Halt> {
        let ((rows, part), (own_rows, own_part)) =
            (other.border(side), self.border(side.opposite()));
        let (ceiling, unreached) = (other.ceiling(best), i32::from(UNREACHED));
        let rise = (other.base as i64 - self.base as i64).clamp(-1 << 20, 1 << 20) as i32;
        let mut has_changed = false;
        for (row, own_row) in
            rows.zip(own_rows).filter(|&(row, _)| !only_changed || other.changed[row])
        {
            let (mut is_lower, mut is_lost) = (false, false);
            for (phase, plane) in other.planes(row).iter().enumerate() {
                let own = &mut self.rows[(own_row + 1) * self.stride + 1 + phase]
                    .0
                    .as_flattened_mut()[own_part.clone()];
                for (own, &value) in own.iter_mut().zip(&plane.0.as_flattened()[part.clone()]) {
                    // No walk reaches a tile for less than its base, so this is never negative.
                    let offered = if value < ceiling {
                        (i32::from(value) + rise).min(unreached)
                    } else {
                        unreached
                    };
                    is_lower |= offered < i32::from(*own);
                    *own = (*own).min(offered as u16);
                    is_lost |= (value < ceiling) & (*own == UNREACHED);
                }
            }
            if is_lost {
                return Err(Halt::Decline);
            }
            if is_lower {
                self.note_change(own_row);
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    pub fn forget_changes(&mut self) {
        self.changed.fill(false);
    }

    /// Sweeps until no value below `best` changes, and returns the work that it took.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &mut self,
        simd: S,
        cycle: &Cycle,
        best: &mut Option<u64>,
        allowance: usize,
    ) -> Result<usize, Halt> {
        let (height, anchor, phases) = (self.area.rows as usize, self.anchor, cycle.phases.len());
        let farthest = anchor.max(height - 1 - anchor);
        let rows_at = |distance: usize| [anchor + distance, anchor.wrapping_sub(distance)];
        // No row nearer to the anchor than this is stale.
        let (mut near, mut work) = (0, height / 4);
        while near <= farthest {
            if !rows_at(near).iter().any(|&row| row < height && self.stale[row + 1]) {
                near += 1;
                continue;
            }
            let (span, ceiling) = (WINDOW.min(farthest + 1 - near), self.ceiling(*best));
            for visit in 0..2 * span {
                for row in rows_at(near + visit.min(2 * span - 1 - visit)) {
                    if row < height && std::mem::take(&mut self.stale[row + 1]) {
                        work += phases;
                        if self.relax(simd, cycle, row, ceiling) {
                            self.stale[row..row + 3].copy_from_slice(&[
                                true,
                                cycle.feeds_itself,
                                true,
                            ]);
                            self.changed[row] = true;
                        }
                    }
                }
            }
            for &goal in &self.goals {
                *best = (0..phases).filter_map(|phase| self.cost(goal, phase)).chain(*best).min();
            }
            work += (span + self.goals.len() * phases) / 4;
            if work > allowance {
                return Err(Halt::Decline);
            }
            near = near.saturating_sub(2);
        }
        let is_in_range =
            self.ceiling(*best) < UNREACHED || self.highest(simd) < UNREACHED - cycle.dearest;
        if is_in_range { Ok(work) } else { Err(Halt::Decline) }
    }

    /// The value from which changes no longer matter.
    #[inline(always)]
    fn ceiling(&self, best: Option<u64>) -> u16 {
        best.and_then(|best| best.saturating_sub(self.base).try_into().ok()).unwrap_or(UNREACHED)
    }

    /// The highest value that is not unreached, in the rows that have changed.
    #[inline(always)]
    fn highest<S: Simd>(&self, simd: S) -> u16 {
        let mut highest = u16x32::splat(simd, 0);
        for (rows, &changed) in
            self.rows[self.stride..].chunks_exact(self.stride).zip(&self.changed)
        {
            for row in if changed { &rows[1..] } else { &[] } {
                for values in row.load(simd) {
                    // Unreached wraps round to zero.
                    highest = highest.max(values + 1);
                }
            }
        }
        highest.reduce_max().saturating_sub(1)
    }

    /// Relaxes every plane of `row`. Returns whether a value fell, to below `ceiling`.
    #[inline(always)]
    fn relax<S: Simd>(&mut self, simd: S, cycle: &Cycle, row: usize, ceiling: u16) -> bool {
        let (zero, ceiling) = (u16x32::splat(simd, 0), u16x32::splat(simd, ceiling));
        let (first, mut gain) = ((row + 1) * self.stride, zero);
        let costs = self.rows[first].load(simd);
        for phase in &cycle.phases {
            let mut least = [u16x32::splat(simd, UNREACHED); VECTORS];
            for &(offset, right) in &phase.sources {
                let [a, b, c, d] = self.rows[first.wrapping_add(offset)].load(simd);
                match right {
                    0 => lower(&mut least, [a, b, c, d]),
                    1 => lower(&mut least, [d.shift_elements_right::<1>(UNREACHED), a, b, c]),
                    _ => lower(&mut least, [b, c, d, a.shift_elements_left::<1>(UNREACHED)]),
                }
            }
            let target = &mut self.rows[first + phase.plane];
            let (old, mut new) = (target.load(simd), least);
            for vector in 0..VECTORS {
                new[vector] = least[vector].saturating_add(costs[vector]).min(old[vector]);
            }
            if cycle.runs[0] {
                for vector in (1..VECTORS).rev() {
                    new[vector - 1] =
                        new[vector - 1].min(new[vector].saturating_add(costs[vector - 1]));
                }
            }
            if cycle.runs[1] {
                for vector in 1..VECTORS {
                    new[vector] = new[vector].min(new[vector - 1].saturating_add(costs[vector]));
                }
            }
            for vector in 0..VECTORS {
                gain |= old[vector].min(ceiling).saturating_sub(new[vector]);
                new[vector].store_slice(&mut target.0[vector]);
            }
        }
        gain.simd_eq(zero).any_false()
    }
}

#[inline(always)]
fn lower<S: Simd>(least: &mut Vectors<S>, offered: Vectors<S>) {
    for vector in 0..VECTORS {
        least[vector] = least[vector].min(offered[vector]);
    }
}
