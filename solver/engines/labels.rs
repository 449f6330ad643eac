//! The cheapest known cost of each node of a search, in an array that is never cleared.
//!
//! A label holds the search's `top` less the cost, so the cheaper of two is the greater. Each search
//! takes a top so much higher than the last that every old label stands for a cost that no route has.

/// The low bits of a label, which are the search's own to use.
const NOTE_BITS: u32 = 5;
pub(super) const NOTES: u64 = (1 << NOTE_BITS) - 1;

#[derive(Default)]
pub(super) struct Labels {
    labels: Vec<u64>,
    highest: u64,
}

/// Turns one search's costs into labels, and back.
#[derive(Clone, Copy)]
pub(super) struct Top {
    top: u64,
    floor: u64,
}

impl Top {
    /// With no notes.
    #[inline(always)]
    pub fn label(self, cost: u64) -> u64 {
        (self.top - cost) << NOTE_BITS
    }

    #[inline(always)]
    pub fn cost(self, label: u64) -> u64 {
        self.top - (label >> NOTE_BITS)
    }

    /// Above every old label and below every cost's, for making notes on a node before it is reached.
    #[inline(always)]
    pub fn unreached(self) -> u64 {
        self.floor << NOTE_BITS
    }

    /// Whether `label` holds a cost of this search.
    #[inline(always)]
    pub fn is_reached(self, label: u64) -> bool {
        label >> NOTE_BITS > self.floor
    }

    /// The label that no cost improves on.
    #[inline(always)]
    pub fn barred(self) -> u64 {
        (self.top + 1) << NOTE_BITS
    }
}

/// The label, with no notes, of `price` more than `label`.
#[inline(always)]
pub(super) fn dearer(label: u64, price: u64) -> u64 {
    (label & !NOTES) - (price << NOTE_BITS)
}

impl Labels {
    /// The memory that [`Self::begin`] will allocate for `nodes`.
    #[inline]
    pub fn lacking(&self, nodes: usize) -> usize {
        if self.labels.len() < nodes { nodes * size_of::<u64>() } else { 0 }
    }

    /// Labels for `nodes`, none of them reached. No cost may pass `dearest`, which is below 2⁵⁸.
    #[inline]
    pub fn begin(&mut self, nodes: usize, dearest: u64) -> (&mut [u64], Top) {
        if self.labels.len() < nodes || (self.highest + dearest + 3) >> (64 - NOTE_BITS) != 0 {
            // The old array goes first. Zeroed pages cost nothing until they are touched.
            *self = Self::default();
            self.labels = vec![0; nodes];
        }
        let floor = self.highest + 1;
        self.highest += dearest + 3;
        (&mut self.labels[..nodes], Top { top: self.highest - 1, floor })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.labels[..])
    }
}
