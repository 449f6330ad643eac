//! Answer files, and whether two answers agree.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::pairing::{self, Pairing};
use crate::input;

/// The answers of one maze file that have not been compared yet.
pub struct Expected {
    pub path: PathBuf,
    pub answers: VecDeque<String>,
    /// Says which other files could have been taken for the answers.
    pub note: Option<String>,
}

impl Expected {
    /// The error says why there are no answers for `maze_file`.
    pub fn of(maze_file: &Path, pairing: &mut Pairing) -> Result<Self, String> {
        let by_ending = pairing::by_ending(maze_file);
        let mut others = pairing.answers_of(maze_file);
        let is_settled = by_ending.is_some();
        let path = by_ending.or_else(|| others.first().cloned()).ok_or(
            "it has no answer file (.out, .ans or .a, or its path with `out` for `in`, or the like)",
        )?;
        let answers = read(&path)?;
        // One file may go by several paths.
        others.retain(|other| {
            *other != path && other.canonicalize().ok() != path.canonicalize().ok()
        });
        if others.is_empty() {
            return Ok(Self { path, answers, note: None });
        }
        let names: Vec<_> =
            [&path].into_iter().chain(&others).map(|file| file.to_string_lossy()).collect();
        let choice = format!("it could pair with {}", names.join(" or with "));
        let note = match others.iter().all(|other| read(other).as_ref() == Ok(&answers)) {
            true => format!("{choice}, which agree"),
            false if is_settled => format!("{choice}, which differ; the first is used"),
            false => return Err(format!("{choice}, which differ; keep only one")),
        };
        Ok(Self { path, answers, note: Some(note) })
    }
}

fn read(path: &Path) -> Result<VecDeque<String>, String> {
    let text = input::read_text(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(lines(&text).flatten().collect())
}

/// The lines that hold answers. A title or a code fence may stand around them, as around a maze.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Vec<String>> {
    let lines = text.split(['\n', '\r']).map(|line| words(line).collect::<Vec<_>>());
    let is_answer = |word: &String| {
        let (whole, fraction) = word.split_once('.').unwrap_or((word, "0"));
        word == "error" || (whole.parse::<i128>().is_ok() && fraction.parse::<u128>().is_ok())
    };
    lines.filter(move |words| !words.is_empty() && words.iter().all(is_answer))
}

/// The words of an answer, each number in its plain spelling.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|character: char| {
        character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}')
    });
    words.filter(|word| !word.is_empty()).map(|word| {
        word.replace(['−', '–'], "-")
            .parse::<i128>()
            .map_or_else(|_| word.to_owned(), |number| number.to_string())
    })
}
