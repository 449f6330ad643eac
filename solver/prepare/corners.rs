//! The corners of a map's walls, and the search for those that a cell can see.
//!
//! On equal costs, a cheapest route needs to bend only at a corner. Suppose that no cheapest route
//! between two cells passes one. Then any two neighbouring moves of such a route can change places,
//! since a wall in the way would make the cell between them a corner. So it has only two kinds of
//! move, as on open ground, and its whole parallelogram is free of walls and corners. It is enough
//! to look along a spine of one kind of move, with ribs of the other that never grow longer.

use super::numbering::Numbering;
use super::via::Legs;
use crate::solver::model::{Area, Cell, CornerRule, Map, Move};
use crate::solver::search::{Meter, Result, UniformPrices};

/// A bit for each cell, line after line, with a set bit before and after each line.
struct Lines {
    words: Vec<u64>,
    stride: usize,
}

impl Lines {
    fn new(lines: u32, length: u32, meter: &mut Meter) -> Result<Self> {
        let stride = length as usize + 1;
        let mut all = Self { words: meter.filled(0, lines as usize * stride / 64 + 1)?, stride };
        (0..=lines as usize).for_each(|line| all.set(line * stride));
        Ok(all)
    }

    #[inline(always)]
    fn bit(&self, line: u32, along: u32) -> usize {
        line as usize * self.stride + along as usize + 1
    }

    #[inline(always)]
    fn set(&mut self, bit: usize) {
        self.words[bit / 64] |= 1 << (bit % 64);
    }

    /// How far it is from `bit` to the next that is set, or `limit` if that is less.
    #[inline(always)]
    fn run(&self, bit: usize, is_forward: bool, limit: u32) -> u32 {
        let mut run = 1;
        while run < limit {
            let at = if is_forward { bit + run as usize } else { bit - run as usize };
            let (word, shift) = (self.words[at / 64], at as u32 % 64);
            let (clear, left) = match is_forward {
                true => ((word >> shift).trailing_zeros(), 64 - shift),
                false => ((word << (63 - shift)).leading_zeros(), shift + 1),
            };
            if clear < 64 {
                return limit.min(run + clear);
            }
            run += left;
        }
        limit
    }
}

pub(in crate::solver) struct Corners {
    pub has_diagonals: bool,
    /// Of a move along a spine, and along a rib.
    prices: [u64; 2],
    /// The walls and the corners.
    rows: Lines,
    columns: Lines,
    numbering: Numbering,
}

/// What looking around from a cell took.
#[derive(Clone, Copy)]
pub(in crate::solver) struct Sight {
    pub work: usize,
    /// The least row and column that it came to, and the greatest.
    extent: [Cell; 2],
}

impl Sight {
    #[inline(always)]
    pub(super) fn of(cell: Cell) -> Self {
        Self { work: 4, extent: [cell; 2] }
    }

    /// False only for a cell to which some cheapest route passes a corner.
    #[inline(always)]
    pub fn may_hold(self, Cell { row, column }: Cell) -> bool {
        let [least, most] = self.extent;
        (least.row..=most.row).contains(&row) & (least.column..=most.column).contains(&column)
    }
}

/// Each diagonal move, and the straight moves beside it.
const QUADRANTS: [[Move; 3]; 4] = [
    [Move::UpLeft, Move::Up, Move::Left],
    [Move::UpRight, Move::Up, Move::Right],
    [Move::DownLeft, Move::Down, Move::Left],
    [Move::DownRight, Move::Down, Move::Right],
];

#[inline(always)]
fn allows(open: u8, step: Move) -> bool {
    open & step.direction_bit() != 0
}

/// A cheapest way over open ground: so many moves of a spine, then so many of a rib.
#[inline]
pub(super) fn legs(from: Cell, to: Cell, has_diagonals: bool) -> Legs {
    let (rows, columns) = (from.row.abs_diff(to.row), from.column.abs_diff(to.column));
    let [diagonal, vertical, level] =
        QUADRANTS[2 * usize::from(to.row > from.row) + usize::from(to.column > from.column)];
    if !has_diagonals {
        return Legs([(vertical, rows), (level, columns)]);
    }
    let straight = if rows > columns { vertical } else { level };
    Legs([(diagonal, rows.min(columns)), (straight, rows.abs_diff(columns))])
}

