//! Bitset frontiers: mazes in which every move costs the same.
//!
//! The cheapest route is then the earliest, so there is no queue. The frontier is the set of cells
//! on which the walker can stand at a tick; shifts and masks give the next tick's, and the first
//! frontier that holds a goal is the answer.
//!
//! Once the rules repeat, the frontier is sifted once a period: a cell that it held a whole number
//! of periods ago can lead nowhere new, and is dropped. Each sifting then either sees a new cell or
//! empties the frontier, which proves that there is no route.
//!
//! On a large grid, a route that is hardly longer than the straight line is looked for first. Cells
//! too far from every goal to meet that deadline are left out, so the frontier stays a small patch.
//! Any route found so is the earliest; finding none proves nothing, and the deadline is put back.

mod deadline;
mod history;
mod plane;
mod strips;
mod word;

use fearless_simd::{Level, dispatch};

pub(super) use self::deadline::Deadline;
pub(super) use self::strips::Plan;
use self::strips::Strips;
use self::word::Word;
use super::{Attempt, Found};
use crate::solver::meter::Meter;
use crate::solver::model::Timeline;
use crate::solver::{Cell, Maze, Move, SolveError};

/// A frontier, in one representation or another.
trait Frontier {
    fn is_empty(&self) -> bool;
    /// The first goal that it holds.
    fn goal(&self) -> Option<Cell>;
    /// Drops the cells that an earlier call saw.
    fn sift(&mut self, meter: &mut Meter) -> Result<(), SolveError>;
    /// Makes every legal move of `tick`. Returns false if the queue search would be faster.
    fn advance(&mut self, tick: u64, meter: &mut Meter) -> Result<bool, SolveError>;
    /// Keeps what [`Self::trace`] needs of the frontier after `moves` moves.
    fn record(&mut self, moves: usize, meter: &mut Meter) -> Result<(), SolveError>;
    /// Fills `moves` with a route to `goal`.
    fn trace(
        &mut self,
        goal: Cell,
        moves: &mut [Move],
        meter: &mut Meter,
    ) -> Result<(), SolveError>;
}

/// Whether the frontiers are exact for `maze`.
#[inline]
pub(super) fn accepts(maze: &Maze) -> bool {
    maze.terrain().equal_cost().is_some()
}

/// Whether they are also likely to beat the queue. Without moving walls a frontier is a thin ring.
#[inline]
pub(super) fn suits(maze: &Maze) -> bool {
    accepts(maze) && (maze.has_moving_walls() || Word::holds(maze))
}

/// `level` is asked for only where there are vectors to use.
#[inline]
pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    level: impl FnOnce() -> Level,
    meter: &mut Meter,
) -> Result<Attempt, SolveError> {
    if Word::holds(maze) {
        return run(Word::new(maze), maze, with_route, meter);
    }
    let level = level();
    let mut attempt =
        |deadline| search_strips(maze, with_route, Plan::new(maze, deadline), level, meter);
    for deadline in Deadline::worth_trying(maze) {
        if let found @ Attempt::Answered(Some(_)) = attempt(Some(deadline))? {
            return Ok(found);
        }
    }
    attempt(None)
}

/// Under a deadline, an answer of no route means only that there is none in time.
pub(super) fn search_strips(
    maze: &Maze,
    with_route: bool,
    plan: Plan,
    level: Level,
    meter: &mut Meter,
) -> Result<Attempt, SolveError> {
    meter.scoped(|meter| {
        let strips = Strips::new(maze, plan, meter)?;
        dispatch!(level, _ => run(strips, maze, with_route, meter))
    })
}

#[inline(always)]
fn run(
    mut frontier: impl Frontier,
    maze: &Maze,
    with_route: bool,
    meter: &mut Meter,
) -> Result<Attempt, SolveError> {
    let timeline = Timeline::of(maze);
    let mut next_sifting = timeline.settles;
    let (mut tick, mut count) = (u64::from(maze.start_tick()), 0);
    let goal = loop {
        if tick == next_sifting {
            frontier.sift(meter)?;
            next_sifting = tick.saturating_add(timeline.period.unwrap_or(u64::MAX));
        }
        if frontier.is_empty() {
            return Ok(Attempt::Answered(None));
        }
        if with_route {
            frontier.record(count, meter)?;
        }
        if !frontier.advance(tick, meter)? {
            return Ok(Attempt::Declined);
        }
        (tick, count) = (tick + 1, count + 1);
        if let Some(goal) = frontier.goal() {
            break goal;
        }
    };
    let mut moves = Vec::new();
    if with_route {
        moves = meter.filled(Move::Stay, count)?;
        frontier.trace(goal, &mut moves, meter)?;
    }
    let cost = (count as u64).checked_mul(maze.terrain().dearest.into());
    Ok(Attempt::Answered(Some(Found { cost: cost.ok_or(SolveError::SearchTooLarge)?, moves })))
}

/// A legal move that ends on `to` after `count` earlier moves, from a cell that `was_reached` then.
#[inline(always)]
fn step_back(
    maze: &Maze,
    to: Cell,
    count: usize,
    was_reached: impl Fn(Cell) -> bool,
) -> Result<(Move, Cell), SolveError> {
    let tick = u64::from(maze.start_tick()) + count as u64;
    for step in maze.moves_at(tick).iter() {
        let from = to.after(step.opposite());
        if maze.contains(from) && was_reached(from) && maze.step(from, step, tick).is_ok() {
            return Ok((step, from));
        }
    }
    Err(SolveError::FailedReplay)
}
