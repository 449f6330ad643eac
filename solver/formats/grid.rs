//! Rows of the legend's symbols among other lines: a drawing, or a falling board.

use super::lines::{Line, Lines, delimiters, is_mark, is_separator};
use super::spelling::{Spelling, literal_fault};
use super::surroundings::{Extent, says_size};
use super::{TextError, TextErrorKind, TextFormat, falling, lookalikes};
use crate::solver::model::Maze;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Board,
    Drawing,
    /// A board if it has only `.` and `#`, and otherwise a drawing.
    Either,
}

/// Lines that follow each other and have the same number of cells.
#[derive(Clone)]
pub(super) struct Grid<'a> {
    first: Line<'a>,
    /// What follows the first row.
    rest: Lines<'a>,
    rows: usize,
    columns: usize,
    spelling: Spelling,
    is_board: bool,
}

/// The line that is most surely a row. The grid is what lies around it and is as wide.
fn surest_row(text: &str, wanted: Wanted) -> Option<Line<'_>> {
    let rank = |line: Line| {
        let is_numbers = line.fields().all(|field| field.is_number());
        let has_end = line.text.contains(['S', 'G']);
        let has_floor = line.text.contains(['.', '．', '…']);
        (!is_numbers, has_end && line.marks() > 0, has_floor, has_end)
    };
    let rows = Lines::new(text).filled().filter(|line| line.is_all_symbols());
    let row = rows.min_by_key(|&line| std::cmp::Reverse(rank(line)))?;
    // Numbers alone are a drawing only on the caller's word.
    (wanted == Wanted::Drawing || rank(row).0).then_some(row)
}

impl<'a> Grid<'a> {
    pub fn find(text: &'a str, wanted: Wanted, max_cells: u64) -> Result<Self, TextError> {
        lookalikes::refuse_moving_ai_map(text)?;
        let row = surest_row(text, wanted).ok_or_else(TextError::no_maze)?;
        let marks_only = (wanted != Wanted::Drawing).then_some(Spelling::MarksOnly);
        let spellings = [Spelling::Parted, Spelling::Literal].into_iter().chain(marks_only);
        let grids = spellings.filter_map(|spelling| Self::around(row, text, spelling));
        // Spaces are floor only in a drawing, which needs ends from somewhere.
        let is_spaced_board = |grid: &Self| {
            wanted != Wanted::Drawing
                && grid.spelling == Spelling::Literal
                && row.gaps().next().is_some()
                && Spelling::Parted.width(row).is_some()
                && !grid.lines().any(|row| row.text.contains(['S', 'G']))
        };
        let grid = grids
            .filter(|grid| !is_spaced_board(grid))
            .min_by_key(|grid| std::cmp::Reverse(grid.rows));
        let mut grid = grid.ok_or_else(TextError::no_maze)?.without_size_line()?;

        let (rows, columns) = (grid.rows as u64, grid.columns as u64);
        if rows * columns > max_cells {
            return Err(TextError::too_large(grid.first, rows, columns, max_cells));
        }
        grid.is_board =
            wanted == Wanted::Board || (wanted == Wanted::Either && grid.has_only_marks());
        grid.check_rows()?;
        Extent::of(grid.lines(), grid.spelling, grid.is_board).check_other_lines(text)?;
        grid.check_gaps(text)?;
        Ok(grid)
    }

    fn around(row: Line, text: &'a str, spelling: Spelling) -> Option<Self> {
        let (columns, mut lines, mut grid) = (spelling.width(row)?, Lines::new(text), None);
        while let Some(first) = lines.next_filled() {
            if spelling.width(first) == Some(columns) {
                let (rest, is_board) = (lines.clone(), false);
                let new = || Self { first, rest, rows: 0, columns, spelling, is_board };
                grid.get_or_insert_with(new).rows += 1;
            } else if first.number < row.number {
                grid = None;
            } else {
                break;
            }
        }
        grid
    }

    fn lines(&self) -> impl Iterator<Item = Line<'a>> + Clone + use<'a> {
        std::iter::once(self.first).chain(self.rest.clone().filled()).take(self.rows)
    }

    fn has_only_marks(&self) -> bool {
        self.lines().all(|row| row.content().all(is_mark))
    }

    /// A size line may be just as wide as the rows under it, as `3 3` is.
    fn without_size_line(self) -> Result<Self, TextError> {
        let mut rest = self.rest.clone();
        let (Some(2), Some(first), 2..) =
            (self.first.whole_numbers(), rest.next_filled(), self.rows)
        else {
            return Ok(self);
        };
        let below = Self { first, rest, rows: self.rows - 1, ..self };
        let is_size = says_size(self.first, below.rows, below.columns);
        match self.spelling {
            Spelling::Parted if !is_size => Ok(self),
            Spelling::Parted if !below.has_only_marks() => {
                let problem = "this line could be the drawing's size or its first row; remove it, \
                               or write the rows with nothing between their cells";
                Err(TextError::at(self.first, 0, problem))
            }
            _ => Ok(below),
        }
    }

