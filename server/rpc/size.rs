//! Whether a decoded maze is within the limits, and the memory that building it takes.
//!
//! That can be far more than its message: one symbol can name millions of cells, and each of many
//! wall groups can name it again.

use foldhash::HashMap;

use crate::proto::{Error, Maze, Tile};
use crate::server::config::Limits;
use crate::{Map, Move};

const BYTES_PER_DRAWN_CELL: usize = 12;
const BYTES_PER_DRAWN_ROW: usize = 96;
const BYTES_PER_SYMBOL: usize = 64;
const BYTES_PER_LEGEND_MARK: usize = 16;
/// For a cell of a wall group, or a step of its drift.
const BYTES_PER_WALL: usize = 144;
/// A cost and the number of a fixture, which a single tile can make every cell need.
const BYTES_PER_TILED_CELL: usize = 8;
/// For a cell that the map lists: a start, a goal, a key, a door or a portal.
const BYTES_PER_LISTED_CELL: usize = 112;

pub(super) fn within(field: &str, count: usize, limit: usize, flag: &str) -> Result<(), Error> {
    let problem = format_args!("{field}: {count} entries are past the limit of {limit}");
    if count <= limit { Ok(()) } else { Err(Error::too_large(problem, flag)) }
}

pub(super) fn check_maze(maze: &Maze, limits: &Limits) -> Result<(), Error> {
    let cells = |field, count| within(field, count, limits.max_cells as usize, "--max-cells");
    let cycle = |field, count| within(field, count, limits.max_cycle, "--max-cycle");
    let keys = |field, count| within(field, count, limits.max_key_names, "--max-key-names");
    maze.check_cells(limits.max_cells)?;
    cells("maze.drawing", maze.drawing.iter().map(|row| row.chars().count().max(1)).sum())?;
    cycle("maze.move_cycle", maze.move_cycle.len())?;
    keys("maze.keys_held", maze.keys_held.len())?;
    within(
        "maze.moving_walls",
        maze.moving_walls.len(),
        limits.max_wall_groups,
        "--max-wall-groups",
    )?;
    within("maze.tiles", maze.tiles.len(), limits.max_tiles, "--max-tiles")?;
    for walls in &maze.moving_walls {
        let (field, drift) = ("maze.moving_walls.drift", walls.drift.len());
        match walls.drift_once {
            true => within(field, drift, limits.max_drift_once, "--max-drift-once")?,
            false => cycle(field, drift)?,
        }
        cycle("maze.moving_walls.solid", walls.solid.len())?;
    }
    for tile in &maze.tiles {
        cells("maze.tiles.cells", tile.cells.len())?;
        keys("maze.tiles.gives_keys", tile.gives_keys.len())?;
        keys("maze.tiles.needs_keys", tile.needs_keys.len())?;
        if tile.exits.len() > Move::ALL.len() {
            cycle("maze.tiles.exits", tile.exits.len())?;
        }
    }
    Ok(())
}

/// An upper estimate, if `text` may be a drawing. The other formats take no more than their text.
pub(super) fn text_bytes(text: &str) -> usize {
    if !text.contains('G') || !text.contains('S') {
        return 0;
    }
    let rows = text.split(['\r', '\n']).filter(|row| !row.is_empty()).count();
    let goals = text.matches('G').count();
    text.len() * BYTES_PER_DRAWN_CELL + rows * BYTES_PER_DRAWN_ROW + goals * BYTES_PER_LEGEND_MARK
}

/// An upper estimate, found in time proportional to the message. `kept` is the map of its `map_id`.
pub(super) fn maze_bytes(maze: &Maze, kept: Option<&Map>) -> usize {
    let mut bytes = 0;
    if !maze.tiles.is_empty() {
        let drawn: usize = maze.drawing.iter().map(String::len).sum();
        let cells =
            kept.map_or(drawn + maze.rows as usize * maze.columns as usize, Map::cell_count);
        let area = |tile: &Tile| {
            tile.area.map_or(0, |area| cells.min(area.rows as usize * area.columns as usize))
        };
        let listed: usize = maze.tiles.iter().filter(|tile| lists_its_cells(tile)).map(area).sum();
        // A change copies the kept map. Painting an area takes only time, for which its bytes pick the lane.
        bytes += kept.map_or(0, |map| map.without_attachment().bytes())
            + cells * BYTES_PER_TILED_CELL
            + listed.min(cells) * BYTES_PER_LISTED_CELL
            + maze.tiles.iter().map(area).sum::<usize>();
    }
    // What each drawn cell takes for its symbol.
    let mut prices = HashMap::<char, usize>::default();
    for tile in &maze.tiles {
        bytes += tile.symbols.len() * BYTES_PER_SYMBOL;
        if lists_its_cells(tile) {
            prices.extend(tile.symbols.chars().map(|symbol| (symbol, BYTES_PER_LISTED_CELL)));
        }
    }
    for walls in &maze.moving_walls {
        bytes += walls.symbols.len() * BYTES_PER_SYMBOL + walls.drift.len() * BYTES_PER_WALL;
        for symbol in walls.symbols.chars() {
            *prices.entry(symbol).or_default() += BYTES_PER_WALL;
        }
    }
    let price = |symbol| {
        let mark = if matches!(symbol, 'S' | 'G') { BYTES_PER_LEGEND_MARK } else { 0 };
        BYTES_PER_DRAWN_CELL + mark + prices.get(&symbol).unwrap_or(&0)
    };
    maze.drawing.iter().flat_map(|row| row.chars()).map(price).fold(bytes, usize::saturating_add)
}

fn lists_its_cells(tile: &Tile) -> bool {
    let has_keys = !(tile.gives_keys.is_empty() && tile.needs_keys.is_empty());
    tile.start() || tile.goal() || tile.portal.is_some() || has_keys
}
