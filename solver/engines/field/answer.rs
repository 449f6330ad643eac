//! A cost field, as callers get it.

use crate::solver::model::{Area, Cell, Move};
use crate::solver::search::{Meter, SolveError, UNREACHED, crop};

/// The least cost for every cell that has one. See [`FieldDirection`](crate::FieldDirection).
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Field {
    pub(super) area: Option<Area>,
    /// Row by row within the area.
    pub(super) costs: Vec<u64>,
    /// The same, or empty.
    pub(super) moves: Vec<Option<Move>>,
}

impl Field {
    /// The smallest rectangle that holds every cell with an entry, if any has one.
    pub fn area(&self) -> Option<Area> {
        self.area
    }

    /// The entry of `cell`. `None` where there is no route, or none within the query's `max_cost`.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<u64> {
        Some(self.costs[self.index(cell)?]).filter(|&cost| cost != UNREACHED)
    }

    /// The first move of a cheapest route from `cell`, which on a goal is a stay. Following them
    /// always arrives. Only a field to the goals has moves, and only if routes were asked for.
    #[inline]
    pub fn first_move(&self, cell: Cell) -> Option<Move> {
        *self.moves.get(self.index(cell)?)?
    }

    /// The entries of the cells of [`Self::area`], row by row.
    pub fn costs(&self) -> impl ExactSizeIterator<Item = Option<u64>> {
        self.costs.iter().map(|&cost| (cost != UNREACHED).then_some(cost))
    }

    /// Their first moves, or nothing where the field has none.
    pub fn moves(&self) -> &[Option<Move>] {
        &self.moves
    }

    #[inline]
    fn index(&self, cell: Cell) -> Option<usize> {
        self.area.filter(|area| area.contains(cell)).map(|area| area.index(cell))
    }

    /// The same entries, within the smallest rectangle.
    pub(super) fn trimmed(self, meter: &mut Meter) -> Result<Field, SolveError> {
        let Some(whole) = self.area else { return Ok(self) };
        let has_entry = |&cost: &u64| cost != UNREACHED;
        let (Some(first), Some(last)) =
            (self.costs.iter().position(has_entry), self.costs.iter().rposition(has_entry))
        else {
            return Ok(Self::default());
        };
        let columns = whole.columns as usize;
        let (top, bottom, mut left, mut right) = (first / columns, last / columns + 1, columns, 0);
        for row in self.costs[top * columns..bottom * columns].chunks_exact(columns) {
            left = row[..left].iter().position(has_entry).unwrap_or(left);
            right += row[right..].iter().rposition(has_entry).map_or(0, |more| more + 1);
        }
        let (rows, columns) = ((bottom - top) as u32, (right - left) as u32);
        let area = Area::new(whole.top + top as u32, whole.left + left as u32, rows, columns);
        if area == whole {
            return Ok(self);
        }
        let moves =
            if self.moves.is_empty() { Vec::new() } else { crop(&self.moves, whole, area, meter)? };
        Ok(Self { area: Some(area), costs: crop(&self.costs, whole, area, meter)?, moves })
    }
}
