//! Lays the legend and the tiles over a grid, to find what each cell is.

use std::collections::{BTreeMap, HashMap};

use foldhash::fast::RandomState;

use super::drawing::{self, Legend};
use super::map::Marks;
use super::tile::FarEnd;
use super::{
    Area, Cell, Effects, Fixture, Fixtures, Keys, Maze, MazeError, MoveSet, Tile, TileRules,
};

/// For each thing that a tile can set, the last tile to set it.
#[derive(Clone, Copy, Default)]
struct Setters {
    cost: Option<u32>,
    start: Option<u32>,
    goal: Option<u32>,
    exits: Option<u32>,
    gives: Option<u32>,
    needs: Option<u32>,
    far_end: Option<u32>,
    kind: Option<u32>,
    /// Of `needs`, `sets` and `adds`.
    effects: [Option<u32>; 3],
}

impl Setters {
    fn of(number: usize, tile: &Tile) -> Self {
        let Tile {
            symbols: _,
            cells: _,
            cost,
            start,
            goal,
            exits,
            gives_keys,
            needs_keys,
            far_end,
            kind,
            effects: Effects { needs, sets, adds },
        } = tile;
        let when = |is_set: bool| is_set.then_some(number as u32);
        Self {
            cost: when(cost.is_some()),
            start: when(start.is_some()),
            goal: when(goal.is_some()),
            exits: when(!exits.is_empty()),
            gives: when(!gives_keys.is_empty()),
            needs: when(!needs_keys.is_empty()),
            far_end: when(far_end.is_some()),
            kind: when(!kind.is_empty()),
            effects: [needs.len(), sets.len(), adds.len()].map(|count| when(count > 0)),
        }
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            cost: self.cost.max(other.cost),
            start: self.start.max(other.start),
            goal: self.goal.max(other.goal),
            exits: self.exits.max(other.exits),
            gives: self.gives.max(other.gives),
            needs: self.needs.max(other.needs),
            far_end: self.far_end.max(other.far_end),
            kind: self.kind.max(other.kind),
            effects: std::array::from_fn(|list| self.effects[list].max(other.effects[list])),
        };
    }
}

/// The cells of a map, as they are worked out.
pub(super) struct Tiling<'a> {
    grid: Area,
    tiles: &'a [Tile],
    key_names: Vec<String>,
    /// For each tile, the keys that it gives and those that it needs.
    keys: Vec<(Keys, Keys)>,
    rules: TileRules,
    /// For each tile, the number of its kind and that of its effects.
    rule_numbers: Vec<(u32, u32)>,
    /// Where the symbols to which portals lead are drawn.
    far_symbols: HashMap<char, Vec<Cell>, RandomState>,
    costs: Vec<i32>,
    marks: Marks,
    fixture_numbers: Vec<u32>,
    fixtures: HashMap<Fixture, u32, RandomState>,
    /// Each portal's far end, its cell and its tile.
    portals: Vec<(Cell, Cell, u32)>,
    key_cells: Vec<Cell>,
}

/// The costs, the marked starts and goals, the fixtures, and the rules that those point to.
pub(super) type Tiled = (Vec<i32>, Marks, Option<Box<Fixtures>>, TileRules);

impl<'a> Tiling<'a> {
    /// `costs` are none, or one for each cell. `wall_symbols` are those that wall groups name.
    pub fn apply(
        grid: Area,
        costs: Vec<i32>,
        drawing: &[String],
        tiles: &'a [Tile],
        wall_symbols: impl Iterator<Item = char>,
    ) -> Result<Tiled, MazeError> {
        let mut tiling = Self::new(grid, costs, drawing, tiles)?;
        let mut by_symbol: HashMap<char, Setters, RandomState> = HashMap::default();
        wall_symbols.for_each(|symbol| _ = by_symbol.entry(symbol).or_default());
        let mut by_cell = BTreeMap::<Cell, Setters>::new();
        for (number, tile) in tiles.iter().enumerate() {
            let setters = Setters::of(number, tile);
            tile.symbols
                .chars()
                .for_each(|symbol| by_symbol.entry(symbol).or_default().add(setters));
            for (index, &cell) in tile.cells.iter().enumerate() {
                MazeError::require_inside(grid, cell, || {
                    format!("tiles[{number}].cells[{index}]")
                })?;
                by_cell.entry(cell).or_default().add(setters);
            }
        }

        let mut by_cell = by_cell.into_iter().peekable();
        // Neighbours are mostly drawn alike.
        let mut last = None;
        for (cell, symbol) in drawing::cells(drawing) {
            let (legend, mut setters) = match last {
                Some((same, meaning)) if same == symbol => meaning,
                _ => match by_symbol.get(&symbol) {
                    Some(&setters) => (Legend::FLOOR, setters),
                    None => (
                        Legend::of(symbol).ok_or(MazeError::UnknownSymbol { symbol, cell })?,
                        Setters::default(),
                    ),
                },
            };
            last = Some((symbol, (legend, setters)));
            if let Some((_, own)) = by_cell.next_if(|entry| entry.0 == cell) {
                setters.add(own);
            }
            tiling.paint(cell, legend, setters)?;
        }
        for (cell, setters) in by_cell {
            let cost = tiling.costs.get(grid.index(cell)).copied().unwrap_or(1);
            tiling.paint(cell, Legend { cost, ..Legend::FLOOR }, setters)?;
        }
        tiling.finish()
    }

