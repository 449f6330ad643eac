//! The heap-cell method of Chacon and Vladimirsky, for large maps whose prices `sweep/` cannot hold.
//!
//! The grid is cut into blocks, which wait in a heap by the cheapest cost that has changed in them. The
//! first is swept down and up, a row at a time and in vectors, until its costs settle. A move that
//! lowers a cost in another block puts that one back in the heap.
//!
//! Every cost is that of some walk, and a cell whose cost has fallen waits until its moves have been
//! tried. So no cost that is at most the heap's first key can fall again. Blocks are the same size on
//! every CPU, so the work, the decision to decline and the route are too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use fearless_simd::{Level, dispatch};

use super::decision::{Decision, Found};
use super::grid_a_star;
use crate::solver::model::{Area, Cell, DIRECTIONS, Features, FieldDirection, Map, Maze, Move};
use crate::solver::search::{CellGraph, Meter, Octile, Scratch, SolveError, UNREACHED};

pub(super) const HANDLES: Features =
    Features::STILL.without(Features::of(&[Features::MOVE_CYCLE, Features::PORTALS]));

/// A row of a block, and the cell at each end that its moves can reach.
const LANES: usize = 32;
const WIDTH: usize = LANES - 2;
const HEIGHT: usize = u32::BITS as usize;

/// A cell holds its merit, which is this less its cost. So zeroed memory is unreached, and the system
/// lends only the pages that a search touches.
const BEYOND: i64 = 1 << 61;

/// Sweeping a row takes as long as Dijkstra's search spends on so many cells.
const WORK_PER_ROW: usize = 4;
/// The work that may be done before any cell is reached. Each one that is allows a unit more.
const HEAD_START: usize = 1024;
/// The work that A* is given first, for each row and each column.
const TRIAL_PER_SIDE: u64 = 12;
const MOST_GOALS: usize = 64;

/// Whether most of the lanes would be in use, and there are blocks enough to gain by.
pub(super) fn fits_shape(area: Area) -> bool {
    area.columns as usize >= WIDTH && area.rows >= 8 && area.cell_count() >= 1 << 12
}

pub(super) fn suits(maze: &Maze) -> bool {
    let map = maze.map();
    fits_shape(map.grid())
        && grid_a_star::suits(maze)
        && map.terrain().equal_cost().is_none()
        && map.attachment().is_none()
        && maze.goals().len() <= MOST_GOALS
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision, SolveError> {
    // A* is faster where the trip is short, or the straight line is a good guide.
    let (rows, columns) = (u64::from(maze.rows()), u64::from(maze.columns()));
    let trial = |meter: &mut Meter| grid_a_star::search(maze, with_route, scratch, meter);
    if let Some(answer @ Decision::Answered(_)) =
        meter.within(TRIAL_PER_SIDE * (rows + columns), trial)?
    {
        return Ok(answer);
    }
    let decision =
        meter.within(u64::MAX, |meter| search_with(maze, with_route, Level::new(), meter))?;
    Ok(decision.unwrap_or(Decision::Declined))
}

pub(super) fn search_with(
    maze: &Maze,
    with_route: bool,
    level: Level,
    meter: &mut Meter,
) -> Result<Decision, SolveError> {
    let map = maze.map();
    // Costs alone do not show the way back over free moves.
    if with_route && map.travel_prices().0 == 0 {
        return Ok(Decision::Declined);
    }
    let graph = CellGraph::of_area(maze, map.grid(), FieldDirection::FromStart, meter)?;
    let mut blocks = Blocks { level, goals: maze.goals(), ..Blocks::new(map, &graph, meter)? };
    let best = |blocks: &Blocks| maze.goals().iter().map(|&goal| (blocks.cost(goal), goal)).min();
    let is_done = |blocks: &Blocks, key| best(blocks).is_some_and(|(cost, _)| cost <= key);
    if !blocks.settle(&[maze.start()], is_done, meter)? {
        return Ok(Decision::Declined);
    }
    let Some((cost, goal)) = best(&blocks).filter(|best| best.0 != UNREACHED) else {
        return Ok(Decision::Answered(None));
    };
    let moves = if with_route { blocks.route_to(goal, meter)? } else { Vec::new() };
    Ok(Decision::Answered(Some(Found::new(cost, moves))))
}

/// The costs of `graph`, which has no phases and no portals, from `sources`. `is_done` is shown ever
/// greater costs up to which all are final. `None` where it declines.
pub(super) fn from_sources<'a>(
    map: &Map,
    graph: &'a CellGraph,
    sources: &[Cell],
    is_done: impl FnMut(&Blocks, u64) -> bool,
    meter: &mut Meter,
) -> Result<Option<Blocks<'a>>, SolveError> {
    let search = |meter: &mut Meter| {
        let mut blocks = Blocks::new(map, graph, meter)?;
        Ok(blocks.settle(sources, is_done, meter)?.then_some(blocks))
    };
    Ok(meter.within(u64::MAX, search)?.flatten())
}

