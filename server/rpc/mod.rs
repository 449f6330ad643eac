//! On a worker's thread: from the bytes of one request to the bytes of its reply.
//!
//! Each RPC has a file, which reads its request into a [`Question`], and a line in [`read`].

mod check_route;
mod input;
mod request;
mod solve;
mod solve_batch;
mod solve_field;
mod solve_fleet;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::request::decode;
use self::worker::Question;
pub(super) use self::worker::{Call, Replies, Stop, Worker, answers_are_full};
use super::census::Rpc;
use super::framing::RawMessage;
use super::memory::Charge;
use super::metrics::Fate;
use crate::proto::{Error, Reason};

fn read(request: &[u8], worker: &mut Worker) -> Result<Question, Stop> {
    match worker.call.rpc {
        Rpc::Solve => solve::read(decode(request)?, worker),
        Rpc::SolveBatch => solve_batch::read(decode(request)?, worker),
        Rpc::CheckRoute => check_route::read(decode(request)?, worker),
        Rpc::SolveFleet => solve_fleet::read(decode(request)?, worker),
        Rpc::SolveField => solve_field::read(decode(request)?, worker),
    }
}

/// A request that has been read, and whose search waits to start again.
pub(super) struct Parsed {
    question: Question,
    about: worker::About,
    _charge: Charge,
}

/// Adds to the worker's replies the answer to `message`, or in a batch its own error. `parsed` is
/// what one attempt at the message leaves to the next.
pub(super) fn answer(
    message: RawMessage,
    parsed: &mut Option<Parsed>,
    worker: &mut Worker,
) -> Result<(), Stop> {
    let result = catch_unwind(AssertUnwindSafe(|| attempt(message, parsed, worker)));
    let result = result.unwrap_or_else(|_| {
        Err(Error::new(Reason::Internal, "the solver panicked, which is a bug in Mazeway").into())
    });
    match result {
        Ok(fate) => worker.finish_message(fate),
        Err(Stop::Failed(error)) => {
            let id = std::mem::take(&mut worker.about.id);
            worker.finish_message(Fate::Other(
                error.known_reason().unwrap_or(Reason::Internal).as_str(),
            ));
            let logged_id = || id.chars().take(200).collect::<String>();
            tracing::debug!(id = ?logged_id(), error = ?error.message, "a maze failed");
            if worker.call.rpc.is_unary() {
                return Err(Stop::EndsCall(error));
            }
            solve_batch::reply_with_error(id, error, worker);
        }
        Err(stop) => return Err(stop),
    }
    Ok(())
}

fn attempt(
    message: RawMessage,
    parsed: &mut Option<Parsed>,
    worker: &mut Worker,
) -> Result<Fate, Stop> {
    let question = match parsed.take() {
        Some(Parsed { question, about, .. }) => {
            worker.about = about;
            question
        }
        None => read(&request::admit(message, worker)?, worker)?,
    };
    let result = question(worker);
    // Without room for it, the request is read again.
    if let Err(Stop::Restart(_)) = result
        && let Some(_charge) = worker.call.state.parsed.try_take(worker.about.bytes)
    {
        *parsed = Some(Parsed { question, about: std::mem::take(&mut worker.about), _charge });
    }
    result
}
