//! The peer to beat: A* with flat arrays, generation stamps, a mask of moves for each cell worked
//! out beforehand, and a bucket queue. Its rules are compiled in, which Mazeway's are not.

use mazeway::Area;

use super::moving_ai::{Grid, Spot};

/// The weights of true diagonals.
pub const STRAIGHT: u32 = 33_461;
pub const DIAGONAL: u32 = 47_321;
pub const MOVES: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];

/// Eight moves with true diagonals that cut no corner.
pub type Octile = TunedAStar<true, EQUAL>;

/// What the free cells cost: 1, or 1 to 9, or 0 to 300.
pub const EQUAL: u8 = 0;
pub const SMOOTH: u8 = 1;
pub const NOISY: u8 = 2;

#[derive(Clone, Copy, Default)]
struct Node {
    /// The generation, and in the low three bits the move that came here.
    stamp: u32,
    cost: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    row: u16,
    column: u16,
    cost: u32,
}

/// With `EIGHT` moves or four, on one kind of `COSTS`.
pub struct TunedAStar<const EIGHT: bool, const COSTS: u8> {
    columns: usize,
    masks: Vec<u8>,
    costs: Vec<u16>,
    nodes: Vec<Node>,
    generation: u32,
    buckets: Vec<Vec<Entry>>,
}

/// The moves of [`MOVES`], among the first `count`, that can be made from each cell.
pub fn masks(grid: &Grid, count: usize) -> Vec<u8> {
    let mask = |(row, column): Spot| {
        let is_free = |down, right| {
            grid.is_free((row.wrapping_add_signed(down), column.wrapping_add_signed(right)))
        };
        MOVES[..count].iter().rev().fold(0, |mask, &(down, right)| {
            mask << 1 | u8::from(is_free(down, right) && is_free(down, 0) && is_free(0, right))
        })
    };
    (0..grid.rows)
        .flat_map(|row| (0..grid.columns).map(move |column| mask((row, column))))
        .collect()
}

/// The cost of crossing open ground.
#[inline(always)]
pub fn distance<const EIGHT: bool>(from: Spot, to: Spot) -> u32 {
    let (rows, columns) = (from.0.abs_diff(to.0), from.1.abs_diff(to.1));
    match EIGHT {
        true => rows.max(columns) * STRAIGHT + rows.min(columns) * (DIAGONAL - STRAIGHT),
        false => rows + columns,
    }
}

impl<const EIGHT: bool, const COSTS: u8> TunedAStar<EIGHT, COSTS> {
    /// A bucket spans 2 to this power estimates. Within one, a cell may be expanded again.
    const SHIFT: u32 = if EIGHT { 14 } else { 0 };
    const BUCKETS: usize = [if EIGHT { 8 } else { 16 }, 16, 512][COSTS as usize];

    pub fn new(grid: &Grid) -> Self {
        const { assert!(!EIGHT || COSTS == EQUAL) };
        Self {
            columns: grid.columns as usize,
            masks: masks(grid, if EIGHT { 8 } else { 4 }),
            costs: grid.costs.iter().map(|&cost| cost as u16).collect(),
            nodes: vec![Node::default(); grid.costs.len()],
            generation: 0,
            buckets: vec![Vec::new(); Self::BUCKETS],
        }
    }

    /// Where cells may be free, there is none.
    #[inline(always)]
    fn bound(from: Spot, to: Spot) -> u32 {
        if COSTS == NOISY { 0 } else { distance::<EIGHT>(from, to) }
    }

    /// Runs `trip` among `buildings`, by changing the masks around each and putting them back.
    pub fn among<T>(&mut self, buildings: &[Area], trip: impl FnOnce(&mut Self) -> T) -> T {
        let mut saved = Vec::with_capacity(36 * buildings.len());
        let rows = (self.masks.len() / self.columns) as u32;
        for &building in buildings {
            let Area { top, left, rows: height, columns: width } = building;
            for row in top.saturating_sub(1)..rows.min(top + height + 1) {
                for column in left.saturating_sub(1)..(self.columns as u32).min(left + width + 1) {
                    let is_built = |down: i32, right: i32| {
                        let row = row.wrapping_add_signed(down).wrapping_sub(top);
                        (row < height)
                            & (column.wrapping_add_signed(right).wrapping_sub(left) < width)
                    };
                    let shut = MOVES.iter().rev().fold(0, |shut, &(down, right)| {
                        shut << 1
                            | u8::from(
                                is_built(down, right) | is_built(down, 0) | is_built(0, right),
                            )
                    });
                    let index = self.index((row, column));
                    saved.push((index, self.masks[index]));
                    self.masks[index] &= !shut;
                }
            }
        }
        let answer = trip(self);
        saved.into_iter().rev().for_each(|(index, mask)| self.masks[index] = mask);
        answer
    }

