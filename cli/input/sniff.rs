//! What the beginning of a file says about it.

use std::borrow::Cow;
use std::path::Path;

use mazeway::{Puzzle, TextErrorKind, TextFormat, moving_ai};

use super::json::schema;

/// How much of a file is looked at.
pub const HEAD: usize = 4096;
/// In letters.
const LONG_TITLE: usize = 60;

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.is_empty())
}

pub fn has_no_maze(text: &str) -> bool {
    text.parse::<Puzzle>().is_err_and(|error| error.kind() == TextErrorKind::NoMaze)
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Whether `key` stands in `json` as an object's key does.
pub fn has_key(json: &str, key: &str) -> bool {
    json.match_indices(key).any(|(at, _)| {
        let after = json[at + key.len()..].strip_prefix(['"', '”']);
        json[..at].ends_with(['"', '“'])
            && after.is_some_and(|after| after.trim_start().starts_with(':'))
    })
}

/// Where `part`, which is a slice of `text`, begins in it.
pub fn offset_of(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The same as a line's number, from 1.
pub fn line_of(text: &str, part: &str) -> usize {
    let before = &text[..offset_of(text, part)];
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// Whether a JSON object begins a line of `head`, with at most a title above it.
pub fn is_json(head: &[u8]) -> bool {
    let head = &head[..head.len().min(HEAD)];
    if !head.contains(&b'{') {
        return false;
    }
    let head = String::from_utf8_lossy(head);
    head.match_indices('{').any(|(at, _)| {
        let (before, after) = head.split_at(at);
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        !line.contains(char::is_alphanumeric)
            && (after.contains([':', '"']) || after[1..].trim_start().starts_with('}'))
            && has_no_maze(before)
    })
}

/// Whether `head`, which is JSON, has a request's maze, or may be a whole request on its one line.
pub fn shows_request(head: &str) -> bool {
    has_key(head, "maze")
        || has_key(head, "text")
        || (head.trim_end().ends_with('}') && lines(head).count() == 1)
}

/// Whether a file that begins with `head` is meant to hold a maze, even a damaged one.
pub fn is_maze(head: &str) -> bool {
    if is_json(head.as_bytes()) {
        return schema::telling_keys().any(|key| has_key(head, key));
    }
    // A script's banner of `#` reads as a board too, but little else in the file looks like one.
    let letters = head.chars().filter(|character| character.is_alphabetic()).count();
    let has_few_words = 4 * letters < head.chars().count();
    let puzzle = match head.parse::<Puzzle>() {
        Ok(puzzle) => puzzle,
        Err(error) => {
            return has_few_words && (error.kind() != TextErrorKind::NoMaze || is_wide_grid(head));
        }
    };
    let maze = puzzle.maze();
    has_few_words
        || match puzzle.format() {
            // A title may be longer than its drawing, but not as a program that quotes one is.
            TextFormat::Drawn => letters <= LONG_TITLE + (maze.rows() * maze.columns()) as usize,
            _ => maze.rows() > 1 && !maze.is_covered(maze.start(), 0),
        }
}

/// As the beginning of a large drawing in digits is. No list of answers has such long lines.
fn is_wide_grid(head: &str) -> bool {
    let is_symbol = |byte: u8| byte.is_ascii_digit() || b".#SG\r\n".contains(&byte);
    head.len() >= HEAD
        && head.bytes().all(is_symbol)
        && is_grid(head)
        && lines(head).any(|line| line.len() > 24)
}

/// `head` as text, unless it has no letter, as a contest's maze has none.
pub fn with_words(head: &[u8]) -> Option<Cow<'_, str>> {
    let head = &head[..head.len().min(HEAD)];
    // Not `any`, which would go a byte at a time.
    let has_letter = head.iter().fold(false, |found, byte| found | byte.is_ascii_alphabetic());
    has_letter.then(|| String::from_utf8_lossy(head))
}

/// Whether the file at `path`, which begins with `head`, is meant to be a scenario.
pub fn is_scenario(path: &Path, head: &str) -> bool {
    moving_ai::is_scenario(head) || (has_ending(path, &["scen"]) && has_no_maze(head))
}

/// Whether `head` could begin a drawing in any symbols: most of its lines are as long as the first.
pub fn is_grid(head: &str) -> bool {
    let lengths: Vec<_> = lines(head).map(|line| line.chars().count()).collect();
    let alike = lengths.iter().filter(|&length| *length == lengths[0]).count();
    alike >= 2 && 2 * alike > lengths.len()
}
