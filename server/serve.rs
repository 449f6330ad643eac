//! Puts the services together on tonic, and takes them down in order.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tonic::body::Body;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tower::util::MapRequest;

use super::config::{Drain, Limits, StartError};
use super::connections;
use super::deadline::Deadline;
use super::service::SolverService;
use super::state::State;
use crate::proto::{self, http2};

/// How long the last `BUSY` answers get to leave, once the drain time is over.
const FLUSH_TIME: Duration = Duration::from_secs(1);
/// Health and reflection are outside the memory budget, so their requests are kept small.
const SIDE_MESSAGE_SIZE: usize = 4 << 10;
/// The empty name stands for the whole server.
const HEALTH_NAMES: [&str; 2] = ["", SolverService::NAME];

fn builder() -> Server {
    Server::builder()
        .initial_stream_window_size(http2::STREAM_WINDOW)
        .initial_connection_window_size(http2::CONNECTION_WINDOW)
        .max_concurrent_streams(http2::STREAMS_A_CONNECTION)
        .max_frame_size(http2::FRAME)
        .http2_adaptive_window(Some(false))
}

fn routes(state: &Arc<State>) -> Result<(Routes, HealthReporter), StartError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(proto::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that grpcurl can print an error's details.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let failed = |error| StartError::caused("cannot set up reflection", &error);
    let v1 = reflection().build_v1().map_err(failed)?.max_decoding_message_size(SIDE_MESSAGE_SIZE);
    let v1alpha =
        reflection().build_v1alpha().map_err(failed)?.max_decoding_message_size(SIDE_MESSAGE_SIZE);
    let token = state.token.clone();
    let guard = move |request: tonic::Request<()>| {
        let authorization = request.metadata().get("authorization").map(|value| value.as_bytes());
        token.as_ref().map_or(Ok(()), |token| token.check(authorization)).map(|()| request)
    };
    let (reporter, health) = tonic_health::server::health_reporter();
    let routes = Routes::new(SolverService(state.clone()))
        .add_service(health.max_decoding_message_size(SIDE_MESSAGE_SIZE))
        .add_service(InterceptedService::new(v1, guard.clone()))
        .add_service(InterceptedService::new(v1alpha, guard));
    Ok((routes, reporter))
}

/// A server that is ready to serve.
pub(super) struct Prepared {
    state: Arc<State>,
    server: Server,
    routes: Routes,
    health: HealthReporter,
}

impl Prepared {
    pub fn new(state: Arc<State>, tls: Option<ServerTlsConfig>) -> Result<Self, StartError> {
        let patience = state.limits.stall_timeout;
        let mut builder = builder()
            .http2_keepalive_interval(Some(patience))
            .http2_keepalive_timeout(Some(patience));
        if let Some(tls) = tls {
            let failed = |error| {
                StartError::caused("cannot use --tls-cert, --tls-key or --tls-client-ca", &error)
            };
            builder = builder.tls_config(tls.timeout(patience)).map_err(failed)?;
        }
        let (routes, health) = routes(&state)?;
        Ok(Self { server: builder, routes, state, health })
    }

    /// Serves until `shutdown` resolves, then drains.
    pub async fn serve(
        self,
        listener: TcpListener,
        drain: Drain,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), tonic::transport::Error> {
        let Self { state, server, routes, mut health } = self;
        health.set_serving::<SolverService>().await;
        let draining = state.draining.clone();
        let incoming = connections::accept(listener, state.clone());
        let service = MapRequest::new(routes.prepare(), Deadline::stamp::<Body>);
        let mut serving =
            pin!(server.serve_with_incoming_shutdown(service, incoming, draining.cancelled()));
        let notice = async {
            shutdown.await;
            tracing::info!("shutting down");
            for name in HEALTH_NAMES {
                health.set_service_status(name, ServingStatus::NotServing).await;
            }
            sleep(drain.delay).await;
            // This ends every health watch, for which tonic would wait for ever.
            for name in HEALTH_NAMES {
                health.clear_service_status(name).await;
            }
        };
        tokio::select! {
            result = &mut serving => return result,
            () = notice => draining.cancel(),
        }
        if let Ok(result) = timeout(drain.time, &mut serving).await {
            return result;
        }
        tracing::warn!("the drain time is over: work in hand gets BUSY");
        state.give_up();
        timeout(FLUSH_TIME, serving).await.unwrap_or(Ok(()))
    }
}

/// The real service inside this process, reached through pipes instead of a port.
///
/// It stops once every clone has been dropped and the pipes are closed.
#[derive(Debug, Clone)]
pub struct Embedded {
    pipes: mpsc::UnboundedSender<DuplexStream>,
}

impl Embedded {
    /// Starts the service on the current tokio runtime, with the limits that the `MAZEWAY_*`
    /// variables give.
    ///
    /// # Errors
    ///
    /// A variable that is not valid.
    pub fn from_env() -> Result<Self, StartError> {
        Ok(Self::with(State::new(Limits::from_env()?)?))
    }

    pub(super) fn with(state: State) -> Self {
        let (pipes, mut receiver) = mpsc::unbounded_channel();
        let incoming = stream::poll_fn(move |context| receiver.poll_recv(context))
            .map(Ok::<_, std::io::Error>);
        let builder = builder().initial_stream_window_size(http2::PIPE_WINDOW);
        tokio::spawn(builder.serve_with_incoming(SolverService(Arc::new(state)), incoming));
        Self { pipes }
    }

    /// A new connection to the service.
    pub fn connect(&self) -> DuplexStream {
        let (ours, theirs) = tokio::io::duplex(http2::PIPE_WINDOW as usize);
        // If the service has stopped, the caller sees a closed pipe.
        let _ = self.pipes.send(ours);
        theirs
    }
}
