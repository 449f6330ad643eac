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
use std::time::Instant;

use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;
use tonic::{Code, Status};
use tracing::{Instrument, Span, field};

use self::deadline::Deadline;
use self::inbound::Inbound;
use super::framing::Compression;
use super::rpc::{Call, Rpc, answers_are_full, request_schema};
use super::state::State;
use crate::proto::{Error, Reason};

/// Dropping the future or the response, as a cancel or a lost connection does, stops the searches.
pub(super) async fn respond(
    state: Arc<State>,
    rpc: Rpc,
    request: Request<Body>,
    deadline: Deadline,
) -> Result<Response<Body>, Status> {
    let peer = request.extensions().get::<std::net::SocketAddr>();
    let span = tracing::info_span!("call", rpc = rpc.name, peer = peer.map(field::display));
    let mut record = Record {
        state: state.clone(),
        rpc,
        span: span.clone(),
        began: Instant::now(),
        deadline,
        status: None,
    };
    let admitted = admit(state, rpc, request.headers());
    let (call, slot) = admitted.inspect_err(|status| record.status = Some(status.clone()))?;

    let (sender, mut pieces) = mpsc::channel(1);
    let pipeline =
        pipeline::run(call.clone(), Inbound::new(call.clone(), request.into_body()), sender);
    let task = async move {
        let (_slot, mut record) = (slot, record);
        let ending = deadline.enforce(pipeline).await;
        record.status.insert(ending.err().unwrap_or_else(|| Status::ok(""))).clone()
    };
    let task = AbortOnDropHandle::new(tokio::spawn(task.instrument(span)));
    let status = async { task.await.unwrap_or_else(|error| Status::internal(error.to_string())) };
    // gRPC libraries retry a failed call only if no headers came before its status.
    let first = if rpc.is_unary { pieces.recv().await } else { None };
    if rpc.is_unary && first.is_none() {
        return Err(status.await);
    }
    let pieces =
        stream::iter(first).chain(stream::poll_fn(move |context| pieces.poll_recv(context)));
    let trailers = stream::once(status).map(|status| {
        let mut trailers = HeaderMap::new();
        // The code is written first, so it is there even if the message cannot be.
        let _ = status.add_header(&mut trailers);
        Frame::trailers(trailers)
    });
    let frames = pieces.map(Frame::data).chain(trailers).map(Ok::<_, Infallible>);
    let mut response = Response::new(Body::new(StreamBody::new(frames)));
    let headers = response.headers_mut();
    headers.insert("content-type", HeaderValue::from_static("application/grpc"));
    if call.gzip_replies {
        headers.insert("grpc-encoding", HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

fn admit(
    state: Arc<State>,
    rpc: Rpc,
    headers: &HeaderMap,
) -> Result<(Arc<Call>, OwnedSemaphorePermit), Status> {
    state.token.iter().try_for_each(|token| token.check(headers))?;
    let request_compression = Compression::of_request(headers)?;
    if state.draining.is_cancelled() {
        return Err(pipeline::shutting_down());
    }
    if state.answers.is_overdrawn() {
        return Err(answers_are_full().into());
    }
    let full = |_| Error::past_limit(Reason::Busy, "too many calls are open", "--max-calls");
    let slot = state.calls.clone().try_acquire_owned().map_err(full)?;
    let accepted = headers.get("grpc-accept-encoding").and_then(|value| value.to_str().ok());
    let takes_gzip = accepted.unwrap_or_default().split(',').any(|name| name.trim() == "gzip");
    let (gzip_replies, ended) = (state.compress_replies && takes_gzip, CancellationToken::new());
    let request_schema = request_schema(rpc);
    Ok((
        Arc::new(Call { state, rpc, request_schema, request_compression, gzip_replies, ended }),
        slot,
    ))
}

/// When dropped, it logs and counts how a call ended.
struct Record {
    state: Arc<State>,
    rpc: Rpc,
    span: Span,
    began: Instant,
    deadline: Deadline,
    /// `None` if the call was dropped before its end.
    status: Option<Status>,
}

impl Drop for Record {
    fn drop(&mut self) {
        let cut_short =
            if self.deadline.has_passed() { Code::DeadlineExceeded } else { Code::Cancelled };
        let code = self.status.as_ref().map_or(cut_short, Status::code);
        self.state.metrics.count_call(self.rpc.name, code);
        // As `Debug`, so that the caller's text in a message is escaped.
        let error = self
            .status
            .as_ref()
            .filter(|_| code != Code::Ok)
            .map(|status| field::debug(status.message()));
        tracing::info!(parent: &self.span, ?code, elapsed = ?self.began.elapsed(), error, "call ended");
    }
}
