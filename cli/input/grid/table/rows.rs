//! From the lines that are rows to their numbers.

use super::super::numbers::{number, number_with_comma};
use super::super::{Result, Source};
use super::labels::{self, Labels};
use super::lines::{Line, Spelling, filled, has_thousands, is_digits};
use super::{Table, fault};
use crate::output::quoted;

/// How many cells a row has: up to the last that is not empty, and in all.
#[derive(Clone, Copy)]
struct Width {
    filled: usize,
    all: usize,
}

/// Such as `1,234` or `12.500`.
fn could_be_thousands(cell: &str, mark: char) -> bool {
    cell.split_once(mark).is_some_and(|(before, after)| {
        after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0')
    })
}

/// The numbers of a table that have a comma in them.
#[derive(Default)]
struct Commas<'a> {
    /// The first that could be in thousands.
    doubtful: Option<(Line<'a>, &'a str)>,
    is_any_decimal: bool,
}

impl<'a> Commas<'a> {
    fn number(&mut self, line: Line<'a>, cell: &'a str) -> Option<f64> {
        match could_be_thousands(cell, ',') {
            true => self.doubtful = self.doubtful.or(Some((line, cell))),
            false => self.is_any_decimal = true,
        }
        number_with_comma(cell)
    }

    /// Where a table has both commas and points, either could part the thousands.
    fn check(self, rows: &[Line<'a>], spelling: Spelling) -> Result<()> {
        if self.doubtful.is_none()
            && !self.is_any_decimal
            && !may_have_points_in_thousands(rows, spelling)
        {
            return Ok(());
        }
        let with_points = || rows.iter().filter(|row| row.text.contains('.'));
        let are_decimal = (self.is_any_decimal || spelling == Spelling::Delimited(';'))
            && with_points().next().is_none();
        let doubtful_point = |&row: &Line<'a>| {
            Some((row, spelling.cells(row).into_iter().find(|cell| could_be_thousands(cell, '.'))?))
        };
        match self
            .doubtful
            .filter(|_| !are_decimal)
            .or_else(|| with_points().find_map(doubtful_point))
        {
            Some((line, cell)) => Err(fault(
                line,
                format_args!(
                    "{} could have decimals or thousands; write every number with a decimal point, and \
                 no thousands separator",
                    quoted(cell)
                ),
            )),
            None => Ok(()),
        }
    }
}

/// A German spreadsheet writes `1.200` beside `5`, between semicolons or tabs. As a fraction, that
/// would have lost its zeros or lent some to the other.
fn may_have_points_in_thousands(rows: &[Line], spelling: Spelling) -> bool {
    let cells = |part| {
        rows.iter().filter(move |row| row.text.contains(part)).flat_map(|&row| spelling.cells(row))
    };
    let with_points = || cells(".").filter(|cell| cell.contains('.'));
    let Spelling::Delimited(delimiter @ (';' | '\t')) = spelling else { return false };
    with_points().all(|cell| could_be_thousands(cell, '.'))
        && with_points().any(|cell| delimiter == ';' || cell.ends_with('0'))
        && cells("").any(|cell| !cell.is_empty() && is_digits(cell))
}

/// A stray blank line is harmless, unless the blocks that it leaves are alike, as stacked tables are.
fn refuse_second_table(rows: &[Line]) -> Result<()> {
    let blocks: Vec<&[Line]> = rows.chunk_by(|_, below| below.touches).collect();
    match blocks[..] {
        [first, second, ..]
            if first.len() > 1 && blocks.iter().all(|block| block.len() == first.len()) =>
        {
            let problem = "a second table seems to begin here, but a file holds one; if not, remove the blank line";
            Err(fault(second[0], problem))
        }
        _ => Ok(()),
    }
}

pub fn read(rows: &[Line], spelling: Spelling, source: Source) -> Result<Table> {
    let (rows, labels, mut columns) = match labels::find(rows, spelling)? {
        Labels::None => (rows, 0, 0),
        Labels::Index => (rows, 1, 0),
        Labels::Both(columns) => (&rows[1..], 1, columns),
    };
    refuse_second_table(rows)?;

    let (mut numbers, mut widths, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    let mut commas = Commas::default();
    for &row in rows {
        spelling.split(row.text, &mut cells);
        let cells = cells.get(labels..).unwrap_or_default();
        let width = Width { filled: filled(cells).len(), all: cells.len() };
        if width.filled > columns || widths.is_empty() {
            columns = columns.max(width.filled);
            source.limit.check_grid(rows.len() as u64, columns.max(1) as u64)?;
            numbers.reserve((rows.len() * columns).saturating_sub(numbers.len()));
        }
        for (index, &cell) in cells[..width.filled].iter().enumerate() {
            let found = number(cell).or_else(|| commas.number(row, cell));
            numbers.push(found.ok_or_else(|| no_number(row, index + labels, cell, rows))?);
        }
        widths.push(width);
    }
    commas.check(rows, spelling)?;

    // A row that ends in empty cells must have as many in all as a full one.
    let all =
        widths.iter().max_by_key(|width| (width.filled, width.all)).map_or(0, |width| width.all);
    if widths.iter().any(|width| width.filled < columns && (width.all != all || all < columns)) {
        return Err(ragged(rows, &widths, columns));
    }
    if numbers.len() < rows.len() * columns {
        let mut found = numbers.into_iter();
        numbers = Vec::with_capacity(rows.len() * columns);
        for width in widths {
            numbers.extend(found.by_ref().take(width.filled));
            numbers.extend(std::iter::repeat_n(f64::NAN, columns - width.filled));
        }
    }
    Ok(Table { columns: columns.max(1), numbers, is_labelled: labels > 0 })
}

fn no_number(row: Line, index: usize, cell: &str, rows: &[Line]) -> mazeway::proto::Error {
    let is_at_edge =
        [rows.first(), rows.last()].into_iter().flatten().any(|edge| edge.number == row.number);
    let way_out = match () {
        () if has_thousands(cell) => "; write it with no thousands separator",
        () if matches!(cell, "#" | "X" | "x" | "-") => "; write a wall as -1",
        () if is_at_edge => "; if this line is a title or a note, remove it",
        () => "",
    };
    fault(
        row,
        format_args!("expected a number in cell {}, found {}{way_out}", index + 1, quoted(cell)),
    )
}

/// Blames the first row that is unlike most.
fn ragged(rows: &[Line], widths: &[Width], columns: usize) -> mazeway::proto::Error {
    let mut sorted: Vec<usize> = widths.iter().map(|width| width.all).collect();
    sorted.sort_unstable();
    let usual = Some(sorted[sorted.len() / 2])
        .filter(|_| sorted.first() != sorted.last())
        .unwrap_or(columns);
    let at = widths.iter().position(|width| width.all != usual).unwrap_or(0);
    fault(
        rows[at],
        format_args!("expected {usual} cells as in the other rows, found {}", widths[at].all),
    )
}
