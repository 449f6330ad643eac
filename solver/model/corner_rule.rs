//! Which diagonal moves the corner of a wall forbids.

use std::ops::{BitAnd, BitOr};

use super::{Move, MoveSet};

/// Whether a diagonal move may brush past a fixed wall.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum CornerRule {
    /// Only the cell that the move ends on counts.
    #[default]
    Cut,
    /// Both cells beside the move must be free of fixed walls too.
    AvoidFixedWalls,
    /// At least one of the two cells beside the move must be free of fixed walls too.
    NoSqueeze,
}

impl CornerRule {
    /// The moves that this rule restricts.
    #[inline]
    pub(crate) fn restricted(self) -> MoveSet {
        match self {
            Self::Cut => MoveSet::default(),
            Self::AvoidFixedWalls | Self::NoSqueeze => MoveSet::DIAGONAL,
        }
    }

    /// Whether a restricted move may be made, given whether each of its [sides](Self::sides) is
    /// free. It works on a word of cells as on one.
    #[inline(always)]
    pub(crate) fn lets_pass<T: BitAnd<Output = T> + BitOr<Output = T>>(
        self,
        [one, other]: [T; 2],
    ) -> T {
        if self == Self::NoSqueeze { one | other } else { one & other }
    }

    /// The moves that lead from where `step` begins to the cells beside it, if this rule restricts it.
    #[inline]
    pub(crate) fn sides(self, step: Move) -> Option<[Move; 2]> {
        let (down, right) = step.delta();
        self.restricted().contains(step).then_some([
            if down < 0 { Move::Up } else { Move::Down },
            if right < 0 { Move::Left } else { Move::Right },
        ])
    }
}
