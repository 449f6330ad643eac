//! One block of the sweeps: a plane of 16-bit costs for each phase, relaxed a row at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::row::{ANY, Cycle, IMPACT, ONE_PHASE, Row, UNREACHED, VECTOR_LENGTH, VECTORS, WIDTH};
use crate::solver::model::{Area, Cell, Maze, Move};
use crate::solver::search::{Meter, Result, SolveError};

/// Rows swept at a time. Settling these first saves the rows beyond from chasing stale values.
const WINDOW: usize = 20;

/// Why the sweeps end without their costs.
#[derive(Debug, thiserror::Error)]
pub(super) enum GiveUp {
    #[error("a block's costs do not fit, or Dijkstra's search would be faster")]
    Decline,
    #[error(transparent)]
    Error(#[from] SolveError),
}

#[derive(Clone)]
pub(super) struct Block {
    /// At most `WIDTH` cells each way.
    pub area: Area,
    /// What a value of zero stands for.
    pub base: u64,
    /// Row by row, the costs and then each phase's values, between two unreached rows.
    rows: Vec<Row>,
    stride: usize,
    goals: Vec<Cell>,
    /// The row by which the block was entered. Sweeps work outwards from it.
    anchor: usize,
    /// Whether a row's sources have changed. Rows count from 1, with a border.
    stale: [bool; WIDTH + 2],
    /// Whether a row has changed since the border was last handed on.
    changed: [bool; WIDTH],
    /// A bit for each element of a row that has a free cell, or lies beside one. A change elsewhere
    /// in the next row cannot reach it, which spares most rows of wall. Rows count as in `stale`.
    exposed: [u32; WIDTH + 2],
}

impl Block {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        maze: &Maze,
        goals: &[Cell],
        area: Area,
        base: u64,
        entry_row: u32,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (height, stride) = (area.rows as usize, 1 + maze.move_cycle().len());
        let mut rows =
            meter.filled(Row([[UNREACHED; VECTOR_LENGTH]; VECTORS]), (height + 2) * stride)?;
        let grid = maze.map().costs().unwrap_or_default().chunks_exact(maze.columns() as usize);
        let (mut line, mut exposed) = ([UNREACHED; WIDTH], [u32::MAX; WIDTH + 2]);
        for (row, costs) in grid.skip(area.top as usize).take(height).enumerate() {
            for (short, &cost) in line.iter_mut().zip(&costs[area.left as usize..]) {
                *short = cost as u16;
            }
            let striped = &mut rows[(row + 1) * stride].0;
            for element in 0..VECTOR_LENGTH {
                for vector in 0..VECTORS {
                    striped[vector][element] = line[element * VECTORS + vector];
                }
            }
            let [a, b, c, d] = rows[(row + 1) * stride].load(simd);
            let walls = (a & b & c & d).simd_eq(u16x32::splat(simd, UNREACHED));
            let free = !walls.to_bitmask() as u32;
            exposed[row + 1] = free | free << 1 | free >> 1;
        }
        let from = |row| goals.partition_point(|goal| goal.row < row);
        let goals = goals[from(area.top)..from(area.top + area.rows)].iter();
        let goals: Vec<Cell> = goals.copied().filter(|&goal| area.contains(goal)).collect();
        meter.reserve(size_of::<Self>() + size_of_val(&goals[..]))?;
        let (anchor, stale, changed) =
            ((entry_row - area.top) as usize, [false; WIDTH + 2], [false; WIDTH]);
        Ok(Self { area, base, rows, stride, goals, anchor, stale, changed, exposed })
    }

    /// With its costs, and no cell reached. It must have settled.
    #[inline(always)]
    pub fn reopened(mut self, base: u64, entry_row: u32) -> Self {
        for rows in self.rows.chunks_exact_mut(self.stride) {
            rows[1..].fill(Row([[UNREACHED; VECTOR_LENGTH]; VECTORS]));
        }
        Self { base, anchor: (entry_row - self.area.top) as usize, ..self }
    }

    /// The row, the vector and the element of a state.
    #[inline(always)]
    fn place(&self, cell: Cell, phase: usize) -> (usize, usize, usize) {
        let (row, column) =
            ((cell.row - self.area.top) as usize, (cell.column - self.area.left) as usize);
        ((row + 1) * self.stride + 1 + phase, column % VECTORS, column / VECTORS % VECTOR_LENGTH)
    }

    #[inline(always)]
    pub fn cost(&self, cell: Cell, phase: usize) -> Option<u64> {
        let (row, vector, element) = self.place(cell, phase);
        let value = self.rows[row].0[vector][element];
        (value != UNREACHED).then(|| self.base + u64::from(value))
    }

