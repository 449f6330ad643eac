//! What may stand around a maze: titles, a size line, notes and a sample answer.
//!
//! No line that could be data is passed over as one of those.

use super::TextError;
use super::lines::{Line, Lines, Token, is_mark, is_separator, symbols};
use super::spelling::{Spelling, literal_fault};

/// A character that could not be decoded is most often a letter of a title.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character == char::REPLACEMENT_CHARACTER
}

fn is_word(field: Token) -> bool {
    let text = field.text.trim_start_matches(['(', '[', '*', '_']);
    text.starts_with(is_letter)
        && text.matches(is_letter).count() > 1
        && !text.trim_end_matches('.').contains(is_mark)
}

/// `Sample 1` and `Cellar` have one. `WWWW`, `~~w~~` and `SXOG` could be rows.
pub(super) fn has_word(line: Line) -> bool {
    let mut letters = line.content().filter(|&letter| is_letter(letter));
    let first = letters.next();
    let is_spelt = letters.any(|letter| Some(letter) != first && !letter.is_uppercase())
        && !(line.text.contains('S') && line.text.contains('G'));
    line.fields().any(is_word) && (is_spelt || line.gaps().next().is_some())
}

/// Whether most of its fields, and at least two, are numbers. `Level 1 2` is a title.
pub(super) fn is_row_of_numbers(line: Line) -> bool {
    let numbers = line.fields().filter(|field| field.is_number()).count();
    numbers > 1 && 2 * numbers > line.fields().count() && !line.fields().take(1).any(is_word)
}

/// A title or an answer that happens to be in the legend's symbols: `22`, `GS25`, `#3` or `1.`.
fn is_label(line: Line) -> bool {
    let text = line.text.trim_matches(is_separator);
    let number = text.strip_prefix('#').or_else(|| text.strip_suffix('.')).map(str::trim_start);
    let is_numbered = number.is_some_and(|number| number.parse::<u32>().is_ok());
    is_numbered || (line.marks() == 0 && line.gaps().next().is_none())
}

/// Whether it can only be part of a drawing or a board. A line of `#` may be a banner.
pub(super) fn is_row_of_symbols(line: Line) -> bool {
    line.is_all_symbols() && line.content().any(|symbol| symbol != '#') && !is_label(line)
}

/// Whether `line` is the rows and the columns, or the rows alone.
pub(super) fn says_size(line: Line, rows: usize, columns: usize) -> bool {
    let size = [rows, columns].map(|side| Some(side as i64));
    let numbers = line.fields().map(Token::number);
    numbers.clone().eq(size) || numbers.eq([size[0]])
}

/// Where the rows of a drawing or a board lie, and what they are like.
pub(super) struct Extent<'a> {
    first: Line<'a>,
    last: usize,
    /// From one row's line to the next: more than 1 where the text is double-spaced.
    step: usize,
    rows: usize,
    columns: usize,
    spelling: Spelling,
    is_board: bool,
    has_costs: bool,
    has_spaces_for_floor: bool,
}

impl<'a> Extent<'a> {
    pub fn of(
        rows: impl Iterator<Item = Line<'a>> + Clone,
        spelling: Spelling,
        is_board: bool,
    ) -> Self {
        let first = rows.clone().next().unwrap_or(Line { number: 1, text: "" });
        let steps = rows.clone().zip(rows.clone().skip(1)).map(|(a, b)| b.number - a.number);
        Self {
            first,
            last: rows.clone().last().unwrap_or(first).number,
            step: steps.min().unwrap_or(1),
            rows: rows.clone().count(),
            columns: spelling.cells(first).count(),
            spelling,
            is_board,
            has_costs: rows.clone().any(|row| row.text.contains(char::is_numeric)),
            has_spaces_for_floor: spelling == Spelling::Literal
                && rows.clone().any(|row| row.gaps().next().is_some()),
        }
    }

    /// Refuses a line that was not taken for a row, and may be meant as one.
    pub fn check_other_lines(&self, text: &str) -> Result<(), TextError> {
        let near = self.first.number.saturating_sub(self.step)..=self.last + self.step;
        // A damaged row cuts the grid short, so it is blamed before the rows beyond it.
        let lines = |touches| {
            let near = near.clone();
            let lines = Lines::new(text).filter(move |line| near.contains(&line.number) == touches);
            lines.map(move |line| (line, touches))
        };
        let others = || lines(true).chain(lines(false));
        let error = others().find_map(|(line, touches)| self.doubt(line, touches));
        error.or_else(|| others().find_map(|(line, _)| self.wrong_size(line))).map_or(Ok(()), Err)
    }

