//! What can be wrong with a maze's text.

use std::fmt::{self, Write};

use super::lines::Line;
use crate::solver::model::why_no_cell;

/// The kind of a [`TextError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextErrorKind {
    /// Nothing in the text looks like a maze.
    NoMaze,
    /// The maze is damaged, or could be read in more than one way.
    Malformed,
    /// Another maze follows the first.
    SecondMaze,
    /// The grid has more cells than allowed.
    TooLarge,
}

/// Why text could not be read as a maze. The message gives the place and quotes the line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextError {
    kind: TextErrorKind,
    line: usize,
    column: usize,
    message: String,
}

impl TextError {
    /// What is wrong, broadly.
    pub fn kind(&self) -> TextErrorKind {
        self.kind
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character at fault in that line, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// `offset` is in bytes from the beginning of `line`.
    pub(super) fn at(line: Line, offset: usize, problem: impl fmt::Display) -> Self {
        let column = line.text[..offset].chars().count();
        let excerpt = Quoted::around(line.text.trim_end(), column);
        let is_undecoded = line.text.contains(char::REPLACEMENT_CHARACTER);
        let way_out =
            if is_undecoded { ", which is not UTF-8: save the file as UTF-8" } else { "" };
        Self {
            kind: TextErrorKind::Malformed,
            line: line.number,
            column: column + 1,
            message: format!("{problem}; the line reads {excerpt}{way_out}"),
        }
    }

    /// For a character that is none of the `expected` symbols.
    pub(super) fn stray(line: Line, offset: usize, expected: &str, way_out: &str) -> Self {
        let character = line.text[offset..].chars().next().unwrap_or_default();
        let found = Quoted::new(&line.text[offset..offset + character.len_utf8()]);
        let is_undecoded = character == char::REPLACEMENT_CHARACTER;
        match why_no_cell(character).or(is_undecoded.then_some("could not be decoded")) {
            Some(cause) => Self::at(line, offset, format_args!("this character {cause}")),
            None => Self::at(
                line,
                offset,
                format_args!("expected {expected}, found {found}; {way_out}"),
            ),
        }
    }

    pub(super) fn no_maze() -> Self {
        let message = "there is no maze here: a drawing is rows of `.`, `#` and digits with one `S` \
                       and a `G`; an impact maze is a line `rows columns`, a line with the start and \
                       the goal, then rows of costs; a falling board is rows of `.` and `#`";
        Self { kind: TextErrorKind::NoMaze, line: 1, column: 1, message: message.to_owned() }
    }

    pub(super) fn second_maze(line: Line) -> Self {
        Self::at(line, 0, "a second maze seems to begin here, but a file holds one")
            .of_kind(TextErrorKind::SecondMaze)
    }

    pub(super) fn too_large(line: Line, rows: u64, columns: u64, max_cells: u64) -> Self {
        let message = format!("a grid of {rows}×{columns} is past the limit of {max_cells} cells");
        Self { kind: TextErrorKind::TooLarge, line: line.number, column: 1, message }
    }

    /// Adds what the text looks like. That says more than the list of formats does.
    pub(super) fn with_advice(self, advice: &str) -> Self {
        let problem = if self == Self::no_maze() { "there is no maze here" } else { &self.message };
        Self { message: format!("{problem}; {advice}"), ..self }
    }

    pub(super) fn of_kind(self, kind: TextErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for TextError {}

/// A short stretch of the user's text, in backticks, with nothing that a terminal would act on.
pub(super) struct Quoted<'a> {
    text: &'a str,
    skip: usize,
}

impl<'a> Quoted<'a> {
    const LENGTH: usize = 48;

    pub fn new(text: &'a str) -> Self {
        Self::around(text, 0)
    }

    fn around(text: &'a str, character: usize) -> Self {
        Self { text, skip: character.saturating_sub(Self::LENGTH * 2 / 3) }
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.skip > 0 { "`…" } else { "`" })?;
        let mut characters = self.text.chars().skip(self.skip);
        for character in characters.by_ref().take(Self::LENGTH) {
            match character {
                '"' | '\'' | '\\' => f.write_char(character)?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(if characters.next().is_some() { "…`" } else { "`" })
    }
}
