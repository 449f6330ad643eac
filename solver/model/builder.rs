//! Putting a maze together.

use std::borrow::Cow;
use std::sync::Arc;

use super::map_draft::MapDraft;
use super::maze::TripParts;
use super::{
    Agent, Cell, CornerRule, CostRule, FieldDirection, FieldQuery, Fleet, Keys, Map, MatrixQuery,
    Maze, MazeError, Move, MoveSet, MoveWeights, MovingWalls, Need, Tile, TurnOrder, Walker,
    WalkerDraft, WalkerRules, WallGroup, Walls, drawing,
};

/// Collects the parts of a [`Maze`]. A start and a goal are required, unless the map marks them.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct MazeBuilder {
    /// The map of a trip. Without it, `draft` makes one.
    map: Option<Map>,
    draft: MapDraft,
    start: Option<Cell>,
    goals: Vec<Cell>,
    moving_walls: Vec<MovingWalls>,
    wall_groups: Vec<WallGroup>,
    turn_order: Option<TurnOrder>,
    start_tick: u32,
    keys_held: Vec<String>,
    hold_goal: bool,
    /// Boxed, so that a trip with the usual walker is cheap to build.
    walker: Option<Box<WalkerDraft>>,
}

impl MazeBuilder {
    #[inline]
    pub(super) fn new(rows: u32, columns: u32) -> Self {
        Self { draft: MapDraft { rows, columns, ..MapDraft::default() }, ..Self::default() }
    }

    /// Puts the trip on `map`.
    pub(crate) fn on(mut self, map: Map) -> Self {
        self.map = Some(map);
        self
    }

    /// Row by row, what it costs to end a move on each cell, or [`Maze::WALL`].
    /// Without costs, every cell costs 1.
    pub fn costs(mut self, costs: impl Into<Vec<i32>>) -> Self {
        self.draft.costs = costs.into();
        self
    }

    pub(crate) fn drawing(mut self, drawing: Vec<String>) -> Self {
        self.draft.drawing = drawing;
        self
    }

    /// Adds a tile, which wins over earlier ones, over the costs and over a drawing's legend.
    pub fn tile(mut self, tile: Tile) -> Self {
        self.draft.tiles.push(tile);
        self
    }

    /// What each kind of move pays, as a multiple of its cell's cost. By default each pays it once.
    pub fn move_weights(mut self, move_weights: MoveWeights) -> Self {
        self.draft.move_weights = Some(move_weights);
        self
    }

    /// Which cells a move pays for. By default, the one that it enters.
    pub fn cost_rule(mut self, cost_rule: CostRule) -> Self {
        self.draft.cost_rule = Some(cost_rule);
        self
    }

    /// Where the walker begins, instead of any start that the map marks.
    pub fn start(mut self, start: impl Into<Cell>) -> Self {
        self.start = Some(start.into());
        self
    }

    /// Adds a goal. A route ends on the first goal that it touches. With any goal given, those
    /// that the map marks are ordinary cells.
    pub fn goal(mut self, goal: impl Into<Cell>) -> Self {
        self.goals.push(goal.into());
        self
    }

    /// Replaces the goals given so far.
    pub fn goals(mut self, goals: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        self.goals = goals.into_iter().map(Into::into).collect();
        self
    }

    /// The keys that the walker has at the start. One that no tile names is harmless.
    pub fn keys_held(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.keys_held = names.into_iter().map(Into::into).collect();
        self
    }

    /// Whether a route ends only on a goal that no moving wall covers then or later.
    pub fn hold_goal(mut self, hold_goal: bool) -> Self {
        self.hold_goal = hold_goal;
        self
    }

    /// What the walker carries and can do. It is part of the trip, so one map serves many walkers.
    pub fn walker(mut self, walker: Walker) -> Self {
        self.walker.get_or_insert_default().walker = walker;
        self
    }

    /// Where the walker faces at first. By default it has no heading, and may set out in any direction.
    pub fn start_heading(mut self, heading: Move) -> Self {
        self.walker.get_or_insert_default().start_heading = Some(heading);
        self
    }

    /// A route ends only with one of these headings, or with none yet.
    pub fn goal_headings(mut self, headings: MoveSet) -> Self {
        self.walker.get_or_insert_default().goal_headings = headings;
        self
    }

    /// A route ends only with all of these keys.
    pub fn goal_keys(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.walker.get_or_insert_default().goal_keys = names.into_iter().map(Into::into).collect();
        self
    }

    /// A route ends only where `variable` meets `need`.
    pub fn goal_needs(mut self, variable: impl Into<String>, need: Need) -> Self {
        self.walker.get_or_insert_default().goal_needs.insert(variable.into(), need);
        self
    }

    pub(crate) fn walker_draft(mut self, draft: WalkerDraft) -> Self {
        self.walker = (draft != WalkerDraft::default()).then(|| Box::new(draft));
        self
    }

