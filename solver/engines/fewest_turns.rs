//! Of the cheapest routes, one with the fewest changes of direction.
//!
//! Where a cell is the whole state, A* gives the cost of every cell that may lie on a cheapest route.
//! Those routes are then the ones whose every move pays just the difference. A breadth-first search
//! back from the goals follows such moves in straight lines, one turn at a time.
//!
//! Any other maze goes to the general search, with the turns as the last digit of each cost.

use super::decision::Found;
use super::general::GeneralSearch;
use super::grid_a_star;
use super::walker::{RelaxedCostLeft, body};
use crate::solver::model::{DIRECTIONS, Features, Maze, Move};
use crate::solver::search::{CellGraph, Ends, Labels, Meter, Scratch, SolveError};

const STRAIGHT_LINES: Features =
    Features::STILL.without(Features::of(&[Features::MOVE_CYCLE, Features::PORTALS]));

pub(crate) fn turns(moves: &[Move]) -> u64 {
    let directions = || moves.iter().filter(|&&step| step != Move::Stay);
    directions().zip(directions().skip(1)).filter(|(a, b)| a != b).count() as u64
}

/// `any` is a cheapest route of `maze`.
pub(crate) fn straightest(
    maze: &Maze,
    any: Found,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Found, SolveError> {
    if turns(&any.moves) == 0 {
        return Ok(any);
    }
    meter.scoped(|meter| {
        if maze.features().are_within(body::HANDLES) && body::is_alone(maze) {
            let maze = body::without_body(maze, meter)?;
            return straightest(&maze, any, scratch, meter);
        }
        let found = if maze.features().are_within(STRAIGHT_LINES) && grid_a_star::suits(maze) {
            let follow = |graph: &CellGraph, labels: &Labels<&mut [u64]>, meter: &mut Meter| {
                follow_lines(maze, any.cost, graph, labels, meter)
            };
            grid_a_star::label_up_to(maze, any.cost, &follow, scratch, meter)?
        } else {
            by_general_search(maze, &any, scratch, meter)?
        };
        found.ok_or(SolveError::FailedReplay)
    })
}

pub(super) fn by_general_search(
    maze: &Maze,
    any: &Found,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    // No best route has as many turns as this, so turns never outweigh a cost.
    let scale = turns(&any.moves) + 1;
    let (ends, cost_left) =
        (Ends::of(maze, meter)?, &mut RelaxedCostLeft::new(maze, scratch, meter)?);
    let mut search = GeneralSearch::for_route(&ends, true, cost_left, meter)?.counting_turns(scale);
    let found = search.find_route(&ends, cost_left, u64::MAX, meter)?.flatten();
    Ok(found.map(|found| Found { cost: found.cost / scale, ..found }))
}

/// A cell on a cheapest route, and the straight line by which it goes on with the fewest turns.
struct Corner {
    place: u32,
    /// The corner at which that line ends, or none on a goal.
    next: Option<u32>,
    direction: u8,
}

fn follow_lines(
    maze: &Maze,
    cost: u64,
    graph: &CellGraph,
    labels: &Labels<&mut [u64]>,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    let (start, offsets) = (graph.node(maze.start(), 0), maze.map().grid().offsets());
    let cost_at = |place: u32| {
        ((place as usize) < graph.node_count()).then(|| labels.get(place))?.map(|label| label.0)
    };
    let goals = maze
        .goals()
        .iter()
        .map(|&goal| graph.node(goal, 0))
        .filter(|&goal| cost_at(goal) == Some(cost));
    let mut corners: Vec<Corner> =
        goals.map(|place| Corner { place, next: None, direction: 0 }).collect();
    // For each cell, the directions in which a line has passed it. A goal ends them all.
    meter.reserve(graph.node_count())?;
    let mut passed = vec![0_u8; graph.node_count()];
    corners.iter().for_each(|goal| passed[goal.place as usize] = u8::MAX);
    let mut number = 0;
    while let Some(&Corner { place: end, .. }) =
        corners.get(number).filter(|_| passed[start as usize] == 0)
    {
        meter.spend(2)?;
        for direction in 0..8 {
            let (mut place, mut cost, bit) = (end, cost_at(end).unwrap_or(0), 1 << direction);
            loop {
                let before = place.wrapping_sub(offsets[usize::from(direction)]);
                let Some(earlier) = cost_at(before).filter(|_| passed[before as usize] & bit == 0)
                else {
                    break;
                };
                if graph
                    .price_of(before, direction)
                    .is_none_or(|price| earlier.checked_add(price.into()) != Some(cost))
                {
                    break;
                }
                if passed[before as usize] == 0 {
                    meter.make_room(&mut corners, 1)?;
                    corners.push(Corner { place: before, next: Some(number as u32), direction });
                }
                passed[before as usize] |= bit;
                (place, cost) = (before, earlier);
            }
        }
        number += 1;
    }
    let (mut moves, mut corner) =
        (Vec::new(), corners.iter().rfind(|corner| corner.place == start));
    while let Some(&Corner { mut place, next: Some(next), direction }) = corner {
        while place != corners[next as usize].place {
            meter.make_room(&mut moves, 1)?;
            moves.push(DIRECTIONS[usize::from(direction)]);
            place = place.wrapping_add(offsets[usize::from(direction)]);
        }
        corner = corners.get(next as usize);
    }
    Ok(corner.map(|_| Found::new(cost, moves)))
}
