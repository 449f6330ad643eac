//! The memory that a decoded maze asks for beyond its size on the wire, which the census priced.
//!
//! One symbol can name millions of cells, and each of many wall groups can name it again.

use foldhash::{HashMap, HashSet};

use crate::proto::{Maze, Tile};

pub(super) const BYTES_PER_LEGEND_MARK: usize = 16;
pub(super) const BYTES_PER_WALL: usize = 144;
/// A cost and the number of a fixture, which a single tile can make every cell need.
const BYTES_PER_TILED_CELL: usize = 8;
/// For a cell that the map lists: a start, a goal, a key, a door or a portal.
const BYTES_PER_LISTED_CELL: usize = 112;

/// An upper estimate, found in time proportional to the message.
#[inline]
pub(crate) fn expansion_bytes(maze: &Maze) -> usize {
    if !maze.drawing.is_empty() {
        return drawing_expansion_bytes(maze);
    }
    let cells = (maze.rows as usize).saturating_mul(maze.columns as usize);
    if maze.tiles.is_empty() { 0 } else { cells.saturating_mul(BYTES_PER_TILED_CELL) }
}

fn drawing_expansion_bytes(maze: &Maze) -> usize {
    let mut prices = HashMap::<char, usize>::default();
    prices.extend([('S', BYTES_PER_LEGEND_MARK), ('G', BYTES_PER_LEGEND_MARK)]);
    let listing = maze.tiles.iter().filter(|tile| lists_its_cells(tile));
    let listed: HashSet<char> = listing.flat_map(|tile| tile.symbols.chars()).collect();
    prices.extend(listed.into_iter().map(|symbol| (symbol, BYTES_PER_LISTED_CELL)));
    for symbol in maze.moving_walls.iter().flat_map(|walls| walls.symbols.chars()) {
        *prices.entry(symbol).or_default() += BYTES_PER_WALL;
    }
    let price = |symbol: char| prices.get(&symbol).copied().unwrap_or(0);
    let ascii: [usize; 128] = std::array::from_fn(|code| price(char::from(code as u8)));
    let symbols = maze.drawing.iter().flat_map(|row| row.chars());
    let each = symbols
        .map(|symbol| ascii.get(symbol as usize).map_or_else(|| price(symbol), |&bytes| bytes));
    each.fold(0, usize::saturating_add)
}

fn lists_its_cells(tile: &Tile) -> bool {
    tile.start()
        || tile.goal()
        || tile.portal.is_some()
        || !(tile.gives_keys.is_empty() && tile.needs_keys.is_empty())
}
