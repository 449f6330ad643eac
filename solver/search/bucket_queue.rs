//! Dial's buckets (1969) for keys of any size that never fall, in exact order.
//!
//! A ring of buckets covers the keys just above the current one. Where a bucket spans several keys,
//! or a key lies beyond the ring, a binary heap puts the few that are left over in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::queue::Queue;
use crate::solver::model::set_bits;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    key: u64,
    item: u32,
    next: u32,
}

/// Its ring has 64 buckets for each of `WORDS`. With one, it is small enough for each agent of a fleet.
pub(crate) struct BucketQueue<const WORDS: usize = 16> {
    /// The key of the items in `level`, and of the one that left last.
    pub key: u64,
    level: Vec<u32>,
    /// Equal keys leave first in, first out, and `taken` of `level` have left. Otherwise the
    /// newest leaves first.
    is_fifo: bool,
    taken: usize,
    /// A bucket spans 2 to this power keys.
    shift: u32,
    heads: [[u32; 64]; WORDS],
    occupied: [u64; WORDS],
    links: Vec<Link>,
    /// The links that can be used again.
    free: u32,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl<const WORDS: usize> Default for BucketQueue<WORDS> {
    fn default() -> Self {
        Self {
            key: 0,
            level: Vec::new(),
            is_fifo: false,
            taken: 0,
            shift: 0,
            heads: [[END; 64]; WORDS],
            occupied: [0; WORDS],
            links: Vec::new(),
            free: END,
            heap: BinaryHeap::new(),
        }
    }
}

impl<const WORDS: usize> BucketQueue<WORDS> {
    const RING: usize = 64 * WORDS;

    /// Empties the queue, for keys from `key` on that are mostly at most `rise` above the current.
    pub fn reset(&mut self, key: u64, rise: u64, is_fifo: bool) {
        for (heads, bits) in self.heads.iter_mut().zip(&mut self.occupied) {
            set_bits(std::mem::take(bits)).for_each(|bit| heads[bit as usize] = END);
        }
        self.level.clear();
        self.links.clear();
        self.heap.clear();
        (self.key, self.is_fifo, self.taken, self.free) = (key, is_fifo, 0, END);
        self.shift = (rise / (Self::RING as u64 - 1) + 1).next_power_of_two().ilog2();
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Link>() * (self.links.capacity() + self.heap.capacity())
            + size_of::<u32>() * self.level.capacity()
    }
}

impl<const WORDS: usize> Queue for BucketQueue<WORDS> {
    /// `key` must be no less than that of the item that left last.
    #[inline(always)]
    fn push(&mut self, key: u64, _: u64, item: u32) {
        debug_assert!(key >= self.key);
        if key == self.key {
            return self.level.push(item);
        }
        let bucket = key >> self.shift;
        if bucket - (self.key >> self.shift) >= Self::RING as u64 {
            return self.push_on_heap(key, item);
        }
        let bucket = bucket as usize % Self::RING;
        let head = &mut self.heads.as_flattened_mut()[bucket];
        let link = Link { key, item, next: *head };
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        if let Some(spare) = self.links.get_mut(self.free as usize) {
            *head = std::mem::replace(&mut self.free, spare.next);
            *spare = link;
        } else {
            *head = self.links.len() as u32;
            self.links.push(link);
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        if self.taken == self.level.len() {
            self.rise()?;
        }
        if !self.is_fifo {
            return Some((self.key, self.level.pop()?));
        }
        self.taken += 1;
        Some((self.key, self.level[self.taken - 1]))
    }

    fn bytes_in_use(&self) -> usize {
        size_of::<Link>() * (self.links.len() + self.heap.len()) + size_of_val(&self.level[..])
    }
}

impl<const WORDS: usize> BucketQueue<WORDS> {
    #[inline(never)]
    fn push_on_heap(&mut self, key: u64, item: u32) {
        self.heap.push(Reverse((key, item)));
    }

    /// How many buckets ahead the first with an item lies.
    #[inline(always)]
    fn gap(&self, from: usize) -> Option<usize> {
        let rest = self.occupied[from / 64] >> (from % 64);
        if rest != 0 {
            return Some(rest.trailing_zeros() as usize);
        }
        (1..=WORDS).find_map(|words| {
            let bits = self.occupied[(from / 64 + words) % WORDS];
            (bits != 0).then(|| words * 64 + bits.trailing_zeros() as usize - from % 64)
        })
    }

    /// Fills `level` with the items of the least key, if there is one.
    #[inline(never)]
    fn rise(&mut self) -> Option<()> {
        self.level.clear();
        self.taken = 0;
        let (current, on_heap) = (self.key >> self.shift, self.heap.peek().map(|top| top.0.0));
        let bucket = self.gap(current as usize % Self::RING).map(|gap| current + gap as u64);
        match bucket.filter(|&bucket| on_heap.is_none_or(|key| bucket <= key >> self.shift)) {
            Some(bucket) => self.empty_bucket(bucket, on_heap.unwrap_or(u64::MAX)),
            None => self.key = on_heap?,
        }
        while let Some(&Reverse((key, item))) = self.heap.peek()
            && key == self.key
        {
            self.heap.pop();
            self.level.push(item);
        }
        Some(())
    }

    #[inline(always)]
    fn empty_bucket(&mut self, bucket: u64, mut least: u64) {
        let bucket = bucket as usize % Self::RING;
        let first = std::mem::replace(&mut self.heads.as_flattened_mut()[bucket], END);
        self.occupied[bucket / 64] &= !(1 << (bucket % 64));
        let mut place = first;
        loop {
            let Link { key, item, next } = self.links[place as usize];
            if key < least {
                self.heap.extend(self.level.drain(..).map(|item| Reverse((least, item))));
                least = key;
            }
            if key == least {
                self.level.push(item);
            } else {
                self.push_on_heap(key, item);
            }
            if next == END {
                break;
            }
            place = next;
        }
        self.links[place as usize].next = std::mem::replace(&mut self.free, first);
        self.level.reverse();
        self.key = least;
    }
}
