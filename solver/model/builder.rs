//! Putting a maze together, and everything that can be wrong with one.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};

use super::maze::Terrain;
use super::{Area, Cell, CornerRule, Maze, MoveSet, MovingWalls, TurnOrder, WallGroup};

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
    /// The grid is larger than [`Maze::MAX_CELLS`].
    #[error("rows, columns: {rows}×{columns} is more than {} cells", Maze::MAX_CELLS)]
    #[non_exhaustive]
    TooManyCells { rows: u32, columns: u32 },
    /// There is not one cost for each cell.
    #[error("costs: expected {expected} entries, one for each cell, but found {found}")]
    #[non_exhaustive]
    CostCount { expected: usize, found: usize },
    /// A cost is below [`Maze::WALL`].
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
    /// A wall group's area is not inside the grid.
    #[error("moving_walls[{group}].area: {area} do not fit the {rows}×{columns} grid")]
    #[non_exhaustive]
    AreaOutsideGrid { group: usize, area: Area, rows: u32, columns: u32 },
    /// A wall is not inside its group's area.
    #[error("moving_walls[{group}].cells[{index}]: {cell} is outside the group's area, {area}")]
    #[non_exhaustive]
    WallOutsideArea { group: usize, index: usize, cell: Cell, area: Area },
    /// There are wall groups, and no [`TurnOrder`].
    #[error("turn_order: is required when there are moving walls")]
    NoTurnOrder,
}

/// Collects the parts of a [`Maze`]. A start and a goal are required.
#[derive(Debug, Clone)]
#[must_use]
pub struct MazeBuilder {
    rows: u32,
    columns: u32,
    costs: Vec<i32>,
    start: Option<Cell>,
    goals: Vec<Cell>,
    move_cycle: Cow<'static, [MoveSet]>,
    moving_walls: Vec<MovingWalls>,
    wall_groups: Vec<WallGroup>,
    turn_order: Option<TurnOrder>,
    corner_rule: CornerRule,
    start_tick: u32,
}

impl MazeBuilder {
    #[inline]
    pub(super) fn new(rows: u32, columns: u32) -> Self {
        Self {
            rows,
            columns,
            costs: Vec::new(),
            start: None,
            goals: Vec::new(),
            move_cycle: Cow::Borrowed(&[]),
            moving_walls: Vec::new(),
            wall_groups: Vec::new(),
            turn_order: None,
            corner_rule: CornerRule::Cut,
            start_tick: 0,
        }
    }

    /// Row by row, what it costs to end a move on each cell, or [`Maze::WALL`].
    /// Without costs, every cell costs 1.
    pub fn costs(mut self, costs: impl Into<Vec<i32>>) -> Self {
        self.costs = costs.into();
        self
    }

    /// Where the walker begins.
    pub fn start(mut self, start: impl Into<Cell>) -> Self {
        self.start = Some(start.into());
        self
    }

    /// Adds a goal. A route ends on the first goal that it touches.
    pub fn goal(mut self, goal: impl Into<Cell>) -> Self {
        self.goals.push(goal.into());
        self
    }

    /// The move made at tick `t` comes from entry `t` modulo the length.
    /// Without a cycle, the moves are [`MoveSet::STRAIGHT`].
    pub fn move_cycle(mut self, cycle: impl IntoIterator<Item = MoveSet>) -> Self {
        self.move_cycle = cycle.into_iter().collect();
        self
    }

    /// Adds a group of moving walls, which makes [`Self::turn_order`] required.
    pub fn moving_walls(mut self, walls: MovingWalls) -> Self {
        self.moving_walls.push(walls);
        self
    }

    /// How the walker meets moving walls.
    pub fn turn_order(mut self, turn_order: TurnOrder) -> Self {
        self.turn_order = Some(turn_order);
        self
    }

    /// Whether diagonal moves may brush past fixed walls. By default they may.
    pub fn corner_rule(mut self, corner_rule: CornerRule) -> Self {
        self.corner_rule = corner_rule;
        self
    }

    /// The tick of the first move, for planning again in mid-game. The default is 0.
    pub fn start_tick(mut self, start_tick: u32) -> Self {
        self.start_tick = start_tick;
        self
    }

    pub(crate) fn fixed_move_cycle(mut self, cycle: &'static [MoveSet]) -> Self {
        self.move_cycle = Cow::Borrowed(cycle);
        self
    }

    /// For a parser that has already drawn its walls.
    pub(crate) fn wall_groups(mut self, groups: Vec<WallGroup>) -> Self {
        self.wall_groups = groups;
        self
    }

