//! Lays a drawing and tiles over a grid, one after another, to find what each cell is.

use foldhash::HashMap;

use super::drawing::{self, legend_cost};
use super::fixture_draft::FixtureDraft;
use super::grid::WALL;
use super::map::{Layout, Marks};
use super::{Area, Cell, MazeError, Tile};

/// The cells that the areas of all tiles may cover together, beside four times the grid's.
const MOST_COVERED: usize = 1 << 28;

/// For each symbol that a tile or a wall group names, the places on which it is drawn.
type Drawn = HashMap<char, Vec<u32>>;

/// The cells of a map, as they are worked out.
pub(super) struct Tiling {
    grid: Area,
    /// None, or one for each cell.
    costs: Vec<i32>,
    marks: Marks,
    /// Whether each cell is a start, and whether it is a goal. Empty until a tile says so of one.
    marked: Vec<[bool; 2]>,
    fixtures: FixtureDraft,
}

impl Tiling {
    /// Begins with the cells of a `layout`.
    pub fn over(grid: Area, Layout { costs, marks, fixtures, tile_rules }: Layout) -> Self {
        let fixtures = FixtureDraft::new(grid, fixtures, tile_rules);
        Self { grid, costs, marks, marked: Vec::new(), fixtures }
    }

    /// `wall_symbols` are those that wall groups name.
    pub fn apply(
        mut self,
        drawing: &[String],
        tiles: &[Tile],
        wall_symbols: impl Iterator<Item = char>,
    ) -> Result<Layout, MazeError> {
        self.check(tiles)?;
        let symbols = tiles.iter().flat_map(|tile| tile.symbols.chars()).chain(wall_symbols);
        let drawn = self.draw(drawing, symbols)?;
        for (number, (tile, symbols)) in tiles.iter().zip(live_symbols(tiles)).enumerate() {
            let (grid, mut brush) = (self.grid, self.fixtures.brush(number, tile)?);
            let listed = tile.cells.iter().map(|&cell| grid.index(cell));
            let drawn = symbols.iter().flat_map(|symbol| &drawn[symbol]).map(|&at| at as usize);
            let runs = listed.chain(drawn).map(|place| place..place + 1);
            for places in runs.chain(tile.area.iter().flat_map(|area| area.rows_within(grid))) {
                self.paint(tile, places.clone());
                if let Some(brush) = &mut brush {
                    self.fixtures.paint(brush, places)?;
                }
            }
        }
        if !self.marked.is_empty() {
            let cells = |which: usize| {
                let all = self.grid.cells().zip(&self.marked);
                all.filter(|cell| cell.1[which]).map(|cell| cell.0).collect()
            };
            self.marks = Marks { starts: cells(0), goals: cells(1) };
        }
        let (fixtures, tile_rules) = self.fixtures.finish(&self.costs, drawing, tiles)?;
        Ok(Layout { costs: self.costs, marks: self.marks, fixtures, tile_rules })
    }

    fn check(&self, tiles: &[Tile]) -> Result<(), MazeError> {
        let (grid, mut covered) = (self.grid, 0);
        for (number, tile) in tiles.iter().enumerate() {
            if let Some(cost) = tile.cost.filter(|&cost| cost < WALL) {
                return Err(MazeError::NegativeTileCost { tile: number, cost });
            }
            for (index, &cell) in tile.cells.iter().enumerate() {
                let field = || format!("tiles[{number}].cells[{index}]");
                MazeError::require_inside(grid, cell, field)?;
            }
            let Some(area) = tile.area else { continue };
            MazeError::require_within(grid, area, || format!("tiles[{number}].area"))?;
            covered += area.cell_count();
            if let limit = MOST_COVERED + 4 * grid.cell_count()
                && covered > limit
            {
                return Err(MazeError::TilesTooLarge { tile: number, limit, what: "cells" });
            }
        }
        Ok(())
    }

    /// Gives each cell what the legend says, unless its symbol is `named`.
    fn draw(
        &mut self,
        drawing: &[String],
        named: impl Iterator<Item = char>,
    ) -> Result<Drawn, MazeError> {
        let mut drawn: Drawn = named.map(|symbol| (symbol, Vec::new())).collect();
        for (place, (cell, symbol)) in drawing::cells(drawing).enumerate() {
            if let Some(places) = drawn.get_mut(&symbol) {
                places.push(place as u32);
                continue;
            }
            let cost = legend_cost(symbol).ok_or(MazeError::UnknownSymbol { symbol, cell })?;
            self.set_cost(place..place + 1, cost);
            self.marks.starts.extend((symbol == 'S').then_some(cell));
            self.marks.goals.extend((symbol == 'G').then_some(cell));
        }
        Ok(drawn)
    }

    #[inline(always)]
    fn set_cost(&mut self, places: std::ops::Range<usize>, cost: i32) {
        if cost != 1 && self.costs.is_empty() {
            self.costs = vec![1; self.grid.cell_count()];
        }
        if let Some(costs) = self.costs.get_mut(places) {
            costs.fill(cost);
        }
    }

    /// All of `tile` but its fixture.
    #[inline(always)]
    fn paint(&mut self, tile: &Tile, places: std::ops::Range<usize>) {
        if let Some(cost) = tile.cost {
            self.set_cost(places.clone(), cost);
        }
        if tile.start.or(tile.goal).is_none() {
            return;
        }
        if self.marked.is_empty() {
            let is_among = |cells: &[Cell], cell| cells.binary_search(&cell).is_ok();
            let Marks { starts, goals } = &self.marks;
            let marks = |cell| [is_among(starts, cell), is_among(goals, cell)];
            self.marked = self.grid.cells().map(marks).collect();
        }
        for [is_start, is_goal] in &mut self.marked[places] {
            (*is_start, *is_goal) =
                (tile.start.unwrap_or(*is_start), tile.goal.unwrap_or(*is_goal));
        }
    }
}

/// For each tile, those of its symbols of which it says something that no later tile of that symbol
/// says. So however many tiles name a symbol, its cells are painted only a few times.
fn live_symbols(tiles: &[Tile]) -> Vec<Vec<char>> {
    let mut said = HashMap::<char, u16>::default();
    let of_tile = |tile: &Tile| {
        let is_live = |symbol: &char| {
            let later = said.entry(*symbol).or_default();
            std::mem::replace(later, *later | tile.things_set()) != *later
        };
        tile.symbols.chars().filter(is_live).collect()
    };
    let mut live: Vec<_> = tiles.iter().rev().map(of_tile).collect();
    live.reverse();
    live
}
