//! What stands on a cell beside its cost: one-way exits, keys, doors, portals, and rules for walkers.

use super::{Area, Cell, MoveSet};

/// A set of keys: a bit for each of [`Fixtures::key_names`].
pub(crate) type Keys = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fixture {
    pub exits: MoveSet,
    pub gives: Keys,
    pub needs: Keys,
    pub far_end: Option<Cell>,
    /// 0 is `plain`.
    pub kind: u32,
    /// Whose `needs`, `sets` and `adds` it has: 0 for none, or an index from 1 into
    /// [`TileRules::effects`](super::TileRules::effects).
    pub effects: [u32; 3],
}

impl Fixture {
    /// An ordinary cell's.
    pub const NONE: Self = Self {
        exits: MoveSet::ALL_NINE,
        gives: 0,
        needs: 0,
        far_end: None,
        kind: 0,
        effects: [0; 3],
    };
}

/// The fixtures of a map that has some.
#[derive(Debug, Clone)]
pub(crate) struct Fixtures {
    /// Row by row, an index into `kinds`.
    pub numbers: Vec<u32>,
    /// Each fixture once. The first is [`Fixture::NONE`].
    pub kinds: Vec<Fixture>,
    pub key_names: Vec<String>,
    /// The far end and the cell of every portal that is no fixed wall, in order.
    pub portals: Vec<(Cell, Cell)>,
    /// The smallest rectangle around those portals.
    pub portal_area: Option<Area>,
    /// The cells that give or need keys, in order.
    pub key_cells: Vec<Cell>,
    pub has_exits: bool,
}

impl Fixtures {
    /// That of the cell at `place`, row by row.
    #[inline(always)]
    pub fn at(&self, place: usize) -> &Fixture {
        &self.kinds[self.numbers[place] as usize]
    }

    pub fn names(&self, keys: Keys) -> impl Iterator<Item = &str> {
        let names = self.key_names.iter().enumerate();
        names.filter(move |(bit, _)| keys >> bit & 1 == 1).map(|(_, name)| name.as_str())
    }

    /// The portals that lead to `far_end`.
    pub fn portals_to(&self, far_end: Cell) -> impl Iterator<Item = Cell> {
        let from = &self.portals[self.portals.partition_point(|portal| portal.0 < far_end)..];
        from.iter().take_while(move |portal| portal.0 == far_end).map(|portal| portal.1)
    }

    pub fn bytes(&self) -> usize {
        let Self { numbers, kinds, key_names, portals, key_cells, has_exits: _, portal_area: _ } =
            self;
        let names: usize = key_names.iter().map(|name| size_of::<String>() + name.len()).sum();
        size_of::<Self>()
            + heap_bytes(numbers)
            + heap_bytes(kinds)
            + heap_bytes(portals)
            + heap_bytes(key_cells)
            + names
    }
}

pub(super) fn heap_bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
