//! The rows and columns at the edge of a table that has no labels. Some could be a header, an index or
//! a margin as well as cells.

use super::super::{Result, Source};
use super::labels::{counts_from, names_coordinates};
use super::lines::{Line, Spelling, filled, words};
use super::{Table, fault};

pub struct Lines<'a> {
    /// Empty if a blank line or the table's size parts them from it.
    pub above: &'a [Line<'a>],
    pub rows: &'a [Line<'a>],
    pub below: Option<&'a Line<'a>>,
    pub spelling: Spelling,
}

/// With `--costs` they are all cells. Without, any that could be either is an error.
pub fn settle(table: &mut Table, lines: Lines, source: Source) -> Result<()> {
    let Lines { above, rows, below, spelling } = lines;
    let is_empty = |line: &Line| words(line.text).next().is_none();
    let is_commas = matches!(spelling, Spelling::Delimited(delimiter) if delimiter != '|');
    let is_saved = is_commas || table.columns == 1;
    // Under a title, an empty row is only a blank line that a spreadsheet has saved.
    let margin = if is_saved && above.iter().all(is_empty) { above.len() } else { 0 };
    if source.flags.costs {
        source.limit.check_grid(table.size()[0] as u64 + margin as u64, table.columns as u64)?;
        table.numbers.splice(..0, std::iter::repeat_n(f64::NAN, margin * table.columns));
        return Ok(());
    }

    let (numbers, columns, has_walls) =
        (&table.numbers, table.columns, !source.flags.walls.is_empty());
    let (top, height) = (&numbers[..columns.min(numbers.len())], numbers.len() / columns);
    // Among walls and floor, a label shows as a number that no cell has.
    let is_rare = |number: f64| numbers.iter().filter(|&&other| other == number).count() <= 2;
    let is_header = match has_walls {
        true => {
            columns > 2
                && (counts_from(0, top) || counts_from(1, top))
                && !numbers[columns..].contains(&top[columns - 1])
        }
        false => counts_from(0, top) && !counts_from(0, numbers),
    };
    let index = numbers.iter().step_by(columns);
    let header = above.last().map(|&line| spelling.cells(line)).unwrap_or_default();
    if names_coordinates(&header) {
        let problem = "the header names coordinates, so this looks like a list of cells; save it with a \
                       line for each row of the grid, or remove the header if it has that";
        return Err(fault(above[above.len() - 1], problem));
    }
    // R writes no name over the rows' numbers.
    let has_header = filled(&header).len() == columns || header.len() + 1 == columns;
    let is_index = height > 2
        && columns > 1
        && spelling != Spelling::Packed
        && (counts_from(0, index.clone()) || has_header && counts_from(1, index))
        && (!has_walls || is_rare(numbers[numbers.len() - columns]));
    // Where empty cells are floor, an empty row could be a way round.
    let is_floor_blank = has_walls && numbers.iter().any(|number| number.is_nan());
    let ends_empty = |&row: &Line| spelling.cells(row).len() > columns;
    let doubt = match () {
        () if is_saved && is_header => "this row counts up, so it could be a header",
        () if is_index => "the first column counts up, so it could be an index",
        () if is_commas && rows.iter().all(|row| spelling.begins_empty(row.text)) => {
            "the first column is empty, so it could be a margin or cells"
        }
        () if margin > 0 => "the row above this one is empty, so it could be a margin or cells",
        () if is_floor_blank && (below.is_some_and(is_empty) || rows.iter().all(ends_empty)) => {
            "the table's last row or column is empty, so it could be a margin or cells"
        }
        () => return Ok(()),
    };
    let way_out = match has_walls {
        true => "fill it with the number that the floor has",
        false => "give --costs to keep it",
    };
    Err(fault(rows[0], format_args!("{doubt}; remove it, or {way_out}")))
}