    /// The move made at tick `t` comes from entry `t` modulo the length.
    /// Without a cycle, the moves are [`MoveSet::STRAIGHT`].
    pub fn move_cycle(mut self, cycle: impl IntoIterator<Item = MoveSet>) -> Self {
        self.draft.move_cycle = cycle.into_iter().collect();
        self
    }

    /// Adds a group of moving walls, which makes [`Self::turn_order`] required.
    pub fn moving_walls(mut self, walls: MovingWalls) -> Self {
        self.moving_walls.push(walls);
        self
    }

    /// How the walker meets moving walls.
    pub fn turn_order(mut self, turn_order: TurnOrder) -> Self {
        self.turn_order = Some(turn_order);
        self
    }

    /// Whether diagonal moves may brush past fixed walls. By default they may.
    pub fn corner_rule(mut self, corner_rule: CornerRule) -> Self {
        self.draft.corner_rule = Some(corner_rule);
        self
    }

    /// The tick of the first move, for planning again in mid-game. The default is 0.
    pub fn start_tick(mut self, start_tick: u32) -> Self {
        self.start_tick = start_tick;
        self
    }

    pub(crate) fn fixed_move_cycle(mut self, cycle: &'static [MoveSet]) -> Self {
        self.draft.move_cycle = Cow::Borrowed(cycle);
        self
    }

    /// Groups that have been checked already.
    pub(super) fn wall_groups(mut self, groups: Vec<WallGroup>) -> Self {
        self.wall_groups = groups;
        self
    }

    /// Checks the parts against each other.
    ///
    /// # Errors
    ///
    /// The first field found at fault. A start on a wall is no error: such a maze has no route.
    pub fn build(mut self) -> Result<Maze, MazeError> {
        let map = self.take_map()?;
        let start = self.start_on(&map)?;
        self.require_goal(&map)?;
        self.finish(map, start)
    }

    /// Builds the map alone, for many [trips](Map::trip). The fields of a trip are left out.
    ///
    /// # Errors
    ///
    /// The first field of the map found at fault, or a wall group that names symbols.
    pub fn build_map(self) -> Result<Map, MazeError> {
        Ok(self.split()?.0)
    }

    /// Builds a question about every cell at once. A field from the start needs no goal, and one
    /// to the goals no start.
    ///
    /// # Errors
    ///
    /// As for [`Self::build`]. A field to the goals refuses moving walls, cells that give or need
    /// keys, a move cycle of several entries, and a walker that is more than a body.
    pub fn build_field(mut self, direction: FieldDirection) -> Result<FieldQuery, MazeError> {
        let map = self.take_map()?;
        let start = match direction {
            FieldDirection::FromStart => self.start_on(&map)?,
            FieldDirection::ToGoals => {
                self.require_goal(&map)?;
                self.start.unwrap_or(Cell::new(0, 0))
            }
        };
        FieldQuery::new(self.finish(map, start)?, direction)
    }

    /// Builds a question about the trips from each of `sources` to each of `targets`, which if there
    /// are none are the sources. The starts and goals that the map marks are ignored.
    ///
    /// # Errors
    ///
    /// As for [`Self::build`]; a start or a goal; no source; and a cell outside the grid.
    pub fn build_matrix(
        mut self,
        sources: impl IntoIterator<Item = impl Into<Cell>>,
        targets: impl IntoIterator<Item = impl Into<Cell>>,
    ) -> Result<MatrixQuery, MazeError> {
        let ends = [("start", self.start.is_some()), ("goals", !self.goals.is_empty())];
        if let Some((field, _)) = ends.into_iter().find(|&(_, is_set)| is_set) {
            return Err(MazeError::NotInMatrix { field });
        }
        let map = self.take_map()?;
        let sources: Vec<Cell> = sources.into_iter().map(Into::into).collect();
        let targets: Vec<Cell> = targets.into_iter().map(Into::into).collect();
        let &first = sources.first().ok_or(MazeError::Missing { field: "sources".to_owned() })?;
        for (list, cells) in [("sources", &sources), ("targets", &targets)] {
            for (index, &cell) in cells.iter().enumerate() {
                MazeError::require_inside(map.grid(), cell, || format!("{list}[{index}]"))?;
            }
        }
        let targets = if targets.is_empty() { sources.clone() } else { targets };
        Ok(MatrixQuery { maze: self.goal(first).finish(map, first)?, sources, targets })
    }

