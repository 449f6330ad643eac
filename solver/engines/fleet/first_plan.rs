//! The first plan, by LaCAM (Okumura, 2023): a depth-first search through configurations.
//!
//! A configuration says where every agent stands. It has far too many successors to list, so PIBT
//! proposes one at a time. Each time the search comes back to a configuration, it forces other
//! moves on the first few agents, and in the end on all of them. So no successor is missed, and a
//! search that runs out of configurations proves that there is no plan.

use std::cmp::Reverse;
use std::rc::Rc;

use fastrand::Rng;
use foldhash::HashMap;

use super::distances::Distances;
use super::floor::{Floor, Path, Vertex};
use super::pibt::Pibt;
use crate::solver::search::{Meter, Result};

/// Of so many returns to a known configuration, one goes back to the start, to get out of a rut.
const RETURNS_PER_RESTART: u32 = 1000;

struct Configuration {
    vertices: Rc<[Vertex]>,
    parent: Option<usize>,
    /// The agents by priority: the longer one has been away from its goal, the earlier.
    order: Box<[u32]>,
    /// The choice to force on each of the first agents in `order`, at the next try. It counts up
    /// like an odometer, and is longer than `order` once all has been tried.
    forced: Vec<u8>,
}

impl Configuration {
    /// Goes on to the next choices that differ within the first `length`.
    fn advance(&mut self, length: usize, floor: &Floor) {
        self.forced[length..].fill(0);
        for place in (0..length).rev() {
            self.forced[place] += 1;
            let vertex = self.vertices[self.order[place] as usize];
            if usize::from(self.forced[place]) < floor.choices(vertex).count() {
                return;
            }
            self.forced[place] = 0;
        }
        self.forced.push(0);
    }

    /// Tries once more to find a successor.
    fn next_successor<'p>(
        &mut self,
        floor: &Floor,
        pibt: &'p mut Pibt,
        meter: &mut Meter,
    ) -> Result<Option<&'p [Vertex]>> {
        meter.spend(self.order.len())?;
        pibt.begin(&self.vertices);
        for place in 0..self.forced.len() {
            let agent = self.order[place] as usize;
            let here = self.vertices[agent];
            let choice = floor.choices(here).nth(self.forced[place].into());
            if !pibt.force(agent, choice.map_or(here, |choice| choice.0), meter)? {
                self.advance(place + 1, floor);
                return Ok(None);
            }
        }
        self.advance(self.forced.len(), floor);
        pibt.finish(&self.order, meter)
    }
}

/// A path for each agent, or `None` where it is proven that there is no plan.
pub(super) fn search(
    floor: &Floor,
    distances: &mut Distances,
    rng: &mut Rng,
    meter: &mut Meter,
) -> Result<Option<Vec<Path>>> {
    let starts: Rc<[Vertex]> = floor.agents().map(|agent| floor.start(agent)).collect();
    let goals: Vec<Vertex> = floor.agents().map(|agent| floor.goal(agent)).collect();
    let order = first_order(floor, distances, meter)?;
    let mut known = HashMap::from_iter([(starts.clone(), 0)]);
    let mut all = vec![Configuration { vertices: starts, parent: None, order, forced: Vec::new() }];
    let (mut stack, mut restarts) = (vec![0], rng.fork());
    let mut pibt = Pibt::new(floor, distances, rng, meter)?;
    // Its vertices, its order and its forced choices; its entry in `known`; and the allocator's share.
    let bytes_per_configuration = 9 * goals.len() + 160;

    while let Some(&number) = stack.last() {
        let current = &mut all[number];
        if *current.vertices == *goals {
            return paths_to(number, &all, meter).map(Some);
        }
        if current.forced.len() > goals.len() {
            stack.pop();
            continue;
        }
        let Some(next) = current.next_successor(floor, &mut pibt, meter)? else { continue };
        meter.make_room(&mut stack, 1)?;
        if let Some(&seen) = known.get(next) {
            if seen != number {
                stack.push(if restarts.u32(..RETURNS_PER_RESTART) == 0 { 0 } else { seen });
            }
            continue;
        }
        meter.reserve(bytes_per_configuration)?;
        let order = with_resting_last(&current.order, next, &goals);
        let vertices: Rc<[Vertex]> = next.into();
        known.insert(vertices.clone(), all.len());
        stack.push(all.len());
        meter.push(
            &mut all,
            Configuration { vertices, parent: Some(number), order, forced: Vec::new() },
        )?;
    }
    Ok(None)
}

fn with_resting_last(order: &[u32], vertices: &[Vertex], goals: &[Vertex]) -> Box<[u32]> {
    let resting = vertices.iter().zip(goals).filter(|(vertex, goal)| vertex == goal).count();
    let (mut sorted, mut places) = (Box::<[u32]>::from(order), [0, order.len() - resting]);
    for &agent in order {
        let place = &mut places[usize::from(vertices[agent as usize] == goals[agent as usize])];
        sorted[*place] = agent;
        *place += 1;
    }
    sorted
}

/// The agents, from the one that has farthest to go.
fn first_order(floor: &Floor, distances: &mut Distances, meter: &mut Meter) -> Result<Box<[u32]>> {
    let mut ranked = Vec::new();
    for agent in floor.agents() {
        ranked.push((Reverse(distances.get(agent, floor.start(agent), meter)?), agent as u32));
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(_, agent)| agent).collect())
}

fn paths_to(last: usize, all: &[Configuration], meter: &mut Meter) -> Result<Vec<Path>> {
    let mut ticks: Vec<&[Vertex]> = std::iter::successors(Some(last), |&number| all[number].parent)
        .map(|number| &*all[number].vertices)
        .collect();
    ticks.reverse();
    let path_of = |(agent, &goal): (usize, &Vertex)| {
        let arrival =
            ticks.iter().rposition(|vertices| vertices[agent] != goal).map_or(0, |away| away + 1);
        meter.spend(ticks.len() / 4)?;
        meter.reserve((arrival + 1) * size_of::<Vertex>())?;
        Ok(ticks[..=arrival].iter().map(|vertices| vertices[agent]).collect())
    };
    all[last].vertices.iter().enumerate().map(path_of).collect()
}
