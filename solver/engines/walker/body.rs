//! A body alone is a smaller map: each cell on which it does not fit is a wall.

use crate::solver::model::{Body, Features, Map, Maze};
use crate::solver::search::{Meter, Result};

/// With no portals, since a far end could become a wall.
const HANDLES: Features = Features::of(&[Features::STILL, Features::WALKER])
    .without(Features::of(&[Features::STANDING_WALLS, Features::PORTALS]));

/// Whether the trip costs the same [without the body](without_body).
#[inline]
pub fn suits(maze: &Maze) -> bool {
    is_alone(maze) && maze.features().are_within(HANDLES)
}

#[inline]
pub fn is_alone(maze: &Maze) -> bool {
    maze.walker_rules().is_some_and(|walker| walker.first_field_of_state().is_none())
}

/// Row by row, whether `body` is in the grid and clear of fixed walls.
pub fn fits(map: &Map, body: Body, meter: &mut Meter) -> Result<Vec<bool>> {
    let (columns, costs) = (map.columns() as usize, map.costs().unwrap_or_default());
    let mut fits = meter.filled(false, map.cell_count())?;
    meter.spend(map.cell_count() / 4)?;
    // For each column, how many rows on end have room for the body's width, ending there.
    let mut heights = meter.filled(0, columns)?;
    for row in 0..map.rows() as usize {
        let mut width = 0;
        for (column, height) in heights.iter_mut().enumerate() {
            let is_wall = costs.get(row * columns + column).is_some_and(|&cost| cost < 0);
            width = if is_wall { 0 } else { width + 1 };
            *height = if width > body.left + body.right { *height + 1 } else { 0 };
            if *height > body.up + body.down {
                fits[(row - body.down as usize) * columns + column - body.right as usize] = true;
            }
        }
    }
    Ok(fits)
}

/// The same trip for the usual walker, on the smaller map. The body must be [alone](is_alone).
pub fn without_body(maze: &Maze, meter: &mut Meter) -> Result<Maze> {
    let (map, body) = (maze.map(), maze.body());
    let fixtures = map.fixtures().map_or(0, |all| all.bytes());
    meter.reserve(map.cell_count() * (size_of::<i32>() + 1) + fixtures)?;
    let cost = |(place, fits): (usize, bool)| {
        if fits { map.costs().map_or(1, |costs| costs[place]) } else { Maze::WALL }
    };
    let costs = fits(map, body, meter)?.into_iter().enumerate().map(cost).collect();
    Ok(maze.for_usual_walker_on(map.with_costs(costs)))
}
