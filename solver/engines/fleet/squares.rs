//! A floor in squares of 8×8 cells, and an agent's distances with a page for each square.
//!
//! Where every move counts 1, the search takes a square at a time, with a bit for each cell. Under the
//! Manhattan heuristic, a step towards the start keeps A*'s estimate and any other adds 2. So the cells
//! of one estimate are a flood, and each one's distance is that estimate less its heuristic.

use super::floor::{BAND, Floor, Vertex};
use crate::solver::model::{Cell, set_bits};
use crate::solver::search::{BucketQueue, LabelStore, Meter, Queue, Result, SolveError};

/// An entry is twice a distance, plus this while that may still fall.
pub(super) const OPEN: u32 = 1;
pub(super) const UNREACHED: u32 = u32::MAX;

/// A cell's bit is 8 times its column in the square, plus its row.
const CELLS: u32 = BAND * BAND;
const TOP_ROW: u64 = 0x0101_0101_0101_0101;
/// For a step down, up, right and left: the cells from which it leaves the square, and how far their bits
/// rotate if it does not, and if it does.
const STEPS: [(u64, u32, u32); 4] =
    [(TOP_ROW << 7, 1, 57), (TOP_ROW, 63, 7), (0xFF << 56, 8, 8), (0xFF, 56, 56)];

struct Square {
    corner: Cell,
    /// For each of [`STEPS`]: the cells to which a move comes from that side, and the square there.
    entered: [u64; 4],
    beside: [u32; 4],
}

pub(super) struct Squares {
    squares: Vec<Square>,
    /// For each vertex, its square times [`CELLS`], plus its bit.
    slots: Vec<u32>,
}

impl Squares {
    pub fn of(floor: &Floor, meter: &mut Meter) -> Result<Self> {
        let mut squares: Vec<Square> = Vec::new();
        let mut slots = meter.filled(0, floor.vertex_count())?;
        for (vertex, slot) in (0..).zip(&mut slots) {
            let Cell { row, column } = floor.cell(vertex);
            let corner = Cell::new(row - row % BAND, column - column % BAND);
            if squares.last().is_none_or(|square| square.corner != corner) {
                meter.push(&mut squares, Square { corner, entered: [0; 4], beside: [0; 4] })?;
            }
            let first = (squares.len() as u32 - 1).checked_mul(CELLS);
            *slot = first.ok_or(SolveError::SearchTooLarge)? + column % BAND * BAND + row % BAND;
        }
        for (vertex, &slot) in (0..).zip(&slots) {
            let (square, bit) = (&mut squares[(slot / CELLS) as usize], 1 << (slot % CELLS));
            for (side, (from, _)) in floor.incoming.padded(vertex).into_iter().enumerate() {
                square.entered[side] |= if from == vertex { 0 } else { bit };
                if slots[from as usize] / CELLS != slot / CELLS {
                    square.beside[side] = slots[from as usize] / CELLS;
                }
            }
        }
        Ok(Self { squares, slots })
    }

    #[inline(always)]
    pub fn slot(&self, vertex: Vertex) -> u32 {
        self.slots[vertex as usize]
    }
}

#[derive(Clone)]
struct Page {
    entries: [u32; CELLS as usize],
    /// The cells that the flood has yet to reach, and those where it goes on, for two estimates in turn.
    dry: u64,
    seeds: [u64; 2],
}

const BLANK: Page = Page { entries: [UNREACHED; CELLS as usize], dry: u64::MAX, seeds: [0; 2] };

/// An entry for each slot.
pub(super) struct Table {
    /// For each square, its page. All that have not been written share the first.
    numbers: Vec<u32>,
    pages: Vec<Page>,
}

impl Table {
    /// With room for about so many `cells`.
    pub fn new(squares: &Squares, cells: usize, meter: &mut Meter) -> Result<Self> {
        let room = (cells / CELLS as usize).min(squares.squares.len()) + 2;
        meter.reserve(room * size_of::<Page>())?;
        let mut pages = Vec::with_capacity(room);
        pages.push(BLANK);
        Ok(Self { numbers: meter.filled(0, squares.squares.len())?, pages })
    }

    pub fn bytes(&self) -> usize {
        self.pages.capacity() * size_of::<Page>()
    }

    #[inline(always)]
    fn page(&self, square: u32) -> &Page {
        &self.pages[self.numbers[square as usize] as usize]
    }

