//! Whether the walker or the walls move first.

use super::{Move, MoveSet};

/// How the walker meets moving walls.
///
/// Under every order, a move made at tick `t` may not end on a cell that is covered at `t + 1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TurnOrder {
    /// The walker moves, then the walls: the cell must also be free at `t`.
    WalkerFirst,
    /// Both move at once. The walker may follow a wall, but not pass through one head-on.
    Simultaneous,
    /// Both move at once, and may pass through each other.
    SimultaneousAllowSwap,
}

impl TurnOrder {
    /// The moves that may not end where a wall stands now, when that wall is about to `drift`.
    #[inline]
    pub(crate) fn barred_by(self, drift: Move) -> MoveSet {
        match self {
            Self::WalkerFirst => MoveSet::ALL_NINE,
            Self::Simultaneous if drift != Move::Stay => MoveSet::default().with(drift.opposite()),
            Self::Simultaneous | Self::SimultaneousAllowSwap => MoveSet::default(),
        }
    }

    /// The moves that one wall may bar and another not, depending on their drifts.
    #[inline]
    pub(crate) fn barred_selectively(self) -> MoveSet {
        match self {
            Self::Simultaneous => MoveSet::EIGHT,
            Self::WalkerFirst | Self::SimultaneousAllowSwap => MoveSet::default(),
        }
    }
}
