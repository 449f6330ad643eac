//! Fast sweeping, which is Bellman–Ford in row order and in vectors, for mazes without moving walls.
//!
//! The grid is cut into blocks that share their border cells, so every move lies within some block.
//! A block relaxes whole rows of 16-bit costs until they settle, then hands the values on its border
//! to its neighbours, which may have to settle again. Every value is the true cost of some walk, so
//! once nothing below the best goal's changes, that best is the least. A walk may pass over a goal,
//! but then its beginning is a route that is no dearer.
//!
//! Sixteen bits are enough because a block counts from a base of its own. A new block is opened only
//! when all others have settled, and it is the one with the cheapest way in, so no later walk can
//! reach it for less: that cost is its base. Where a block's costs still do not fit, the search
//! begins again with lower blocks, and then declines.
//!
//! A row is 128 cells on every CPU, so the work, the decision to decline and the route are too.

mod block;
mod row;
mod trace;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use fearless_simd::{Level, dispatch};

use self::block::Block;
use self::row::{Cycle, UNREACHED, WIDTH};
use super::decision::{Decision, Found};
use crate::solver::model::{Area, Cell, Features, Maze, Move, MoveSet};
use crate::solver::search::{Meter, Result, Scratch, SolveError};

/// The rows from one block to the next: as many as its columns, or few enough for winding corridors.
pub(super) const HEIGHTS: [u32; 2] = [WIDTH as u32 - 1, 7];
/// A longer cycle makes the planes outgrow the cache, and visits few of their states.
const MOST_PHASES: usize = 8;
const FIRST_ALLOWANCE: usize = 256;

pub(super) const HANDLES: Features = Features::of(&[Features::VARIED_COSTS, Features::MOVE_CYCLE]);

pub(super) fn suits(maze: &Maze) -> bool {
    maze.map().terrain().equal_cost().is_none() && fits_shape(maze)
}

pub(super) fn fits_shape(maze: &Maze) -> bool {
    maze.columns() as usize >= WIDTH / 8 && maze.move_cycle().len() <= MOST_PHASES
}

/// A sample of the costs, to guess which blocks they fit. A wrong guess only wastes time.
struct Sample {
    mean_cost: u64,
    /// Of the top `rows`, those that seem to be walls from side to side.
    barriers: u64,
    rows: u64,
}

impl Sample {
    fn of(maze: &Maze) -> Self {
        let (costs, columns) = (maze.map().costs().unwrap_or_default(), maze.columns() as usize);
        let sample = costs.iter().step_by(costs.len() / 61 + 1).map(|&cost| cost.max(0) as u64);
        let rows = costs.chunks_exact(columns).take(WIDTH);
        let is_barrier =
            |row: &&[i32]| (1..8).all(|eighth| row[columns * eighth / 8] == Maze::WALL);
        Self {
            mean_cost: sample.clone().sum::<u64>() / sample.len().max(1) as u64,
            barriers: rows.clone().filter(is_barrier).count() as u64,
            rows: rows.len().max(1) as u64,
        }
    }

    /// From corner to corner of a block, going from side to side once more for each barrier.
    fn cost_of_crossing(&self, maze: &Maze, height: u32) -> u64 {
        let (height, width) =
            (u64::from(maze.rows().min(height)), u64::from(maze.columns().min(WIDTH as u32)));
        let moves = height + width + width * height * self.barriers / self.rows;
        // A good route picks cells somewhat cheaper than the mean.
        moves * self.mean_cost * 7 / 8
    }
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    _: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    let sample = Sample::of(maze);
    for height in HEIGHTS {
        if sample.cost_of_crossing(maze, height) < u64::from(UNREACHED) {
            match meter.scoped(|meter| search_with(maze, with_route, height, Level::new(), meter)) {
                Ok(Decision::Declined) => {}
                // Dijkstra's search may need less memory, but it could choose another route.
                Err(SolveError::SearchTooLarge) if !with_route => break,
                answer => return answer,
            }
        }
    }
    Ok(Decision::Declined)
}

/// The cost of coming from the start to every cell, whatever the goals. `None` where the sweeps
/// decline. They must handle `maze`.
pub(super) fn from_start<'a>(maze: &'a Maze, meter: &mut Meter) -> Result<Option<Blocks<'a>>> {
    between(maze, (maze.start(), &[]), None, meter)
}

