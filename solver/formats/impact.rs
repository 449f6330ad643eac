//! The impact format (Baekjoon 22255): a size, the start and the goal, then rows of costs.

use super::error::quoted;
use super::lines::{Line, Lines, Token, delimiters};
use super::surroundings::{has_word, is_row_of_numbers, is_row_of_symbols};
use super::{TextError, TextErrorKind, plain};
use crate::solver::model::{Maze, Move, MoveSet};

const MOVE_CYCLE: &[MoveSet] = &[
    MoveSet::of(&[Move::Up, Move::Down]),
    MoveSet::of(&[Move::Left, Move::Right]),
    MoveSet::STRAIGHT,
];
/// The numbers before the costs.
const HEADER: usize = 6;

pub(super) fn parse(text: &str, max_cells: u64) -> Result<Maze, TextError> {
    let mut lines = Lines::new(text);
    let (first, title) = first_line(&mut lines)?;
    let count = first.fields().count();
    if count != 2 && count <= HEADER {
        return Err(bad_first_line(first, count, title));
    }
    let (rows, columns) = size(first, max_cells)?;
    let (ends_line, before_ends, costs) = if count == 2 {
        let line = ends_line(first, &mut lines)?;
        (line, 0, cost_rows(line, &mut lines, rows, columns)?)
    } else {
        (first, 2, one_line_costs(first, count, rows, columns)?)
    };
    expect_only_notes(lines, rows, columns)?;

    let mut coordinates = [0; 4];
    for (index, field) in ends_line.fields().skip(before_ends).take(4).enumerate() {
        coordinates[index] = coordinate(ends_line, field, index, [rows, columns][index % 2])?;
    }
    Maze::builder(rows as u32, columns as u32)
        .costs(costs)
        .start((coordinates[0], coordinates[1]))
        .goal((coordinates[2], coordinates[3]))
        .fixed_move_cycle(MOVE_CYCLE)
        .build()
        .map_err(|error| TextError::at(first, 0, error))
}

/// Whether the first two rows of numbers are a size and two ends.
pub(super) fn has_header(lines: Lines) -> bool {
    let rows = lines.filter(|&line| is_row_of_numbers(line));
    rows.take(2).map(Line::whole_numbers).eq([Some(2), Some(4)])
}

/// The first row of numbers, and the title above it.
fn first_line<'a>(lines: &mut Lines<'a>) -> Result<(Line<'a>, Option<Line<'a>>), TextError> {
    let mut title = None;
    loop {
        match lines.next_filled() {
            Some(line) if is_row_of_numbers(line) => return Ok((line, title)),
            Some(line) if is_row_of_symbols(line) && has_header(lines.clone()) => {
                return Err(TextError::second_maze(line));
            }
            Some(line) if !is_row_of_symbols(line) => title = Some(line),
            _ => return Err(TextError::no_maze()),
        }
    }
}

/// Refuses whatever follows the costs and could be more of them, or another maze.
fn expect_only_notes(mut lines: Lines, rows: usize, columns: usize) -> Result<(), TextError> {
    let mut touches = true;
    while let (from_here, Some(line)) = (lines.clone(), lines.next()) {
        let could_be_row = touches && line.fields().count() == columns && !has_word(line);
        if could_be_row && line.is_filled() || is_row_of_numbers(line) {
            return Err(match has_header(from_here) {
                true => TextError::second_maze(line),
                false => {
                    TextError::at(line, 0, format!("expected {rows} rows of costs, found more"))
                }
            });
        }
        if is_row_of_symbols(line) {
            return Err(TextError::second_maze(line));
        }
        touches = false;
    }
    Ok(())
}

fn bad_first_line(first: Line, count: usize, title: Option<Line>) -> TextError {
    let is_damaged_size =
        |title: &Line| count == 4 && title.fields().count() == 2 && !has_word(*title);
    if let Some(error) = title.filter(is_damaged_size).and_then(not_numbers) {
        return error;
    }
    let problem = format_args!(
        "expected 2 numbers, the rows and the columns, or a whole maze on one line; found {count} numbers"
    );
    let kind = if count == 4 { TextErrorKind::Malformed } else { TextErrorKind::NoMaze };
    TextError::at(first, 0, problem).of_kind(kind)
}

fn not_numbers(line: Line) -> Option<TextError> {
    line.fields().find_map(|field| number(line, field).err())
}

fn number(line: Line, field: Token) -> Result<i64, TextError> {
    field.number().ok_or_else(|| TextError::unexpected(line, field, "a whole number"))
}

fn size(line: Line, max_cells: u64) -> Result<(usize, usize), TextError> {
    let mut size = [0; 2];
    for (size, field) in size.iter_mut().zip(line.fields()) {
        *size = number(line, field)?.max(0) as u64;
        if *size == 0 {
            let problem = "a grid needs at least 1 row and 1 column";
            return Err(TextError::at(line, field.offset, problem));
        }
    }
    let [rows, columns] = size;
    if rows.saturating_mul(columns) > max_cells {
        return Err(TextError::too_large(line, rows, columns, max_cells));
    }
    Ok((rows as usize, columns as usize))
}

fn ends_line<'a>(size_line: Line, lines: &mut Lines<'a>) -> Result<Line<'a>, TextError> {
    let expected = "4 numbers, the row and column of the start and then of the goal";
    let Some(line) = lines.next_filled() else {
        let problem = format_args!("the text ends here; expected a line of {expected}");
        return Err(TextError::at(size_line, size_line.text.len(), problem));
    };
    match (not_numbers(line), line.fields().count()) {
        (Some(error), _) => Err(error),
        (None, 4) => Ok(line),
        (None, found) => {
            Err(TextError::at(line, 0, format_args!("expected {expected}; found {found}")))
        }
    }
}

