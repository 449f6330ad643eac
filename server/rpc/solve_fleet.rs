//! `SolveFleet`: routes for many agents, on which none collide.

use super::request::decode;
use super::worker::{Question, Stop, Worker};
use super::{input, size};
use crate::proto::{self, SolveFleetRequest, SolveFleetResponse};
use crate::server::kept_maps::Preparing;
use crate::solver::queries::solve_fleet;

/// A move and its cell in the model, as a message, and again encoded.
const BYTES_PER_MOVE: usize = 32;

pub(super) fn read(message: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    let SolveFleetRequest { maze, agents, improve_for, seed, keep_map, time_limit } =
        decode(message, worker)?;
    worker.set_time_limit(time_limit)?;
    size::within("agents", agents.len(), worker.call.state.limits.max_agents, "--max-agents")?;
    let builder =
        input::read_builder(input::required(maze)?, keep_map, Preparing::CountTrips(0), worker)?;
    let fleet = proto::fleet_from_wire(builder, agents, improve_for)?.seed(seed);
    Ok(Box::new(move |worker| {
        let outcome = worker.search(|_, meter| solve_fleet(&fleet, meter))?;
        let routes = outcome.plan().map_or(&[][..], |plan| plan.routes());
        let moves: usize = routes.iter().map(|route| route.moves().len()).sum();
        worker.search(|_, meter| meter.reserve(moves * BYTES_PER_MOVE))?;
        let map_id = worker.about.map_id.clone();
        worker.reply(&SolveFleetResponse { map_id, ..(&outcome).into() })?;
        Ok("FLEET")
    }))
}
