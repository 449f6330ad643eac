//! The lower bound and the proof, by independence detection (Standley, 2010).
//!
//! The agents are split into groups, at first one each, and each group gets its cheapest paths as if
//! it were alone. The sum of their costs is a lower bound. Two groups whose paths collide are merged,
//! which can only raise it. Once none collide, the paths are a cheapest plan.

mod attempt;
mod conflict_search;
mod conflicts;
mod joint_search;
mod space_time;

use std::collections::VecDeque;

use self::attempt::{Attempt, Draft, Finding, Group};
use self::conflict_search::Tree;
use self::conflicts::conflicts_of;
use super::arrivals::Planner;
use super::distances::Distances;
use super::floor::{Floor, Path};
use super::plan::{Deadline, Plan};
use super::timetable::Timetable;
use crate::solver::search::{Meter, Result, SolveError};

/// The work that the first attempt at a group may take. Each further one may take twice as much.
const FIRST_ALLOWANCE: u64 = 1 << 16;

enum Task {
    /// Give an agent its first path.
    Place(usize),
    /// See to the collisions of an agent with other groups.
    Separate(usize),
    /// Make an attempt at the group of this number.
    Solve(usize),
}

pub(super) struct Proof {
    draft: Draft,
    tree: Tree,
    /// A group that has been merged into another is left with no agents.
    groups: Vec<Group>,
    group_of: Vec<usize>,
    /// The sum of the groups' bounds.
    bound: u64,
    /// What is left of this round.
    tasks: VecDeque<Task>,
    /// The most agents that a merger may join. It grows with the rounds, since small groups raise
    /// the bound for the least work.
    largest_group: usize,
}

impl Proof {
    pub fn new(floor: &Floor, plan: &Plan, meter: &mut Meter) -> Result<Self> {
        meter.reserve(plan.paths.iter().map(|path| size_of_val(&path[..]) + 256).sum())?;
        let paths = vec![Path::new(); floor.agents().len()];
        let (timetable, planner) = (Timetable::new(floor, meter)?, Planner::default());
        Ok(Self {
            draft: Draft { paths, timetable, planner },
            tree: Tree::default(),
            groups: Vec::new(),
            group_of: floor.agents().collect(),
            bound: 0,
            tasks: floor.agents().map(Task::Place).collect(),
            largest_group: 1,
        })
    }

    /// Does one task, which may raise the bound of `plan`, or replace its paths with the cheapest.
    pub fn step(
        &mut self,
        plan: &mut Plan,
        distances: &mut Distances,
        deadline: Deadline,
        meter: &mut Meter,
    ) -> Result<()> {
        match self.tasks.pop_front() {
            Some(Task::Place(agent)) => self.place(agent, distances, meter)?,
            Some(Task::Separate(agent)) => self.separate(agent, distances, meter)?,
            Some(Task::Solve(group)) => self.solve(group, plan.cost, distances, deadline, meter)?,
            None => {
                self.begin_round(meter)?;
                if self.tasks.is_empty() {
                    plan.adopt(std::mem::take(&mut self.draft.paths), distances.floor);
                    if plan.cost != self.bound {
                        return Err(SolveError::FailedReplay);
                    }
                }
            }
        }
        plan.lower_bound = plan.lower_bound.max(self.bound);
        Ok(())
    }

    fn begin_round(&mut self, meter: &mut Meter) -> Result<()> {
        self.largest_group =
            (self.largest_group + self.largest_group.div_ceil(4)).min(self.group_of.len());
        for (agent, &group) in self.group_of.iter().enumerate() {
            if self.groups[group].allowance.is_none()
                && !self.draft.conflicts(agent, meter)?.is_empty()
            {
                self.tasks.push_back(Task::Separate(agent));
            }
        }
        let unsolved =
            (0..self.groups.len()).filter(|&group| self.groups[group].allowance.is_some());
        self.tasks.extend(unsolved.map(Task::Solve));
        Ok(())
    }

