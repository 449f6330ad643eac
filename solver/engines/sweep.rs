//! Vector sweeps: the least cost of a weighted maze without moving walls.
//!
//! Each phase of the move cycle has a plane of 16-bit costs, which begin at [`UNREACHED`]. A whole
//! row is relaxed at once: a cell takes the least of the cells that can move onto it, plus its own
//! cost. Sweeps go down and up by turns, visiting only the rows whose sources have changed.
//!
//! Additions saturate, so every value below `UNREACHED` is the true cost of some walk. When no
//! value below the best goal's changes any more, that best is the least, since every state on a
//! cheaper route would have been relaxed. A walk may pass over a goal, but then its beginning is a
//! route that is no dearer. Only a cost is returned, so no answer depends on the vector width.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{Attempt, Found};
use crate::solver::meter::Meter;
use crate::solver::{Cell, Maze, MoveSet, SolveError};

/// Also the cost of a wall, which therefore stays unreached.
const UNREACHED: u16 = u16::MAX;
/// Beyond this many states, the planes fall out of the cache and the queue is as fast.
const MAX_STATES: usize = 1 << 20;
/// About how many cells are relaxed in the time that the queue takes for one state.
const CELLS_A_STATE: usize = 128;
/// What a visit to a row costs beside its cells, in cells.
const ROW_OVERHEAD: usize = 96;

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
        && maze.columns() >= 8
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
    /// From a state to each state that moves onto it, wrapping. Spare entries repeat the first.
    sources: [usize; 9],
    source_count: usize,
    next: usize,
    /// Whether this phase's moves lead to the row above, the same row and the row below.
    leads_to: [bool; 3],
}

struct Planes {
    /// The costs, then a plane for each phase. Each has a border of unreached cells.
    values: Vec<u16>,
    /// Where the costs begin, so that every row is aligned for the vectors.
    base: usize,
    stride: usize,
    plane: usize,
}

impl Planes {
    #[inline(always)]
    fn new(maze: &Maze, lanes: usize, meter: &mut Meter) -> Result<Self, SolveError> {
        let (rows, columns) = (maze.rows() as usize, maze.columns() as usize);
        let stride = (columns + 1).next_multiple_of(lanes);
        let plane = (rows + 1) * stride;
        let length = (maze.move_cycle().len() + 1) * plane + stride + 2 * lanes;
        let mut values = meter.filled(UNREACHED, length)?;
        let base = values.as_ptr().align_offset(lanes * size_of::<u16>()) % lanes;
        let cost_rows = maze.costs().unwrap_or_default().chunks_exact(columns);
        for (row, costs) in values[base..].chunks_exact_mut(stride).zip(cost_rows) {
            for (value, &cost) in row.iter_mut().zip(costs) {
                *value = cost as u16;
            }
        }
        Ok(Self { values, base, stride, plane })
    }

    #[inline(always)]
    fn index(&self, phase: usize, cell: Cell) -> usize {
        let within = cell.row as usize * self.stride + cell.column as usize;
        self.base + (phase + 1) * self.plane + within
    }

    fn phases(&self, maze: &Maze) -> Vec<Phase> {
        let cycle = maze.move_cycle();
        let phases = (0..cycle.len()).map(|phase| {
            let previous = (phase + cycle.len() - 1) % cycle.len();
            let to_previous = previous.wrapping_sub(phase).wrapping_mul(self.plane);
            let offsets = cycle[previous].iter().map(|step| {
                let (down, right) = step.delta();
                to_previous
                    .wrapping_add_signed(-(down as isize * self.stride as isize + right as isize))
            });
            let mut sources = [0; 9];
            sources
                .iter_mut()
                .zip(offsets.clone().cycle())
                .for_each(|(slot, offset)| *slot = offset);
            Phase {
                sources,
                source_count: offsets.count(),
                next: (phase + 1) % cycle.len(),
                leads_to: [-1, 0, 1]
                    .map(|down| cycle[phase].iter().any(|step| step.delta().0 == down)),
            }
        });
        phases.collect()
    }

    /// Relaxes one row of one plane. Returns whether a value fell, to below `best`.
    #[inline(always)]
    fn relax<S: Simd, const SOURCES: usize>(
        &mut self,
        simd: S,
        (phase, row): (usize, usize),
        sources: &[usize; 9],
        best: u16,
    ) -> bool {
        let lanes = S::u16s::LEN;
        let costs = self.base + row * self.stride;
        let targets = costs + (phase + 1) * self.plane;
        let (values, best) = (self.values.as_mut_slice(), S::u16s::splat(simd, best));
        let mut gain = S::u16s::splat(simd, 0);
        let mut column = 0;
        while column < self.stride {
            let target = targets + column;
            let mut least = load(simd, values, target.wrapping_add(sources[0]));
            for &source in &sources[1..SOURCES] {
                least = least.min(load(simd, values, target.wrapping_add(source)));
            }
            let offered = least.saturating_add(load(simd, values, costs + column));
            let old = load(simd, values, target);
            gain |= old.min(best).saturating_sub(offered);
            old.min(offered).store_slice(&mut values[target..target + lanes]);
            column += lanes;
        }
        gain.simd_eq(S::u16s::splat(simd, 0)).any_false()
    }

