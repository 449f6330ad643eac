//! What the server counts. `transport/metrics_page.rs` serves it.

use prometheus::{Histogram, HistogramOpts, IntCounterVec, Opts, Registry, exponential_buckets};
use tonic::Code;

/// By their numbers.
const CODE_NAMES: &str = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND \
    ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE \
    UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED";

pub(crate) struct Metrics {
    calls: IntCounterVec,
    pub mazes: IntCounterVec,
    pub solve_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let counter = |name, help, labels| IntCounterVec::new(Opts::new(name, help), labels);
        let calls = counter("calls_total", "Calls that have ended", &["rpc", "code"])?;
        let mazes = counter("mazes_total", "Mazes answered or failed", &["outcome"])?;
        // So that the usual outcomes have samples from the start.
        let _ = ["SOLVED", "NO_ROUTE"].map(|outcome| mazes.with_label_values(&[outcome]));
        let times = HistogramOpts::new("solve_seconds", "Time spent on a maze, without queueing");
        let solve_seconds =
            Histogram::with_opts(times.buckets(exponential_buckets(1e-5, 4.0, 12)?))?;
        Ok(Self { calls, mazes, solve_seconds })
    }

    pub fn register(&self, registry: &Registry) -> prometheus::Result<()> {
        registry.register(Box::new(self.calls.clone()))?;
        registry.register(Box::new(self.mazes.clone()))?;
        registry.register(Box::new(self.solve_seconds.clone()))
    }

    pub fn count_call(&self, rpc: &str, code: Code) {
        let code = CODE_NAMES.split(' ').nth(code as usize).unwrap_or_default();
        self.calls.with_label_values(&[rpc, code]).inc();
    }
}
