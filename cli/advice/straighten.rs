//! A route that people can follow by eye, in place of one that zigzags at the same cost.

use std::time::Duration;

use mazeway::client::Client;
use mazeway::proto::{self, SolveRequest, SolveResponse};

/// All that a neater route is worth, where nobody asked for one.
const PATIENCE: Duration = Duration::from_millis(250);

/// Whether a cell is the walker's whole state, so that the fewest turns cost little more than any route.
pub fn is_cheap_to_straighten(maze: &proto::Maze) -> bool {
    let has_state =
        |walker: &proto::Walker| !(walker.actions.is_empty() && walker.variables.is_empty());
    let is_plain = |tile: &proto::Tile| {
        tile.gives_keys.is_empty() && tile.needs_keys.is_empty() && tile.portal.is_none()
    };
    maze.map_id.is_empty()
        && maze.moving_walls.is_empty()
        && maze.move_cycle.len() <= 1
        && maze.goal_headings.is_empty()
        && maze.tiles.iter().all(is_plain)
        && !maze.walker.as_ref().is_some_and(has_state)
}

/// For a picture of any other maze: gives `response` a route with the fewest turns, if one is found quickly.
pub async fn straighten(client: &Client, request: &SolveRequest, response: &mut SolveResponse) {
    let turns = response.route.iter().flat_map(|route| route.moves.windows(2));
    if request.fewest_turns || turns.filter(|pair| pair[0] != pair[1]).count() < 2 {
        return;
    }
    let mut request = request.clone();
    (request.fewest_turns, request.time_limit) = (true, PATIENCE.try_into().ok());
    if let Ok(neater) = client.solve(request).await
        && neater.cost == response.cost
    {
        response.route = neater.route;
    }
}
