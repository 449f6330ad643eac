//! From messages to the model. An error names the field at fault.

use std::fmt;

use super::{self as wire, Error, Reason, check_route_request, solve_field_request, solve_request};
use crate::solver::{Maze, Move, Puzzle};

impl TryFrom<wire::Move> for Move {
    type Error = Error;

    fn try_from(step: wire::Move) -> Result<Self, Error> {
        // The wire lists the moves in the model's order, after the unspecified one.
        let step = Self::ALL.get((step as usize).wrapping_sub(1));
        step.copied().ok_or_else(|| Error::new(Reason::BadMaze, "a move is unspecified"))
    }
}

/// `field` is the whole path of the list.
pub(crate) fn moves_from_wire<C: FromIterator<Move>>(
    numbers: &[i32],
    field: impl fmt::Display,
) -> Result<C, Error> {
    let convert = |(index, &number): (usize, &i32)| {
        let step = wire::Move::try_from(number).ok().and_then(|step| step.try_into().ok());
        step.ok_or_else(|| {
            Error::new(Reason::BadMaze, format!("{field}[{index}]: {number} is not a move"))
        })
    };
    numbers.iter().enumerate().map(convert).collect()
}

impl wire::Maze {
    #[inline]
    pub(crate) fn check_cells(&self, max_cells: u64) -> Result<(), Error> {
        let Self { rows, columns, .. } = *self;
        if u64::from(rows) * u64::from(columns) <= max_cells {
            return Ok(());
        }
        let problem =
            format_args!("a grid of {rows}×{columns} is past the limit of {max_cells} cells");
        Err(Error::too_large(problem, "--max-cells"))
    }
}

impl Error {
    pub(crate) fn no_maze() -> Self {
        Self::new(Reason::BadMaze, "the request holds no maze: set `maze` or `text`")
    }
}

impl From<check_route_request::Input> for solve_request::Input {
    fn from(input: check_route_request::Input) -> Self {
        match input {
            check_route_request::Input::Maze(maze) => Self::Maze(maze),
            check_route_request::Input::Text(text) => Self::Text(text),
        }
    }
}

impl From<solve_field_request::Input> for solve_request::Input {
    fn from(input: solve_field_request::Input) -> Self {
        match input {
            solve_field_request::Input::Maze(maze) => Self::Maze(maze),
            solve_field_request::Input::Text(text) => Self::Text(text),
        }
    }
}

/// The request's maze, read as a server would read it, but with no limits.
impl TryFrom<wire::SolveRequest> for Maze {
    type Error = Error;

    fn try_from(request: wire::SolveRequest) -> Result<Self, Error> {
        match request.input.ok_or_else(Error::no_maze)? {
            solve_request::Input::Text(text) => Ok(text.parse::<Puzzle>()?.into_maze()),
            solve_request::Input::Maze(maze) => {
                maze.check_cells(Self::MAX_CELLS)?;
                maze.try_into()
            }
        }
    }
}

impl wire::Route {
    /// The moves, as the model's.
    ///
    /// # Errors
    ///
    /// A move that is unspecified, or from a later release.
    pub fn to_moves(&self) -> Result<Vec<Move>, Error> {
        moves_from_wire(&self.moves, "route.moves")
    }
}
