//! Tiles: what some cells of a map are.

use super::{Area, Cell, Effects, MoveSet, Need};

/// Says what some cells are, for [`MazeBuilder::tile`](super::MazeBuilder::tile).
///
/// Where several tiles set one thing about a cell, the last wins. An empty list sets nothing.
///
/// ```
/// use mazeway::{Maze, Solver, Tile};
///
/// let maze = Maze::drawn(["S.#.G", "a.A.."])
///     .tile(Tile::new().symbols("a").gives_keys(["red"]))
///     .tile(Tile::new().symbols("A").needs_keys(["red"]))
///     .build()?;
/// assert_eq!(Solver::new().solve(&maze)?.cost(), Some(6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Tile {
    pub(crate) symbols: String,
    pub(crate) cells: Vec<Cell>,
    pub(crate) area: Option<Area>,
    pub(crate) clears: bool,
    pub(crate) cost: Option<i32>,
    pub(crate) start: Option<bool>,
    pub(crate) goal: Option<bool>,
    pub(crate) exits: MoveSet,
    pub(crate) gives_keys: Vec<String>,
    pub(crate) needs_keys: Vec<String>,
    pub(crate) far_end: Option<FarEnd>,
    pub(crate) kind: String,
    pub(crate) effects: Effects,
}

/// The two ways to say where a portal leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FarEnd {
    Cell(Cell),
    Symbol(char),
}

impl Tile {
    /// A tile that is about no cell, and says nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it about the cells drawn with any of these characters, which lose their legend meaning.
    pub fn symbols(mut self, symbols: impl Into<String>) -> Self {
        self.symbols = symbols.into();
        self
    }

    /// Makes it about these cells.
    pub fn cells(mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        self.cells = cells.into_iter().map(Into::into).collect();
        self
    }

    /// Makes it about the cells of this rectangle too.
    pub fn area(mut self, area: Area) -> Self {
        self.area = Some(area);
        self
    }

    /// First takes away all that the cells were, but their cost and their being a start or a goal.
    pub fn clear(mut self) -> Self {
        self.clears = true;
        self
    }

    /// What the cells cost, or [`Maze::WALL`](super::Maze::WALL).
    pub fn cost(mut self, cost: i32) -> Self {
        self.cost = Some(cost);
        self
    }

    /// Whether the walker starts here, unless the trip has a start of its own.
    pub fn start(mut self, is_start: bool) -> Self {
        self.start = Some(is_start);
        self
    }

    /// Whether the cells are goals, unless the trip has goals of its own.
    pub fn goal(mut self, is_goal: bool) -> Self {
        self.goal = Some(is_goal);
        self
    }

    /// The only moves that may be made from the cells. A stay is a move.
    pub fn exits(mut self, exits: MoveSet) -> Self {
        self.exits = exits;
        self
    }

    /// Standing on one of the cells, at the start too, gives these keys for good.
    pub fn gives_keys(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.gives_keys = names.into_iter().map(Into::into).collect();
        self
    }

    /// No move may end on the cells without all of these keys.
    pub fn needs_keys(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.needs_keys = names.into_iter().map(Into::into).collect();
        self
    }

    /// A name by which [actions](crate::Action::on_kinds) tell the cells from others. Others are `plain`.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.kind = kind.into();
        self
    }

    /// No part of a [walker](crate::Walker) may land on the cells unless `variable` meets `need`.
    pub fn needs(mut self, variable: impl Into<String>, need: Need) -> Self {
        self.effects.needs.insert(variable.into(), need);
        self
    }

    /// Coming to one of the cells sets `variable`, each time.
    pub fn sets(mut self, variable: impl Into<String>, value: u32) -> Self {
        self.effects.sets.insert(variable.into(), value);
        self
    }

    /// Coming to one of the cells adds to `variable`, each time.
    pub fn adds(mut self, variable: impl Into<String>, amount: i32) -> Self {
        self.effects.adds.insert(variable.into(), amount);
        self
    }

    /// Makes the cells portals: a walker that enters one stands on `far_end` in the same tick.
    pub fn leads_to(mut self, far_end: impl Into<Cell>) -> Self {
        self.far_end = Some(FarEnd::Cell(far_end.into()));
        self
    }

    /// Makes each of the cells a portal to the one other cell that is drawn with `symbol`.
    pub fn leads_to_symbol(mut self, symbol: char) -> Self {
        self.far_end = Some(FarEnd::Symbol(symbol));
        self
    }

    /// A bit for each thing that it sets. Those after the first three are parts of a fixture.
    pub(super) fn things_set(&self) -> u16 {
        let Effects { needs, sets, adds } = &self.effects;
        let lists = [self.gives_keys.len(), self.needs_keys.len(), self.kind.len()];
        let lists = lists.into_iter().chain([needs.len(), sets.len(), adds.len()]);
        let fixture = [!self.exits.is_empty(), self.far_end.is_some()].into_iter();
        let fixture =
            fixture.chain(lists.map(|count| count > 0)).map(|is_set| is_set || self.clears);
        let own = [self.cost.is_some(), self.start.is_some(), self.goal.is_some()];
        own.into_iter().chain(fixture).rfold(0, |bits, is_set| bits << 1 | u16::from(is_set))
    }

    pub(super) fn sets_fixture(&self) -> bool {
        self.things_set() >> 3 != 0
    }
}
