//! The fixtures of a map, while tiles are laid over it.

use std::ops::Range;

use foldhash::HashMap;

use super::grid::WALL;
use super::tile::FarEnd;
use super::{
    Area, Cell, Effects, Fixture, Fixtures, Keys, MazeError, MoveSet, Numbered, Tile, TileRules,
    drawing,
};

/// The combinations that areas may make where they overlap, beside those that a map had before.
const MOST_COMBINATIONS: usize = 1 << 20;

/// A fixture, and the tile that gives it a far end, which may differ from cell to cell.
type Draft = (Fixture, Option<u32>);

pub(super) struct FixtureDraft {
    grid: Area,
    /// Row by row, a number among `drafts`. Empty until some cell has a fixture.
    numbers: Vec<u32>,
    drafts: Numbered<Draft>,
    most_drafts: usize,
    key_names: Vec<String>,
    kinds: Numbered<String>,
    effects: Vec<(usize, Effects)>,
}

/// What one tile does to a fixture.
pub(super) struct Brush<'a> {
    number: usize,
    tile: &'a Tile,
    /// What it sets, as the map numbers it.
    own: Fixture,
    /// The last fixture that it met, and what it made of it. Neighbours are mostly alike.
    last: (u32, u32),
}

impl FixtureDraft {
    pub fn new(grid: Area, fixtures: Option<Box<Fixtures>>, rules: TileRules) -> Self {
        let (numbers, kinds, key_names) = match fixtures {
            Some(all) => (all.numbers, all.kinds, all.key_names),
            None => (Vec::new(), vec![Fixture::NONE], Vec::new()),
        };
        Self {
            grid,
            numbers,
            drafts: Numbered::new(kinds.iter().map(|&kind| (kind, None)).collect()),
            most_drafts: kinds.len() + MOST_COMBINATIONS,
            key_names,
            kinds: Numbered::new(rules.kinds),
            effects: rules.effects,
        }
    }

