//! How a map was read: what the summary says of it, and what its answers are shown in.

use std::fmt;

use mazeway::{Maze, proto};

use super::Frame;
use crate::unit::{Unit, decimal};

#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// Such as `a ROS map`.
    pub kind: &'static str,
    pub rows: usize,
    pub columns: usize,
    pub walls: usize,
    /// Such as `four moves`.
    pub moves: &'static str,
    /// Such as `metres`.
    pub unit_name: &'static str,
    pub unit: Unit,
    pub frame: Frame,
}

impl Reading {
    pub(super) fn of_drawing(
        kind: &'static str,
        maze: &proto::Maze,
        moves: &'static str,
        unit: Unit,
    ) -> Self {
        let mut wall_symbols = String::from("#");
        for tile in maze.tiles.iter().filter(|tile| tile.cost.is_some()) {
            wall_symbols.retain(|symbol| !tile.symbols.contains(symbol));
            wall_symbols.extend((tile.cost == Some(Maze::WALL)).then_some(&*tile.symbols));
        }
        let count =
            |symbol| maze.drawing.iter().map(|row| row.matches(symbol).count()).sum::<usize>();
        let (rows, columns) =
            (maze.drawing.len(), maze.drawing.first().map_or(0, |row| row.chars().count()));
        let walls = wall_symbols.chars().map(count).sum();
        Self { kind, rows, columns, walls, moves, unit_name: "cells", unit, frame: Frame::CELLS }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, rows, columns, walls, moves, unit_name, .. } = self;
        let share = 100.0 * *walls as f64 / (rows * columns).max(1) as f64;
        // 99.8% is not 100%.
        let share = decimal(share, if share > 99.0 { 6 } else { 2 });
        write!(f, "{kind} of {rows}×{columns} cells, {share}% walls, {moves}, costs in {unit_name}")
    }
}
