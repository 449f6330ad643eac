//! `--rules`: a maze without a grid, for which each text file is the drawing.

use std::error::Error;
use std::path::Path;

use mazeway::{Puzzle, proto};

use super::limit::SizeLimit;
use super::{encoding, json, open};

pub fn read(path: &Path, limit: &SizeLimit) -> Result<proto::Maze, Box<dyn Error>> {
    let mut found = json::read(encoding::decoded(open::file(path)?)?, limit);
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

/// The symbols to which the tiles and the wall groups of `rules` give a meaning.
pub fn named_symbols(rules: &proto::Maze) -> String {
    let by_tiles = rules.tiles.iter().map(|tile| &*tile.symbols);
    by_tiles.chain(rules.moving_walls.iter().map(|walls| &*walls.symbols)).collect()
}

/// `rules`, with `text` as the drawing.
pub fn with_drawing(rules: &proto::Maze, text: &str) -> Result<proto::Maze, proto::Error> {
    let mut maze = rules.clone();
    maze.drawing = Puzzle::literal_drawing(text, named_symbols(rules).contains(' '))?;
    Ok(maze)
}
