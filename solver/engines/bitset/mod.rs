//! Bit-parallel breadth-first search, for mazes in which every move costs the same.
//!
//! The cheapest route is then the earliest, so there is no queue. The frontier is the set of cells
//! on which the walker can stand at a tick; shifts and masks give the next tick's, and the first
//! frontier that holds a goal is the answer.
//!
//! Once the rules repeat, the frontier is sifted once a period: a cell that it held a whole number
//! of periods ago can lead nowhere new, and is dropped. Each sifting then either sees a new cell or
//! empties the frontier, which proves that there is no route.
//!
//! On a large grid, a route that is hardly longer than the straight line is looked for first. Cells
//! too far from every goal to meet that horizon are left out, so the frontier stays a small patch.
//! Any route found so is the earliest; finding none proves nothing, and the horizon is put back.

mod frontier;
mod history;
mod horizon;
mod leap;
mod plane;
mod strips;
mod word;

use fearless_simd::{Level, dispatch};

use self::frontier::Frontier;
pub(super) use self::horizon::Horizon;
use self::leap::Leaper;
pub(super) use self::strips::Plan;
use self::strips::Strips;
use self::word::Word;
use super::decision::{Decision, Found};
use crate::solver::model::{Features, Maze, Move, Timeline};
use crate::solver::search::{Meter, Result, Scratch, SolveError};

pub(super) const HANDLES: Features = Features::of(&[
    Features::MOVE_CYCLE,
    Features::CORNER_RULE,
    Features::STANDING_WALLS,
    Features::MOVING_WALLS,
]);

/// Whether the frontiers find that no goal can be reached, which does not depend on what moves pay.
pub(super) fn proves_no_route(maze: &Maze, meter: &mut Meter) -> Result<bool> {
    // A goal that cannot be touched cannot be held either.
    let harmless = [HANDLES, Features::VARIED_COSTS, Features::PRICES, Features::HOLD_GOAL];
    Ok(maze.features().are_within(Features::of(&harmless))
        && !maze.is_goal(maze.start())
        && search(maze, false, meter)? == Decision::Answered(None))
}

/// A small board on which every tick is like the last, such as a falling one.
#[inline(always)]
pub(super) fn is_steady_word(maze: &Maze) -> bool {
    word::fits(maze) && word::is_steady(maze)
}

/// It needs no budget: the walls stand still or soon leave, and from then on each tick sees a new cell.
pub(super) fn search_steady_word(
    maze: &Maze,
    with_route: bool,
    _: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    match with_route {
        true => run(Word::<true>::new(maze), maze, true, meter),
        false => run(Word::<true>::new(maze), maze, false, meter),
    }
}

pub(super) fn search(maze: &Maze, with_route: bool, meter: &mut Meter) -> Result<Decision> {
    match word::fits(maze) {
        true => run(Word::<false>::new(maze), maze, with_route, meter),
        false => search_large(maze, with_route, Level::new(), meter),
    }
}

#[inline(never)]
pub(super) fn search_large(
    maze: &Maze,
    with_route: bool,
    level: Level,
    meter: &mut Meter,
) -> Result<Decision> {
    let mut attempt =
        |horizon| search_strips(maze, with_route, Plan::new(maze, horizon), level, meter);
    // A horizon narrows with every tick, so frontiers under it cannot be taken to repeat, as a leap needs.
    for horizon in Horizon::worth_trying(maze).filter(|_| !maze.walls().have_one_off_group) {
        if let found @ Decision::Answered(Some(_)) = attempt(Some(horizon))? {
            return Ok(found);
        }
    }
    attempt(None)
}

/// Under a horizon, an answer of no route means only that there is none in time.
pub(super) fn search_strips(
    maze: &Maze,
    with_route: bool,
    plan: Plan,
    level: Level,
    meter: &mut Meter,
) -> Result<Decision> {
    meter.scoped(|meter| {
        let strips = Strips::new(maze, plan, meter)?;
        dispatch!(level, _ => run(strips, maze, with_route, meter))
    })
}

#[inline(always)]
fn run<F: Frontier>(
    mut frontier: F,
    maze: &Maze,
    with_route: bool,
    meter: &mut Meter,
) -> Result<Decision> {
    let timeline = Timeline::of(maze);
    let mut next_sifting = timeline.settles;
    let (mut tick, mut count) = (u64::from(maze.start_tick()), 0);
    let mut leaper =
        (F::MAY_LEAP && !with_route && maze.walls().have_one_off_group).then(Leaper::default);
    let goal = loop {
        if let Some(leaper) = &mut leaper {
            let skipped = leaper.ticks_to_skip(maze, tick, frontier.words(), meter)?;
            (tick, count) = (tick + skipped, count + skipped as usize);
        }
        if tick == next_sifting {
            frontier.sift(meter)?;
            next_sifting = tick.saturating_add(timeline.period.unwrap_or(u64::MAX));
        }
        if frontier.is_empty() {
            return Ok(Decision::Answered(None));
        }
        if with_route {
            frontier.record(count, meter)?;
        }
        if !frontier.advance(tick, meter)? {
            return Ok(Decision::Declined);
        }
        (tick, count) = (tick + 1, count + 1);
        if let Some(goal) = frontier.goal() {
            break goal;
        }
    };
    let mut moves = Vec::new();
    if with_route {
        moves = meter.filled(Move::Stay, count)?;
        frontier.trace(goal, &mut moves, meter)?;
    }
    let cost = (count as u64).checked_mul(maze.map().terrain().dearest.into());
    Ok(Decision::Answered(Some(Found::new(cost.ok_or(SolveError::SearchTooLarge)?, moves))))
}
