//! The header and the index that pandas and R write around a table, and what may be such labels.

use super::super::Result;
use super::super::numbers::{number, number_with_comma};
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
        let numbers: Vec<f64> = cells
            .iter()
            .filter_map(|cell| number(cell).or_else(|| number_with_comma(cell)))
            .collect();
        match () {
            () if numbers.is_empty() => Self::Names,
            () if numbers.len() < cells.len() => Self::Other,
            () if counts_from(0, &numbers) => Self::FromZero,
            () if counts_from(1, &numbers) => Self::FromOne,
            () if numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b) => {
                Self::Ordered
            }
            () => Self::Other,
        }
    }
}

/// Whether only the first of its `cells` is empty, and the others stand over all those `below`.
pub fn has_corner(cells: &[&str], below: &[&str]) -> bool {
    let is_wide = filled(cells).len() >= filled(below).len().max(cells.len().saturating_sub(1));
    is_wide && matches!(filled(cells), ["", labels @ ..] if !labels.contains(&""))
}

/// Whether `words` name columns as R or a spreadsheet does: `V1`, `V2` and so on, or `A`, `B`, `C`.
pub fn are_short_names<'a>(mut words: impl Iterator<Item = &'a str> + Clone) -> bool {
    let is_numbered = |word: &str| {
        word.strip_prefix(char::is_alphabetic).is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    let follows = |(before, word): (&str, &str)| match (before.as_bytes(), word.as_bytes()) {
        (&[before], &[letter]) => before.is_ascii_alphabetic() && letter == before + 1,
        _ => false,
    };
    let mut pairs = words.clone().zip(words.clone().skip(1)).peekable();
    pairs.peek().is_some() && pairs.all(follows) || words.all(is_numbered)
}

/// Whether a `header` begins with the two coordinates of a cell, as that of a list of cells does.
pub fn names_coordinates(header: &[&str]) -> bool {
    const NAMES: [&str; 9] = ["x", "y", "i", "j", "row", "col", "column", "lat", "lon"];
    let is_coordinate = |cell: &&str| NAMES.iter().any(|name| cell.eq_ignore_ascii_case(name));
    header.get(..2).is_some_and(|names| names.iter().all(is_coordinate))
}

/// Which parts of a table's lines are no costs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Labels {
    None,
    /// The first cell of each.
    Index,
    /// Those, and the first line, which names so many columns.
    Both(usize),
}

pub fn find(rows: &[Line], spelling: Spelling) -> Result<Labels> {
    let (top, below) = (spelling.cells(rows[0]), spelling.cells(rows[1.min(rows.len() - 1)]));
    let index = |rows: &[Line]| {
        let first = |&row| spelling.cells(row).first().copied().unwrap_or("");
        Series::of(&rows.iter().map(first).collect::<Vec<_>>())
    };
    // R's `write.table` puts the rows' names in quotes, and no cost.
    let is_named = |row: &Line| row.text.starts_with('"') && row.text.matches('"').count() == 2;
    if top.len() > 1
        && rows.iter().all(is_named)
        && matches!(index(rows), Series::FromOne | Series::Names)
    {
        return Ok(Labels::Index);
    }
    // Between spaces, pandas' corner cannot be seen. If the index has a name, that is in the corner.
    let is_short = spelling == Spelling::Spaced && top.len() + 1 == below.len();
    let header = filled(&top).get(usize::from(!is_short)..).unwrap_or_default();
    let is_corner_named = top.first().is_some_and(|&name| Series::of(&[name]) == Series::Names);
    let both = Ok(Labels::Both(header.len()));
    if rows.len() < 2 || header.is_empty() {
        return Ok(Labels::None);
    } else if (is_short || is_corner_named)
        && Series::of(header) == Series::FromZero
        && index(&rows[1..]) == Series::FromZero
    {
        return both;
    } else if !has_corner(&top, &below) {
        return Ok(Labels::None);
    }
    match (Series::of(header), index(&rows[1..])) {
        // One name may be a title, and labels are seldom in no order.
        (Series::Names, Series::Other) => {}
        (Series::Names, Series::Ordered) if header.len() == 1 => {}
        (Series::Names, _) | (_, Series::Names) => return both,
        (Series::Other, _) | (_, Series::Other) => return Ok(Labels::None),
        (Series::FromZero, _) | (Series::FromOne, Series::FromOne | Series::FromZero) => {
            return both;
        }
        _ if header.len().min(rows.len() - 1) < 3 => return Ok(Labels::None),
        _ => {}
    }
    Err(fault(
        rows[0],
        "the corner is empty, so this row and the first column could be labels or costs; remove what is \
         no cost, or write -1 in the corner",
    ))
}

/// Whether `numbers` are `first`, the next and so on, as labels are.
pub fn counts_from<'a>(first: u32, numbers: impl IntoIterator<Item = &'a f64>) -> bool {
    numbers.into_iter().zip(first..).all(|(&found, count)| found == f64::from(count))
}
