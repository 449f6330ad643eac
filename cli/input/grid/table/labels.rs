//! The header and the index that pandas and R write around a table, known by their empty corner.

use super::super::Result;
use super::super::numbers::number;
use super::fault;
use super::lines::{Line, Spelling, filled};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Series {
    Names,
    /// 0, 1, 2 and so on.
    FromZero,
    FromOne,
    /// Numbers that only rise or only fall, as coordinates do.
    Ordered,
    Other,
}

impl Series {
    fn of(cells: &[&str]) -> Self {
        let numbers: Vec<f64> = cells.iter().filter_map(|cell| number(cell)).collect();
        let counts_from = |first: u32| {
            numbers.iter().zip(first..).all(|(&found, count)| found == f64::from(count))
        };
        match () {
            () if numbers.is_empty() => Self::Names,
            () if numbers.len() < cells.len() => Self::Other,
            () if counts_from(0) => Self::FromZero,
            () if counts_from(1) => Self::FromOne,
            () if numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b) => {
                Self::Ordered
            }
            () => Self::Other,
        }
    }
}

/// Whether only the first of its cells is empty.
pub fn has_corner(cells: &[&str]) -> bool {
    matches!(filled(cells), ["", labels @ ..] if !labels.contains(&"") && cells.len() <= labels.len() + 2)
}

/// Whether the first of `rows` and the first cell of each are labels.
pub fn are_labelled(rows: &[Line], spelling: Spelling) -> Result<bool> {
    let cells = spelling.cells(rows[0]);
    if !has_corner(&cells) || rows.len() < 2 {
        return Ok(false);
    }
    let header = &filled(&cells)[1..];
    let index: Vec<&str> =
        rows[1..].iter().map(|&row| spelling.cells(row).first().copied().unwrap_or("")).collect();
    match (Series::of(header), Series::of(&index)) {
        (Series::Names, _) | (_, Series::Names) => Ok(true),
        (Series::Other, _) | (_, Series::Other) => Ok(false),
        (Series::FromZero, _) | (Series::FromOne, Series::FromOne | Series::FromZero) => Ok(true),
        _ if header.len().min(index.len()) < 3 => Ok(false),
        _ => Err(fault(
            rows[0],
            "the corner is empty, so this row and the first column could be labels or costs; remove them, \
             or write -1 in the corner",
        )),
    }
}

/// Whether `row` is 0, 1, 2 and so on, as pandas writes above a table that has no index.
pub fn is_bare_header(row: &[f64]) -> bool {
    row.iter().zip(0_u32..).all(|(&found, count)| found == f64::from(count))
}
