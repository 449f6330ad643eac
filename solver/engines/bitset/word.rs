//! The frontier of any grid of up to 64 cells: one word, row after row.

use super::frontier::{Frontier, guarded_moves, step_back};
use crate::solver::model::{Cell, Maze, Move, MoveSet, Placement, bit_range};
use crate::solver::search::{Meter, Result};

/// Wall groups whose pictures are kept. Any further ones are packed again at every tick.
const KEPT_PICTURES: usize = 4;

/// `STEADY` is for a maze that [`is_steady`]. Its search then stays in registers.
pub(super) struct Word<'a, const STEADY: bool> {
    maze: &'a Maze,
    columns: u32,
    /// The first cell of every row.
    first_column: u64,
    free: u64,
    goals: u64,
    pictures: [u64; KEPT_PICTURES],
    /// The cells that walls cover at the frontier's tick.
    covered: u64,
    /// If `STEADY`, the rotation that takes those cells to the next tick's, and where they can end.
    drift: (u32, u64),
    /// If `STEADY`, the moves of every tick.
    moves: MoveSet,
    frontier: u64,
    sifted: u64,
    history: Vec<u64>,
}

#[inline]
pub(super) fn fits(maze: &Maze) -> bool {
    maze.map().cell_count() <= u64::BITS as usize
}

/// Whether every tick is like the last, as on a falling board: the same moves, none of them
/// guarded, and one shift of all the walls.
#[inline(always)]
pub(super) fn is_steady(maze: &Maze) -> bool {
    maze.move_cycle().len() == 1 && guarded_moves(maze).is_empty() && steady_drift(maze).is_some()
}

#[inline(always)]
fn steady_drift(maze: &Maze) -> Option<Move> {
    let [only] = maze.wall_groups() else { return None };
    only.steady_drift(maze.map().grid())
}

impl<'a, const STEADY: bool> Word<'a, STEADY> {
    #[inline(always)]
    pub fn new(maze: &'a Maze) -> Self {
        let columns = maze.columns();
        let free = match maze.map().costs() {
            Some(costs) => costs.iter().rfold(0, |free, &cost| free << 1 | u64::from(cost >= 0)),
            None => bit_range(0, maze.map().cell_count() as i64),
        };
        let mut pictures = [0; KEPT_PICTURES];
        for (picture, group) in pictures.iter_mut().zip(maze.wall_groups()) {
            *picture = group.packed(columns);
        }
        let mut word = Self {
            maze,
            covered: 0,
            drift: (0, 0),
            moves: maze.moves_at(maze.start_tick().into()),
            columns,
            first_column: FIRST_COLUMNS[columns as usize],
            free,
            goals: maze.goals().iter().fold(0, |goals, &goal| goals | bit(goal, columns)),
            pictures,
            frontier: bit(maze.start(), columns),
            sifted: 0,
            history: Vec::new(),
        };
        word.covered = word.covered_at(maze.start_tick().into(), |_| true);
        if STEADY && let Some(step) = steady_drift(maze) {
            let (down, right) = step.delta();
            let rotation = (down * columns as i32 + right) as u32;
            word.drift = (rotation, word.shift(u64::MAX, step));
        }
        word
    }

    /// `cells` after `step`. What leaves by the bottom may linger in the spare bits.
    #[inline(always)]
    fn shift(&self, cells: u64, step: Move) -> u64 {
        let (down, right) = step.delta();
        let cells = match right {
            -1 => (cells & !self.first_column) >> 1,
            1 => cells << 1 & !self.first_column,
            _ => cells,
        };
        match down {
            -1 => cells.unbounded_shr(self.columns),
            1 => cells.unbounded_shl(self.columns),
            _ => cells,
        }
    }

    /// The cells that are covered at `tick` by walls whose drift then `is_wanted`.
    #[inline(always)]
    fn covered_at(&self, tick: u64, is_wanted: impl Fn(Move) -> bool) -> u64 {
        let mut covered = 0;
        for (number, group) in self.maze.wall_groups().iter().enumerate() {
            if let Some(walls) = group.at(tick).filter(|walls| is_wanted(walls.drift)) {
                let picture = self
                    .pictures
                    .get(number)
                    .copied()
                    .unwrap_or_else(|| group.packed(self.columns));
                covered |= self.covered_by(picture, walls);
            }
        }
        covered
    }

    /// The cells that `moves` reach, where something may bar one of them and not another.
    #[inline(never)]
    fn reached_one_by_one(&self, moves: MoveSet, tick: u64) -> u64 {
        let mut reached = 0;
        for step in moves.iter() {
            let (mut from, rule) = (self.frontier, self.maze.corner_rule());
            if let Some(sides) = rule.sides(step) {
                from &= rule.lets_pass(sides.map(|side| self.shift(self.free, side.opposite())));
            }
            let bars = |drift| self.maze.turn_order().barred_by(drift).contains(step);
            reached |= self.shift(from, step) & !self.covered_at(tick, bars);
        }
        reached
    }

