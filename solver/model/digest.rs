//! All that a map means, as bytes for a hash.

use super::map::{Layout, MapParts, Marks};
use super::{Cell, Fixture, Fixtures, Map, MoveWeights};

/// Hands numbers to a hash, a few thousand bytes at a time.
struct Feed<'a> {
    bytes: Vec<u8>,
    hash: &'a mut dyn FnMut(&[u8]),
}

impl Feed<'_> {
    /// The length goes first, so that no two maps give the same bytes.
    fn list<T, const N: usize>(&mut self, items: &[T], numbers: impl Fn(&T) -> [u32; N]) {
        (self.hash)(&(items.len() as u64).to_le_bytes());
        for items in items.chunks(4096) {
            self.bytes.resize(items.len() * N * 4, 0);
            for (bytes, item) in self.bytes.chunks_exact_mut(N * 4).zip(items) {
                bytes.copy_from_slice(numbers(item).map(u32::to_le_bytes).as_flattened());
            }
            (self.hash)(&self.bytes);
        }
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
        let mut feed = Feed { bytes: Vec::new(), hash };
        let rules = [*corner_rule as u32, *cost_rule as u32, straight, diagonal, stay];
        feed.list(&[*rows, *columns], |&number| [number]);
        feed.list(&rules, |&number| [number]);
        feed.list(costs, |&cost| [cost as u32]);
        feed.list(move_cycle, |moves| [moves.bits().into()]);
        feed.list(starts, cell);
        feed.list(goals, cell);
        feed.list(format!("{tile_rules:?}").as_bytes(), |&byte| [byte.into()]);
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
        feed.list(numbers, |&number| [number]);
        feed.list(kinds, |&Fixture { exits, gives, needs, far_end, kind, effects: [a, b, c] }| {
            let [row, column] = far_end.as_ref().map_or([u32::MAX; 2], cell);
            [exits.bits().into(), gives, needs, row, column, kind, a, b, c]
        });
        for name in key_names {
            feed.list(name.as_bytes(), |&byte| [byte.into()]);
        }
    }
}
