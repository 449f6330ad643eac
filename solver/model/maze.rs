//! A valid maze, and what can be asked of it.

use std::sync::Arc;

use super::{
    Body, Cell, CornerRule, Keys, Map, MoveSet, MovingWalls, Placement, TurnOrder, WalkerDraft,
    WalkerRules, WallGroup, Walls,
};

/// A [`Map`], and a trip on it: a start, its goals, and the walls that move meanwhile.
///
/// Every `Maze` is valid: it comes from a [`MazeBuilder`](crate::MazeBuilder) or a [`Puzzle`](crate::Puzzle).
#[derive(Debug, Clone)]
pub struct Maze {
    pub(super) map: Map,
    pub(super) trip: TripParts,
}

#[derive(Debug, Clone)]
pub(super) struct TripParts {
    pub start: Cell,
    /// Sorted, without repeats. Empty where the goals are those that the map marks.
    pub goals: Vec<Cell>,
    pub start_tick: u32,
    pub keys_held: Keys,
    pub hold_goal: bool,
    pub walls: Walls,
    pub turn_order: TurnOrder,
    /// `None` where the trip says nothing of its walker.
    pub walker: Option<Arc<WalkerRules>>,
}

impl Maze {
    /// The cost that marks a fixed wall.
    pub const WALL: i32 = super::grid::WALL;
    /// The most cells that a maze can have.
    pub const MAX_CELLS: u64 = super::grid::MAX_CELLS;
    /// The most keys that the tiles of a maze can name.
    pub const MAX_KEYS: usize = Keys::BITS as usize;

    /// For a parser that has drawn its walls, and whose `start` and `goal` are on the map.
    #[inline(always)]
    pub(crate) fn among_walls(
        map: Map,
        start: Cell,
        goal: Cell,
        groups: Vec<WallGroup>,
        turn_order: TurnOrder,
    ) -> Self {
        debug_assert!(map.contains(start) && map.contains(goal));
        let (goals, walls) = (vec![goal], Walls::new(groups, map.grid()));
        let trip = TripParts {
            start,
            goals,
            start_tick: 0,
            keys_held: 0,
            hold_goal: false,
            walls,
            turn_order,
            walker: None,
        };
        Self { map, trip }
    }

    /// The part that other trips can share.
    #[inline]
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The height of the grid.
    pub fn rows(&self) -> u32 {
        self.map.rows()
    }

    /// The width of the grid.
    pub fn columns(&self) -> u32 {
        self.map.columns()
    }

    /// Where the walker begins.
    pub fn start(&self) -> Cell {
        self.trip.start
    }

    /// The tick at which the first move is made.
    pub fn start_tick(&self) -> u32 {
        self.trip.start_tick
    }

    /// The goals, row by row and without repeats.
    #[inline]
    pub fn goals(&self) -> &[Cell] {
        if self.trip.goals.is_empty() {
            &self.map.parts.layout.marks.goals
        } else {
            &self.trip.goals
        }
    }

    /// The keys that the walker has at the start, among those that the map's tiles name.
    pub fn keys_held(&self) -> impl Iterator<Item = &str> {
        self.map.key_names(self.trip.keys_held)
    }

    /// Whether a route ends only on a goal that no moving wall covers then or later.
    #[inline]
    pub fn hold_goal(&self) -> bool {
        self.trip.hold_goal
    }

    /// The room that the walker takes up.
    pub fn body(&self) -> Body {
        self.walker_rules().map(WalkerRules::body).unwrap_or_default()
    }

    /// The name of each of the walker's own actions, which may be empty.
    pub fn action_names(&self) -> impl ExactSizeIterator<Item = &str> {
        let actions = self.walker_draft().map_or(&[][..], |draft| &draft.walker.actions);
        actions.iter().map(|action| &*action.name)
    }

    pub(crate) fn walker_draft(&self) -> Option<&WalkerDraft> {
        self.trip.walker.as_deref().map(|walker| &walker.draft)
    }

    /// `None` for the usual walker.
    #[inline]
    pub(crate) fn walker_rules(&self) -> Option<&WalkerRules> {
        self.trip.walker.as_deref().filter(|walker| !walker.is_usual())
    }

    /// The keys without which no route ends. `None` if one of them cannot be had.
    #[inline]
    pub(crate) fn goal_keys(&self) -> Option<Keys> {
        self.trip.walker.as_deref().map_or(Some(0), |walker| walker.goal_keys)
    }

    pub(crate) fn for_usual_walker_on(&self, map: Map) -> Self {
        Self { map, trip: TripParts { walker: None, ..self.trip.clone() } }
    }

