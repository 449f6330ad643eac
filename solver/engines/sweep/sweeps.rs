//! The blocks of one search, and the order in which they are opened and settled.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use fearless_simd::{Level, dispatch};

use super::block::{Block, GiveUp};
use super::row::{Cycle, UNREACHED, WIDTH};
use crate::solver::model::{Area, Cell, Maze, Move, MoveSet};
use crate::solver::search::{Meter, Result};

const FIRST_ALLOWANCE: usize = 256;

pub struct Sweeps<'a> {
    pub(super) maze: &'a Maze,
    start: Cell,
    /// Nothing dearer than the cheapest of these is worked out.
    goals: &'a [Cell],
    level: Level,
    cycle: Cycle,
    /// From one block to the next, in rows and in columns.
    pub(super) steps: [u32; 2],
    /// How many blocks there are, down and across.
    counts: [u32; 2],
    pub(super) blocks: Vec<Option<Box<Block>>>,
    /// Those that an earlier search has filled with costs. Empty if there was none.
    spare: Vec<Option<Box<Block>>>,
    /// The blocks that must settle again, by base, so that those upstream go first.
    unsettled: BTreeSet<(u64, usize)>,
    /// The ways into blocks that are not open: the cost, the block and the row.
    entrances: BinaryHeap<Reverse<(u64, usize, u32)>>,
    pub(super) best: Option<u64>,
    /// The work that may still be done. Each block brings about what Dijkstra's search would spend on it.
    allowance: usize,
}

impl<'a> Sweeps<'a> {
    pub(super) fn new(
        maze: &'a Maze,
        goals: &'a [Cell],
        height: u32,
        level: Level,
        meter: &mut Meter,
    ) -> Result<Self, GiveUp> {
        if maze.map().costs().is_none() || maze.map().terrain().dearest >= UNREACHED.into() {
            return Err(GiveUp::Decline);
        }
        let steps = [height, WIDTH as u32 - 1];
        let counts = [
            (maze.rows() - 1).div_ceil(steps[0]).max(1),
            (maze.columns() - 1).div_ceil(steps[1]).max(1),
        ];
        Ok(Self {
            maze,
            start: maze.start(),
            spare: Vec::new(),
            goals,
            level,
            cycle: Cycle::of(maze),
            steps,
            counts,
            blocks: meter.filled(None, (counts[0] * counts[1]) as usize)?,
            unsettled: BTreeSet::new(),
            entrances: BinaryHeap::new(),
            best: None,
            allowance: FIRST_ALLOWANCE,
        })
    }

    pub(super) fn emptied(mut self) -> Self {
        self.spare.resize(self.blocks.len(), None);
        for (spare, block) in self.spare.iter_mut().zip(&mut self.blocks) {
            *spare = block.take().or(spare.take());
        }
        self.entrances.clear();
        Self { allowance: FIRST_ALLOWANCE, ..self }
    }

    pub(super) fn spend(&mut self, work: usize, meter: &mut Meter) -> Result<(), GiveUp> {
        meter.spend(work)?;
        self.allowance = self.allowance.checked_sub(work).ok_or(GiveUp::Decline)?;
        Ok(())
    }

    fn area(&self, index: usize) -> Area {
        let top = index as u32 / self.counts[1] * self.steps[0];
        let left = index as u32 % self.counts[1] * self.steps[1];
        let (rows, columns) = (self.maze.rows() - top, self.maze.columns() - left);
        Area::new(top, left, rows.min(self.steps[0] + 1), columns.min(self.steps[1] + 1))
    }

    /// The blocks that hold `cell`: one, or up to four on a border.
    #[inline]
    pub(super) fn holders(&self, cell: Cell) -> impl Iterator<Item = usize> + use<> {
        let span = |at: u32, axis: usize| {
            at.saturating_sub(1) / self.steps[axis]
                ..(at / self.steps[axis] + 1).min(self.counts[axis])
        };
        let (columns, across) = (span(cell.column, 1), self.counts[1]);
        span(cell.row, 0).flat_map(move |row| {
            columns.clone().map(move |column| (row * across + column) as usize)
        })
    }

    /// The block beside each side of a block.
    fn neighbours(&self, index: usize) -> impl Iterator<Item = (Move, usize)> + use<> {
        let [down, across] = self.counts;
        let place = Cell::new(index as u32 / across, index as u32 % across);
        MoveSet::STRAIGHT.iter().filter_map(move |side| {
            let Cell { row, column } = place.after(side);
            (row < down && column < across).then(|| (side, (row * across + column) as usize))
        })
    }

