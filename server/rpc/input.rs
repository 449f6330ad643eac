//! From a request's `maze` or `text` to the model, by way of the kept maps.

use std::sync::Arc;

use super::{Workspace, request};
use crate::proto::solve_request::Input;
use crate::proto::{self, Error};
use crate::server::kept_maps::CachedMap;
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::{Map, Maze, MazeBuilder, Puzzle, TextFormat};

/// Where a maze came from.
#[derive(Default)]
pub(super) struct Source {
    /// If it came as text.
    pub format: Option<TextFormat>,
    /// Whether it came with `keep_map` or by `map_id`.
    pub is_kept: bool,
    /// The kept map, if the maze lies on it as it was sent.
    pub unprepared: Option<Arc<CachedMap>>,
    /// For the response.
    pub map_id: String,
}

/// Which form of a kept map a maze is put on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MapForm {
    PreparedIfReady,
    /// For an answer whose ties must not depend on what was asked before.
    Plain,
}

impl Source {
    fn choose_map(&mut self, cached: &Arc<CachedMap>, keep_map: bool, form: MapForm) -> Map {
        self.is_kept = true;
        if keep_map {
            self.map_id.clone_from(&cached.id);
        }
        match cached.prepared().filter(|_| form == MapForm::PreparedIfReady) {
            Some(prepared) => prepared.clone(),
            None => self.unprepared.insert(cached.clone()).plain.clone(),
        }
    }
}

#[inline(always)]
pub(super) fn read_maze(
    input: &mut Option<Input>,
    keep_map: bool,
    source: &mut Source,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
) -> Result<Maze, Unanswered> {
    if !keep_map && let Some(Input::Text(text)) = input {
        let max_cells = supervisor.call.state.limits.max_cells;
        let puzzle = Puzzle::parse_within(text, max_cells).map_err(Error::from)?;
        source.format = Some(puzzle.format());
        return Ok(puzzle.into_maze());
    }
    let form = MapForm::PreparedIfReady;
    let builder = read_builder(input.take(), keep_map, form, source, supervisor, workspace)?;
    Ok(builder.build().map_err(Error::from)?)
}

pub(super) fn read_builder(
    input: Option<Input>,
    keep_map: bool,
    form: MapForm,
    source: &mut Source,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
) -> Result<MazeBuilder, Unanswered> {
    let state = &supervisor.call.state;
    let builder = match input {
        Some(Input::Maze(mut maze)) => {
            pay_for_expansion(&maze, supervisor)?;
            if keep_map {
                // Decoding may have left room for as many again, which the cache would pay for.
                maze.costs.shrink_to_fit();
            }
            maze.into_builder(|id| Ok(source.choose_map(workspace.find_map(id)?, keep_map, form)))?
        }
        text => {
            let (maze, format) = Input::read(text, state.limits.max_cells)?;
            source.format = format;
            maze.to_builder()
        }
    };
    if !keep_map || source.is_kept {
        return Ok(builder);
    }
    let (map, trip) = builder.split().map_err(Error::from)?;
    Ok(trip.on(source.choose_map(&state.kept_maps.keep(map), keep_map, form)))
}

#[inline]
fn pay_for_expansion(maze: &proto::Maze, supervisor: &mut Supervisor) -> Result<(), Unanswered> {
    maze.check_cells(supervisor.call.state.limits.max_cells)?;
    match maze.expansion_bytes() {
        0 => Ok(()),
        more => request::hold(supervisor.request_bytes().saturating_add(more), supervisor),
    }
}
