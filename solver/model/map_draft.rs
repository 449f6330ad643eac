//! The fields of a map as a builder collects them, and their checks.

use std::borrow::Cow;

use super::grid::MAX_CELLS;
use super::map::{Layout, MapParts};
use super::tiling::Tiling;
use super::{
    Area, CornerRule, CostRule, Map, MazeError, MoveSet, MoveWeights, MovingWalls, Terrain, Tile,
    drawing,
};

/// Each field but the tiles is also named in [`Self::first_field_set`].
#[derive(Debug, Clone, Default)]
pub(super) struct MapDraft {
    pub rows: u32,
    pub columns: u32,
    pub costs: Vec<i32>,
    pub move_cycle: Cow<'static, [MoveSet]>,
    pub corner_rule: Option<CornerRule>,
    pub drawing: Vec<String>,
    pub tiles: Vec<Tile>,
    pub move_weights: Option<MoveWeights>,
    pub cost_rule: Option<CostRule>,
}

impl MapDraft {
    /// Among those that cannot change a map that has been built.
    pub fn first_field_set(&self) -> Option<&'static str> {
        let fields = [
            ("rows", self.rows != 0),
            ("columns", self.columns != 0),
            ("costs", !self.costs.is_empty()),
            ("move_cycle", !self.move_cycle.is_empty()),
            ("corner_rule", self.corner_rule.is_some()),
            ("drawing", !self.drawing.is_empty()),
            ("move_weights", self.move_weights.is_some()),
            ("cost_rule", self.cost_rule.is_some()),
        ];
        fields.into_iter().find(|field| field.1).map(|field| field.0)
    }

    /// `groups` may name symbols of the drawing, which stays in the draft for them.
    #[inline]
    pub fn build(&mut self, groups: &[MovingWalls]) -> Result<Map, MazeError> {
        let grid = self.grid()?;
        let mut layout = Layout { costs: std::mem::take(&mut self.costs), ..Layout::default() };
        let mut terrain = Terrain::survey(&layout.costs, grid.cell_count())?;
        if !self.drawing.is_empty() || !self.tiles.is_empty() {
            let wall_symbols = groups.iter().flat_map(|group| group.symbols.chars());
            layout = Tiling::over(grid, layout).apply(&self.drawing, &self.tiles, wall_symbols)?;
            terrain = Terrain::survey(&layout.costs, grid.cell_count())?;
        }
        let move_weights = self.move_weights.unwrap_or_default();
        let cost_rule = self.cost_rule.unwrap_or_default();
        terrain.check_prices(move_weights, cost_rule)?;

        let mut move_cycle = std::mem::take(&mut self.move_cycle);
        if let Some(index) = move_cycle.iter().position(|moves| moves.is_empty()) {
            return Err(MazeError::EmptyMoveSet { index });
        }
        if move_cycle.is_empty() {
            move_cycle = Cow::Borrowed(&[MoveSet::STRAIGHT]);
        }
        Ok(Map::new(MapParts {
            rows: grid.rows,
            columns: grid.columns,
            layout,
            terrain,
            all_moves: move_cycle.iter().copied().fold(MoveSet::default(), MoveSet::union),
            move_cycle,
            corner_rule: self.corner_rule.unwrap_or_default(),
            move_weights,
            cost_rule,
            open_moves: Default::default(),
            outliers: Default::default(),
        }))
    }

    #[inline]
    fn grid(&self) -> Result<Area, MazeError> {
        let (rows, columns) = if self.drawing.is_empty() {
            (self.rows, self.columns)
        } else if let Some(field @ ("rows" | "columns" | "costs")) = self.first_field_set() {
            return Err(MazeError::BesideDrawing { field });
        } else {
            drawing::size(&self.drawing)?
        };
        let grid = Area::new(0, 0, rows, columns);
        MazeError::require_size(grid, String::new)?;
        if u64::from(rows) * u64::from(columns) > MAX_CELLS {
            return Err(MazeError::TooManyCells { rows, columns });
        }
        Ok(grid)
    }
}
