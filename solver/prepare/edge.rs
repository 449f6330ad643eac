//! An edge of the subgoal graph.

/// The way to a corner, as its number of moves along spines and along ribs.
#[derive(Clone, Copy)]
pub(in crate::solver) struct SubgoalEdge {
    pub to: u32,
    legs: [u16; 2],
}

impl SubgoalEdge {
    #[inline(always)]
    pub fn new(to: u32, along: u32, aside: u32) -> Self {
        Self { to, legs: [along as u16, aside as u16] }
    }

    /// `prices` are those of a move along a spine, and along a rib.
    #[inline(always)]
    pub fn cost(self, prices: [u64; 2]) -> u64 {
        u64::from(self.legs[0]) * prices[0] + u64::from(self.legs[1]) * prices[1]
    }

    pub(super) fn move_count(self) -> usize {
        usize::from(self.legs[0]) + usize::from(self.legs[1])
    }

    /// `None` if the two are too long to count as one.
    pub(super) fn followed_by(self, next: Self) -> Option<Self> {
        let [along, aside] = [0, 1].map(|leg| self.legs[leg].checked_add(next.legs[leg]));
        Some(Self { to: next.to, legs: [along?, aside?] })
    }

    /// The way back to the corner that it comes `from`.
    pub(super) fn back_to(self, from: u32) -> Self {
        Self { to: from, ..self }
    }
}
