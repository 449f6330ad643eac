//! Cheaper plans, by large neighbourhood search (Li and others, 2021).
//!
//! Each step takes a few agents out of the plan, and plans them again one after another among all
//! the rest. The new paths are kept unless they cost more. Ways to choose the agents are tried in
//! proportion to what they have lately gained for their work.

use fastrand::Rng;

use super::arrivals::Planner;
use super::distances::Distances;
use super::floor::{Floor, Path};
use super::neighbourhoods::{Kind, Neighbourhood};
use super::plan::Plan;
use super::safe_intervals;
use super::timetable::Timetable;
use crate::solver::search::{Meter, Result};

const KINDS: [Kind; 3] = [Kind::Trespassers, Kind::Blockers, Kind::Passers];
const SIZES: [usize; 4] = [2, 4, 8, 16];
/// How much of a tactic's record is left after each further use.
const MEMORY: f64 = 0.98;

/// A kind and a size of neighbourhood, and its record.
struct Tactic {
    kind: Kind,
    size: usize,
    gain: f64,
    work: f64,
}

pub(super) struct Improvement {
    timetable: Timetable,
    planner: Planner,
    /// For each agent, what it would pay alone, and what it pays beyond that.
    distances: Vec<u64>,
    delays: Vec<u64>,
    tactics: Vec<Tactic>,
}

impl Improvement {
    pub fn new(
        floor: &Floor,
        plan: &Plan,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<Self> {
        let tactics = KINDS
            .iter()
            .flat_map(|&kind| SIZES.map(|size| Tactic { kind, size, gain: 0.0, work: 0.0 }));
        let mut this = Self {
            timetable: Timetable::new(floor, meter)?,
            planner: Planner::default(),
            distances: Vec::new(),
            delays: Vec::new(),
            tactics: tactics.collect(),
        };
        for (agent, path) in plan.paths.iter().enumerate() {
            let distance = distances.get(agent, floor.start(agent), meter)?.unwrap_or(0);
            this.timetable.add(agent, path, meter)?;
            this.distances.push(distance);
            this.delays.push(floor.cost_of(path) - distance);
        }
        Ok(this)
    }

    /// Plans one neighbourhood again. After an error, `plan` still holds, but `self` is of no more use.
    pub fn step(
        &mut self,
        plan: &mut Plan,
        distances: &mut Distances,
        rng: &mut Rng,
        meter: &mut Meter,
    ) -> Result<()> {
        let (began, cost) = (meter.work(), plan.cost);
        meter.spend(16 + self.delays.len() / 8)?;
        let tactic = self.choose_tactic(rng);
        let Tactic { kind, size, .. } = self.tactics[tactic];
        let leader = draw(self.delays.iter().map(|&delay| delay as f64), rng);
        let (paths, timetable) = (&plan.paths, &self.timetable);
        let mut neighbourhood = Neighbourhood { agents: vec![leader], size, paths, timetable };
        neighbourhood.gather(kind, distances, rng, meter)?;
        let mut agents = neighbourhood.agents;
        // Half of the time the leader is sure to go first.
        let fixed = usize::from(rng.bool());
        rng.shuffle(&mut agents[fixed..]);
        self.replan(&agents, plan, distances, meter)?;

        let tactic = &mut self.tactics[tactic];
        tactic.gain = tactic.gain * MEMORY + (cost - plan.cost) as f64;
        tactic.work = tactic.work * MEMORY + (meter.work() - began) as f64;
        Ok(())
    }

    fn choose_tactic(&self, rng: &mut Rng) -> usize {
        // Now and then any, since what failed early may do well later.
        if rng.u32(..10) == 0 {
            return rng.usize(..self.tactics.len());
        }
        draw(self.tactics.iter().map(|tactic| (tactic.gain + 1.0) / (tactic.work + 1.0)), rng)
    }

    /// Plans `agents` in order, and keeps their new paths unless those cost more than the old.
    fn replan(
        &mut self,
        agents: &[usize],
        plan: &mut Plan,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<()> {
        agents.iter().for_each(|&agent| self.timetable.remove(agent, &plan.paths[agent]));
        let mut slack: u64 = agents.iter().map(|&agent| self.delays[agent]).sum();
        let mut found: Vec<(usize, Path, u64)> = Vec::new();
        for &agent in agents {
            let budget = self.distances[agent] + slack;
            let (planner, timetable) = (&mut self.planner, &self.timetable);
            let best = safe_intervals::find(planner, agent, budget, timetable, distances, meter)?;
            let Some((path, cost)) = best else { break };
            self.timetable.add(agent, &path, meter)?;
            slack = budget - cost;
            found.push((agent, path, cost - self.distances[agent]));
        }
        if found.len() < agents.len() {
            found.iter().for_each(|(agent, path, _)| self.timetable.remove(*agent, path));
            return agents
                .iter()
                .try_for_each(|&agent| self.timetable.add(agent, &plan.paths[agent], meter));
        }
        plan.cost -= slack;
        for (agent, path, delay) in found {
            (plan.paths[agent], self.delays[agent]) = (path, delay);
        }
        Ok(())
    }
}

/// The place of one of `weights`, each as likely as it is great.
fn draw(mut weights: impl Iterator<Item = f64> + Clone, rng: &mut Rng) -> usize {
    let mut left = rng.f64() * weights.clone().sum::<f64>();
    let drawn = weights.position(|weight| {
        left -= weight;
        left < 0.0
    });
    drawn.unwrap_or(0)
}