    /// Builds a fleet of `agents` on the map, whose own starts and goals are ignored.
    ///
    /// # Errors
    ///
    /// Any part of a trip, such as a start or moving walls; keys and portals; moves other than up,
    /// down, left, right and stay; and two agents with one start or one goal.
    pub fn build_fleet(
        mut self,
        agents: impl IntoIterator<Item = Agent>,
    ) -> Result<Fleet, MazeError> {
        let walker = self.walker.as_deref();
        let trip = [
            ("start", self.start.is_some()),
            ("goals", !self.goals.is_empty()),
            ("moving_walls", !self.moving_walls.is_empty() || !self.wall_groups.is_empty()),
            ("turn_order", self.turn_order.is_some()),
            ("start_tick", self.start_tick != 0),
            ("keys_held", !self.keys_held.is_empty()),
            ("hold_goal", self.hold_goal),
            ("start_heading", walker.is_some_and(|draft| draft.start_heading.is_some())),
            ("goal_headings", walker.is_some_and(|draft| !draft.goal_headings.is_empty())),
            ("goal_keys", walker.is_some_and(|draft| !draft.goal_keys.is_empty())),
            ("goal_needs", walker.is_some_and(|draft| !draft.goal_needs.is_empty())),
            ("walker", walker.is_some()),
        ];
        if let Some((field, _)) = trip.into_iter().find(|&(_, is_set)| is_set) {
            return Err(MazeError::NotInFleet { field, why: "has its agents in place of a trip" });
        }
        let map = self.take_map()?;
        Fleet::new(&self.finish(map, Cell::new(0, 0))?, agents.into_iter().collect())
    }

    /// The map, and the trip with no map, to be put [on](Self::on) that one or an equal one.
    pub(crate) fn split(mut self) -> Result<(Map, Self), MazeError> {
        self.refuse_wall_symbols()?;
        let map = self.take_map()?;
        self.draft = MapDraft::default();
        Ok((map, self))
    }

    #[inline]
    fn take_map(&mut self) -> Result<Map, MazeError> {
        let Some(map) = self.map.take() else { return self.draft.build(&self.moving_walls) };
        self.refuse_wall_symbols()?;
        match self.draft.first_field_set() {
            Some(field) => Err(MazeError::PartOfTheMap { field }),
            None if self.draft.tiles.is_empty() => Ok(map),
            None => map.changed(&self.draft.tiles),
        }
    }

    fn refuse_wall_symbols(&self) -> Result<(), MazeError> {
        let named = self.moving_walls.iter().position(|walls| !walls.symbols.is_empty());
        named.map_or(Ok(()), |group| Err(MazeError::SymbolsOnKeptMap { group }))
    }

    #[inline]
    fn start_on(&self, map: &Map) -> Result<Cell, MazeError> {
        match (self.start, map.parts.layout.marks.starts.as_slice()) {
            (Some(start), _) | (None, &[start]) => Ok(start),
            (None, &[first, second, ..]) => Err(MazeError::SeveralStarts { first, second }),
            (None, []) => Err(MazeError::Missing { field: "start".to_owned() }),
        }
    }

    #[inline]
    fn require_goal(&self, map: &Map) -> Result<(), MazeError> {
        if self.goals.is_empty() && map.parts.layout.marks.goals.is_empty() {
            return Err(MazeError::Missing { field: "goals".to_owned() });
        }
        Ok(())
    }

    #[inline]
    fn finish(mut self, map: Map, start: Cell) -> Result<Maze, MazeError> {
        let grid = map.grid();
        MazeError::require_inside(grid, start, || "start".to_owned())?;
        for (index, &goal) in self.goals.iter().enumerate() {
            MazeError::require_inside(grid, goal, || format!("goals[{index}]"))?;
        }
        self.goals.sort_unstable();
        self.goals.dedup();

        if !self.moving_walls.is_empty() {
            self.turn_order.ok_or(MazeError::NoTurnOrder)?;
            let symbols = self.moving_walls.iter().flat_map(|walls| walls.symbols.chars());
            let drawn = drawing::find(&self.draft.drawing, symbols, usize::MAX);
            self.wall_groups.reserve(self.moving_walls.len());
            for (group, walls) in self.moving_walls.into_iter().enumerate() {
                self.wall_groups.extend(WallGroup::check(walls, group, grid, &drawn)?);
            }
        }
        // A tile that names a variable is an error for the usual walker too.
        let draft =
            self.walker.or_else(|| (!map.tile_rules().effects.is_empty()).then(Box::default));
        let walker =
            draft.map(|draft| WalkerRules::new(*draft, &self.keys_held, &map)).transpose()?;
        let trip = TripParts {
            walker: walker.map(Arc::new),
            start,
            goals: self.goals,
            start_tick: self.start_tick,
            keys_held: known_keys(&self.keys_held, &map)?,
            hold_goal: self.hold_goal,
            walls: Walls::new(self.wall_groups, grid),
            turn_order: self.turn_order.unwrap_or(TurnOrder::WalkerFirst),
        };
        Ok(Maze { map, trip })
    }
}

#[inline]
fn known_keys(names: &[String], map: &Map) -> Result<Keys, MazeError> {
    names.iter().enumerate().try_fold(0, |keys, (index, name)| {
        if name.is_empty() {
            return Err(MazeError::Empty { field: format!("keys_held[{index}]") });
        }
        Ok(keys | map.key(name).unwrap_or(0))
    })
}