    fn new(
        grid: Area,
        costs: Vec<i32>,
        drawing: &[String],
        tiles: &'a [Tile],
    ) -> Result<Self, MazeError> {
        let (mut key_names, mut keys) = (Vec::new(), Vec::new());
        for (number, tile) in tiles.iter().enumerate() {
            if let Some(cost) = tile.cost.filter(|&cost| cost < Maze::WALL) {
                return Err(MazeError::NegativeTileCost { tile: number, cost });
            }
            let mut set = |names, list| {
                key_set(names, &mut key_names, |index| format!("tiles[{number}].{list}[{index}]"))
            };
            keys.push((set(&tile.gives_keys, "gives_keys")?, set(&tile.needs_keys, "needs_keys")?));
        }
        let (mut rules, mut kinds) = (
            TileRules::default(),
            HashMap::<_, _, RandomState>::from_iter([("", 0), (TileRules::PLAIN, 0)]),
        );
        let rule_numbers = tiles.iter().enumerate().map(|(number, tile)| {
            let kind = *kinds.entry(&tile.kind).or_insert_with(|| {
                rules.kinds.push(tile.kind.clone());
                rules.kinds.len() as u32
            });
            rules.effects.extend(
                (tile.effects != Effects::default()).then(|| (number, tile.effects.clone())),
            );
            (kind, rules.effects.len() as u32)
        });
        let rule_numbers = rule_numbers.collect();
        let far_symbols = tiles.iter().filter_map(|tile| match tile.far_end? {
            FarEnd::Symbol(symbol) => Some(symbol),
            FarEnd::Cell(_) => None,
        });
        Ok(Self {
            grid,
            tiles,
            key_names,
            keys,
            rules,
            rule_numbers,
            // The portal itself, its far end, and one too many.
            far_symbols: drawing::find(drawing, far_symbols, 3),
            costs,
            marks: Marks::default(),
            fixture_numbers: Vec::new(),
            fixtures: HashMap::from_iter([(Fixture::NONE, 0)]),
            portals: Vec::new(),
            key_cells: Vec::new(),
        })
    }

    /// Cells must come in order.
    #[inline(always)]
    fn paint(&mut self, cell: Cell, legend: Legend, setters: Setters) -> Result<(), MazeError> {
        let (tiles, index) = (self.tiles, self.grid.index(cell));
        let tile = |setter: Option<u32>| setter.map(|number| &tiles[number as usize]);
        let cost = tile(setters.cost).and_then(|tile| tile.cost).unwrap_or(legend.cost);
        if cost != 1 && self.costs.is_empty() {
            self.costs = vec![1; self.grid.cell_count()];
        }
        if let Some(own) = self.costs.get_mut(index) {
            *own = cost;
        }
        if tile(setters.start).and_then(|tile| tile.start).unwrap_or(legend.is_start) {
            self.marks.starts.push(cell);
        }
        if tile(setters.goal).and_then(|tile| tile.goal).unwrap_or(legend.is_goal) {
            self.marks.goals.push(cell);
        }
        let Setters { exits, gives, needs, far_end, kind, effects: [a, b, c], .. } = setters;
        if [exits, gives, needs, far_end, kind, a, b, c].iter().any(Option::is_some) {
            self.place_fixture(cell, setters)?;
        }
        Ok(())
    }

