//! A question about the costs between many cells.

use super::{Cell, Map, Maze};

/// What [`Solver::solve_matrix`](crate::Solver::solve_matrix) answers. It comes from
/// [`MazeBuilder::build_matrix`](crate::MazeBuilder::build_matrix).
#[derive(Debug, Clone)]
pub struct MatrixQuery {
    /// Its start and its goals mean nothing.
    pub(crate) maze: Maze,
    pub(crate) sources: Vec<Cell>,
    pub(crate) targets: Vec<Cell>,
}

impl MatrixQuery {
    /// The map that the cells lie on.
    pub fn map(&self) -> &Map {
        self.maze.map()
    }

    /// The cells from which the trips start, one for each row.
    pub fn sources(&self) -> &[Cell] {
        &self.sources
    }

    /// The cells on which they end, one for each column.
    pub fn targets(&self) -> &[Cell] {
        &self.targets
    }
}
