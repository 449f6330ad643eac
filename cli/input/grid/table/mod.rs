//! Tables of numbers in text: which lines are rows, and which are a title, a size or a note.
//!
//! No line that could be data is passed over.

mod edges;
mod labels;
mod lines;
mod nested;
mod rows;
mod sniff;

use self::edges::Lines;
pub use self::lines::could_be_row;
use self::lines::{Line, SAMPLE, Spelling, is_digits, is_word, words};
pub use self::sniff::{
    Evidence, begins_as_impact, has_drawn_row, is_impact_on_one_line, least_cells, may_be_table,
};
use super::numbers::{self, number};
use super::{Grid, Result, Source};
use crate::input::entry::unreadable;

struct Table {
    columns: usize,
    /// Row by row. An empty cell is NaN.
    numbers: Vec<f64>,
    /// Whether labels or brackets say where it begins.
    is_labelled: bool,
}

impl Table {
    fn size(&self) -> [f64; 2] {
        [self.numbers.len() / self.columns, self.columns].map(|side| side as f64)
    }
}

fn fault(line: Line, problem: impl std::fmt::Display) -> mazeway::proto::Error {
    unreadable(format_args!("line {}: {problem}", line.number))
}

pub(super) fn read(text: &str, source: Source) -> Result<Grid> {
    let text = numbers::plain(text);
    let table = match nested::opening(&text) {
        Some(opening) => nested::read(&text, opening, source)?,
        None => read_lines(&lines::lines(&text).collect::<Vec<_>>(), source)?,
    };
    source.limit.check_grid(table.size()[0] as u64, table.columns as u64)?;
    numbers::into_grid(table.columns, table.numbers, source.flags)
}

fn read_lines(lines: &[Line], source: Source) -> Result<Table> {
    let spelling = spelling(lines, source)?;
    let (above, rows) =
        find_rows(lines, spelling).ok_or_else(|| unreadable("there is no row of numbers here"))?;
    let (mut table, first) = match below_size_line(rows, spelling, source)? {
        Some(table) => (table, rows[1]),
        None => (rows::read(rows, spelling, source)?, rows[0]),
    };
    if !table.is_labelled {
        let is_first = first.number == rows[0].number;
        let above = if is_first && first.touches { above } else { &[] };
        let below = lines.iter().find(|line| line.number > rows[rows.len() - 1].number);
        let rows = &rows[usize::from(!is_first)..];
        edges::settle(&mut table, Lines { above, rows, below, spelling }, source)?;
    }
    Ok(table)
}

fn spelling(lines: &[Line], source: Source) -> Result<Spelling> {
    let is_row = |line: &&Line| could_be_row(line.text);
    let is_titled = |line: &&Line| words(line.text).take(1).any(is_word);
    // A title such as `Slope, 2025 2026` must not decide, unless every row has a name.
    let mut sample: Vec<Line> = lines.iter().filter(is_row).take(SAMPLE).copied().collect();
    if !sample.iter().all(|line| is_titled(&line)) {
        sample.retain(|line| !is_titled(&line));
    }
    let texts: Vec<&str> = sample.iter().map(|line| line.text).collect();
    let packed: Vec<&str> = texts
        .iter()
        .map(|text| text.trim())
        .filter(|text| text.len() > 1 && is_digits(text))
        .collect();
    if 2 * packed.len() < texts.len().max(1)
        || packed.len() == 1 && texts.len() == 2 && words(texts[0]).count() < 2
    {
        return Ok(Spelling::of(&texts));
    }
    let walls = &source.flags.walls;
    let is_bits = packed
        .iter()
        .skip(usize::from(packed.len() > 2))
        .all(|row| row.trim_matches(['0', '1']).is_empty());
    match () {
        () if walls.iter().any(|wall| wall.len() > 1) => Ok(Spelling::Spaced),
        () if !walls.is_empty() || is_bits => Ok(Spelling::Packed),
        () if packed.len() < texts.len()
            || packed.iter().any(|row| row.len() != packed[0].len()) =>
        {
            Ok(Spelling::of(&texts))
        }
        () => Err(fault(
            sample[0],
            "this could be one number or a cell for each digit; for cells give --wall or --format drawing, \
             and for one column end each line with a comma",
        )),
    }
}

