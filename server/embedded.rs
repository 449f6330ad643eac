//! The service with no port.

use std::time::Duration;

use futures_util::stream;
use tokio::io::DuplexStream;
use tokio::sync::mpsc;

use super::config::Limits;
use super::start_error::StartError;
use super::state::State;
use super::transport::router::{self, STREAM_WINDOW};

/// The real service inside this process, reached through pipes instead of a port.
///
/// It stops once every clone has been dropped and the pipes are closed.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), mazeway::server::StartError> {
/// let service = mazeway::server::Embedded::builder().workers(1).max_cells(10_000).build()?;
/// let pipe = service.connect();
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct Embedded {
    pipes: mpsc::UnboundedSender<DuplexStream>,
}

impl Embedded {
    /// Begins a service with the default limits of `mazeway-server`. It reads no variable.
    pub fn builder() -> EmbeddedBuilder {
        EmbeddedBuilder::default()
    }

    /// Starts the service on the current tokio runtime, with the limits that the `MAZEWAY_*`
    /// variables give.
    ///
    /// # Errors
    ///
    /// A variable that is not valid.
    pub fn from_env() -> Result<Self, StartError> {
        Self::start(Limits::from_env()?)
    }

    fn start(limits: Limits) -> Result<Self, StartError> {
        let (pipes, mut receiver) = mpsc::unbounded_channel::<DuplexStream>();
        let connections = stream::poll_fn(move |context| receiver.poll_recv(context));
        tokio::spawn(router::serve(
            State::new(limits)?.into(),
            Default::default(),
            None,
            connections,
        ));
        Ok(Self { pipes })
    }

    /// A new connection to the service.
    pub fn connect(&self) -> DuplexStream {
        let (ours, theirs) = tokio::io::duplex(STREAM_WINDOW as usize);
        // If the service has stopped, the caller sees a closed pipe.
        let _ = self.pipes.send(ours);
        theirs
    }
}

/// Collects the limits of an [`Embedded`] service. Each is a flag of `mazeway-server`, with the same
/// default and range, and errors name it by that flag.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct EmbeddedBuilder {
    flags: Vec<String>,
}

impl EmbeddedBuilder {
    /// How many mazes are solved at once in each lane.
    pub fn workers(self, count: usize) -> Self {
        self.limit("--workers", count)
    }

    /// The most cells in a grid.
    pub fn max_cells(self, count: u64) -> Self {
        self.limit("--max-cells", count)
    }

    /// The most bytes in one request or reply.
    pub fn max_message_size(self, bytes: usize) -> Self {
        self.limit("--max-message-size", bytes)
    }

    /// The most time spent solving one maze.
    pub fn max_solve_time(self, time: Duration) -> Self {
        self.limit("--max-solve-time", humantime::format_duration(time))
    }

    /// The most memory for one maze and its search.
    pub fn max_solve_memory(self, bytes: usize) -> Self {
        self.limit("--max-solve-memory", bytes)
    }

    /// The memory for all messages, searches and answers in flight.
    pub fn max_memory(self, bytes: usize) -> Self {
        self.limit("--max-memory", bytes)
    }

    /// The memory for kept maps, beside [`Self::max_memory`]. With 0, none is kept.
    pub fn map_cache(self, bytes: usize) -> Self {
        self.limit("--map-cache", bytes)
    }

    /// Sets any limit as a command line would, such as `limit("--stall-timeout", "5m")`.
    pub fn limit(mut self, flag: &str, value: impl std::fmt::Display) -> Self {
        self.flags.push(format!("--{}={value}", flag.trim_start_matches('-')));
        self
    }

    /// Starts the service on the current tokio runtime.
    ///
    /// # Errors
    ///
    /// A limit that is unknown or not valid.
    pub fn build(self) -> Result<Embedded, StartError> {
        Embedded::start(Limits::from_flags(&self.flags)?)
    }
}
