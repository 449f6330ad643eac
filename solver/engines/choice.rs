//! Which engine solves which maze.
//!
//! Only the maze decides, and how far its map is prepared: never the CPU, the clock or earlier trips.
//! Every engine assumes a free start on which the route does not end, and a goal that is no fixed wall.

use super::alt::Alt;
use super::decision::{Decision, Found};
use super::{
    bitset, general, grid_a_star, heap_cell, hierarchy, jump_points, key_graph, sweep, timed,
    walker,
};
use crate::solver::model::{Features, Maze};
use crate::solver::prepare::Prepared;
use crate::solver::search::{Meter, Result, Scratch};

pub(super) type Suits = fn(&Maze) -> bool;
pub(super) type Search = fn(&Maze, bool, &mut Scratch, &mut Meter) -> Result<Decision>;

/// The first that handles a maze's rules, suits it and does not decline, answers it.
#[rustfmt::skip]
const ENGINES: [(Features, Suits, Search); 12] = [
    // The rules that it handles  When it is likely the fastest  The engine
    (bitset::HANDLES,             bitset::is_steady_word,        bitset::search_steady_word),
    (bitset::HANDLES,             timed::is_crowded,             timed::try_bitsets),
    (Features::BOUNDED_BY_MAP,    has_no_goal_in_reach,          no_route),
    (hierarchy::HANDLES,          hierarchy::suits,              hierarchy::search),
    (jump_points::HANDLES,        jump_points::suits,            jump_points::search),
    (grid_a_star::HANDLES,        has_sharp_landmarks,           grid_a_star::search),
    (sweep::HANDLES,              sweep::suits,                  sweep::search),
    (heap_cell::HANDLES,          heap_cell::suits,              heap_cell::search),
    (grid_a_star::HANDLES,        grid_a_star::suits,            grid_a_star::search),
    (key_graph::HANDLES,          key_graph::suits,              key_graph::search),
    (Features::BOUNDED_BY_MAP,    timed::suits,                  timed::search),
    (walker::HANDLES,             walker::suits,                 walker::search),
];

/// The cheapest route, or `None` where it is proven that there is none.
#[inline]
pub(crate) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let features = maze.features();
    for (handles, suits, search) in &ENGINES {
        if features.are_within(*handles)
            && suits(maze)
            && let Decision::Answered(found) =
                meter.scoped(|meter| search(maze, with_route, scratch, meter))?
        {
            return Ok(found);
        }
    }
    general::search(maze, with_route, &mut Alt::new(maze, meter)?, meter)
}

pub(super) fn has_no_goal_in_reach(maze: &Maze) -> bool {
    Prepared::for_maze(maze).is_some_and(|prepared| prepared.goals_in_reach(maze).next().is_none())
}

fn no_route(_: &Maze, _: bool, _: &mut Scratch, _: &mut Meter) -> Result<Decision> {
    Ok(Decision::Answered(None))
}

fn has_sharp_landmarks(maze: &Maze) -> bool {
    grid_a_star::suits(maze)
        && Prepared::for_maze(maze).is_some_and(|prepared| prepared.has_sharp_landmarks)
}
