//! tonic's server. It sends each request to its service, and turns away what is not gRPC.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, Stream, StreamExt, stream};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::{Gzip, Zstd};
use tonic::service::Routes;
use tonic::transport::server::{Connected, Server};
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tower::{ServiceExt, service_fn};

use super::connection::Io;
use crate::proto::{self, headers, http2};
use crate::server::calls::{self, deadline};
use crate::server::framing::ENCODINGS;
use crate::server::rpc::RPCS;
use crate::server::state::State;

/// A stream moves one window in a round trip, and that much of it may lie unread.
pub(crate) const STREAM_WINDOW: u32 = 1 << 20;
/// Their windows together must fit in the connection's.
const STREAMS_PER_CONNECTION: u32 = 200;

/// Health and reflection. They are outside the memory budget, so their requests are kept small.
pub(crate) fn side_services(
    health: HealthReporter,
) -> Result<Routes, tonic_reflection::server::Error> {
    macro_rules! limited {
        ($service:expr) => {
            $service.accept_compressed(Gzip).accept_compressed(Zstd).max_decoding_message_size(4096)
        };
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that grpcurl can print an error's details.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let health = limited!(HealthServer::new(HealthService::from_health_reporter(health)));
    let routes = Routes::new(health).add_service(limited!(reflection().build_v1()?));
    Ok(routes.add_service(limited!(reflection().build_v1alpha()?)).prepare())
}

/// Serves each connection until its caller closes it, or until `drain` has come and its calls are over.
pub(crate) async fn serve(
    state: Arc<State>,
    side_services: Routes,
    drain: Option<CancellationToken>,
    connections: impl Stream<Item = impl Io + Connected + 'static>,
) {
    let patience = Some(state.limits.stall_timeout);
    let service = service_fn(move |request: Request<Body>| {
        // Read at once, so that our timer is ahead of tonic's, which would answer `CANCELLED`.
        let deadline = deadline::of(request.headers());
        let request = request.map(lingering);
        respond(state.clone(), side_services.clone(), request, deadline).map(Ok::<_, Infallible>)
    });
    let server = Server::builder()
        .initial_stream_window_size(STREAM_WINDOW)
        // h2 also allows half of this for the bookkeeping of small unread frames.
        .initial_connection_window_size(http2::CONNECTION_WINDOW)
        .max_concurrent_streams(STREAMS_PER_CONNECTION)
        .max_frame_size(64 << 10)
        // While the server is held up, an honest caller can cancel many times the calls that it may have open.
        .http2_max_pending_accept_reset_streams(Some(1024))
        .http2_keepalive_interval(patience)
        .http2_keepalive_timeout(patience);
    let incoming = connections.map(Ok::<_, Infallible>);
    let served = match drain {
        Some(drain) => {
            server.serve_with_incoming_shutdown(service, incoming, drain.cancelled()).await
        }
        None => server.serve_with_incoming(service, incoming).await,
    };
    served.unwrap_or_else(|error| tracing::error!(%error, "the server stopped"));
}

async fn respond(
    state: Arc<State>,
    side_services: Routes,
    request: Request<Body>,
    deadline: Instant,
) -> Response<Body> {
    if let Some(code) = plain_http(&request, state.stopping.is_cancelled()) {
        let mut response = Response::default();
        *response.status_mut() = code;
        return response;
    }
    let path = request.uri().path();
    let name = path.strip_prefix("/mazeway.v1.SolverService/");
    let response = if let Some(rpc) = RPCS.into_iter().find(|rpc| Some(rpc.name) == name) {
        let response = timeout_at(deadline, calls::respond(state.clone(), rpc, request, deadline));
        response.await.unwrap_or_else(|_| Err(deadline::passed()))
    } else if path.starts_with("/grpc.reflection.")
        && let Err(refusal) = state.check_token(request.headers())
    {
        Err(refusal)
    } else {
        // Tools leave a reflection stream open, which would hold up the drain.
        let draining = state.draining.clone().cancelled_owned();
        let until_drain =
            |body| Body::new(StreamBody::new(BodyStream::new(body).take_until(draining)));
        side_services.oneshot(request.map(until_drain)).await.map_err(|never| match never {})
    };
    let mut response = response.unwrap_or_else(Status::into_http);
    let about = response.headers_mut();
    about.insert("grpc-accept-encoding", HeaderValue::from_static(ENCODINGS));
    about.insert("mazeway-contract", HeaderValue::from_static("2"));
    about.insert(headers::MAX_MESSAGE_SIZE, state.limits.max_message_size.into());
    about.insert(headers::MAX_CELLS, state.limits.max_cells.into());
    response
}

/// The answer to what is not gRPC, whose own errors have the status 200 and would pass for success.
fn plain_http(request: &Request<Body>, is_stopping: bool) -> Option<StatusCode> {
    let content_type = request.headers().get("content-type").and_then(|value| value.to_str().ok());
    // A subtype may follow, as in `application/grpc+proto`. `application/grpc-web` is another protocol.
    let name =
        content_type.and_then(|value| value.split(['+', ';', ' ']).next()).unwrap_or_default();
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/health") if is_stopping => Some(StatusCode::SERVICE_UNAVAILABLE),
        (&Method::GET, "/health") => Some(StatusCode::OK),
        _ if !name.eq_ignore_ascii_case("application/grpc") => {
            Some(StatusCode::UNSUPPORTED_MEDIA_TYPE)
        }
        (method, _) => (method != Method::POST).then_some(StatusCode::METHOD_NOT_ALLOWED),
    }
}

/// A request that is still read for a second after it is dropped. To reset its stream at once is
/// legal, but HAProxy then drops the response and tells its caller `CANCELLED`.
fn lingering(body: Body) -> Body {
    let mut body = scopeguard::guard(body, |mut body| {
        let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(Duration::from_secs(1), discard));
    });
    Body::new(StreamBody::new(stream::poll_fn(move |context| body.frame().poll_unpin(context))))
}
