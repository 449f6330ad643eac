//! A* over the corners of a prepared map, guided by their landmarks.
//!
//! The start and the goal are joined to the corners that they see. Walls that stand still only take
//! routes away, so a cheapest route that meets none of them is cheapest among them too.

mod climb;
mod crossing;
mod trace;

use fearless_simd::{Level, dispatch};

use self::crossing::Crossing;
use super::decision::{Decision, Found};
use crate::solver::model::{Features, Maze, Move};
use crate::solver::prepare::Prepared;
use crate::solver::search::{Meter, Scratch, SolveError};

pub(super) const HANDLES: Features =
    Features::of(&[Features::CORNER_RULE, Features::PRICES, Features::STANDING_WALLS]);
/// Each goal takes a search of its own.
const MOST_GOALS: usize = 16;

pub(super) fn suits(maze: &Maze) -> bool {
    maze.goals().len() <= MOST_GOALS
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision, SolveError> {
    let (map, has_walls) = (maze.map(), maze.has_moving_walls());
    let Some(prepared) = Prepared::for_maze(maze).filter(|_| map.has_own_attachment()) else {
        return Ok(Decision::Declined);
    };
    let Some(graph) = &prepared.subgoals else { return Ok(Decision::Declined) };
    let mut best: Option<Found> = None;
    // The likeliest first, since its cost cuts the other searches short.
    let (mut goals, mut count) = ([maze.start(); MOST_GOALS], 0);
    for (slot, goal) in goals.iter_mut().zip(prepared.goals_in_reach(maze)) {
        (*slot, count) = (goal, count + 1);
    }
    goals[..count].sort_by_key(|&goal| graph.cost_across(maze.start(), goal));
    for &goal in &goals[..count] {
        let to_beat = best.as_ref().map_or(u64::MAX, |best| best.cost);
        let crossing = Crossing { map, graph, start: maze.start(), goal, to_beat };
        best = meter
            .scoped(|meter| cross(crossing, with_route || has_walls, scratch, meter))?
            .or(best);
    }
    if let Some(found) = best.as_mut().filter(|_| has_walls) {
        meter.spend(found.moves.len() * maze.walls().work())?;
        let mut cell = maze.start();
        let mut is_blocked = |&step: &Move| {
            cell = cell.after(step);
            maze.is_covered(cell, maze.start_tick().into())
        };
        if found.moves.iter().any(&mut is_blocked) {
            return Ok(Decision::Declined);
        }
        found.moves.truncate(if with_route { usize::MAX } else { 0 });
    }
    Ok(Decision::Answered(best))
}

fn cross(
    crossing: Crossing,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    let Crossing { map, graph, start, goal, to_beat } = crossing;
    let (mut moves, straight) = (Vec::new(), graph.cost_across(start, goal));
    if straight >= to_beat {
        return Ok(None);
    }
    if graph.corners.is_in_sight(map, start, goal) {
        if with_route {
            moves = trace::in_sight(graph, start, goal, meter)?;
        }
        return Ok(Some(Found::new(straight, moves)));
    }
    let arrays = scratch.arrays();
    let meeting = dispatch!(Level::new(), _ => climb::meet(crossing, arrays, meter))?;
    let Some(corner) = meeting.corner else { return Ok(None) };
    if with_route {
        moves = trace::through(crossing, (corner, meeting.cost), &arrays.parents, meter)?;
    }
    Ok(Some(Found::new(meeting.cost, moves)))
}
