//! A question about every cell of a maze at once.

use super::{Features, Maze, MazeError};

/// What the entries of a [`Field`](crate::Field) are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum FieldDirection {
    /// What the trip would cost with that cell as the only goal.
    #[default]
    FromStart,
    /// What the trip would cost with that cell as the start.
    ToGoals,
}

/// What [`Solver::solve_field`](crate::Solver::solve_field) answers. It comes from
/// [`MazeBuilder::build_field`](crate::MazeBuilder::build_field).
#[derive(Debug, Clone)]
#[must_use]
pub struct FieldQuery {
    /// Its goals, which may be none, or else its start, mean nothing.
    pub(crate) maze: Maze,
    pub(crate) direction: FieldDirection,
    pub(crate) max_cost: u64,
}

impl FieldQuery {
    pub(crate) fn new(maze: Maze, direction: FieldDirection) -> Result<Self, MazeError> {
        let state = maze.walker_rules().and_then(|walker| walker.first_field_of_state());
        let refusals = [
            (maze.has_moving_walls(), "moving_walls", "moving walls"),
            (maze.features().contain(Features::KEYS), "tiles", "cells that give or need keys"),
            (maze.move_cycle().len() > 1, "move_cycle", "a move cycle of several entries"),
            (maze.goal_keys() != Some(0), "goal_keys", "conditions on its goals"),
            (state.is_some(), state.unwrap_or(""), "actions, variables or conditions on its goals"),
        ];
        match refusals.into_iter().find(|refusal| refusal.0 && direction == FieldDirection::ToGoals)
        {
            Some((_, field, what)) => Err(MazeError::NotInFieldToGoals { field, what }),
            None => Ok(Self { maze, direction, max_cost: u64::MAX }),
        }
    }

    /// Leaves out the cells that cost more than `max_cost`, and spends no work on them.
    pub fn max_cost(mut self, max_cost: u64) -> Self {
        self.max_cost = max_cost;
        self
    }

    /// The map that the field lies on.
    pub fn map(&self) -> &super::Map {
        self.maze.map()
    }
}
