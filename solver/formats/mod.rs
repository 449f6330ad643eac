//! The text formats, read as people really save and paste them.
//!
//! Each reader accounts for every line: a line is a row, or could not be one. So no text is good in
//! two formats, and the order in which they are tried decides only the speed and the error.

mod error;
mod falling;
mod format;
#[doc(hidden)]
pub mod generators;
mod grid;
mod impact;
mod judge;
mod lines;
mod literal;
mod lookalikes;
pub mod moving_ai;
mod plain;
mod spelling;
mod surroundings;

use std::str::FromStr;

pub use self::error::{TextError, TextErrorKind};
pub use self::format::TextFormat;
use self::grid::{Grid, Wanted};
pub use self::judge::{JudgeBounds, JudgeBoundsError, judge_answer};
use self::lines::Lines;
use crate::solver::model::Maze;
use crate::solver::queries::Outcome;

/// A maze read from text. The format is recognised from the content.
///
/// ```
/// use mazeway::{Puzzle, Solver};
///
/// let puzzle: Puzzle = "2 2\n1 1 2 2\n0 9\n4 0\n".parse()?;
/// let outcome = Solver::new().solve(puzzle.maze())?;
/// assert_eq!(puzzle.judge_answer(&outcome), "4");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Puzzle {
    maze: Maze,
    format: TextFormat,
}

impl Puzzle {
    /// Like [`str::parse`], but refuses a grid of more than `max_cells` before allocating it.
    ///
    /// # Errors
    ///
    /// Text that holds no maze, a damaged one, more than one, or too large a one.
    #[inline]
    pub fn parse_within(text: &str, max_cells: u64) -> Result<Self, TextError> {
        match falling::parse_judges_board(text, max_cells) {
            Some(maze) => Ok(Self { maze, format: TextFormat::Falling }),
            None => recognise(text, max_cells.min(Maze::MAX_CELLS)),
        }
    }

    /// Reads `text` in one format only.
    ///
    /// # Errors
    ///
    /// Text that holds no maze of that format, a damaged one, or more than one.
    pub fn parse_as(text: &str, format: TextFormat) -> Result<Self, TextError> {
        let wanted = match format {
            TextFormat::Impact => {
                return Ok(Self { maze: impact::parse(text, Maze::MAX_CELLS)?, format });
            }
            TextFormat::Falling => Wanted::Board,
            TextFormat::Drawn => Wanted::Drawing,
        };
        from_grid(text, wanted, Maze::MAX_CELLS)
    }

    /// The rows of a [drawn](TextFormat::Drawn) text, as [`Maze::drawn`] takes them. It may lack its
    /// start and its goals, for a caller that has its own. So the walls of a falling board stand still.
    ///
    /// # Errors
    ///
    /// Text that holds no drawing, or a damaged one.
    pub fn drawing(text: &str) -> Result<Vec<String>, TextError> {
        Ok(Grid::find(text, Wanted::Drawing, Maze::MAX_CELLS)?.rows().collect())
    }

    /// The rows of a drawing with symbols of its own: every line is a row, and every character a
    /// cell. `is_space_named` says whether a tile or a wall group names the space.
    ///
    /// # Errors
    ///
    /// Rows of different lengths, and spaces that seem only to part the cells.
    pub fn literal_drawing(text: &str, is_space_named: bool) -> Result<Vec<String>, TextError> {
        literal::rows(text, is_space_named)
    }

    /// The maze that the text describes.
    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    /// The maze that the text describes.
    pub fn into_maze(self) -> Maze {
        self.maze
    }

    /// The format that was recognised.
    pub fn format(&self) -> TextFormat {
        self.format
    }

    /// What the contest's judge expects: 1 or 0 for a falling board, and otherwise the cost or -1.
    pub fn judge_answer(&self, outcome: &Outcome) -> String {
        judge_answer(Some(self.format), outcome.cost())
    }

    /// Holds the maze to the contest's own bounds, which parsing does not. A drawing has none.
    ///
    /// # Errors
    ///
    /// The first bound that the maze breaks.
    pub fn check_judge_bounds(&self) -> Result<(), JudgeBoundsError> {
        judge::check_bounds(self.format, &self.maze)
    }
}

impl FromStr for Puzzle {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        Self::parse_within(text, Maze::MAX_CELLS)
    }
}

fn from_grid(text: &str, wanted: Wanted, max_cells: u64) -> Result<Puzzle, TextError> {
    let (maze, format) = Grid::find(text, wanted, max_cells)?.into_maze()?;
    Ok(Puzzle { maze, format })
}

fn recognise(text: &str, max_cells: u64) -> Result<Puzzle, TextError> {
    if let Some(board) = falling::parse_plain(text, max_cells) {
        return Ok(Puzzle { maze: board?, format: TextFormat::Falling });
    }
    let puzzle = |maze| Puzzle { maze, format: TextFormat::Impact };
    impact::parse(text, max_cells).map(puzzle).or_else(|as_impact| {
        from_grid(text, Wanted::Either, max_cells).map_err(|as_grid| match as_grid.kind() {
            _ if impact::has_header(Lines::new(text)) => as_impact,
            TextErrorKind::NoMaze => lookalikes::explain(text, as_impact),
            _ => as_grid,
        })
    })
}
