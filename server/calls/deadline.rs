//! The caller's `grpc-timeout`. tonic's own timer covers only the head of a response.

use std::time::Duration;

use http::Request;
use tokio::time::{Instant, timeout_at};
use tonic::Status;

use crate::proto::{Error, Reason};

/// So that the status can reach the caller before the caller's own timer ends the call.
const MARGIN: Duration = Duration::from_millis(3);

#[derive(Clone, Copy)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub fn of<B>(request: &Request<B>) -> Self {
        let header = request.headers().get("grpc-timeout");
        let timeout = header.and_then(|value| parse(value.to_str().ok()?));
        Self(timeout.map(|timeout| Instant::now() + timeout - MARGIN.min(timeout / 2)))
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| deadline <= Instant::now())
    }

    pub async fn enforce<T>(
        self,
        work: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let Some(deadline) = self.0 else { return work.await };
        let too_late = |_| Error::new(Reason::OutOfTime, "the call's deadline passed");
        timeout_at(deadline, work).await.map_err(too_late)?
    }
}

/// gRPC allows eight digits and a unit, which cannot overflow a clock.
fn parse(timeout: &str) -> Option<Duration> {
    let digits = timeout.len().checked_sub(1).filter(|&digits| digits <= 8)?;
    let (count, unit) = timeout.split_at_checked(digits)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
