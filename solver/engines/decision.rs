//! What an engine makes of a maze.

use crate::solver::model::Move;
use crate::solver::search::{Meter, Result};

/// The least cost, and its moves if they were asked for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub cost: u64,
    pub moves: Vec<Move>,
    /// The number of each move's action. Empty where all are 0.
    pub actions: Vec<u32>,
    /// Whether it has passed a replay already, in which every move ended where it points.
    pub is_confirmed: bool,
}

impl Found {
    #[inline]
    pub fn new(cost: u64, moves: Vec<Move>) -> Self {
        Self { cost, moves, actions: Vec::new(), is_confirmed: false }
    }

    pub fn push(&mut self, action: u32, direction: Move, meter: &mut Meter) -> Result<()> {
        meter.push(&mut self.moves, direction)?;
        meter.push(&mut self.actions, action)
    }

    pub fn reversed(mut self) -> Self {
        self.moves.reverse();
        self.actions.reverse();
        self
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Decision {
    /// `None` is a proof that there is no route.
    Answered(Option<Found>),
    /// Another engine should try. It took a counted amount of work to find that out.
    Declined,
}

impl From<Option<Option<Found>>> for Decision {
    /// From what a search gives [within](crate::solver::search::Meter::within) a budget.
    #[inline]
    fn from(found: Option<Option<Found>>) -> Self {
        found.map_or(Self::Declined, Self::Answered)
    }
}

impl Decision {
    pub fn answer(self) -> Option<Option<Found>> {
        match self {
            Self::Answered(found) => Some(found),
            Self::Declined => None,
        }
    }
}