/// The lines above the table, and those that are or could be its rows.
fn find_rows<'a, 'b>(
    lines: &'a [Line<'b>],
    spelling: Spelling,
) -> Option<(&'a [Line<'b>], &'a [Line<'b>])> {
    let width = |at: usize| spelling.cells(lines[at]).len();
    let is_like_next = |at: usize| {
        lines.get(at + 1).is_some_and(|next| next.touches) && width(at) == width(at + 1)
    };
    let words = |at: usize| words(lines[at].text);
    let begins = |&at: &usize| match words(at).next() {
        Some(_)
            if is_like_next(at)
                && labels::has_corner(
                    &spelling.cells(lines[at]),
                    &spelling.cells(lines[at + 1]),
                ) =>
        {
            true
        }
        Some(word) if is_word(word) => could_be_row(lines[at].text) && is_like_next(at),
        Some(_) => could_be_row(lines[at].text),
        None => false,
    };
    let mut first = (0..lines.len()).find(begins)?;
    let mut last = (first..lines.len()).rfind(|&at| could_be_row(lines[at].text)).unwrap_or(first);
    // One number that stands apart below is a sample answer.
    if last > first
        && !lines[last].touches
        && width(last) == 1
        && width(last - 1) > 1
        && lines[last - 1].touches
    {
        last = (first..last).rfind(|&at| could_be_row(lines[at].text)).unwrap_or(first);
    }

    let is_empty = |at: usize| words(at).next().is_none();
    let has_word = |at: usize| words(at).any(is_word);
    // NumPy puts `# ` before a header.
    let is_header = |at: usize| {
        let is_comment =
            lines[at].text.starts_with("# ") && lines[at].text.contains(char::is_alphabetic);
        has_word(at) || is_comment || labels::are_short_names(words(at))
    };
    while first > 0 && is_like_next(first - 1) && !is_header(first - 1) && !is_empty(first - 1) {
        first -= 1;
    }
    while is_like_next(last)
        && !is_empty(last + 1)
        && (!has_word(last + 1) || words(last + 1).any(|word| number(word).is_some()))
    {
        last += 1;
    }
    Some((&lines[..first], &lines[first..=last]))
}

/// The table under the first of `rows`, if that is its size or a number for a title.
fn below_size_line(rows: &[Line], spelling: Spelling, source: Source) -> Result<Option<Table>> {
    let [line, next, ..] = *rows else { return Ok(None) };
    let said: Option<Vec<f64>> =
        words(line.text).take(3).map(|word| number(word).filter(|_| is_digits(word))).collect();
    let cells = spelling.cells(line);
    let is_bare = |said: &Vec<f64>| {
        said.len() < 3
            && cells.iter().take(said.len()).all(|cell| is_digits(cell) && !cell.is_empty())
    };
    let Some(said) = said.filter(is_bare) else { return Ok(None) };
    let is_as_wide = cells.len() == spelling.cells(next).len()
        && (spelling != Spelling::Packed || said.len() == 1);
    if is_as_wide && said.len() == 1 {
        return Ok(None);
    }
    let table = match rows::read(&rows[1..], spelling, source) {
        Err(_) if is_as_wide => return Ok(None),
        table => table?,
    };
    let [height, width] = table.size();
    let is_plainly_size =
        !is_as_wide || width > 2.0 || !next.touches || !source.flags.walls.is_empty();
    match said[..] {
        [number] if number == height || !next.touches => Ok(Some(table)),
        _ if said == [height, width] && is_plainly_size => Ok(Some(table)),
        _ if said == [height, width] && !source.flags.costs => Err(fault(
            line,
            "this could be the table's size or its first row; remove it, or give --costs to keep it",
        )),
        [rows, columns] if !is_as_wide => Err(fault(
            line,
            format_args!(
                "this line says {rows}×{columns} (rows, then columns) and the table is {height}×{width}; correct it or remove it"
            ),
        )),
        _ => Ok(None),
    }
}