#[derive(Clone, Copy)]
struct Block {
    /// A bit for each row in which a cost has fallen since its moves were tried.
    waiting_rows: u32,
    /// That of its latest entry in the heap. It is 0 while the block is swept.
    key: u64,
}

const SETTLED: Block = Block { waiting_rows: 0, key: u64::MAX };

pub(super) struct Blocks<'a> {
    graph: &'a CellGraph<'a>,
    area: Area,
    level: Level,
    /// If there are any, a key includes the straight line to the nearest.
    goals: &'a [Cell],
    octile: Octile,
    /// Row by row, after one spare entry and before enough for the last row's lanes.
    merits: Vec<i64>,
    blocks: Vec<Block>,
    across: usize,
    heap: BinaryHeap<Reverse<(u64, usize)>>,
    /// The work that may still be done.
    allowance: usize,
}

impl<'a> Blocks<'a> {
    fn new(map: &Map, graph: &'a CellGraph, meter: &mut Meter) -> Result<Self, SolveError> {
        let area = graph.area();
        let across = (area.columns as usize).div_ceil(WIDTH);
        let blocks = meter.filled(SETTLED, across * (area.rows as usize).div_ceil(HEIGHT))?;
        meter.reserve((area.cell_count() + LANES) * size_of::<i64>())?;
        Ok(Self {
            graph,
            area,
            level: Level::new(),
            goals: &[],
            octile: Octile::of(map),
            merits: vec![0; area.cell_count() + LANES],
            blocks,
            across,
            heap: BinaryHeap::new(),
            allowance: HEAD_START,
        })
    }

    /// The least known cost of `cell`, which lies in the area.
    pub fn cost(&self, cell: Cell) -> u64 {
        cost_of(self.merits[self.area.index(cell) + 1])
    }

    /// Row by row.
    pub fn into_costs(self) -> Vec<u64> {
        self.merits.into_iter().skip(1).take(self.area.cell_count()).map(cost_of).collect()
    }

    /// False if it declines.
    fn settle(
        &mut self,
        sources: &[Cell],
        mut is_done: impl FnMut(&Self, u64) -> bool,
        meter: &mut Meter,
    ) -> Result<bool, SolveError> {
        for &source in sources {
            let (row, column) = (source.row - self.area.top, source.column - self.area.left);
            self.merits[self.area.index(source) + 1] = BEYOND;
            self.wake(row as usize, column as usize, &[BEYOND], &[0]);
            self.allowance += WORK_PER_ROW;
        }
        let mut paid_for = 0;
        while let Some(Reverse((key, index))) = self.heap.pop() {
            if key != self.blocks[index].key {
                continue;
            }
            if is_done(self, key) {
                break;
            }
            let Some(work) = dispatch!(self.level, _ => self.sweep(index)) else {
                return Ok(false);
            };
            meter.spend(work)?;
            let room = std::mem::replace(&mut paid_for, self.heap.capacity());
            meter.reserve((paid_for - room) * size_of::<(u64, usize)>())?;
        }
        Ok(true)
    }

    /// Settles a block, and returns the work. `None` once Dijkstra's search would have been faster.
    #[inline(always)]
    fn sweep(&mut self, index: usize) -> Option<usize> {
        let (top, left) = (index / self.across * HEIGHT, index % self.across * WIDTH);
        self.blocks[index].key = 0;
        self.prefetch(top, left);
        let (mut row, mut is_downward, mut work) = (0, true, 0);
        while let waiting @ 1.. = self.blocks[index].waiting_rows {
            let (below, above) = (waiting >> row, waiting << (u32::BITS - 1 - row));
            is_downward = if is_downward { below != 0 } else { above == 0 };
            row = if is_downward {
                row + below.trailing_zeros()
            } else {
                row - above.leading_zeros()
            };
            self.try_moves(top + row as usize, left);
            self.blocks[index].waiting_rows &= !(1 << row);
            self.allowance = self.allowance.checked_sub(WORK_PER_ROW)?;
            work += WORK_PER_ROW;
        }
        self.blocks[index] = SETTLED;
        Some(work)
    }

