//! Which agent is on each vertex at which ticks.

use super::floor::{Floor, Vertex};
use crate::solver::search::{Meter, Result};

/// A tick that never comes.
pub(super) const NEVER: u32 = u32::MAX;

/// A run of ticks that one agent spends on one vertex.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Visit {
    pub first: u32,
    /// The first tick at which it is gone: [`NEVER`] after its last arrival.
    pub end: u32,
    pub agent: u32,
}

/// The visits of the paths that have been added, which may collide.
pub(super) struct Timetable {
    /// For each vertex, in order of their first ticks.
    visits: Vec<Vec<Visit>>,
}

impl Timetable {
    pub fn new(floor: &Floor, meter: &mut Meter) -> Result<Self> {
        Ok(Self { visits: meter.filled(Vec::new(), floor.vertex_count())? })
    }

    #[inline(always)]
    pub fn at(&self, vertex: Vertex) -> &[Visit] {
        &self.visits[vertex as usize]
    }

    pub fn add(&mut self, agent: usize, path: &[Vertex], meter: &mut Meter) -> Result<()> {
        meter.spend(2 * path.len())?;
        for (vertex, visit) in visits_along(agent, path) {
            let visits = &mut self.visits[vertex as usize];
            if visits.len() == visits.capacity() {
                let growth = (visits.len() / 2).max(4);
                meter.reserve(growth * size_of::<Visit>())?;
                visits.reserve_exact(growth);
            }
            visits.insert(visits.partition_point(|other| other.first < visit.first), visit);
        }
        Ok(())
    }

    pub fn remove(&mut self, agent: usize, path: &[Vertex]) {
        for (vertex, visit) in visits_along(agent, path) {
            let visits = &mut self.visits[vertex as usize];
            if let Some(place) = visits.iter().position(|&other| other == visit) {
                visits.remove(place);
            }
        }
    }

    /// The agents that one would hit by going from `from` to `to`, to be there at `tick`. With each
    /// comes whether the two would swap, rather than share `to`.
    #[inline(always)]
    pub fn hit_by(
        &self,
        from: Vertex,
        to: Vertex,
        tick: u32,
    ) -> impl Iterator<Item = (usize, bool)> {
        let swaps = move |visit: &Visit| {
            visit.end == tick
                && self.at(from).iter().any(|next| next.first == tick && next.agent == visit.agent)
        };
        (self.at(to).iter().take_while(move |visit| visit.first <= tick))
            .filter(move |visit| tick < visit.end || swaps(visit))
            .map(move |visit| (visit.agent as usize, visit.end == tick))
    }
}

fn visits_along(agent: usize, path: &[Vertex]) -> impl Iterator<Item = (Vertex, Visit)> {
    path.chunk_by(Vertex::eq).scan(0, move |tick, run| {
        let first = std::mem::replace(tick, *tick + run.len() as u32);
        let end = if *tick as usize == path.len() { NEVER } else { *tick };
        Some((run[0], Visit { first, end, agent: agent as u32 }))
    })
}
