//! The memory that one trip on a kept map leaves to the next, so that a short trip on a large map
//! does not begin by clearing a table for all of it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::memory::{Charge, Share};
use crate::Scratch;

pub(crate) struct ScratchPool {
    /// Bounds all that has outlived a turn, whether it is idle or lent again.
    pub memory: Arc<Share>,
    idle: Mutex<Vec<(Scratch, Option<Charge>)>>,
}

impl ScratchPool {
    pub fn new(bytes: usize) -> Self {
        Self { memory: Share::new(bytes), idle: Mutex::default() }
    }

    pub fn lend(&self) -> (Scratch, Option<Charge>) {
        self.idle.lock().pop().unwrap_or_default()
    }

    pub fn take_back(&self, (scratch, charge): (Scratch, Option<Charge>)) {
        drop(charge);
        let bytes = scratch.bytes();
        // What one huge search left behind must not crowd out the rest for good.
        if (1..=self.memory.capacity / 2).contains(&bytes)
            && let Some(charge) = self.memory.try_take(bytes)
        {
            self.idle.lock().push((scratch, Some(charge)));
        }
    }
}
