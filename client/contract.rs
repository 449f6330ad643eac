//! What a server of the first contract would ignore, and so answer another question.

use tonic::metadata::MetadataMap;

use crate::proto::{
    self, CheckRouteRequest, Error, Reason, SolveFieldRequest, SolveRequest, check_route_request,
    headers, solve_request,
};
use crate::{Puzzle, TextFormat};

/// A later server refuses what it does not know, so only the first needs watching.
pub(super) fn is_first(response: &MetadataMap) -> bool {
    number(response, headers::CONTRACT).is_none_or(|contract| contract < 2)
}

pub(super) fn number(response: &MetadataMap, header: &str) -> Option<usize> {
    response.get(header)?.to_str().ok()?.parse().ok()
}

/// It has the reason with which a later server refuses a field that it does not know.
pub(super) fn too_old(server: &str, field: &str) -> Error {
    let cause = format!("the server at {server} is too old for it (no {})", headers::CONTRACT);
    Error::new(Reason::BadMaze, format!("{field}: {cause}; upgrade the server"))
}

/// The patterns below have no `..`, so that a new field does not compile until it is named.
pub(super) trait NewFields {
    /// The first thing in use that the first contract lacks.
    fn first_new_field(&self) -> Option<&'static str>;
}

fn first_set<const N: usize>(fields: [(&'static str, bool); N]) -> Option<&'static str> {
    fields.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
}

impl NewFields for SolveRequest {
    fn first_new_field(&self) -> Option<&'static str> {
        let Self { input, keep_map, or_nearest, id: _, include_route: _, time_limit: _ } = self;
        let in_input = input.as_ref().and_then(|input| match input {
            solve_request::Input::Maze(maze) => maze.first_new_field(),
            solve_request::Input::Text(text) => text.first_new_field(),
        });
        in_input.or(first_set([("keep_map", *keep_map), ("or_nearest", *or_nearest)]))
    }
}

impl NewFields for CheckRouteRequest {
    fn first_new_field(&self) -> Option<&'static str> {
        let Self { input, keep_map, moves: _, time_limit: _ } = self;
        let in_input = input.as_ref().and_then(|input| match input {
            check_route_request::Input::Maze(maze) => maze.first_new_field(),
            check_route_request::Input::Text(text) => text.first_new_field(),
        });
        in_input.or(keep_map.then_some("keep_map"))
    }
}

impl NewFields for SolveFieldRequest {
    fn first_new_field(&self) -> Option<&'static str> {
        Some("SolveField")
    }
}

/// The first contract took some drawings for falling boards with a title.
impl NewFields for str {
    fn first_new_field(&self) -> Option<&'static str> {
        let puzzle = (self.contains('S') && self.contains('G')).then(|| self.parse::<Puzzle>());
        let is_released =
            [TextFormat::Impact, TextFormat::Falling].contains(&puzzle?.ok()?.format());
        (!is_released).then_some("drawn text")
    }
}

impl NewFields for proto::Maze {
    fn first_new_field(&self) -> Option<&'static str> {
        let Self {
            drawing,
            tiles,
            move_weights,
            cost_rule: _,
            keys_held,
            hold_goal,
            map_id,
            corner_rule,
            moving_walls,
            rows: _,
            columns: _,
            costs: _,
            start: _,
            goals: _,
            move_cycle: _,
            turn_order: _,
            start_tick: _,
        } = self;
        let own = first_set([
            ("maze.drawing", !drawing.is_empty()),
            ("maze.tiles", !tiles.is_empty()),
            ("maze.move_weights", move_weights.is_some()),
            ("maze.keys_held", !keys_held.is_empty()),
            ("maze.hold_goal", *hold_goal),
            ("maze.map_id", !map_id.is_empty()),
            ("maze.corner_rule", *corner_rule == i32::from(proto::CornerRule::NoSqueeze)),
        ]);
        own.or_else(|| moving_walls.iter().find_map(NewFields::first_new_field))
    }
}

impl NewFields for proto::MovingWalls {
    fn first_new_field(&self) -> Option<&'static str> {
        let Self {
            symbols,
            from_tick,
            until_tick,
            drift_once,
            cells: _,
            drift: _,
            solid: _,
            area: _,
            edge: _,
        } = self;
        first_set([
            ("maze.moving_walls.symbols", !symbols.is_empty()),
            ("maze.moving_walls.from_tick", *from_tick != 0),
            ("maze.moving_walls.until_tick", until_tick.is_some()),
            ("maze.moving_walls.drift_once", *drift_once),
        ])
    }
}
