//! The rules that a maze uses, so that no engine is given one that it does not know.

use super::map::MapParts;
use super::maze::TripParts;
use super::{Maze, MoveWeights};

/// A set of the model's optional rules. Each engine names those that it obeys, so it is never given
/// a maze with a rule that was added later.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Features(u16);

impl Features {
    /// Free cells differ in cost.
    pub const VARIED_COSTS: Self = Self(1);
    /// The move cycle has several entries.
    pub const MOVE_CYCLE: Self = Self(1 << 1);
    /// The corner rule forbids some move.
    pub const CORNER_RULE: Self = Self(1 << 2);
    /// Some move pays other than the cost of the cell that it enters.
    pub const PRICES: Self = Self(1 << 3);
    /// There are wall groups, and all of them stand still throughout the trip.
    pub const STANDING_WALLS: Self = Self(1 << 4);
    /// Some wall group moves, begins or ends.
    pub const MOVING_WALLS: Self = Self(1 << 5);
    /// A goal must be held, among walls that move.
    pub const HOLD_GOAL: Self = Self(1 << 6);
    /// Some cell gives or needs keys.
    pub const KEYS: Self = Self(1 << 7);
    pub const EXITS: Self = Self(1 << 8);
    pub const PORTALS: Self = Self(1 << 9);
    /// A route ends only with some keys.
    pub const GOAL_KEYS: Self = Self(1 << 10);
    /// The walker has a body, actions or variables, or its goal asks for a heading.
    pub const WALKER: Self = Self(1 << 11);

    /// The rules under which a walker's moves depend only on its cell and the phase of the cycle.
    pub const STILL: Self = Self::of(&[
        Self::VARIED_COSTS,
        Self::MOVE_CYCLE,
        Self::CORNER_RULE,
        Self::PRICES,
        Self::STANDING_WALLS,
        Self::EXITS,
        Self::PORTALS,
    ]);
    /// The rules that add no move to those of the map, and make none cheaper. Under these, a cost on
    /// the map alone is a lower bound.
    pub const BOUNDED_BY_MAP: Self =
        Self::of(&[Self::STILL, Self::MOVING_WALLS, Self::HOLD_GOAL, Self::KEYS, Self::GOAL_KEYS]);

    pub const fn of(sets: &[Self]) -> Self {
        match sets {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::of(rest).0),
        }
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub fn are_within(self, handled: Self) -> bool {
        self.0 & !handled.0 == 0
    }

    #[inline(always)]
    pub fn contain(self, other: Self) -> bool {
        other.are_within(self)
    }

    #[inline(always)]
    fn when(self, is_used: bool) -> u16 {
        if is_used { self.0 } else { 0 }
    }
}

impl Maze {
    #[inline(always)]
    pub(crate) fn features(&self) -> Features {
        let MapParts { terrain, move_cycle, all_moves, .. } = &*self.map.parts;
        let TripParts { hold_goal, walls, walker, .. } = &self.trip;
        let (weights, fixtures) = (self.map.paid_weights(), self.map.fixtures());
        let is_weighted = weights != MoveWeights::default() && weights.range(*all_moves) != (1, 1);
        let walls_move = !self.walls_stand_still();
        Features(
            Features::VARIED_COSTS.when(terrain.equal_cost().is_none())
                | Features::MOVE_CYCLE.when(move_cycle.len() > 1)
                | Features::CORNER_RULE.when(!self.map.corner_bound_moves().is_empty())
                | Features::PRICES.when(is_weighted)
                | Features::STANDING_WALLS.when(!walls_move && !walls.groups.is_empty())
                | Features::MOVING_WALLS.when(walls_move)
                | Features::HOLD_GOAL.when(*hold_goal && walls_move)
                | walker.as_deref().map_or(0, |walker| {
                    Features::GOAL_KEYS.when(walker.goal_keys != Some(0))
                        | Features::WALKER.when(!walker.is_usual())
                })
                | fixtures.map_or(0, |fixtures| {
                    Features::KEYS.when(!fixtures.key_cells.is_empty())
                        | Features::EXITS.when(fixtures.has_exits)
                        | Features::PORTALS.when(!fixtures.portals.is_empty())
                }),
        )
    }
}
