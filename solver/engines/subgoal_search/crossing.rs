//! One question to the subgoal graph.

use crate::solver::model::{Cell, Map};
use crate::solver::prepare::SubgoalGraph;

/// The parent of a corner that is reached straight from the start, or from the goal.
pub(super) const END: u32 = u32::MAX;

/// A trip between two free cells.
#[derive(Clone, Copy)]
pub(super) struct Crossing<'a> {
    pub map: &'a Map,
    pub graph: &'a SubgoalGraph,
    pub start: Cell,
    pub goal: Cell,
    /// Only a cheaper route is of use.
    pub to_beat: u64,
}