    /// Touches the rows of a block at once, so that their cache misses overlap. It writes the merits,
    /// since a new page that is read first faults twice.
    #[inline(always)]
    fn prefetch(&mut self, top: usize, left: usize) {
        let (columns, zero) = (self.area.columns as usize, black_box(0));
        for row in top.saturating_sub(1)..(top + HEIGHT + 1).min(self.area.rows as usize) {
            let first = row * columns + left;
            black_box(self.graph.open_moves()[first]);
            for lane in (0..LANES).step_by(8).chain([LANES - 1]) {
                self.merits[first + lane] |= zero;
                black_box(self.graph.cell_costs().get(first + lane).copied());
            }
        }
    }

    /// Tries every move from the row of a block that begins at `row`, `left`.
    #[inline(always)]
    fn try_moves(&mut self, row: usize, left: usize) {
        let (graph, columns) = (self.graph, self.area.columns as usize);
        let first = row * columns + left;
        let mut from = Row {
            open: [0; LANES + 2],
            costs: window(graph.cell_costs(), first.wrapping_sub(2)),
            merits: [0; LANES + 2],
        };
        let open = &graph.open_moves()[first..][..columns - left];
        match open.first_chunk::<WIDTH>() {
            Some(open) => from.open[2..][..WIDTH].copy_from_slice(open),
            None => from.open[2..][..open.len()].copy_from_slice(open),
        }
        from.merits[1..=LANES].copy_from_slice(&self.merits[first..][..LANES]);

        let beside = window(&from.costs, 1);
        let [rightward, leftward] =
            [from.prices(graph, Move::Right, &beside), from.prices(graph, Move::Left, &beside)];
        // Moves along a row wait for each other, so they are tried only where one of them gains.
        let (merits, mut gains) = (&mut from.merits, [0; 2]);
        for lane in 0..LANES {
            gains[0] |= merits[lane + 1] - (merits[lane] - rightward[lane]);
            gains[1] |= merits[lane + 1] - (merits[lane + 2] - leftward[lane]);
        }
        if gains[0] < 0 {
            for lane in 0..LANES {
                merits[lane + 1] = merits[lane + 1].max(merits[lane] - rightward[lane]);
            }
        }
        if gains[1] < 0 {
            for lane in (0..LANES).rev() {
                merits[lane + 1] = merits[lane + 1].max(merits[lane + 2] - leftward[lane]);
            }
        }
        if gains[0] | gains[1] < 0 {
            self.offer(row, left, &std::array::from_fn(|lane| merits[lane + 1]));
        }

        for (next, [rightward, straight, leftward]) in [
            (row.wrapping_sub(1), [Move::UpRight, Move::Up, Move::UpLeft]),
            (row + 1, [Move::DownRight, Move::Down, Move::DownLeft]),
        ] {
            if next < self.area.rows as usize {
                let entered = window(graph.cell_costs(), (next * columns + left).wrapping_sub(1));
                let prices = [
                    from.prices(graph, rightward, &entered),
                    from.prices(graph, straight, &entered),
                    from.prices(graph, leftward, &entered),
                ];
                let mut offers = [0; LANES];
                for (lane, offer) in offers.iter_mut().enumerate() {
                    let by = |shift: usize| from.merits[lane + shift] - prices[shift][lane];
                    *offer = by(0).max(by(1)).max(by(2));
                }
                self.offer(next, left, &offers);
            }
        }
    }

