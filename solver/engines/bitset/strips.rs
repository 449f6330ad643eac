//! The frontier of a grid of any size, in strips 64 columns wide.
//!
//! A strip's rows lie one after another, so a vertical move is an offset, a sideways move is a
//! shift with a carry from the next strip, and every inner loop runs down the rows in vectors.

use std::ops::Range;

use super::frontier::{Frontier, step_back};
use super::history::History;
use super::horizon::Horizon;
use super::plane::{Plane, ROWS_AT_ONCE, StripGrid};
use crate::solver::model::{Cell, Maze, Move, MoveSet, Obstacle, Placement, STRIP, bit_range};
use crate::solver::search::{Meter, Result};

/// Ticks between two comparisons with Dijkstra's search.
const AUDIT_TICKS: u64 = 32;
/// About how many words are advanced in the time that the queue takes for one state in pages.
const WORDS_PER_STATE: usize = 32;
/// Words that may be spent before the comparison counts.
const HEAD_START: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Plan {
    pub horizon: Option<Horizon>,
    /// One frontier in this many is kept for the route, and the trace works out the rest again.
    pub frame_interval: usize,
}

impl Plan {
    /// Keeps about 2 KiB a tick.
    pub fn new(maze: &Maze, horizon: Option<Horizon>) -> Self {
        let grid = StripGrid::of(maze);
        let words = horizon.map_or(grid.rows * grid.strips, Horizon::words);
        Self { horizon, frame_interval: (words / 256).clamp(1, 32) }
    }
}

pub(super) struct Strips<'a> {
    maze: &'a Maze,
    grid: StripGrid,
    horizon: Option<Horizon>,
    frontier: Plane,
    /// The frontier before, to be overwritten by the one after.
    spare: Plane,
    /// Cells that are no fixed wall.
    free: Vec<u64>,
    /// Empty until the first sifting.
    sifted: Vec<u64>,
    /// The word and bit of each goal.
    goals: Vec<(usize, u64)>,
    /// The walls that stop every move of this tick.
    blocking: Vec<Placement<'a>>,
    /// The walls that stop only some.
    oncoming: Vec<(MoveSet, Placement<'a>)>,
    /// One strip's worth of words, twice.
    scratch: Vec<u64>,
    history: History,
    frame_interval: usize,
    /// What Dijkstra's search would have spent by now, less what this has, in words.
    lead: isize,
}

impl<'a> Strips<'a> {
    pub fn new(maze: &'a Maze, plan: Plan, meter: &mut Meter) -> Result<Self> {
        let Plan { horizon, frame_interval } = plan;
        let grid = StripGrid::of(maze);
        let mut frontier = Plane::empty(grid, meter)?;
        let start = maze.start();
        frontier.fill(start.column as usize / STRIP, start.row as usize, &[grid.locate(start).1]);
        meter.reserve(maze.goals().len() * size_of::<(usize, u64)>())?;
        Ok(Self {
            maze,
            grid,
            horizon,
            frontier,
            spare: Plane::empty(grid, meter)?,
            free: free_cells(maze, grid, meter)?,
            sifted: Vec::new(),
            goals: maze.goals().iter().map(|&goal| grid.locate(goal)).collect(),
            blocking: Vec::new(),
            oncoming: Vec::new(),
            scratch: meter.filled(0, 2 * grid.stride)?,
            history: History::new(grid.strips),
            frame_interval,
            lead: HEAD_START as isize,
        })
    }

