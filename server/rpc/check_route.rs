//! `CheckRoute`: whether a list of moves is legal, and whether it is cheapest.

use super::input;
use super::worker::{Question, Stop, Worker};
use crate::Move;
use crate::proto::{self, CheckRouteRequest, CheckRouteResponse};
use crate::server::kept_maps::Preparing;
use crate::server::metrics::Fate;
use crate::solver::queries::check_route;

pub(super) fn read(request: CheckRouteRequest, worker: &mut Worker) -> Result<Question, Stop> {
    let CheckRouteRequest { input, moves, actions, time_limit, keep_map } = request;
    worker.set_time_limit(time_limit)?;
    let (maze, source) =
        input::read_maze(input.map(Into::into), keep_map, Preparing::CountTrip, worker)?;
    let moves: Vec<Move> = proto::moves_from_wire(&moves, "moves")?;
    proto::check_actions(&actions, moves.len(), &maze)?;
    Ok(Box::new(move |worker| {
        let check = worker.search(|_, meter| check_route(&maze, (&moves, &actions), meter))?;
        worker.reply(&CheckRouteResponse { map_id: source.map_id.clone(), ..(&check).into() })?;
        Ok(Fate::Other("CHECKED"))
    }))
}
