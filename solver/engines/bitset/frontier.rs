//! What the two forms of a frontier have in common.

use crate::solver::model::{Cell, Maze, Move, MoveSet, State};
use crate::solver::search::{Meter, Result, SolveError};

/// A frontier, in one representation or another.
pub(super) trait Frontier {
    /// False if it is never used among walls that happen once.
    const MAY_LEAP: bool = true;

    fn is_empty(&self) -> bool;
    /// Equal for equal frontiers.
    fn words(&self) -> &[u64];
    /// The first goal that it holds.
    fn goal(&self) -> Option<Cell>;
    /// Drops the cells that an earlier call saw.
    fn sift(&mut self, meter: &mut Meter) -> Result<()>;
    /// Makes every legal move of `tick`. Returns false if the general search would be faster.
    fn advance(&mut self, tick: u64, meter: &mut Meter) -> Result<bool>;
    /// Keeps what [`Self::trace`] needs of the frontier after `moves` moves.
    fn record(&mut self, moves: usize, meter: &mut Meter) -> Result<()>;
    /// Fills `moves` with a route to `goal`.
    fn trace(&mut self, goal: Cell, moves: &mut [Move], meter: &mut Meter) -> Result<()>;
}

/// The moves that a rule may bar from a cell that other moves reach.
#[inline(always)]
pub(super) fn guarded_moves(maze: &Maze) -> MoveSet {
    maze.map().corner_bound_moves().union(maze.turn_order().barred_selectively())
}

/// The first legal one of `arrivals`, which lead to `to` from cells that were reached after `count`
/// moves, and its cell.
#[inline(always)]
pub(super) fn step_back(
    maze: &Maze,
    to: Cell,
    count: usize,
    arrivals: MoveSet,
) -> Result<(Move, Cell)> {
    let tick = u64::from(maze.start_tick()) + count as u64;
    // Some move has reached `to`, so only one that a rule singles out can be illegal.
    let doubtful = guarded_moves(maze);
    for step in maze.moves_at(tick).intersection(arrivals).iter() {
        let from = to.after(step.opposite());
        if !doubtful.contains(step)
            || maze.step(State { cell: from, tick, keys: 0, mode: 0 }, step).is_ok()
        {
            return Ok((step, from));
        }
    }
    Err(SolveError::FailedReplay)
}