    /// Makes every legal move of `tick`, and returns the work in words.
    #[inline(always)]
    fn make_moves(&mut self, tick: u64, meter: &mut Meter) -> Result<usize> {
        let maze = self.maze;
        let mut guarded = maze.map().corner_bound_moves();
        self.blocking.clear();
        self.oncoming.clear();
        for group in maze.wall_groups() {
            group.for_each_obstacle(
                tick,
                maze.turn_order(),
                #[inline(always)]
                |Obstacle { walls, bars, .. }| {
                    if bars == MoveSet::ALL_NINE {
                        self.blocking.push(walls);
                    } else {
                        guarded = guarded.union(bars);
                        self.oncoming.push((bars, walls));
                    }
                },
            );
        }

        let moves = maze.moves_at(tick);
        let (plain, guarded) = (moves.without(guarded), moves.intersection(guarded));
        let stamps = self.blocking.len() + self.oncoming.len();
        let mut total = 0;
        for strip in 0..self.grid.strips {
            let (mut rows, stale) =
                (self.frontier.reach(strip), self.spare.extents[strip].rows.clone());
            if rows.is_empty() && stale.is_empty() {
                continue;
            }
            if let Some(horizon) = self.horizon {
                rows = horizon.clip(tick + 1, strip, rows);
            }
            if !stale.is_empty() && (stale.start < rows.start || stale.end > rows.end) {
                let occupied = self.spare.occupied(strip);
                self.spare.words[occupied].fill(0);
            }
            let mut work = 2;
            let mut columns = 0;
            if !rows.is_empty() {
                columns = self.advance_strip(strip, rows.clone(), plain, guarded);
                work += rows.len() + stamps * (4 + rows.len() / 8);
            }
            self.spare.fit(strip, rows, columns);
            meter.spend(work / 8)?;
            total += work;
        }
        std::mem::swap(&mut self.frontier, &mut self.spare);
        let overhead = maze.wall_groups().len() + self.grid.strips + self.goals.len();
        meter.spend(1 + overhead / 4)?;
        Ok(total + overhead)
    }

    /// Writes the next frontier for `rows` of `strip`, and returns the columns that it is in.
    #[inline(always)]
    fn advance_strip(
        &mut self,
        strip: usize,
        rows: Range<usize>,
        plain: MoveSet,
        guarded: MoveSet,
    ) -> u64 {
        let grid = self.grid;
        let (first, length) =
            (grid.index(strip, rows.start), rows.len().next_multiple_of(ROWS_AT_ONCE));
        let (closed, barred) = self.scratch.split_at_mut(grid.stride);
        let (closed, barred) = (&mut closed[..length], &mut barred[..length]);
        for (closed, free) in closed.iter_mut().zip(&self.free[first..][..length]) {
            *closed = !free;
        }
        // The rest of the last run lies outside the extent, where nothing would clear it again.
        closed[rows.len()..].fill(u64::MAX);
        for walls in &self.blocking {
            walls.stamp(strip, rows.start, closed);
        }

        let (frontier, next) = (&self.frontier.words, &mut self.spare.words[first..][..length]);
        let beside = |index: usize| &frontier[index - 1..][..length + 2];
        let around = [beside(first - grid.stride), beside(first), beside(first + grid.stride)];
        let mut columns = spread(around, plain, closed, next);

        for step in guarded.iter() {
            barred.copy_from_slice(closed);
            for (_, walls) in self.oncoming.iter().filter(|(steps, _)| steps.contains(step)) {
                walls.stamp(strip, rows.start, barred);
            }
            let rule = self.maze.corner_rule();
            let sides = rule.sides(step);
            for (row, (next, barred)) in next[..rows.len()].iter_mut().zip(&*barred).enumerate() {
                let mut reached = grid.shifted(frontier, first + row, step) & !barred;
                // From either side of a diagonal move, the other side's move leads to its end.
                if let Some(sides) = sides {
                    reached &= rule
                        .lets_pass(sides.map(|side| grid.shifted(&self.free, first + row, side)));
                }
                *next |= reached;
                columns |= reached;
            }
        }
        columns
    }
}

/// Makes all of `moves` at once. `around` is the strip and its two neighbours, with a row to spare
/// above and below. Returns the columns reached.
#[inline(always)]
fn spread(around: [&[u64]; 3], moves: MoveSet, closed: &[u64], next: &mut [u64]) -> u64 {
    let mask = |step| if moves.contains(step) { u64::MAX } else { 0 };
    let vertical = [mask(Move::Down), mask(Move::Stay), mask(Move::Up)];
    let rightward = [mask(Move::DownRight), mask(Move::Right), mask(Move::UpRight)];
    let leftward = [mask(Move::DownLeft), mask(Move::Left), mask(Move::UpLeft)];
    let mut columns = [0; ROWS_AT_ONCE];
    let runs =
        next.as_chunks_mut::<ROWS_AT_ONCE>().0.iter_mut().zip(closed.as_chunks::<ROWS_AT_ONCE>().0);
    for (run, (next, closed)) in runs.enumerate() {
        let [left, middle, right] =
            around.map(|words| &words[run * ROWS_AT_ONCE..][..ROWS_AT_ONCE + 2]);
        let mut reached = [0; ROWS_AT_ONCE];
        for row in 0..ROWS_AT_ONCE {
            let gather = |words: &[u64], masks: [u64; 3]| {
                words[row] & masks[0] | words[row + 1] & masks[1] | words[row + 2] & masks[2]
            };
            let from_left = gather(middle, rightward) << 1 | gather(left, rightward) >> 63;
            let from_right = gather(middle, leftward) >> 1 | gather(right, leftward) << 63;
            reached[row] = (gather(middle, vertical) | from_left | from_right) & !closed[row];
            columns[row] |= reached[row];
        }
        *next = reached;
    }
    columns.into_iter().fold(0, |all, columns| all | columns)
}

