//! The frontier of any grid of up to 64 cells: one word, row after row.

use super::{Frontier, step_back};
use crate::solver::meter::Meter;
use crate::solver::model::{Placement, bit_range};
use crate::solver::{Cell, Maze, Move, MoveSet, SolveError};

/// Wall groups whose pictures are kept. Any further ones are packed again at every tick.
const KEPT_PICTURES: usize = 4;

pub(super) struct Word<'a> {
    maze: &'a Maze,
    columns: u32,
    /// The first cell of every row.
    first_column: u64,
    free: u64,
    goals: u64,
    pictures: [u64; KEPT_PICTURES],
    frontier: u64,
    sifted: u64,
    history: Vec<u64>,
}

impl<'a> Word<'a> {
    #[inline]
    pub fn holds(maze: &Maze) -> bool {
        maze.cell_count() <= u64::BITS as usize
    }

    #[inline(always)]
    pub fn new(maze: &'a Maze) -> Self {
        let columns = maze.columns();
        let free = match maze.costs() {
            Some(costs) => costs.iter().rfold(0, |free, &cost| free << 1 | u64::from(cost >= 0)),
            None => bit_range(0, maze.cell_count() as i64),
        };
        let mut pictures = [0; KEPT_PICTURES];
        for (picture, group) in pictures.iter_mut().zip(maze.wall_groups()) {
            *picture = group.packed(columns);
        }
        Self {
            maze,
            columns,
            first_column: FIRST_COLUMNS[columns as usize],
            free,
            goals: maze.goals().iter().fold(0, |goals, &goal| goals | bit(goal, columns)),
            pictures,
            frontier: bit(maze.start(), columns),
            sifted: 0,
            history: Vec::new(),
        }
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

    /// The cells that `walls`, of which `picture` is one copy, cover.
    #[inline(always)]
    fn covered(&self, picture: u64, walls: Placement) -> u64 {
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

impl Frontier for Word<'_> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.frontier == 0
    }

    #[inline(always)]
    fn goal(&self) -> Option<Cell> {
        let reached = self.frontier & self.goals;
        let first = reached.trailing_zeros();
        (reached != 0).then(|| Cell::new(first / self.columns, first % self.columns))
    }

    #[inline(always)]
    fn sift(&mut self, _meter: &mut Meter) -> Result<(), SolveError> {
        self.frontier &= !self.sifted;
        self.sifted |= self.frontier;
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, tick: u64, meter: &mut Meter) -> Result<bool, SolveError> {
        let maze = self.maze;
        meter.spend(1 + maze.wall_groups().len())?;
        let moves = maze.moves_at(tick);
        let mut open = self.free;
        // The moves that something bars from cells that other moves may enter, and those cells.
        let mut guarded = maze.corner_bound_moves();
        let mut barred = [0; Move::ALL.len()];
        for (number, group) in maze.wall_groups().iter().enumerate() {
            let picture = match self.pictures.get(number) {
                Some(&picture) => picture,
                None => group.packed(self.columns),
            };
            if let Some(walls) = group.at(tick + 1) {
                open &= !self.covered(picture, walls);
            }
            let Some(walls) = group.at(tick) else { continue };
            let steps = maze.turn_order().barred_by(walls.drift);
            if steps == MoveSet::ALL_NINE {
                open &= !self.covered(picture, walls);
            } else {
                guarded = guarded.union(steps);
                steps.iter().for_each(|step| barred[step as usize] |= self.covered(picture, walls));
            }
        }

        let mut reached = 0;
        let plain = moves.without(guarded);
        for step in Move::ALL {
            if plain.contains(step) {
                reached |= self.shift(self.frontier, step);
            }
        }
        for step in moves.intersection(guarded).iter() {
            let mut from = self.frontier;
            for side in maze.corner_rule().sides(step).into_iter().flatten() {
                from &= self.shift(self.free, side.opposite());
            }
            reached |= self.shift(from, step) & !barred[step as usize];
        }
        self.frontier = reached & open;
        Ok(true)
    }

    #[inline(always)]
    fn record(&mut self, _moves: usize, meter: &mut Meter) -> Result<(), SolveError> {
        meter.make_room(&mut self.history, 1)?;
        self.history.push(self.frontier);
        Ok(())
    }

    #[inline(always)]
    fn trace(
        &mut self,
        goal: Cell,
        moves: &mut [Move],
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let mut cell = goal;
        for (count, (step, frontier)) in moves.iter_mut().zip(&self.history).enumerate().rev() {
            meter.spend(1 + self.maze.wall_groups().len())?;
            let was_reached = |from| frontier & bit(from, self.columns) != 0;
            (*step, cell) = step_back(self.maze, cell, count, was_reached)?;
        }
        Ok(())
    }
}
