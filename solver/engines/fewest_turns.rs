//! Of the cheapest routes, one with the fewest changes of direction.
//!
//! Where a cell is the whole state, jump point search or A* gives the cost of every cell that may lie on a
//! cheapest route. Those routes are then the ones whose every move pays just the difference. A
//! breadth-first search back from the goals follows such moves in straight lines, one turn at a time.
//!
//! Any other maze goes to the general search, with the turns as the last digit of each cost.

use super::decision::Found;
use super::general::GeneralSearch;
use super::grid_a_star::Task;
use super::walker::RelaxedCostLeft;
use super::{choice, grid_a_star, jump_points};
use crate::solver::model::{DIRECTIONS, Features, Maze, Move};
use crate::solver::search::{CellGraph, Ends, Labels, Meter, Result, Scratch, SolveError};

const STRAIGHT_LINES: Features =
    Features::STILL.without(Features::of(&[Features::MOVE_CYCLE, Features::PORTALS]));

pub(crate) fn turns(moves: &[Move]) -> u64 {
    let directions = || moves.iter().filter(|&&step| step != Move::Stay);
    directions().zip(directions().skip(1)).filter(|(a, b)| a != b).count() as u64
}

/// `None` where it is proven that there is no route. It assumes what every engine does.
pub(crate) fn straightest(
    maze: &Maze,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let (map, features) = (maze.map(), maze.features());
    if features.are_within(jump_points::HANDLES)
        && jump_points::suits(maze)
        && !choice::has_no_goal_in_reach(maze)
        && let Some((any, labels)) = jump_points::run::<true>(maze, false, scratch, meter)?
    {
        let prices = DIRECTIONS.map(|step| map.paid_weights().of(step) * map.terrain().dearest);
        let price_of = |_, direction| prices[usize::from(direction)];
        return any.map(|any| follow_lines(maze, any.cost, price_of, &labels, meter)).transpose();
    }
    let any = match choice::search(maze, true, scratch, meter)? {
        Some(any) if turns(&any.moves) > 0 => any,
        straight => return Ok(straight),
    };
    if !features.are_within(STRAIGHT_LINES) || !grid_a_star::suits(maze) {
        return by_general_search(maze, &any, scratch, meter).map(Some);
    }
    let (_, labels) = grid_a_star::run(maze, Task::LabelUpTo(any.cost), scratch.arrays(), meter)?;
    let graph = meter.scoped(|meter| CellGraph::of(map, meter))?;
    let price_of = |place, direction| graph.price_of(place, direction).unwrap_or(0);
    follow_lines(maze, any.cost, price_of, &labels, meter).map(Some)
}

pub(super) fn by_general_search(
    maze: &Maze,
    any: &Found,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Found> {
    // No best route has as many turns as this, so turns never outweigh a cost.
    let scale = turns(&any.moves) + 1;
    let (ends, cost_left) =
        (Ends::of(maze, meter)?, &mut RelaxedCostLeft::new(maze, scratch, meter)?);
    let mut search = GeneralSearch::for_route(&ends, true, cost_left, meter)?.counting_turns(scale);
    let found = search.find_route(&ends, cost_left, u64::MAX, meter)?.answer().flatten();
    found.map(|found| Found { cost: found.cost / scale, ..found }).ok_or(SolveError::FailedReplay)
}

/// A cell on a cheapest route, and the straight line by which it goes on with the fewest turns.
struct Corner {
    place: u32,
    cost: u64,
    /// The corner at which that line ends, or none on a goal.
    next: Option<u32>,
    direction: u8,
}

/// `price_of` is asked about open moves, by their place and direction.
fn follow_lines(
    maze: &Maze,
    cost: u64,
    price_of: impl Fn(u32, u8) -> u32,
    labels: &Labels<&mut [u64]>,
    meter: &mut Meter,
) -> Result<Found> {
    let (map, open) = (maze.map(), maze.map().open_moves());
    let (start, offsets) = (map.index(maze.start()) as u32, map.grid().offsets());
    let goals = maze.goals().iter().map(|&goal| map.index(goal) as u32);
    let goals = goals.filter(|&goal| labels.has_cost(goal, cost));
    let mut corners: Vec<Corner> =
        goals.map(|place| Corner { place, cost, next: None, direction: 0 }).collect();
    // For each cell, the directions in which a line has passed it. A goal ends them all.
    meter.reserve(open.len())?;
    let mut passed = vec![0_u8; open.len()];
    corners.iter().for_each(|goal| passed[goal.place as usize] = u8::MAX);
    let mut number = 0;
    while let Some(&Corner { place: end, cost, .. }) =
        corners.get(number).filter(|_| passed[start as usize] == 0)
    {
        meter.spend(2)?;
        for direction in 0..8 {
            let (mut place, mut cost, bit) = (end, cost, 1 << direction);
            loop {
                place = place.wrapping_sub(offsets[usize::from(direction)]);
                let is_new = |open: &u8| open & !passed[place as usize] & bit != 0;
                if !open.get(place as usize).is_some_and(is_new) {
                    break;
                }
                match cost.checked_sub(price_of(place, direction).into()) {
                    Some(earlier) if labels.has_cost(place, earlier) => cost = earlier,
                    _ => break,
                }
                if passed[place as usize] == 0 {
                    meter.push(
                        &mut corners,
                        Corner { place, cost, next: Some(number as u32), direction },
                    )?;
                }
                passed[place as usize] |= bit;
            }
        }
        number += 1;
    }
    let (mut moves, mut corner) =
        (Vec::new(), corners.iter().rfind(|corner| corner.place == start));
    while let Some(&Corner { mut place, next: Some(next), direction, .. }) = corner {
        while place != corners[next as usize].place {
            meter.push(&mut moves, DIRECTIONS[usize::from(direction)])?;
            place = place.wrapping_add(offsets[usize::from(direction)]);
        }
        corner = corners.get(next as usize);
    }
    corner.map(|_| Found::new(cost, moves)).ok_or(SolveError::FailedReplay)
}
