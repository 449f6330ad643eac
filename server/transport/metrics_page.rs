//! The HTTP endpoint that serves the counters, and gauges of the server's present state.

use std::sync::Arc;

use prometheus::{IntCounter, IntGaugeVec, Registry, TextEncoder, opts};

use crate::server::metrics::{CALLS, MAZES, SOLVE_SECONDS};
use crate::server::state::State;

fn render(state: &State) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("mazeway".to_owned()), None)?;
    // So that the usual outcomes have samples from the start.
    let _ = ["SOLVED", "NO_ROUTE"].map(|outcome| MAZES.with_label_values(&[outcome]));
    registry.register(Box::new(CALLS.clone()))?;
    registry.register(Box::new(MAZES.clone()))?;
    registry.register(Box::new(SOLVE_SECONDS.clone()))?;
    let gauges = |name: &str, help: &str, labels: &[&str]| {
        let gauges = IntGaugeVec::new(opts!(name, help), labels)?;
        registry.register(Box::new(gauges.clone()))?;
        let set = move |labels: &[&str], value| gauges.with_label_values(labels).set(value as i64);
        prometheus::Result::Ok(set)
    };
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

pub(crate) fn routes(state: Arc<State>) -> axum::Router {
    let page = move || {
        let page = render(&state).expect("the metrics' names are valid and distinct");
        std::future::ready(([("content-type", prometheus::TEXT_FORMAT)], page))
    };
    axum::Router::new().route("/metrics", axum::routing::get(page))
}
