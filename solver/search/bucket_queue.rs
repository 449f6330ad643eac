//! Dial's buckets (1969) for keys of any size that never fall, in exact order.
//!
//! A ring of buckets covers the keys just above the current one. Where a bucket spans several keys,
//! or a key lies beyond the ring, a binary heap puts the few that are left over in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::queue::Queue;

const RING: usize = 1024;
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    key: u64,
    item: u32,
    next: u32,
}

pub(crate) struct BucketQueue {
    /// The key of the items in `level`.
    key: u64,
    level: Vec<u32>,
    /// Equal keys leave first in, first out, and `taken` of `level` have left. Otherwise the
    /// newest leaves first.
    is_fifo: bool,
    taken: usize,
    /// A bucket spans 2 to this power keys.
    shift: u32,
    heads: [u32; RING],
    occupied: [u64; RING / 64],
    links: Vec<Link>,
    /// The links that can be used again.
    free: u32,
    heap: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Default for BucketQueue {
    fn default() -> Self {
        Self {
            key: 0,
            level: Vec::new(),
            is_fifo: false,
            taken: 0,
            shift: 0,
            heads: [END; RING],
            occupied: [0; RING / 64],
            links: Vec::new(),
            free: END,
            heap: BinaryHeap::new(),
        }
    }
}

impl BucketQueue {
    /// Empties the queue, for keys from `key` on that are mostly at most `rise` above the current.
    pub fn reset(&mut self, key: u64, rise: u64, is_fifo: bool) {
        for (word, bits) in self.occupied.iter_mut().enumerate() {
            while *bits != 0 {
                self.heads[word * 64 + bits.trailing_zeros() as usize] = END;
                *bits &= *bits - 1;
            }
        }
        self.level.clear();
        self.links.clear();
        self.heap.clear();
        (self.key, self.is_fifo, self.taken, self.free) = (key, is_fifo, 0, END);
        self.shift = (rise / (RING as u64 - 1) + 1).next_power_of_two().ilog2();
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Link>() * (self.links.capacity() + self.heap.capacity())
            + size_of::<u32>() * self.level.capacity()
    }
}

impl Queue for BucketQueue {
    /// `key` must be no less than that of the item that left last.
    #[inline(always)]
    fn push(&mut self, key: u64, _: u64, item: u32) {
        debug_assert!(key >= self.key);
        if key == self.key {
            return self.level.push(item);
        }
        let bucket = key >> self.shift;
        if bucket - (self.key >> self.shift) >= RING as u64 {
            return self.push_on_heap(key, item);
        }
        let bucket = bucket as usize % RING;
        let link = Link { key, item, next: self.heads[bucket] };
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        if let Some(spare) = self.links.get_mut(self.free as usize) {
            self.heads[bucket] = std::mem::replace(&mut self.free, spare.next);
            *spare = link;
        } else {
            self.heads[bucket] = self.links.len() as u32;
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

impl BucketQueue {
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
        (1..=RING / 64).find_map(|words| {
            let bits = self.occupied[(from / 64 + words) % (RING / 64)];
            (bits != 0).then(|| words * 64 + bits.trailing_zeros() as usize - from % 64)
        })
    }

    /// Fills `level` with the items of the least key, if there is one.
    #[inline(never)]
    fn rise(&mut self) -> Option<()> {
        self.level.clear();
        self.taken = 0;
        let (current, on_heap) = (self.key >> self.shift, self.heap.peek().map(|top| top.0.0));
        let bucket = self.gap(current as usize % RING).map(|gap| current + gap as u64);
        match bucket.filter(|&bucket| on_heap.is_none_or(|key| bucket <= key >> self.shift)) {
            Some(bucket) => self.empty_bucket(bucket as usize % RING, on_heap.unwrap_or(u64::MAX)),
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
    fn empty_bucket(&mut self, bucket: usize, mut least: u64) {
        let first = std::mem::replace(&mut self.heads[bucket], END);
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
