//! Numbers for the states of a maze, given out a page at a time as a search meets them.
//!
//! A page is a small block of cells that share the rest of their state. Nothing is allocated for a
//! tick or a set of keys before it is reached, so a vast period costs nothing.

use foldhash::HashMap;

use super::meter::{Meter, Result, SolveError};
use crate::solver::model::{Cell, State};

const ROWS: u32 = 4;
const COLUMNS: u32 = 8;
const NO_PAGE: u32 = u32::MAX;
/// The table keeps up to 16 buckets for 7 entries, and its old buckets too while it grows.
const INDEX_BYTES_PER_PAGE: usize = 4 * size_of::<(State, u32)>();

struct Page {
    /// The state of its top left cell.
    first: State,
    /// The pages to which moves have last led, by where they lie around this one.
    onward: [u32; 9],
}

#[derive(Default)]
pub(crate) struct StateNumbers {
    pages: Vec<Page>,
    index: HashMap<State, u32>,
}

/// The first state of the page of `state`, and the place of `state` in that page.
#[inline(always)]
fn split(state: State) -> (State, u32) {
    let (row, column) = (state.cell.row % ROWS, state.cell.column % COLUMNS);
    let cell = Cell::new(state.cell.row - row, state.cell.column - column);
    (State { cell, ..state }, row * COLUMNS + column)
}

impl StateNumbers {
    /// The rows and the columns of a page. Its states are numbered row by row.
    pub const PAGE: (u32, u32) = (ROWS, COLUMNS);
    pub const PAGE_STATES: u32 = ROWS * COLUMNS;

    /// Every number so far is below this.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.pages.len() * Self::PAGE_STATES as usize
    }

    #[inline(always)]
    pub fn state(&self, number: u32) -> State {
        let (first, place) =
            (self.pages[(number / Self::PAGE_STATES) as usize].first, number % Self::PAGE_STATES);
        let cell = Cell::new(first.cell.row + place / COLUMNS, first.cell.column + place % COLUMNS);
        State { cell, ..first }
    }

    #[inline(never)]
    pub fn number(&mut self, state: State, meter: &mut Meter) -> Result<u32> {
        let (first, place) = split(state);
        if let Some(page) = self.index.get(&first) {
            return Ok(page * Self::PAGE_STATES + place);
        }
        let page = self.pages.len() as u32;
        if page >= u32::MAX / Self::PAGE_STATES {
            return Err(SolveError::SearchTooLarge);
        }
        meter.spend(16)?;
        meter.reserve(INDEX_BYTES_PER_PAGE)?;
        meter.push(&mut self.pages, Page { first, onward: [NO_PAGE; 9] })?;
        self.index.insert(first, page);
        Ok(page * Self::PAGE_STATES + place)
    }

    /// The number of a `state` that is one move on from the state numbered `from`. It mostly needs
    /// no hashing.
    #[inline(always)]
    pub fn number_after(&mut self, from: u32, state: State, meter: &mut Meter) -> Result<u32> {
        let (from, (first, place)) = ((from / Self::PAGE_STATES) as usize, split(state));
        let here = &self.pages[from];
        let down = (first.cell.row / ROWS + 1).wrapping_sub(here.first.cell.row / ROWS);
        let across =
            (first.cell.column / COLUMNS + 1).wrapping_sub(here.first.cell.column / COLUMNS);
        // All moves from one page lead to one tick.
        let is_alike = State { cell: first.cell, tick: first.tick, ..here.first } == first;
        if down > 2 || across > 2 || !is_alike {
            return self.number(state, meter);
        }
        let side = (3 * down + across) as usize;
        if here.onward[side] == NO_PAGE {
            self.pages[from].onward[side] = self.number(state, meter)? / Self::PAGE_STATES;
        }
        Ok(self.pages[from].onward[side] * Self::PAGE_STATES + place)
    }
}