fn coordinate(line: Line, field: Token, index: usize, limit: usize) -> Result<u32, TextError> {
    let value = number(line, field)?;
    if (1..=limit as i64).contains(&value) {
        return Ok(value as u32 - 1);
    }
    let (end, axis) = (["start", "goal"][index / 2], ["row", "column"][index % 2]);
    let found = quoted(field.text);
    let problem = format_args!(
        "the {end}'s {axis} is {found}, but this format counts from 1, so it must be 1 to {limit}"
    );
    Err(TextError::at(line, field.offset, problem))
}

fn one_line_costs(
    line: Line,
    count: usize,
    rows: usize,
    columns: usize,
) -> Result<Vec<i32>, TextError> {
    let (expected, found) = (rows * columns, count - HEADER);
    if found != expected {
        let problem = format_args!(
            "expected {expected} costs for a {rows}×{columns} maze on one line, found {found}"
        );
        return Err(TextError::at(line, 0, problem));
    }
    let mut costs = vec![0; expected];
    read_costs(line, HEADER, &mut costs)?;
    Ok(costs)
}

fn cost_rows<'a>(
    mut last: Line<'a>,
    lines: &mut Lines<'a>,
    rows: usize,
    columns: usize,
) -> Result<Vec<i32>, TextError> {
    let grid = lines.clone();
    // Every cost takes two bytes, so a header cannot ask for more memory than its text earns.
    let mut costs = vec![0; (rows * columns).min(lines.rest().len() / 2 + 1)];
    for row in 0..rows {
        let mut out = costs.get_mut(row * columns..(row + 1) * columns);
        let length = out.as_deref_mut().and_then(|out| plain::cost_row(lines.rest(), out));
        if let Some(line) = length.and_then(|length| lines.pass(length)) {
            last = line;
            continue;
        }
        let Some(line) = lines.next_filled() else {
            let problem =
                format_args!("expected {rows} rows of costs, found {row}, and the text ends here");
            return Err(TextError::at(last, last.text.len(), problem));
        };
        match out.filter(|_| line.fields().count() == columns) {
            Some(out) => read_costs(line, 0, out)?,
            None => return Err(wrong_width(line, last, grid, rows, columns)),
        }
        last = line;
    }
    Ok(costs)
}

/// Reads the fields of `line` after the first `skip`.
fn read_costs(line: Line, skip: usize, costs: &mut [i32]) -> Result<(), TextError> {
    check_separators(line, skip)?;
    for (cost, field) in costs.iter_mut().zip(line.fields().skip(skip)) {
        let value = field.number().and_then(|value| value.try_into().ok());
        *cost = value.filter(|&cost| cost >= Maze::WALL).ok_or_else(|| {
            let expected = format!("a cost from 0 to {}, or -1 for a wall", i32::MAX);
            TextError::unexpected(line, field, expected)
        })?;
    }
    Ok(())
}

/// Refuses an empty spreadsheet cell, and a comma that may be part of a number.
fn check_separators(line: Line, skip: usize) -> Result<(), TextError> {
    let (mut bare_comma, mut has_other_separator) = (None, false);
    for Token { offset, text: gap } in line.gaps().skip(skip) {
        if gap.matches([',', ';']).count() > 1 {
            return Err(empty_cell(line, line.next_cell(offset)));
        }
        if gap == "," {
            bare_comma.get_or_insert(offset);
        }
        has_other_separator |= !gap.contains(',') || gap.contains('"');
    }
    match bare_comma.filter(|_| has_other_separator) {
        Some(offset) => {
            let problem = "this comma could separate two costs or be part of one; \
                           write whole numbers with no thousands separator";
            Err(TextError::at(line, offset, problem))
        }
        None => Ok(()),
    }
}

fn empty_cell(line: Line, offset: usize) -> TextError {
    TextError::at(line, offset, "a cell is empty; write 0 for no cost, or -1 for a wall")
}

/// Where a row that is too short has an empty cell at its beginning or inside. Cells that the line
/// `above` leaves empty too are only the table's margin.
fn first_empty_cell(line: Line, above: Line) -> Option<usize> {
    let margin = delimiters(above.margin());
    if delimiters(line.margin()) > margin {
        return Some((0..margin).fold(0, |offset, _| line.next_cell(offset)));
    }
    line.gaps().find(|gap| delimiters(gap.text) > 1).map(|gap| line.next_cell(gap.offset))
}

/// `above` is the line before `line`, and `grid` begins at the first row of costs.
fn wrong_width(line: Line, above: Line, grid: Lines, rows: usize, columns: usize) -> TextError {
    if let Some(error) = check_separators(line, 0).err().or_else(|| not_numbers(line)) {
        return error;
    }
    let found = line.fields().count();
    if let Some(offset) = first_empty_cell(line, above).filter(|_| found < columns) {
        return empty_cell(line, offset);
    }
    let mut widths = grid.filled().filter_map(Line::whole_numbers);
    let height = widths.try_fold(0, |height, width| (width == found).then_some(height + 1));
    let offset =
        line.fields().nth(columns).map_or(line.text.trim_end().len(), |extra| extra.offset);
    let problem = match height {
        Some(height) if height > 1 => {
            format!(
                "the header says {rows}×{columns} (rows, then columns) and the grid is {height}×{found}"
            )
        }
        _ => format!("expected {columns} costs in this row, found {found}"),
    };
    TextError::at(line, offset, problem)
}
