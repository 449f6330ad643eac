//! The judgement of a list of moves.

use std::fmt;

use super::route::{Detail, solve_in};
use crate::solver::engines::{Replay, replay};
use crate::solver::model::{Body, Cell, Keys, Maze, Move, Violation, quoted};
use crate::solver::search::{Ends, Meter, Result, Scratch, SolveError};

pub(crate) fn check_route(
    maze: &Maze,
    (moves, actions): (&[Move], &[u32]),
    meter: &mut Meter,
) -> Result<RouteCheck> {
    if maze.is_start_blocked() {
        let why = match maze.body() == Body::default() {
            true => "is blocked by a wall",
            false => "has no room for the walker's body",
        };
        return Ok(RouteCheck(Finding::StartBlocked(maze.start(), why)));
    }
    let ends = Ends::of(maze, meter)?;
    Ok(RouteCheck(match replay(&ends, moves, actions, meter)? {
        Replay::Illegal { index, violation, from } => {
            let detail = detail(maze, violation, from.keys);
            Finding::Illegal { index, step: moves[index], violation, detail }
        }
        Replay::Legal { cost, end, has_ended: false, .. } => {
            let why = match maze.is_goal(end.cell) {
                false => "which is no goal",
                true if !maze.has_goal_keys(end) => "a goal, without all of goal_keys",
                true if !ends.contain(end) => "a goal that a moving wall covers later",
                true => "a goal, with a heading or values that the goal does not take",
            };
            Finding::Incomplete { cost, end: end.cell, why }
        }
        Replay::Legal { cost, .. } => {
            let best = solve_in(maze, Detail::Cost, &mut Scratch::new(), meter)?;
            let best_cost = best.cost().filter(|&best| best <= cost);
            Finding::Complete { cost, best_cost: best_cost.ok_or(SolveError::FailedReplay)? }
        }
    }))
}

/// The names that a violation leaves out.
fn detail(maze: &Maze, violation: Violation, keys: Keys) -> String {
    use Violation::*;
    match (violation, maze.walker_rules()) {
        (Locked(door) | FarEndLocked(_, door), _) => {
            let missing: Vec<_> =
                maze.map().key_names(maze.map().fixture(door).needs & !keys).map(quoted).collect();
            format!(", without the key {}", missing.join(" and the key "))
        }
        (ActionNeeds(number) | OutOfRange(number) | CellNeeds(_, number), Some(walker)) => {
            format!(", {}", quoted(walker.variable_name(number)))
        }
        _ => String::new(),
    }
}

/// How good a given route is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It ends on a goal, and no route is cheaper.
    Optimal,
    /// It ends on a goal, and some route is cheaper.
    Suboptimal,
    /// It is legal, but does not end on a goal, or stops on one before the goal's conditions hold.
    Incomplete,
    /// It breaks a rule.
    Illegal,
}

/// The judgement of a given route. Its `Display` explains it in a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RouteCheck(Finding);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Finding {
    Complete { cost: u64, best_cost: u64 },
    Incomplete { cost: u64, end: Cell, why: &'static str },
    Illegal { index: usize, step: Move, violation: Violation, detail: String },
    StartBlocked(Cell, &'static str),
}

impl RouteCheck {
    /// The judgement in one word.
    pub fn verdict(&self) -> Verdict {
        match self.0 {
            Finding::Complete { cost, best_cost } if cost == best_cost => Verdict::Optimal,
            Finding::Complete { .. } => Verdict::Suboptimal,
            Finding::Incomplete { .. } => Verdict::Incomplete,
            Finding::Illegal { .. } | Finding::StartBlocked(..) => Verdict::Illegal,
        }
    }

    /// What the route paid, if it is legal.
    pub fn cost(&self) -> Option<u64> {
        match self.0 {
            Finding::Complete { cost, .. } | Finding::Incomplete { cost, .. } => Some(cost),
            _ => None,
        }
    }

    /// The least that any route pays, if this one ends on a goal.
    pub fn best_cost(&self) -> Option<u64> {
        match self.0 {
            Finding::Complete { best_cost, .. } => Some(best_cost),
            _ => None,
        }
    }

    /// The index of the first illegal move, and the rule that it breaks.
    /// `None` for a legal route, and for any route from a blocked start.
    pub fn failed_move(&self) -> Option<(usize, Violation)> {
        match self.0 {
            Finding::Illegal { index, violation, .. } => Some((index, violation)),
            _ => None,
        }
    }
}

impl fmt::Display for RouteCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Finding::Complete { cost, best_cost } if cost == best_cost => {
                write!(f, "the route costs {cost}, the least possible")
            }
            Finding::Complete { cost, best_cost } => {
                write!(f, "the route costs {cost}, and the best costs {best_cost}")
            }
            Finding::Incomplete { cost, end, why } => {
                write!(f, "the route costs {cost} so far, and stops at {end}, {why}")
            }
            Finding::Illegal { index, step, violation, ref detail } => {
                write!(f, "move {}, {step}, {violation}{detail}", index + 1)
            }
            Finding::StartBlocked(start, why) => write!(f, "the start, at {start}, {why}"),
        }
    }
}
