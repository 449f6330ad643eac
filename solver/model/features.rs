//! The rules that a maze uses, so that no engine is given one that it does not know.

use super::map::MapParts;
use super::maze::Trip;
use super::{Maze, MoveWeights};

/// A set of the model's optional rules.
///
/// It has no default on purpose. Each engine writes out the set that it handles, so a new field
/// here does not compile until every engine has said yes or no to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Features {
    /// Free cells differ in cost.
    pub varied_costs: bool,
    /// The move cycle has several entries.
    pub move_cycle: bool,
    /// The corner rule forbids some move.
    pub corner_rule: bool,
    /// Some move of the cycle has a weight other than 1.
    pub move_weights: bool,
    pub moving_walls: bool,
    /// Some group begins late, ends, or drifts only once.
    pub one_off_walls: bool,
    /// A goal must be held, and there are walls that could matter to that.
    pub hold_goal: bool,
    /// Some cell gives or needs keys.
    pub keys: bool,
    pub exits: bool,
    pub portals: bool,
}

impl Features {
    /// Whether each of these is among `handled`.
    #[inline(always)]
    pub fn are_within(self, handled: Self) -> bool {
        self.bits() & !handled.bits() == 0
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        let Self {
            varied_costs,
            move_cycle,
            corner_rule,
            move_weights,
            moving_walls,
            one_off_walls,
            hold_goal,
            keys,
            exits,
            portals,
        } = self;
        let flags = [
            varied_costs,
            move_cycle,
            corner_rule,
            move_weights,
            moving_walls,
            one_off_walls,
            hold_goal,
            keys,
            exits,
            portals,
        ];
        flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag))
    }
}

impl Maze {
    #[inline(always)]
    pub(crate) fn features(&self) -> Features {
        // Every field is named, so that a new one does not compile until it is accounted for.
        let MapParts {
            rows: _,
            columns: _,
            costs: _,
            terrain,
            move_cycle,
            all_moves,
            corner_rule: _,
            move_weights,
            marks: _,
            fixtures,
            open_moves: _,
            outliers: _,
        } = &*self.map.parts;
        let Trip {
            start: _,
            goals: _,
            start_tick: _,
            keys_held: _,
            hold_goal,
            walls,
            turn_order: _,
        } = &self.trip;
        let fixtures = fixtures.as_deref();
        Features {
            varied_costs: terrain.equal_cost().is_none(),
            move_cycle: move_cycle.len() > 1,
            corner_rule: !self.map.corner_bound_moves().is_empty(),
            move_weights: *move_weights != MoveWeights::default()
                && move_weights.range(*all_moves) != (1, 1),
            moving_walls: !walls.groups.is_empty(),
            one_off_walls: walls.have_one_off_group,
            hold_goal: *hold_goal && !walls.groups.is_empty(),
            keys: fixtures.is_some_and(|fixtures| !fixtures.key_cells.is_empty()),
            exits: fixtures.is_some_and(|fixtures| fixtures.has_exits),
            portals: fixtures.is_some_and(|fixtures| !fixtures.portals.is_empty()),
        }
    }
}
