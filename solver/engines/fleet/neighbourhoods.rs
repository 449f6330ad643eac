//! Which agents to plan again together.

use fastrand::Rng;

use super::distances::Distances;
use super::floor::{Path, Vertex};
use super::timetable::Timetable;
use crate::solver::search::{Meter, Result};

/// How many walks may look for agents in the way.
const WALKS: usize = 8;

/// A way to find companions for a delayed agent, the leader.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Those that cross its goal last, and keep it from resting there.
    Trespassers,
    /// Those that it would hit on a cheapest way from some point of its path.
    Blockers,
    /// Those that pass some point of its path at about the same time.
    Passers,
}

pub(super) struct Neighbourhood<'a> {
    /// The leader is the first.
    pub agents: Vec<usize>,
    pub size: usize,
    pub paths: &'a [Path],
    pub timetable: &'a Timetable,
}

impl Neighbourhood<'_> {
    /// Adds agents of one `kind`, as far as there is room.
    pub fn gather(
        &mut self,
        kind: Kind,
        distances: &mut Distances,
        rng: &mut Rng,
        meter: &mut Meter,
    ) -> Result<()> {
        let leader = self.agents[0];
        let path = &self.paths[leader];
        match kind {
            Kind::Trespassers => {
                let visits = self.timetable.at(distances.floor.goal(leader));
                visits.iter().rev().for_each(|visit| self.add(visit.agent as usize));
            }
            Kind::Blockers => {
                for walk in 0..WALKS {
                    // Later walks also find those that are in the way of the companions.
                    let walker = self.agents[rng.usize(..self.agents.len().min(walk + 1))];
                    let tick = rng.usize(..self.paths[walker].len());
                    self.walk(walker, if rng.bool() { 0 } else { tick }, distances, rng, meter)?;
                }
            }
            Kind::Passers => {
                let tick = rng.usize(..path.len());
                self.add_passers(path[tick], tick as u32, distances, rng);
            }
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.agents.len() >= self.size
    }

    fn add(&mut self, agent: usize) {
        if !self.is_full() && !self.agents.contains(&agent) {
            self.agents.push(agent);
        }
    }

    /// Follows a cheapest way from where `agent` is at `tick`, and adds all that it would hit.
    fn walk(
        &mut self,
        agent: usize,
        tick: usize,
        distances: &mut Distances,
        rng: &mut Rng,
        meter: &mut Meter,
    ) -> Result<()> {
        let (floor, timetable) = (distances.floor, self.timetable);
        let mut here = self.paths[agent][tick];
        for tick in tick as u32 + 1..self.paths[agent].len() as u32 {
            if self.is_full() {
                break;
            }
            meter.spend(4)?;
            let mut best = (u64::MAX, 0, here);
            for (next, price) in floor.outgoing.of(here).filter(|_| here != floor.goal(agent)) {
                if let Some(distance) = distances.get(agent, next, meter)? {
                    best = best.min((distance + u64::from(price), rng.u32(..), next));
                }
            }
            timetable.hit_by(here, best.2, tick).for_each(|(other, _)| self.add(other));
            here = best.2;
        }
        Ok(())
    }

    /// Wanders from `vertex`, and adds at each step the visitor that is nearest to `tick`.
    fn add_passers(&mut self, mut vertex: Vertex, tick: u32, distances: &Distances, rng: &mut Rng) {
        for _ in 0..WALKS * self.size {
            let visits = self.timetable.at(vertex).iter();
            let nearest = visits.min_by_key(|visit| {
                visit.first.saturating_sub(tick) + tick.saturating_sub(visit.end - 1)
            });
            nearest.into_iter().for_each(|visit| self.add(visit.agent as usize));
            vertex = distances.floor.outgoing.padded(vertex)[rng.usize(..4)].0;
        }
    }
}
