//! Numbers some of a grid's cells, square by square, so that neighbours get close numbers.
//!
//! A search on a large graph spends most of its time waiting for memory. In this order, what it
//! needs next often came with what it needed last.

use crate::solver::model::{Area, Cell, set_bits};
use crate::solver::search::{Meter, Result};

/// Of a square, whose cells fill one word.
const SIDE: u32 = 8;

pub(in crate::solver) struct Numbering {
    squares_across: u32,
    /// A bit for each member in a square, and how many come before it.
    squares: Vec<(u64, u32)>,
}

impl Numbering {
    pub fn empty(grid: Area, meter: &mut Meter) -> Result<Self> {
        let squares_across = grid.columns.div_ceil(SIDE);
        let count = squares_across as usize * grid.rows.div_ceil(SIDE) as usize;
        Ok(Self { squares_across, squares: meter.filled((0, 0), count)? })
    }

    /// The square of a cell of the grid, and its bit.
    #[inline(always)]
    fn place(&self, Cell { row, column }: Cell) -> (usize, u64) {
        let square = row / SIDE * self.squares_across + column / SIDE;
        (square as usize, 1 << (row % SIDE * SIDE + column % SIDE))
    }

    #[inline]
    pub fn insert(&mut self, cell: Cell) {
        let (square, bit) = self.place(cell);
        self.squares[square].0 |= bit;
    }

    /// Gives the members their numbers, and returns them in that order.
    pub fn finish(&mut self, meter: &mut Meter) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for (square, (members, before)) in (0..).zip(&mut self.squares) {
            *before = cells.len() as u32;
            meter.make_room(&mut cells, members.count_ones() as usize)?;
            let (top, left) =
                (square / self.squares_across * SIDE, square % self.squares_across * SIDE);
            let cell = |bit| Cell::new(top + bit / SIDE, left + bit % SIDE);
            cells.extend(set_bits(*members).map(cell));
        }
        Ok(cells)
    }

    /// `None` for a cell of the grid that is no member.
    #[inline(always)]
    pub fn number(&self, cell: Cell) -> Option<u32> {
        let (square, bit) = self.place(cell);
        let (members, before) = self.squares[square];
        (members & bit != 0).then(|| before + (members & (bit - 1)).count_ones())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.squares[..])
    }
}