    fn place_fixture(&mut self, cell: Cell, setters: Setters) -> Result<(), MazeError> {
        let fixture = Fixture {
            exits: setters.exits.map_or(MoveSet::ALL_NINE, |tile| self.tiles[tile as usize].exits),
            gives: setters.gives.map_or(0, |tile| self.keys[tile as usize].0),
            needs: setters.needs.map_or(0, |tile| self.keys[tile as usize].1),
            far_end: setters
                .far_end
                .map(|tile| self.far_end(cell, tile as usize))
                .transpose()?
                .flatten(),
            kind: setters.kind.map_or(0, |tile| self.rule_numbers[tile as usize].0),
            effects: setters
                .effects
                .map(|tile| tile.map_or(0, |tile| self.rule_numbers[tile as usize].1)),
        };
        self.portals.extend(
            fixture.far_end.zip(setters.far_end).map(|(far_end, tile)| (far_end, cell, tile)),
        );
        if fixture.gives | fixture.needs != 0 {
            self.key_cells.push(cell);
        }
        if self.fixture_numbers.is_empty() {
            self.fixture_numbers = vec![0; self.grid.cell_count()];
        }
        let (index, fresh) = (self.grid.index(cell), self.fixtures.len() as u32);
        self.fixture_numbers[index] = *self.fixtures.entry(fixture).or_insert(fresh);
        Ok(())
    }

    fn far_end(&self, portal: Cell, tile: usize) -> Result<Option<Cell>, MazeError> {
        match self.tiles[tile].far_end {
            None => Ok(None),
            Some(FarEnd::Cell(cell)) => {
                MazeError::require_inside(self.grid, cell, || format!("tiles[{tile}].leads_to"))?;
                Ok(Some(cell))
            }
            Some(FarEnd::Symbol(symbol)) => {
                let mut others = self.far_symbols[&symbol].iter().filter(|&&cell| cell != portal);
                match (others.next(), others.next()) {
                    (Some(&only), None) => Ok(Some(only)),
                    (None, _) => Err(MazeError::NoFarEnd { tile, portal, symbol }),
                    (Some(&first), Some(&second)) => {
                        Err(MazeError::SeveralFarEnds { tile, portal, symbol, first, second })
                    }
                }
            }
        }
    }

    fn finish(self) -> Result<Tiled, MazeError> {
        let is_wall = |cell| self.costs.get(self.grid.index(cell)) == Some(&Maze::WALL);
        let mut portals = Vec::new();
        for &(far_end, portal, tile) in self.portals.iter().filter(|portal| !is_wall(portal.1)) {
            if is_wall(far_end) {
                return Err(MazeError::FarEndIsWall { tile: tile as usize, portal, far_end });
            }
            portals.push((far_end, portal));
        }
        portals.sort_unstable();
        let mut kinds = vec![Fixture::NONE; self.fixtures.len()];
        for (fixture, number) in self.fixtures {
            kinds[number as usize] = fixture;
        }
        let fixtures = Fixtures {
            numbers: self.fixture_numbers,
            has_exits: kinds.iter().any(|kind| kind.exits != MoveSet::ALL_NINE),
            kinds,
            key_names: self.key_names,
            portal_area: Area::around(&portals.iter().map(|portal| portal.1).collect::<Vec<_>>()),
            portals,
            key_cells: self.key_cells,
        };
        Ok((
            self.costs,
            self.marks,
            (fixtures.kinds.len() > 1).then(|| Box::new(fixtures)),
            self.rules,
        ))
    }
}

/// The set of `names`. Those that are new are added to `known`.
fn key_set(
    names: &[String],
    known: &mut Vec<String>,
    field: impl Fn(usize) -> String,
) -> Result<Keys, MazeError> {
    let mut keys = 0;
    for (index, name) in names.iter().enumerate() {
        if name.is_empty() {
            return Err(MazeError::Empty { field: field(index) });
        }
        let bit = known.iter().position(|known| known == name).unwrap_or(known.len());
        if bit == Maze::MAX_KEYS {
            return Err(MazeError::TooManyKeys { field: field(index) });
        }
        if bit == known.len() {
            known.push(name.clone());
        }
        keys |= 1 << bit;
    }
    Ok(keys)
}
