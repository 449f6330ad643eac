//! One request of a `SolveBatch`: as `Solve`, but the reply bears the id, and may be an error.

use prost::Message;

use super::request::decode_into;
use super::{Replies, Workspace, solve};
use crate::proto::{Error, SolveBatchResponse, SolveRequest, solve_batch_response};
use crate::server::call::Call;
use crate::server::metrics::Fate;
use crate::server::schedule::supervisor::{Supervisor, Unanswered};
use crate::server::transport::framing::put_message;

pub(super) fn answer(
    encoded: &[u8],
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<Fate, Unanswered> {
    let request = &mut SolveRequest::default();
    decode_into(request, encoded)?;
    let id = std::mem::take(&mut request.id);
    let response = solve::respond(request, supervisor, workspace)?;
    let fate = solve::fate(&response);
    let result = Some(solve_batch_response::Result::Response(response));
    replies.put(supervisor.call, &SolveBatchResponse { id, result })?;
    Ok(fate)
}

/// It passes no check of size or memory, since there would be no way left to report a failure.
pub(super) fn put_error(id: &str, error: Error, call: &Call, replies: &mut Replies) {
    let result = Some(solve_batch_response::Result::Error(error));
    let reply = SolveBatchResponse { id: id.to_owned(), result };
    put_message(&mut replies.bytes, &reply, reply.encoded_len(), call.gzip_replies);
}
