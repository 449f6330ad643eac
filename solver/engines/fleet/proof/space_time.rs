//! One agent's cheapest path under constraints, by A* through vertices and ticks.
//!
//! Among equally cheap paths it prefers one with few collisions. After the last constraint the
//! tick no longer matters, so the search ends even where stays are free or there is no path.

use super::conflicts::{Constraint, Demand};
use crate::solver::engines::fleet::arrivals::{Arrival, Planner};
use crate::solver::engines::fleet::distances::Distances;
use crate::solver::engines::fleet::floor::{Path, Vertex};
use crate::solver::engines::fleet::timetable::{NEVER, Timetable};
use crate::solver::search::{Meter, Next, Result};

const WORK_PER_STATE: usize = 16;

/// The constraints on one search.
struct Rules<'a> {
    constraints: &'a [Constraint],
    /// The ticks at which the last arrival may be.
    earliest: u32,
    latest: u32,
    /// All ticks from this one on are alike.
    horizon: u32,
}

impl<'a> Rules<'a> {
    fn new(constraints: &'a [Constraint], goal: Vertex) -> Self {
        let mut rules = Self { constraints, earliest: 0, latest: NEVER, horizon: 0 };
        for &Constraint { demand, tick } in constraints {
            rules.horizon = rules.horizon.max(tick + 1);
            if demand == Demand::NotOn(goal) || demand == Demand::ArrivesAfter {
                rules.earliest = rules.earliest.max(tick + 1);
            } else if demand == Demand::ArrivesBy {
                rules.latest = rules.latest.min(tick);
            }
        }
        rules
    }

    /// Whether the agent may go from `here` to `next`, to be there at `now`.
    #[inline(always)]
    fn allow(&self, here: Vertex, next: Vertex, now: u32) -> bool {
        now <= self.latest
            && self.constraints.iter().all(|&Constraint { demand, tick }| match demand {
                Demand::NotOn(vertex) => (vertex, tick) != (next, now),
                Demand::NotAlong(from, to) => (from, to, tick) != (here, next, now),
                Demand::NeverAgainOn(vertex) => vertex != next || now < tick,
                Demand::ArrivesAfter | Demand::ArrivesBy => true,
            })
    }
}

/// A cheapest path for `agent` and its cost, or `None` where `constraints` leave none.
///
/// An arrival's slot is its tick, or [`NEVER`] if it is the last. Its `extra` counts the collisions so far.
pub(super) fn find(
    search: &mut Planner,
    agent: usize,
    constraints: &[Constraint],
    timetable: &Timetable,
    distances: &mut Distances,
    meter: &mut Meter,
) -> Result<Option<(Path, u64)>> {
    let floor = distances.floor;
    let (start, goal) = (floor.start(agent), floor.goal(agent));
    let rules = Rules::new(constraints, goal);
    if start == goal && rules.earliest == 0 {
        return Ok(Some((vec![start], 0)));
    }
    search.begin(start, meter)?;

    let work = WORK_PER_STATE + constraints.len();
    let end = search.run(work, meter, |search, settled, meter| {
        let here = search.labels.all[settled.node as usize];
        if here.vertex == goal && search.labels.best.get(&(goal, NEVER)) == Some(&settled.node) {
            return Ok(Next::Stop);
        }
        let tick = here.tick + 1;
        for (vertex, price) in floor.choices(here.vertex) {
            if !rules.allow(here.vertex, vertex, tick) {
                continue;
            }
            let Some(distance) = distances.get(agent, vertex, meter)? else { continue };
            let hits = timetable.hit_by(here.vertex, vertex, tick).filter(|hit| hit.0 != agent);
            let (cost, collisions) =
                (here.cost + u64::from(price), here.extra + hits.count() as u32);
            // A stay on the goal is no arrival.
            let is_last = vertex == goal && here.vertex != goal && tick >= rules.earliest;
            let slot = if is_last { NEVER } else { tick.min(rules.horizon) };
            let left = distance
                .max(u64::from(rules.earliest.saturating_sub(tick)) * floor.least_tick_price);
            // The fewest collisions first, and then the nearest to the end.
            let tie = u64::from(collisions.min(0xff)) << 24
                | (left / floor.least_tick_price.max(1)).min(0xff_ffff);
            let arrival = Arrival { vertex, tick, cost, parent: settled.node, extra: collisions };
            search.arrive(arrival, slot, (cost + left, tie), meter)?;
        }
        Ok(Next::Continue)
    })?;
    Ok(end.map(|end| (search.labels.path_to(end.node), end.cost)))
}
