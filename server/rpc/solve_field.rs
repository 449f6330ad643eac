//! `SolveField`: the least cost of every cell, from the start or to the goals.

use super::input;
use super::request::decode;
use super::worker::{Question, Stop, Worker};
use crate::FieldDirection;
use crate::proto::{self, Error, PackedField, Reason, SolveFieldRequest};
use crate::server::kept_maps::Preparing;
use crate::solver::queries::solve_field;

/// An entry and its move in the model, as a message, and again encoded.
const BYTES_PER_ENTRY: usize = 32;

pub(super) fn read(message: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    let request = decode(message, worker)?;
    let direction = direction(&request)?;
    let SolveFieldRequest { input, max_cost, include_moves, keep_map, time_limit, direction: _ } =
        request;
    worker.set_time_limit(time_limit)?;
    let builder =
        input::read_builder(input.map(Into::into), keep_map, Preparing::CountTrips(0), worker)?;
    let query = builder.build_field(direction).map_err(Error::from)?;
    let query = query.max_cost(max_cost.unwrap_or(u64::MAX));
    Ok(Box::new(move |worker| {
        let field =
            worker.search(|scratch, meter| solve_field(&query, include_moves, scratch, meter))?;
        let entries = field.area().map_or(0, |area| area.cell_count());
        worker.search(|_, meter| meter.reserve(entries * BYTES_PER_ENTRY))?;
        worker.reply(&PackedField::new(field, worker.about.map_id.clone()))?;
        Ok("FIELD")
    }))
}

fn direction(request: &SolveFieldRequest) -> Result<FieldDirection, Error> {
    let problem = match proto::FieldDirection::try_from(request.direction) {
        Ok(proto::FieldDirection::ToGoals) => return Ok(FieldDirection::ToGoals),
        Ok(_) if request.include_moves => {
            "include_moves: needs FIELD_DIRECTION_TO_GOALS".to_owned()
        }
        Ok(_) => return Ok(FieldDirection::FromStart),
        Err(_) => format!("direction: {} is not a known value", request.direction),
    };
    Err(Error::new(Reason::BadMaze, problem))
}
