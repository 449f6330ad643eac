//! What an engine makes of a maze.

use crate::solver::model::Move;

/// The least cost, and its moves if they were asked for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub cost: u64,
    pub moves: Vec<Move>,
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
