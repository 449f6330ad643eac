//! All that a map means, as bytes for a hash.

use super::map::{Layout, MapParts, Marks};
use super::{Cell, Fixture, Fixtures, Map, MoveWeights};

/// Gives `hash` the `numbers` of each item, a few thousand at a time. The length goes first, so that no
/// two maps give the same bytes.
fn feed<T, const N: usize>(
    hash: &mut dyn FnMut(&[u8]),
    items: &[T],
    numbers: impl Fn(&T) -> [u32; N],
) {
    hash(&(items.len() as u64).to_le_bytes());
    for items in items.chunks(4096) {
        let bytes = Vec::from_iter(items.iter().map(|item| numbers(item).map(u32::to_le_bytes)));
        hash(bytes.as_flattened().as_flattened());
    }
}

impl Map {
    /// Gives `hash` bytes that are the same on every CPU, and differ for maps that differ.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) fn digest(&self, hash: &mut impl FnMut(&[u8])) {
        // Every field is named, so that a new one cannot be forgotten. Those left out are derived.
        let MapParts {
            rows,
            columns,
            layout: Layout { costs, marks: Marks { starts, goals }, fixtures, tile_rules },
            terrain: _,
            move_cycle,
            all_moves: _,
            corner_rule,
            move_weights,
            cost_rule,
            open_moves: _,
            outliers: _,
        } = &*self.parts;
        let MoveWeights { straight, diagonal, stay } = *move_weights;
        let cell = |cell: &Cell| [cell.row, cell.column];
        let rules = [*corner_rule as u32, *cost_rule as u32, straight, diagonal, stay];
        feed(hash, &[*rows, *columns], |&number| [number]);
        feed(hash, &rules, |&number| [number]);
        feed(hash, costs, |&cost| [cost as u32]);
        feed(hash, move_cycle, |moves| [moves.bits().into()]);
        feed(hash, starts, cell);
        feed(hash, goals, cell);
        feed(hash, format!("{tile_rules:?}").as_bytes(), |&byte| [byte.into()]);
        let Some(fixtures) = fixtures else { return };
        let Fixtures {
            numbers,
            kinds,
            key_names,
            portals: _,
            key_cells: _,
            has_exits: _,
            portal_area: _,
        } = &**fixtures;
        feed(hash, numbers, |&number| [number]);
        feed(hash, kinds, |&Fixture { exits, gives, needs, far_end, kind, effects: [a, b, c] }| {
            let [row, column] = far_end.as_ref().map_or([u32::MAX; 2], cell);
            [exits.bits().into(), gives, needs, row, column, kind, a, b, c]
        });
        for name in key_names {
            feed(hash, name.as_bytes(), |&byte| [byte.into()]);
        }
    }
}
