//! A valid maze, and what can be asked of it.

use std::borrow::Cow;

use super::timeline::split_tick;
use super::{Cell, CornerRule, MazeBuilder, MoveSet, MovingWalls, Placement, TurnOrder, WallGroup};

/// A grid, the rules of moving through it, a start and its goals.
///
/// Every `Maze` is valid: it comes from a [`MazeBuilder`] or a [`Puzzle`](crate::Puzzle).
#[derive(Debug, Clone)]
pub struct Maze {
    pub(super) rows: u32,
    pub(super) columns: u32,
    /// Row by row; empty where every cell costs 1.
    pub(super) costs: Vec<i32>,
    pub(super) terrain: Terrain,
    pub(super) start: Cell,
    /// Sorted, without repeats, and never empty.
    pub(super) goals: Vec<Cell>,
    pub(super) move_cycle: Cow<'static, [MoveSet]>,
    pub(super) wall_groups: Vec<WallGroup>,
    pub(super) turn_order: TurnOrder,
    pub(super) corner_rule: CornerRule,
    pub(super) start_tick: u32,
}

/// What the choice of an engine needs to know about the costs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terrain {
    pub cheapest: u32,
    pub dearest: u32,
    pub has_fixed_walls: bool,
}

impl Terrain {
    /// The cost of every free cell, if they all cost the same.
    pub fn equal_cost(self) -> Option<u32> {
        (self.cheapest >= self.dearest).then_some(self.dearest)
    }
}

impl Maze {
    /// The cost that marks a fixed wall.
    pub const WALL: i32 = -1;
    /// The most cells that a maze can have.
    pub const MAX_CELLS: u64 = 1 << 30;

    /// Begins a maze of `rows` by `columns` cells.
    pub fn builder(rows: u32, columns: u32) -> MazeBuilder {
        MazeBuilder::new(rows, columns)
    }

    /// The height of the grid.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    /// The width of the grid.
    pub fn columns(&self) -> u32 {
        self.columns
    }

    /// Where the walker begins.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The tick at which the first move is made.
    pub fn start_tick(&self) -> u32 {
        self.start_tick
    }

    /// The goals, row by row and without repeats.
    pub fn goals(&self) -> &[Cell] {
        &self.goals
    }

    /// Whether a route ends on `cell`.
    #[inline]
    pub fn is_goal(&self, cell: Cell) -> bool {
        match self.goals.as_slice() {
            [only] => *only == cell,
            goals => goals.binary_search(&cell).is_ok(),
        }
    }

    /// What it costs to end a move on `cell`. `None` on a fixed wall or outside the grid.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<u32> {
        if !self.contains(cell) {
            return None;
        }
        let index = cell.row as usize * self.columns as usize + cell.column as usize;
        self.costs.get(index).map_or(Some(1), |&cost| cost.try_into().ok())
    }

    /// The moves that the cycle allows at `tick`.
    #[inline]
    pub fn moves_at(&self, tick: u64) -> MoveSet {
        self.move_cycle[self.phase_at(tick)]
    }

    /// Whether any moving wall ever covers anything.
    #[inline]
    pub fn has_moving_walls(&self) -> bool {
        !self.wall_groups.is_empty()
    }

    /// Whether a moving wall covers `cell` at `tick`. Ticks beyond 2⁶² count as 2⁶².
    #[inline]
    pub fn is_covered(&self, cell: Cell, tick: u64) -> bool {
        self.walls_at(tick.min(1 << 62)).any(|walls| walls.covers(cell))
    }

    /// The wall groups that ever cover anything.
    pub fn moving_walls(&self) -> impl Iterator<Item = MovingWalls> {
        self.wall_groups.iter().map(WallGroup::describe)
    }

    /// The move sets, one for each tick of the cycle.
    pub fn move_cycle(&self) -> &[MoveSet] {
        &self.move_cycle
    }

    /// How the walker meets moving walls. Of no effect where there are none.
    pub fn turn_order(&self) -> TurnOrder {
        self.turn_order
    }

    /// Whether diagonal moves may brush past fixed walls.
    pub fn corner_rule(&self) -> CornerRule {
        self.corner_rule
    }

    #[inline]
    pub(crate) fn contains(&self, cell: Cell) -> bool {
        cell.row < self.rows && cell.column < self.columns
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.rows as usize * self.columns as usize
    }

    /// Row by row, or `None` where every cell costs 1.
    pub(crate) fn costs(&self) -> Option<&[i32]> {
        (!self.costs.is_empty()).then_some(&self.costs)
    }

    pub(crate) fn terrain(&self) -> Terrain {
        self.terrain
    }

    /// The index of the move set that applies at `tick`.
    #[inline]
    pub(crate) fn phase_at(&self, tick: u64) -> usize {
        split_tick(tick, self.move_cycle.len()).0
    }

    /// The moves that the corner rule can forbid somewhere in this maze.
    #[inline]
    pub(crate) fn corner_bound_moves(&self) -> MoveSet {
        if self.terrain.has_fixed_walls {
            self.corner_rule.restricted()
        } else {
            MoveSet::default()
        }
    }

    /// The moves that the cycle allows at one tick or another.
    pub(crate) fn all_moves(&self) -> MoveSet {
        self.move_cycle.iter().copied().fold(MoveSet::default(), MoveSet::union)
    }

    pub(crate) fn wall_groups(&self) -> &[WallGroup] {
        &self.wall_groups
    }

    #[inline(always)]
    pub(crate) fn walls_at(&self, tick: u64) -> impl Iterator<Item = Placement<'_>> {
        self.wall_groups.iter().filter_map(move |group| group.at(tick))
    }

    #[inline]
    pub(crate) fn is_start_blocked(&self) -> bool {
        self.cost(self.start).is_none() || self.is_covered(self.start, self.start_tick.into())
    }
}
