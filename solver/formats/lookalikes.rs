//! Texts that are none of our formats: what they look like, and what would read them.

use super::lines::{Line, Lines};
use super::spelling::literal_fault;
use super::surroundings::is_row_of_numbers;
use super::{TextError, TextErrorKind, moving_ai};

/// How many lines are looked at.
const HEAD_LINES: usize = 32;

/// A Moving AI map's header would pass for a title above a falling board.
pub(super) fn refuse_moving_ai_map(text: &str) -> Result<(), TextError> {
    let problem = "this is a Moving AI map, which has no start and no goal; the mazeway command reads \
                   the file, with its scenario or with --start and --goal, and sends it as a `drawing`";
    match Lines::new(text).next_filled().filter(|_| moving_ai::is_map(text)) {
        Some(first) => Err(TextError::at(first, 0, problem).of_kind(TextErrorKind::NoMaze)),
        None => Ok(()),
    }
}

/// For a text with no row of symbols. `error` says why it is no impact maze.
pub(super) fn explain(text: &str, error: TextError) -> TextError {
    if let Err(error) = refuse_moving_ai_map(text) {
        return error;
    }
    let lines: Vec<Line> = Lines::new(text).filled().take(HEAD_LINES).collect();
    let Some(&first) = lines.first() else { return error };
    let width = |line: &Line| line.text.trim_end().chars().count();
    let rows = lines.chunk_by(|a, b| width(a) == width(b)).max_by_key(|rows| rows.len());
    let rows = rows.filter(|rows| 2 * rows.len() > lines.len()).unwrap_or_default();
    let is_like_first =
        |&line: &Line| is_row_of_numbers(line) && line.fields().count() == first.fields().count();
    let is_nested = first.text.trim_start().starts_with('[') && !text.contains('{');
    error.clone().with_advice(if is_nested && text.contains(',') {
        "this looks like JSON: the mazeway command reads an array of rows as a table, with --start and --goal"
    } else if first.text.trim_start().starts_with(['{', '[']) && text.contains(['{', ',']) {
        "this looks like JSON; a request is {\"maze\": {…}}, and is sent as a message, not as `text`"
    } else if moving_ai::is_scenario(text) {
        "this looks like a Moving AI scenario, which the mazeway command reads from a .scen file"
    } else if lines.len() > 1 && lines.iter().all(is_like_first) {
        "this looks like a table of costs alone, which the mazeway command reads with --start and \
         --goal; above it, an impact maze has a line with its rows and columns, and one with its ends"
    } else if error != TextError::no_maze() || rows.len() < 2 && rows.iter().all(|row| row.marks() < 2) {
        return error;
    } else if let Some(fault) = rows.iter().find_map(|&row| literal_fault(row)) {
        return fault.of_kind(TextErrorKind::NoMaze);
    } else {
        "this looks like a drawing of digits with no start and no goal; mark them with `S` and `G`, \
         or give --start and --goal, with --format drawing for costs or --wall DIGIT for walls"
    })
}
