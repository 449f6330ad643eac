//! From a request's `maze` or `text` to the model, by way of the kept maps.

use super::size;
use super::worker::{Stop, Worker};
use crate::proto::solve_request::Input;
use crate::proto::{self, Error, Reason};
use crate::server::kept_maps::Preparing;
use crate::{Maze, MazeBuilder, Puzzle};

/// For a request that cannot hold text.
pub(super) fn required(maze: Option<proto::Maze>) -> Result<Option<Input>, Error> {
    let maze = maze.ok_or_else(|| Error::new(Reason::BadMaze, "maze: is required"))?;
    Ok(Some(Input::Maze(maze)))
}

/// Inlined, as is `read_text`: to move a maze from call to call takes as long as to solve a small one.
#[inline(always)]
pub(super) fn read_maze(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<Maze, Stop> {
    match &input {
        Some(Input::Text(text)) if !keep_map => read_text(text, worker),
        _ => Ok(read_builder(input, keep_map, preparing, worker)?.build().map_err(Error::from)?),
    }
}

#[inline(always)]
fn read_text(text: &str, worker: &mut Worker) -> Result<Maze, Stop> {
    worker.hold(size::text_bytes(text))?;
    let max_cells = worker.call.state.limits.max_cells;
    let puzzle = Puzzle::parse_within(text, max_cells).map_err(Error::from)?;
    worker.about.format = Some(puzzle.format());
    Ok(puzzle.into_maze())
}

pub(super) fn read_builder(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<MazeBuilder, Stop> {
    let (state, mut parent) = (&worker.call.state, String::new());
    let builder = match input.ok_or_else(Error::no_maze)? {
        Input::Maze(mut maze) => {
            size::check_maze(&maze, &state.limits)?;
            let (is_named, is_changed) = (!maze.map_id.is_empty(), !maze.tiles.is_empty());
            // A trip counts for the map that it leaves in the cache.
            let for_named =
                if keep_map && is_changed { Preparing::CountTrips(0) } else { preparing };
            let kept =
                is_named.then(|| state.kept_maps.find(&maze.map_id, for_named)).transpose()?;
            worker.hold(size::maze_bytes(&maze, kept.as_ref()))?;
            worker.about.is_on_kept_map = is_named;
            if keep_map {
                // Decoding may have left room for as many again, which the cache would pay for.
                maze.costs.shrink_to_fit();
                let id = if is_changed { &mut parent } else { &mut worker.about.map_id };
                id.clone_from(&maze.map_id);
            }
            maze.into_builder(kept)?
        }
        Input::Text(text) => read_text(&text, worker)?.to_builder(),
    };
    if !keep_map || !worker.about.map_id.is_empty() {
        return Ok(builder);
    }
    let (map, trip) = builder.split().map_err(Error::from)?;
    let (map, map_id) = state.kept_maps.keep(map, &parent, preparing);
    (worker.about.map_id, worker.about.is_on_kept_map) = (map_id, true);
    Ok(trip.on(map))
}
