//! Routes for a whole fleet. Every plan is replayed, and checked for collisions, before it is given out.

use std::num::NonZeroU32;

use super::outcome::Route;
use crate::solver::engines::{FoundPlan, Impossibility, NoPlan, plan_fleet};
use crate::solver::model::{Cell, Fleet, Move};
use crate::solver::search::{Meter, Result, SolveError};

pub(crate) fn solve_fleet(fleet: &Fleet, meter: &mut Meter) -> Result<FleetOutcome> {
    let FoundPlan { cost, lower_bound, moves } = match plan_fleet(fleet, meter) {
        Ok(found) => found,
        Err(NoPlan::Impossible(why)) => return Ok(FleetOutcome::Impossible(why)),
        Err(NoPlan::Error(error)) => return Err(error),
    };
    // The meter has no say here: a plan is still returned once the time limit has passed.
    if replay(fleet, &moves) != Some(cost) || lower_bound > cost {
        return Err(SolveError::FailedReplay);
    }
    let routes = (fleet.agents().iter().zip(moves)).map(|(agent, moves)| Route {
        start: agent.start,
        moves,
        landings: Vec::new(),
        actions: Vec::new(),
    });
    Ok(FleetOutcome::Planned(FleetPlan { cost, lower_bound, routes: routes.collect() }))
}

/// What the agents pay, if `routes` obey every rule and each ends with its last arrival.
fn replay(fleet: &Fleet, routes: &[Vec<Move>]) -> Option<u64> {
    let (map, agents) = (fleet.map(), fleet.agents());
    if routes.len() != agents.len() || routes.iter().any(|moves| moves.last() == Some(&Move::Stay))
    {
        return None;
    }
    let mut cells: Vec<Cell> = agents.iter().map(|agent| agent.start).collect();
    // For each cell, its agent's number plus one.
    let mut occupants: Vec<Option<NonZeroU32>> = vec![None; map.cell_count()];
    let name = |agent: usize| NonZeroU32::new(agent as u32 + 1);
    cells.iter().enumerate().for_each(|(agent, &cell)| occupants[map.index(cell)] = name(agent));
    let mut under_way: Vec<usize> = (0..agents.len()).collect();
    let (mut cost, mut moved) = (0, Vec::new());
    for tick in 0..routes.iter().map(Vec::len).max()? {
        under_way.retain(|&agent| tick < routes[agent].len());
        for &agent in &under_way {
            let step = routes[agent][tick];
            let (next, price) = fleet.step(cells[agent], step)?;
            cost += u64::from(price);
            if step == Move::Stay {
                continue;
            }
            // Of two that swap, the first to be replayed finds the other still in its place.
            let comes_head_on = |other: NonZeroU32| {
                routes[other.get() as usize - 1].get(tick) == Some(&step.opposite())
            };
            if occupants[map.index(next)].is_some_and(comes_head_on) {
                return None;
            }
            occupants[map.index(std::mem::replace(&mut cells[agent], next))] = None;
            moved.push(agent);
        }
        if moved.drain(..).any(|agent| {
            std::mem::replace(&mut occupants[map.index(cells[agent])], name(agent)).is_some()
        }) {
            return None;
        }
    }
    agents.iter().map(|agent| agent.goal).eq(cells).then_some(cost)
}

/// The answer for a [`Fleet`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FleetOutcome {
    /// Every agent has a route, and none collide.
    Planned(FleetPlan),
    /// It is proven that there is no plan.
    Impossible(Impossibility),
}

impl FleetOutcome {
    /// The plan, or `None` where there is none.
    pub fn plan(&self) -> Option<&FleetPlan> {
        match self {
            Self::Planned(plan) => Some(plan),
            Self::Impossible(_) => None,
        }
    }
}

/// Routes on which no two agents collide.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FleetPlan {
    cost: u64,
    lower_bound: u64,
    routes: Vec<Route>,
}

impl FleetPlan {
    /// The sum of what the agents pay.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// What every plan is proven to cost at least.
    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// Whether it is proven that no plan is cheaper.
    pub fn is_optimal(&self) -> bool {
        self.cost == self.lower_bound
    }

    /// The most moves in any route.
    pub fn makespan(&self) -> usize {
        self.routes.iter().map(|route| route.moves().len()).max().unwrap_or(0)
    }

    /// A route for each agent, in order, up to its last arrival at its goal.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }
}

#[cfg(test)]
mod tests {
    use super::replay;
    use crate::{Agent, Cell, Maze, Move};

    /// Agents on a square of four cells, each with its start, its goal and the initials of its moves.
    fn replayed(agents: &[(Cell, Cell, &str)]) -> Option<u64> {
        let ends = agents.iter().map(|&(start, goal, _)| Agent::new(start, goal));
        let fleet = Maze::builder(2, 2).build_fleet(ends).unwrap();
        let moves = |text: &str| -> Vec<Move> {
            text.split_whitespace().map(|word| word.parse().unwrap()).collect()
        };
        replay(&fleet, &agents.iter().map(|agent| moves(agent.2)).collect::<Vec<_>>())
    }

    #[test]
    fn a_fleets_replay_lets_agents_follow_and_refuses_every_fault() {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(Cell::from);
        assert_eq!(replayed(&[(a, b, "R"), (b, c, "D"), (c, d, "L"), (d, a, "U")]), Some(4));
        assert_eq!(replayed(&[(a, b, "S R"), (b, c, "S D")]), Some(4));
        assert_eq!(replayed(&[(a, b, "R"), (b, a, "L")]), None, "a swap");
        assert_eq!(replayed(&[(a, b, "R"), (b, c, "S D")]), None, "onto one that waits");
        assert_eq!(replayed(&[(a, c, "R D"), (b, b, "")]), None, "over one that has arrived");
        assert_eq!(replayed(&[(a, c, "R D"), (c, a, "U L")]), None, "both onto one cell");
        assert_eq!(replayed(&[(a, c, "R")]), None, "short of the goal");
        assert_eq!(replayed(&[(a, c, "DR")]), None, "a diagonal");
        assert_eq!(replayed(&[(a, a, "U D")]), None, "off the grid");
        assert_eq!(replayed(&[(a, b, "R S")]), None, "past the last arrival");
    }
}
