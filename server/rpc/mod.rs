//! On a worker's thread: from the bytes of one request to the bytes of its reply.
//!
//! Each RPC has a file. `request`, `input`, `workspace` and `replies` hold what they share.

mod check_route;
mod input;
mod replies;
mod request;
mod solve;
mod solve_batch;
mod solve_field;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) use self::replies::Replies;
use self::request::decode;
pub(super) use self::workspace::Workspace;
use super::metrics::Fate;
use super::schedule::supervisor::{Supervisor, Unanswered};
use super::transport::framing::RawMessage;
use crate::proto::{Error, Reason, Rpc};

/// The most characters of a request's id that are logged.
const LOGGED_ID: usize = 200;

/// Adds to `replies` the answer to `message`, or in a batch its own error.
pub(super) fn answer(
    message: RawMessage,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<(), Unanswered> {
    workspace.has_hit = false;
    let mut id = "";
    let mut unpacked = Vec::new();
    let result = catch_panic(|| {
        let (bytes, census) = request::count(message, &mut unpacked, supervisor)?;
        id = census.id;
        request::admit(&census, supervisor)?;
        dispatch(bytes, supervisor, workspace, replies)
    });
    let result = result.unwrap_or_else(|_| {
        workspace.discard_scratch();
        Err(Error::new(Reason::Internal, "the solver panicked, which is a bug in Mazeway").into())
    });
    match result {
        Ok(fate) => {
            workspace.count(fate, supervisor.finish_message());
            Ok(())
        }
        Err(Unanswered::Failed(error)) => fail(id, error, supervisor, workspace, replies),
        Err(unanswered) => Err(unanswered),
    }
}

fn dispatch(
    request: &[u8],
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<Fate, Unanswered> {
    match supervisor.call.rpc {
        Rpc::Solve => solve::answer(&mut decode(request)?, supervisor, workspace, replies),
        Rpc::SolveBatch => solve_batch::answer(request, supervisor, workspace, replies),
        Rpc::CheckRoute => check_route::answer(decode(request)?, supervisor, workspace, replies),
        Rpc::SolveField => solve_field::answer(decode(request)?, supervisor, workspace, replies),
    }
}

fn catch_panic<T>(task: impl FnOnce() -> T) -> std::thread::Result<T> {
    catch_unwind(AssertUnwindSafe(task))
}

fn fail(
    id: &str,
    error: Error,
    supervisor: &mut Supervisor,
    workspace: &mut Workspace,
    replies: &mut Replies,
) -> Result<(), Unanswered> {
    let call = supervisor.call;
    if call.ended.is_cancelled() {
        return Err(Unanswered::EndsCall(error));
    }
    let fate = Fate::Failed(error.known_reason().unwrap_or(Reason::Internal));
    workspace.count(fate, supervisor.finish_message());
    tracing::debug!(
        id = ?id.chars().take(LOGGED_ID).collect::<String>(),
        error = ?error.message,
        "a maze failed"
    );
    if call.rpc.is_unary() {
        return Err(Unanswered::EndsCall(error));
    }
    solve_batch::put_error(id, error, call, replies);
    Ok(())
}
