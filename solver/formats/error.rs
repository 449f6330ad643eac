//! What can be wrong with a maze's text.

use std::fmt;

use super::lines::{Line, Token};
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
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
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
        let excerpt = excerpt(line.text.trim_end(), column);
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

    /// For a `field` of `line` that is not what was `expected`.
    pub(super) fn unexpected(line: Line, field: Token, expected: impl fmt::Display) -> Self {
        Self::at(
            line,
            field.offset,
            format_args!("expected {expected}, found {}", quoted(field.text)),
        )
    }

    /// For a character that is none of the `expected` symbols.
    pub(super) fn stray(line: Line, offset: usize, expected: &str, way_out: &str) -> Self {
        let character = line.text[offset..].chars().next().unwrap_or_default();
        let found = quoted(&character.to_string());
        let is_undecoded = character == char::REPLACEMENT_CHARACTER;
        let problem =
            match why_no_cell(character).or(is_undecoded.then_some("could not be decoded")) {
                Some(cause) => format!("this character {cause}"),
                None => format!("expected {expected}, found {found}; {way_out}"),
            };
        Self::at(line, offset, problem)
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

/// A short stretch of the user's text, in backticks, with nothing that a terminal would act on.
pub(super) fn quoted(text: &str) -> String {
    excerpt(text, 0)
}

/// The same, around the character of this number.
fn excerpt(text: &str, around: usize) -> String {
    const LENGTH: usize = 48;
    let skip = around.saturating_sub(LENGTH * 2 / 3);
    let mut characters = text.chars().skip(skip);
    let escaped = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    let shown: String = characters.by_ref().take(LENGTH).map(escaped).collect();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("`{}{shown}{}`", dots(skip > 0), dots(characters.next().is_some()))
}
