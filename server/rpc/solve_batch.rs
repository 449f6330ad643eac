//! One request of a `SolveBatch`: as `Solve`, but the reply bears the id, and may be an error.

use prost::Message;

use super::solve;
use super::worker::{Question, Stop, Worker};
use crate::proto::solve_batch_response::Result as Outcome;
use crate::proto::{Error, SolveBatchResponse, SolveRequest};
use crate::server::framing::put_message;

#[inline(always)]
pub(super) fn read(request: SolveRequest, worker: &mut Worker) -> Result<Question, Stop> {
    solve::read_with(request, worker, |response, worker| {
        let (id, result) = (worker.about.id.clone(), Some(Outcome::Response(response)));
        worker.reply(&SolveBatchResponse { id, result })
    })
}

/// It passes no check of size or memory, since there would be no way left to report a failure.
pub(super) fn reply_with_error(id: String, error: Error, worker: &mut Worker) {
    let reply = SolveBatchResponse { id, result: Some(Outcome::Error(error)) };
    put_message(&mut worker.replies.bytes, &reply, reply.encoded_len(), worker.call.gzip_replies);
}