    fn doubt(&self, line: Line, touches: bool) -> Option<TextError> {
        if !line.is_filled() {
            let is_as_wide = line.text.len() == self.first.margin().len() + self.columns;
            let problem = "this line could be blank or a row of floor; write `.` for floor, or use \
                           --rules, which takes every line as a row";
            return (touches
                && self.has_spaces_for_floor
                && is_as_wide
                && line.text.trim().is_empty())
            .then(|| TextError::at(line, 0, problem));
        }
        let is_size = line.number < self.first.number
            && (says_size(line, self.rows, self.columns) || line.whole_numbers() == Some(2));
        if (self.first.number..=self.last).contains(&line.number)
            || is_size
            || !self.could_be_row(line, touches)
        {
            return None;
        }
        Some(literal_fault(line).filter(|_| touches || !line.is_all_symbols()).map_or_else(
            || if touches { self.wrong_width(line) } else { TextError::second_maze(line) },
            |fault| match line.marks() {
                0 if touches && !line.is_all_symbols() => fault.with_advice(
                    "if it is a title or a note, put a blank line between it and the maze",
                ),
                _ => fault,
            },
        ))
    }

    /// One number is more often the problem's than a size, unless it is that of the columns.
    fn wrong_size(&self, line: Line) -> Option<TextError> {
        if line.number >= self.first.number || says_size(line, self.rows, self.columns) {
            return None;
        }
        let mut numbers = line.fields().filter_map(Token::number);
        let said = match (line.whole_numbers()?, numbers.next()?) {
            (1, side) if self.is_board && side > 1 && side == self.columns as i64 => (side, side),
            (2, rows) => (rows, numbers.next()?),
            _ => return None,
        };
        let problem = format_args!(
            "this line says {}×{} (rows, then columns) and the grid is {}×{}; correct it or remove it",
            said.0, said.1, self.rows, self.columns
        );
        Some(TextError::at(line, 0, problem))
    }

    fn could_be_row(&self, line: Line, touches: bool) -> bool {
        let (length, columns) = (line.content().count(), self.columns);
        if is_row_of_numbers(line) || is_row_of_symbols(line) {
            return true;
        }
        if line.whole_numbers() == Some(1) || (line.is_all_symbols() && is_label(line)) {
            // It may be a row that has lost or gained a cell, unless digits are no cells.
            let could_be_cells = !self.is_board || line.text.contains(['S', 'G']);
            let is_about_as_wide =
                length.abs_diff(columns) < 2 || self.has_costs && 2 * length > columns;
            return touches
                && (length == columns || could_be_cells && is_about_as_wide && length > 1);
        }
        if line.is_all_symbols() {
            return touches || self.is_board;
        }
        let span = line.text.trim_matches(is_separator).chars().count();
        let is_as_wide = length == columns || (!self.is_board && span == columns);
        let is_cell = |&character: &char| symbols(character).is_some();
        let has_word = has_word(line);
        let cells = if has_word { line.marks() } else { line.content().filter(is_cell).count() };
        let is_heading = line.text.trim_start().trim_start_matches('#').starts_with(' ')
            && (has_word || line.fields().count() == 2)
            && !(touches && is_as_wide);
        let is_whole_row =
            |field: Token| field.text.len() >= columns.max(4) && field.text.chars().all(is_mark);
        (touches && is_as_wide && !has_word)
            || (2 * cells >= length
                && cells > usize::from(has_word)
                && span + 2 >= columns
                && !is_heading)
            || (!is_heading && line.fields().any(is_whole_row))
    }

    fn wrong_width(&self, line: Line) -> TextError {
        let (expected, found) = (self.columns, self.spelling.cells(line).count());
        let (first, end) = (self.first.number, line.text.trim_end_matches(is_separator).len());
        if found == expected {
            let problem =
                format_args!("the cells of this row are not parted as those of line {first} are");
            return TextError::at(line, 0, problem);
        }
        let way_out = match found + line.text[end..].matches(' ').count() == expected {
            true if !self.is_board => "; write `.` for floor at the end of a row, or use --rules",
            _ if found + line.margin().len() == expected + self.first.margin().len()
                && !self.is_board =>
            {
                "; write `.` for floor at the beginning of a row, or use --rules"
            }
            _ => "",
        };
        let problem =
            format_args!("expected {expected} cells as in line {first}, found {found}{way_out}");
        TextError::at(line, end, problem)
    }
}
