//! Numbers for values, so that arrays can be indexed by them.

use std::hash::Hash;

use foldhash::HashMap;

/// Each value once, numbered from 0 in the order in which they came.
pub(crate) struct Numbered<T> {
    pub values: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub fn new(values: Vec<T>) -> Self {
        Self { numbers: values.iter().cloned().zip(0..).collect(), values }
    }

    #[inline]
    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}
