//! The falling format (Baekjoon 16954): rows of `.` and `#`, in which every `#` falls.

use super::error::Quoted;
use super::lines::{Line, Lines, Shape, board_cells, is_separator};
use super::surroundings::{Preamble, confirms_size, expect_end, is_damaged_row};
use super::{JudgeBounds, Puzzle, TextError, TextErrorKind, TextFormat, plain};
use crate::solver::model::{Bitmap, STRIP, WallGroup};
use crate::solver::{Cell, Map, Maze, MazeError, MoveSet, TurnOrder};

/// Of the judge's boards.
const SIDE: u32 = JudgeBounds::FALLING.max_side;

/// `lines` begins at the first row, whose [`plain::board_width`] is `plain_width`.
pub(super) fn parse(
    mut lines: Lines,
    plain_width: Option<usize>,
    preamble: Preamble,
    max_cells: u64,
) -> Result<Puzzle, TextError> {
    let first = match plain_width {
        Some(width) => lines.clone().pass(width),
        None => lines.clone().next(),
    };
    let first = first.ok_or_else(TextError::no_maze)?;
    let mut board = Board::new(first, plain_width.unwrap_or_else(|| first.marks()));
    board.read_rows(&mut lines, max_cells)?;
    board.check_surroundings(&preamble, lines)?;

    let map = open_board(board.rows as u32, board.columns as u32)
        .map_err(|error| TextError::at(first, 0, error))?;
    Ok(puzzle(map, board.into_strips()))
}

/// A board just as the judge's tests write it, which needs no search for a title or a size.
#[inline]
pub(super) fn parse_judges_board(text: &str, max_cells: u64) -> Option<Puzzle> {
    const CELLS: usize = SIDE as usize;
    let text = text.strip_suffix('\n').unwrap_or(text).as_bytes();
    if text.len() != CELLS * (CELLS + 1) - 1 || max_cells < u64::from(SIDE * SIDE) {
        return None;
    }
    let mut words = [0; CELLS];
    for (word, line) in words.iter_mut().zip(text.chunks(CELLS + 1)) {
        let (cells, [] | [b'\n']) = line.split_first_chunk::<CELLS>()? else { return None };
        *word = plain::board_word(cells)?;
    }
    Some(puzzle(open_board(SIDE, SIDE).ok()?, words.to_vec()))
}

/// `walls` are the words of a [`Bitmap`] as large as the map.
#[inline(always)]
fn puzzle(map: Map, walls: Vec<u64>) -> Puzzle {
    let grid = map.grid();
    let mut groups = Vec::new();
    if walls.iter().fold(0, |any, word| any | word) != 0 {
        let bitmap = Bitmap::from_words(grid.rows as usize, grid.columns as usize, walls);
        groups = vec![WallGroup::falling(grid, bitmap)];
    }
    let (start, goal) = (Cell::new(grid.rows - 1, 0), Cell::new(0, grid.columns - 1));
    let maze = Maze::among_walls(map, start, goal, groups, TurnOrder::WalkerFirst);
    Puzzle { maze, format: TextFormat::Falling }
}

/// The map of a board says only its size, so the boards of the judge's size share one.
#[inline(always)]
fn open_board(rows: u32, columns: u32) -> Result<Map, MazeError> {
    fn fresh(rows: u32, columns: u32) -> Result<Map, MazeError> {
        Maze::builder(rows, columns).fixed_move_cycle(&[MoveSet::ALL_NINE]).build_map()
    }
    // One for each thread, so that no two count their uses in the same place.
    thread_local!(static SHARED: Option<Map> = fresh(SIDE, SIDE).ok());
    let shared = ((rows, columns) == (SIDE, SIDE)).then(|| SHARED.try_with(Option::clone));
    shared.and_then(Result::ok).flatten().map_or_else(|| fresh(rows, columns), Ok)
}

/// The rows read so far.
struct Board<'a> {
    /// The number of the first row's line.
    first_line: usize,
    rows: usize,
    columns: usize,
    /// Row by row, a bit for each wall.
    words: Vec<u64>,
    /// The fewest blank lines between two rows.
    narrowest_gap: usize,
    widest_gap: Gap<'a>,
}

/// Blank lines between two rows.
#[derive(Clone, Copy)]
struct Gap<'a> {
    blank_lines: usize,
    rows_above: usize,
    line_below: Line<'a>,
}

impl<'a> Board<'a> {
    #[inline]
    fn new(first: Line<'a>, columns: usize) -> Self {
        Self {
            first_line: first.number,
            rows: 0,
            columns,
            words: Vec::with_capacity(16),
            narrowest_gap: usize::MAX,
            widest_gap: Gap { blank_lines: 0, rows_above: 0, line_below: first },
        }
    }