    /// Checks the parts against each other.
    ///
    /// # Errors
    ///
    /// The first field found at fault. A start on a wall is no error: such a maze has no route.
    pub fn build(mut self) -> Result<Maze, MazeError> {
        let (rows, columns) = (self.rows, self.columns);
        let grid = Area::new(0, 0, rows, columns);
        require_size(grid, String::new)?;
        if u64::from(rows) * u64::from(columns) > Maze::MAX_CELLS {
            return Err(MazeError::TooManyCells { rows, columns });
        }
        let terrain = survey(&self.costs, rows as usize * columns as usize)?;

        let outside = |field, cell| MazeError::CellOutsideGrid { field, cell, rows, columns };
        let start = self.start.ok_or_else(|| MazeError::Missing { field: "start".to_owned() })?;
        if !grid.contains(start) {
            return Err(outside("start".to_owned(), start));
        }
        if self.goals.is_empty() {
            return Err(MazeError::Missing { field: "goals".to_owned() });
        }
        if let Some(index) = self.goals.iter().position(|&goal| !grid.contains(goal)) {
            return Err(outside(format!("goals[{index}]"), self.goals[index]));
        }
        self.goals.sort_unstable();
        self.goals.dedup();

        if let Some(index) = self.move_cycle.iter().position(|moves| moves.is_empty()) {
            return Err(MazeError::EmptyMoveSet { index });
        }
        if self.move_cycle.is_empty() {
            self.move_cycle = Cow::Borrowed(&[MoveSet::STRAIGHT]);
        }

        if self.turn_order.is_none() && !self.moving_walls.is_empty() {
            return Err(MazeError::NoTurnOrder);
        }
        for (group, walls) in self.moving_walls.into_iter().enumerate() {
            let area = checked_area(group, &walls, grid)?;
            self.wall_groups.extend(WallGroup::new(walls, area));
        }

        Ok(Maze {
            rows,
            columns,
            costs: self.costs,
            terrain,
            start,
            goals: self.goals,
            move_cycle: self.move_cycle,
            wall_groups: self.wall_groups,
            turn_order: self.turn_order.unwrap_or(TurnOrder::WalkerFirst),
            corner_rule: self.corner_rule,
            start_tick: self.start_tick,
        })
    }
}

fn require_size(area: Area, parent: impl Fn() -> String) -> Result<(), MazeError> {
    match (area.rows, area.columns) {
        (0, _) => Err(MazeError::Zero { field: parent() + "rows" }),
        (_, 0) => Err(MazeError::Zero { field: parent() + "columns" }),
        _ => Ok(()),
    }
}

fn survey(costs: &[i32], cells: usize) -> Result<Terrain, MazeError> {
    if costs.is_empty() {
        return Ok(Terrain { cheapest: 1, dearest: 1, has_fixed_walls: false });
    }
    if costs.len() != cells {
        return Err(MazeError::CostCount { expected: cells, found: costs.len() });
    }
    let (lowest, cheapest, dearest) = dispatch!(Level::new(), _ => extremes(costs));
    if lowest < Maze::WALL {
        let index = costs.iter().take_while(|&&cost| cost >= Maze::WALL).count();
        return Err(MazeError::NegativeCost { index, cost: costs[index] });
    }
    Ok(Terrain { cheapest, dearest: dearest as u32, has_fixed_walls: lowest == Maze::WALL })
}

/// The lowest entry, the lowest that is no wall, and the highest.
#[inline(always)]
fn extremes(costs: &[i32]) -> (i32, u32, i32) {
    let (mut lowest, mut cheapest, mut dearest) = (0, u32::MAX, 0);
    for &cost in costs {
        lowest = cost.min(lowest);
        cheapest = (cost as u32).min(cheapest);
        dearest = cost.max(dearest);
    }
    (lowest, cheapest, dearest)
}

fn checked_area(group: usize, walls: &MovingWalls, grid: Area) -> Result<Area, MazeError> {
    let area = walls.area.unwrap_or(grid);
    require_size(area, || format!("moving_walls[{group}].area."))?;
    let far_corner = Cell::new(
        area.top.saturating_add(area.rows - 1),
        area.left.saturating_add(area.columns - 1),
    );
    if !grid.contains(far_corner) {
        return Err(MazeError::AreaOutsideGrid {
            group,
            area,
            rows: grid.rows,
            columns: grid.columns,
        });
    }
    match walls.cells.iter().position(|&cell| !area.contains(cell)) {
        Some(index) => {
            Err(MazeError::WallOutsideArea { group, index, cell: walls.cells[index], area })
        }
        None => Ok(area),
    }
}
