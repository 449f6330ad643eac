//! From a grid to its maze, with the flags and the rules applied.

use std::sync::Arc;

use mazeway::{Maze, proto};

use super::{Grid, Kind, Measure, Result, radius};
use crate::input::entry::unreadable;
use crate::input::{Entry, Format, Loader, Origin, Reading, prices, rules};
use crate::unit::Unit;

impl Loader {
    pub(in crate::input) fn entry_of_grid(
        &self,
        origin: &Origin,
        kind: Kind,
        grid: Grid,
    ) -> Result<Entry> {
        let (mut maze, reading) = self.map_of(kind, grid)?;
        self.place_ends(&mut maze, &reading)?;
        self.require_ends(&maze, kind.name(), "points with --from and --to")?;
        let bytes = size_of_val(&maze.costs[..]);
        let format = Some(Format::Map(Arc::new(reading)));
        Ok(Entry { format, bytes, ..Entry::new(origin.clone(), Ok(maze.into())) })
    }

    fn map_of(&self, kind: Kind, mut grid: Grid) -> Result<(proto::Maze, Reading)> {
        let mut maze = self.rules().cloned().unwrap_or_default();
        if !rules::named_symbols(&maze).is_empty() {
            return Err(unreadable(format_args!(
                "--rules names symbols, and {} has none; name `cells` instead",
                kind.name()
            )));
        }
        if let Some(radius) = self.grid.radius {
            radius::widen_walls(&mut grid, radius);
        }
        let Grid { rows, columns, costs, frame, measure, moves } = grid;
        let moves = self.moves(moves);
        (maze.rows, maze.columns) = (rows as u32, columns as u32);
        let unit = prices::set_costs(&mut maze, moves, &costs)?;

        let (unit_name, suffix, cell_length) = match measure {
            Measure::Cells => ("cells", "", 1.0),
            Measure::Numbers => ("its own unit", "", 1.0),
            Measure::Metres => ("metres", " m", frame.cell.x),
            Measure::MapUnits => ("its own unit times map units", "", frame.cell.x),
        };
        let unit = Unit { scale: unit.scale / cell_length, suffix, ..unit };
        if !unit.scale.is_normal() {
            return Err(unreadable("the costs times the size of a cell are out of range"));
        }
        let walls = maze.costs.iter().filter(|&&cost| cost == Maze::WALL).count();
        let (kind, moves) = (kind.name(), moves.in_words(self.rules()));
        Ok((maze, Reading { kind, rows, columns, walls, moves, unit_name, unit, frame }))
    }
}
