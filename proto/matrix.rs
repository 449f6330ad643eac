//! Cost matrices, between messages and the model.

use crate::proto as wire;
use crate::solver::{Cell, Matrix};

impl wire::SolveMatrixRequest {
    /// A request for the costs between all of `cells`. Set `targets` for the costs from these to others.
    pub fn new(maze: wire::Maze, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let sources = cells.into_iter().map(|cell| cell.into().into()).collect();
        Self { maze: Some(maze), sources, ..Self::default() }
    }
}

impl From<&Matrix> for wire::SolveMatrixResponse {
    fn from(matrix: &Matrix) -> Self {
        let costs = matrix.costs().map(|cost| cost.map_or(-1, |cost| cost as i64)).collect();
        Self { costs, ..Self::default() }
    }
}

/// An error names the field at fault.
#[cfg(feature = "server")]
pub(crate) fn matrix_from_wire(
    maze: crate::MazeBuilder,
    sources: Vec<wire::Cell>,
    targets: Vec<wire::Cell>,
) -> Result<crate::MatrixQuery, wire::Error> {
    use super::maze_from_wire::cells;

    let build = || {
        let sources = cells(sources, format_args!("sources"))?;
        Ok(maze.build_matrix(sources, cells(targets, format_args!("targets"))?)?)
    };
    build().map_err(|error: wire::Error| error.beside_maze(&["sources", "targets"]))
}
