//! Routes for walkers with a heading, variables, actions or a body.

pub(crate) mod body;
pub(super) mod dense;
mod relaxed;
mod transitions;

pub(super) use self::relaxed::RelaxedCostLeft;
use super::decision::Decision;
use super::general;
use crate::solver::model::{Features, Maze};
use crate::solver::search::{Meter, Result, Scratch, StraightLine};

pub(super) const HANDLES: Features = Features::of(&[Features::BOUNDED_BY_MAP, Features::WALKER]);

pub(super) fn suits(maze: &Maze) -> bool {
    maze.features().contain(Features::WALKER)
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    // A short trip on a large map ends before the tables could be made.
    let hopeful = |meter: &mut Meter| {
        general::search(maze, with_route, &mut StraightLine::new(maze, meter)?, meter)
    };
    if let Some(found) = meter.within(maze.map().cell_count() as u64 / 8, hopeful)? {
        return Ok(Decision::Answered(found));
    }
    let mut cost_left = RelaxedCostLeft::new(maze, scratch, meter)?;
    match dense::search(maze, with_route, &cost_left, scratch, meter)? {
        Decision::Declined => {
            general::search(maze, with_route, &mut cost_left, meter).map(Decision::Answered)
        }
        answered => Ok(answered),
    }
}
