//! From a request's `maze` or `text` to the model, by way of the kept maps.

use super::size;
use super::worker::{Stop, Worker};
use crate::proto::Error;
use crate::proto::solve_request::Input;
use crate::server::kept_maps::Preparing;
use crate::{Maze, MazeBuilder};

pub(super) fn read_maze(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<Maze, Stop> {
    match input {
        Some(Input::Text(_)) if !keep_map => read_text(input, worker),
        _ => Ok(read_builder(input, keep_map, preparing, worker)?.build().map_err(Error::from)?),
    }
}

fn read_text(input: Option<Input>, worker: &mut Worker) -> Result<Maze, Stop> {
    if let Some(Input::Text(text)) = &input {
        worker.hold(size::text_bytes(text))?;
    }
    let (maze, format) = Input::read(input, worker.call.state.limits.max_cells)?;
    worker.about.format = format;
    Ok(maze)
}

pub(super) fn read_builder(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<MazeBuilder, Stop> {
    let state = &worker.call.state;
    let builder = match input {
        Some(Input::Maze(mut maze)) => {
            size::check_maze(&maze, &state.limits)?;
            worker.hold(size::maze_bytes(&maze))?;
            if keep_map {
                // Decoding may have left room for as many again, which the cache would pay for.
                maze.costs.shrink_to_fit();
                worker.about.map_id.clone_from(&maze.map_id);
            }
            worker.about.is_on_kept_map = !maze.map_id.is_empty();
            maze.into_builder(|id| state.kept_maps.find(id, preparing))?
        }
        text => read_text(text, worker)?.to_builder(),
    };
    if !keep_map || worker.about.is_on_kept_map {
        return Ok(builder);
    }
    let (map, trip) = builder.split().map_err(Error::from)?;
    let (map, map_id) = state.kept_maps.keep(map, preparing);
    (worker.about.map_id, worker.about.is_on_kept_map) = (map_id, true);
    Ok(trip.on(map))
}
