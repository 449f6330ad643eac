//! What the process counts. `transport/metrics_page.rs` serves it.

use std::sync::LazyLock;

use prometheus::{Histogram, IntCounterVec, exponential_buckets, histogram_opts, opts};

/// gRPC's codes, by their numbers.
const CODE_NAMES: &str = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND \
    ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE \
    UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED";

pub(crate) static CALLS: LazyLock<IntCounterVec> =
    LazyLock::new(|| counters("calls_total", "Calls that have ended", &["rpc", "code"]));
pub(crate) static MAZES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counters("mazes_total", "Mazes answered or failed", &["outcome"]));
pub(crate) static SOLVE_SECONDS: LazyLock<Histogram> = LazyLock::new(|| {
    let times = histogram_opts!("solve_seconds", "Time spent on a maze, without queueing");
    let buckets = exponential_buckets(1e-5, 4.0, 12).expect("they grow");
    Histogram::with_opts(times.buckets(buckets)).expect("the name is valid")
});

fn counters(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    IntCounterVec::new(opts!(name, help), labels).expect("the names are valid")
}

pub(crate) fn count_call(rpc: &str, code: tonic::Code) {
    let code = CODE_NAMES.split(' ').nth(code as usize).unwrap_or_default();
    CALLS.with_label_values(&[rpc, code]).inc();
}
