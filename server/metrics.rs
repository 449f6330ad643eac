//! What the server counts. `transport/metrics_page.rs` serves it.

use std::sync::Mutex;
use std::time::Duration;

use prometheus_client::encoding::{EncodeMetric, MetricEncoder, NoLabelSet};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::exponential_buckets;
use prometheus_client::registry::Registry;
use tonic::Code;

use super::lock::lock;

pub(crate) type Labelled<const N: usize, M> = Family<[(&'static str, &'static str); N], M>;

/// What became of one maze.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Fate {
    Solved,
    NoRoute,
    /// With its label, such as an error's reason.
    Other(&'static str),
}

/// By their numbers.
const CODE_NAMES: &str = "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND \
    ALREADY_EXISTS PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE \
    UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED";

/// The histogram's buckets end at 10 µs, and at four times the one before, up to 42 s.
const FIRST_BUCKET: Duration = Duration::from_micros(10);
const BOUNDED_BUCKETS: usize = 12;

/// The times that mazes took, as a histogram that can be added to another.
#[derive(Debug, Clone, Default)]
struct SolveTimes {
    /// The last has no bound.
    buckets: [u64; BOUNDED_BUCKETS + 1],
    sum: Duration,
}

/// What one turn counts, so that the workers do not contend over every small maze.
#[derive(Default)]
pub(crate) struct Tally {
    solved: u64,
    no_route: u64,
    times: SolveTimes,
}

#[derive(Default)]
pub(crate) struct Metrics {
    calls: Labelled<2, Counter>,
    mazes: Labelled<1, Counter>,
    times: Mutex<SolveTimes>,
}

impl Metrics {
    pub fn new() -> Self {
        let metrics = Self::default();
        // So that the usual outcomes have samples from the start.
        metrics.add(&Tally::default());
        metrics
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("calls", "Calls that have ended", self.calls.clone());
        registry.register("mazes", "Mazes answered or failed", self.mazes.clone());
        let times = lock(&self.times).clone();
        registry.register("solve_seconds", "Time spent on a maze, without queueing", times);
    }

    pub fn count_call(&self, rpc: &'static str, code: Code) {
        let code = CODE_NAMES.split(' ').nth(code as usize).unwrap_or_default();
        self.calls.get_or_create(&[("rpc", rpc), ("code", code)]).inc();
    }

    /// Counts a maze in `tally`, which must then be [added](Self::add).
    #[inline]
    pub fn count_maze(&self, tally: &mut Tally, fate: Fate, spent: Duration) {
        match fate {
            Fate::Solved => tally.solved += 1,
            Fate::NoRoute => tally.no_route += 1,
            Fate::Other(label) => self.count_outcome(label, 1),
        }
        let bucket = (0..BOUNDED_BUCKETS).take_while(|&bucket| spent > bound(bucket)).count();
        tally.times.buckets[bucket] += 1;
        tally.times.sum += spent;
    }

    pub fn add(&self, tally: &Tally) {
        self.count_outcome("SOLVED", tally.solved);
        self.count_outcome("NO_ROUTE", tally.no_route);
        let mut times = lock(&self.times);
        times.buckets.iter_mut().zip(tally.times.buckets).for_each(|(total, more)| *total += more);
        times.sum += tally.times.sum;
    }

    fn count_outcome(&self, outcome: &'static str, count: u64) {
        self.mazes.get_or_create(&[("outcome", outcome)]).inc_by(count);
    }
}

#[inline]
fn bound(bucket: usize) -> Duration {
    FIRST_BUCKET * (1 << (2 * bucket))
}

impl EncodeMetric for SolveTimes {
    fn encode(&self, mut encoder: MetricEncoder) -> std::fmt::Result {
        let bounds = exponential_buckets(FIRST_BUCKET.as_secs_f64(), 4.0, BOUNDED_BUCKETS as u16);
        let buckets: Vec<_> = bounds.chain([f64::INFINITY]).zip(self.buckets).collect();
        let count = self.buckets.iter().sum();
        encoder.encode_histogram::<NoLabelSet>(self.sum.as_secs_f64(), count, &buckets, None)
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Histogram
    }
}
