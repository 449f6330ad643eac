//! Lines and fields, with every tolerance that the formats share.

/// One line, without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
}

/// A run of characters between separators.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// In bytes from the beginning of the line.
    pub offset: usize,
    pub text: &'a str,
}

/// What ends a cell of a table.
pub(super) fn is_delimiter(character: char) -> bool {
    matches!(character, ',' | ';' | '|' | '\t' | '，' | '；')
}

/// What editors leave in a text without showing it.
pub(super) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}')
}

/// Spaces of any kind, what spreadsheets put between and around cells, and a code fence's ticks.
pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace()
        || is_delimiter(character)
        || is_invisible(character)
        || matches!(character, '"' | '`')
}

/// The legend's symbols that `character` stands for. Word processors turn three dots into one.
pub(super) fn symbols(character: char) -> Option<&'static str> {
    match character {
        '.' | '．' => Some("."),
        '#' | '＃' => Some("#"),
        '…' => Some("..."),
        'S' => Some("S"),
        'G' => Some("G"),
        _ => digit(character).and_then(|digit| "0123456789".get(digit as usize..=digit as usize)),
    }
}

/// Whether `character` is a mark: `.` or `#`, in any spelling.
pub(super) fn is_mark(character: char) -> bool {
    symbols(character).is_some_and(|symbols| symbols.starts_with(['.', '#']))
}

fn digit(character: char) -> Option<i64> {
    match character {
        '0'..='9' => Some(character as i64 - '0' as i64),
        '０'..='９' => Some(character as i64 - '０' as i64),
        _ => None,
    }
}

/// One or more digits as a number, saturating.
fn digits(text: &str) -> Option<i64> {
    let append =
        |size: i64, character| Some(size.saturating_mul(10).saturating_add(digit(character)?));
    text.chars().try_fold(0, append).filter(|_| !text.is_empty())
}

/// A whole number with no sign, as people and spreadsheets write it: `50`, `50.00` or `5.0E+01`.
fn magnitude(text: &str) -> Option<i64> {
    digit(text.chars().next()?)?;
    digits(text).or_else(|| {
        let (mantissa, exponent) = match text.split_once(['E', 'e']) {
            Some((mantissa, exponent)) => (mantissa, Some(digits(exponent.strip_prefix('+')?)?)),
            None => (text, None),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        // 5.000 is five thousand in much of the world.
        if !fraction.is_ascii()
            || digits(fraction).is_none()
            || (exponent.is_none() && fraction.len() > 2)
        {
            return None;
        }
        // Past 19 places every number but 0 has saturated.
        let places = exponent.unwrap_or(0).min(19) as usize;
        let (moved, left) = fraction.split_at(places.min(fraction.len()));
        let is_whole = left.bytes().all(|byte| byte == b'0');
        is_whole.then(|| digits(&format!("{whole}{moved:0<places$}")))?
    })
}

impl Token<'_> {
    /// The field as a whole number, saturating.
    pub fn number(self) -> Option<i64> {
        let minus = ['-', '−', '‐', '‑', '‒', '–', '—', '﹣', '－'];
        match self.text.strip_prefix(minus) {
            Some(size) => Some(-magnitude(size)?),
            None => magnitude(self.text.strip_prefix('+').unwrap_or(self.text)),
        }
    }

    /// Whether it is a number, whole or not.
    pub fn is_number(self) -> bool {
        self.number().is_some() || self.text.parse().is_ok_and(f64::is_finite)
    }

    pub fn end(self) -> usize {
        self.offset + self.text.len()
    }
}

impl<'a> Line<'a> {
    pub fn fields(self) -> impl Iterator<Item = Token<'a>> + Clone {
        let mut end = 0;
        std::iter::from_fn(move || {
            let offset = end + self.text[end..].find(|character| !is_separator(character))?;
            end = self.text[offset..]
                .find(is_separator)
                .map_or(self.text.len(), |length| offset + length);
            Some(Token { offset, text: &self.text[offset..end] })
        })
    }

    /// The characters that are no separators.
    pub fn content(self) -> impl Iterator<Item = char> + Clone {
        self.text.chars().filter(|&character| !is_separator(character))
    }

    /// What stands between each field and the next, with its offset.
    pub fn gaps(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.fields().zip(self.fields().skip(1)).map(move |(before, after)| Token {
            offset: before.end(),
            text: &self.text[before.end()..after.offset],
        })
    }

    /// What stands before the first field.
    pub fn margin(self) -> &'a str {
        &self.text[..self.text.len() - self.text.trim_start_matches(is_separator).len()]
    }

    /// How many fields it has, if all are whole numbers.
    pub fn whole_numbers(self) -> Option<usize> {
        self.fields().try_fold(0, |count, field| field.number().map(|_| count + 1))
    }

    pub fn is_all_symbols(self) -> bool {
        self.content().all(|character| symbols(character).is_some())
    }

    pub fn is_filled(self) -> bool {
        self.content().next().is_some() && !self.is_table_rule()
    }

    /// Whether it is what Markdown puts under a table's first row, such as `|---|:-:|`.
    pub fn is_table_rule(self) -> bool {
        self.content().all(|character| matches!(character, '-' | ':'))
            && self.text.contains('|')
            && self.text.contains('-')
    }

    /// Where the cell begins that follows the one at `offset`.
    pub fn next_cell(self, offset: usize) -> usize {
        let delimiter = self.text[offset..].match_indices(is_delimiter).next();
        offset + delimiter.map_or(0, |(at, delimiter)| at + delimiter.len())
    }

    pub fn marks(self) -> usize {
        self.text.matches(is_mark).count()
    }
}

/// A cursor over the lines of a text, whatever their line ends.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    rest: &'a str,
    /// The number of the line last passed.
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, number: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest.as_bytes()
    }

    /// Passes a line of `length` ASCII bytes that a fast path has read, if its end follows.
    #[inline]
    pub fn pass(&mut self, length: usize) -> Option<Line<'a>> {
        let line_end = match self.rest()[length..] {
            [] => 0,
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        Some(self.split(length, line_end))
    }

    #[inline]
    fn split(&mut self, length: usize, line_end: usize) -> Line<'a> {
        let text = &self.rest[..length];
        (self.rest, self.number) = (&self.rest[length + line_end..], self.number + 1);
        Line { number: self.number, text }
    }

    /// The next line that is neither blank nor a table's rule.
    pub fn next_filled(&mut self) -> Option<Line<'a>> {
        self.find(|line| line.is_filled())
    }

    pub fn filled(mut self) -> impl Iterator<Item = Line<'a>> + Clone {
        std::iter::from_fn(move || self.next_filled())
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let is_line_end = |(_, character): &(usize, char)| {
            matches!(character, '\n' | '\r' | '\u{b}' | '\u{85}' | '\u{2028}' | '\u{2029}')
        };
        Some(match self.rest.char_indices().find(is_line_end) {
            Some((length, '\r')) if self.rest[length..].starts_with("\r\n") => {
                self.split(length, 2)
            }
            Some((length, line_end)) => self.split(length, line_end.len_utf8()),
            None => self.split(self.rest.len(), 0),
        })
    }
}

pub(super) fn delimiters(text: &str) -> usize {
    text.matches(is_delimiter).count()
}