    #[inline(always)]
    fn index(&self, (row, column): Spot) -> usize {
        row as usize * self.columns + column as usize
    }

    /// The least cost.
    pub fn cost(&mut self, start: Spot, goal: Spot) -> Option<u64> {
        self.generation += 8;
        self.buckets.iter_mut().for_each(Vec::clear);
        let (generation, first, last) = (self.generation, self.index(start), self.index(goal));
        let (columns, buckets) = (self.columns, &mut self.buckets[..Self::BUCKETS]);
        let (nodes, masks, costs) = (&mut self.nodes[..], &self.masks[..], &self.costs[..]);
        nodes[first] = Node { stamp: generation, cost: 0 };
        let mut level = Self::bound(start, goal) >> Self::SHIFT;
        let entry = Entry { row: start.0 as u16, column: start.1 as u16, cost: 0 };
        buckets[level as usize % Self::BUCKETS].push(entry);
        let (mut best, mut empty) = (u32::MAX, 0);
        while empty < Self::BUCKETS && best == u32::MAX {
            empty += 1;
            while let Some(Entry { row, column, cost }) =
                buckets[level as usize % Self::BUCKETS].pop()
            {
                empty = 0;
                let (row, column) = (u32::from(row), u32::from(column));
                let index = row as usize * columns + column as usize;
                if nodes[index].cost != cost
                    || best != u32::MAX && cost + Self::bound((row, column), goal) >= best
                {
                    continue;
                }
                if index == last {
                    best = cost;
                    if EIGHT { continue } else { break }
                }
                let mask = masks[index];
                // Written out, which is half as fast again as a loop over eight moves.
                macro_rules! try_each {
                    ($($number:literal)*) => {$(
                        if mask & 1 << $number != 0 {
                            let (down, right) = MOVES[$number];
                            let offset = down as isize * columns as isize + right as isize;
                            let next = index.wrapping_add_signed(offset);
                            let cost = cost + match (EIGHT, COSTS != EQUAL) {
                                (true, _) if down != 0 && right != 0 => DIAGONAL,
                                (true, _) => STRAIGHT,
                                (_, true) => costs[next].into(),
                                _ => 1,
                            };
                            let node = &mut nodes[next];
                            if node.stamp < generation || cost < node.cost {
                                *node = Node { stamp: generation + $number, cost };
                                let row = row.wrapping_add_signed(down);
                                let column = column.wrapping_add_signed(right);
                                let estimate = cost + Self::bound((row, column), goal);
                                let entry = Entry { row: row as u16, column: column as u16, cost };
                                buckets[(estimate >> Self::SHIFT) as usize % Self::BUCKETS].push(entry);
                            }
                        }
                    )*};
                }
                try_each!(0 1 2 3);
                if EIGHT {
                    try_each!(4 5 6 7);
                }
            }
            level += 1;
        }
        (best != u32::MAX).then_some(best.into())
    }

    /// The least cost, and its route as places in [`MOVES`].
    pub fn route(&mut self, start: Spot, goal: Spot) -> Option<(u64, Vec<u8>)> {
        let cost = self.cost(start, goal)?;
        let (mut moves, mut index) = (Vec::new(), self.index(goal));
        while index != self.index(start) {
            let number = self.nodes[index].stamp as u8 % 8;
            let (down, right) = MOVES[number as usize];
            moves.push(number);
            index = index.wrapping_add_signed(-(down * self.columns as i32 + right) as isize);
        }
        moves.reverse();
        Some((cost, moves))
    }
}
