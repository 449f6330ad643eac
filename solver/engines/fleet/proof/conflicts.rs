//! Collisions between two paths, and the constraints that rule them out.

use crate::solver::engines::fleet::floor::Vertex;
use crate::solver::engines::fleet::timetable::Timetable;
use crate::solver::search::{Meter, Result};

/// What one agent's path must obey.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Constraint {
    NotOn {
        vertex: Vertex,
        tick: u32,
    },
    /// It does not make this move so as to end it at `tick`.
    NotAlong {
        from: Vertex,
        to: Vertex,
        tick: u32,
    },
    /// It keeps off `vertex` at `tick` and ever after.
    NeverAgainOn {
        vertex: Vertex,
        tick: u32,
    },
    /// Its last arrival is later than `tick`.
    ArrivesAfter {
        tick: u32,
    },
    ArrivesBy {
        tick: u32,
    },
}

impl Constraint {
    pub fn tick(self) -> u32 {
        match self {
            Self::NotOn { tick, .. }
            | Self::NotAlong { tick, .. }
            | Self::NeverAgainOn { tick, .. }
            | Self::ArrivesAfter { tick }
            | Self::ArrivesBy { tick } => tick,
        }
    }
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
        let branch = |agent, constraint| Branch { agent, constraint, given: None };
        if is_swap {
            return [
                branch(agent, Constraint::NotAlong { from, to, tick }),
                branch(other, Constraint::NotAlong { from: to, to: from, tick }),
            ];
        }
        // Target reasoning (Li and others, 2020): where one rests on its goal, it either arrives
        // later, or the other never comes there again. That settles all later ticks at once.
        for (resting, passing) in [(agent, other), (other, agent)] {
            if paths[resting].len() <= tick as usize + 1 {
                let given = Some((resting, Constraint::ArrivesBy { tick }));
                return [
                    branch(resting, Constraint::ArrivesAfter { tick }),
                    Branch {
                        given,
                        ..branch(passing, Constraint::NeverAgainOn { vertex: to, tick })
                    },
                ];
            }
        }
        [agent, other].map(|agent| branch(agent, Constraint::NotOn { vertex: to, tick }))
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
        let hits = timetable.hit_by(from, to, tick).filter(|&(other, _)| other != agent);
        conflicts.extend(hits.map(|(other, is_swap)| Conflict {
            agent,
            other,
            from,
            to,
            tick,
            is_swap,
        }));
    }
    let goal = path[path.len() - 1];
    for visit in timetable.at(goal).iter().filter(|visit| visit.agent as usize != agent) {
        let other = visit.agent as usize;
        let ticks = visit.first.max(path.len() as u32)..visit.end;
        conflicts.extend(ticks.map(|tick| Conflict {
            agent,
            other,
            from: goal,
            to: goal,
            tick,
            is_swap: false,
        }));
    }
    Ok(conflicts)
}
