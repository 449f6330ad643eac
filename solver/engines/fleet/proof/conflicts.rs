//! Collisions between two paths, and the constraints that rule them out.

use crate::solver::engines::fleet::floor::Vertex;
use crate::solver::engines::fleet::timetable::Timetable;
use crate::solver::search::{Meter, Result};

/// What one agent's path must obey.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub demand: Demand,
    pub tick: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    NotOn(Vertex),
    /// It does not make this move so as to end it at the tick.
    NotAlong(Vertex, Vertex),
    /// It keeps off this vertex at the tick and ever after.
    NeverAgainOn(Vertex),
    /// Its last arrival is later than the tick.
    ArrivesAfter,
    ArrivesBy,
}

/// `agent` hits `other` as it goes from `from` to `to`, to be there at `tick`.
#[derive(Clone, Copy)]
pub(super) struct Conflict {
    pub agent: usize,
    pub other: usize,
    from: Vertex,
    to: Vertex,
    pub tick: u32,
    is_swap: bool,
}

/// One side of a conflict: a constraint that the path of an agent breaks.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub agent: usize,
    pub constraint: Constraint,
    /// A constraint on the other agent, which its path obeys already.
    pub given: Option<(usize, Constraint)>,
}

impl Conflict {
    /// Two branches, of which every plan without collisions obeys at least one.
    pub fn branches(self, paths: &[Vec<Vertex>]) -> [Branch; 2] {
        let Self { agent, other, from, to, tick, is_swap } = self;
        let branch =
            |agent, demand| Branch { agent, constraint: Constraint { demand, tick }, given: None };
        if is_swap {
            return [
                branch(agent, Demand::NotAlong(from, to)),
                branch(other, Demand::NotAlong(to, from)),
            ];
        }
        // Target reasoning (Li and others, 2020): where one rests on its goal, it either arrives
        // later, or the other never comes there again. That settles all later ticks at once.
        for (resting, passing) in [(agent, other), (other, agent)] {
            if paths[resting].len() <= tick as usize + 1 {
                let given = Some((resting, Constraint { demand: Demand::ArrivesBy, tick }));
                let keeps_off = Branch { given, ..branch(passing, Demand::NeverAgainOn(to)) };
                return [branch(resting, Demand::ArrivesAfter), keeps_off];
            }
        }
        [agent, other].map(|agent| branch(agent, Demand::NotOn(to)))
    }
}

/// Where `agent`, on `path`, would hit the others in `timetable`: once for each other and tick.
pub(super) fn conflicts_of(
    agent: usize,
    path: &[Vertex],
    timetable: &Timetable,
    meter: &mut Meter,
) -> Result<Vec<Conflict>> {
    meter.spend(path.len())?;
    let mut conflicts = Vec::new();
    for (tick, pair) in (1..).zip(path.windows(2)) {
        let (from, to) = (pair[0], pair[1]);
        for (other, is_swap) in timetable.hit_by(from, to, tick).filter(|hit| hit.0 != agent) {
            conflicts.push(Conflict { agent, other, from, to, tick, is_swap });
        }
    }
    let goal = path[path.len() - 1];
    for visit in timetable.at(goal).iter().filter(|visit| visit.agent as usize != agent) {
        let other = visit.agent as usize;
        for tick in visit.first.max(path.len() as u32)..visit.end {
            conflicts.push(Conflict { agent, other, from: goal, to: goal, tick, is_swap: false });
        }
    }
    Ok(conflicts)
}
