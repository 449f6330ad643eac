//! A Moving AI map as a message, under `--rules`.

use mazeway::moving_ai::{self, LAND, WALLS, WATER};
use mazeway::{Maze, proto};

use super::prices::{self, Moves};
use super::rules::named_symbols;
use crate::unit::Unit;

pub const NAME: &str = "a Moving AI map";

fn tile(symbols: impl Into<String>, cost: i32) -> proto::Tile {
    let mut tile = proto::Tile::default();
    (tile.symbols, tile.cost) = (symbols.into(), Some(cost));
    tile
}

/// The map for trips on land. Each field of `rules` replaces the format's own, and its tiles come last.
pub fn parse(
    text: &str,
    rules: Option<&proto::Maze>,
    moves: Moves,
) -> Result<(proto::Maze, Unit), proto::Error> {
    let mut maze = rules.cloned().unwrap_or_default();
    maze.drawing = moving_ai::drawing(text, &named_symbols(&maze))?;
    maze.tiles.splice(..0, [tile(LAND, 1), tile(format!("{WALLS}{WATER}"), Maze::WALL)]);
    let unit = prices::weigh_drawing(&mut maze, moves)?;
    Ok((maze, unit))
}

/// Whether `cell` of a map from [`parse`] is water, to which the rules give no cost of their own.
pub fn is_water(map: &proto::Maze, cell: &proto::Cell) -> bool {
    let row = map.drawing.get(cell.row() as usize).filter(|row| row.contains(WATER));
    let reprices = |tile: &proto::Tile| tile.cost.is_some() && tile.symbols.contains(WATER);
    row.and_then(|row| row.chars().nth(cell.column() as usize)) == Some(WATER)
        && !map.tiles.iter().skip(2).any(reprices)
}

/// Makes it the map for trips from the water, which may use nothing else.
pub fn keep_to_water(map: &mut proto::Maze) {
    let land = named_symbols(map).replace(WATER, "");
    map.tiles[1] = tile(WATER, 1);
    map.tiles.push(tile(land + WALLS, Maze::WALL));
}