    /// Adds to `costs` the least cost of each cell in a `row` of the grid, or `u64::MAX`.
    #[inline(always)]
    pub fn append_row(&self, row: u32, costs: &mut Vec<u64>) {
        let mut line = [UNREACHED; WIDTH];
        for plane in self.planes((row - self.area.top) as usize) {
            for element in 0..VECTOR_LENGTH {
                for vector in 0..VECTORS {
                    let least = &mut line[element * VECTORS + vector];
                    *least = plane.0[vector][element].min(*least);
                }
            }
        }
        let base = self.base;
        let cost =
            |&value: &u16| if value == UNREACHED { u64::MAX } else { base + u64::from(value) };
        costs.extend(line[..self.area.columns as usize].iter().map(cost));
    }

    /// Puts the walker on `start`, at no cost. The base must be zero.
    pub fn begin(&mut self, start: Cell, phase: usize) {
        let (row, vector, element) = self.place(start, phase);
        self.rows[row].0[vector][element] = 0;
        self.note_change((start.row - self.area.top) as usize);
    }

    #[inline(always)]
    fn note_change(&mut self, row: usize) {
        self.stale[row..row + 3].fill(true);
        self.changed[row] = true;
    }

    /// The rows of one `side`, and its part of each. Only a block of full width has a right side.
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

    /// Takes the values below `best` from the `side` of `other` that the two blocks share.
    /// Returns whether any was lower than its own.
    #[inline(always)]
    pub fn take_border(
        &mut self,
        other: &Self,
        side: Move,
        only_changed: bool,
        best: Option<u64>,
    ) -> Result<bool, GiveUp> {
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
                let Row(own) = &mut self.rows[(own_row + 1) * self.stride + 1 + phase];
                let own = &mut own.as_flattened_mut()[own_part.clone()];
                for (own, &value) in own.iter_mut().zip(&plane.0.as_flattened()[part.clone()]) {
                    // No walk reaches a block for less than its base, so this is never negative.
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
                return Err(GiveUp::Decline);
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
    ) -> Result<usize, GiveUp> {
        let (height, anchor, phases) = (self.area.rows as usize, self.anchor, self.stride - 1);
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
            let below = (anchor + near).min(height)..(anchor + near + span).min(height);
            let above = (anchor + 1).saturating_sub(near + span)..(anchor + 1).saturating_sub(near);
            // Away from the anchor, and back.
            for (rows, upwards) in
                [(&below, false), (&above, true), (&above, false), (&below, true)]
            {
                let relaxed = match cycle.kind {
                    ONE_PHASE => self.sweep::<S, ONE_PHASE>(simd, cycle, rows, upwards, ceiling),
                    IMPACT => self.sweep::<S, IMPACT>(simd, cycle, rows, upwards, ceiling),
                    _ => self.sweep::<S, ANY>(simd, cycle, rows, upwards, ceiling),
                };
                work += phases * relaxed;
            }
            for &goal in &self.goals {
                *best = (0..phases).filter_map(|phase| self.cost(goal, phase)).chain(*best).min();
            }
            work += (span + self.goals.len() * phases) / 4;
            if work > allowance {
                return Err(GiveUp::Decline);
            }
            near = near.saturating_sub(2);
        }
        let is_in_range =
            self.ceiling(*best) < UNREACHED || self.highest(simd) < UNREACHED - cycle.dearest;
        if is_in_range { Ok(work) } else { Err(GiveUp::Decline) }
    }

    /// Relaxes the stale ones among `rows`, and returns how many there were.
    #[inline(always)]
    fn sweep<S: Simd, const KIND: u8>(
        &mut self,
        simd: S,
        cycle: &Cycle,
        rows: &Range<usize>,
        upwards: bool,
        ceiling: u16,
    ) -> usize {
        let mut relaxed = 0;
        for passed in 0..rows.len() {
            let row = if upwards { rows.end - 1 - passed } else { rows.start + passed };
            if self.stale[row + 1] {
                let fallen = cycle.relax::<S, KIND>(simd, &mut self.rows, row, ceiling);
                if fallen != 0 {
                    self.stale[row] |= fallen & self.exposed[row] != 0;
                    self.stale[row + 2] |= fallen & self.exposed[row + 2] != 0;
                    self.changed[row] = true;
                }
                self.stale[row + 1] = fallen != 0 && cycle.feeds_itself;
                relaxed += 1;
            }
        }
        relaxed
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
}
