//! Past frontiers, each cut down to the rows in which it had members.

use std::ops::Range;

use super::plane::Plane;
use crate::solver::model::{Cell, STRIP};
use crate::solver::search::{Meter, Result};

struct Piece {
    rows: Range<usize>,
    first_word: usize,
}

pub(super) struct History {
    strips: usize,
    /// For each frame, a piece for each strip.
    pieces: Vec<Piece>,
    words: Vec<u64>,
}

impl History {
    pub fn new(strips: usize) -> Self {
        Self { strips, pieces: Vec::new(), words: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.pieces.clear();
        self.words.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, plane: &Plane, meter: &mut Meter) -> Result<()> {
        meter.make_room(&mut self.pieces, self.strips)?;
        for (strip, extent) in plane.extents.iter().enumerate() {
            meter.make_room(&mut self.words, extent.rows.len())?;
            self.pieces.push(Piece { rows: extent.rows.clone(), first_word: self.words.len() });
            self.words.extend_from_slice(&plane.words[plane.occupied(strip)]);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn contains(&self, frame: usize, cell: Cell) -> bool {
        let (row, column) = (cell.row as usize, cell.column as usize);
        let piece = &self.pieces[frame * self.strips + column / STRIP];
        piece.rows.contains(&row)
            && self.words[piece.first_word + row - piece.rows.start] >> (column % STRIP) & 1 == 1
    }

    /// Makes `plane` a part of `frame` that holds all of it within `radius` moves of `centre`.
    pub fn restore_near(&self, frame: usize, centre: Cell, radius: usize, plane: &mut Plane) {
        let (row, column) = (centre.row as usize, centre.column as usize);
        plane.clear();
        let last_strip = ((column + radius) / STRIP).min(self.strips - 1);
        for strip in column.saturating_sub(radius) / STRIP..=last_strip {
            let piece = &self.pieces[frame * self.strips + strip];
            let top = piece.rows.start.max(row.saturating_sub(radius));
            let bottom = piece.rows.end.min(row + radius + 1);
            if top < bottom {
                let first = piece.first_word + top - piece.rows.start;
                plane.fill(strip, top, &self.words[first..][..bottom - top]);
            }
        }
    }
}
