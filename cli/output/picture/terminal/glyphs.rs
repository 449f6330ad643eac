//! The character that stands for each cell: the level's own, or else one that the level does not use.

use std::collections::{BTreeSet, HashMap};

use console::measure_text_width;
use mazeway::{Area, Cell, Map, Move, MoveSet, proto};

use crate::output::picture::{Scene, walker_rules};
use crate::output::quoted;
use crate::output::text::is_active;

/// For when the level has taken a mark's usual character.
const SPARES: &str = "%&$=~!?§¤¶¢£¥×÷±µ";
/// The legend lists this many kinds of cell, and this many wall groups.
const MOST_KINDS: usize = 48;
const MOST_GROUPS: usize = 6;

/// Hands out characters that mean nothing else.
struct Unused(BTreeSet<char>);

impl Unused {
    fn take(&mut self, wanted: impl IntoIterator<Item = char>) -> char {
        let mut candidates = wanted.into_iter().chain(SPARES.chars()).chain('α'..='ω');
        candidates.find(|&candidate| self.0.insert(candidate)).unwrap_or('?')
    }
}

pub struct Glyphs<'a> {
    scene: &'a Scene,
    drawing: Vec<Vec<Option<char>>>,
    /// Row by row, without the walker and the moving walls.
    ground: Vec<char>,
    /// Each character of a key, a door, a portal, a one-way cell or a tile, and what it means.
    kinds: Vec<(char, String)>,
    /// The symbols that wall groups name.
    wall_symbols: BTreeSet<char>,
    /// For the groups in turn, where they have no symbol of their own.
    wall_marks: Vec<char>,
    pub start: char,
    pub goal: char,
    pub walker: char,
    pub route: char,
    pub absent_wall: char,
    pub reached: char,
    pub nearest: char,
}

impl<'a> Glyphs<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let message = &scene.level.message;
        let drawing = drawing_of(message);
        let wall_symbols: BTreeSet<char> =
            message.moving_walls.iter().flat_map(|walls| walls.symbols.chars()).collect();
        let named = |is_wanted: fn(&proto::Tile) -> bool| -> BTreeSet<char> {
            let tiles = message.tiles.iter().filter(|tile| is_wanted(tile));
            tiles.flat_map(|tile| tile.symbols.chars()).collect()
        };
        let (tiled, starts, goals) =
            (named(|_| true), named(proto::Tile::start), named(proto::Tile::goal));
        let drawn = drawing.iter().flatten().flatten().copied();
        let mut unused = Unused(
            drawn
                .filter(|symbol| tiled.contains(symbol) || wall_symbols.contains(symbol))
                .collect(),
        );

        let maze = scene.maze();
        let own = |cell| symbol_at(&drawing, cell);
        let own_start = own(maze.start()).filter(|symbol| starts.contains(symbol));
        let own_goal = |cell| own(cell).filter(|symbol| goals.contains(symbol));
        let start = own_start.unwrap_or_else(|| unused.take(['S']));
        let goal = maze.goals().iter().find_map(|&goal| own_goal(goal));
        let goal = goal.unwrap_or_else(|| unused.take(['G']));
        let [wall, floor, walker, route, absent_wall, reached, nearest] =
            ['#', '.', '@', '*', '+', '░', 'N'].map(|mark| unused.take([mark]));
        let wall_marks = (0..scene.groups.len().min(MOST_GROUPS))
            .map(|_| unused.take("xyzwvu".chars()))
            .collect();

        let (mut kinds, mut made_up) = (Vec::<(char, String)>::new(), HashMap::new());
        let mut glyph = |cell| {
            let (meaning, is_wall) = (meaning(maze.map(), cell), maze.cost(cell).is_none());
            // A start or a goal that the trip has replaced is no longer one.
            let tile = own(cell).filter(|symbol| {
                tiled.contains(symbol) && !starts.contains(symbol) && !goals.contains(symbol)
            });
            let (glyph, meaning) = match (tile, meaning) {
                _ if cell == maze.start() => return start,
                _ if maze.is_goal(cell) => return own_goal(cell).unwrap_or(goal),
                (Some(symbol), _) if is_wall => (symbol, "wall".to_owned()),
                (Some(symbol), Some(meaning)) => (symbol, meaning),
                (Some(symbol), None) => (symbol, format!("costs {}", maze.cost(cell).unwrap_or(0))),
                _ if is_wall => return wall,
                (None, Some(meaning)) => {
                    let make_up = || unused.take(usual_marks(maze.map(), cell));
                    (*made_up.entry(meaning.clone()).or_insert_with(make_up), meaning)
                }
                (None, None) => {
                    let is_plain = |symbol: &char| {
                        (symbol.is_ascii_digit() || *symbol == ' ')
                            && !wall_symbols.contains(symbol)
                    };
                    return own(cell).filter(is_plain).unwrap_or(floor);
                }
            };
            let kind = (visible(glyph), meaning);
            if kinds.len() < MOST_KINDS && !kinds.contains(&kind) {
                kinds.push(kind);
            }
            glyph
        };
        let ground: Vec<char> = scene.cells().map(|cell| visible(glyph(cell))).collect();
        if wall != '#' && ground.contains(&wall) {
            kinds.push((wall, "wall".to_owned()));
        }
        kinds.sort_by_key(|kind| (kind.0.to_ascii_lowercase(), kind.0.is_ascii_uppercase()));
        let (start, goal) = (visible(start), visible(goal));
        Self {
            scene,
            drawing,
            ground,
            kinds,
            wall_symbols,
            wall_marks,
            start,
            goal,
            walker,
            route,
            absent_wall,
            reached,
            nearest,
        }
    }

    pub fn ground(&self, cell: Cell) -> char {
        self.ground[(cell.row * self.scene.maze().columns() + cell.column) as usize]
    }

    /// Whether the level has a look of its own, which a panel should show unmarked.
    pub fn has_own_look(&self) -> bool {
        !self.drawing.is_empty() || !self.kinds.is_empty()
    }

    /// Whether `cell` is more than floor of some cost.
    pub fn is_landmark(&self, cell: Cell) -> bool {
        let maze = self.scene.maze();
        cell == maze.start() || maze.is_goal(cell) || meaning(maze.map(), cell).is_some()
    }

    /// The wall of group `number` that began on `home`.
    pub fn moving_wall(&self, number: usize, home: Cell) -> char {
        let own =
            symbol_at(&self.drawing, home).filter(|symbol| self.wall_symbols.contains(symbol));
        own.map_or(self.wall_marks[number % self.wall_marks.len()], visible)
    }

    /// What the walls and the tiles mean.
    pub fn legend(&self) -> Vec<String> {
        let groups = &self.scene.groups;
        let is_hash_a_tile = self.kinds.iter().any(|kind| kind.0 == '#');
        let wall = if groups.is_empty() { "# wall" } else { "# fixed wall" };
        let listed = groups.iter().enumerate().take(MOST_GROUPS).map(|(number, group)| {
            let mark = self.moving_wall(number, group.walls.get_cells()[0]);
            format!("{mark} moving wall: {}", group.in_words())
        });
        let more = groups.len().checked_sub(MOST_GROUPS).filter(|&more| more > 0);
        (!is_hash_a_tile)
            .then(|| wall.to_owned())
            .into_iter()
            .chain(self.kinds.iter().map(|(glyph, meaning)| format!("{glyph} {meaning}")))
            .chain(listed)
            .chain(more.map(|more| format!("and {more} more groups")))
            .collect()
    }
}

