//! Vector sweeps: the least cost of a weighted maze without moving walls.
//!
//! Each phase of the move cycle has a plane of 16-bit costs, which begin at [`UNREACHED`]. A whole
//! row is relaxed at once: a cell takes the least of the cells that can move onto it, plus its own
//! cost. A window of rows is swept outwards from the start and back, skipping rows whose sources
//! have not changed, and moves on as the rows nearest the start settle.
//!
//! Additions saturate, so every value below `UNREACHED` is the true cost of some walk. When no
//! value below the best goal's changes any more, that best is the least, since every state on a
//! cheaper route would have been relaxed. A walk may pass over a goal, but then its beginning is a
//! route that is no dearer. Only a cost is returned, so no answer depends on the vector width.

use std::cell::Cell as Shared;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{Attempt, Found};
use crate::solver::meter::Meter;
use crate::solver::{Cell, Maze, MoveSet, SolveError};

/// Also the cost of a wall, which therefore stays unreached.
const UNREACHED: u16 = u16::MAX;
/// Beyond this many states, the planes fall out of the cache and the queue is as fast.
const MAX_STATES: usize = 1 << 20;
/// About how many vectors are relaxed in the time that the queue takes for one state.
const VECTORS_A_STATE: usize = 6;
/// What relaxing a row of one plane costs beside its vectors, in vectors.
const ROW_OVERHEAD: usize = 2;
/// Rows swept at a time. Settling these first saves the rows beyond from chasing stale values.
const WINDOW: usize = 20;
/// Vectors relaxed in one unrolled step. A row is a whole number of these.
const GROUP: usize = 4;

/// Whether the sweeps are exact for `maze`.
pub(super) fn accepts(maze: &Maze) -> bool {
    !maze.has_moving_walls()
        && maze.costs().is_some()
        && maze.terrain().dearest < u32::from(UNREACHED)
        && maze.corner_bound_moves().intersection(maze.all_moves()).is_empty()
        && maze.cell_count().saturating_mul(maze.move_cycle().len()) <= MAX_STATES
}

/// Whether they are also likely to beat the queue.
pub(super) fn suits(maze: &Maze) -> bool {
    accepts(maze)
        && maze.terrain().equal_cost().is_none()
        // A change crosses a row a few columns a sweep, so very wide grids crawl.
        && (8..=512).contains(&maze.columns())
        && likely_cost(maze) < u64::from(UNREACHED)
}

/// A guess at the answer, from the distance and a sample of the costs.
fn likely_cost(maze: &Maze) -> u64 {
    let (start, costs) = (maze.start(), maze.costs().unwrap_or_default());
    let has_diagonals = !maze.all_moves().intersection(MoveSet::DIAGONAL).is_empty();
    let distance = |goal: &Cell| {
        let (down, across) = (goal.row.abs_diff(start.row), goal.column.abs_diff(start.column));
        if has_diagonals { down.max(across) } else { down + across }
    };
    let distance = maze.goals().iter().map(distance).min().unwrap_or(0);
    let sample = costs.iter().step_by(costs.len() / 61 + 1).map(|&cost| cost.max(0) as u64);
    let mean = sample.clone().sum::<u64>() / sample.len().max(1) as u64;
    // A good route picks cells somewhat cheaper than the mean.
    u64::from(distance) * mean * 7 / 8
}

pub(super) fn search(maze: &Maze, level: Level, meter: &mut Meter) -> Result<Attempt, SolveError> {
    match dispatch!(level, simd => sweep(simd, maze, meter)) {
        Err(SolveError::SearchTooLarge) => Ok(Attempt::Declined),
        result => result,
    }
}

/// How one phase's plane is computed from the plane before it.
struct Phase {
    /// From a row's first vector of costs to its first vector in this plane.
    plane: usize,
    /// From there to the vectors that move onto it, wrapping. Spare entries repeat the first.
    sources: [usize; 9],
    source_count: usize,
    /// Whether a move onto this plane can come from the same row.
    has_level_source: bool,
    /// Whether a move from this plane changes column.
    leads_sideways: bool,
}

/// Row by row, the costs and then each phase's values.
///
/// Rows are striped: with `width` vectors to a row, vector `v` holds columns `v`, `v + width` and
/// so on. A column's neighbours are then the same lane of the vectors beside it, and no load
/// straddles a recent store. One more vector at either end holds the far end, shifted by a lane.
struct Planes<S: Simd> {
    vectors: Vec<S::u16s>,
    width: usize,
    /// Vectors from a row to the next.
    stride: usize,
}

