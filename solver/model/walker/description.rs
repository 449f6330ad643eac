//! A walker as callers describe it, by names.

use std::collections::BTreeMap;

use crate::solver::model::{Area, Cell, Move, MoveSet};

/// What a walker carries and can do, for [`MazeBuilder::walker`](crate::MazeBuilder::walker).
///
/// ```
/// use mazeway::{Maze, Solver, Tile, Variable, Walker};
///
/// // It may break two walls.
/// let maze = Maze::drawn(["S#.#G"])
///     .tile(Tile::new().symbols("#").adds("bombs", -1))
///     .walker(Walker::new().variable("bombs", Variable::new(2).start(2)))
///     .build()?;
/// assert_eq!(Solver::new().solve(&maze)?.cost(), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Walker {
    pub(crate) variables: BTreeMap<String, Variable>,
    pub(crate) actions: Vec<Action>,
    pub(crate) body: Body,
}

impl Walker {
    /// The most variables that a walker can have.
    pub const MAX_VARIABLES: usize = 16;
    /// The most actions.
    pub const MAX_ACTIONS: usize = 256;
    /// The most cells by which a body reaches out, or an action goes ahead or aside.
    pub const MAX_REACH: u32 = 64;

    /// The usual walker: one cell, which makes the moves of the cycle.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a variable.
    pub fn variable(mut self, name: impl Into<String>, variable: Variable) -> Self {
        self.variables.insert(name.into(), variable);
        self
    }

    /// Adds something that it may do. With no action, it has only [`Action::new`].
    pub fn action(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }

    /// The room that it takes up.
    pub fn body(mut self, body: Body) -> Self {
        self.body = body;
        self
    }
}

/// A number from 0 to its maximum, which a [`Walker`] carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Variable {
    pub(crate) max: u32,
    pub(crate) start: u32,
    pub(crate) wraps: bool,
}

impl Variable {
    /// One that begins at 0. An action that would take it out of its range is illegal.
    pub fn new(max: u32) -> Self {
        Self { max, start: 0, wraps: false }
    }

    /// Its first value.
    pub fn start(self, start: u32) -> Self {
        Self { start, ..self }
    }

    /// Whether adding past one end of its range comes in at the other.
    pub fn wraps(self, wraps: bool) -> Self {
        Self { wraps, ..self }
    }
}

/// What a variable must be. All that is set must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Need {
    pub(crate) min: Option<u32>,
    pub(crate) max: Option<u32>,
    pub(crate) any_of: Vec<u32>,
}

impl Need {
    /// A need that every value meets.
    pub fn new() -> Self {
        Self::default()
    }

    /// At least `min`.
    pub fn at_least(self, min: u32) -> Self {
        Self { min: Some(min), ..self }
    }

    /// At most `max`.
    pub fn at_most(self, max: u32) -> Self {
        Self { max: Some(max), ..self }
    }

    /// One of `values`, unless there are none.
    pub fn any_of(self, values: impl IntoIterator<Item = u32>) -> Self {
        Self { any_of: values.into_iter().collect(), ..self }
    }
}

/// How far a rectangle reaches beyond the walker's own cell. It never rotates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Body {
    pub up: u32,
    pub down: u32,
    pub left: u32,
    pub right: u32,
}

impl Body {
    /// Its height, with the walker's own cell.
    pub fn rows(self) -> u32 {
        self.up + self.down + 1
    }

    /// Its width, with the walker's own cell.
    pub fn columns(self) -> u32 {
        self.left + self.right + 1
    }

    pub(crate) fn cell_count(self) -> usize {
        (self.rows() * self.columns()) as usize
    }

    /// The part of it that lies in `grid` for a walker on `cell`.
    pub(crate) fn around(self, cell: Cell, grid: Area) -> Area {
        Area::of_cell(cell).grown_by([self.up, self.down, self.left, self.right], grid)
    }
}

/// What an action or a tile asks of the variables, and does to them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Effects {
    pub needs: BTreeMap<String, Need>,
    pub sets: BTreeMap<String, u32>,
    pub adds: BTreeMap<String, i32>,
}

/// One thing that a [`Walker`] may do. It takes one tick, and lands on one cell.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Action {
    pub(crate) name: String,
    pub(crate) moves: MoveSet,
    pub(crate) turns: Vec<i32>,
    pub(crate) ahead: i32,
    pub(crate) aside: i32,
    pub(crate) effects: Effects,
    pub(crate) on_kinds: Vec<String>,
    pub(crate) onto_kinds: Vec<String>,
    pub(crate) weight: u32,
    pub(crate) extra_cost: u32,
    pub(crate) body: Option<Body>,
}

