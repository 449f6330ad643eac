//! Prometheus metrics, and the HTTP endpoint that serves them.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tonic::Code;

use super::state::{Rpc, State};
use crate::proto::Reason;

type Labelled<const N: usize, M> = Family<[(&'static str, &'static str); N], M>;

/// What became of one maze.
#[derive(Debug, Clone, Copy)]
pub(super) enum Ending {
    Solved,
    NoRoute,
    Checked,
    Failed(Reason),
}

const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(super) struct Metrics {
    calls: Labelled<2, Counter>,
    mazes: Labelled<1, Counter>,
    /// The members of `mazes` that are counted too often to be looked up each time.
    solved: Counter,
    no_route: Counter,
    solve_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let mazes = Labelled::<1, Counter>::default();
        Self {
            calls: Family::default(),
            solved: mazes.get_or_create_owned(&[("outcome", "SOLVED")]),
            no_route: mazes.get_or_create_owned(&[("outcome", "NO_ROUTE")]),
            mazes,
            // From 10 µs to 42 s.
            solve_seconds: Histogram::new(exponential_buckets(1e-5, 4.0, 12)),
        }
    }

    pub fn count_call(&self, rpc: Rpc, code: Code) {
        self.calls.get_or_create(&[("rpc", rpc.name()), ("code", CODE_NAMES[code as usize])]).inc();
    }

    pub fn count_maze(&self, ending: Ending, spent: Duration) {
        let count = |outcome| self.mazes.get_or_create(&[("outcome", outcome)]).inc();
        match ending {
            Ending::Solved => self.solved.inc(),
            Ending::NoRoute => self.no_route.inc(),
            Ending::Checked => count("CHECKED"),
            Ending::Failed(reason) => count(reason.as_str()),
        };
        self.solve_seconds.observe(spent.as_secs_f64());
    }
}

fn render(state: &State) -> String {
    let (metrics, limits) = (&state.metrics, &state.limits);
    let mut registry = Registry::with_prefix("mazeway");
    registry.register("calls", "Calls that have ended", metrics.calls.clone());
    registry.register("mazes", "Mazes answered or failed", metrics.mazes.clone());
    registry.register(
        "solve_seconds",
        "Time spent on a maze, without queueing",
        metrics.solve_seconds.clone(),
    );
    let open_calls = limits.max_calls - state.calls.available_permits();
    registry.register("open_calls", "Calls in progress", ConstGauge::new(open_calls as i64));
    let connections = limits.max_connections - state.connections.available_permits();
    registry.register(
        "open_connections",
        "Connections in use",
        ConstGauge::new(connections as i64),
    );

    let [queued, busy, in_use, capacity] = std::array::from_fn(|_| Labelled::<1, Gauge>::default());
    for lane in &state.lanes.0 {
        queued.get_or_create(&[("lane", lane.name)]).set(lane.waiting() as i64);
        busy.get_or_create(&[("lane", lane.name)]).set(lane.busy_workers() as i64);
    }
    let searches = state.lanes.0.iter().map(|lane| (lane.name, &lane.memory));
    for (share, pool) in
        searches.chain([("messages", &state.messages), ("answers", &state.answers)])
    {
        in_use.get_or_create(&[("share", share)]).set(pool.in_use() as i64);
        capacity.get_or_create(&[("share", share)]).set(pool.capacity() as i64);
    }
    registry.register("queued_jobs", "Jobs waiting for a worker or for memory", queued);
    registry.register("busy_workers", "Workers in use", busy);
    registry.register("memory_used_bytes", "The part of each share of the budget in use", in_use);
    registry.register("memory_limit_bytes", "Each share of the budget", capacity);

    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = text::encode(&mut page, &registry);
    page
}

pub(super) async fn serve(listener: TcpListener, state: Arc<State>) {
    let content_type =
        [("content-type", "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let page = axum::routing::get(move || std::future::ready((content_type, render(&state))));
    if let Err(error) = axum::serve(listener, axum::Router::new().route("/metrics", page)).await {
        tracing::error!(%error, "the metrics endpoint stopped");
    }
}
