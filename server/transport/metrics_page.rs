//! The HTTP endpoint that serves the counters, and gauges of the server's present state.

use std::sync::Arc;

use prometheus_client::encoding::text;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use crate::server::metrics::Labelled;
use crate::server::state::State;

fn render(state: &State) -> String {
    let mut registry = Registry::with_prefix("mazeway");
    state.metrics.register(&mut registry);
    state.kept_maps.register(&mut registry);

    let limits = &state.limits;
    let gauges = [
        ("open_calls", "Calls in progress", limits.max_calls - state.calls.available_permits()),
        (
            "open_connections",
            "Connections in use",
            limits.max_connections - state.connections.available_permits(),
        ),
        ("scratch_bytes", "Search memory that is kept between trips", state.scratch.memory.used()),
    ];
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let [queued, busy, in_use, capacity] = std::array::from_fn(|_| Labelled::<1, Gauge>::default());
    for lane in &state.lanes.0 {
        let (taken_seats, waiting) = lane.load();
        queued.get_or_create(&[("lane", lane.name)]).set(waiting as i64);
        busy.get_or_create(&[("lane", lane.name)]).set(taken_seats as i64);
    }
    let searches = state.lanes.0.iter().map(|lane| (lane.name, &lane.memory));
    let others =
        [("messages", &state.messages), ("parsed", &state.parsed), ("answers", &state.answers)];
    for (name, share) in searches.chain(others) {
        in_use.get_or_create(&[("share", name)]).set(share.used() as i64);
        capacity.get_or_create(&[("share", name)]).set(share.capacity as i64);
    }
    registry.register("queued_jobs", "Jobs waiting for a worker", queued);
    registry.register("busy_workers", "Workers in use", busy);
    registry.register("memory_used_bytes", "The part of each share of the budget in use", in_use);
    registry.register("memory_limit_bytes", "Each share of the budget", capacity);

    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = text::encode(&mut page, &registry);
    page
}

pub(crate) async fn serve(listener: TcpListener, state: Arc<State>) {
    let content_type =
        [("content-type", "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    let page = axum::routing::get(move || std::future::ready((content_type, render(&state))));
    if let Err(error) = axum::serve(listener, axum::Router::new().route("/metrics", page)).await {
        tracing::error!(%error, "the metrics endpoint stopped");
    }
}
