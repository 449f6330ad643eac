//! `SolveMatrix`: the least cost from each of some cells to each of some others.

use super::request::decode;
use super::worker::{Question, Stop, Worker};
use super::{input, size};
use crate::proto::{self, SolveMatrixRequest, SolveMatrixResponse};
use crate::server::framing::oversized;
use crate::server::kept_maps::Preparing;
use crate::solver::queries::solve_matrix;

/// An entry as a message, and again encoded.
const BYTES_PER_ENTRY: usize = 18;
/// One search serves all the targets of a source, and takes about as long as so many trips.
const TRIPS_PER_SOURCE: usize = 4;

pub(super) fn read(message: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    let SolveMatrixRequest { maze, sources, targets, keep_map, time_limit } =
        decode(message, worker)?;
    worker.set_time_limit(time_limit)?;
    let limits = &worker.call.state.limits;
    let columns = if targets.is_empty() { sources.len() } else { targets.len() };
    let entries = sources.len().saturating_mul(columns);
    size::within("sources times targets", entries, limits.max_matrix, "--max-matrix")?;
    // An entry takes at least a byte.
    if entries > limits.max_message_size {
        Err(oversized(&format!("a reply of {entries} entries"), limits.max_message_size))?;
    }
    worker.hold(entries * BYTES_PER_ENTRY)?;
    let trips = Preparing::CountMatrix((sources.len() * columns.min(TRIPS_PER_SOURCE)) as u64);
    let builder = input::read_builder(input::required(maze)?, keep_map, trips, worker)?;
    let query = proto::matrix_from_wire(builder, sources, targets)?;
    Ok(Box::new(move |worker| {
        let matrix = worker.search(|scratch, meter| solve_matrix(&query, scratch, meter))?;
        let map_id = worker.about.map_id.clone();
        worker.reply(&SolveMatrixResponse { map_id, ..(&matrix).into() })?;
        Ok("MATRIX")
    }))
}
