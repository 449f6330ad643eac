//! What the two contests' judges expect, and what they promise about their mazes.

use super::TextFormat;
use crate::solver::model::{Cell, Maze};

/// What a judge expects for a maze that came in `format`, or as data if that is `None`: 1 or 0 for
/// a falling board, and otherwise the cost or -1. `cost` is `None` where there is no route.
pub fn judge_answer(format: Option<TextFormat>, cost: Option<u64>) -> String {
    match (format, cost) {
        (Some(TextFormat::Falling), Some(_)) => "1".to_owned(),
        (Some(TextFormat::Falling), None) => "0".to_owned(),
        (_, Some(cost)) => cost.to_string(),
        (_, None) => "-1".to_owned(),
    }
}

/// A maze that is valid, but outside the bounds that its contest promises.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("outside the judge's bounds: {0}")]
pub struct JudgeBoundsError(String);

/// The sizes and costs that a contest's mazes keep to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct JudgeBounds {
    /// The fewest rows, and the fewest columns.
    pub min_side: u32,
    /// The most rows, and the most columns.
    pub max_side: u32,
    /// The most that a cell costs.
    pub max_cost: u32,
}

impl JudgeBounds {
    /// Those of [`TextFormat::Impact`].
    pub const IMPACT: Self = Self { min_side: 1, max_side: 100, max_cost: 300 };
    /// Those of [`TextFormat::Falling`].
    pub const FALLING: Self = Self { min_side: 8, max_side: 8, max_cost: 1 };

    /// Holds a grid's size to the bounds.
    ///
    /// # Errors
    ///
    /// A side that is too short or too long.
    pub fn check_size(self, rows: u32, columns: u32) -> Result<(), JudgeBoundsError> {
        let Self { min_side, max_side, .. } = self;
        if rows.min(columns) >= min_side && rows.max(columns) <= max_side {
            return Ok(());
        }
        let must = if min_side == max_side { "must be" } else { "may be at most" };
        broken(format!("the grid is {rows}×{columns}, and {must} {max_side}×{max_side}"))
    }
}

fn broken(bound: impl Into<String>) -> Result<(), JudgeBoundsError> {
    Err(JudgeBoundsError(bound.into()))
}

pub(super) fn check_bounds(format: TextFormat, maze: &Maze) -> Result<(), JudgeBoundsError> {
    match format {
        TextFormat::Impact => check_impact(maze),
        TextFormat::Falling => check_falling(maze),
        TextFormat::Drawn => Ok(()),
    }
}

fn check_impact(maze: &Maze) -> Result<(), JudgeBoundsError> {
    JudgeBounds::IMPACT.check_size(maze.rows(), maze.columns())?;
    let (dearest, max_cost) = (maze.map().terrain().dearest, JudgeBounds::IMPACT.max_cost);
    let is_free = |cell: &Cell| maze.cost(*cell) == Some(0);
    if dearest > max_cost {
        broken(format!("a cell costs {dearest}, and may cost at most {max_cost}"))
    } else if maze.is_goal(maze.start()) {
        broken("the start and the goal must differ")
    } else if !is_free(&maze.start()) || !maze.goals().iter().all(is_free) {
        broken("the start and the goal must cost 0")
    } else {
        Ok(())
    }
}

fn check_falling(maze: &Maze) -> Result<(), JudgeBoundsError> {
    JudgeBounds::FALLING.check_size(maze.rows(), maze.columns())?;
    if maze.is_start_blocked() { broken("the bottom left cell must be free") } else { Ok(()) }
}
