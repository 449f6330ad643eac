//! Walls from shapes: a shape walls every cell that it overlaps. All lengths here are in cells.

use std::ops::Range;

use super::frame::HAIR;
use super::{Frame, Grid, Point};

pub struct Mask {
    rows: usize,
    columns: usize,
    walls: Vec<bool>,
}

/// Of `count` cells, those whose inside meets the stretch between `a` and `b`. A stretch that is only
/// a point on a border meets none, unless it `is_thin`: then it has the cell after the border.
fn span(a: f64, b: f64, count: usize, is_thin: bool) -> Range<usize> {
    let (first, end) = ((a.min(b) + HAIR).floor(), (a.max(b) - HAIR).ceil());
    let end = end.max(if is_thin { first + 1.0 } else { first });
    (first as usize).min(count)..(end as usize).min(count)
}

impl Mask {
    pub fn new(rows: usize, columns: usize, is_wall: bool) -> Self {
        Self { rows, columns, walls: vec![is_wall; rows * columns] }
    }

    fn row(&mut self, row: usize) -> &mut [bool] {
        &mut self.walls[row * self.columns..][..self.columns]
    }

    pub fn fill_box(&mut self, Point { x, y }: Point, size: Point, is_wall: bool) {
        let columns = span(x, x + size.x, self.columns, false);
        for row in span(y, y + size.y, self.rows, false) {
            self.row(row)[columns.clone()].fill(is_wall);
        }
    }

    /// Through `points`, of which there may be only one.
    pub fn add_line(&mut self, points: &[Point]) {
        for (index, &from) in points.iter().enumerate().take(points.len().max(2) - 1) {
            self.add_segment(from, *points.get(index + 1).unwrap_or(&from), true);
        }
    }

    /// A cell overlaps a polygon if an edge goes through it, or else if its centre is inside.
    pub fn add_polygon(&mut self, points: &[Point]) {
        let Some(&first) = points.first() else { return };
        let edges = || points.iter().copied().zip(points.iter().copied().cycle().skip(1));
        let area_of = |(a, b): (Point, Point)| {
            (a.x - first.x) * (b.y - first.y) - (b.x - first.x) * (a.y - first.y)
        };
        let is_thin = edges().all(|edge| area_of(edge).abs() < HAIR);
        let mut crossings = Vec::new();
        for (a, b) in edges() {
            self.add_segment(a, b, is_thin);
            for row in centres(a.y, b.y, self.rows) {
                crossings.push((row, x_at(a, b, row as f64 + 0.5)));
            }
        }
        crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for pair in crossings.chunks_exact(2) {
            let columns = centres(pair[0].1, pair[1].1, self.columns);
            self.row(pair[0].0)[columns].fill(true);
        }
    }

    fn add_segment(&mut self, a: Point, b: Point, is_thin: bool) {
        let is_level = (a.y - b.y).abs() < HAIR;
        for row in span(a.y, b.y, self.rows, is_thin) {
            let within = |y: f64| x_at(a, b, y.clamp(a.y.min(b.y), a.y.max(b.y)));
            let (from, to) =
                if is_level { (a.x, b.x) } else { (within(row as f64), within(row as f64 + 1.0)) };
            let columns = span(from, to, self.columns, is_thin);
            self.row(row)[columns].fill(true);
        }
    }

    pub fn into_grid(self, frame: Frame) -> Grid {
        Grid { frame, ..Grid::of_walls(self.columns, self.walls.into_iter()) }
    }
}

/// Of `count` cells, those whose centre is between `a` and `b`, the lesser end included.
fn centres(a: f64, b: f64, count: usize) -> Range<usize> {
    let index = |end: f64| ((end - 0.5).ceil() as usize).min(count);
    index(a.min(b))..index(a.max(b))
}

fn x_at(a: Point, b: Point, y: f64) -> f64 {
    a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)
}
