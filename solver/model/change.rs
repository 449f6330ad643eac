//! Maps that change: tiles laid over a map that has been built.
//!
//! What was worked out for a map still bounds the costs of another from below, if that one has no move
//! which the first lacks or has at a higher price. So a changed map keeps its attachment while that holds.

use std::ops::Range;

use super::grid::WALL;
use super::tile::FarEnd;
use super::tiling::Tiling;
use super::{Area, Fixture, Map, MazeError, Terrain, Tile};

/// Mending the open moves around an area takes as long as working out those of so many cells.
const WORK_PER_AREA: usize = 2048;

impl Map {
    /// This map with `tiles` added after its own. It is a copy, and this one stays as it is.
    ///
    /// While no cell is cheaper or more open than on the [prepared](crate::Solver::prepare) map that it
    /// comes from, that preparation still speeds up its trips.
    ///
    /// ```
    /// use mazeway::{Area, Maze, Solver, Tile};
    ///
    /// let map = Maze::builder(3, 4).build_map()?;
    /// let built_up = map.changed(&[Tile::new().area(Area::new(0, 1, 2, 2)).cost(Maze::WALL)])?;
    /// let maze = built_up.trip().start((0, 0)).goal((0, 3)).build()?;
    /// assert_eq!(Solver::new().solve(&maze)?.cost(), Some(7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first field of a tile found at fault. A map keeps no drawing, so a tile may name no symbol.
    pub fn changed(&self, tiles: &[Tile]) -> Result<Self, MazeError> {
        for (tile, Tile { symbols, far_end, .. }) in tiles.iter().enumerate() {
            let field = match far_end {
                _ if !symbols.is_empty() => "symbols",
                Some(FarEnd::Symbol(_)) => "leads_to_symbol",
                _ => continue,
            };
            return Err(MazeError::SymbolInChange { tile, field });
        }
        let (parts, grid) = (&*self.parts, self.grid());
        let layout =
            Tiling::over(grid, parts.layout.clone()).apply(&[], tiles, std::iter::empty())?;
        // Walls are the usual change, and leave an equal cost as it is.
        let only_walls = tiles.iter().all(|tile| tile.cost == Some(WALL));
        let terrain = match parts.terrain.equal_cost() {
            Some(_) if only_walls && !layout.costs.is_empty() => {
                Terrain { has_fixed_walls: true, ..parts.terrain }
            }
            _ => Terrain::survey(&layout.costs, grid.cell_count())?,
        };
        terrain.check_prices(parts.move_weights, parts.cost_rule)?;
        let changed = self.with_layout(layout, terrain);
        let areas = tiles
            .iter()
            .flat_map(|tile| tile.cells.iter().copied().map(Area::of_cell).chain(tile.area));
        let work: usize = areas.clone().map(|area| WORK_PER_AREA + area.cell_count()).sum();
        // A wall anywhere may shut a portal.
        if work < grid.cell_count() && !self.has_portals() && !changed.has_portals() {
            changed.mend_open_moves(self, areas.clone());
        }
        let may_ease = |_: &Area| !only_walls || changed.fixtures().is_some();
        let touched = areas.filter(may_ease).flat_map(|area| area.rows_within(grid));
        Ok(changed.inheriting(self, touched).unwrap_or(changed))
    }

    /// This map with the attachment of `other`, if that bounds it. It compares every cell, so the two
    /// need not come from each other.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) fn helped_by(&self, other: &Self) -> Option<Self> {
        let rules =
            |map: &Self| (map.grid(), map.corner_rule(), map.move_weights(), map.cost_rule());
        let are_alike = rules(self) == rules(other) && self.move_cycle() == other.move_cycle();
        are_alike.then(|| self.inheriting(other, std::iter::once(0..self.cell_count())))?
    }

    /// The same, where the two differ only in `places`.
    fn inheriting(
        &self,
        other: &Self,
        mut places: impl Iterator<Item = Range<usize>>,
    ) -> Option<Self> {
        let origin = &other.attached.as_ref()?.origin;
        places
            .all(|places| self.is_no_easier_than(origin, places))
            .then(|| Self { parts: self.parts.clone(), attached: other.attached.clone() })
    }

    fn is_no_easier_than(&self, origin: &Self, mut places: Range<usize>) -> bool {
        // As an unsigned number, a wall is dearer than any cost.
        let cost = |map: &Self, place: usize| map.costs().map_or(1, |costs| costs[place] as u32);
        let fixture =
            |map: &Self, place| *map.fixtures().map_or(&Fixture::NONE, |all| all.at(place));
        let is_no_easier = |place| {
            let (own, old) = (fixture(self, place), fixture(origin, place));
            own.exits.without(old.exits).is_empty() && own.far_end == old.far_end
        };
        places.clone().all(|place| cost(self, place) >= cost(origin, place))
            && (self.fixtures().or(origin.fixtures()).is_none() || places.all(is_no_easier))
    }
}
