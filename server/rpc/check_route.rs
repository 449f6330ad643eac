//! `CheckRoute`: whether a list of moves is legal, and whether it is cheapest.

use super::input;
use super::request::decode;
use super::worker::{Question, Stop, Worker};
use crate::proto::{self, CheckRouteRequest, CheckRouteResponse, Error, Reason};
use crate::server::kept_maps::Preparing;
use crate::solver::queries::check_route;
use crate::{Maze, Move};

pub(super) fn read(message: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    let CheckRouteRequest { input, moves, actions, time_limit, keep_map } =
        decode(message, worker)?;
    worker.set_time_limit(time_limit)?;
    let maze = input::read_maze(input.map(Into::into), keep_map, Preparing::CountTrips(1), worker)?;
    let moves: Vec<Move> = proto::moves_from_wire(&moves, "moves")?;
    check_actions(&actions, moves.len(), &maze)?;
    Ok(Box::new(move |worker| {
        let check = worker.search(|_, meter| check_route(&maze, (&moves, &actions), meter))?;
        let map_id = worker.about.map_id.clone();
        worker.reply(&CheckRouteResponse { map_id, ..(&check).into() })?;
        Ok("CHECKED")
    }))
}

/// Refuses `actions` unless they name one of the walker's for each of so many `moves`.
fn check_actions(actions: &[u32], moves: usize, maze: &Maze) -> Result<(), Error> {
    let count = maze.action_names().len().max(1);
    let unknown = actions.iter().position(|&action| action as usize >= count);
    let problem = if let Some(index) = unknown {
        format!("actions[{index}]: the walker's actions are numbered from 0 to {}", count - 1)
    } else if actions.len() != moves && (count > 1 || !actions.is_empty()) {
        format!("actions: expected {moves}, one for each move, and found {}", actions.len())
    } else {
        return Ok(());
    };
    Err(Error::new(Reason::BadMaze, problem))
}
