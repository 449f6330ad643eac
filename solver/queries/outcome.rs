//! What solving a maze finds.

use crate::solver::model::{Cell, Move};

/// The exact answer to a maze.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// No route is cheaper than `cost`.
    #[non_exhaustive]
    Solved {
        /// The sum of what the moves pay.
        cost: u64,
        /// One route of that cost, if it was asked for.
        route: Option<Route>,
    },
    /// It is proven that no route exists.
    NoRoute(NoRouteReason),
}

impl Outcome {
    /// The least cost, or `None` where there is no route.
    pub fn cost(&self) -> Option<u64> {
        match self {
            Self::Solved { cost, .. } => Some(*cost),
            Self::NoRoute(_) => None,
        }
    }

    /// A cheapest route, if one exists and was asked for.
    pub fn route(&self) -> Option<&Route> {
        match self {
            Self::Solved { route, .. } => route.as_ref(),
            Self::NoRoute(_) => None,
        }
    }
}

/// Why there is no route. Where several apply, the first is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoRouteReason {
    /// The start is a fixed wall, or under a moving wall at the start tick, or has no room for the body.
    StartBlocked,
    /// Every goal is a fixed wall.
    GoalBlocked,
    /// No legal moves lead to a goal.
    Unreachable,
}

/// Legal moves from the start to a goal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub(super) start: Cell,
    pub(super) moves: Vec<Move>,
    pub(super) actions: Vec<u32>,
    /// The cells that do not follow from their moves, by the move's index. Storing every cell
    /// would take nine times the memory.
    pub(super) landings: Vec<(usize, Cell)>,
}

impl Route {
    /// The directions of the moves, in order. Empty where the start is a goal.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// For each move, the number of its action among the [walker's](crate::Walker::action). Empty
    /// where the walker has no actions of its own.
    pub fn actions(&self) -> &[u32] {
        &self.actions
    }

    /// The start, then the cell on which each move ends: for a portal, its far end.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let mut landings = self.landings.iter().peekable();
        let ends = self.moves.iter().enumerate().scan(self.start, move |cell, (index, &step)| {
            let landing = landings.next_if(|landing| landing.0 == index);
            *cell = landing.map_or(cell.after(step), |landing| landing.1);
            Some(*cell)
        });
        std::iter::once(self.start).chain(ends)
    }
}