impl Default for Action {
    fn default() -> Self {
        Self {
            name: String::new(),
            moves: MoveSet::default(),
            turns: Vec::new(),
            ahead: 1,
            aside: 0,
            effects: Effects::default(),
            on_kinds: Vec::new(),
            onto_kinds: Vec::new(),
            weight: 1,
            extra_cost: 0,
            body: None,
        }
    }
}

fn names(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Action {
    /// One step in any direction of the move cycle, at the usual price.
    pub fn new() -> Self {
        Self::default()
    }

    /// A name for people.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The directions to choose from, in place of the move cycle's.
    pub fn moves(self, moves: MoveSet) -> Self {
        Self { moves, ..self }
    }

    /// The angles allowed from the heading to the direction: degrees clockwise, in multiples of 45.
    pub fn turns(self, degrees: impl IntoIterator<Item = i32>) -> Self {
        Self { turns: degrees.into_iter().collect(), ..self }
    }

    /// How many steps it goes in its direction: 0 turns on the spot, and -1 backs up.
    pub fn ahead(self, ahead: i32) -> Self {
        Self { ahead, ..self }
    }

    /// How many steps it goes a quarter turn clockwise from its direction.
    pub fn aside(self, aside: i32) -> Self {
        Self { aside, ..self }
    }

    /// It is allowed only where `variable` meets `need`. The variable `blocked` is 1 where the walker
    /// has no heading, or would not fit one step ahead.
    pub fn needs(mut self, variable: impl Into<String>, need: Need) -> Self {
        self.effects.needs.insert(variable.into(), need);
        self
    }

    /// It sets `variable`, before anything is added.
    pub fn sets(mut self, variable: impl Into<String>, value: u32) -> Self {
        self.effects.sets.insert(variable.into(), value);
        self
    }

    /// It adds to `variable`.
    pub fn adds(mut self, variable: impl Into<String>, amount: i32) -> Self {
        self.effects.adds.insert(variable.into(), amount);
        self
    }

    /// The [kinds](crate::Tile::kind) of cell that it may leave.
    pub fn on_kinds(self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { on_kinds: names(kinds), ..self }
    }

    /// The kinds of cell that it may land on.
    pub fn onto_kinds(self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { onto_kinds: names(kinds), ..self }
    }

    /// It pays its move's price so many times.
    pub fn weight(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    /// What it pays on top of that.
    pub fn extra_cost(self, extra_cost: u32) -> Self {
        Self { extra_cost, ..self }
    }

    /// What must fit where it lands, in place of the walker's own body.
    pub fn body(self, body: Body) -> Self {
        Self { body: Some(body), ..self }
    }
}

/// The fields of a trip that are about its walker, as a builder collects them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct WalkerDraft {
    pub walker: Walker,
    pub start_heading: Option<Move>,
    pub goal_headings: MoveSet,
    pub goal_keys: Vec<String>,
    pub goal_needs: BTreeMap<String, Need>,
}

/// What the tiles of a map say to walkers. A [`Fixture`](crate::solver::model::Fixture) points into both lists.
#[derive(Debug, Clone, Default)]
pub(crate) struct TileRules {
    /// The kinds after `plain`, which is kind 0.
    pub kinds: Vec<String>,
    /// Those of each tile that has any, after that tile's number.
    pub effects: Vec<(usize, Effects)>,
}

impl TileRules {
    pub const PLAIN: &str = "plain";

    pub fn kind_name(&self, kind: u32) -> &str {
        kind.checked_sub(1).map_or(Self::PLAIN, |index| &self.kinds[index as usize])
    }

    pub fn bytes(&self) -> usize {
        // A tree's node has room for eleven entries.
        let entry = |name: &String| 640 + name.len();
        let effects = self.effects.iter().map(|(_, Effects { needs, sets, adds })| {
            let lists = needs.values().map(|need| size_of_val(&need.any_of[..]));
            let names = needs.keys().chain(sets.keys()).chain(adds.keys());
            names.map(entry).chain(lists).sum::<usize>()
        });
        effects.chain(self.kinds.iter().map(|name| size_of::<String>() + name.len())).sum()
    }
}
