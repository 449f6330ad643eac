//! Everything that can be wrong with a maze.

use super::grid::MAX_CELLS;
use super::{Area, Cell, Keys};

/// Why a maze could not be built. The message begins with the field at fault.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum MazeError {
    /// A required field was not set.
    #[error("{field}: is required")]
    #[non_exhaustive]
    Missing { field: String },
    /// A size is zero.
    #[error("{field}: must be at least 1")]
    #[non_exhaustive]
    Zero { field: String },
    /// The grid is larger than [`Maze::MAX_CELLS`](crate::Maze::MAX_CELLS).
    #[error("rows, columns: {rows}×{columns} is more than {} cells", MAX_CELLS)]
    #[non_exhaustive]
    TooManyCells { rows: u32, columns: u32 },
    /// There is not one cost for each cell.
    #[error("costs: expected {expected} entries, one for each cell, but found {found}")]
    #[non_exhaustive]
    CostCount { expected: usize, found: usize },
    /// A cost is below [`Maze::WALL`](crate::Maze::WALL).
    #[error("costs[{index}]: {cost} is neither a cost (0 or more) nor a wall (-1)")]
    #[non_exhaustive]
    NegativeCost { index: usize, cost: i32 },
    /// A cell is outside the grid.
    #[error("{field}: {cell} is outside the {rows}×{columns} grid, which counts from 0")]
    #[non_exhaustive]
    CellOutsideGrid { field: String, cell: Cell, rows: u32, columns: u32 },
    /// A move set allows nothing.
    #[error("move_cycle[{index}].moves: must hold at least one move")]
    #[non_exhaustive]
    EmptyMoveSet { index: usize },
    /// The area of a wall group or a tile is not inside the grid.
    #[error("{field}: {area} do not fit the {rows}×{columns} grid")]
    #[non_exhaustive]
    AreaOutsideGrid { field: String, area: Area, rows: u32, columns: u32 },
    /// A wall is not inside its group's area.
    #[error("moving_walls[{group}].cells[{index}]: {cell} is outside the group's area, {area}")]
    #[non_exhaustive]
    WallOutsideArea { group: usize, index: usize, cell: Cell, area: Area },
    /// There are wall groups, and no [`TurnOrder`](crate::TurnOrder).
    #[error("turn_order: is required when there are moving walls")]
    NoTurnOrder,
    /// A trip on an existing map sets a field of the map.
    #[error("{field}: is part of the map, so a trip on an existing map cannot set it")]
    #[non_exhaustive]
    PartOfTheMap { field: &'static str },
    /// A drawing comes with a size or with costs.
    #[error("{field}: may not come with a drawing, which stands in for it")]
    #[non_exhaustive]
    BesideDrawing { field: &'static str },
    /// A row of the drawing, or the name of a key, is empty.
    #[error("{field}: must not be empty")]
    #[non_exhaustive]
    Empty { field: String },
    /// The rows of the drawing differ in length.
    #[error("drawing[{row}]: expected {expected} cells as in the first row, found {found}")]
    #[non_exhaustive]
    RaggedDrawing { row: usize, expected: usize, found: usize },
    /// A character of the drawing is no cell by itself, as a combining accent is none.
    #[error("drawing[{}]: U+{:04X}, at {cell}, {cause}", .cell.row, *.symbol as u32)]
    #[non_exhaustive]
    NoCell { symbol: char, cell: Cell, cause: &'static str },
    /// A symbol is in no tile, in no wall group and not in the legend.
    #[error(
        "drawing[{}]: {symbol:?}, at {cell}, is named by no tile or wall group, and the legend has only \
         `.`, space, `#`, `S`, `G` and digits",
        .cell.row
    )]
    #[non_exhaustive]
    UnknownSymbol { symbol: char, cell: Cell },
    /// A tile's cost is below [`Maze::WALL`](crate::Maze::WALL).
    #[error("tiles[{tile}].cost: {cost} is neither a cost (0 or more) nor a wall (-1)")]
    #[non_exhaustive]
    NegativeTileCost { tile: usize, cost: i32 },
    /// The tiles name more than [`Maze::MAX_KEYS`](crate::Maze::MAX_KEYS) keys.
    #[error("{field}: the tiles may name at most {} keys, and this is one more", Keys::BITS)]
    #[non_exhaustive]
    TooManyKeys { field: String },
    /// No other cell is drawn with the symbol to which a portal leads.
    #[error(
        "tiles[{tile}].leads_to_symbol: the portal at {portal} has no far end: no other cell is drawn with {symbol:?}"
    )]
    #[non_exhaustive]
    NoFarEnd { tile: usize, portal: Cell, symbol: char },
    /// Several other cells are drawn with the symbol to which a portal leads.
    #[error(
        "tiles[{tile}].leads_to_symbol: the portal at {portal} has several far ends: {symbol:?} is drawn at {first} and at {second}"
    )]
    #[non_exhaustive]
    SeveralFarEnds { tile: usize, portal: Cell, symbol: char, first: Cell, second: Cell },
    /// The areas of the tiles would take too much time or memory to lay out.
    #[error("tiles[{tile}].area: the areas up to here make more than {limit} {what}")]
    #[non_exhaustive]
    TilesTooLarge { tile: usize, limit: usize, what: &'static str },
    /// A tile that changes a map names a symbol, which that map no longer has.
    #[error(
        "tiles[{tile}].{field}: cannot go with a kept map, which has no drawing; name cells instead"
    )]
    #[non_exhaustive]
    SymbolInChange { tile: usize, field: &'static str },
    /// The trip has no start of its own, and the map marks more than one.
    #[error("start: is required, since the map marks several: at {first} and at {second}")]
    #[non_exhaustive]
    SeveralStarts { first: Cell, second: Cell },
    /// A move could pay more than 2³¹−1.
    #[error(
        "move_weights: the largest weight, {weight}, times the most that a move pays for its cells, {cost}, is more than {}",
        i32::MAX
    )]
    #[non_exhaustive]
    PriceTooHigh { weight: u32, cost: u32 },
    /// A wall group ends before it begins.
    #[error(
        "moving_walls[{group}].until_tick: {until_tick} must be later than from_tick, {from_tick}"
    )]
    #[non_exhaustive]
    EmptyLifetime { group: usize, from_tick: u32, until_tick: u32 },
    /// A wall group names a symbol that is drawn outside its area.
    #[error(
        "moving_walls[{group}].symbols: {symbol:?} is drawn at {cell}, outside the group's area, {area}"
    )]
    #[non_exhaustive]
    SymbolOutsideArea { group: usize, symbol: char, cell: Cell, area: Area },
    /// A wall group names symbols, which a map that is kept apart from its trips no longer has.
    #[error(
        "moving_walls[{group}].symbols: cannot go with a kept map; list the group's cells instead"
    )]
    #[non_exhaustive]
    SymbolsOnKeptMap { group: usize },
    /// A walker, or what a tile or the goal asks of it, breaks the model.
    #[error("{field}: {problem}")]
    #[non_exhaustive]
    BadWalker { field: String, problem: String },
    /// A walker is past one of the limits of [`Walker`](crate::Walker).
    #[error("{field}: {found} is past the limit of {limit}")]
    #[non_exhaustive]
    WalkerTooLarge { field: String, found: u64, limit: u64 },
    /// A field to the goals would depend on the tick or on what the walker carries.
    #[error("{field}: a field to the goals cannot have {what}")]
    #[non_exhaustive]
    NotInFieldToGoals { field: &'static str, what: &'static str },
    /// A matrix comes with a start or goals.
    #[error("{field}: a matrix has its sources and targets in place of a start and goals")]
    #[non_exhaustive]
    NotInMatrix { field: &'static str },
    /// A fleet comes with a part of a trip, or with a rule that its agents do not know.
    #[error("{field}: a fleet {why}")]
    #[non_exhaustive]
    NotInFleet { field: &'static str, why: &'static str },
    /// Two agents of a fleet have one start, or one goal.
    #[error("agents[{second}].{end}: {cell} is also the {end} of agents[{first}]")]
    #[non_exhaustive]
    SharedByAgents { end: &'static str, cell: Cell, first: usize, second: usize },
}

impl MazeError {
    /// Refuses an `area` with no cells. `parent` is what stands before the name of a field.
    pub(super) fn require_size(area: Area, parent: impl Fn() -> String) -> Result<(), Self> {
        match (area.rows, area.columns) {
            (0, _) => Err(Self::Zero { field: parent() + "rows" }),
            (_, 0) => Err(Self::Zero { field: parent() + "columns" }),
            _ => Ok(()),
        }
    }

    /// Refuses an `area` that has no cells, or has some outside `grid`.
    pub(super) fn require_within(
        grid: Area,
        area: Area,
        field: impl Fn() -> String,
    ) -> Result<(), Self> {
        Self::require_size(area, || field() + ".")?;
        let (down, right) = (area.rows - 1, area.columns - 1);
        if grid.contains(Cell::new(area.top.saturating_add(down), area.left.saturating_add(right)))
        {
            return Ok(());
        }
        Err(Self::AreaOutsideGrid { field: field(), area, rows: grid.rows, columns: grid.columns })
    }

    /// Refuses a `cell` outside `grid`.
    #[inline]
    pub(super) fn require_inside(
        grid: Area,
        cell: Cell,
        field: impl FnOnce() -> String,
    ) -> Result<(), Self> {
        if grid.contains(cell) {
            return Ok(());
        }
        Err(Self::CellOutsideGrid { field: field(), cell, rows: grid.rows, columns: grid.columns })
    }
}
