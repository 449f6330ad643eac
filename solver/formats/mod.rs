//! The text formats, read as people really save and paste them.
//!
//! Each contest's parser has a fast path for plain rows and a tolerant path for everything else.
//! A text is tried as a drawing only after those. Whatever could be read in two ways is an error.

mod drawn;
mod error;
mod falling;
mod impact;
mod judge;
mod lines;
mod lookalikes;
mod plain;
mod surroundings;

use std::str::FromStr;

use self::drawn::Block;
pub use self::error::{TextError, TextErrorKind};
pub use self::judge::{JudgeBounds, JudgeBoundsError, judge_answer};
use self::lines::{Lines, Shape};
use self::surroundings::{Preamble, after_banner};
use super::{Maze, Outcome};

/// The text format that a [`Puzzle`] was written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextFormat {
    /// Baekjoon 22255: a size, a start and a goal, then rows of costs.
    Impact,
    /// Baekjoon 16954: rows of `.` and `#`, in which every `#` falls.
    Falling,
    /// Rows of the legend's symbols, with one `S` and at least one `G`.
    Drawn,
}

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
            Some(board) => Ok(board),
            None => Self::recognise(text, max_cells),
        }
    }

    fn recognise(text: &str, max_cells: u64) -> Result<Self, TextError> {
        let max_cells = max_cells.min(Maze::MAX_CELLS);
        let contest = parse_contest(text, max_cells);
        match &contest {
            Ok(puzzle) if !puzzle.may_be_misread(text) => contest,
            _ => reconsider(text, contest, max_cells),
        }
    }

    /// The rows of a [drawn](TextFormat::Drawn) text, as [`Maze::drawn`] takes them. It may lack its
    /// start or its goals, for a caller that has its own.
    ///
    /// # Errors
    ///
    /// Text that holds no drawing, or a damaged one.
    pub fn drawing(text: &str) -> Result<Vec<String>, TextError> {
        let block = Block::with_start_or_goal(text).ok_or_else(TextError::no_maze)?;
        block.into_drawing()?.read(Maze::MAX_CELLS)
    }

    /// Whether it is a board with words in its text. A plain board is too short to have any.
    #[inline]
    fn may_be_misread(&self, text: &str) -> bool {
        let plain_length = self.maze.rows() as usize * (self.maze.columns() as usize + 1);
        self.format == TextFormat::Falling
            && text.len() > plain_length
            && text.bytes().fold(false, |has_letter, byte| has_letter | byte.is_ascii_alphabetic())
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

#[inline]
fn parse_contest(text: &str, max_cells: u64) -> Result<Puzzle, TextError> {
    let mut lines = Lines::new(text);
    let mut preamble = Preamble::default();
    loop {
        let before = lines.clone();
        let plain_width = plain::board_width(lines.rest());
        if plain_width.is_some_and(|width| lines.rest()[..width].contains(&b'.')) {
            return falling::parse(before, plain_width, preamble, max_cells);
        }
        let Some(line) = lines.next() else { return Err(no_maze(&preamble)) };
        match line.shape() {
            Shape::Blank => {}
            Shape::Board => match after_banner(before.clone()) {
                Some(after) => lines = after,
                None => return falling::parse(before, plain_width, preamble, max_cells),
            },
            Shape::Numbers(2..) if heads_board(&lines) => preamble.push_title(line),
            Shape::Numbers(1) => preamble.size = Some(line),
            Shape::Numbers(2) if lines.next_shape() == Some(Shape::Board) => {
                preamble.size = Some(line);
            }
            Shape::Numbers(_) => return impact::parse(line, lines, preamble, max_cells),
            Shape::Words => preamble.push_title(line),
        }
    }
}

/// Whether a table's rule and a board follow, so that the line above only numbers its columns.
fn heads_board(lines: &Lines) -> bool {
    lines.clone().next().is_some_and(|line| line.is_table_rule())
        && lines.next_shape() == Some(Shape::Board)
}

/// Looks again at a text that is no contest maze, or is a board with other lines around it.
#[cold]
fn reconsider(
    text: &str,
    contest: Result<Puzzle, TextError>,
    max_cells: u64,
) -> Result<Puzzle, TextError> {
    if let Some(error) = lookalikes::moving_ai_map(text) {
        return Err(error);
    }
    let has_both_ends = text.contains('S') && text.contains('G');
    let block = has_both_ends.then(|| Block::with_start_and_goal(text)).flatten();
    match (contest, block) {
        (Ok(board), None) => Ok(board),
        (Ok(board), Some(block)) if !block.holds_board() => Ok(board),
        (Ok(board), Some(block)) => match block.clone().into_drawing() {
            Ok(drawing) => drawing.into_puzzle(max_cells),
            // A line such as `GS25` that does not fit the board is a title after all.
            Err(_) if block.has_ends_only_in_words() => Ok(board),
            Err(error) => Err(error),
        },
        (Err(error), Some(block)) => {
            let may_be_a_title = block.has_ends_only_in_words();
            let drawn = block.into_drawing().and_then(|drawing| drawing.into_puzzle(max_cells));
            drawn.map_err(
                |fault| if may_be_a_title && has_impact_header(text) { error } else { fault },
            )
        }
        (Err(error), None) if error.kind() == TextErrorKind::TooLarge => Err(error),
        (Err(error), None) => Err(match (drawn::damage(text), lookalikes::advice(text)) {
            (Some(damage), _) => damage,
            (None, Some(advice)) => error.with_advice(&advice),
            (None, None) => error,
        }),
    }
}

/// Whether the first lines of several numbers are one of two and one of four.
fn has_impact_header(text: &str) -> bool {
    let shapes = Lines::new(text).map(|line| line.shape());
    shapes
        .filter(|shape| matches!(shape, Shape::Numbers(2..)))
        .take(2)
        .eq([2, 4].map(Shape::Numbers))
}

fn no_maze(preamble: &Preamble) -> TextError {
    // With every row damaged, the likeliest row still says more than "no maze" would.
    let row = preamble.likeliest_row.filter(|(marks, line)| *marks >= 4 && line.is_mostly_marks());
    row.map_or_else(TextError::no_maze, |(_, line)| falling::stray_character(line))
}