    /// Leaves `lines` just after the last row.
    #[inline]
    fn read_rows(&mut self, lines: &mut Lines<'a>, max_cells: u64) -> Result<(), TextError> {
        while !lines.rest().is_empty() {
            let line = match self.plain_row(lines) {
                Some(line) => line,
                None => match self.tolerant_row(lines)? {
                    Some(line) => line,
                    None => break,
                },
            };
            self.rows += 1;
            let columns = self.columns as u64;
            if self.rows as u64 * columns > max_cells {
                let rows = self.rows + lines.filter(|line| line.shape() == Shape::Board).count();
                return Err(TextError::too_large(line, rows as u64, columns, max_cells));
            }
        }
        Ok(())
    }

    /// Reads the next line if it is a plain row.
    #[inline]
    fn plain_row(&mut self, lines: &mut Lines<'a>) -> Option<Line<'a>> {
        let length = self.words.len();
        let cells = lines.rest().get(..self.columns)?;
        let Some(line) = self.push_walls(cells).and_then(|()| lines.pass(self.columns)) else {
            self.words.truncate(length);
            return None;
        };
        self.note_gap(0, line);
        Some(line)
    }

    /// Reads the next line that is not blank, if it is a row in any spelling.
    fn tolerant_row(&mut self, lines: &mut Lines<'a>) -> Result<Option<Line<'a>>, TextError> {
        let mut after = lines.clone();
        let Some(line) = after.next_filled().filter(|line| line.shape() == Shape::Board) else {
            return Ok(None);
        };
        let (expected, found) = (self.columns, line.marks());
        if found != expected {
            let first = self.first_line;
            let problem =
                format_args!("expected {expected} cells as in line {first}, found {found}");
            return Err(TextError::at(line, line.text.trim_end().len(), problem));
        }
        let cells: String = line.text.chars().filter_map(board_cells).collect();
        self.push_walls(cells.as_bytes()).ok_or_else(|| stray_character(line))?;

        let passed = std::mem::replace(lines, after).take_while(|blank| blank.number < line.number);
        self.note_gap(passed.filter(|line| !line.is_table_rule()).count(), line);
        Ok(Some(line))
    }

    /// Adds the walls of `cells`, if they are a plain row of the right width.
    #[inline]
    fn push_walls(&mut self, cells: &[u8]) -> Option<()> {
        for strip in cells.chunks(STRIP) {
            self.words.push(plain::board_word(strip)?);
        }
        Some(())
    }

    #[inline]
    fn note_gap(&mut self, blank_lines: usize, line_below: Line<'a>) {
        if self.rows > 0 {
            self.narrowest_gap = self.narrowest_gap.min(blank_lines);
            if blank_lines > self.widest_gap.blank_lines {
                self.widest_gap = Gap { blank_lines, rows_above: self.rows, line_below };
            }
        }
    }

    /// Refuses a board whose edges are in doubt. `after` is what follows its last row.
    #[inline]
    fn check_surroundings(&self, preamble: &Preamble, after: Lines) -> Result<(), TextError> {
        let is_damaged = |line: Line| is_damaged_row(line, self.rows, self.columns);
        if let Some(row) = preamble.suspects().find(|&title| is_damaged(title)) {
            return Err(stray_character(row));
        }
        expect_end(after, |line| {
            (line.shape() != Shape::Board && is_damaged(line)).then(|| stray_character(line))
        })?;
        match preamble.size {
            Some(line) if confirms_size(line, self.rows, self.columns)? => Ok(()),
            _ => self.check_gaps(),
        }
    }

    /// A stray blank line in a square board is only that. Elsewhere it may part two boards.
    fn check_gaps(&self) -> Result<(), TextError> {
        let Gap { blank_lines, rows_above, line_below } = self.widest_gap;
        let stands_out = blank_lines > self.narrowest_gap;
        let parts_two_boards = rows_above >= 2 && self.rows - rows_above >= 2;
        if !stands_out || !parts_two_boards || self.rows == self.columns {
            return Ok(());
        }
        let problem = "a second maze seems to begin here, but a file holds one; \
                       if this is one board, remove the blank line above";
        Err(TextError::at(line_below, 0, problem).of_kind(TextErrorKind::SecondMaze))
    }

    /// The words strip by strip, as a [`Bitmap`] has them.
    fn into_strips(self) -> Vec<u64> {
        match self.columns.div_ceil(STRIP) {
            1 => self.words,
            strips => (0..strips)
                .flat_map(|strip| self.words[strip..].iter().step_by(strips))
                .copied()
                .collect(),
        }
    }
}

/// The error for a row that holds something other than cells.
pub(super) fn stray_character(line: Line) -> TextError {
    let is_stray = |character| !is_separator(character) && board_cells(character).is_none();
    let (offset, found) = line.text.match_indices(is_stray).next().unwrap_or((0, ""));
    TextError::at(line, offset, format_args!("expected `.` or `#`, found {}", Quoted::new(found)))
}
