//! On a worker's thread: from the bytes of one request to the bytes of its reply.
//!
//! Each RPC has a file, which reads its request into a [`Question`], and a line in [`RPCS`].

mod census;
mod check_route;
mod input;
mod request;
mod size;
mod solve;
mod solve_field;
mod solve_fleet;
mod solve_matrix;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};

use self::worker::{About, Question};
pub(super) use self::worker::{Call, REPLY_BYTES_PER_TURN, Rpc, Stop, Worker, shutting_down};
use super::memory::Charge;
use crate::proto::{Error, Reason};

pub(super) const RPCS: [Rpc; 6] = [
    Rpc { name: "Solve", is_unary: true, read: solve::read },
    Rpc { name: "SolveBatch", is_unary: false, read: solve::read },
    Rpc { name: "CheckRoute", is_unary: true, read: check_route::read },
    Rpc { name: "SolveField", is_unary: true, read: solve_field::read },
    Rpc { name: "SolveMatrix", is_unary: true, read: solve_matrix::read },
    Rpc { name: "SolveFleet", is_unary: true, read: solve_fleet::read },
];

/// A request that has been read, and whose search waits to start again.
pub(super) struct Parsed(Question, About, #[allow(dead_code)] Charge);

/// Adds to the worker's replies the answer to `message`, or in a batch its own error. `parsed` is
/// what one attempt at the message leaves to the next.
pub(super) fn answer(
    message: &[u8],
    parsed: &mut Option<Parsed>,
    worker: &mut Worker,
) -> Result<(), Stop> {
    let result = catch_unwind(AssertUnwindSafe(|| attempt(message, parsed, worker)));
    let result = result.unwrap_or_else(|_| {
        Err(Error::new(Reason::Internal, "the solver panicked, which is a bug in Mazeway").into())
    });
    match result {
        Ok(outcome) => worker.finish_message(outcome),
        Err(Stop::Failed(error)) => {
            let id = std::mem::take(&mut worker.about.id);
            worker.finish_message(error.known_reason().unwrap_or(Reason::Internal).as_str());
            let logged_id = || id.chars().take(200).collect::<String>();
            tracing::debug!(id = ?logged_id(), error = ?error.message, "a maze failed");
            if worker.call.rpc.is_unary {
                return Err(Stop::EndsCall(error.into()));
            }
            solve::reply_with_error(id, error, worker);
        }
        Err(stop) => return Err(stop),
    }
    Ok(())
}

fn attempt(
    message: &[u8],
    parsed: &mut Option<Parsed>,
    worker: &mut Worker,
) -> Result<&'static str, Stop> {
    let question = match parsed.take() {
        Some(Parsed(question, about, _)) => {
            worker.about = about;
            question
        }
        None => (worker.call.rpc.read)(message, worker)?,
    };
    let result = question(worker);
    // Without room for it, the request is read again.
    if let Err(Stop::Restart(_)) = result
        && let Some(charge) = worker.call.state.parsed.try_take(worker.about.bytes)
    {
        *parsed = Some(Parsed(question, std::mem::take(&mut worker.about), charge));
    }
    result
}
