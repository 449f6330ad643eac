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
use super::replay::confirm;
use crate::solver::model::{Cell, Features, Map, Maze};
use crate::solver::prepare::{Hierarchy, Nodes, Prepared};
use crate::solver::search::{Arrays, Ends, Meter, Result, Scratch};

pub(super) const HANDLES: Features = Features::STILL.without(Features::MOVE_CYCLE);
/// Each goal adds to the work, where it would only shorten a search of the grid.
const MOST_GOALS: usize = 32;
/// The first try is for a route within one part in so many of its lower bound.
const FIRST_SLACK: u64 = 50;

pub(super) fn suits(maze: &Maze) -> bool {
    // Only a trip to one goal has a bound, without which the search would cover a flat hierarchy.
    let most_goals = |own: &Hierarchy| if own.is_flat { 1 } else { MOST_GOALS };
    Prepared::hierarchy(maze.map()).is_some_and(|(own, _)| maze.goals().len() <= most_goals(own))
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    let Some((hierarchy, origin)) = Prepared::hierarchy(maze.map()) else {
        return Ok(Decision::Declined);
    };
    let must_check = maze.has_moving_walls() || !maze.map().has_own_attachment();
    let (trip, arrays) = ((hierarchy, origin, maze), scratch.arrays());
    let mut found =
        dispatch!(Level::new(), _ => cross(trip, with_route || must_check, arrays, meter))?;
    if let Some(found) = found.as_mut().filter(|_| must_check) {
        let Some(landings) = confirm(&Ends::of(maze, meter)?, found, meter)? else {
            return Ok(Decision::Declined);
        };
        found.is_confirmed = landings.is_empty();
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
) -> Result<Option<Found>> {
    let (start, scale) = (maze.start(), hierarchy.scale);
    let goals = || maze.free_goals();
    // The cheapest goal that needs no corner, and for each end, a bound on the way to the other.
    let (mut in_sight, mut bounds, mut least) = (None, None, 0);
    if let Nodes::Corners(corners) = &hierarchy.nodes {
        let across = |goal: Cell| (corners.cost_across(start, goal), goal);
        in_sight = goals().filter(|&goal| corners.is_in_sight(map, start, goal)).map(across).min();
        least = goals().map(|goal| across(goal).0).min().unwrap_or(0);
        if let (&[goal], None) = (maze.goals(), in_sight) {
            let toward = [goal, start].map(
                #[inline(always)]
                |end| AltToCell::new(map, Prepared::of(maze.map()), end),
            );
            least = toward[0].at(map.index(start) as u32, start);
            bounds = Some(toward);
        }
    }
    // Each end may see hundreds of corners. Most routes cost little more than their bound, and few
    // corners can lie on one that does.
    let most = in_sight.map_or(hierarchy.heaviest, |(cost, _)| cost);
    let mut to_beat =
        if bounds.is_some() { most.min(least + least / FIRST_SLACK + 1) } else { most };
    let climb = loop {
        let mut climb = Climb::new(hierarchy, map, with_route, arrays, meter)?;
        climb.to_beat = to_beat;
        if least < to_beat {
            climb.begin((start, 0), false, &bounds, meter)?;
            for goal in goals() {
                climb.begin((goal, scale.toll_at(map, goal)), true, &bounds, meter)?;
            }
            climb.run(&bounds, meter)?;
        }
        if climb.meeting.is_some() || std::mem::replace(&mut to_beat, most) == most {
            break climb;
        }
    };
    let mut trace = Trace { hierarchy, moves: Vec::new() };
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
