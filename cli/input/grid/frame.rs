//! A file's own coordinates, and where its cells lie in them.

use mazeway::Cell;

/// In cells. 2.0 / 0.05 must not fall short of 40.
pub(super) const HAIR: f64 = 1e-7;

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// The corner of the grid from which x and y grow.
    pub(super) origin: Point,
    /// The width and the height of a cell.
    pub(super) cell: Point,
    /// In radians, from x towards y.
    pub(super) yaw: f64,
    /// Where y goes up, the count of the rows.
    pub(super) rows_up: Option<usize>,
}

impl Frame {
    /// x is the column and y the row, as in a picture.
    pub const CELLS: Self = Self::screen(Point { x: 0.0, y: 0.0 }, Point { x: 1.0, y: 1.0 });

    /// y goes down from `top_left`.
    pub(super) const fn screen(top_left: Point, cell: Point) -> Self {
        Self { origin: top_left, cell, yaw: 0.0, rows_up: None }
    }

    /// y goes up from `bottom_left`.
    pub(super) fn world(bottom_left: Point, side: f64, rows: usize) -> Self {
        Self { rows_up: Some(rows), ..Self::screen(bottom_left, Point { x: side, y: side }) }
    }

    /// `point`, in cells from the origin.
    pub(super) fn to_cells(self, point: Point) -> Point {
        let offset = Point { x: point.x - self.origin.x, y: point.y - self.origin.y };
        let Point { x, y } = offset.turned(-self.yaw);
        Point { x: x / self.cell.x, y: y / self.cell.y }
    }

    /// The point that is so many cells from the origin.
    pub fn at(self, across: f64, along: f64) -> Point {
        let offset = Point { x: across * self.cell.x, y: along * self.cell.y }.turned(self.yaw);
        Point { x: self.origin.x + offset.x, y: self.origin.y + offset.y }
    }

    /// The cell that holds `point`, in a grid of this size.
    pub fn cell_at(self, point: Point, rows: usize, columns: usize) -> Option<Cell> {
        let Point { x, y } = self.to_cells(point);
        let index = |place: f64, count: usize| {
            (0.0..count as f64).contains(&(place + HAIR)).then_some((place + HAIR) as usize)
        };
        let (along, column) = (index(y, rows)?, index(x, columns)?);
        let row = self.rows_up.map_or(along, |rows| rows - 1 - along);
        Some(Cell::new(row as u32, column as u32))
    }

    /// Rounded to a millionth of a cell or so, so that 2.025 is not 2.0250000000000004.
    pub fn centre(self, cell: Cell) -> Point {
        let row = f64::from(cell.row) + 0.5;
        let along = self.rows_up.map_or(row, |rows| rows as f64 - row);
        let Point { x, y } = self.at(f64::from(cell.column) + 0.5, along);
        let grain = 10_f64.powi(6 - self.cell.x.log10().floor().min(0.0) as i32);
        Point { x: (x * grain).round() / grain, y: (y * grain).round() / grain }
    }
}

impl Point {
    /// About the origin, from x towards y.
    pub(super) fn turned(self, radians: f64) -> Self {
        let (sin, cos) = radians.sin_cos();
        Self { x: self.x * cos - self.y * sin, y: self.x * sin + self.y * cos }
    }
}
