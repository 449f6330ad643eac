//! Where, and from when, a route ends.

use super::meter::{Meter, Result};
use crate::solver::model::{Cell, Maze, NEVER, State};

pub(crate) struct Ends<'a> {
    maze: &'a Maze,
    /// For each goal, the tick from which it can be held. Empty where a touch is enough.
    held_from: Vec<u64>,
}

impl<'a> Ends<'a> {
    #[inline(always)]
    pub fn of(maze: &'a Maze, meter: &mut Meter) -> Result<Self> {
        let held_from =
            if maze.hold_goal() { Self::ticks_to_hold(maze, meter)? } else { Vec::new() };
        Ok(Self { maze, held_from })
    }

    fn ticks_to_hold(maze: &Maze, meter: &mut Meter) -> Result<Vec<u64>> {
        meter.reserve(maze.goals().len() * size_of::<u64>())?;
        maze.goals().iter().map(|&goal| first_tick_to_end_on(maze, goal, meter)).collect()
    }

    pub fn maze(&self) -> &'a Maze {
        self.maze
    }

    /// Whether a route that comes to `state` has ended, if its heading and values let it.
    #[inline(always)]
    pub fn contain(&self, state: State) -> bool {
        self.maze.is_goal(state.cell)
            && self.maze.has_goal_keys(state)
            && (self.held_from.is_empty() || self.can_hold(state))
    }

    fn can_hold(&self, state: State) -> bool {
        let goal = self.maze.goals().binary_search(&state.cell);
        goal.is_ok_and(|goal| self.held_from[goal] <= state.tick)
    }

    /// Whether holding asks no more than a touch does.
    pub fn are_free_from_the_start(&self) -> bool {
        self.held_from.iter().all(|&tick| tick <= self.maze.start_tick().into())
    }

    /// No route ends before this tick. `None` where none ever does.
    pub fn earliest(&self) -> Option<u64> {
        self.maze.goal_keys()?;
        if self.held_from.is_empty() {
            return Some(0);
        }
        let goals = self.maze.goals().iter().zip(&self.held_from);
        let possible =
            goals.filter(|&(&goal, &tick)| tick != NEVER && self.maze.cost(goal).is_some());
        possible.map(|(_, &tick)| tick).min()
    }
}

/// The tick from which a route would end on `cell` if that were a goal, or [`NEVER`].
pub(crate) fn first_tick_to_end_on(maze: &Maze, cell: Cell, meter: &mut Meter) -> Result<u64> {
    if !maze.hold_goal() {
        return Ok(0);
    }
    let mut body = maze.body().around(cell, maze.map().grid()).cells();
    body.try_fold(0, |latest, cell| {
        Ok(maze.walls().leave_for_good(cell, &mut |work| meter.spend(work))?.0.max(latest))
    })
}
