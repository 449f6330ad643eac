//! One kept map, and when each step of preparing it is due.
//!
//! A map and those that changes have made of it are a family, which counts its trips together and
//! shares what is prepared.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::Map;
use crate::server::memory::Charge;
use crate::solver::prepare::trips_to_repay_second_step;

/// The trips that may repay preparing. Each later preparation in a family waits for eight times as
/// many, or maps that do not fit together would take turns at being prepared, for ever.
const FIRST_TRIPS: u64 = 64;
const MOST_TRIPS: u64 = 32_768;

/// What a request does towards having its map prepared.
#[derive(Clone, Copy)]
pub(crate) enum Preparing {
    CountTrips(u64),
    /// It counts as so many trips, and gains only from the second step.
    CountMatrix(u64),
    Begin,
}

/// What the preparer is to do with a map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Steps {
    First,
    Second,
    /// For a map that has a helper, which may be better than a first step alone.
    Both,
}

pub(super) struct Entry {
    /// With the prepared data that helps it, if some does.
    pub map: Map,
    pub helper: Option<Arc<Prepared>>,
    pub family: Arc<Mutex<Family>>,
    /// How many of the family's results it has been compared with.
    pub compared: usize,
    has_begun_preparing: bool,
    /// From the end of its first step until the second begins, unless that is wanted at once.
    trips_to_second_step: Option<u64>,
    wants_second_step: bool,
    _charge: Charge,
}

/// It lives, and is counted once, for as long as some entry has it as its helper.
pub(super) struct Prepared {
    pub map: Map,
    pub steps: Steps,
    pub _charge: Charge,
}

#[derive(Default)]
pub(super) struct Family {
    /// Since its last preparation, on maps that were not themselves prepared.
    trips: u64,
    is_preparing: bool,
    preparations: usize,
    /// How often the preparer has worked for it, and the data that may be left of that, oldest first.
    pub results: usize,
    pub prepared: Vec<Weak<Prepared>>,
    pub last_used_id: String,
    pub is_dropped: Arc<AtomicBool>,
}

impl Entry {
    pub fn new(map: Map, family: Arc<Mutex<Family>>, charge: Charge) -> Self {
        Self {
            map,
            helper: None,
            family,
            compared: 0,
            has_begun_preparing: false,
            trips_to_second_step: None,
            wants_second_step: false,
            _charge: charge,
        }
    }

    /// Counts a request, and says what is then to begin. A family has one thing under way at a time.
    pub fn count(&mut self, preparing: Preparing, family: &mut Family) -> Option<Steps> {
        let (trips, is_asked) = match preparing {
            Preparing::CountTrips(trips) | Preparing::CountMatrix(trips) => (trips, false),
            Preparing::Begin => (1, self.helper.is_none() && !self.has_begun_preparing),
        };
        self.wants_second_step |= !matches!(preparing, Preparing::CountTrips(_));
        let (is_due, steps) = if self.map.has_own_attachment() {
            let left = self.trips_to_second_step.as_mut()?;
            *left = left.saturating_sub(trips);
            (*left == 0 || self.wants_second_step, Steps::Second)
        } else {
            family.trips += trips;
            let due = MOST_TRIPS.min(FIRST_TRIPS << (3 * family.preparations.min(8)));
            let steps = if self.helper.is_some() { Steps::Both } else { Steps::First };
            (is_asked || family.trips >= due, steps)
        };
        (is_due && !family.is_preparing).then(|| {
            (family.is_preparing, self.has_begun_preparing) = (true, true);
            self.trips_to_second_step = None;
            steps
        })
    }

    /// Takes `map`, which is its own with the data of `helper`, and returns the helper that it had.
    pub fn adopt(&mut self, map: Map, helper: &Arc<Prepared>) -> Option<Arc<Prepared>> {
        self.trips_to_second_step = (helper.steps == Steps::First)
            .then(|| trips_to_repay_second_step(&map).min(MOST_TRIPS));
        self.map = map;
        self.helper.replace(helper.clone())
    }

    pub fn drop_helper(&mut self) {
        (self.map, self.helper) = (self.map.without_attachment(), None);
    }
}

impl Family {
    pub fn add_result(&mut self, prepared: Option<&Arc<Prepared>>) {
        self.prepared.retain(|each| each.strong_count() > 0);
        self.prepared.extend(prepared.map(Arc::downgrade));
        self.results += 1;
    }

    pub fn end(&mut self, steps: Steps) {
        (self.trips, self.is_preparing) = (0, false);
        self.preparations += usize::from(steps != Steps::Second);
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}