    /// Whether no addition can have saturated, so that unreached means unreachable.
    fn stayed_in_range(&self, maze: &Maze) -> bool {
        let reached =
            self.values[self.base + self.plane..].iter().map(|value| value.wrapping_add(1));
        u32::from(reached.max().unwrap_or(0)) + maze.terrain().dearest <= u32::from(UNREACHED)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[u16], index: usize) -> S::u16s {
    S::u16s::from_slice(simd, &values[index..index + S::u16s::LEN])
}

/// Which rows of which planes have sources that changed. Rows count from 1, with a border.
struct Stale {
    flags: Vec<bool>,
    phases: usize,
}

impl Stale {
    /// Notes that `row` of `phase` has changed.
    #[inline(always)]
    fn spread(&mut self, phase: &Phase, row: usize) {
        for (above, leads) in phase.leads_to.into_iter().enumerate() {
            self.flags[(row + above) * self.phases + phase.next] |= leads;
        }
    }

    #[inline(always)]
    fn take(&mut self, phase: usize, row: usize) -> bool {
        std::mem::take(&mut self.flags[(row + 1) * self.phases + phase])
    }
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, maze: &Maze, meter: &mut Meter) -> Result<Attempt, SolveError> {
    let rows = maze.rows() as usize;
    let mut planes = Planes::new(maze, S::u16s::LEN, meter)?;
    let phases = planes.phases(maze);
    let mut stale =
        Stale { flags: meter.filled(false, (rows + 2) * phases.len())?, phases: phases.len() };

    let (start, first_phase) = (maze.start(), maze.phase_at(maze.start_tick().into()));
    let origin = planes.index(first_phase, start);
    planes.values[origin] = 0;
    stale.spread(&phases[first_phase], start.row as usize);

    // Half of what the queue would spend on the whole maze.
    let mut allowance = 4096 + maze.cell_count() * phases.len() * CELLS_A_STATE / 2;
    let mut best = UNREACHED;
    // The rows that changed in the last sweep. Only they and their neighbours can be stale.
    let (mut top, mut bottom) = (start.row as usize, start.row as usize);
    let mut downwards = start.row < maze.rows() / 2;
    while top <= bottom {
        let (above, below) = (top.saturating_sub(1), (bottom + 1).min(rows - 1));
        let (mut row, mut last) = if downwards { (above, below) } else { (below, above) };
        let mut work = maze.goals().len() * phases.len() * 8;
        (top, bottom) = (usize::MAX, 0);
        loop {
            let mut changed = false;
            // Twice round the cycle, so that a change in the last phase reaches the first.
            for _ in 0..2 {
                for (number, phase) in phases.iter().enumerate() {
                    if !stale.take(number, row) {
                        continue;
                    }
                    work += planes.stride + ROW_OVERHEAD;
                    let at = (number, row);
                    let fell = match phase.source_count {
                        ..=2 => planes.relax::<S, 2>(simd, at, &phase.sources, best),
                        3..=4 => planes.relax::<S, 4>(simd, at, &phase.sources, best),
                        _ => planes.relax::<S, 9>(simd, at, &phase.sources, best),
                    };
                    if fell {
                        stale.spread(phase, row);
                        changed = true;
                    }
                }
            }
            work += 16 * phases.len();
            if changed {
                (top, bottom) = (top.min(row), bottom.max(row));
                if row == last {
                    last = if downwards { (row + 1).min(rows - 1) } else { row.saturating_sub(1) };
                }
            }
            if row == last {
                break;
            }
            row = if downwards { row + 1 } else { row - 1 };
        }
        for &goal in maze.goals() {
            for phase in 0..phases.len() {
                best = best.min(planes.values[planes.index(phase, goal)]);
            }
        }
        meter.spend(work / CELLS_A_STATE)?;
        let Some(left) = allowance.checked_sub(work) else { return Ok(Attempt::Declined) };
        (allowance, downwards) = (left, !downwards);
    }
    Ok(match best {
        UNREACHED if planes.stayed_in_range(maze) => Attempt::Answered(None),
        UNREACHED => Attempt::Declined,
        cost => Attempt::Answered(Some(Found { cost: cost.into(), moves: Vec::new() })),
    })
}
