//! What a search for a group's cheapest paths is given, and what it finds.

use super::conflicts::{Conflict, Constraint, conflicts_of};
use super::space_time;
use crate::solver::engines::fleet::arrivals::Planner;
use crate::solver::engines::fleet::distances::Distances;
use crate::solver::engines::fleet::floor::Path;
use crate::solver::engines::fleet::plan::Deadline;
use crate::solver::engines::fleet::timetable::Timetable;
use crate::solver::search::{Meter, Result, SolveError};

#[derive(Default)]
pub(super) struct Group {
    pub agents: Vec<usize>,
    /// The least that they can pay. Once the group is solved, their paths pay just that.
    pub bound: u64,
    /// The groups that it was merged from, whose agents follow each other in `agents`.
    pub parts: Vec<Group>,
    /// The work that the next attempt may take. `None` once it is solved.
    pub allowance: Option<u64>,
}

impl Group {
    /// The least that the group pays if its agents, in order, pay at least `costs`.
    pub fn bound_given(&self, costs: &[u64]) -> u64 {
        let sum = match &self.parts[..] {
            [first, second] => {
                let costs = costs.split_at(first.agents.len());
                first.bound_given(costs.0) + second.bound_given(costs.1)
            }
            _ => costs.iter().sum(),
        };
        sum.max(self.bound)
    }
}

/// One attempt at a group.
pub(super) struct Attempt<'a> {
    pub group: &'a Group,
    /// A bound so high would prove the plan in hand cheapest.
    pub enough: u64,
    pub last_work: u64,
    pub deadline: Deadline,
}

impl Attempt<'_> {
    pub fn is_over(&self, meter: &Meter) -> bool {
        meter.work() > self.last_work || self.deadline.has_passed()
    }
}

pub(super) enum Finding {
    /// A path for each agent of the group, in order.
    Cheapest(Vec<Path>),
    AtLeast(u64),
}

/// The paths that the agents have for now, which may collide.
pub(super) struct Draft {
    pub paths: Vec<Path>,
    pub timetable: Timetable,
    pub planner: Planner,
}

impl Draft {
    /// A cheapest path under `constraints`, with few collisions, and its cost.
    pub fn find(
        &mut self,
        agent: usize,
        constraints: &[Constraint],
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<Option<(Path, u64)>> {
        space_time::find(&mut self.planner, agent, constraints, &self.timetable, distances, meter)
    }

    /// Gives `agent` a cheapest path under no constraints, and returns its cost.
    pub fn place(
        &mut self,
        agent: usize,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<u64> {
        let (path, cost) =
            self.find(agent, &[], distances, meter)?.ok_or(SolveError::FailedReplay)?;
        self.replace(agent, &path, meter).map(|()| cost)
    }

    pub fn replace(&mut self, agent: usize, path: &[u32], meter: &mut Meter) -> Result<()> {
        if self.paths[agent] != path {
            self.timetable.remove(agent, &self.paths[agent]);
            path.clone_into(&mut self.paths[agent]);
            self.timetable.add(agent, path, meter)?;
        }
        Ok(())
    }

    pub fn conflicts(&self, agent: usize, meter: &mut Meter) -> Result<Vec<Conflict>> {
        conflicts_of(agent, &self.paths[agent], &self.timetable, meter)
    }
}
