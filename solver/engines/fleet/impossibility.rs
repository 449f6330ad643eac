//! Why a fleet has no plan.

use crate::solver::model::{Cell, Fleet};
use crate::solver::search::SolveError;

/// The most agents that an explanation lists.
const LISTED: usize = 8;

/// Why a fleet has no plan. Its `Display` explains it in a sentence. Agents count from 0.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Impossibility {
    /// An agent's start or goal is a fixed wall.
    #[error("the {end} of agent {agent}, at {cell}, is a wall")]
    #[non_exhaustive]
    OnWall { agent: usize, end: &'static str, cell: Cell },
    /// An agent could not reach its goal even alone.
    #[error("agent {agent} cannot get from {start} to {goal}, even alone")]
    #[non_exhaustive]
    CutOff { agent: usize, start: Cell, goal: Cell },
    /// The agents of one connected part of the map cannot all be on their goals at once.
    #[error(
        "agents {} cannot get past each other: every arrangement that they can reach was tried",
        listed(.agents)
    )]
    #[non_exhaustive]
    Deadlock { agents: Vec<usize> },
}

/// Why the planning ended with no plan.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) enum NoPlan {
    Impossible(#[from] Impossibility),
    Error(#[from] SolveError),
}

impl Impossibility {
    pub(super) fn cut_off(fleet: &Fleet, agent: usize) -> Self {
        let ends = fleet.agents()[agent];
        Self::CutOff { agent, start: ends.start, goal: ends.goal }
    }
}

fn listed(agents: &[usize]) -> String {
    let mut names: Vec<_> = agents.iter().take(LISTED).map(usize::to_string).collect();
    if agents.len() > LISTED {
        names.push(format!("{} more", agents.len() - LISTED));
    }
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}
