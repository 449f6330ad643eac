//! From the corners of a route to its moves.

use super::crossing::{Crossing, END};
use crate::solver::model::{Cell, Move};
use crate::solver::prepare::SubgoalGraph;
use crate::solver::search::{Meter, SolveError};

const SHORT_LEG: usize = 32;

#[inline]
pub(super) fn in_sight(
    graph: &SubgoalGraph,
    start: Cell,
    goal: Cell,
    meter: &mut Meter,
) -> Result<Vec<Move>, SolveError> {
    let mut trace = Trace { graph, moves: Vec::new(), earlier: Vec::new() };
    trace.add_legs(start, goal, meter)?;
    trace.moves.reverse();
    Ok(trace.moves)
}

/// The route on which the two searches met at `corner`. The start's `parents` come first.
pub(super) fn through(
    Crossing { graph, start, goal, .. }: Crossing,
    (corner, cost): (u32, u64),
    parents: &[u32],
    meter: &mut Meter,
) -> Result<Vec<Move>, SolveError> {
    let mut trace = Trace { graph, moves: Vec::new(), earlier: Vec::new() };
    meter.make_room(&mut trace.moves, (cost / graph.prices[1]) as usize + SHORT_LEG)?;
    let (from_start, from_goal) = parents.split_at(graph.node_count());
    trace.add_climb(start, corner, from_start, meter)?;
    trace.moves.reverse();
    let first_part = trace.moves.len();
    trace.add_climb(goal, corner, from_goal, meter)?;
    trace.moves[first_part..].iter_mut().for_each(|step| *step = step.opposite());
    Ok(trace.moves)
}

/// Gathers the moves of each way that it is given, the last first.
struct Trace<'a> {
    graph: &'a SubgoalGraph,
    moves: Vec<Move>,
    /// The edges still to unpack: the corner that each leaves, and the one by which it goes.
    earlier: Vec<(u32, Option<u32>)>,
}

impl Trace<'_> {
    #[inline(always)]
    fn add_legs(&mut self, from: Cell, to: Cell, meter: &mut Meter) -> Result<(), SolveError> {
        for (step, count) in self.graph.corners.legs(from, to).into_iter().rev() {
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

    fn add_climb(
        &mut self,
        end: Cell,
        mut corner: u32,
        parents: &[u32],
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        let graph = self.graph;
        while parents[corner as usize] != END {
            let parent = parents[corner as usize];
            let mut unpacked = 0;
            self.earlier.push((parent, graph.via(parent, corner)));
            while let Some((mut from, mut via)) = self.earlier.pop() {
                while let Some(middle) = via {
                    self.earlier.push((from, graph.via(middle, from)));
                    (from, via) = (middle, graph.via(middle, corner));
                }
                self.add_legs(graph.cell(from), graph.cell(corner), meter)?;
                (corner, unpacked) = (from, unpacked + 1);
            }
            meter.spend(unpacked)?;
        }
        self.add_legs(end, graph.cell(corner), meter)
    }
}
