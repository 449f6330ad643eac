//! Trips and matrices on the hierarchy of a prepared map.
//!
//! Walls that stand still only take routes away, as do the changes that a map has had since it was
//! prepared. So a cheapest route of the hierarchy that still costs the same is cheapest among them too.

mod climb;
mod matrix;
mod trace;

use fearless_simd::{Level, dispatch};

use self::climb::Climb;
pub(super) use self::matrix::matrix;
use self::trace::Trace;
use super::alt::AltToCell;
use super::decision::{Decision, Found};
use crate::solver::model::{Cell, Features, Map, Maze, Move};
use crate::solver::prepare::{Hierarchy, Nodes, Prepared};
use crate::solver::search::{Arrays, Meter, Scratch, SolveError};

pub(super) const HANDLES: Features = Features::STILL.without(Features::MOVE_CYCLE);
/// Each goal adds to the work, where it would only shorten a search of the grid.
const MOST_GOALS: usize = 32;

pub(super) fn suits(maze: &Maze) -> bool {
    maze.goals().len() <= MOST_GOALS
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision, SolveError> {
    let Some((hierarchy, origin)) = Prepared::hierarchy(maze.map()) else {
        return Ok(Decision::Declined);
    };
    let must_check = maze.has_moving_walls() || !maze.map().has_own_attachment();
    let (trip, arrays) = ((hierarchy, origin, maze), scratch.arrays());
    let mut found =
        dispatch!(Level::new(), _ => cross(trip, with_route || must_check, arrays, meter))?;
    if let Some(found) = found.as_mut().filter(|_| must_check) {
        meter.spend(found.moves.len() * (1 + maze.walls().work()) / 2)?;
        let is_bare = maze.is_bare();
        let step = |(state, cost), &step: &Move| {
            let made = if is_bare {
                maze.make::<false, false>(state, step)
            } else {
                maze.step(state, step)
            };
            made.map(|(next, price)| (next, cost + u64::from(price))).ok()
        };
        let end = found.moves.iter().try_fold((maze.first_state(), 0), step);
        if end.is_none_or(|(_, cost)| cost != found.cost) {
            return Ok(Decision::Declined);
        }
        found.moves.truncate(if with_route { usize::MAX } else { 0 });
    }
    Ok(Decision::Answered(found))
}

/// The cheapest route between the ends of `maze` on `map`, from which `hierarchy` was worked out.
#[inline(always)]
fn cross(
    (hierarchy, map, maze): (&Hierarchy, &Map, &Maze),
    with_route: bool,
    arrays: &mut Arrays,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    let (start, scale) = (maze.start(), hierarchy.scale);
    let goals = || maze.goals().iter().copied().filter(|&goal| maze.cost(goal).is_some());
    let mut climb = Climb::new(hierarchy, map, with_route, arrays, meter)?;
    // The cheapest goal that needs no corner, and for each end, a bound on the way to the other.
    let (mut in_sight, mut bounds, mut must_climb) = (None, None, true);
    if let Nodes::Corners(corners) = &hierarchy.nodes {
        let across = |goal: Cell| (corners.cost_across(start, goal), goal);
        in_sight = goals().filter(|&goal| corners.is_in_sight(map, start, goal)).map(across).min();
        climb.to_beat = in_sight.map_or(climb.to_beat, |(cost, _)| cost);
        must_climb = goals().any(|goal| across(goal).0 < climb.to_beat);
        if let &[goal] = maze.goals() {
            // Each end may see hundreds of corners, of which few lie toward the other.
            let prepared = Prepared::of(maze.map());
            let toward = |end| AltToCell::new(map, prepared, end).among(&hierarchy.corner_heights);
            bounds = Some([toward(goal), toward(start)]);
        }
    }
    if must_climb {
        climb.begin((start, 0), false, &bounds, meter)?;
        for goal in goals() {
            climb.begin((goal, scale.toll_at(map, goal)), true, &bounds, meter)?;
        }
        climb.run(&bounds, meter)?;
    }
    let mut trace = Trace::new(hierarchy);
    match (climb.meeting, in_sight, &hierarchy.nodes) {
        (None, None, _) => return Ok(None),
        _ if !with_route => {}
        (Some(meeting), ..) => trace.add_route(&climb, meeting, (start, goals()), meter)?,
        (None, Some((_, goal)), Nodes::Corners(corners)) => {
            trace.add_legs(corners.legs(start, goal), meter)?
        }
        (None, Some(_), Nodes::Cells(_)) => {}
    }
    Ok(Some(Found::new(scale.cost(climb.to_beat, scale.toll_at(map, start)), trace.moves)))
}
