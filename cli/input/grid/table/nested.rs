//! Rows in brackets, as JSON, Python and NumPy print them. JSON itself has no `NaN`, which Python writes.

use super::super::numbers::number;
use super::super::{Result, Source};
use super::Table;
use super::lines::{could_be_row, lines, unquoted};
use crate::input::entry::unreadable;
use crate::input::sniff::line_of;
use crate::output::quoted;

/// The text before `[[`, and that after its first bracket.
pub fn opening(text: &str) -> Option<(&str, &str)> {
    text.split_once('[').filter(|(_, rest)| rest.trim_start().starts_with('['))
}

pub fn read(text: &str, (before, mut rest): (&str, &str), source: Source) -> Result<Table> {
    let fault = |part: &str, problem: &str| {
        unreadable(format_args!("line {}: {problem}", line_of(text, part)))
    };
    let mut rows = Vec::new();
    let after = loop {
        rest = rest
            .trim_start_matches(|character: char| character.is_whitespace() || character == ',');
        if let Some(after) = rest.strip_prefix(']') {
            break after;
        }
        let row = rest
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .filter(|(row, _)| !row.contains('['));
        let (row, after) = row.ok_or_else(|| {
            fault(rest, "expected a row of numbers in brackets, or the last bracket")
        })?;
        rows.push(row);
        rest = after;
    };
    if let Some(line) = lines(before)
        .chain(lines(after))
        .find(|line| line.text.contains('[') || could_be_row(line.text))
    {
        return Err(fault(
            line.text,
            "this could be data outside the array; a file holds one table",
        ));
    }

    let (mut numbers, mut columns) = (Vec::new(), None);
    for row in &rows {
        let inside = row.trim().trim_end_matches(',');
        let cells: Vec<&str> = match inside.contains(',') {
            true => inside.split(',').collect(),
            false => inside.split_ascii_whitespace().collect(),
        };
        let expected = match columns {
            Some(columns) => columns,
            None => {
                *columns.insert(source.limit.check_grid(rows.len() as u64, cells.len() as u64)?.1)
            }
        };
        if cells.len() != expected {
            return Err(fault(
                row,
                &format!("expected {expected} numbers as in the first row, found {}", cells.len()),
            ));
        }
        for cell in cells.into_iter().map(unquoted) {
            numbers.push(number(cell).ok_or_else(|| {
                fault(cell, &format!("expected a number, found {}", quoted(cell)))
            })?);
        }
    }
    Ok(Table { columns: columns.unwrap_or(1), numbers, is_labelled: true })
}
