//! The judgement of a list of moves.

use std::fmt;

use super::route::solve_in;
use crate::solver::engines::{Replay, replay};
use crate::solver::model::{Cell, Maze, Move, Violation};
use crate::solver::search::{Ends, Meter, Scratch, SolveError};

pub(crate) fn check_route(
    maze: &Maze,
    moves: &[Move],
    meter: &mut Meter,
) -> Result<RouteCheck, SolveError> {
    if maze.is_start_blocked() {
        return Ok(RouteCheck(Finding::StartBlocked(maze.start())));
    }
    let ends = Ends::of(maze, meter)?;
    Ok(RouteCheck(match replay(maze, &ends, moves, meter)? {
        Replay::Illegal { index, violation, from } => {
            let missing = match violation {
                Violation::Locked(door) | Violation::FarEndLocked(_, door) => {
                    maze.map().fixture(door).needs & !from.keys
                }
                _ => 0,
            };
            let missing_keys = maze.map().key_names(missing).map(str::to_owned).collect();
            Finding::Illegal { index, step: moves[index], violation, missing_keys }
        }
        Replay::Legal { cost, end, .. } if !ends.contain(end) => {
            Finding::Incomplete { cost, end: end.cell, is_goal: maze.is_goal(end.cell) }
        }
        Replay::Legal { cost, .. } => {
            let best_cost = solve_in(maze, false, &mut Scratch::new(), meter)?
                .cost()
                .filter(|&best| best <= cost);
            Finding::Complete { cost, best_cost: best_cost.ok_or(SolveError::FailedReplay)? }
        }
    }))
}

/// How good a given route is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It ends on a goal, and no route is cheaper.
    Optimal,
    /// It ends on a goal, and some route is cheaper.
    Suboptimal,
    /// It is legal, but does not end on a goal, or stops on one before it can be held.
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
    Incomplete { cost: u64, end: Cell, is_goal: bool },
    Illegal { index: usize, step: Move, violation: Violation, missing_keys: Vec<String> },
    StartBlocked(Cell),
}

impl RouteCheck {
    /// The judgement in one word.
    pub fn verdict(&self) -> Verdict {
        match self.0 {
            Finding::Complete { cost, best_cost } if cost == best_cost => Verdict::Optimal,
            Finding::Complete { .. } => Verdict::Suboptimal,
            Finding::Incomplete { .. } => Verdict::Incomplete,
            Finding::Illegal { .. } | Finding::StartBlocked(_) => Verdict::Illegal,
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
            Finding::Incomplete { cost, end, is_goal: true } => {
                write!(
                    f,
                    "the route costs {cost} so far, and stops at {end}, a goal that a moving wall covers later"
                )
            }
            Finding::Incomplete { cost, end, .. } => {
                write!(f, "the route costs {cost} so far, and stops at {end}, which is no goal")
            }
            Finding::Illegal { index, step, violation, ref missing_keys } => {
                write!(f, "move {}, {step}, {violation}", index + 1)?;
                for (number, name) in missing_keys.iter().enumerate() {
                    let lead = if number == 0 { ", without the key" } else { " and the key" };
                    write!(f, "{lead} {:?}", name.chars().take(64).collect::<String>())?;
                }
                Ok(())
            }
            Finding::StartBlocked(start) => {
                write!(f, "the start, at {start}, is blocked by a wall")
            }
        }
    }
}