    /// Whether `cell` is one of the goals.
    #[inline]
    pub fn is_goal(&self, cell: Cell) -> bool {
        match self.goals() {
            [only] => *only == cell,
            goals => goals.binary_search(&cell).is_ok(),
        }
    }

    /// What it costs to end a move on `cell`. `None` on a fixed wall or outside the grid.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<u32> {
        self.map.cost(cell)
    }

    /// The moves that the cycle allows at `tick`.
    #[inline]
    pub fn moves_at(&self, tick: u64) -> MoveSet {
        self.move_cycle()[self.map.phase_at(tick)]
    }

    /// Whether any moving wall ever covers anything.
    #[inline]
    pub fn has_moving_walls(&self) -> bool {
        !self.trip.walls.groups.is_empty()
    }

    /// Whether a moving wall covers `cell` at `tick`. Ticks beyond 2⁶² count as 2⁶².
    #[inline]
    pub fn is_covered(&self, cell: Cell, tick: u64) -> bool {
        self.map.contains(cell) && self.walls().cover(cell, tick.min(1 << 62))
    }

    /// The wall groups that ever cover anything.
    pub fn moving_walls(&self) -> impl Iterator<Item = MovingWalls> {
        self.trip.walls.groups.iter().map(WallGroup::describe)
    }

    /// The move sets, one for each tick of the cycle.
    pub fn move_cycle(&self) -> &[MoveSet] {
        self.map.move_cycle()
    }

    /// How the walker meets moving walls. Of no effect where there are none.
    pub fn turn_order(&self) -> TurnOrder {
        self.trip.turn_order
    }

    /// Whether diagonal moves may brush past fixed walls.
    pub fn corner_rule(&self) -> CornerRule {
        self.map.corner_rule()
    }

    #[inline]
    pub(crate) fn walls(&self) -> &Walls {
        &self.trip.walls
    }

    /// Whether some group covers the same cells at every tick of the trip.
    pub(crate) fn has_standing_walls(&self) -> bool {
        self.standing_groups().next().is_some()
    }

    pub(crate) fn standing_groups(&self) -> impl Iterator<Item = &WallGroup> {
        self.wall_groups().iter().filter(|group| group.is_fixed_from(self.start_tick().into()))
    }

    /// Whether each moving wall, if there is any, covers the same cells throughout the trip.
    #[inline]
    pub(crate) fn walls_stand_still(&self) -> bool {
        self.wall_groups().iter().all(|group| group.is_fixed_from(self.start_tick().into()))
    }

    /// This maze with only these of its wall groups.
    pub(crate) fn with_groups(&self, numbers: &[usize]) -> Self {
        let groups = numbers.iter().map(|&number| self.wall_groups()[number].clone()).collect();
        let (goals, walls) = (self.trip.goals.clone(), Walls::new(groups, self.map.grid()));
        let trip = TripParts { goals, walls, walker: self.trip.walker.clone(), ..self.trip };
        Self { map: self.map.clone(), trip }
    }

    pub(crate) fn without_holding(&self) -> Self {
        Self { map: self.map.clone(), trip: TripParts { hold_goal: false, ..self.trip.clone() } }
    }

    pub(crate) fn set_start(&mut self, start: Cell) {
        self.trip.start = start;
    }

    /// `goals` are in order, and not empty.
    pub(crate) fn set_goals(&mut self, goals: Vec<Cell>) {
        self.trip.goals = goals;
    }

    #[inline]
    pub(crate) fn wall_groups(&self) -> &[WallGroup] {
        &self.trip.walls.groups
    }

    #[inline(always)]
    pub(crate) fn walls_at(&self, tick: u64) -> impl Iterator<Item = Placement<'_>> {
        self.trip.walls.groups.iter().filter_map(move |group| group.at(tick))
    }

    /// The goals that are no fixed wall.
    #[inline]
    pub(crate) fn free_goals(&self) -> impl Iterator<Item = Cell> + Clone {
        self.goals().iter().copied().filter(|&goal| self.cost(goal).is_some())
    }

    #[inline]
    pub(crate) fn is_start_blocked(&self) -> bool {
        let is_covered = |cell| self.is_covered(cell, self.trip.start_tick.into());
        let room = || self.map.room_for(self.body(), self.trip.start);
        match self.walker_rules() {
            None => self.cost(self.trip.start).is_none() || is_covered(self.trip.start),
            Some(_) => room().map_or(true, |body| body.cells().any(is_covered)),
        }
    }
}
