//! The peer to beat: A* with flat arrays, generation stamps, a mask of moves for each cell worked
//! out beforehand, and a bucket queue. Its rules are compiled in, which Mazeway's are not.

use super::moving_ai::{Grid, Spot};

/// The weights of true diagonals.
pub const STRAIGHT: u32 = 33_461;
pub const DIAGONAL: u32 = 47_321;
pub const MOVES: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)];

/// Eight moves with true diagonals that cut no corner.
pub type Octile = TunedAStar<true, false>;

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

/// With `EIGHT` moves or four, on `VARIED` costs of 1 to 9 or on equal ones.
pub struct TunedAStar<const EIGHT: bool, const VARIED: bool> {
    columns: usize,
    masks: Vec<u8>,
    costs: Vec<u8>,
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

impl<const EIGHT: bool, const VARIED: bool> TunedAStar<EIGHT, VARIED> {
    /// A bucket spans 2 to this power estimates. Within one, a cell may be expanded again.
    const SHIFT: u32 = if EIGHT { 14 } else { 0 };
    const BUCKETS: usize = if EIGHT { 8 } else { 16 };

    pub fn new(grid: &Grid) -> Self {
        const { assert!(!(EIGHT && VARIED)) };
        Self {
            columns: grid.columns as usize,
            masks: masks(grid, if EIGHT { 8 } else { 4 }),
            costs: grid.costs.iter().map(|&cost| cost as u8).collect(),
            nodes: vec![Node::default(); grid.costs.len()],
            generation: 0,
            buckets: vec![Vec::new(); Self::BUCKETS],
        }
    }

    /// Keeps every later trip off these cells, or with `are_shut` false lets them on again.
    pub fn shut(&mut self, cells: &[Spot], are_shut: bool) {
        for &spot in cells {
            let index = self.index(spot);
            self.nodes[index] = Node { stamp: if are_shut { u32::MAX } else { 0 }, cost: 0 };
        }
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
        let mut level = distance::<EIGHT>(start, goal) >> Self::SHIFT;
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
                    || best != u32::MAX && cost + distance::<EIGHT>((row, column), goal) >= best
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
                            let cost = cost + match (EIGHT, VARIED) {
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
                                let estimate = cost + distance::<EIGHT>((row, column), goal);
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
