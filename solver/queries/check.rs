//! The judgement of a list of moves.

use std::fmt;

use super::route::{Detail, solve_in};
use crate::solver::engines::{Replay, replay};
use crate::solver::model::{Body, Keys, Maze, Move, Violation, quoted};
use crate::solver::search::{Ends, Meter, Result, Scratch, SolveError};

pub(crate) fn check_route(
    maze: &Maze,
    (moves, actions): (&[Move], &[u32]),
    meter: &mut Meter,
) -> Result<RouteCheck> {
    let judged = |verdict, cost, best_cost, explanation| {
        Ok(RouteCheck { verdict, cost, best_cost, failed_move: None, explanation })
    };
    if maze.is_start_blocked() {
        let why = match maze.body() == Body::default() {
            true => "is blocked by a wall",
            false => "has no room for the walker's body",
        };
        let explanation = format!("the start, at {}, {why}", maze.start());
        return judged(Verdict::Illegal, None, None, explanation);
    }
    let ends = Ends::of(maze, meter)?;
    match replay(&ends, moves, actions, meter)? {
        Replay::Illegal { index, violation, from } => {
            let (step, detail) = (moves[index], detail(maze, violation, from.keys));
            let explanation = format!("move {}, {step}, {violation}{detail}", index + 1);
            let check = judged(Verdict::Illegal, None, None, explanation)?;
            Ok(RouteCheck { failed_move: Some((index, violation)), ..check })
        }
        Replay::Legal { cost, end, has_ended: false, .. } => {
            let why = match maze.is_goal(end.cell) {
                false => "which is no goal",
                true if !maze.has_goal_keys(end) => "a goal, without all of goal_keys",
                true if !ends.contain(end) => "a goal that a moving wall covers later",
                true => "a goal, with a heading or values that the goal does not take",
            };
            let explanation =
                format!("the route costs {cost} so far, and stops at {}, {why}", end.cell);
            judged(Verdict::Incomplete, Some(cost), None, explanation)
        }
        Replay::Legal { cost, .. } => {
            let best_cost = solve_in(maze, Detail::Cost, &mut Scratch::new(), meter)?.cost();
            let (verdict, how) = match best_cost {
                Some(best) if best == cost => (Verdict::Optimal, "the least possible".to_owned()),
                Some(best) if best < cost => {
                    (Verdict::Suboptimal, format!("and the best costs {best}"))
                }
                _ => return Err(SolveError::FailedReplay),
            };
            judged(verdict, Some(cost), best_cost, format!("the route costs {cost}, {how}"))
        }
    }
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
pub struct RouteCheck {
    verdict: Verdict,
    cost: Option<u64>,
    best_cost: Option<u64>,
    failed_move: Option<(usize, Violation)>,
    explanation: String,
}

impl RouteCheck {
    /// The judgement in one word.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// What the route paid, if it is legal.
    pub fn cost(&self) -> Option<u64> {
        self.cost
    }

    /// The least that any route pays, if this one ends on a goal.
    pub fn best_cost(&self) -> Option<u64> {
        self.best_cost
    }

    /// The index of the first illegal move, and the rule that it breaks.
    /// `None` for a legal route, and for any route from a blocked start.
    pub fn failed_move(&self) -> Option<(usize, Violation)> {
        self.failed_move
    }
}

impl fmt::Display for RouteCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.explanation)
    }
}
