//! A set of cells, stored so that 64 columns of many rows can be read in one loop.

/// Columns to a word.
pub(crate) const STRIP: usize = 64;

/// The word whose bits `from..to` are set, both ends clamped to the word.
#[inline]
pub(crate) fn bit_range(from: i64, to: i64) -> u64 {
    let below = |bit: i64| u64::MAX.unbounded_shr((64 - bit.clamp(0, 64)) as u32);
    below(to) & !below(from)
}

/// The bits that are set in `word`, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// The rectangle is cut into strips 64 columns wide; a strip is one word a row, top to bottom.
#[derive(Debug, Clone)]
pub(crate) struct Bitmap {
    rows: usize,
    columns: usize,
    words: Words,
}

#[derive(Debug, Clone)]
enum Words {
    Dense(Vec<u64>),
    /// The words that are not zero, by index, so that two far-apart walls cost two words.
    Sparse(Vec<(usize, u64)>),
}

impl Bitmap {
    /// `words` holds `rows` words for each strip in turn.
    pub fn from_words(rows: usize, columns: usize, words: Vec<u64>) -> Self {
        debug_assert_eq!(words.len(), rows * columns.div_ceil(STRIP));
        Self { rows, columns, words: Words::Dense(words) }
    }

    /// `cells` yields `count` pairs of row and column.
    pub fn from_cells(
        (rows, columns): (usize, usize),
        count: usize,
        cells: impl Iterator<Item = (usize, usize)>,
    ) -> Self {
        let bits = cells.map(|(row, column)| (column / STRIP * rows + row, 1 << (column % STRIP)));
        let length = rows * columns.div_ceil(STRIP);
        if length <= 2 * count + 64 {
            let mut words = vec![0; length];
            bits.for_each(|(index, bit)| words[index] |= bit);
            return Self::from_words(rows, columns, words);
        }
        let mut words = Vec::with_capacity(count);
        words.extend(bits);
        words.sort_unstable();
        words.dedup_by(|later, kept| {
            let same_word = later.0 == kept.0;
            if same_word {
                kept.1 |= later.1;
            }
            same_word
        });
        Self { rows, columns, words: Words::Sparse(words) }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The 64 columns of `strip` in `row`.
    #[inline]
    pub fn word(&self, strip: usize, row: usize) -> u64 {
        let index = strip * self.rows + row;
        match &self.words {
            Words::Dense(words) => words[index],
            Words::Sparse(words) => {
                words.binary_search_by_key(&index, |word| word.0).map_or(0, |found| words[found].1)
            }
        }
    }

    /// Anything outside the rectangle is clear.
    #[inline]
    pub fn contains(&self, row: i64, column: i64) -> bool {
        if row as u64 >= self.rows as u64 || column as u64 >= self.columns as u64 {
            return false;
        }
        let (row, column) = (row as usize, column as usize);
        self.word(column / STRIP, row) >> (column % STRIP) & 1 == 1
    }

    /// Adds to `out` the 64 columns from `left` of the rows from `top`, where `mask` is set.
    /// The rows, and the columns under `mask`, must lie inside the rectangle.
    #[inline(always)]
    pub fn add_window(&self, top: usize, left: i64, mask: u64, out: &mut [u64]) {
        let (strip, shift) = (left >> 6, (left & 63) as u32);
        let from_first = mask & u64::MAX >> shift;
        let from_second = mask & !from_first;
        // A strip that contributes nothing may not exist; the other one stands in for it.
        let start = |strip: i64| strip as usize * self.rows + top;
        let first = start(strip + i64::from(from_first == 0));
        let second = start(strip + i64::from(from_second != 0));
        let unshift = (64 - shift) & 63;
        match &self.words {
            Words::Dense(words) => {
                let pairs = words[first..][..out.len()].iter().zip(&words[second..][..out.len()]);
                for (out, (first, second)) in out.iter_mut().zip(pairs) {
                    *out |= first >> shift & from_first | second << unshift & from_second;
                }
            }
            Words::Sparse(words) => {
                for (row, word) in run(words, first, out.len()) {
                    out[row] |= word >> shift & from_first;
                }
                for (row, word) in run(words, second, out.len()) {
                    out[row] |= word << unshift & from_second;
                }
            }
        }
    }

    pub fn count(&self) -> usize {
        match &self.words {
            Words::Dense(words) => words.iter().map(|word| word.count_ones() as usize).sum(),
            Words::Sparse(words) => words.iter().map(|word| word.1.count_ones() as usize).sum(),
        }
    }

    /// The row and column of every member.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let (dense, sparse): (&[u64], &[(usize, u64)]) = match &self.words {
            Words::Dense(words) => (words, &[]),
            Words::Sparse(words) => (&[], words),
        };
        dense.iter().copied().enumerate().chain(sparse.iter().copied()).flat_map(|(index, word)| {
            let (row, left) = (index % self.rows, index / self.rows * STRIP);
            set_bits(word).map(move |bit| (row, left + bit as usize))
        })
    }
}

/// The stored words among the `length` from `start`, each with its distance from `start`.
fn run(words: &[(usize, u64)], start: usize, length: usize) -> impl Iterator<Item = (usize, u64)> {
    words[words.partition_point(|word| word.0 < start)..]
        .iter()
        .map(move |&(index, word)| (index - start, word))
        .take_while(move |&(row, _)| row < length)
}
