//! A map: a header, then a row of symbols on each line.

use crate::solver::formats::TextError;
use crate::solver::formats::lines::{Line, Lines, Token, is_separator};
use crate::solver::formats::surroundings::has_word;
use crate::solver::model::{CornerRule, Maze, MazeBuilder, MoveSet, MoveWeights, Tile};

/// The symbols that a trip on land may use.
pub const LAND: &str = ".GS";
/// The symbols that no trip may use.
pub const WALLS: &str = "@OT";
/// The only symbol that a trip from the water may use. It cannot be entered from land.
pub const WATER: char = 'W';
/// The header is looked for among this many lines, which leaves room for a title.
const HEAD_LINES: usize = 24;

/// What follows `key` on a line that holds only the two.
fn value_of<'a>(line: Line<'a>, key: &str) -> Option<Token<'a>> {
    let mut fields = line.fields();
    fields.next().filter(|first| first.text.eq_ignore_ascii_case(key))?;
    fields.next().filter(|_| fields.next().is_none())
}

fn is_map_line(line: Line) -> bool {
    line.text.trim_matches(is_separator).eq_ignore_ascii_case("map")
}

/// Whether a text that begins with `head` is meant to be a map, even a damaged one.
pub fn is_map(head: &str) -> bool {
    let head = || Lines::new(head).take(HEAD_LINES);
    let has = |key| head().any(|line| value_of(line, key).is_some());
    let is_octile = |name: Token| name.text.eq_ignore_ascii_case("octile");
    head().any(|line| value_of(line, "type").is_some_and(is_octile))
        || (has("height") && has("width") && head().any(is_map_line))
}

/// The map for trips on land: eight moves, true diagonals, and no corner cut.
///
/// # Errors
///
/// A damaged header or row.
pub fn map(text: &str) -> Result<MazeBuilder, TextError> {
    Ok(Maze::drawn(drawing(text, "")?)
        .tile(Tile::new().symbols(LAND).cost(1))
        .tile(Tile::new().symbols(format!("{WALLS}{WATER}")).cost(Maze::WALL))
        .move_cycle([MoveSet::STRAIGHT.union(MoveSet::DIAGONAL)])
        .move_weights(MoveWeights::TRUE_DIAGONALS)
        .corner_rule(CornerRule::AvoidFixedWalls))
}

/// The rows of the map, which may hold `more_symbols` beside the format's own.
///
/// # Errors
///
/// A damaged header or row.
pub fn drawing(text: &str, more_symbols: &str) -> Result<Vec<String>, TextError> {
    let symbols = format!("{LAND}{WALLS}{WATER}{more_symbols}");
    let mut lines = Lines::new(text);
    let (mut last, height, width) = header(&mut lines)?;
    let mut rows = Vec::new();
    while rows.len() < height {
        let Some(line) = lines.next_filled() else {
            let found = rows.len();
            let problem =
                format_args!("expected {height} rows, found {found}, and the text ends here");
            return Err(TextError::at(last, last.text.len(), problem));
        };
        rows.push(row(line, width, &symbols)?);
        last = line;
    }
    let could_be_row = |&line: &Line| {
        let touches = line.number == last.number + 1 && line.content().count() == width;
        let cells = line.content().filter(|&character| symbols.contains(character)).count();
        is_map_line(line) || cells >= width || (touches && !has_word(line))
    };
    match lines.filled().find(could_be_row) {
        Some(line) => {
            Err(TextError::at(line, 0, format_args!("expected {height} rows, found more")))
        }
        None => Ok(rows),
    }
}

/// Passes the header, and returns its line `map`, the height and the width.
fn header<'a>(lines: &mut Lines<'a>) -> Result<(Line<'a>, usize, usize), TextError> {
    let head = lines.clone();
    let Some(map_line) = lines.take(HEAD_LINES).find(|&line| is_map_line(line)) else {
        let problem = "a Moving AI map begins with the lines `type octile`, `height`, `width` and \
                       `map`, and this text has no line `map`";
        let first = head.clone().next().unwrap_or(Line { number: 1, text: "" });
        return Err(TextError::at(first, 0, problem));
    };
    let entry = |key: &str| {
        let above = head.clone().take(map_line.number);
        let entry = above.filter_map(|line| Some((line, value_of(line, key)?))).last();
        entry.ok_or_else(|| TextError::at(map_line, 0, format_args!("no `{key}` is given above")))
    };
    let side = |key| {
        let (line, value) = entry(key)?;
        let side = value.number().filter(|&side| side > 0).and_then(|side| side.try_into().ok());
        side.ok_or_else(|| TextError::unexpected(line, value, format!("a {key} of 1 or more")))
    };
    let (line, kind) = entry("type")?;
    if !kind.text.eq_ignore_ascii_case("octile") {
        return Err(TextError::unexpected(line, kind, "`octile`"));
    }
    Ok((map_line, side("height")?, side("width")?))
}

fn row(line: Line, width: usize, symbols: &str) -> Result<String, TextError> {
    let is_usual = |byte| matches!(byte, b'.' | b'@' | b'T');
    if line.text.len() == width && line.text.bytes().all(is_usual) {
        return Ok(line.text.to_owned());
    }
    if let Some(offset) = line.text.find(|found| !symbols.contains(found) && !is_separator(found)) {
        let expected = format!("one of `{LAND}{WALLS}{WATER}`");
        return Err(TextError::stray(line, offset, &expected, "--rules can say what it means"));
    }
    let row: String = line.text.matches(|character| symbols.contains(character)).collect();
    match row.chars().count() {
        found if found == width => Ok(row),
        found => {
            let problem = format_args!("expected {width} cells, the map's width, found {found}");
            Err(TextError::at(line, line.text.trim_end().len(), problem))
        }
    }
}
