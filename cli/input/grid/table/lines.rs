//! A table's lines, and how they part into cells.

use super::super::numbers::number;

/// How many lines, and how many words of a line, are looked at to tell what they are.
pub const SAMPLE: usize = 64;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    /// Whether no blank line is above it.
    pub touches: bool,
}

/// Without code fences, and without the rule under a Markdown table's first row.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let (mut begin, mut number, mut touches) = (0, 0, false);
    ends.filter_map(move |end| {
        let is_rest_of_crlf =
            begin == end && text[..end].ends_with('\r') && text[end..].starts_with('\n');
        let line = &text[std::mem::replace(&mut begin, end + 1)..end];
        number += usize::from(!is_rest_of_crlf);
        let is_rule = line.bytes().all(|byte| b"|-: ".contains(&byte))
            && line.contains('|')
            && line.contains('-');
        if is_rest_of_crlf || is_rule {
            return None;
        }
        let is_filled = !line.trim_matches(' ').is_empty() && !line.trim_start().starts_with("```");
        // A spreadsheet that took each line for one cell puts it in quotes.
        let inside = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
        let text =
            inside.filter(|inside| !inside.is_empty() && !inside.contains('"')).unwrap_or(line);
        let line = Line { number, text, touches: std::mem::replace(&mut touches, is_filled) };
        is_filled.then_some(line)
    })
}

pub fn is_separator(character: char) -> bool {
    matches!(character, ' ' | '\t' | ',' | ';' | '|' | '"' | '`')
}

/// What stands between separators of any kind.
pub fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(is_separator).filter(|word| !word.is_empty())
}

/// Whether it has two letters together, and is no number.
pub fn is_word(word: &str) -> bool {
    let is_letter =
        |character: char| character.is_alphabetic() || character == char::REPLACEMENT_CHARACTER;
    let mut pairs = word.chars().zip(word.chars().skip(1));
    pairs.any(|(a, b)| is_letter(a) && is_letter(b)) && number(word).is_none()
}

/// Whether it is all numbers, or most of it is and at least two.
pub fn could_be_row(line: &str) -> bool {
    // A spreadsheet's error, such as `#DIV/0!`, stands for a number.
    let is_value =
        |word: &&str| number(word).is_some() || word.starts_with('#') && word.ends_with(['!', '?']);
    let words = words(line).take(SAMPLE);
    let (all, numbers) = (words.clone().count(), words.filter(is_value).count());
    (numbers == all && all > 0) || (numbers > 1 && 2 * numbers > all)
}

pub fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether its thousands are set apart, as in `1 200` or `1,200.5`.
pub fn has_thousands(cell: &str) -> bool {
    [' ', ',', '.', '\''].into_iter().any(|mark| {
        let whole = cell.split(|other| matches!(other, ',' | '.') && other != mark).next();
        whole.and_then(|whole| whole.split_once(mark)).is_some_and(|(first, rest)| {
            let is_group = |group: &str| group.len() == 3 && is_digits(group);
            matches!(first.parse(), Ok(1..=999)) && rest.split(mark).all(is_group)
        })
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// `0110`.
    Packed,
    Spaced,
    Delimited(char),
}

impl Spelling {
    /// By the first of `rows`. It is never packed: only the flags can tell that.
    pub fn of(rows: &[&str]) -> Self {
        let any = |holds: &dyn Fn(&str) -> bool| rows.iter().any(|row| holds(row));
        let has_inside = |part: &str| any(&|row| row.trim_matches(is_separator).contains(part));
        let has_spaces_within = |row: &str, delimiter| {
            row.split(delimiter)
                .map(unquoted)
                .any(|cell| cell.contains(' ') && !has_thousands(cell))
        };
        let is_tabbed = any(&|row| row.contains('\t'))
            && (has_inside("\t") || !has_inside(",") && !has_inside(" "))
            && !has_inside(",\t");
        match () {
            () if has_inside(";") || any(&|row| row.starts_with(';')) => Self::Delimited(';'),
            () if any(&|row| row.contains('|')) => Self::Delimited('|'),
            () if is_tabbed => {
                let is_mixed = |row: &str| row.contains('\t') && has_spaces_within(row, '\t');
                if any(&is_mixed) { Self::Spaced } else { Self::Delimited('\t') }
            }
            // As in `1,5 0,25`.
            () if !has_inside(", ") && !any(&|row| !has_spaces_within(row, ',')) => Self::Spaced,
            () if any(&|row| row.contains(',')) => Self::Delimited(','),
            () => Self::Spaced,
        }
    }

    /// Replaces `cells` by those of `line`.
    pub fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        match self {
            Self::Packed if words(line).count() == 1 => {
                let line = line.trim_matches(is_separator);
                cells.extend(line.split_inclusive(|_| true));
            }
            Self::Delimited(delimiter) if line.contains(delimiter) => {
                let line = match delimiter {
                    '|' => line.trim().strip_prefix('|').unwrap_or(line),
                    ',' => line.trim_end().trim_end_matches(';'),
                    _ => line,
                };
                let mut is_quoted = false;
                let ends_cell = |character| {
                    is_quoted ^= character == '"';
                    character == delimiter && !is_quoted
                };
                cells.extend(line.split(ends_cell).map(unquoted));
            }
            _ => cells.extend(
                line.trim_end().trim_end_matches([',', ';']).split_ascii_whitespace().map(unquoted),
            ),
        }
    }

    pub fn begins_empty(self, line: &str) -> bool {
        matches!(self, Self::Delimited(delimiter) if line.trim_start_matches([' ', '"']).starts_with(delimiter))
    }

    pub fn cells(self, line: Line<'_>) -> Vec<&str> {
        let mut cells = Vec::new();
        self.split(line.text, &mut cells);
        cells
    }
}

#[inline]
pub fn unquoted(cell: &str) -> &str {
    let cell = cell.trim_ascii();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim_ascii)
}

/// Without the empty ones at the end.
pub fn filled<'a, 'b>(cells: &'a [&'b str]) -> &'a [&'b str] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}
