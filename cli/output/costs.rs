//! A field's reply, read by cell.

use mazeway::proto::{self, SolveFieldResponse};
use mazeway::{Area, Cell, Move};

pub struct Costs {
    area: Area,
    field: SolveFieldResponse,
}

impl Costs {
    pub fn new(field: SolveFieldResponse) -> Self {
        Self { area: field.area.unwrap_or_default().into(), field }
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let Area { top, left, columns, .. } = self.area;
        let index = || (cell.row - top) as usize * columns as usize + (cell.column - left) as usize;
        self.area.contains(cell).then(index)
    }

    pub fn at(&self, cell: Cell) -> Option<u64> {
        (*self.field.costs.get(self.index(cell)?)?).try_into().ok()
    }

    pub fn first_move(&self, cell: Cell) -> Option<Move> {
        let number = *self.field.moves.get(self.index(cell)?)?;
        proto::Move::try_from(number).ok()?.try_into().ok()
    }

    pub fn dearest(&self) -> Option<u64> {
        (*self.field.costs.iter().max()?).try_into().ok()
    }
}
