//! From a way through a hierarchy to its moves.

use super::climb::{Climb, slot};
use crate::solver::model::{Cell, Move};
use crate::solver::prepare::{Hierarchy, Legs, Nodes, Via};
use crate::solver::search::{Meter, Result, SolveError};

const SHORT_LEG: usize = 32;

/// An arc of the node `owner`, which is walked to that node if `is_backward`, and else from it.
#[derive(Clone, Copy)]
struct Arc {
    owner: u32,
    other: u32,
    is_backward: bool,
    /// Looked up ahead of its use, so that the cache misses of several arcs overlap.
    via: Option<u32>,
}

impl Arc {
    #[inline(always)]
    fn of(hierarchy: &Hierarchy, owner: u32, other: u32, is_backward: bool) -> Self {
        let via = hierarchy.side(is_backward).arcs.find(owner, other).map(|(_, via)| via);
        Self { owner, other, is_backward, via }
    }
}

pub(super) struct Trace<'a> {
    pub hierarchy: &'a Hierarchy,
    pub moves: Vec<Move>,
}

impl Trace<'_> {
    #[inline(always)]
    pub fn add_legs(&mut self, Legs(legs): Legs, meter: &mut Meter) -> Result<()> {
        for (step, count) in legs {
            let length = self.moves.len() + count as usize;
            meter.make_room(&mut self.moves, count as usize + SHORT_LEG)?;
            // Most legs take this one store, with no call and no branch that is hard to predict.
            self.moves.extend_from_slice(&[step; SHORT_LEG]);
            if count as usize > SHORT_LEG {
                self.moves.resize(length, step);
            }
            self.moves.truncate(length);
        }
        Ok(())
    }

    /// The route from `start` to one of the `goals` whose halves meet on the node `meeting`.
    pub fn add_route(
        &mut self,
        climb: &Climb,
        meeting: u32,
        (start, goals): (Cell, impl Iterator<Item = Cell> + Clone),
        meter: &mut Meter,
    ) -> Result<()> {
        let hierarchy = self.hierarchy;
        let half =
            |is_backward| self.half(climb, meeting, is_backward).ok_or(SolveError::FailedReplay);
        let (up, down) = (half(false)?, half(true)?);
        let arc =
            |is_backward| move |pair: &[u32]| Arc::of(hierarchy, pair[0], pair[1], is_backward);
        let mut arcs: Vec<Arc> =
            up.windows(2).map(arc(false)).chain(down.windows(2).rev().map(arc(true))).collect();
        let ends = [up[0], down[0]].map(|node| hierarchy.corner_cell(node));
        let (Nodes::Corners(corners), [Some(first), Some(last)]) = (&hierarchy.nodes, ends) else {
            return self.add_arcs(&mut arcs, meter);
        };
        self.add_legs(corners.legs(start, first), meter)?;
        self.add_arcs(&mut arcs, meter)?;
        let is_alone = goals.clone().nth(1).is_none();
        let sees = |&goal: &Cell| is_alone || climb.sees(goal, down[0]);
        let goal = goals.filter(sees).min_by_key(|&goal| corners.cost_across(goal, last));
        self.add_legs(corners.legs(goal.ok_or(SolveError::FailedReplay)?, last).reversed(), meter)
    }

    /// The nodes from one end up to `meeting`.
    fn half(&self, climb: &Climb, meeting: u32, is_backward: bool) -> Option<Vec<u32>> {
        let labels = &self.hierarchy.side(is_backward).labels;
        let (hubs, whole) = (self.hierarchy.hub_count(), climb.weight(slot(meeting, is_backward)));
        let has_way = |&&(own, weight): &&(u32, u64)| {
            own == slot(own >> 1, is_backward)
                && own >> 1 < hubs
                && weight <= whole
                && labels
                    .find_near_front(own >> 1, meeting)
                    .is_some_and(|(rest, _)| weight + rest == whole)
        };
        let entry = if meeting < hubs { climb.expanded.iter().find(has_way) } else { None };
        let mut node = entry.map_or(meeting, |entry| entry.0 >> 1);
        let mut nodes: Vec<u32> =
            std::iter::successors(Some(node), |&node| climb.parent(slot(node, is_backward)))
                .collect();
        nodes.reverse();
        while node != meeting {
            node = labels.find_near_front(node, meeting)?.1;
            nodes.push(node);
        }
        Some(nodes)
    }

    fn add_arcs(&mut self, arcs: &mut Vec<Arc>, meter: &mut Meter) -> Result<()> {
        arcs.reverse();
        while let Some(Arc { owner, other, is_backward, via }) = arcs.pop() {
            meter.spend(1)?;
            match Via::unpack(via.ok_or(SolveError::FailedReplay)?) {
                Via::Legs(legs) => {
                    self.add_legs(if is_backward { legs.reversed() } else { legs }, meter)?
                }
                Via::Steps(steps) => {
                    let ((moves, count), first) = (steps.padded(), self.moves.len());
                    meter.make_room(&mut self.moves, moves.len())?;
                    self.moves.extend_from_slice(&moves);
                    self.moves.truncate(first + count);
                    if is_backward {
                        self.moves[first..].reverse();
                        self.moves[first..].iter_mut().for_each(|step| *step = step.opposite());
                    }
                }
                Via::Node(via) => {
                    let (from, to) = if is_backward { (other, owner) } else { (owner, other) };
                    arcs.push(Arc::of(self.hierarchy, via, to, false));
                    arcs.push(Arc::of(self.hierarchy, via, from, true));
                }
            }
        }
        Ok(())
    }
}
