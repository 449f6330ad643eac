//! Warnings that any stranger can cause, logged at a bounded rate.

use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::server::lock::lock;

/// In each period a cause is logged once, so that a flood of one does not hide another.
const PERIOD: Duration = Duration::from_secs(10);
const CAUSES_PER_PERIOD: usize = 10;

#[derive(Default)]
pub(super) struct ConnectionLog(Mutex<Recent>);

#[derive(Default)]
struct Recent {
    causes: Vec<(String, Instant)>,
    skipped: u64,
}

impl ConnectionLog {
    pub fn warn(&self, peer: Option<SocketAddr>, cause: &str) {
        let admitted = lock(&self.0).admit(cause, Instant::now());
        if let Some(skipped) = admitted {
            let (peer, skipped) =
                (peer.map(tracing::field::display), (skipped > 0).then_some(skipped));
            // As `Debug`, so that a name from the caller's certificate is escaped.
            tracing::warn!(peer, ?cause, skipped, "a connection failed");
        }
    }
}

impl Recent {
    /// If `cause` is to be logged, how many were not since the last that was.
    fn admit(&mut self, cause: &str, now: Instant) -> Option<u64> {
        self.causes.retain(|(_, logged_at)| now - *logged_at < PERIOD);
        if self.causes.len() == CAUSES_PER_PERIOD || self.causes.iter().any(|(old, _)| old == cause)
        {
            self.skipped += 1;
            return None;
        }
        self.causes.push((cause.to_owned(), now));
        Some(std::mem::take(&mut self.skipped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_logs_each_of_a_few_causes_once_and_counts_the_rest() {
        let (mut recent, now) = (Recent::default(), Instant::now());
        assert_eq!(["a", "a", "b"].map(|cause| recent.admit(cause, now)), [Some(0), None, Some(1)]);
        let logged = (0..100).filter_map(|cause| recent.admit(&cause.to_string(), now)).count();
        assert_eq!(logged, CAUSES_PER_PERIOD - 2);
        assert_eq!(recent.admit("a", now + PERIOD), Some(100 - logged as u64));
    }
}
