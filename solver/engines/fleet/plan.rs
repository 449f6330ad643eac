//! What the improvement and the proof both work on, and until when.

use std::time::Instant;

use super::floor::{Floor, Path};

/// When the improvement ends. `None` is later than the clock can tell.
#[derive(Clone, Copy)]
pub(super) struct Deadline(pub Option<Instant>);

impl Deadline {
    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }
}

/// The best that is known of one part. It holds at every moment, so a limit may strike at any.
#[derive(Default)]
pub(super) struct Plan {
    /// For each agent. They do not collide.
    pub paths: Vec<Path>,
    pub cost: u64,
    pub lower_bound: u64,
}

impl Plan {
    pub fn is_optimal(&self) -> bool {
        self.cost == self.lower_bound
    }

    pub fn adopt(&mut self, paths: Vec<Path>, floor: &Floor) {
        self.cost = paths.iter().map(|path| floor.cost_of(path)).sum();
        self.paths = paths;
    }
}