/// The same from any `start`, and only as far as its `targets` need if there are some. It uses the
/// blocks of an `earlier` search of the maze again.
pub(super) fn between<'a>(
    maze: &'a Maze,
    (start, targets): (Cell, &[Cell]),
    mut earlier: Option<Blocks<'a>>,
    meter: &mut Meter,
) -> Result<Option<Blocks<'a>>> {
    if !costs_fit(maze) {
        return Ok(None);
    }
    let sample = Sample::of(maze);
    for height in HEIGHTS
        .into_iter()
        .filter(|&height| sample.cost_of_crossing(maze, height) < UNREACHED.into())
    {
        let mut blocks = match earlier.take_if(|earlier| earlier.steps[0] == height) {
            Some(earlier) => earlier.emptied(),
            // This height has failed before.
            None if earlier.is_some() => continue,
            None => Blocks::new(maze, &[], height, Level::new(), meter)?,
        };
        blocks.start = start;
        match blocks.settle_all(targets, meter) {
            Ok(()) => return Ok(Some(blocks)),
            Err(GiveUp::Decline) => {}
            Err(GiveUp::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

fn costs_fit(maze: &Maze) -> bool {
    maze.map().costs().is_some() && maze.map().terrain().dearest < UNREACHED.into()
}

pub(super) fn search_with(
    maze: &Maze,
    with_route: bool,
    height: u32,
    level: Level,
    meter: &mut Meter,
) -> Result<Decision> {
    if !costs_fit(maze) {
        return Ok(Decision::Declined);
    }
    let mut sweeps = Blocks::new(maze, maze.goals(), height, level, meter)?;
    let found = sweeps.settle_all(&[], meter).and_then(|()| {
        let Some(cost) = sweeps.best else { return Ok(None) };
        let moves = if with_route { trace::route(&mut sweeps, cost, meter)? } else { Vec::new() };
        Ok(Some(Found::new(cost, moves)))
    });
    match found {
        Ok(found) => Ok(Decision::Answered(found)),
        Err(GiveUp::Decline) => Ok(Decision::Declined),
        Err(GiveUp::Error(error)) => Err(error),
    }
}

enum GiveUp {
    /// A block's costs do not fit, or Dijkstra's search would be faster.
    Decline,
    Error(SolveError),
}

impl From<SolveError> for GiveUp {
    fn from(error: SolveError) -> Self {
        Self::Error(error)
    }
}

pub(super) struct Blocks<'a> {
    maze: &'a Maze,
    start: Cell,
    /// Nothing dearer than the cheapest of these is worked out.
    goals: &'a [Cell],
    level: Level,
    cycle: Cycle,
    /// From one block to the next, in rows and in columns.
    steps: [u32; 2],
    /// How many blocks there are, down and across.
    counts: [u32; 2],
    blocks: Vec<Option<Box<Block>>>,
    /// Those that an earlier search has filled with costs. Empty if there was none.
    spare: Vec<Option<Box<Block>>>,
    /// The blocks that must settle again, by base, so that those upstream go first.
    unsettled: BTreeSet<(u64, usize)>,
    /// The ways into blocks that are not open: the cost, the block and the row.
    entrances: BinaryHeap<Reverse<(u64, usize, u32)>>,
    best: Option<u64>,
    /// The work that may still be done. Each block brings about what Dijkstra's search would spend on it.
    allowance: usize,
}

impl<'a> Blocks<'a> {
    fn new(
        maze: &'a Maze,
        goals: &'a [Cell],
        height: u32,
        level: Level,
        meter: &mut Meter,
    ) -> Result<Self> {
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

    fn emptied(mut self) -> Self {
        self.spare.resize(self.blocks.len(), None);
        for (spare, block) in self.spare.iter_mut().zip(&mut self.blocks) {
            *spare = block.take().or(spare.take());
        }
        self.entrances.clear();
        Self { allowance: FIRST_ALLOWANCE, ..self }
    }

    fn spend(&mut self, work: usize, meter: &mut Meter) -> Result<(), GiveUp> {
        meter.spend(work)?;
        self.allowance = self.allowance.checked_sub(work).ok_or(GiveUp::Decline)?;
        Ok(())
    }

    fn area(&self, index: usize) -> Area {
        let (top, left) = (
            index as u32 / self.counts[1] * self.steps[0],
            index as u32 % self.counts[1] * self.steps[1],
        );
        let (rows, columns) = (self.maze.rows() - top, self.maze.columns() - left);
        Area::new(top, left, rows.min(self.steps[0] + 1), columns.min(self.steps[1] + 1))
    }

    /// The blocks that hold `cell`: one, or up to four on a border.
    #[inline]
    fn holders(&self, cell: Cell) -> impl Iterator<Item = usize> + use<> {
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
    fn settle_all(&mut self, mut targets: &[Cell], meter: &mut Meter) -> Result<(), GiveUp> {
        let start = self.start;
        self.entrances.extend(self.holders(start).map(|index| Reverse((0, index, start.row))));
        while let Some(Reverse((cost, index, row))) = self.entrances.pop()
            && self.best.is_none_or(|best| cost < best)
        {
            while let [first, rest @ ..] = targets
                && self.least_cost(*first) <= cost
            {
                if rest.is_empty() {
                    return Ok(());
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
        Ok(())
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
                // Blocks agree on the column that they share.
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
