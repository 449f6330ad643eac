//! Walks back from a goal through settled costs, by moves that account for them exactly.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::block::GiveUp;
use super::sweeps::Sweeps;
use crate::solver::model::{Cell, Move};
use crate::solver::search::{Meter, SolveError};

/// The work of looking back from one state.
const WORK: usize = 8;

/// A cell, and the phase of the move that is made from it.
type State = (Cell, usize);

impl Sweeps<'_> {
    /// The moves that could end on `state`, each with the state that it is made from.
    #[inline]
    fn moves_onto(&self, (cell, phase): State) -> impl Iterator<Item = (Move, State)> {
        let cycle = self.maze.move_cycle();
        let phase = phase.checked_sub(1).unwrap_or(cycle.len() - 1);
        cycle[phase].iter().map(move |step| (step, (cell.after(step.opposite()), phase)))
    }

    /// Those made from states that cost exactly `cost`.
    fn ways_into(&self, state: State, cost: u64) -> impl Iterator<Item = (Move, State)> {
        self.moves_onto(state).filter(move |&(_, (from, phase))| {
            self.maze.map().contains(from) && self.cost(from, phase) == Some(cost)
        })
    }

    /// One of them. The `last` block usually has it, which spares finding a block for every move.
    #[inline]
    fn way_into(&self, state: State, cost: u64, last: &mut usize) -> Option<(Move, State)> {
        let is_in = |index: usize, (from, phase): State| {
            let block = self.blocks[index].as_ref();
            block.is_some_and(|block| {
                block.area.contains(from) && block.cost(from, phase) == Some(cost)
            })
        };
        self.moves_onto(state).find(|&(_, from)| is_in(*last, from)).or_else(|| {
            let (step, from) = self.ways_into(state, cost).next()?;
            *last = self.holders(from.0).find(|&index| is_in(index, from))?;
            Some((step, from))
        })
    }
}

/// The moves of a route that costs `best`.
pub(super) fn route(
    sweeps: &mut Sweeps,
    best: u64,
    meter: &mut Meter,
) -> Result<Vec<Move>, GiveUp> {
    let maze = sweeps.maze;
    let start = (maze.start(), maze.map().phase_at(maze.start_tick().into()));
    let phases = |&goal| (0..maze.move_cycle().len()).map(move |phase| (goal, phase));
    let is_best = |&(goal, phase): &State| sweeps.cost(goal, phase) == Some(best);
    let mut state =
        maze.goals().iter().flat_map(phases).find(is_best).ok_or(SolveError::FailedReplay)?;
    let (mut moves, mut cost, mut block) = (Vec::new(), best, 0);
    while state != start {
        meter.spend(WORK)?;
        meter.make_room(&mut moves, 1)?;
        let paid = maze.cost(state.0).unwrap_or(0);
        if paid == 0 {
            state = cross_free_cells(sweeps, (state, start), cost, &mut moves, meter)?;
            continue;
        }
        cost -= u64::from(paid);
        let (step, from) =
            sweeps.way_into(state, cost, &mut block).ok_or(SolveError::FailedReplay)?;
        moves.push(step);
        state = from;
    }
    moves.reverse();
    // Over free cells, the walk may have passed another goal.
    let mut cell = maze.start();
    let before_goal = moves.iter().take_while(|&&step| {
        cell = cell.after(step);
        !maze.is_goal(cell)
    });
    moves.truncate(before_goal.count() + 1);
    Ok(moves)
}

/// Over free cells the cost does not fall, so a walk back could go in circles. This searches,
/// breadth first, for the nearest state that is the `start` or was paid for, and returns it.
fn cross_free_cells(
    sweeps: &mut Sweeps,
    (end, start): (State, State),
    cost: u64,
    moves: &mut Vec<Move>,
    meter: &mut Meter,
) -> Result<State, GiveUp> {
    let maze = sweeps.maze;
    let mut onward = HashMap::<State, (Move, State)>::default();
    let mut queue = VecDeque::from([end]);
    let found = meter.scoped(|meter| {
        while let Some(state) = queue.pop_front() {
            if state == start || maze.cost(state.0) != Some(0) {
                return Ok(state);
            }
            sweeps.spend(WORK, meter)?;
            meter.reserve(4 * size_of::<(State, Move, State)>())?;
            for (step, from) in sweeps.ways_into(state, cost).filter(|&(_, from)| from != end) {
                onward.entry(from).or_insert_with(|| {
                    queue.push_back(from);
                    (step, state)
                });
            }
        }
        Err(GiveUp::Error(SolveError::FailedReplay))
    })?;
    let ways = std::iter::successors(onward.get(&found), |(_, next)| onward.get(next));
    let crossing: Vec<Move> = ways.map(|way| way.0).collect();
    meter.make_room(moves, crossing.len())?;
    moves.extend(crossing.into_iter().rev());
    Ok(found)
}
