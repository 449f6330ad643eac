//! `CheckRoute`: whether a list of moves is legal, and whether it is cheapest.

use super::input::{self, Source};
use super::{Replies, Workspace};
use crate::Move;
use crate::proto::{self, CheckRouteRequest, CheckRouteResponse};
use crate::server::metrics::Fate;
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::solver::queries::check_route;

pub(super) fn answer(
    request: CheckRouteRequest,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<Fate, Unanswered> {
    let CheckRouteRequest { input, moves, time_limit, keep_map } = request;
    supervisor.set_time_limit(proto::time_limit_from_wire(time_limit)?);
    let (mut input, mut source) = (input.map(Into::into), Source::default());
    let maze = input::read_maze(&mut input, keep_map, &mut source, supervisor, workspace)?;
    let moves: Vec<Move> = proto::moves_from_wire(&moves, "moves")?;
    let check = supervisor.search(|meter| check_route(&maze, &moves, meter))?;
    let response = CheckRouteResponse { map_id: source.map_id, ..(&check).into() };
    replies.put(supervisor.call, &response)?;
    Ok(Fate::Checked)
}
