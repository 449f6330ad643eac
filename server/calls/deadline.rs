//! The caller's `grpc-timeout`. tonic's own timer covers only the head of a response.

use std::time::Duration;

use tokio::time::Instant;
use tonic::Status;

use crate::proto::{Error, Reason};

/// So that the status can reach the caller before the caller's own timer ends the call.
const MARGIN: Duration = Duration::from_millis(3);
const NO_TIMEOUT: Duration = Duration::from_secs(1 << 30);

pub(crate) fn of(headers: &http::HeaderMap) -> Instant {
    let timeout = headers.get("grpc-timeout").and_then(|value| parse(value.to_str().ok()?));
    Instant::now() + timeout.map_or(NO_TIMEOUT, |timeout| timeout - MARGIN.min(timeout / 2))
}

pub(crate) fn passed() -> Status {
    Error::new(Reason::OutOfTime, "the call's deadline passed").into()
}

/// gRPC allows eight digits and a unit, which cannot overflow a clock.
fn parse(timeout: &str) -> Option<Duration> {
    const NANOSECONDS: [u64; 6] =
        [1, 1000, 1_000_000, 1_000_000_000, 60_000_000_000, 3_600_000_000_000];
    let digits = timeout.len().checked_sub(1).filter(|&digits| digits <= 8)?;
    let (count, unit) = timeout.split_at_checked(digits)?;
    Duration::from_nanos(NANOSECONDS["numSMH".find(unit)?]).checked_mul(count.parse().ok()?)
}
