//! One agent's path among the fixed paths of others, by safe interval path planning (Phillips and
//! Likhachev, 2011).
//!
//! A safe interval is a gap between two visits to a vertex. The search keeps only the cheapest
//! arrival in each. Where prices differ, that may be too late for a way that a dearer one could take,
//! so it may miss the cheapest path. What it finds collides with nothing.

use super::arrivals::{Arrival, Arrivals};
use super::distances::Distances;
use super::floor::{Floor, NONE, Path, Vertex};
use super::timetable::{NEVER, Timetable};
use crate::solver::search::{BestFirst, Heap, Meter, Next, Result};

const WORK_PER_INTERVAL: usize = 10;

/// The node of the best arrival in each safe interval of the vertices that a search has met.
struct BestArrivals {
    /// For each vertex, where its intervals begin in `nodes`, or [`NONE`].
    firsts: Vec<u32>,
    nodes: Vec<u32>,
    met: Vec<Vertex>,
}

impl BestArrivals {
    fn clear(&mut self) {
        self.met.drain(..).for_each(|vertex| self.firsts[vertex as usize] = NONE);
        self.nodes.clear();
    }

    /// The entries of `vertex`, which has so many `intervals`.
    #[inline(always)]
    fn of(&mut self, vertex: Vertex, intervals: usize, meter: &mut Meter) -> Result<&mut [u32]> {
        let first = &mut self.firsts[vertex as usize];
        if *first == NONE {
            let length = self.nodes.len();
            meter.grow_to(&mut self.nodes, length + intervals, NONE)?;
            meter.push(&mut self.met, vertex)?;
            *first = length as u32;
        }
        Ok(&mut self.nodes[*first as usize..][..intervals])
    }
}

/// An arrival's `extra` is its interval: the number of visits to its vertex that come before it.
pub(super) struct SafeIntervals {
    search: BestFirst<Arrivals, Heap>,
    best: BestArrivals,
}

impl SafeIntervals {
    pub fn new(floor: &Floor, meter: &mut Meter) -> Result<Self> {
        let firsts = meter.filled(NONE, floor.vertex_count())?;
        let best = BestArrivals { firsts, nodes: Vec::new(), met: Vec::new() };
        Ok(Self { search: BestFirst::default(), best })
    }

    /// A path for `agent` that costs at most `budget`, and its cost. The paths in `timetable` must
    /// not collide.
    pub fn find(
        &mut self,
        agent: usize,
        budget: u64,
        timetable: &Timetable,
        distances: &mut Distances,
        meter: &mut Meter,
    ) -> Result<Option<(Path, u64)>> {
        let (Self { search, best }, floor) = (self, distances.floor);
        let (start, goal) = (floor.start(agent), floor.goal(agent));
        // The agent can stay on its goal only once the last visitor has left.
        let goal_is_free = timetable.at(goal).last().map_or(0, |visit| visit.end);
        search.begin(start, meter)?;
        best.clear();
        best.of(start, timetable.at(start).len() + 1, meter)?[0] = 0;

        let end = search.run(WORK_PER_INTERVAL, meter, |search, settled, meter| {
            let here = search.labels[settled.node];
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
                let best = best.of(vertex, visits.len() + 1, meter)?;
                for interval in
                    visits.partition_point(|visit| visit.first <= here.tick + 1)..=visits.len()
                {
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
                    let (node, parent, extra) =
                        (&mut best[interval], settled.node, interval as u32);
                    if search.labels.get(*node).is_none_or(|rival| cost < rival.cost) {
                        let arrival = Arrival { vertex, tick, cost, parent, extra };
                        *node = search.replace(*node, arrival, (estimate, distance), meter)?;
                    }
                }
            }
            Ok(Next::Continue)
        })?;
        Ok(end.map(|end| (search.labels.path_to(end.node), end.cost)))
    }
}
