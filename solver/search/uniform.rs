//! Which maps are so uniform that a cheapest route needs to bend only at the corners of walls.

use crate::solver::model::{CornerRule, Map, MoveSet};

/// The prices of such a map's moves.
#[derive(Clone, Copy)]
pub(crate) struct UniformPrices {
    /// Whether a diagonal move is ever worth making.
    pub has_diagonals: bool,
    /// Of a diagonal move, or of a straight one if there is none; and of a straight one.
    pub prices: [u64; 2],
}

impl UniformPrices {
    /// `None` for any other map.
    #[inline]
    pub fn of(map: &Map) -> Option<Self> {
        let (cost, weights) = (u64::from(map.terrain().equal_cost()?), map.paid_weights());
        let [straight, diagonal] =
            [weights.straight, weights.diagonal].map(|weight| cost * u64::from(weight));
        let moves = map.travel_moves();
        if map.move_cycle().len() > 1 || map.fixtures().is_some() || straight == 0 {
            return None;
        }
        let has_eight_moves = moves == MoveSet::EIGHT;
        if has_eight_moves && (straight..2 * straight).contains(&diagonal) {
            return Some(Self { has_diagonals: true, prices: [diagonal, straight] });
        }
        // Two straight moves can stand in for a diagonal, unless it may pass between two walls.
        let are_diagonals_idle = diagonal > straight && map.corner_rule() != CornerRule::Cut;
        (moves == MoveSet::STRAIGHT || (has_eight_moves && are_diagonals_idle))
            .then_some(Self { has_diagonals: false, prices: [straight; 2] })
    }
}