fn free_cells(maze: &Maze, grid: StripGrid, meter: &mut Meter) -> Result<Vec<u64>> {
    let mut free = meter.filled(0, grid.length())?;
    let columns = maze.columns() as usize;
    let costs = maze.map().costs().filter(|_| maze.map().terrain().has_fixed_walls);
    for strip in 0..grid.strips {
        let width = STRIP.min(columns - strip * STRIP);
        let words = &mut free[grid.index(strip, 0)..][..grid.rows];
        let Some(costs) = costs else {
            words.fill(bit_range(0, width as i64));
            continue;
        };
        for (word, costs) in words.iter_mut().zip(costs.chunks_exact(columns)) {
            let costs = &costs[strip * STRIP..][..width];
            *word = costs.iter().rfold(0, |word, &cost| word << 1 | u64::from(cost >= 0));
        }
    }
    Ok(free)
}

impl Frontier for Strips<'_> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.frontier.extents.iter().all(|extent| extent.rows.is_empty())
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        &self.frontier.words
    }

    #[inline(always)]
    fn goal(&self) -> Option<Cell> {
        let found =
            self.goals.iter().position(|&(index, bit)| self.frontier.words[index] & bit != 0);
        found.map(|goal| self.maze.goals()[goal])
    }

    #[inline(always)]
    fn sift(&mut self, meter: &mut Meter) -> Result<()> {
        if self.sifted.is_empty() {
            self.sifted = meter.filled(0, self.grid.length())?;
        }
        for strip in 0..self.grid.strips {
            let occupied = self.frontier.occupied(strip);
            let sifted = &mut self.sifted[occupied.clone()];
            let mut columns = 0;
            for (word, sifted) in self.frontier.words[occupied].iter_mut().zip(sifted) {
                *word &= !*sifted;
                *sifted |= *word;
                columns |= *word;
            }
            self.frontier.fit(strip, self.frontier.extents[strip].rows.clone(), columns);
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, tick: u64, meter: &mut Meter) -> Result<bool> {
        self.lead -= self.make_moves(tick, meter)? as isize;
        if !tick.is_multiple_of(AUDIT_TICKS) {
            return Ok(true);
        }
        let queue_work = self.frontier.count() * AUDIT_TICKS as usize * WORDS_PER_STATE;
        self.lead = self.lead.saturating_add(queue_work as isize);
        Ok(self.lead >= 0)
    }

    #[inline(always)]
    fn record(&mut self, moves: usize, meter: &mut Meter) -> Result<()> {
        if moves.is_multiple_of(self.frame_interval) {
            self.history.push(&self.frontier, meter)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn trace(&mut self, goal: Cell, moves: &mut [Move], meter: &mut Meter) -> Result<()> {
        let (maze, interval) = (self.maze, self.frame_interval);
        let mut between = History::new(self.grid.strips);
        let mut cell = goal;
        for (frame, moves) in moves.chunks_mut(interval).enumerate().rev() {
            let before = frame * interval;
            if moves.len() > 1 {
                // Only cells near the route matter. Unsifted frontiers are larger, but still true.
                self.history.restore_near(frame, cell, moves.len(), &mut self.frontier);
                between.clear();
                for count in before..before + moves.len() - 1 {
                    self.make_moves(u64::from(maze.start_tick()) + count as u64, meter)?;
                    between.push(&self.frontier, meter)?;
                }
            }
            meter.spend(moves.len() * (1 + maze.wall_groups().len()))?;
            for (offset, step) in moves.iter_mut().enumerate().rev() {
                let was_reached = |from| match offset {
                    0 => self.history.contains(frame, from),
                    _ => between.contains(offset - 1, from),
                };
                let arrivals = MoveSet::those_that(|step| {
                    let from = cell.after(step.opposite());
                    maze.map().contains(from) && was_reached(from)
                });
                (*step, cell) = step_back(maze, cell, before + offset, arrivals)?;
            }
        }
        Ok(())
    }
}