impl Corners {
    /// Also the corners' cells, in the order of their numbers.
    pub(super) fn of(
        map: &Map,
        UniformPrices { has_diagonals, prices }: UniformPrices,
        meter: &mut Meter,
    ) -> Result<(Self, Vec<Cell>)> {
        let mut rows = Lines::new(map.rows(), map.columns(), meter)?;
        let mut columns = Lines::new(map.columns(), map.rows(), meter)?;
        let mut numbering = Numbering::empty(map.grid(), meter)?;
        let brushes_walls = has_diagonals && map.corner_rule() != CornerRule::AvoidFixedWalls;
        let (open_moves, costs) = (map.open_moves(), map.costs().unwrap_or_default());
        for (row, costs) in (0..).zip(costs.chunks_exact(map.columns() as usize)) {
            meter.spend(costs.len() / 2)?;
            for (column, &cost) in (0..).zip(costs) {
                let cell = Cell::new(row, column);
                let open = open_moves[map.index(cell)];
                let is_corner = QUADRANTS.into_iter().any(|[diagonal, one, other]| {
                    let has_free_sides = allows(open, one) && allows(open, other);
                    match brushes_walls {
                        true => !has_free_sides && allows(open, diagonal),
                        false => has_free_sides && map.cost(cell.after(diagonal)).is_none(),
                    }
                });
                if is_corner || cost < 0 {
                    rows.set(rows.bit(row, column));
                    columns.set(columns.bit(column, row));
                }
                if is_corner {
                    numbering.insert(cell);
                }
            }
        }
        let cells = numbering.finish(meter)?;
        Ok((Self { has_diagonals, prices, rows, columns, numbering }, cells))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.rows.words[..])
            + size_of_val(&self.columns.words[..])
            + self.numbering.bytes()
    }

    /// The number of the corner on `cell`, which may be outside the grid.
    #[inline(always)]
    pub fn number(&self, grid: Area, cell: Cell) -> Option<u32> {
        if grid.contains(cell) { self.numbering.number(cell) } else { None }
    }

    /// How many straight `step`s it is to a wall, a corner or the edge, or `limit` if that is less.
    #[inline(always)]
    fn run(&self, Cell { row, column }: Cell, step: Move, limit: u32) -> u32 {
        match step.delta() {
            (0, right) => self.rows.run(self.rows.bit(row, column), right > 0, limit),
            (down, _) => self.columns.run(self.columns.bit(column, row), down > 0, limit),
        }
    }

    /// Shows `visit` corners that [`Self::legs`] lead to from `origin`, and what those pay. Among
    /// them is each to which no cheapest route passes another. It looks no further along a spine
    /// than a cell, and what was paid for it, that is not `of_use`.
    #[inline(always)]
    pub fn look_around(
        &self,
        map: &Map,
        origin: Cell,
        of_use: impl Fn(Cell, u64) -> bool,
        visit: impl FnMut(u32, u64),
    ) -> Sight {
        let mut look = Look {
            corners: self,
            grid: map.grid(),
            open: map.open_moves(),
            sight: Sight::of(origin),
            of_use,
            visit,
        };
        let left = look.rib((origin, 0), Move::Left, u32::MAX);
        let right = look.rib((origin, 0), Move::Right, u32::MAX);
        // Written out, so that each direction is compiled for itself.
        if self.has_diagonals {
            let up = look.rib((origin, 0), Move::Up, u32::MAX);
            let down = look.rib((origin, 0), Move::Down, u32::MAX);
            look.spine(origin, QUADRANTS[0], [up, left]);
            look.spine(origin, QUADRANTS[1], [up, right]);
            look.spine(origin, QUADRANTS[2], [down, left]);
            look.spine(origin, QUADRANTS[3], [down, right]);
        } else {
            look.spine(origin, [Move::Up, Move::Left, Move::Right], [left, right]);
            look.spine(origin, [Move::Down, Move::Left, Move::Right], [left, right]);
        }
        look.sight
    }

    /// What [`Self::legs`] pay.
    #[inline]
    pub fn cost_across(&self, from: Cell, to: Cell) -> u64 {
        self.legs(from, to).cost(self.prices)
    }

    #[inline]
    pub fn legs(&self, from: Cell, to: Cell) -> Legs {
        legs(from, to, self.has_diagonals)
    }

    /// Whether [`Self::legs`] can be walked to `to`, which is free. It may say no where they pass a
    /// corner.
    #[inline]
    pub fn is_in_sight(&self, map: &Map, mut from: Cell, to: Cell) -> bool {
        let (open, Legs([(spine, along), (rib, run)])) = (map.open_moves(), self.legs(from, to));
        // The rib goes first, since it takes no walk.
        self.run(to, rib.opposite(), run) == run
            && (0..along).all(|_| {
                let place = map.index(from);
                from = from.after(spine);
                allows(open[place], spine)
            })
    }
}

/// Asking whether a cell is of use takes longer than a step.
const STEPS_PER_QUESTION: u32 = 8;

struct Look<'a, U, V> {
    corners: &'a Corners,
    grid: Area,
    open: &'a [u8],
    sight: Sight,
    of_use: U,
    visit: V,
}

impl<U: Fn(Cell, u64) -> bool, V: FnMut(u32, u64)> Look<'_, U, V> {
    /// Follows `step` to a wall or a corner, with ribs to `one` side and the `other` that are
    /// shorter than `limits`.
    #[inline(always)]
    fn spine(&mut self, mut cell: Cell, [step, one, other]: [Move; 3], mut limits: [u32; 2]) {
        let (mut paid, mut along) = (0, 0);
        while allows(self.open[self.grid.index(cell)], step) {
            along += 1;
            if along % STEPS_PER_QUESTION == 0 && !(self.of_use)(cell, paid) {
                return;
            }
            (cell, paid) = (cell.after(step), paid + self.corners.prices[0]);
            if let Some(corner) = self.corners.number(self.grid, cell) {
                return (self.visit)(corner, paid);
            }
            limits[0] = self.rib((cell, paid), one, limits[0]);
            limits[1] = self.rib((cell, paid), other, limits[1]);
            self.sight.work += 1 + (limits[0] + limits[1]) as usize / 256;
        }
    }

    /// Looks aside from a cell of a spine, for which so much was `paid`, and returns how far that was.
    #[inline(always)]
    fn rib(&mut self, (from, paid): (Cell, u64), step: Move, limit: u32) -> u32 {
        let (run, (down, right)) = (self.corners.run(from, step, limit), step.delta());
        let after = |steps: u32| {
            let row = from.row.wrapping_add_signed(down * steps as i32);
            Cell::new(row, from.column.wrapping_add_signed(right * steps as i32))
        };
        let (last, [least, most]) = (after(run - 1), &mut self.sight.extent);
        *least = Cell::new(least.row.min(last.row), least.column.min(last.column));
        *most = Cell::new(most.row.max(last.row), most.column.max(last.column));
        if run < limit
            && let Some(corner) = self.corners.number(self.grid, after(run))
        {
            (self.visit)(corner, paid + u64::from(run) * self.corners.prices[1]);
        }
        run
    }
}
