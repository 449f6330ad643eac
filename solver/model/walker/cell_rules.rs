//! What a cell asks of a walker's variables and does to them.

use super::description::{Effects, Need};
use crate::solver::model::{Cell, Map};

impl Map {
    /// The needs of `cell`, by their variables' names.
    pub fn needs(&self, cell: Cell) -> impl Iterator<Item = (&str, &Need)> {
        let needs = self.effects(cell, 0).into_iter().flat_map(|effects| &effects.needs);
        needs.map(|(name, need)| (name.as_str(), need))
    }

    /// The values that entering `cell` gives to variables.
    pub fn sets(&self, cell: Cell) -> impl Iterator<Item = (&str, u32)> {
        let sets = self.effects(cell, 1).into_iter().flat_map(|effects| &effects.sets);
        sets.map(|(name, &value)| (name.as_str(), value))
    }

    /// What entering `cell` then adds to them.
    pub fn adds(&self, cell: Cell) -> impl Iterator<Item = (&str, i32)> {
        let adds = self.effects(cell, 2).into_iter().flat_map(|effects| &effects.adds);
        adds.map(|(name, &amount)| (name.as_str(), amount))
    }

    /// Those of the tile that gave `cell` its needs, its sets or its adds: `list` 0, 1 or 2.
    fn effects(&self, cell: Cell, list: usize) -> Option<&Effects> {
        let index = self.fixture(cell).effects[list].checked_sub(1)?;
        Some(&self.tile_rules().effects[index as usize].1)
    }
}

/// Such as `at least 2, at most 5`.
impl std::fmt::Display for Need {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let values = self.any_of.iter().map(u32::to_string).collect::<Vec<_>>().join(" or ");
        let parts = [
            self.min.map(|min| format!("at least {min}")),
            self.max.map(|max| format!("at most {max}")),
            Some(values).filter(|values| !values.is_empty()),
        ];
        let words = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        f.write_str(if words.is_empty() { "anything" } else { &words })
    }
}