impl<S: Simd> Planes<S> {
    #[inline(always)]
    fn new(simd: S, maze: &Maze, meter: &mut Meter) -> Result<Self, SolveError> {
        let (rows, columns) = (maze.rows() as usize, maze.columns() as usize);
        let width = columns.div_ceil(S::u16s::LEN).next_multiple_of(GROUP);
        let stride = width + maze.move_cycle().len() * (width + 2);
        let mut vectors = meter.filled(S::u16s::splat(simd, UNREACHED), (rows + 2) * stride)?;
        let cost_rows = maze.costs().unwrap_or_default().chunks_exact(columns);
        for (row, costs) in vectors[stride..].chunks_exact_mut(stride).zip(cost_rows) {
            for (group, vectors) in row[..width].as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                let lanes = costs.get(group * GROUP..).unwrap_or_default().chunks(width);
                for (lane, costs) in lanes.enumerate().take(S::u16s::LEN) {
                    for (vector, &cost) in vectors.iter_mut().zip(costs) {
                        vector.as_mut_slice()[lane] = cost as u16;
                    }
                }
            }
        }
        Ok(Self { vectors, width, stride })
    }

    fn plane(&self, phase: usize) -> usize {
        self.width + phase * (self.width + 2) + 1
    }

    #[inline(always)]
    fn value(&mut self, phase: usize, cell: Cell) -> &mut u16 {
        let (row, column) = (cell.row as usize, cell.column as usize);
        let vector = (row + 1) * self.stride + self.plane(phase) + column % self.width;
        &mut self.vectors[vector].as_mut_slice()[column / self.width]
    }

    /// In the order in which to relax them.
    fn phases(&self, maze: &Maze) -> Vec<Phase> {
        let cycle = maze.move_cycle();
        let phases = (0..cycle.len()).map(|phase| {
            let previous = (phase + cycle.len() - 1) % cycle.len();
            let to_previous = self.plane(previous).wrapping_sub(self.plane(phase));
            let offsets = cycle[previous].iter().map(|step| {
                let (down, right) = step.opposite().delta();
                to_previous
                    .wrapping_add_signed(down as isize * self.stride as isize + right as isize)
            });
            let mut sources = [0; 9];
            sources
                .iter_mut()
                .zip(offsets.clone().cycle())
                .for_each(|(slot, offset)| *slot = offset);
            Phase {
                plane: self.plane(phase),
                sources,
                source_count: offsets.count(),
                has_level_source: cycle[previous].iter().any(|step| step.delta().0 == 0),
                leads_sideways: cycle[phase].iter().any(|step| step.delta().1 != 0),
            }
        });
        let mut phases: Vec<Phase> = phases.collect();
        // Beginning where only other rows feed in, one round leaves a row with nothing to gain.
        let first = phases.iter().position(|phase| !phase.has_level_source).unwrap_or(0);
        phases.rotate_left(first);
        phases
    }

    /// Relaxes every plane of `row`. Returns whether a value fell, to below `best`.
    #[inline(always)]
    fn relax(&mut self, simd: S, phases: &[Phase], row: usize, best: u16) -> bool {
        let (zero, best) = (S::u16s::splat(simd, 0), S::u16s::splat(simd, best));
        let vectors = Shared::from_mut(self.vectors.as_mut_slice()).as_slice_of_cells();
        let (first, mut gain) = ((row + 1) * self.stride, zero);
        let costs = &vectors[first..first + self.width];
        for phase in phases {
            let at = first + phase.plane;
            gain = match phase.source_count {
                ..=2 => relax_plane::<S, 2>(vectors, at, phase, costs, [gain, best]),
                3..=4 => relax_plane::<S, 4>(vectors, at, phase, costs, [gain, best]),
                _ => relax_plane::<S, 9>(vectors, at, phase, costs, [gain, best]),
            };
            if phase.leads_sideways {
                wrap_ends::<S>(&vectors[at - 1..at + costs.len() + 1]);
            }
        }
        gain.simd_eq(zero).any_false()
    }

    /// Whether no addition can have saturated, so that unreached means unreachable.
    #[inline(always)]
    fn stayed_in_range(&self, maze: &Maze) -> bool {
        // Unreached wraps round to zero.
        let mut highest = self.vectors[0] & 0;
        for row in self.vectors.chunks_exact(self.stride) {
            for &values in &row[self.width..] {
                highest = highest.max(values + 1);
            }
        }
        u32::from(highest.reduce_max()) + maze.terrain().dearest <= u32::from(UNREACHED)
    }
}

