//! A gRPC client that spreads a batch over replicas, and survives losing one.
//!
//! ```no_run
//! use futures_util::{StreamExt, stream};
//! use mazeway::client::Client;
//! use mazeway::proto::SolveRequest;
//!
//! # async fn run() -> Result<(), mazeway::client::ClientError> {
//! let client = Client::builder().server("localhost:50051").server("localhost:50052").build()?;
//! let boards = ["..\n..", ".#\n.."].map(SolveRequest::from_text);
//! let mut answers = client.solve_batch(stream::iter(boards));
//! while let Some(answer) = answers.next().await {
//!     match answer?.result {
//!         Ok(response) => println!("{}", response.judge_answer),
//!         Err(error) => eprintln!("{error}"),
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod addresses;
mod answer;
mod batch;
mod batch_call;
mod builder;
mod changes;
mod connections;
mod dialer;
mod error;
mod kept_map;
mod link;
mod outgoing;
mod recent_maps;
mod retry;
mod unary;
mod window;

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use futures_util::{Stream, stream};
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Channel;
use tonic::{Request, Status};

pub use self::answer::Answer;
pub use self::batch::Batch;
pub use self::builder::ClientBuilder;
use self::connections::Connections;
use self::dialer::SocketNews;
pub use self::error::{ClientError, ServerFailure};
pub use self::kept_map::{KeptMap, Trip};
use self::recent_maps::RecentMaps;
use crate::proto::{
    CheckRouteRequest, CheckRouteResponse, SolveFieldRequest, SolveFieldResponse,
    SolveFleetRequest, SolveFleetResponse, SolveMatrixRequest, SolveMatrixResponse, SolveRequest,
    SolveResponse, headers,
};

/// A client of one or more replicas of the service. Clones share their connections.
///
/// It connects when it is first used, and again whenever a connection is lost.
///
/// The map of a `maze` with `keep_map` is sent once to each replica, and again whenever a replica
/// has lost it. That holds too for later requests that name it by `map_id`, while it is among the
/// 256 maps, or 64 MiB, that this client used last, and for the maps that their `tiles` make of it.
/// [`KeptMap`] spares each request the work of recognising its map.
#[derive(Debug, Clone)]
pub struct Client {
    connections: Arc<Connections>,
    next: Arc<AtomicUsize>,
    retry_for: Duration,
    recent_maps: Arc<RecentMaps>,
}

#[derive(Debug, Clone)]
struct Connection {
    server: Arc<str>,
    channel: Channel,
    /// Marked sensitive, so `Debug` hides it.
    authorization: Option<AsciiMetadataValue>,
    socket: SocketNews,
}

impl Connection {
    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(authorization) = &self.authorization {
            request.metadata_mut().insert("authorization", authorization.clone());
        }
        request
    }

    async fn grpc(&self) -> Result<Grpc<Channel>, Status> {
        let mut grpc = Grpc::new(self.channel.clone()).max_decoding_message_size(usize::MAX);
        grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
        Ok(grpc)
    }
}

impl Client {
    /// Begins a client. It needs at least one server.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// Solves one maze, trying each server in turn while they are busy or unreachable.
    ///
    /// # Errors
    ///
    /// [`ClientError::Failed`] if the maze got an error, or [`ClientError::NoServer`].
    pub async fn solve(&self, request: SolveRequest) -> Result<SolveResponse, ClientError> {
        self.unary(request, None).await
    }

    /// Judges a route, with the same retries and errors as [`Self::solve`].
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`]. An illegal route is a verdict, not an error.
    pub async fn check_route(
        &self,
        request: CheckRouteRequest,
    ) -> Result<CheckRouteResponse, ClientError> {
        self.unary(request, None).await
    }

    /// Finds the least cost of many cells, with the same retries and errors as [`Self::solve`].
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub async fn solve_field(
        &self,
        request: SolveFieldRequest,
    ) -> Result<SolveFieldResponse, ClientError> {
        self.unary(request, None).await
    }

    /// Finds the costs between many cells, with the same retries and errors as [`Self::solve`].
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub async fn solve_matrix(
        &self,
        request: SolveMatrixRequest,
    ) -> Result<SolveMatrixResponse, ClientError> {
        self.unary(request, None).await
    }

    /// Plans routes for many agents, with the same retries and errors as [`Self::solve`].
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`]. An impossible fleet is an answer, not an error.
    pub async fn solve_fleet(
        &self,
        request: SolveFleetRequest,
    ) -> Result<SolveFleetResponse, ClientError> {
        self.unary(request, None).await
    }

    /// Answers each of `requests` exactly once, in order, in bounded memory.
    ///
    /// The requests are spread over several streams. Those that a lost or busy server leaves
    /// unanswered are sent again. If no server can be used, the batch yields one error and ends.
    pub fn solve_batch<S: Stream<Item = SolveRequest>>(&self, requests: S) -> Batch<S> {
        Batch::new(self, requests)
    }

    /// As [`Self::solve`], for a trip on a [`KeptMap`].
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub async fn solve_trip(&self, trip: Trip) -> Result<SolveResponse, ClientError> {
        trip.check().map_err(ClientError::Failed)?;
        self.unary(trip.request, trip.map).await
    }

    /// As [`Self::solve_batch`], for trips on any number of [`KeptMap`]s, among other requests.
    pub fn solve_trips<S: Stream<Item = Trip>>(&self, trips: S) -> Batch<S> {
        Batch::new(self, trips)
    }

    /// The most bytes that a server takes in one message. `None` if it does not say.
    ///
    /// # Errors
    ///
    /// [`ClientError::NoServer`].
    pub async fn max_message_size(&self) -> Result<Option<usize>, ClientError> {
        self.limit(headers::MAX_MESSAGE_SIZE).await
    }

    /// The most cells that a server takes in a grid. `None` if it does not say.
    ///
    /// # Errors
    ///
    /// [`ClientError::NoServer`].
    pub async fn max_cells(&self) -> Result<Option<usize>, ClientError> {
        self.limit(headers::MAX_CELLS).await
    }

    async fn limit(&self, header: &str) -> Result<Option<usize>, ClientError> {
        self.try_each_server(|connection| async move {
            let mut replies = batch_call::open(&connection, stream::empty()).await?;
            // Reading to the end lets the server count the call as finished.
            let _ = poll_fn(|context| replies.poll_next(context)).await;
            let size = replies.headers.get(header);
            Ok(Ok(size.and_then(|size| size.to_str().ok()?.parse().ok())))
        })
        .await
    }
}
