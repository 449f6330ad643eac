//! How a line of the legend's symbols parts into cells.

use super::TextError;
use super::error::quoted;
use super::lines::{Line, Token, delimiters, is_invisible, is_mark, is_separator, symbols};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    /// `S . G` or `S,.,G`: one delimiter, or the same spaces, between each cell and the next.
    Parted,
    /// `S. G`: every character is a cell, and a space is floor.
    Literal,
    /// `.. .#`: a falling board has no use for separators, wherever they stand.
    MarksOnly,
}

impl Spelling {
    /// The cells of `row`, as the model's drawings spell them.
    pub fn cells(self, row: Line<'_>) -> impl Iterator<Item = char> {
        let characters = row.text.trim_matches(is_separator).chars();
        characters.flat_map(move |character| {
            let is_floor = self == Self::Literal && !is_invisible(character);
            symbols(character).unwrap_or(if is_floor { " " } else { "" }).chars()
        })
    }

    /// How many cells `line` has, if it is a row in this spelling.
    pub fn width(self, line: Line) -> Option<usize> {
        let fits = match self {
            Self::Parted => is_parted(line) && line.is_all_symbols(),
            Self::Literal => line.is_all_symbols(),
            Self::MarksOnly => line.content().all(is_mark) && empty_cell(line).is_none(),
        };
        fits.then(|| self.cells(line).count())
    }
}

fn is_parted(line: Line) -> bool {
    let size = |gap: Token| match delimiters(gap.text) {
        0 => (0, gap.text.matches(char::is_whitespace).count()),
        delimiters => (delimiters, 0),
    };
    let first = line.gaps().next().map(size);
    line.fields().all(|field| field.text.chars().count() == 1 && field.text != "…")
        && first.is_none_or(|first| matches!(first, (0, 1..) | (1, _)))
        && line.gaps().all(|gap| Some(size(gap)) == first)
}

fn empty_cell(line: Line) -> Option<TextError> {
    let offset = line.next_cell(line.gaps().find(|gap| delimiters(gap.text) > 1)?.offset);
    Some(TextError::at(line, offset, "a cell is empty; write `.` for floor"))
}

/// A number such as `99` or `0.5` that stands between separators, where it looks like one cell.
pub(super) fn long_number(line: Line, way_out: &str) -> Option<TextError> {
    line.gaps().next()?;
    let is_long = |field: &Token| {
        let has_digits_at_both_ends = field.text.trim_matches('.') == field.text;
        field.text.chars().count() > 1 && has_digits_at_both_ends && field.is_number()
    };
    let field = line.fields().find(is_long)?;
    let problem = format_args!(
        "{} could be one cost or a cell for each character, but a cell of a drawing costs 0 to 9; \
         for a greater cost, give --rules a tile of that cost; for several cells, {way_out}",
        quoted(field.text)
    );
    Some(TextError::at(line, field.offset, problem))
}

/// What keeps `line` from being a row in which every character is a cell.
pub(super) fn literal_fault(line: Line) -> Option<TextError> {
    let stray = |offset| {
        let (expected, way_out) =
            ("`.`, `#`, `S`, `G` or a digit", "--rules can say what other symbols mean");
        TextError::stray(line, offset, expected, way_out)
    };
    let is_unknown = |character| !is_separator(character) && symbols(character).is_none();
    let is_not_floor = |character: char| {
        character == '\t' || !(character.is_whitespace() || is_invisible(character))
    };
    let shared_cell = || {
        line.gaps().find(|gap| delimiters(gap.text) > 0)?;
        let field = line.fields().find(|field| field.text.chars().count() > 1)?;
        Some(TextError::unexpected(line, field, "one symbol in each cell"))
    };
    (line.text.find(is_unknown).map(stray))
        .or_else(|| long_number(line, "write `.` for the floor around it"))
        .or_else(|| empty_cell(line))
        .or_else(shared_cell)
        .or_else(|| {
            let offset =
                line.gaps().find_map(|gap| Some(gap.offset + gap.text.find(is_not_floor)?));
            offset.filter(|_| !is_parted(line)).map(stray)
        })
}