    #[inline(always)]
    fn page_mut(&mut self, square: u32) -> &mut Page {
        if self.numbers[square as usize] == 0 {
            self.add_page(square);
        }
        &mut self.pages[self.numbers[square as usize] as usize]
    }

    #[inline(never)]
    fn add_page(&mut self, square: u32) {
        if self.pages.len() == self.pages.capacity() {
            self.pages.reserve_exact(self.pages.len() / 4 + 4);
        }
        self.numbers[square as usize] = self.pages.len() as u32;
        self.pages.push(BLANK);
    }

    #[inline(always)]
    pub fn entry(&self, slot: u32) -> u32 {
        self.page(slot / CELLS).entries[(slot % CELLS) as usize]
    }

    /// Lets the flood begin at `slot`, with the `queue`'s estimate.
    pub fn begin_flood(&mut self, slot: u32, queue: &mut BucketQueue<1>) {
        self.seed(slot / CELLS, 1 << (slot % CELLS), queue.key, queue);
    }

    #[inline(always)]
    fn seed(&mut self, square: u32, cells: u64, estimate: u64, queue: &mut BucketQueue<1>) {
        if cells & self.page(square).dry != 0 {
            let seeds = &mut self.page_mut(square).seeds[estimate as usize / 2 % 2];
            if std::mem::replace(seeds, *seeds | cells) == 0 {
                queue.push(estimate, 0, square);
            }
        }
    }

    /// Floods the next square in the `queue`, towards `start`. `None` if there is none.
    pub fn flood(
        &mut self,
        squares: &Squares,
        start: Cell,
        queue: &mut BucketQueue<1>,
    ) -> Option<()> {
        let (estimate, number) = queue.pop()?;
        let (square, page) = (&squares.squares[number as usize], self.page_mut(number));
        let mut front = std::mem::take(&mut page.seeds[estimate as usize / 2 % 2]) & page.dry;
        // The cells in the rows before `row`, and in the columns before `column`.
        let above = |row: u32| TOP_ROW * ((1 << row.saturating_sub(square.corner.row).min(8)) - 1);
        let left_of = |column: u32| {
            !u64::MAX.unbounded_shl(8 * column.saturating_sub(square.corner.column).min(8))
        };
        let Cell { row, column } = start;
        let towards = [above(row), !above(row + 1), left_of(column), !left_of(column + 1)];
        let step_within = |cells: u64, allowed: &[u64; 4]| {
            let step = |side: usize| {
                let (edge, turn, _) = STEPS[side];
                (cells & square.entered[side] & allowed[side] & !edge).rotate_left(turn)
            };
            step(0) | step(1) | step(2) | step(3)
        };
        let before = page.dry;
        while front != 0 {
            page.dry &= !front;
            front = step_within(front, &towards) & page.dry;
        }
        let flooded = before & !page.dry;
        for bit in set_bits(flooded) {
            let left = row.abs_diff(square.corner.row + bit % BAND)
                + column.abs_diff(square.corner.column + bit / BAND);
            page.entries[(bit % CELLS) as usize] = 2 * (estimate - u64::from(left)) as u32;
        }
        self.seed(number, step_within(flooded, &[u64::MAX; 4]), estimate + 2, queue);
        for (side, &(edge, _, turn)) in STEPS.iter().enumerate() {
            let leaving = (flooded & square.entered[side] & edge).rotate_left(turn);
            let rise = if towards[side] & edge == 0 { 2 } else { 0 };
            self.seed(square.beside[side], leaving, estimate + rise, queue);
        }
        Some(())
    }
}

/// Labels for a search whose nodes are vertices.
impl LabelStore for (&Squares, &mut Table) {
    #[inline(always)]
    fn improves(&self, vertex: u32, cost: u64) -> bool {
        2 * cost + u64::from(OPEN) < self.1.entry(self.0.slot(vertex)).into()
    }

    #[inline(always)]
    fn set(&mut self, vertex: u32, cost: u64, _: u8) {
        let slot = self.0.slot(vertex);
        self.1.page_mut(slot / CELLS).entries[(slot % CELLS) as usize] = 2 * cost as u32 + OPEN;
    }

    #[inline(always)]
    fn close(&mut self, vertex: u32, _: u64) -> Option<(u64, u8)> {
        let slot = self.0.slot(vertex);
        let entry = &mut self.1.page_mut(slot / CELLS).entries[(slot % CELLS) as usize];
        let before = std::mem::replace(entry, *entry & !OPEN);
        (before & OPEN != 0).then_some((u64::from(before / 2), 0))
    }
}
