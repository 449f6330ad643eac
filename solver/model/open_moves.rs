//! The moves that each cell allows, as one byte a cell.

use fearless_simd::{Level, dispatch};

use super::{Area, Cell, Map, Move, MoveSet};

/// The move of each bit of a cell's byte.
pub(crate) const DIRECTIONS: [Move; 8] = *Move::ALL.last_chunk().unwrap();

impl Move {
    /// Its bit among [`MoveSet::directions`]. A stay has none.
    #[inline(always)]
    pub(crate) fn direction_bit(self) -> u8 {
        MoveSet::of(&[self]).directions()
    }
}

impl MoveSet {
    /// A bit for each of [`DIRECTIONS`].
    #[inline]
    pub(crate) fn directions(self) -> u8 {
        (self.bits() >> 1) as u8
    }
}

impl Map {
    /// Row by row, the [`DIRECTIONS`] of the cycle that [`Self::enter`] allows from each cell. A
    /// fixed wall has none. They are worked out when first asked for.
    #[inline]
    pub(crate) fn open_moves(&self) -> &[u8] {
        self.parts.open_moves.get_or_init(|| self.open_moves_within(self.grid()))
    }

    /// Those of the cells in `window`, as if it had walls all round.
    pub(crate) fn open_moves_within(&self, window: Area) -> Box<[u8]> {
        dispatch!(Level::new(), _ => work_out(self, window))
    }

    /// Takes them from `before`, which differs from this map only within some small `areas`.
    pub(super) fn mend_open_moves(&self, before: &Self, areas: impl Iterator<Item = Area>) {
        let (grid, mut open) = (self.grid(), Box::<[u8]>::from(before.open_moves()));
        for area in areas {
            // A change reaches the cells beside it, whose moves depend on the cells beside those.
            let [changed, window] = [1, 2].map(|margin| area.grown(margin, grid));
            let fresh = self.open_moves_within(window);
            for (to, from) in changed.rows_within(grid).zip(changed.rows_within(window)) {
                open[to].copy_from_slice(&fresh[from]);
            }
        }
        let _ = self.parts.open_moves.set(open);
    }
}

impl Area {
    /// For each of [`DIRECTIONS`] and then for a stay, what it adds to a cell's place, wrapping.
    #[inline]
    pub(crate) fn offsets(&self) -> [u32; 9] {
        std::array::from_fn(|direction| {
            let (down, right) = DIRECTIONS.get(direction).map_or((0, 0), |step| step.delta());
            (down * self.columns as i32 + right) as u32
        })
    }

    /// Takes every move onto `cell` out of `open`, which has the open moves of this area.
    pub(crate) fn shut(self, open: &mut [u8], cell: Cell) {
        for step in DIRECTIONS {
            let from = cell.after(step.opposite());
            if self.contains(from) {
                open[self.index(from)] &= !step.direction_bit();
            }
        }
    }
}

#[inline(always)]
fn work_out(map: &Map, window: Area) -> Box<[u8]> {
    let (cells, columns, rule) = (window.cell_count(), window.columns as usize, map.corner_rule());
    // All ones on a free cell, with room to look past the first row and the last.
    let mut free = vec![0_u8; cells + 2 * columns + 2];
    for (free, places) in
        free[columns + 1..].chunks_mut(columns).zip(window.rows_within(map.grid()))
    {
        match map.costs() {
            None => free.fill(u8::MAX),
            Some(costs) => free
                .iter_mut()
                .zip(&costs[places])
                .for_each(|(free, cost)| *free = !(cost >> 31) as u8),
        }
    }
    let beside = |step: Move| {
        let (down, right) = step.delta();
        &free[(down + 1) as usize * columns + (right + 1) as usize..][..cells]
    };
    let mut open = vec![0; cells].into_boxed_slice();
    for step in map.travel_moves().iter() {
        let bit = step.direction_bit();
        let [one, other] = rule.sides(step).unwrap_or([step; 2]).map(beside);
        let (here, there) = (beside(Move::Stay), beside(step));
        for (index, open) in open.iter_mut().enumerate() {
            *open |= bit & here[index] & there[index] & rule.lets_pass([one[index], other[index]]);
        }
    }
    let [leftward, rightward] = [-1, 1].map(|right| {
        MoveSet::from_iter(DIRECTIONS.into_iter().filter(|step| step.delta().1 == right))
    });
    for row in open.chunks_exact_mut(columns) {
        row[0] &= !leftward.directions();
        row[columns - 1] &= !rightward.directions();
    }
    if let Some(fixtures) = map.fixtures() {
        for (open, place) in open.iter_mut().zip(window.rows_within(map.grid()).flatten()) {
            *open &= fixtures.at(place).exits.directions();
        }
        for &(_, portal) in &fixtures.portals {
            if map.walled_far_end(portal).is_some() {
                window.shut(&mut open, portal);
            }
        }
    }
    open
}