    /// Keeps those of `offers` that are better, for the lanes of the block at `left`.
    #[inline(always)]
    fn offer(&mut self, row: usize, left: usize, offers: &[i64; LANES]) {
        let merits = &mut self.merits[row * self.area.columns as usize + left..][..LANES];
        let mut old = [0; LANES];
        old.copy_from_slice(merits);
        let (mut gains, mut reached) = (0, 0);
        for lane in 0..LANES {
            gains += usize::from(offers[lane] > old[lane]);
        }
        if gains == 0 {
            return;
        }
        for lane in 0..LANES {
            reached += usize::from((offers[lane] > old[lane]) & (old[lane] == 0));
            merits[lane] = old[lane].max(offers[lane]);
        }
        self.allowance += reached;
        for (lane, column) in [(0, left.wrapping_sub(1)), (LANES - 1, left + WIDTH)] {
            if offers[lane] > old[lane] {
                self.wake(row, column, &[offers[lane]], &[0]);
                gains -= 1;
            }
        }
        if gains > 0 {
            self.wake(row, left, &offers[1..=WIDTH], &old[1..=WIDTH]);
        }
    }

    /// Notes that of the cells from `column` on, which lie in one block, some have gained.
    #[inline(always)]
    fn wake(&mut self, row: usize, column: usize, new: &[i64], old: &[i64]) {
        let index = row / HEIGHT * self.across + column / WIDTH;
        self.blocks[index].waiting_rows |= 1 << (row % HEIGHT);
        if self.blocks[index].key == 0 {
            return;
        }
        let gained = new.iter().zip(old).map(|(&new, &old)| if new > old { new } else { 0 });
        let cells = Area::new(row as u32, column as u32, 1, new.len() as u32);
        let lines = self.goals.iter().map(|&goal| self.octile.across(cells.gap_to(goal)));
        let key = cost_of(gained.fold(0, i64::max)) + lines.min().unwrap_or(0);
        if key < self.blocks[index].key {
            self.blocks[index].key = key;
            self.heap.push(Reverse((key, index)));
        }
    }

    /// The cost of `goal` must be final, and no move free.
    fn route_to(&self, goal: Cell, meter: &mut Meter) -> Result<Vec<Move>, SolveError> {
        let (mut cell, mut moves) = (goal, Vec::new());
        while self.cost(cell) > 0 {
            let leads_here = |&(direction, step): &(u8, Move)| {
                let from = cell.after(step.opposite());
                let price = || self.graph.price_of(self.area.index(from) as u32, direction);
                self.area.contains(from)
                    && price().is_some_and(|price| {
                        self.cost(cell).checked_sub(price.into()) == Some(self.cost(from))
                    })
            };
            let (_, step) =
                (0..).zip(DIRECTIONS).find(leads_here).ok_or(SolveError::FailedReplay)?;
            meter.spend(1)?;
            meter.make_room(&mut moves, 1)?;
            moves.push(step);
            cell = cell.after(step.opposite());
        }
        moves.reverse();
        Ok(moves)
    }
}

/// A row of a block, and two cells at each end, which have no moves.
struct Row {
    open: [u8; LANES + 2],
    costs: [i32; LANES + 2],
    merits: [i64; LANES + 2],
}

impl Row {
    /// What a `step` from this row pays to come to each lane. One that is shut pays over any merit.
    #[inline(always)]
    fn prices(&self, graph: &CellGraph, step: Move, entered: &[i32; LANES]) -> [i64; LANES] {
        let (bit, weight) = (graph.bit_towards(step), graph.weight(step));
        let shift = (1 - step.delta().1) as usize;
        let (open, costs) = (&self.open[shift..][..LANES], &self.costs[shift..][..LANES]);
        let mut prices = [0; LANES];
        for lane in 0..LANES {
            // Masks, since a branch would keep the loop out of vectors.
            let shut = -i32::from(open[lane] & bit == 0);
            let price = graph.price_between(costs[lane], entered[lane], weight) as i32;
            prices[lane] = i64::from(price | shut) & (2 * BEYOND - 1);
        }
        prices
    }
}

#[inline(always)]
fn cost_of(merit: i64) -> u64 {
    if merit == 0 { UNREACHED } else { (BEYOND - merit) as u64 }
}

/// The entries of `costs` from `first` on, which may have wrapped. Where it has none they are 1.
#[inline(always)]
fn window<const N: usize>(costs: &[i32], first: usize) -> [i32; N] {
    match costs.get(first..).and_then(<[i32]>::first_chunk) {
        Some(window) => *window,
        None if costs.is_empty() => [1; N],
        None => std::array::from_fn(|lane| *costs.get(first.wrapping_add(lane)).unwrap_or(&1)),
    }
}
