//! The solver's service: admits a call, runs its pipeline, and records how it ended.
//!
//! It frames messages itself, where tonic would generate a trait. tonic's codec reads and decodes a
//! message before a handler can refuse it, does so on the connection's thread, keeps a stream's
//! largest buffer for as long as the stream lives, and drops a second gzip member in silence.

pub(super) mod deadline;
mod inbound;
mod job;
mod pipeline;

use std::convert::Infallible;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tonic::body::Body;
use tonic::{Code, Status};
use tracing::{Instrument, field};

use super::metrics;
use super::rpc::{Call, Rpc};
use super::state::State;
use crate::proto::{Error, Reason};

/// Dropping the future or the response, as a cancel or a lost connection does, stops the searches.
pub(super) async fn respond(
    state: Arc<State>,
    rpc: Rpc,
    request: Request<Body>,
    deadline: Instant,
) -> Result<Response<Body>, Status> {
    let (peer, began) = (request.extensions().get::<std::net::SocketAddr>(), Instant::now());
    let span = tracing::info_span!("call", rpc = rpc.name, peer = peer.map(field::display));
    let refused = |status| span.in_scope(|| record(rpc, began, status));
    let call = Arc::new(Call::admit(state, rpc, request.headers()).map_err(refused)?);
    let full = |_| Error::past_limit(Reason::Busy, "too many calls are open", "--max-calls").into();
    let slot = call.state.calls.clone().try_acquire_owned().map_err(full).map_err(refused)?;
    let encoding = call.gzip_replies.then_some(HeaderValue::from_static("gzip"));

    let (sender, mut pieces) = mpsc::channel(1);
    // A task of its own, so that it ends in time even while the caller reads nothing.
    let task = async move {
        let _slot = slot;
        let status = tokio::select! {
            biased;
            ending = pipeline::run(call, request.into_body(), &sender) => ending.err().unwrap_or(Status::ok("")),
            () = sleep_until(deadline) => deadline::passed(),
            () = sender.closed() => Status::cancelled("the caller has gone"),
        };
        let is_late = status.code() == Code::Cancelled && deadline <= Instant::now();
        record(rpc, began, if is_late { deadline::passed() } else { status })
    };
    let task = tokio::spawn(task.instrument(span));
    let status = async { task.await.unwrap_or_else(|error| Status::internal(error.to_string())) };
    // gRPC libraries retry a failed call only if no headers came before its status.
    let first = if rpc.is_unary { pieces.recv().await } else { None };
    if rpc.is_unary && first.is_none() {
        return Err(status.await);
    }
    let rest = stream::poll_fn(move |context| pieces.poll_recv(context));
    let trailers = stream::once(status).map(|status| {
        let mut trailers = HeaderMap::new();
        // The code is written first, so it is there even if the message cannot be.
        let _ = status.add_header(&mut trailers);
        Frame::trailers(trailers)
    });
    let frames = stream::iter(first).chain(rest).map(Frame::data).chain(trailers);
    let mut response = Response::new(Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>))));
    response.headers_mut().insert("content-type", HeaderValue::from_static("application/grpc"));
    encoding.map(|name| response.headers_mut().insert("grpc-encoding", name));
    Ok(response)
}

/// Logs and counts how a call ended.
fn record(rpc: Rpc, began: Instant, status: Status) -> Status {
    let code = status.code();
    metrics::count_call(rpc.name, code);
    // As `Debug`, so that the caller's text in a message is escaped.
    let error = (code != Code::Ok).then(|| field::debug(status.message()));
    tracing::info!(?code, elapsed = ?began.elapsed(), error, "call ended");
    status
}
