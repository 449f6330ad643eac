//! Fleets and their plans, between messages and the model.

use super::{self as wire, FleetStatus};
use crate::solver::{Agent, FleetOutcome};

impl From<Agent> for wire::Agent {
    fn from(agent: Agent) -> Self {
        Self { start: Some(agent.start.into()), goal: Some(agent.goal.into()) }
    }
}

impl wire::SolveFleetRequest {
    /// A request for a plan for `agents` on `map`.
    pub fn new(map: wire::Maze, agents: impl IntoIterator<Item = Agent>) -> Self {
        let agents = agents.into_iter().map(Into::into).collect();
        Self { maze: Some(map), agents, ..Self::default() }
    }
}

impl From<&FleetOutcome> for wire::SolveFleetResponse {
    fn from(outcome: &FleetOutcome) -> Self {
        match outcome {
            FleetOutcome::Planned(plan) => Self {
                status: if plan.is_optimal() {
                    FleetStatus::Optimal
                } else {
                    FleetStatus::Feasible
                }
                .into(),
                cost: Some(plan.cost()),
                lower_bound: Some(plan.lower_bound()),
                makespan: Some(plan.makespan() as u32),
                routes: plan.routes().iter().map(Into::into).collect(),
                ..Self::default()
            },
            FleetOutcome::Impossible(why) => Self {
                status: FleetStatus::Impossible.into(),
                explanation: why.to_string(),
                ..Self::default()
            },
        }
    }
}

/// An error names the field at fault.
#[cfg(feature = "server")]
pub(crate) fn fleet_from_wire(
    map: crate::MazeBuilder,
    agents: Vec<wire::Agent>,
    improve_for: Option<prost_types::Duration>,
) -> Result<crate::Fleet, wire::Error> {
    let agent = |(index, wire::Agent { start, goal })| {
        let end = |name: &str, cell: Option<wire::Cell>| match cell {
            Some(cell) => super::maze_from_wire::cell(cell, format_args!("agents[{index}].{name}")),
            None => {
                Err(wire::Error::bad_field(format_args!("agents[{index}].{name}: is required")))
            }
        };
        Ok(Agent::new(end("start", start)?, end("goal", goal)?))
    };
    let agents: Result<Vec<_>, wire::Error> = agents.into_iter().enumerate().map(agent).collect();
    let fleet = agents.and_then(|agents| Ok(map.build_fleet(agents)?));
    let fleet = fleet.map_err(|error| error.beside_maze(&["agents"]))?;
    match improve_for.map(TryInto::try_into) {
        None => Ok(fleet),
        Some(Ok(time)) => Ok(fleet.improve_for(time)),
        Some(Err(_)) => {
            Err(wire::Error::new(wire::Reason::BadMaze, "improve_for: must not be negative"))
        }
    }
}
