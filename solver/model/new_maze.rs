//! The ways to begin a [`MazeBuilder`].

use super::{Map, Maze, MazeBuilder};

impl Maze {
    /// Begins a maze of `rows` by `columns` cells.
    pub fn builder(rows: u32, columns: u32) -> MazeBuilder {
        MazeBuilder::new(rows, columns)
    }

    /// Begins a maze from a drawing: a string for each row, and a character for each cell.
    ///
    /// `.` and space cost 1, `#` is a fixed wall, `S` the start, `G` a goal and a digit its cost.
    /// [Tiles](crate::Tile) and [wall groups](crate::MovingWalls::symbols) say what other characters are.
    pub fn drawn(rows: impl IntoIterator<Item = impl Into<String>>) -> MazeBuilder {
        MazeBuilder::new(0, 0).drawing(rows.into_iter().map(Into::into).collect())
    }

    /// A builder of this same maze, for changing its trip. The map is shared.
    pub fn to_builder(&self) -> MazeBuilder {
        let builder = self.map.trip().start(self.start()).goals(self.trip.goals.iter().copied());
        let builder = builder
            .start_tick(self.start_tick())
            .keys_held(self.keys_held())
            .hold_goal(self.hold_goal())
            .walker_draft(self.walker_draft().cloned().unwrap_or_default());
        if !self.has_moving_walls() {
            return builder;
        }
        builder.wall_groups(self.wall_groups().to_vec()).turn_order(self.turn_order())
    }
}

impl Map {
    /// Begins a maze on this map. Nothing of the grid is copied, unless the trip brings
    /// [tiles](MazeBuilder::tile), which [change](Self::changed) the map for that trip.
    pub fn trip(&self) -> MazeBuilder {
        MazeBuilder::new(0, 0).on(self.clone())
    }
}
