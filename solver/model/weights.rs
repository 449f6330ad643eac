//! What each kind of move pays.

use super::{Move, MoveSet};

/// Which cells a move pays for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum CostRule {
    /// The cell that it enters.
    #[default]
    EnteredCell,
    /// The cell that it leaves and the cell that it enters, so a stay pays for its cell twice.
    BothCells,
}

impl CostRule {
    #[inline]
    pub(crate) fn cells_paid(self) -> u32 {
        1 + u32::from(self == Self::BothCells)
    }
}

/// A move pays its weight times the cost of the cell that it enters. By default each weight is 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MoveWeights {
    /// For up, down, left and right.
    pub straight: u32,
    /// For the four diagonal moves.
    pub diagonal: u32,
    /// For staying put.
    pub stay: u32,
}

impl MoveWeights {
    /// A diagonal move is √2 times a straight one, within 4×10⁻¹⁰. A stay pays as a straight move.
    pub const TRUE_DIAGONALS: Self = Self::new(33_461, 47_321, 33_461);

    /// Any of them may be 0.
    pub const fn new(straight: u32, diagonal: u32, stay: u32) -> Self {
        Self { straight, diagonal, stay }
    }

    /// The weight of `step`.
    #[inline]
    pub fn of(self, step: Move) -> u32 {
        // With no branch, since a route's next move is hard to predict.
        const KINDS: [usize; 9] = [0, 1, 1, 1, 1, 2, 2, 2, 2];
        [self.stay, self.straight, self.diagonal][KINDS[step as usize]]
    }

    #[inline]
    pub(crate) fn times(self, factor: u32) -> Self {
        let [straight, diagonal, stay] =
            [self.straight, self.diagonal, self.stay].map(|weight| weight.saturating_mul(factor));
        Self { straight, diagonal, stay }
    }

    /// The least and the greatest weight among `moves`.
    #[inline]
    pub(crate) fn range(self, moves: MoveSet) -> (u32, u32) {
        let kinds = [
            (MoveSet::STRAIGHT, self.straight),
            (MoveSet::DIAGONAL, self.diagonal),
            (MoveSet::of(&[Move::Stay]), self.stay),
        ];
        let used = kinds.into_iter().filter(|kind| !kind.0.intersection(moves).is_empty());
        used.fold((u32::MAX, 0), |(least, most), (_, weight)| (least.min(weight), most.max(weight)))
    }
}

impl Default for MoveWeights {
    fn default() -> Self {
        Self::new(1, 1, 1)
    }
}
