//! Positions and rectangles.

use std::fmt;

use super::Move;

/// The cost that marks a fixed wall.
pub(super) const WALL: i32 = -1;
pub(super) const MAX_CELLS: u64 = 1 << 30;

/// A position in the grid. Rows count down and columns count right, both from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Rows below the top one.
    pub row: u32,
    /// Columns right of the leftmost one.
    pub column: u32,
}

impl Cell {
    /// The cell at `row`, `column`.
    #[inline]
    pub const fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// Where `step` leads. Leaving by the top or the left wraps to a cell that is in no grid.
    #[inline]
    pub(crate) fn after(self, step: Move) -> Self {
        let (down, right) = step.delta();
        Self::new(self.row.wrapping_add_signed(down), self.column.wrapping_add_signed(right))
    }
}

impl From<(u32, u32)> for Cell {
    fn from((row, column): (u32, u32)) -> Self {
        Self::new(row, column)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}, column {}", self.row, self.column)
    }
}

/// A rectangle of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Area {
    /// Its first row.
    pub top: u32,
    /// Its first column.
    pub left: u32,
    /// Its height.
    pub rows: u32,
    /// Its width.
    pub columns: u32,
}

impl Area {
    /// The rectangle of `rows` by `columns` cells whose first cell is at `top`, `left`.
    #[inline]
    pub const fn new(top: u32, left: u32, rows: u32, columns: u32) -> Self {
        Self { top, left, rows, columns }
    }

    /// Whether `cell` lies inside.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        cell.row.checked_sub(self.top).is_some_and(|row| row < self.rows)
            && cell.column.checked_sub(self.left).is_some_and(|column| column < self.columns)
    }

    /// The place of `cell`, which lies inside, row by row.
    #[inline]
    pub(crate) fn index(self, cell: Cell) -> usize {
        (cell.row - self.top) as usize * self.columns as usize + (cell.column - self.left) as usize
    }

    /// The cell at `place`, row by row.
    #[inline]
    pub(crate) fn cell(self, place: u32) -> Cell {
        Cell::new(self.top + place / self.columns, self.left + place % self.columns)
    }

    /// The places in `grid`, which holds it, of each of its rows.
    #[inline]
    pub(crate) fn rows_within(self, grid: Self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let firsts = (self.top..self.top + self.rows).map(move |row| Cell::new(row, self.left));
        firsts.map(move |first| grid.index(first)..grid.index(first) + self.columns as usize)
    }

    /// With a `margin` all round, as far as `grid` reaches.
    #[inline]
    pub(crate) fn grown(self, margin: u32, grid: Self) -> Self {
        self.grown_by([margin; 4], grid)
    }

    /// The same, with a margin for each side.
    #[inline]
    pub(crate) fn grown_by(self, [up, down, before, after]: [u32; 4], grid: Self) -> Self {
        let (top, left) = (self.top.saturating_sub(up), self.left.saturating_sub(before));
        let bottom = grid.rows.min(self.top + self.rows + down);
        let right = grid.columns.min(self.left + self.columns + after);
        Self::new(top, left, bottom - top, right - left)
    }

    /// Row by row.
    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> {
        let columns = self.left..self.left + self.columns;
        (self.top..self.top + self.rows)
            .flat_map(move |row| columns.clone().map(move |column| Cell::new(row, column)))
    }

    pub(crate) fn of_cell(cell: Cell) -> Self {
        Self::new(cell.row, cell.column, 1, 1)
    }

    #[inline]
    pub(crate) fn cell_count(self) -> usize {
        self.rows as usize * self.columns as usize
    }

    /// The rows, and the columns, by which `cell` lies outside.
    #[inline]
    pub(crate) fn gap_to(self, cell: Cell) -> (u32, u32) {
        let outside = |at: u32, first: u32, size: u32| {
            first.saturating_sub(at) + (at + 1).saturating_sub(first + size)
        };
        (outside(cell.row, self.top, self.rows), outside(cell.column, self.left, self.columns))
    }

    /// The smallest rectangle that holds all of `cells`.
    pub(crate) fn around(cells: &[Cell]) -> Option<Self> {
        let rows = cells.iter().map(|cell| cell.row);
        let columns = cells.iter().map(|cell| cell.column);
        let (top, left) = (rows.clone().min()?, columns.clone().min()?);
        Some(Self::new(top, left, rows.max()? - top + 1, columns.max()? - left + 1))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let corner = Cell::new(self.top, self.left);
        write!(f, "{}×{} cells from {corner}", self.rows, self.columns)
    }
}
