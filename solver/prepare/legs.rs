//! The moves for which an arc stands, unless it is a shortcut.

use crate::solver::model::{DIRECTIONS, Move};

/// Two straight lines, one after the other. They fit where a shortcut keeps its node.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Legs(pub [(Move, u32); 2]);

/// No node has this bit.
const MARK: u32 = 1 << 31;

impl Legs {
    pub(super) const LONGEST: u32 = (1 << 12) - 1;

    pub(super) fn to_via(self) -> u32 {
        let bits = |(step, count): (Move, u32)| count << 3 | step.direction_bit().trailing_zeros();
        MARK | bits(self.0[0]) << 15 | bits(self.0[1])
    }

    /// `None` where `via` is a node.
    #[inline(always)]
    pub fn from_via(via: u32) -> Option<Self> {
        let leg = |bits: u32| (DIRECTIONS[bits as usize % 8], bits >> 3 & Self::LONGEST);
        (via & MARK != 0).then(|| Self([leg(via >> 15), leg(via)]))
    }

    /// The same way, walked backward.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]].map(|(step, count)| (step.opposite(), count)))
    }
}
