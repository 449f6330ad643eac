//! tonic's server. It sends each request to its service, and turns away what is not gRPC.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::{Gzip, Zstd};
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::Connected;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tower::{ServiceExt, service_fn};

use super::connection::Io;
use crate::proto::{self, headers, http2};
use crate::server::calls::{self, deadline::Deadline};
use crate::server::config::Limits;
use crate::server::framing::Compression;
use crate::server::rpc::RPCS;
use crate::server::start_error::StartError;
use crate::server::state::State;

/// A stream moves one window in a round trip, and that much of it may lie unread.
pub(crate) const STREAM_WINDOW: u32 = 1 << 20;
/// Their windows together must fit in the connection's.
const STREAMS_PER_CONNECTION: u32 = 200;

#[derive(Clone)]
pub(crate) struct Router {
    state: Arc<State>,
    /// Health and reflection.
    side_services: Routes,
}

impl Router {
    pub fn solver_alone(state: Arc<State>) -> Self {
        Self { state, side_services: Routes::default() }
    }

    pub fn new(state: Arc<State>, health: HealthReporter) -> Result<Self, StartError> {
        // These services are outside the memory budget, so their requests are kept small.
        macro_rules! limited {
            ($service:expr) => {
                $service
                    .accept_compressed(Gzip)
                    .accept_compressed(Zstd)
                    .max_decoding_message_size(4 << 10)
            };
        }
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(proto::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // So that grpcurl can print an error's details.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let failed = |error| StartError::caused("cannot set up reflection", &error);
        let routes =
            Routes::new(limited!(HealthServer::new(HealthService::from_health_reporter(health))))
                .add_service(limited!(reflection().build_v1().map_err(failed)?))
                .add_service(limited!(reflection().build_v1alpha().map_err(failed)?));
        Ok(Self { state, side_services: routes.prepare() })
    }

    /// Serves each connection until its caller closes it, or until `drain` has come and its calls are over.
    pub async fn serve(
        self,
        connections: impl Stream<Item = impl Io + Connected + 'static>,
        drain: Option<CancellationToken>,
    ) {
        let patience = self.state.limits.stall_timeout;
        // Read at once, so that our timer is ahead of tonic's, which would answer `CANCELLED`.
        let service =
            service_fn(move |request| self.clone().respond(Deadline::of(&request), request));
        let server = Server::builder()
            .initial_stream_window_size(STREAM_WINDOW)
            // h2 also allows half of this for the bookkeeping of small unread frames.
            .initial_connection_window_size(http2::CONNECTION_WINDOW)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .max_frame_size(64 << 10)
            // While the server is held up, an honest caller can cancel many times the calls that it may have open.
            .http2_max_pending_accept_reset_streams(Some(1024))
            .http2_keepalive_interval(Some(patience))
            .http2_keepalive_timeout(Some(patience));
        let incoming = connections.map(Ok::<_, Infallible>);
        let served = match drain {
            Some(drain) => {
                server.serve_with_incoming_shutdown(service, incoming, drain.cancelled()).await
            }
            None => server.serve_with_incoming(service, incoming).await,
        };
        if let Err(error) = served {
            tracing::error!(%error, "the server stopped");
        }
    }

    async fn respond(
        self,
        deadline: Deadline,
        request: Request<Body>,
    ) -> Result<Response<Body>, Infallible> {
        let request = request.map(|body| Body::new(Lingering(body)));
        let (method, content_type) = (request.method(), request.headers().get(CONTENT_TYPE));
        // gRPC's own errors have HTTP's status 200, which any other client would take for success.
        let plain = match (method, request.uri().path()) {
            (&Method::GET, "/health") if self.state.stopping.is_cancelled() => {
                Some(StatusCode::SERVICE_UNAVAILABLE)
            }
            (&Method::GET, "/health") => Some(StatusCode::OK),
            _ if !content_type.is_some_and(is_grpc) => Some(StatusCode::UNSUPPORTED_MEDIA_TYPE),
            _ => (method != Method::POST).then_some(StatusCode::METHOD_NOT_ALLOWED),
        };
        if let Some(code) = plain {
            let mut response = Response::default();
            *response.status_mut() = code;
            return Ok(response);
        }
        let Limits { max_message_size, max_cells, .. } = self.state.limits;
        let response = deadline.enforce(self.call(request, deadline)).await;
        let mut response = response.unwrap_or_else(Status::into_http);
        let about = response.headers_mut();
        about.insert("grpc-accept-encoding", HeaderValue::from_static(Compression::ACCEPTED));
        about.insert("mazeway-contract", HeaderValue::from_static("2"));
        about.insert(headers::MAX_MESSAGE_SIZE, max_message_size.into());
        about.insert(headers::MAX_CELLS, max_cells.into());
        Ok(response)
    }

    async fn call(
        self,
        mut request: Request<Body>,
        deadline: Deadline,
    ) -> Result<Response<Body>, Status> {
        let path = request.uri().path();
        let name = path.strip_prefix("/mazeway.v1.SolverService/");
        if let Some(rpc) = RPCS.into_iter().find(|rpc| Some(rpc.name) == name) {
            return calls::respond(self.state, rpc, request, deadline).await;
        }
        if path.starts_with("/grpc.reflection.") {
            self.state.token.iter().try_for_each(|token| token.check(request.headers()))?;
            // Tools leave this stream open, which would hold up the drain.
            let draining = self.state.draining.clone().cancelled_owned();
            request = request
                .map(|body| Body::new(StreamBody::new(BodyStream::new(body).take_until(draining))));
        }
        let Ok(response) = self.side_services.oneshot(request).await;
        Ok(response)
    }
}

/// A subtype may follow, as in `application/grpc+proto`. `application/grpc-web` is another protocol.
fn is_grpc(content_type: &HeaderValue) -> bool {
    const GRPC: &[u8] = b"application/grpc";
    content_type.as_bytes().split_at_checked(GRPC.len()).is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case(GRPC) && matches!(rest.first(), None | Some(b'+' | b';' | b' '))
    })
}

/// A request that is still read for a second after it is dropped. To reset its stream at once is
/// legal, but HAProxy then drops the response and tells its caller `CANCELLED`.
struct Lingering(Body);

impl http_body::Body for Lingering {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        Pin::new(&mut self.0).poll_frame(cx)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let mut body = std::mem::take(&mut self.0);
        if !body.is_end_stream() {
            let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
            tokio::spawn(tokio::time::timeout(Duration::from_secs(1), discard));
        }
    }
}
