//! What an arc stands for: some moves, or two other arcs.

use crate::solver::model::{DIRECTIONS, Move};

/// Two straight lines, one after the other.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Legs(pub [(Move, u32); 2]);

impl Legs {
    /// With the `prices` of a move of each.
    #[inline(always)]
    pub fn cost(self, prices: [u64; 2]) -> u64 {
        u64::from(self.0[0].1) * prices[0] + u64::from(self.0[1].1) * prices[1]
    }

    pub(super) const LONGEST: u32 = (1 << 12) - 1;

    /// The same way, walked backward.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self([self.0[1], self.0[0]].map(|(step, count)| (step.opposite(), count)))
    }
}

/// A few moves: three bits for each, the first lowest, and a set bit above them. A shortcut that holds
/// its moves spares a route most of its unpacking.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Steps(u32);

fn bits(step: Move) -> u32 {
    step.direction_bit().trailing_zeros()
}

impl Steps {
    pub const MOST: usize = 9;

    pub(super) fn of(steps: impl DoubleEndedIterator<Item = Move>) -> Self {
        Self(steps.rfold(1, |later, step| later << 3 | bits(step)))
    }

    /// The moves, with others after them, and how many they are.
    #[inline(always)]
    pub fn padded(self) -> ([Move; Self::MOST], usize) {
        let step = |index: usize| DIRECTIONS[(self.0 >> (3 * index)) as usize % 8];
        (std::array::from_fn(step), self.0.ilog2() as usize / 3)
    }

    fn moves(self) -> impl DoubleEndedIterator<Item = Move> {
        let (moves, count) = self.padded();
        moves.into_iter().take(count)
    }
}

/// Moves are those that lead away from the arc's owner.
#[derive(Clone, Copy)]
pub(in crate::solver) enum Via {
    /// The arc is a shortcut, and both of its halves are arcs of this node.
    Node(u32),
    Legs(Legs),
    Steps(Steps),
}

impl Via {
    pub(super) fn pack(self) -> u32 {
        let leg = |(step, count): (Move, u32)| count << 3 | bits(step);
        match self {
            Self::Node(node) => node,
            Self::Legs(Legs([first, second])) => 1 << 30 | leg(first) << 15 | leg(second),
            Self::Steps(Steps(steps)) => 2 << 30 | steps,
        }
    }

    #[inline(always)]
    pub fn unpack(word: u32) -> Self {
        let leg = |bits: u32| (DIRECTIONS[bits as usize % 8], bits >> 3 & Legs::LONGEST);
        match word >> 30 {
            0 => Self::Node(word),
            1 => Self::Legs(Legs([leg(word >> 15), leg(word)])),
            _ => Self::Steps(Steps(word % (1 << 30))),
        }
    }

    /// That of the same arc, as its other end would own it.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        match self {
            Self::Node(_) => self,
            Self::Legs(legs) => Self::Legs(legs.reversed()),
            Self::Steps(steps) => Self::Steps(Steps::of(steps.moves().rev().map(Move::opposite))),
        }
    }

    /// That of a shortcut through `node`, whose arcs lead `back` to its owner and `on` to its other end.
    pub(super) fn through(node: u32, back: Self, on: Self) -> Self {
        match (back.reversed(), on) {
            (Self::Steps(first), Self::Steps(second))
                if first.padded().1 + second.padded().1 <= Steps::MOST =>
            {
                Self::Steps(Steps::of(first.moves().chain(second.moves())))
            }
            _ => Self::Node(node),
        }
    }
}
