//! Whether a text of numbers is a table, or a drawing or an impact maze.

use mazeway::{Puzzle, TextFormat};

use super::super::numbers::{number, plain};
use super::lines::{SAMPLE, could_be_row, is_separator, lines, words};
use super::nested;

/// What a flag or the file's name says for its being a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    None,
    Extension,
    Flag,
}

/// Whether a file that begins with `head` is to be tried as a table.
pub fn may_be_table(head: &str, evidence: Evidence) -> bool {
    let head = plain(head);
    let lines = || lines(&head).map(|line| line.text);
    // A line of `#` may be a banner.
    if lines().any(|line| is_drawn(line) && line.contains(['S', 'G', '.'])) {
        return false;
    }
    let is_bits = |line: &str| line.len() > 1 && line.bytes().all(|byte| b"01".contains(&byte));
    let is_row = |line: &str| {
        could_be_row(line)
            && (evidence == Evidence::Extension || words(line).count() > 1 || is_bits(line.trim()))
    };
    evidence == Evidence::Flag
        || (nested::opening(&head).is_some() || lines().any(is_row)) && !begins_as_impact(&head)
}

/// Whether it is in a drawing's symbols, and not all numbers.
fn is_drawn(line: &str) -> bool {
    let is_symbol = |character: char| character.is_ascii_digit() || ".#SG…".contains(character);
    let has_marks =
        |word: &str| word == "." || word.contains("..") || word.contains(['#', 'S', 'G', '…']);
    let is_numbered_title =
        line.trim().strip_prefix('#').is_some_and(|title| title.trim().parse::<u32>().is_ok());
    line.chars().all(|character| is_separator(character) || is_symbol(character))
        && words(line).any(has_marks)
        && !is_numbered_title
}

pub fn has_drawn_row(text: &str) -> bool {
    lines(&plain(text)).any(|line| is_drawn(line.text))
}

/// The first numbers of `line`, if they are whole.
fn whole_numbers(line: &str) -> Option<Vec<f64>> {
    words(line)
        .take(SAMPLE)
        .map(|word| number(word).filter(|number| number.fract() == 0.0))
        .collect()
}

fn rows_of_numbers(text: &str) -> impl Iterator<Item = &str> {
    lines(text)
        .map(|line| line.text)
        .filter(|line| could_be_row(line) && words(line).nth(1).is_some())
}

/// Whether its first rows are a size and two ends.
pub fn begins_as_impact(head: &str) -> bool {
    // Between semicolons, `1,5` is one number.
    let count = |line: &str| {
        whole_numbers(line)
            .filter(|_| !(line.contains(',') && line.contains(';')))
            .map(|numbers| numbers.len())
    };
    rows_of_numbers(head).filter_map(count).take(2).eq([2, 4])
        && rows_of_numbers(head).take(2).all(|row| count(row).is_some())
        || rows_of_numbers(head).nth(1).is_some()
            && Puzzle::parse_as(head, TextFormat::Impact).is_ok()
}

/// Whether the whole of `text` is one row, which begins with a size and two ends that lie within it.
pub fn is_impact_on_one_line(text: &str, evidence: Evidence) -> bool {
    let text = plain(text);
    let mut rows = rows_of_numbers(&text);
    let (Some(row), None) = (rows.next(), rows.next()) else { return false };
    let Some([rows, columns, ends @ ..]) =
        whole_numbers(row).and_then(|numbers| numbers.first_chunk::<7>().copied())
    else {
        return false;
    };
    let is_within = ends
        .iter()
        .zip([rows, columns, rows, columns])
        .all(|(&end, most)| (1.0..=most).contains(&end));
    match evidence {
        Evidence::Flag => false,
        Evidence::Extension => is_within && words(row).count() as f64 == 6.0 + rows * columns,
        Evidence::None => is_within,
    }
}

/// A low estimate of the cells in a part of a table. Labels and decimal commas can at most double the
/// words that end in a digit.
pub fn least_cells(part: &[u8]) -> u64 {
    let ends_number = |(&byte, &next): (&u8, &u8)| {
        u64::from(byte.is_ascii_digit() & (next <= b',' || next == b';' || next == b'|'))
    };
    part.iter().zip(&part[1..]).map(ends_number).sum::<u64>() * 2 / 5
}