/// Relaxes the row that begins `at`. Leaves `gain` as it is unless a value fell, to below `best`.
#[inline(always)]
fn relax_plane<S: Simd, const SOURCES: usize>(
    vectors: &[Shared<S::u16s>],
    at: usize,
    phase: &Phase,
    costs: &[Shared<S::u16s>],
    [mut gain, best]: [S::u16s; 2],
) -> S::u16s {
    for (group, costs) in costs.as_chunks::<GROUP>().0.iter().enumerate() {
        let at = at + group * GROUP;
        let mut least = [best | UNREACHED; GROUP];
        for &offset in &phase.sources[..SOURCES] {
            let from = at.wrapping_add(offset) as u32 as usize;
            for (least, source) in least.iter_mut().zip(&vectors[from..from + GROUP]) {
                *least = least.min(source.get());
            }
        }
        for ((target, least), cost) in vectors[at..at + GROUP].iter().zip(least).zip(costs) {
            let (offered, old) = (least.saturating_add(cost.get()), target.get());
            gain |= old.min(best).saturating_sub(offered);
            target.set(old.min(offered));
        }
    }
    gain
}

/// Brings up to date the two outer vectors of a striped row.
#[inline(always)]
fn wrap_ends<S: Simd>(row: &[Shared<S::u16s>]) {
    if let ([before, first, ..], [.., last, after]) = (row, row) {
        before.set(last.get().shift_elements_right::<1>(UNREACHED));
        after.set(first.get().shift_elements_left::<1>(UNREACHED));
    }
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, maze: &Maze, meter: &mut Meter) -> Result<Attempt, SolveError> {
    let rows = maze.rows() as usize;
    let mut planes = Planes::new(simd, maze, meter)?;
    let phases = planes.phases(maze);
    let feeds_itself = phases[0].has_level_source;
    let row_work = phases.len() * (planes.width + ROW_OVERHEAD);

    let (start, first_phase) = (maze.start(), maze.phase_at(maze.start_tick().into()));
    let start_row = start.row as usize;
    *planes.value(first_phase, start) = 0;
    let before = (start_row + 1) * planes.stride + planes.plane(first_phase) - 1;
    let first_row = &mut planes.vectors[before..before + planes.width + 2];
    wrap_ends::<S>(Shared::from_mut(first_row).as_slice_of_cells());
    // Whether a row's sources have changed. Rows count from 1, with a border.
    let mut stale = meter.filled(false, rows + 2)?;
    stale[start_row..start_row + 3].fill(true);

    // About half of what the queue would spend on the whole maze.
    let mut allowance = 4096 + maze.cell_count() * phases.len() * VECTORS_A_STATE / 2;
    let mut best = UNREACHED;
    // No row nearer to the start's than this is stale.
    let mut near = 0;
    let farthest = start_row.max(rows - 1 - start_row);
    let rows_at = |distance: usize| [start_row + distance, start_row.wrapping_sub(distance)];
    while near <= farthest {
        if !rows_at(near).iter().any(|&row| row < rows && stale[row + 1]) {
            near += 1;
            continue;
        }
        let span = WINDOW.min(farthest + 1 - near);
        let mut work = span + maze.goals().len() * phases.len();
        for visit in 0..2 * span {
            let distance = near + visit.min(2 * span - 1 - visit);
            for row in rows_at(distance) {
                if row < rows && std::mem::take(&mut stale[row + 1]) {
                    work += row_work;
                    if planes.relax(simd, &phases, row, best) {
                        stale[row..row + 3].copy_from_slice(&[true, feeds_itself, true]);
                    }
                }
            }
        }
        for &goal in maze.goals() {
            for phase in 0..phases.len() {
                best = best.min(*planes.value(phase, goal));
            }
        }
        meter.spend(work / VECTORS_A_STATE)?;
        let Some(left) = allowance.checked_sub(work) else { return Ok(Attempt::Declined) };
        (allowance, near) = (left, near.saturating_sub(2));
    }
    Ok(match best {
        UNREACHED if planes.stayed_in_range(maze) => Attempt::Answered(None),
        UNREACHED => Attempt::Declined,
        cost => Attempt::Answered(Some(Found { cost: cost.into(), moves: Vec::new() })),
    })
}
