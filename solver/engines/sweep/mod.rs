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
mod sweeps;
mod trace;

use fearless_simd::Level;

use self::block::GiveUp;
use self::row::{UNREACHED, WIDTH};
pub(super) use self::sweeps::Sweeps;
use super::decision::{Decision, Found};
use crate::solver::model::{Cell, Features, Maze};
use crate::solver::search::{Meter, Result, Scratch, SolveError};

/// The rows from one block to the next: as many as its columns, or few enough for winding corridors.
pub(super) const HEIGHTS: [u32; 2] = [WIDTH as u32 - 1, 7];
/// A longer cycle makes the planes outgrow the cache, and visits few of their states.
const MOST_PHASES: usize = 8;

pub(super) const HANDLES: Features = Features::of(&[Features::VARIED_COSTS, Features::MOVE_CYCLE]);

pub(super) fn suits(maze: &Maze) -> bool {
    maze.map().terrain().equal_cost().is_none() && fits_shape(maze)
}

pub(super) fn fits_shape(maze: &Maze) -> bool {
    maze.columns() as usize >= WIDTH / 8 && maze.move_cycle().len() <= MOST_PHASES
}

/// The heights of block that the costs are likely to fit, by a sample. A wrong guess only wastes time.
fn likely_heights(maze: &Maze) -> impl Iterator<Item = u32> {
    let (costs, columns) = (maze.map().costs().unwrap_or_default(), maze.columns() as usize);
    let sample = costs.iter().step_by(costs.len() / 61 + 1).map(|&cost| cost.max(0) as u64);
    let mean_cost = sample.clone().sum::<u64>() / sample.len().max(1) as u64;
    // Of the top rows, those that seem to be walls from side to side.
    let rows = costs.chunks_exact(columns).take(WIDTH);
    let is_barrier = |row: &&[i32]| (1..8).all(|eighth| row[columns * eighth / 8] == Maze::WALL);
    let (barriers, rows) = (rows.clone().filter(is_barrier).count(), rows.len().max(1));
    HEIGHTS.into_iter().filter(move |&height| {
        // From corner to corner of a block, going from side to side once more for each barrier.
        let (height, width) = (maze.rows().min(height) as usize, columns.min(WIDTH));
        let moves = height + width + width * height * barriers / rows;
        // A good route picks cells somewhat cheaper than the mean.
        moves as u64 * mean_cost * 7 / 8 < UNREACHED.into()
    })
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    _: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    for height in likely_heights(maze) {
        match meter.scoped(|meter| search_with(maze, with_route, height, Level::new(), meter)) {
            Ok(Decision::Declined) => {}
            // Dijkstra's search may need less memory, but it could choose another route.
            Err(SolveError::SearchTooLarge) if !with_route => break,
            answer => return answer,
        }
    }
    Ok(Decision::Declined)
}

/// The cost of coming from the start to every cell, whatever the goals. `None` where the sweeps
/// decline. They must handle `maze`.
pub(super) fn from_start<'a>(maze: &'a Maze, meter: &mut Meter) -> Result<Option<Sweeps<'a>>> {
    between(maze, (maze.start(), &[]), None, meter)
}

/// The same from any `start`, and only as far as its `targets` need if there are some. It uses the
/// blocks of an `earlier` search of the maze again.
pub(super) fn between<'a>(
    maze: &'a Maze,
    (start, targets): (Cell, &[Cell]),
    mut earlier: Option<Sweeps<'a>>,
    meter: &mut Meter,
) -> Result<Option<Sweeps<'a>>> {
    for height in likely_heights(maze) {
        let sweeps = match earlier.take_if(|earlier| earlier.steps[0] == height) {
            Some(earlier) => Ok(earlier.emptied()),
            // This height has failed before.
            None if earlier.is_some() => continue,
            None => Sweeps::new(maze, &[], height, Level::new(), meter),
        };
        let settled = sweeps.and_then(|sweeps| sweeps.settled(start, targets, meter));
        if let Some(sweeps) = unless_declined(settled)? {
            return Ok(Some(sweeps));
        }
    }
    Ok(None)
}

pub(super) fn search_with(
    maze: &Maze,
    with_route: bool,
    height: u32,
    level: Level,
    meter: &mut Meter,
) -> Result<Decision> {
    let found = Sweeps::new(maze, maze.goals(), height, level, meter).and_then(|sweeps| {
        let mut sweeps = sweeps.settled(maze.start(), &[], meter)?;
        let Some(cost) = sweeps.best else { return Ok(None) };
        let moves = if with_route { trace::route(&mut sweeps, cost, meter)? } else { Vec::new() };
        Ok(Some(Found::new(cost, moves)))
    });
    unless_declined(found).map(Decision::from)
}

fn unless_declined<T>(result: Result<T, GiveUp>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(GiveUp::Decline) => Ok(None),
        Err(GiveUp::Error(error)) => Err(error),
    }
}
