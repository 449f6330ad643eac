//! Routes among moving walls.
//!
//! Which search will be the fastest is rarely plain beforehand. So those that are fast when they fit
//! come first, each within a budget of work, and the one that always ends comes last.

mod cost_left;
pub(super) mod refine;
pub(super) mod safe_intervals;

pub(super) use self::cost_left::CostLeft;
use super::alt::Alt;
use super::bitset;
use super::decision::{Decision, Found};
use super::general::{self, GeneralSearch};
use crate::solver::model::{Maze, WallGroup};
use crate::solver::search::{Ends, Meter, Result, Scratch, SolveError};

/// The bitset search draws every group at every tick, so it suits only a few.
const MOST_BITSET_GROUPS: usize = 8;
const LEAST_BUDGET: u64 = 1 << 13;
/// Each round of the general search does this many times the work of the last, up to the most.
const GROWTH: u64 = 4;
const MOST_BUDGET: u64 = 1 << 28;
/// With less work than this, refinement could not prove that a way is shut. It doubles twice, since
/// a long wait for a door takes more.
const REFINEMENT_PER_CELL: u64 = 7;

pub(super) fn suits(maze: &Maze) -> bool {
    !maze.walls_stand_still()
}

#[inline(always)]
fn suits_bitsets(maze: &Maze) -> bool {
    maze.wall_groups().len() <= MOST_BITSET_GROUPS && !safe_intervals::suit(maze)
}

/// On a board of one word, and among so many walls that no heuristic helps, whole rows at a time win.
#[inline]
pub(super) fn is_crowded(maze: &Maze) -> bool {
    let (cells, walls) =
        (maze.map().cell_count(), maze.wall_groups().iter().map(WallGroup::wall_count));
    (cells <= u64::BITS as usize || (suits(maze) && 100 * walls.sum::<usize>() >= cells))
        && suits_bitsets(maze)
}

/// The bitset search, for long enough to cross the map several times, but not to wait out a long period.
#[inline]
pub(super) fn try_bitsets(
    maze: &Maze,
    with_route: bool,
    _: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    let budget = 8 * LEAST_BUDGET + 64 * maze.map().cell_count() as u64;
    let decision = meter.within(budget, |meter| bitset::search(maze, with_route, meter))?;
    Ok(decision.unwrap_or(Decision::Declined))
}

/// About what the cost left takes to work out, and enough to follow a route once it is known.
fn first_budget(maze: &Maze) -> u64 {
    LEAST_BUDGET + maze.map().cell_count() as u64 / 4
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    if maze.hold_goal()
        && !safe_intervals::suit(maze)
        && Ends::of(maze, meter)?.are_free_from_the_start()
    {
        // No wall ever reaches a goal, so drop `hold_goal`, which the bitset search does not know.
        meter.spend(maze.wall_groups().iter().map(WallGroup::work_to_copy).sum())?;
        return search(&maze.without_holding(), with_route, scratch, meter);
    }
    // A short or open trip ends before a better heuristic could be worked out.
    let hopeful = |meter: &mut Meter| match safe_intervals::suit(maze) {
        true => safe_intervals::search(maze, with_route, &mut Alt::new(maze, meter)?, meter),
        false => general::search(maze, with_route, &mut Alt::new(maze, meter)?, meter),
    };
    if let Some(found) = meter.within(first_budget(maze), hopeful)? {
        return Ok(Decision::Answered(found));
    }
    if maze.features().are_within(bitset::HANDLES)
        && suits_bitsets(maze)
        && let answered @ Decision::Answered(_) = try_bitsets(maze, with_route, scratch, meter)?
    {
        return Ok(answered);
    }
    let outward = CostLeft::outward_trip(maze);
    let cost_left = &mut CostLeft::new(maze, outward.as_ref(), meter)?;
    match safe_intervals::suit(maze) {
        true => safe_intervals::search(maze, with_route, cost_left, meter),
        false => search_and_refine(maze, with_route, cost_left, meter),
    }
    .map(Decision::Answered)
}

/// The general search ends soon unless the period is long, and refinement ends soon if few groups
/// matter. They take turns, and refinement gets the smaller share, since it begins anew each time.
fn search_and_refine(
    maze: &Maze,
    with_route: bool,
    cost_left: &mut CostLeft,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let mut may_try_bitsets = maze.features().are_within(bitset::HANDLES);
    let mut by_bitsets = |meter: &mut Meter| match std::mem::take(&mut may_try_bitsets) {
        true => meter.scoped(|meter| bitset::search(maze, with_route, meter)),
        false => Ok(Decision::Declined),
    };
    let ends = Ends::of(maze, meter)?;
    let searched = meter.scoped(|meter| {
        let mut search = GeneralSearch::for_route(&ends, with_route, cost_left, meter)?;
        let mut budget = 4 * first_budget(maze);
        for round in 0.. {
            let until = if budget > MOST_BUDGET { u64::MAX } else { meter.work() + budget };
            if let Decision::Answered(found) = search.find_route(&ends, cost_left, until, meter)? {
                return Ok(found);
            }
            let least = (REFINEMENT_PER_CELL * maze.map().cell_count() as u64) << round.min(2);
            let share = least.max(budget / 2);
            if let Decision::Answered(found) = refine::search(maze, share, cost_left, meter)? {
                return Ok(found);
            }
            // Where every move pays the same, a bit for each state goes much further.
            if round == 3
                && let Decision::Answered(found) = by_bitsets(meter)?
            {
                return Ok(found);
            }
            budget *= GROWTH;
        }
        Err(SolveError::SearchTooLarge)
    });
    if searched != Err(SolveError::SearchTooLarge) {
        return searched;
    }
    // The other two need far less memory.
    match refine::search(maze, MOST_BUDGET / 16, cost_left, meter)? {
        Decision::Declined => by_bitsets(meter)?,
        answered => answered,
    }
    .answer()
    .ok_or(SolveError::SearchTooLarge)
}