    /// It stops early once no block that is left could improve on any of `targets`, if there are some.
    pub(super) fn settled(
        mut self,
        start: Cell,
        mut targets: &[Cell],
        meter: &mut Meter,
    ) -> Result<Self, GiveUp> {
        self.start = start;
        self.entrances.extend(self.holders(start).map(|index| Reverse((0, index, start.row))));
        while let Some(Reverse((cost, index, row))) = self.entrances.pop()
            && self.best.is_none_or(|best| cost < best)
        {
            while let [first, rest @ ..] = targets
                && self.least_cost(*first) <= cost
            {
                if rest.is_empty() {
                    return Ok(self);
                }
                targets = rest;
            }
            if self.blocks[index].is_none() {
                self.open(index, cost, row, meter)?;
                while let Some((_, index)) = self.unsettled.pop_first() {
                    self.settle(index, meter)?;
                }
            }
        }
        Ok(self)
    }

    fn open(
        &mut self,
        index: usize,
        base: u64,
        entry_row: u32,
        meter: &mut Meter,
    ) -> Result<(), GiveUp> {
        let (maze, area) = (self.maze, self.area(index));
        let mut block = match self.spare.get_mut(index).and_then(Option::take) {
            Some(spare) => dispatch!(self.level, _ => spare.reopened(base, entry_row)),
            None => {
                dispatch!(self.level, simd => Block::new(simd, maze, self.goals, area, base, entry_row, meter))?
            }
        };
        self.allowance += (area.rows * area.columns) as usize * maze.move_cycle().len();
        if area.contains(self.start) {
            block.begin(self.start, maze.map().phase_at(maze.start_tick().into()));
        }
        for (side, neighbour) in self.neighbours(index) {
            if let Some(neighbour) = &self.blocks[neighbour] {
                dispatch!(self.level, _ => block.take_border(neighbour, side.opposite(), false, self.best))?;
            }
        }
        self.blocks[index] = Some(Box::new(block));
        self.unsettled.insert((base, index));
        Ok(())
    }

    fn settle(&mut self, index: usize, meter: &mut Meter) -> Result<(), GiveUp> {
        let Some(mut block) = self.blocks[index].take() else { return Ok(()) };
        let (cycle, best, allowance) = (&self.cycle, &mut self.best, self.allowance);
        let work = dispatch!(self.level, simd => block.settle(simd, cycle, best, allowance))?;
        self.spend(work, meter)?;
        for (side, neighbour) in self.neighbours(index) {
            let Some(other) = &mut self.blocks[neighbour] else {
                let cheapest = dispatch!(self.level, _ => block.cheapest_on(side));
                self.entrances.extend(cheapest.map(|(cost, row)| Reverse((cost, neighbour, row))));
                continue;
            };
            if dispatch!(self.level, _ => other.take_border(&block, side, true, self.best))? {
                self.unsettled.insert((other.base, neighbour));
            }
        }
        block.forget_changes();
        self.blocks[index] = Some(block);
        Ok(())
    }

    /// Row by row, each cell's least cost in any phase, or `u64::MAX`. All must have settled.
    pub fn costs(&self, meter: &mut Meter) -> Result<Vec<u64>> {
        let mut costs = Vec::new();
        meter.make_room(&mut costs, self.maze.map().cell_count())?;
        for row in 0..self.maze.rows() {
            meter.spend(self.maze.columns() as usize / 16)?;
            let first = (row / self.steps[0]).min(self.counts[0] - 1) * self.counts[1];
            for index in (first..first + self.counts[1]).map(|index| index as usize) {
                // Sweeps agree on the column that they share.
                let area = self.area(index);
                costs.truncate(self.maze.map().index(Cell::new(row, area.left)));
                match &self.blocks[index] {
                    Some(block) => dispatch!(self.level, _ => block.append_row(row, &mut costs)),
                    None => costs.resize(costs.len() + area.columns as usize, u64::MAX),
                }
            }
        }
        Ok(costs)
    }

    /// The least known cost of `cell` in any phase, or `u64::MAX`.
    pub fn least_cost(&self, cell: Cell) -> u64 {
        let phases = 0..self.maze.move_cycle().len();
        phases.filter_map(|phase| self.cost(cell, phase)).fold(u64::MAX, u64::min)
    }

    /// The least known cost of standing on `cell` in `phase`.
    #[inline]
    pub fn cost(&self, cell: Cell, phase: usize) -> Option<u64> {
        let cost_in = |index: usize| self.blocks[index].as_ref()?.cost(cell, phase);
        let [down, across] = self.steps;
        if cell.row.is_multiple_of(down) || cell.column.is_multiple_of(across) {
            return self.holders(cell).filter_map(cost_in).min();
        }
        cost_in((cell.row / down * self.counts[1] + cell.column / across) as usize)
    }
}
