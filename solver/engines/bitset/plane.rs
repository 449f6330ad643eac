//! A set of cells in strips, which knows the rows in which each strip has members.

use std::ops::Range;

use crate::solver::model::{Cell, Maze, Move, STRIP};
use crate::solver::search::{Meter, Result};

/// Rows that are advanced at once.
pub(super) const ROWS_AT_ONCE: usize = 8;

/// Where the words of a grid lie. All round them is a border of words that stay zero.
#[derive(Clone, Copy)]
pub(super) struct StripGrid {
    pub rows: usize,
    pub strips: usize,
    /// From a word to the word of the same row in the next strip.
    pub stride: usize,
}

impl StripGrid {
    pub fn of(maze: &Maze) -> Self {
        let (rows, strips) = (maze.rows() as usize, (maze.columns() as usize).div_ceil(STRIP));
        // A run may begin at the last row.
        Self { rows, strips, stride: rows + ROWS_AT_ONCE }
    }

    pub fn length(self) -> usize {
        (self.strips + 2) * self.stride + 2
    }

    #[inline(always)]
    pub fn index(self, strip: usize, row: usize) -> usize {
        (strip + 1) * self.stride + row + 1
    }

    /// The index of the word that holds `cell`, and its bit there.
    #[inline(always)]
    pub fn locate(self, cell: Cell) -> (usize, u64) {
        let (row, column) = (cell.row as usize, cell.column as usize);
        (self.index(column / STRIP, row), 1 << (column % STRIP))
    }

    /// The word at `index` once every member of `words` has made `step`.
    #[inline(always)]
    pub fn shifted(self, words: &[u64], index: usize, step: Move) -> u64 {
        let (down, right) = step.delta();
        let source = index.wrapping_add_signed(-down as isize);
        match right {
            -1 => words[source] >> 1 | words[source + self.stride] << 63,
            1 => words[source] << 1 | words[source - self.stride] >> 63,
            _ => words[source],
        }
    }
}

/// What is known of one strip's members.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// They lie in these rows.
    pub rows: Range<usize>,
    /// They lie in these columns.
    pub columns: u64,
}

pub(super) struct Plane {
    pub words: Vec<u64>,
    /// For each strip.
    pub extents: Vec<Extent>,
    grid: StripGrid,
}

impl Plane {
    pub fn empty(grid: StripGrid, meter: &mut Meter) -> Result<Self> {
        let words = meter.filled(0, grid.length())?;
        Ok(Self { words, extents: meter.filled(Extent::default(), grid.strips)?, grid })
    }

    /// The words of `strip` that its extent spans.
    #[inline(always)]
    pub fn occupied(&self, strip: usize) -> Range<usize> {
        let rows = &self.extents[strip].rows;
        self.grid.index(strip, rows.start)..self.grid.index(strip, rows.end)
    }

    /// Sets the extent of `strip`, whose members lie within `rows` and `columns`.
    #[inline(always)]
    pub fn fit(&mut self, strip: usize, rows: Range<usize>, columns: u64) {
        let words = &self.words[self.grid.index(strip, rows.start)..][..rows.len()];
        let first = words.iter().position(|&word| word != 0);
        self.extents[strip] = first.map_or(Extent::default(), |first| {
            let last = words.iter().rposition(|&word| word != 0).unwrap_or(first);
            Extent { rows: rows.start + first..rows.start + last + 1, columns }
        });
    }

    /// Gives `strip`, which is empty, the `words` from row `top` down.
    pub fn fill(&mut self, strip: usize, top: usize, words: &[u64]) {
        self.words[self.grid.index(strip, top)..][..words.len()].copy_from_slice(words);
        self.fit(strip, top..top + words.len(), u64::MAX);
    }

    pub fn clear(&mut self) {
        for strip in 0..self.grid.strips {
            let occupied = self.occupied(strip);
            self.words[occupied].fill(0);
            self.extents[strip] = Extent::default();
        }
    }

    /// The rows of `strip` that are at most one move from a member.
    #[inline(always)]
    pub fn reach(&self, strip: usize) -> Range<usize> {
        let (mut top, mut bottom) = (usize::MAX, 0);
        let left = (strip.wrapping_sub(1), 1 << 63);
        for (strip, bordering) in [left, (strip, u64::MAX), (strip + 1, 1)] {
            if let Some(extent) = self.extents.get(strip)
                && extent.columns & bordering != 0
            {
                top = top.min(extent.rows.start.saturating_sub(1));
                bottom = bottom.max(extent.rows.end + 1);
            }
        }
        top.min(bottom)..bottom.min(self.grid.rows)
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        let mut count = 0;
        for strip in 0..self.grid.strips {
            for word in &self.words[self.occupied(strip)] {
                count += word.count_ones() as usize;
            }
        }
        count
    }
}
