//! `--rules`: a maze without a grid, for which each text file is the drawing.

use std::error::Error;
use std::io::{self, BufReader, Read};
use std::path::Path;

use mazeway::proto::{self, Reason};

use super::encoding;
use super::json;
use super::limit::SizeLimit;
use super::lines::{Line, lines};

pub fn read(path: &Path, limit: &SizeLimit) -> Result<proto::Maze, Box<dyn Error>> {
    let (head, rest) = encoding::open(super::open::file(path)?)?;
    let mut found = json::read(BufReader::new(io::Cursor::new(head).chain(rest)), limit);
    let mut next = || found.next().map(|found| found.message).transpose();
    let (Some::<proto::Maze>(rules), None) = (next()?, next()?) else {
        return Err(
            r#"expected one JSON object, such as {"tiles": [{"symbols": "~", "cost": 3}]}"#.into(),
        );
    };
    let grid = [
        ("rows", rules.rows > 0),
        ("columns", rules.columns > 0),
        ("costs", !rules.costs.is_empty()),
        ("drawing", !rules.drawing.is_empty()),
        ("mapId", !rules.map_id.is_empty()),
    ];
    match grid.into_iter().find(|&(_, is_given)| is_given) {
        Some((field, _)) => {
            Err(format!("{field}: rules hold no grid; each text file is the grid").into())
        }
        None => Ok(rules),
    }
}

/// `rules`, with `text` as the drawing: a line a row, but for empty lines at either end.
pub fn with_drawing(rules: &proto::Maze, text: &str) -> Result<proto::Maze, proto::Error> {
    let width = |line: &Line| line.text.chars().count();
    let is_blank = |line: &Line| line.text.trim().is_empty();
    let expected = lines(text).find(|line| !is_blank(line)).map_or(0, |line| width(&line));
    // Spaces are a row of floor only if there are as many as a row has cells.
    let is_empty = |line: &Line| {
        line.text.is_empty() || (expected > 0 && is_blank(line) && width(line) != expected)
    };
    let mut rows: Vec<_> = lines(text).skip_while(is_empty).collect();
    while rows.pop_if(|line| is_empty(line)).is_some() {}
    let Some(first) = rows.first() else {
        return Err(proto::Error::new(
            Reason::BadText,
            "there is no drawing here: the text is empty",
        ));
    };
    // The server would find this too, but it knows nothing of the file's lines.
    let expected = width(first);
    if let Some(ragged) = rows.iter().find(|line| width(line) != expected) {
        let problem = format_args!(
            "expected {expected} cells as in line {}, found {}; with --rules every line is a row, \
             and every character a cell",
            first.number,
            width(ragged)
        );
        let offset = ragged.text.chars().take(expected).map(char::len_utf8).sum::<usize>();
        return Err(ragged.error(&ragged.text[offset..], problem));
    }
    let mut maze = rules.clone();
    maze.drawing = rows.iter().map(|line| line.text.to_owned()).collect();
    Ok(maze)
}
