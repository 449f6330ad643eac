//! `SolveField`: the least cost of every cell, from the start or to the goals.

use super::input::{self, MapForm, Source};
use super::{Replies, Workspace};
use crate::proto::{self, Error, SolveFieldRequest, SolveFieldResponse};
use crate::server::metrics::Fate;
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::solver::queries::solve_field;

/// An entry and its move in the model, as a message, and again encoded.
const BYTES_PER_ENTRY: usize = 32;

pub(super) fn answer(
    request: SolveFieldRequest,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<Fate, Unanswered> {
    let direction = request.checked_direction()?;
    let SolveFieldRequest { input, max_cost, include_moves, keep_map, time_limit, direction: _ } =
        request;
    let call = supervisor.call;
    supervisor.set_time_limit(proto::time_limit_from_wire(time_limit)?);

    let (input, mut source) = (input.map(Into::into), Source::default());
    let form = if include_moves { MapForm::Plain } else { MapForm::PreparedIfReady };
    let builder = input::read_builder(input, keep_map, form, &mut source, supervisor, workspace)?;
    let query = builder.build_field(direction).map_err(Error::from)?;
    let query = query.max_cost(max_cost.unwrap_or(u64::MAX));

    let field = workspace.with_scratch(source.is_kept, |scratch| {
        supervisor.search(|meter| solve_field(&query, include_moves, scratch, meter))
    })?;
    let entries = field.area().map_or(0, |area| area.cell_count());
    supervisor.search(|meter| meter.reserve(entries * BYTES_PER_ENTRY))?;
    replies.put(call, &SolveFieldResponse { map_id: source.map_id, ..(&field).into() })?;
    Ok(Fate::Field)
}
