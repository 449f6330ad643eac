//! The HTTP endpoint that serves the counters, and gauges of the server's present state.

use std::sync::Arc;

use prometheus::{IntCounter, IntGaugeVec, Opts, Registry, TextEncoder};
use tokio::net::TcpListener;

use crate::server::state::State;

fn render(state: &State) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("mazeway".to_owned()), None)?;
    let gauges = |name: &str, help: &str, labels: &[&str]| {
        let gauges = IntGaugeVec::new(Opts::new(name, help), labels)?;
        registry.register(Box::new(gauges.clone()))?;
        prometheus::Result::Ok(move |labels: &[&str], value: usize| {
            gauges.with_label_values(labels).set(value as i64)
        })
    };
    state.metrics.register(&registry)?;

    let calls = state.limits.max_calls - state.calls.available_permits();
    let connections = state.limits.max_connections - state.connections.available_permits();
    let own = [
        ("open_calls", "Calls in progress", calls),
        ("open_connections", "Connections in use", connections),
        ("scratch_bytes", "Search memory that is kept between trips", state.scratch.memory.used()),
    ];
    for (name, help, value) in own.into_iter().chain(state.kept_maps.figures()) {
        if name.ends_with("_total") {
            let counter = IntCounter::new(name, help)?;
            counter.inc_by(value as u64);
            registry.register(Box::new(counter))?;
        } else {
            gauges(name, help, &[])?(&[], value);
        }
    }
    let queued = gauges("queued_jobs", "Jobs waiting for a worker", &["lane"])?;
    let busy = gauges("busy_workers", "Workers in use", &["lane"])?;
    for lane in &state.lanes.0 {
        let (taken_seats, waiting) = lane.load();
        queued(&[lane.name], waiting);
        busy(&[lane.name], taken_seats);
    }
    let used = gauges("memory_used_bytes", "The part of each share in use", &["share"])?;
    let limit = gauges("memory_limit_bytes", "Each share of the budget", &["share"])?;
    let others =
        [("messages", &state.messages), ("parsed", &state.parsed), ("answers", &state.answers)];
    for (name, share) in state.lanes.0.iter().map(|lane| (lane.name, &lane.memory)).chain(others) {
        used(&[name], share.used());
        limit(&[name], share.capacity);
    }
    TextEncoder.encode_to_string(&registry.gather())
}

pub(crate) async fn serve(listener: TcpListener, state: Arc<State>) {
    let page = move || {
        let page = render(&state).expect("the metrics' names are valid and distinct");
        std::future::ready(([("content-type", prometheus::TEXT_FORMAT)], page))
    };
    let routes = axum::Router::new().route("/metrics", axum::routing::get(page));
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!(%error, "the metrics endpoint stopped");
    }
}