    fn place(&mut self, agent: usize, distances: &mut Distances, meter: &mut Meter) -> Result<()> {
        let bound = self.draft.place(agent, distances, meter)?;
        self.groups.push(Group { agents: vec![agent], bound, parts: Vec::new(), allowance: None });
        self.bound += bound;
        Ok(())
    }

    fn separate(
        &mut self,
        agent: usize,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<()> {
        let own = self.group_of[agent];
        if self.groups[own].allowance.is_some() {
            return Ok(());
        }
        let conflicts = self.draft.conflicts(agent, meter)?;
        let mergeable = conflicts.iter().map(|conflict| conflict.other).filter(|&other| {
            let group = &self.groups[self.group_of[other]];
            group.allowance.is_none()
                && group.agents.len() + self.groups[own].agents.len() <= self.largest_group
        });
        let Some(other) =
            mergeable.min_by_key(|&other| self.groups[self.group_of[other]].agents.len())
        else {
            return Ok(());
        };
        if !self.dodge(agent, distances, meter)? && !self.dodge(other, distances, meter)? {
            self.merge(own, self.group_of[other]);
            self.tasks.push_front(Task::Solve(own));
        }
        Ok(())
    }

    /// Gives `agent` a path of the same cost with fewer collisions, and none within its group, if
    /// the planner finds one. Returns whether it did.
    fn dodge(
        &mut self,
        agent: usize,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<bool> {
        let Some((path, cost)) = self.draft.find(agent, &[], distances, meter)? else {
            return Ok(false);
        };
        let conflicts = conflicts_of(agent, &path, &self.draft.timetable, meter)?;
        let is_better = cost == distances.floor.cost_of(&self.draft.paths[agent])
            && conflicts.iter().all(|each| self.group_of[each.other] != self.group_of[agent])
            && conflicts.len() < self.draft.conflicts(agent, meter)?.len();
        if is_better {
            self.draft.replace(agent, &path, meter)?;
        }
        Ok(is_better)
    }

    fn merge(&mut self, into: usize, from: usize) {
        let parts = [into, from].map(|group| std::mem::take(&mut self.groups[group]));
        parts[1].agents.iter().for_each(|&agent| self.group_of[agent] = into);
        self.groups[into] = Group {
            agents: [&parts[0].agents[..], &parts[1].agents].concat(),
            bound: parts[0].bound + parts[1].bound,
            parts: parts.into(),
            allowance: Some(FIRST_ALLOWANCE),
        };
    }

    fn solve(
        &mut self,
        number: usize,
        plan_cost: u64,
        distances: &mut Distances,
        deadline: Deadline,
        meter: &mut Meter,
    ) -> Result<()> {
        let group = &self.groups[number];
        let (allowance, others) = (group.allowance.unwrap_or(0), self.bound - group.bound);
        let attempt = |meter: &Meter| Attempt {
            group,
            enough: plan_cost - others,
            last_work: meter.work().saturating_add(allowance),
            deadline,
        };
        let (mut bound, draft, tree) = (group.bound, &mut self.draft, &mut self.tree);
        let mut finding = conflict_search::search(&attempt(meter), draft, tree, distances, meter)?;
        if let Finding::AtLeast(proven) = finding
            && proven < plan_cost - others
            && joint_search::suits(group.agents.len(), distances.floor)
        {
            bound = bound.max(proven);
            finding = distances.scoped(meter, |distances, meter| {
                joint_search::search(&attempt(meter), distances, meter)
            })?;
        }
        let group = &mut self.groups[number];
        match finding {
            Finding::AtLeast(proven) => {
                (group.bound, group.allowance) =
                    (bound.max(proven), Some(allowance.saturating_mul(2)));
            }
            Finding::Cheapest(paths) => {
                for (&agent, path) in group.agents.iter().zip(&paths) {
                    self.draft.replace(agent, path, meter)?;
                }
                (group.bound, group.allowance) =
                    (paths.iter().map(|path| distances.floor.cost_of(path)).sum(), None);
            }
        }
        self.bound = others + group.bound;
        Ok(())
    }
}
