//! A drawing with symbols of its own, in which every line is a row and every character a cell.

use super::lines::{Line, Lines};
use super::spelling::long_number;
use super::surroundings::says_size;
use super::{TextError, TextErrorKind};
use crate::solver::model::why_no_cell;

const NAME_THE_SPACE: &str = "name the space in a tile, as in {\"symbols\": \" \"}";

fn width(line: &Line) -> usize {
    line.text.chars().count()
}

pub(super) fn rows(text: &str, is_space_named: bool) -> Result<Vec<String>, TextError> {
    let lines = Lines::new(text.trim_start_matches('\u{feff}'));
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let expected = lines.clone().find(|line| !is_blank(line)).map_or(0, |line| width(&line));
    // Spaces are a row of floor only if there are as many as a row has cells.
    let is_empty = |line: &Line| {
        line.text.is_empty() || (expected > 0 && is_blank(line) && width(line) != expected)
    };
    let mut rows: Vec<_> = lines.skip_while(is_empty).collect();
    while rows.pop_if(|line| is_empty(line)).is_some() {}
    let Some(&first) = rows.first() else {
        let error = TextError::at(Line { number: 1, text: "" }, 0, "there is no drawing here");
        return Err(error.of_kind(TextErrorKind::NoMaze));
    };
    let is_no_cell =
        |character| character == char::REPLACEMENT_CHARACTER || why_no_cell(character).is_some();
    for &row in &rows {
        if let Some(offset) = row.text.find(is_no_cell) {
            return Err(TextError::stray(row, offset, "a symbol", ""));
        }
    }
    if let Some(&ragged) = rows.iter().find(|line| width(line) != width(&first)) {
        let problem = format_args!(
            "expected {} cells as in line {}, found {}; with --rules every line is a row, and every \
             character a cell",
            width(&first),
            first.number,
            width(&ragged)
        );
        let offset = ragged.text.chars().take(width(&first)).map(char::len_utf8).sum();
        return Err(TextError::at(ragged, offset, problem));
    }
    if !is_space_named {
        check_spaces(&rows)?;
    }
    Ok(rows.iter().map(|line| line.text.to_owned()).collect())
}

/// Refuses spaces that may only be there to part the cells.
fn check_spaces(rows: &[Line]) -> Result<(), TextError> {
    let Some(&spaced) = rows.iter().find(|row| row.text.trim().contains(' ')) else {
        return Ok(());
    };
    let has_size_line =
        rows[0].whole_numbers() == Some(2) && says_size(rows[0], rows.len() - 1, width(&rows[0]));
    let columns = |row: &Line| -> Vec<usize> {
        (0..).zip(row.text.chars()).filter(|cell| cell.1 != ' ').map(|cell| cell.0).collect()
    };
    let first = columns(&spaced);
    let is_every_other = rows.iter().flat_map(columns).all(|column| column % 2 == first[0] % 2);
    let is_in_columns = rows.len() > 1
        && first.windows(2).all(|pair| pair[0] + 1 < pair[1])
        && rows.iter().all(|row| columns(row) == first);
    let problem = if is_every_other || is_in_columns {
        format!(
            "these spaces could part the cells or be floor; remove them, or for floor {NAME_THE_SPACE}"
        )
    } else if has_size_line {
        format!(
            "this line could be the drawing's size or its first row; remove it, or {NAME_THE_SPACE}"
        )
    } else {
        let mut with_spaces = rows.iter().filter(|row| row.text.trim().contains(' '));
        return with_spaces.find_map(|&row| long_number(row, NAME_THE_SPACE)).map_or(Ok(()), Err);
    };
    Err(TextError::at(spaced, 0, problem))
}
