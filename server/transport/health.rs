//! The server's health, by gRPC's protocol and as a page for proxies that cannot speak it.

use std::future::ready;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use http::StatusCode;
use tonic::body::Body;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use crate::server::state::State;

const SOLVER_SERVICE: &str = "mazeway.v1.SolverService";

pub(super) fn page(state: &State) -> http::Response<Body> {
    let mut response = http::Response::default();
    if state.stopping.is_cancelled() {
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    }
    response
}

pub(super) struct Health(pub Arc<State>);

impl Health {
    fn status(&self, request: &HealthCheckRequest) -> ServingStatus {
        match request.service.as_str() {
            // The empty name stands for the whole server.
            "" | SOLVER_SERVICE if self.0.stopping.is_cancelled() => ServingStatus::NotServing,
            "" | SOLVER_SERVICE => ServingStatus::Serving,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(request.get_ref()) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("there is no such service")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let first = self.status(request.get_ref());
        let change = stream::once(self.0.stopping.clone().cancelled_owned())
            .map(|()| ServingStatus::NotServing)
            .take(usize::from(first == ServingStatus::Serving));
        // A watch that stayed open would hold up the drain.
        let end =
            stream::once(self.0.draining.clone().cancelled_owned()).filter_map(|()| ready(None));
        let statuses = stream::iter([first]).chain(change).chain(end);
        Ok(Response::new(
            statuses.map(|status| HealthCheckResponse { status: status.into() }).map(Ok).boxed(),
        ))
    }
}
