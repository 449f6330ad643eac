//! Plans for a fleet: a first one at once, then better ones and a rising lower bound.
//!
//! Agents in different connected parts of the map never meet, so each part is planned by itself.
//!
//! | File | Job |
//! |---|---|
//! | `floor` | One connected part as a graph, with its agents |
//! | `distances`, `squares` | Each agent's distances to its goal, worked out as far as they are asked for |
//! | `first_plan`, `pibt` | A first plan, or the proof that there is none |
//! | `improvement`, `neighbourhoods`, `safe_intervals` | Cheaper plans, a few agents at a time |
//! | `proof/` | The lower bound, and in the end a cheapest plan |
//! | `plan` | The best that is known so far |
//! | `timetable`, `arrivals` | Who is where when, and the search through time on which both planners run |

mod arrivals;
mod distances;
mod first_plan;
mod floor;
mod impossibility;
mod improvement;
mod neighbourhoods;
mod pibt;
mod plan;
mod proof;
mod safe_intervals;
mod squares;

#[cfg(test)]
mod tests;
mod timetable;

use std::time::Instant;

use fastrand::Rng;

use self::distances::{Distances, Rounding};
use self::floor::Floor;
pub use self::impossibility::Impossibility;
pub(crate) use self::impossibility::NoPlan;
use self::improvement::Improvement;
use self::plan::{Deadline, Plan};
use self::proof::Proof;
use crate::solver::model::{Fleet, Move};
use crate::solver::search::{Meter, Result, SolveError};

pub(crate) struct FoundPlan {
    pub cost: u64,
    pub lower_bound: u64,
    /// For each agent of the fleet.
    pub moves: Vec<Vec<Move>>,
}

pub(crate) fn plan_fleet(fleet: &Fleet, meter: &mut Meter) -> Result<FoundPlan, NoPlan> {
    let mut floors = Floor::all_of(fleet, meter)?;
    // A part with few states is soon refuted, and should not wait for one with many.
    floors.sort_by_key(|floor| floor.agents().len() * (floor.vertex_count().ilog2() as usize + 1));
    let parts = floors.iter().map(|floor| Part::new(fleet, floor, meter));
    let mut parts: Vec<Part> = parts.collect::<Result<_, _>>()?;
    let rng = &mut Rng::with_seed(fleet.seed);
    for part in &mut parts {
        part.find_first_plan(rng, meter)?;
    }
    let deadline = Deadline(Instant::now().checked_add(fleet.improve_for));
    match improve(&mut parts, deadline, rng, meter) {
        Ok(()) | Err(SolveError::OutOfTime | SolveError::SearchTooLarge) => {}
        Err(error) => return Err(error.into()),
    }

    let mut found =
        FoundPlan { cost: 0, lower_bound: 0, moves: vec![Vec::new(); fleet.agents().len()] };
    for Part { floor, plan, .. } in &parts {
        found.cost += plan.cost;
        found.lower_bound += plan.lower_bound;
        for (agent, path) in plan.paths.iter().enumerate() {
            found.moves[floor.number_in_fleet(agent)] = floor.moves_along(path);
        }
    }
    Ok(found)
}

/// Gives a turn to each part in order, until all are proven cheapest or the time is up.
fn improve(parts: &mut [Part], deadline: Deadline, rng: &mut Rng, meter: &mut Meter) -> Result<()> {
    let mut open: Vec<_> = parts.iter_mut().filter(|part| !part.plan.is_optimal()).collect();
    while !open.is_empty() {
        for part in &mut open {
            if deadline.has_passed() {
                return Ok(());
            }
            part.take_turn(deadline, rng, meter)?;
        }
        open.retain(|part| !part.plan.is_optimal());
    }
    Ok(())
}

/// A connected part of the map, and the work on its plan.
struct Part<'a> {
    floor: &'a Floor,
    distances: Distances<'a>,
    plan: Plan,
    improvement: Option<Improvement>,
    proof: Option<Proof>,
    /// The work that each of those has had, the proof's with its handicap.
    improving: u64,
    proving: u64,
}

impl<'a> Part<'a> {
    fn new(fleet: &Fleet, floor: &'a Floor, meter: &mut Meter) -> Result<Self, NoPlan> {
        let (mut distances, mut plan) =
            (Distances::new(floor, Rounding::Down, meter)?, Plan::default());
        for agent in floor.agents() {
            let cut_off = || Impossibility::cut_off(fleet, floor.number_in_fleet(agent));
            plan.lower_bound +=
                distances.get(agent, floor.start(agent), meter)?.ok_or_else(cut_off)?;
        }
        let (improvement, proof) = (None, None);
        Ok(Self { floor, distances, plan, improvement, proof, improving: 0, proving: 0 })
    }

    fn find_first_plan(&mut self, rng: &mut Rng, meter: &mut Meter) -> Result<(), NoPlan> {
        let floor = self.floor;
        let mut search = |distances: &mut Distances, meter: &mut Meter| {
            first_plan::search(floor, distances, rng, meter)
        };
        let paths = if self.distances.fall_with_every_move() {
            self.distances.scoped(meter, search)?
        } else {
            meter.scoped(|meter| search(&mut Distances::new(floor, Rounding::Up, meter)?, meter))?
        };
        let agents = floor.agents().map(|agent| floor.number_in_fleet(agent));
        let paths = paths.ok_or_else(|| Impossibility::Deadlock { agents: agents.collect() })?;
        meter.reserve(paths.iter().map(|path| size_of_val(&path[..]) + path.len()).sum())?;
        self.plan.adopt(paths, floor);
        Ok(())
    }

    /// A step of the improvement or of the proof, whichever is behind.
    fn take_turn(&mut self, deadline: Deadline, rng: &mut Rng, meter: &mut Meter) -> Result<()> {
        let Self { floor, distances, plan, .. } = self;
        let began = meter.work();
        if self.improving <= self.proving {
            let improvement = match &mut self.improvement {
                Some(improvement) => improvement,
                none => none.insert(Improvement::new(floor, plan, distances, meter)?),
            };
            improvement.step(plan, distances, rng, meter)?;
            self.improving += 1 + meter.work() - began;
        } else {
            let proof = match &mut self.proof {
                Some(proof) => proof,
                none => none.insert(Proof::new(floor, plan, meter)?),
            };
            proof.step(plan, distances, deadline, meter)?;
            self.proving += (1 + meter.work() - began) * proof_handicap(floor);
        }
        Ok(())
    }
}

/// How many times more work the improvement gets than the proof. A proof is likely for tens of
/// agents, and out of reach for hundreds, whose plans also take long to improve.
fn proof_handicap(floor: &Floor) -> u64 {
    (floor.agents().len() as u64 / 25).clamp(1, 16)
}