    /// Takes note of the names in `tile`. `None` if it leaves fixtures as they are.
    pub fn brush<'a>(
        &mut self,
        number: usize,
        tile: &'a Tile,
    ) -> Result<Option<Brush<'a>>, MazeError> {
        if !tile.sets_fixture() {
            return Ok(None);
        }
        let gives = self.key_set(&tile.gives_keys, number, "gives_keys")?;
        let needs = self.key_set(&tile.needs_keys, number, "needs_keys")?;
        let kind = match &*tile.kind {
            "" | TileRules::PLAIN => 0,
            name => self.kinds.number(name.to_owned()) + 1,
        };
        if tile.effects != Effects::default() {
            self.effects.push((number, tile.effects.clone()));
        }
        self.most_drafts += tile.cells.len() + 16 * tile.symbols.len();
        let effects = [self.effects.len() as u32; 3];
        let own = Fixture { exits: tile.exits, gives, needs, far_end: None, kind, effects };
        Ok(Some(Brush { number, tile, own, last: (u32::MAX, 0) }))
    }

    /// The set of `names`, to which new ones are added.
    fn key_set(&mut self, names: &[String], tile: usize, list: &str) -> Result<Keys, MazeError> {
        let (known, mut keys) = (&mut self.key_names, 0);
        for (index, name) in names.iter().enumerate() {
            let field = || format!("tiles[{tile}].{list}[{index}]");
            if name.is_empty() {
                return Err(MazeError::Empty { field: field() });
            }
            let bit = known.iter().position(|known| known == name).unwrap_or(known.len());
            if bit == Keys::BITS as usize {
                return Err(MazeError::TooManyKeys { field: field() });
            }
            if bit == known.len() {
                known.push(name.clone());
            }
            keys |= 1 << bit;
        }
        Ok(keys)
    }

    pub fn paint(&mut self, brush: &mut Brush, places: Range<usize>) -> Result<(), MazeError> {
        self.numbers.resize(self.grid.cell_count(), 0);
        for number in &mut self.numbers[places] {
            if brush.last.0 != *number {
                let painted = brush.over(self.drafts.values[*number as usize]);
                brush.last = (*number, self.drafts.number(painted));
            }
            *number = brush.last.1;
        }
        if self.drafts.values.len() > self.most_drafts {
            let (tile, limit) = (brush.number, MOST_COMBINATIONS);
            return Err(MazeError::TilesTooLarge { tile, limit, what: "sorts of cell" });
        }
        Ok(())
    }

    /// Finds the far ends, and drops each fixture that no cell has any more.
    pub fn finish(
        self,
        costs: &[i32],
        drawing: &[String],
        tiles: &[Tile],
    ) -> Result<(Option<Box<Fixtures>>, TileRules), MazeError> {
        let Self { grid, mut numbers, drafts, key_names, kinds, effects, .. } = self;
        let rules = TileRules { kinds: kinds.values, effects };
        if numbers.is_empty() {
            return Ok((None, rules));
        }
        let far_symbols = tiles.iter().filter_map(|tile| match tile.far_end? {
            FarEnd::Symbol(symbol) => Some(symbol),
            FarEnd::Cell(_) => None,
        });
        // The portal itself, its far end, and one too many.
        let far_symbols = drawing::find(drawing, far_symbols, 3);
        let (mut kinds, mut last) = (Numbered::new(vec![Fixture::NONE]), (0, 0));
        let (mut portals, mut key_cells) = (Vec::new(), Vec::new());
        for (place, number) in numbers.iter_mut().enumerate().filter(|entry| *entry.1 != 0) {
            let (cell, (mut fixture, portal)) =
                (grid.cell(place as u32), drafts.values[*number as usize]);
            if let Some(tile) = portal.map(|tile| tile as usize) {
                fixture.far_end = far_end(grid, cell, tile, tiles[tile].far_end, &far_symbols)?;
            }
            if portal.is_some() || last.0 != *number {
                last = (*number, kinds.number(fixture));
            }
            *number = last.1;
            let is_free = costs.get(place) != Some(&WALL);
            portals.extend(fixture.far_end.filter(|_| is_free).map(|far_end| (far_end, cell)));
            key_cells.extend((fixture.gives | fixture.needs != 0).then_some(cell));
        }
        if kinds.values.len() == 1 {
            return Ok((None, rules));
        }
        portals.sort_unstable();
        let fixtures = Fixtures {
            numbers,
            has_exits: kinds.values.iter().any(|kind| kind.exits != MoveSet::ALL_NINE),
            kinds: kinds.values,
            key_names,
            portal_area: Area::around(&portals.iter().map(|portal| portal.1).collect::<Vec<_>>()),
            portals,
            key_cells,
        };
        Ok((Some(Box::new(fixtures)), rules))
    }
}

impl Brush<'_> {
    fn over(&self, draft: Draft) -> Draft {
        let (Self { tile, own, .. }, Effects { needs, sets, adds }) = (self, &self.tile.effects);
        let (old, portal) = if tile.clears { (Fixture::NONE, None) } else { draft };
        let has_effect = [needs.len(), sets.len(), adds.len()].map(|count| count > 0);
        let effect = |list: usize| if has_effect[list] { own } else { &old }.effects[list];
        let fixture = Fixture {
            exits: if own.exits.is_empty() { old.exits } else { own.exits },
            gives: if own.gives == 0 { old.gives } else { own.gives },
            needs: if own.needs == 0 { old.needs } else { own.needs },
            far_end: old.far_end,
            kind: if tile.kind.is_empty() { old.kind } else { own.kind },
            effects: std::array::from_fn(effect),
        };
        (fixture, tile.far_end.map(|_| self.number as u32).or(portal))
    }
}

/// Where `portal` leads, by what the tile of this number `says`.
fn far_end(
    grid: Area,
    portal: Cell,
    tile: usize,
    says: Option<FarEnd>,
    drawn: &HashMap<char, Vec<Cell>>,
) -> Result<Option<Cell>, MazeError> {
    match says {
        None => Ok(None),
        Some(FarEnd::Cell(cell)) => {
            MazeError::require_inside(grid, cell, || format!("tiles[{tile}].leads_to"))?;
            Ok(Some(cell))
        }
        Some(FarEnd::Symbol(symbol)) => {
            let mut others = drawn[&symbol].iter().filter(|&&cell| cell != portal);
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
