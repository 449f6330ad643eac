//! The memory budget, in shares.
//!
//! Work never waits on a share in which it already holds something that only it can free, so the
//! budget cannot deadlock.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use tokio::sync::{Mutex, Notify};

#[derive(Default)]
pub(crate) struct Share {
    pub capacity: usize,
    used: AtomicUsize,
    /// Held by whoever is first in line.
    line: Mutex<()>,
    freed: Notify,
}

/// Memory that is counted until this is dropped.
pub(crate) struct Charge {
    share: Arc<Share>,
    bytes: usize,
}

impl Share {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, ..Self::default() })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn is_overdrawn(&self) -> bool {
        self.used() > self.capacity
    }

    /// Counts something small that already exists, even if that overdraws the share.
    pub fn force(self: &Arc<Self>, bytes: usize) -> Charge {
        self.used.fetch_add(bytes, Relaxed);
        Charge { share: self.clone(), bytes }
    }

    pub fn try_take(self: &Arc<Self>, bytes: usize) -> Option<Charge> {
        let mut charge = self.force(0);
        charge.try_grow_to(bytes).then_some(charge)
    }

    /// Waits in line for `bytes`, or for the whole share if that is less.
    pub async fn take(self: &Arc<Self>, bytes: usize) -> Charge {
        let _first_in_line = self.line.lock().await;
        let mut charge = self.force(0);
        while !charge.try_grow_to(bytes.min(self.capacity)) {
            self.freed.notified().await;
        }
        charge
    }

    pub fn is_awaited(&self) -> bool {
        self.line.try_lock().is_err()
    }
}

impl Charge {
    /// `bytes` hold this charge until the last part of them is dropped.
    pub fn attach(self, bytes: impl AsRef<[u8]> + Send + 'static) -> Bytes {
        struct Charged<B>(B, #[allow(dead_code)] Charge);
        impl<B: AsRef<[u8]>> AsRef<[u8]> for Charged<B> {
            fn as_ref(&self) -> &[u8] {
                self.0.as_ref()
            }
        }
        Bytes::from_owner(Charged(bytes, self))
    }

    #[inline]
    pub fn try_grow_to(&mut self, bytes: usize) -> bool {
        let (share, more) = (&self.share, bytes.saturating_sub(self.bytes));
        let add = |used: usize| used.checked_add(more).filter(|&used| used <= share.capacity);
        let fits = more == 0 || share.used.fetch_update(Relaxed, Relaxed, add).is_ok();
        self.bytes += if fits { more } else { 0 };
        fits
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        // A try that fails drops an empty charge, which must wake nobody.
        if self.bytes > 0 {
            self.share.used.fetch_sub(self.bytes, Relaxed);
            self.share.freed.notify_one();
        }
    }
}
