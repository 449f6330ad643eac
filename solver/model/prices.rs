//! The range of what a map's moves pay, by which searches size their queues and tables.

use super::outliers::Outliers;
use super::{CostRule, Map};

impl Map {
    /// `None` unless every route can be walked backward. It then pays for its first cell instead of its
    /// last, at this weight, and otherwise the same.
    pub(crate) fn toll_of_way_back(&self) -> Option<u32> {
        let moves = self.travel_moves();
        let (lightest, heaviest) = self.move_weights().range(moves);
        let pays_alike =
            self.terrain().equal_cost().is_some() || self.cost_rule() == CostRule::BothCells;
        let is_reversible = self.move_cycle().len() == 1
            && moves.iter().all(|step| moves.contains(step.opposite()))
            && self.fixtures().is_none_or(|all| !all.has_exits && all.portals.is_empty())
            && (pays_alike || lightest == heaviest);
        is_reversible.then_some(if pays_alike { 0 } else { heaviest })
    }

    #[inline]
    pub(crate) fn outliers(&self) -> Option<Outliers> {
        let terrain = self.terrain();
        if !Outliers::may_be_among(terrain) {
            return None;
        }
        *self.parts.outliers.get_or_init(|| Outliers::among(self.costs()?, terrain.dearest))
    }

    /// The most that a move other than a stay pays for a cell of `cost`.
    #[inline]
    pub(crate) fn dearest_price_of(&self, cost: u32) -> u32 {
        self.paid_weights().range(self.travel_moves()).1 * cost
    }

    /// The price to size a queue for: the dearest, leaving out outliers if they are rare.
    #[inline]
    pub(crate) fn dearest_common_price(&self) -> u32 {
        let rare = self.outliers().filter(|outliers| outliers.percent <= 12);
        self.dearest_price_of(
            rare.map_or(self.terrain().dearest, |rare| rare.dearest_ordinary_cost),
        )
    }
}