/// A cell that a tile has cleared or given a cost by its place is no longer what its symbol says.
fn drawing_of(maze: &proto::Maze) -> Vec<Vec<Option<char>>> {
    let mut drawing: Vec<Vec<_>> =
        maze.drawing.iter().map(|row| row.chars().map(Some).collect()).collect();
    for tile in maze.tiles.iter().filter(|tile| tile.clear || tile.cost.is_some()) {
        let listed = tile.cells.iter().map(|cell| Area::new(cell.row(), cell.column(), 1, 1));
        for Area { top, left, rows, columns, .. } in listed.chain(tile.area.map(Area::from)) {
            for row in drawing.iter_mut().skip(top as usize).take(rows as usize) {
                row[left as usize..][..columns as usize].fill(None);
            }
        }
    }
    drawing
}

fn symbol_at(drawing: &[Vec<Option<char>>], cell: Cell) -> Option<char> {
    *drawing.get(cell.row as usize)?.get(cell.column as usize)?
}

/// A terminal would act on some characters, and lay others over their neighbours.
fn visible(symbol: char) -> char {
    let is_hidden = is_active(symbol) || measure_text_width(symbol.encode_utf8(&mut [0; 4])) == 0;
    if is_hidden { char::REPLACEMENT_CHARACTER } else { symbol }
}

/// What a cell is, beyond its cost.
fn meaning(map: &Map, cell: Cell) -> Option<String> {
    let keys = |what: &str, names: Vec<String>| {
        (!names.is_empty()).then(|| format!("{what} {}", names.join(" and ")))
    };
    let parts = [
        keys("key", map.gives_keys(cell).map(quoted).collect()),
        keys("door for", map.needs_keys(cell).map(quoted).collect()),
        map.portal(cell).map(|far_end| format!("portal to {far_end}")),
        (map.exits(cell) != MoveSet::ALL_NINE).then(|| format!("only {}", map.exits(cell))),
        walker_rules(map, cell),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}"))
}

/// For a cell that a tile names by its place: a key's initial, a door's in capitals, or an arrow.
fn usual_marks(map: &Map, cell: Cell) -> Vec<char> {
    let initial = |name: &str| name.chars().next().filter(char::is_ascii_alphabetic);
    if let Some(name) = map.gives_keys(cell).next() {
        return initial(name)
            .into_iter()
            .chain('a'..='z')
            .map(|mark| mark.to_ascii_lowercase())
            .collect();
    }
    if let Some(name) = map.needs_keys(cell).next() {
        return initial(name)
            .into_iter()
            .chain('A'..='Z')
            .map(|mark| mark.to_ascii_uppercase())
            .collect();
    }
    let mut exits = map.exits(cell).iter().filter(|&step| step != Move::Stay);
    match (exits.next(), exits.next()) {
        _ if map.portal(cell).is_some() => ('O'..='Z').collect(),
        (Some(step), None) => {
            let (down, right) = step.delta();
            "↖↑↗←·→↙↓↘".chars().skip((3 * down + right + 4) as usize).take(1).collect()
        }
        _ => Vec::new(),
    }
}
