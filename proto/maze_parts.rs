//! Which fields of a `Maze` message are its map, and which its trip.

use std::mem::take;

use super::Maze;

impl Maze {
    /// Moves the fields of the map to a message of their own, and leaves the trip.
    #[must_use]
    pub fn take_map(&mut self) -> Self {
        // With no `..`, so that a new field has to be put on one side or the other.
        let Self {
            rows,
            columns,
            costs,
            drawing,
            tiles,
            move_cycle,
            corner_rule,
            move_weights,
            cost_rule,
            map_id,
            start: _,
            goals: _,
            start_tick: _,
            keys_held: _,
            hold_goal: _,
            moving_walls: _,
            turn_order: _,
            walker: _,
            start_heading: _,
            goal_headings: _,
            goal_keys: _,
            goal_needs: _,
        } = self;
        Self {
            rows: take(rows),
            columns: take(columns),
            costs: take(costs),
            drawing: take(drawing),
            tiles: take(tiles),
            move_cycle: take(move_cycle),
            corner_rule: take(corner_rule),
            move_weights: take(move_weights),
            cost_rule: take(cost_rule),
            map_id: take(map_id),
            ..Self::default()
        }
    }

    /// The name of the first field of the map that is set, other than `map_id` and the
    /// `tiles` that may go with it.
    #[inline]
    pub(crate) fn first_map_field(&self) -> Option<&'static str> {
        let fields = [
            ("rows", self.rows != 0),
            ("columns", self.columns != 0),
            ("costs", !self.costs.is_empty()),
            ("drawing", !self.drawing.is_empty()),
            ("move_cycle", !self.move_cycle.is_empty()),
            ("corner_rule", self.corner_rule != 0),
            ("move_weights", self.move_weights.is_some()),
            ("cost_rule", self.cost_rule != 0),
        ];
        fields.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }
}