    fn check_rows(&self) -> Result<(), TextError> {
        let is_table = self.lines().any(|row| row.gaps().any(|gap| delimiters(gap.text) > 0));
        let indentation = |row: Line| match row.margin() {
            margin if is_table => delimiters(margin),
            // No space is a cell of a board.
            _ if self.is_board => 0,
            margin => margin.matches(char::is_whitespace).count(),
        };
        for row in self.lines() {
            if let Some(error) =
                (self.spelling == Spelling::Literal).then(|| literal_fault(row)).flatten()
            {
                return Err(error);
            }
            if indentation(row) != indentation(self.first) {
                let problem = format_args!(
                    "this row is not indented as line {} is; write `.` for floor at the beginning \
                     of a row, or use --rules, which takes every character as a cell",
                    self.first.number
                );
                return Err(TextError::at(row, 0, problem));
            }
        }
        let is_count =
            |from| self.first.fields().zip(from..).all(|(field, at)| field.number() == Some(at));
        let has_costs = || self.lines().skip(1).any(|row| row.content().any(char::is_numeric));
        let has_rule = self.rest.clone().next().is_some_and(Line::is_table_rule);
        let is_parted = self.spelling == Spelling::Parted && self.rows > 1;
        if is_parted
            && (is_count(0) || is_count(1))
            && (has_rule || self.columns > 2 && !has_costs())
        {
            let problem = "this line could number the columns or be a row of costs; remove it, or \
                           write the rows with nothing between their cells";
            return Err(TextError::at(self.first, 0, problem));
        }
        Ok(())
    }

    /// A gap that is wider than the others may part two grids, unless something says that it is one.
    fn check_gaps(&self, text: &str) -> Result<(), TextError> {
        let mut above = Lines::new(text).take(self.first.number - 1);
        if self.rows == self.columns
            || self.lines().any(|row| row.text.contains('S'))
            || above.any(|line| says_size(line, self.rows, self.columns))
        {
            return Ok(());
        }
        let mut rest = self.rest.clone().filter(|line| !line.is_table_rule()).enumerate();
        let mut passed = 0;
        let gaps = std::iter::from_fn(|| {
            let (index, row) = rest.find(|(_, line)| line.is_filled())?;
            Some((index - std::mem::replace(&mut passed, index + 1), row))
        });
        let (mut narrowest, mut widest) = (usize::MAX, (0, 0, self.first));
        for ((blank_lines, row), rows_above) in gaps.zip(1..self.rows) {
            narrowest = narrowest.min(blank_lines);
            if blank_lines > widest.0 {
                widest = (blank_lines, rows_above, row);
            }
        }
        let (blank_lines, rows_above, row) = widest;
        if blank_lines <= narrowest || rows_above.min(self.rows - rows_above) < 2 {
            return Ok(());
        }
        let problem = "a second maze seems to begin here, but a file holds one; \
                       if this is one maze, remove the blank line above";
        Err(TextError::at(row, 0, problem).of_kind(TextErrorKind::SecondMaze))
    }

    pub fn rows(&self) -> impl Iterator<Item = String> {
        self.lines().map(|row| self.spelling.cells(row).collect())
    }

    pub fn into_maze(self) -> Result<(Maze, TextFormat), TextError> {
        let places = |symbol| {
            self.lines()
                .flat_map(move |row| row.text.match_indices(symbol).map(move |(at, _)| (row, at)))
        };
        let way_out = match (places('S').next(), places('G').next()) {
            _ if self.is_board => "--start and --goal, or `S` and `G`, make it a drawing",
            (None, None) => {
                "as a drawing it has no start and no goal: mark them with `S` and `G`, or give --start and --goal"
            }
            (None, _) => "as a drawing it has no start: mark it with `S`, or give --start",
            (_, None) => "as a drawing it has no goal: mark one with `G`, or give --goal",
            (Some((earlier, _)), _) => {
                if let Some((row, offset)) = places('S').nth(1) {
                    let problem = format_args!(
                        "a drawing has one start, and there is already an `S` in line {}",
                        earlier.number
                    );
                    return Err(TextError::at(row, offset, problem));
                }
                let maze = Maze::drawn(self.rows()).build();
                let maze = maze.map_err(|error| TextError::at(self.first, 0, error))?;
                return Ok((maze, TextFormat::Drawn));
            }
        };
        let is_stray = |character: char| match self.spelling {
            Spelling::Literal if character.is_whitespace() => true,
            _ => !is_separator(character) && !is_mark(character),
        };
        let stray = |row: Line<'a>| {
            let at = row.text.trim_matches(is_separator).find(is_stray)?;
            let expected = "`.` or `#` on a falling board";
            Some(TextError::stray(row, row.margin().len() + at, expected, way_out))
        };
        if let Some(error) = self.lines().find_map(stray) {
            return Err(error);
        }
        let rows: String = self.rows().map(|row| row + "\n").collect();
        let board = falling::parse_plain(&rows, Maze::MAX_CELLS).filter(|_| self.is_board);
        Ok((board.ok_or_else(|| TextError::at(self.first, 0, way_out))??, TextFormat::Falling))
    }
}
