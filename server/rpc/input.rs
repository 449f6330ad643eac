//! From a request's `maze` or `text` to the model, by way of the kept maps.

use super::worker::{Stop, Worker};
use crate::proto::Error;
use crate::proto::solve_request::Input;
use crate::server::census::expansion_bytes;
use crate::server::kept_maps::Preparing;
use crate::{Maze, MazeBuilder, TextFormat};

/// What a response says of where its maze came from.
#[derive(Default)]
pub(super) struct Source {
    /// If it came as text.
    pub format: Option<TextFormat>,
    /// If it came with `keep_map`.
    pub map_id: String,
}

#[inline(always)]
pub(super) fn read_maze(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<(Maze, Source), Stop> {
    if !keep_map && let Some(Input::Text(_)) = input {
        let (maze, format) = Input::read(input, worker.call.state.limits.max_cells)?;
        return Ok((maze, Source { format, ..Source::default() }));
    }
    let (builder, source) = read_builder(input, keep_map, preparing, worker)?;
    Ok((builder.build().map_err(Error::from)?, source))
}

pub(super) fn read_builder(
    input: Option<Input>,
    keep_map: bool,
    preparing: Preparing,
    worker: &mut Worker,
) -> Result<(MazeBuilder, Source), Stop> {
    let (state, mut source) = (&worker.call.state, Source::default());
    let builder = match input {
        Some(Input::Maze(mut maze)) => {
            maze.check_cells(state.limits.max_cells)?;
            worker.hold_request(worker.about.bytes.saturating_add(expansion_bytes(&maze)))?;
            if keep_map {
                // Decoding may have left room for as many again, which the cache would pay for.
                maze.costs.shrink_to_fit();
                source.map_id.clone_from(&maze.map_id);
            }
            worker.about.is_on_kept_map = !maze.map_id.is_empty();
            maze.into_builder(|id| state.kept_maps.find(id, preparing))?
        }
        text => {
            let (maze, format) = Input::read(text, state.limits.max_cells)?;
            source.format = format;
            maze.to_builder()
        }
    };
    if !keep_map || worker.about.is_on_kept_map {
        return Ok((builder, source));
    }
    let (map, trip) = builder.split().map_err(Error::from)?;
    let (map, map_id) = state.kept_maps.keep(map, preparing);
    worker.about.is_on_kept_map = true;
    Ok((trip.on(map), Source { map_id, ..source }))
}
