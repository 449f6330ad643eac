//! A Moving AI map as a message, under `--rules`.

use mazeway::moving_ai::{self, LAND, WALLS, WATER};
use mazeway::proto::{self, CornerRule};
use mazeway::{Maze, MoveSet, MoveWeights};

use super::rules::named_symbols;

fn tile(symbols: impl Into<String>, cost: i32) -> proto::Tile {
    let mut tile = proto::Tile::default();
    (tile.symbols, tile.cost) = (symbols.into(), Some(cost));
    tile
}

/// The map for trips on land. Each field of `rules` replaces the format's own, and its tiles come last.
pub fn parse(text: &str, rules: Option<&proto::Maze>) -> Result<proto::Maze, proto::Error> {
    let mut maze = rules.cloned().unwrap_or_default();
    maze.drawing = moving_ai::drawing(text, &named_symbols(&maze))?;
    maze.tiles.splice(..0, [tile(LAND, 1), tile(format!("{WALLS}{WATER}"), Maze::WALL)]);
    if maze.move_cycle.is_empty() {
        maze.move_cycle.push(MoveSet::STRAIGHT.union(MoveSet::DIAGONAL).into());
    }
    maze.move_weights.get_or_insert_with(|| MoveWeights::TRUE_DIAGONALS.into());
    if maze.corner_rule == i32::from(CornerRule::Unspecified) {
        maze.set_corner_rule(CornerRule::AvoidFixedWalls);
    }
    Ok(maze)
}

/// What a cost is divided by, to give a length in cells.
pub fn straight_weight(rules: Option<&proto::Maze>) -> u32 {
    let weights = rules.and_then(|rules| rules.move_weights);
    weights.unwrap_or(MoveWeights::TRUE_DIAGONALS.into()).straight.unwrap_or(1).max(1)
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
