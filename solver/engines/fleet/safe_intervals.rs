//! One agent's path among the fixed paths of others, by safe interval path planning (Phillips and
//! Likhachev, 2011).
//!
//! A safe interval is a gap between two visits to a vertex. The search keeps only the cheapest
//! arrival in each. Where prices differ, that may be too late for a way that a dearer one could take,
//! so it may miss the cheapest path. What it finds collides with nothing.

use super::arrivals::{Arrival, Planner};
use super::distances::Distances;
use super::floor::Path;
use super::timetable::{NEVER, Timetable};
use crate::solver::search::{Meter, Next, Result};

const WORK_PER_INTERVAL: usize = 10;

/// A path for `agent` that costs at most `budget`, and its cost. The paths in `timetable` must not collide.
///
/// An arrival's slot and its `extra` are its interval: the number of visits to its vertex that come before it.
pub(super) fn find(
    search: &mut Planner,
    agent: usize,
    budget: u64,
    timetable: &Timetable,
    distances: &mut Distances,
    meter: &mut Meter,
) -> Result<Option<(Path, u64)>> {
    let floor = distances.floor;
    let (start, goal) = (floor.start(agent), floor.goal(agent));
    // The agent can stay on its goal only once the last visitor has left.
    let goal_is_free = timetable.at(goal).last().map_or(0, |visit| visit.end);
    search.begin(start, meter)?;

    let end = search.run(WORK_PER_INTERVAL, meter, |search, settled, meter| {
        let here = search.labels.all[settled.node as usize];
        let next_visitor = timetable.at(here.vertex).get(here.extra as usize);
        if here.vertex == goal && next_visitor.is_none() {
            return Ok(Next::Stop);
        }
        let must_be_gone = next_visitor.map_or(NEVER, |visit| visit.first);
        for (vertex, price) in floor.outgoing.of(here.vertex) {
            let Some(distance) = distances.get(agent, vertex, meter)? else { continue };
            if here.cost + u64::from(price) + distance > budget {
                continue;
            }
            let visits = timetable.at(vertex);
            let first = visits.partition_point(|visit| visit.first <= here.tick + 1);
            for interval in first..=visits.len() {
                let last_visitor = visits[..interval].last();
                let tick = last_visitor.map_or(0, |visit| visit.end).max(here.tick + 1);
                if tick > must_be_gone || tick == NEVER {
                    break;
                }
                let is_taken = visits.get(interval).is_some_and(|visit| visit.first <= tick);
                let is_swap = tick == must_be_gone
                    && last_visitor
                        .zip(next_visitor)
                        .is_some_and(|(a, b)| a.end == tick && a.agent == b.agent);
                if is_taken || is_swap {
                    continue;
                }
                let waiting =
                    u64::from(tick - here.tick - 1) * u64::from(floor.stay_price(here.vertex));
                let cost = here.cost + waiting + u64::from(price);
                let until_free =
                    u64::from(goal_is_free.saturating_sub(tick)) * floor.least_tick_price;
                let estimate = cost + distance.max(until_free);
                if estimate > budget {
                    break;
                }
                let (parent, extra) = (settled.node, interval as u32);
                let arrival = Arrival { vertex, tick, cost, parent, extra };
                search.arrive(arrival, extra, (estimate, distance), meter)?;
            }
        }
        Ok(Next::Continue)
    })?;
    Ok(end.map(|end| (search.labels.path_to(end.node), end.cost)))
}