    /// The cells that `walls`, of which `picture` is one copy, cover.
    #[inline(always)]
    fn covered_by(&self, picture: u64, walls: Placement) -> u64 {
        let columns = i64::from(self.columns);
        let mut covered = 0;
        walls.for_each_copy(|patch| {
            // The patch is not empty, so every shift is below 64.
            let in_a_row =
                (u64::MAX >> (64 - patch.columns.end)) & (u64::MAX << patch.columns.start);
            let rows = (u64::MAX >> (64 - patch.rows.end * columns))
                & (u64::MAX << (patch.rows.start * columns));
            // What the rotation carries round lands outside the patch.
            let moved = picture.rotate_left((patch.top * columns + patch.left) as u32);
            covered |= moved & in_a_row.wrapping_mul(self.first_column) & rows;
        });
        covered
    }
}

/// For each width, the word that holds the first cell of every row.
const FIRST_COLUMNS: [u64; 65] = {
    let mut table = [0; 65];
    let mut columns = 1;
    while columns <= 64 {
        let mut first = 0;
        while first < 64 {
            table[columns] |= 1 << first;
            first += columns;
        }
        columns += 1;
    }
    table
};

#[inline(always)]
fn bit(cell: Cell, columns: u32) -> u64 {
    1 << (cell.row * columns + cell.column)
}

impl<const STEADY: bool> Frontier for Word<'_, STEADY> {
    const MAY_LEAP: bool = !STEADY;

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.frontier == 0
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        std::slice::from_ref(&self.frontier)
    }

    #[inline(always)]
    fn goal(&self) -> Option<Cell> {
        let reached = self.frontier & self.goals;
        let first = reached.trailing_zeros();
        (reached != 0).then(|| Cell::new(first / self.columns, first % self.columns))
    }

    #[inline(always)]
    fn sift(&mut self, _meter: &mut Meter) -> Result<()> {
        self.frontier &= !self.sifted;
        self.sifted |= self.frontier;
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, tick: u64, meter: &mut Meter) -> Result<bool> {
        let maze = self.maze;
        if !STEADY {
            meter.spend(1 + maze.wall_groups().len())?;
        }
        let moves = if STEADY { self.moves } else { maze.moves_at(tick) };
        let guarded =
            if STEADY { MoveSet::default() } else { moves.intersection(guarded_moves(maze)) };
        let covered_next = match STEADY {
            true => self.covered.rotate_left(self.drift.0) & self.drift.1,
            false => self.covered_at(tick + 1, |_| true),
        };
        let is_barred = !maze.turn_order().barred_by(Move::Stay).is_empty();
        let barred = if is_barred { self.covered } else { 0 };

        let (plain, frontier) = (moves.without(guarded), self.frontier);
        let (left, right) = (self.shift(frontier, Move::Left), self.shift(frontier, Move::Right));
        let row = |[leftward, level, rightward]: [Move; 3]| {
            let only = |step, cells| u64::from(plain.contains(step)).wrapping_neg() & cells;
            only(leftward, left) | only(level, frontier) | only(rightward, right)
        };
        let mut reached = row([Move::Left, Move::Stay, Move::Right])
            | self.shift(row([Move::UpLeft, Move::Up, Move::UpRight]), Move::Up)
            | self.shift(row([Move::DownLeft, Move::Down, Move::DownRight]), Move::Down);
        if !guarded.is_empty() {
            meter.spend(4 * maze.wall_groups().len())?;
            reached |= self.reached_one_by_one(guarded, tick);
        }
        (self.frontier, self.covered) =
            (reached & self.free & !barred & !covered_next, covered_next);
        Ok(true)
    }

    #[inline(always)]
    fn record(&mut self, _moves: usize, meter: &mut Meter) -> Result<()> {
        meter.push(&mut self.history, self.frontier)
    }

    #[inline(always)]
    fn trace(&mut self, goal: Cell, moves: &mut [Move], meter: &mut Meter) -> Result<()> {
        let mut cell = goal;
        for (count, (step, frontier)) in moves.iter_mut().zip(&self.history).enumerate().rev() {
            meter.spend(1 + self.maze.wall_groups().len())?;
            let arrives = |step| self.shift(*frontier, step) & bit(cell, self.columns) != 0;
            (*step, cell) = step_back(self.maze, cell, count, MoveSet::those_that(arrives))?;
        }
        Ok(())
    }
}
