//! Each agent's distances to its goal, by reverse resumable A* (Silver, 2005).
//!
//! An agent's search runs from its goal towards its start, and only until the distance that was
//! asked for is known. Its table is made of pages, so it takes memory only where the search has been.

use super::floor::{Floor, Vertex};
use super::level_queue::LevelQueue;
use crate::solver::model::Cell;
use crate::solver::search::{BestFirst, LabelStore, Meter, Next, SolveError};

const PAGE: usize = 64;
/// An entry is twice a distance, plus this while that may still fall.
const OPEN: u32 = 1;
const UNREACHED: u32 = u32::MAX;
/// No distance is greater, in the units of a table.
const FARTHEST: u64 = (UNREACHED / 2 - 1) as u64;

/// What becomes of a price that is no whole number of a table's units, or is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    /// Distances are lower bounds.
    Down,
    /// Every move counts, so that distances show the way across free cells too.
    Up,
}

struct Table {
    /// For each page, where it begins in `entries`. All that have not been written share the first.
    pages: Vec<u32>,
    entries: Vec<u32>,
}

impl Table {
    #[inline(always)]
    fn place(&self, vertex: Vertex) -> usize {
        self.pages[vertex as usize / PAGE] as usize + vertex as usize % PAGE
    }

    #[inline(always)]
    fn entry(&self, vertex: Vertex) -> u32 {
        self.entries[self.place(vertex)]
    }

    #[cold]
    fn add_page(&mut self, vertex: Vertex) {
        let length = self.entries.len();
        if length == self.entries.capacity() {
            self.entries.reserve_exact((length / 4).next_multiple_of(4 * PAGE));
        }
        self.entries.extend([UNREACHED; PAGE]);
        self.pages[vertex as usize / PAGE] = length as u32;
    }
}

impl LabelStore for &mut Table {
    #[inline(always)]
    fn improves(&self, vertex: u32, cost: u64) -> bool {
        2 * cost + u64::from(OPEN) < self.entry(vertex).into()
    }

    #[inline(always)]
    fn set(&mut self, vertex: u32, cost: u64, _: u8) {
        if self.place(vertex) < PAGE {
            self.add_page(vertex);
        }
        let place = self.place(vertex);
        self.entries[place] = 2 * cost as u32 + OPEN;
    }

    #[inline(always)]
    fn close(&mut self, vertex: u32, _: u64) -> Option<(u64, u8)> {
        let place = self.place(vertex);
        let entry = &mut self.entries[place];
        let before = std::mem::replace(entry, *entry & !OPEN);
        (before & OPEN != 0).then_some((u64::from(before / 2), 0))
    }
}

/// How prices are counted in the tables, whose entries have 31 bits.
#[derive(Clone, Copy)]
struct Scale {
    unit: u32,
    rounding: Rounding,
    /// The least that a move counts for, and the most.
    least: u64,
    most: u64,
    is_exact: bool,
}

impl Scale {
    fn of(floor: &Floor, rounding: Rounding) -> Self {
        let (mut divisor, mut least, mut most, mut longest_path) = (0, u32::MAX, 0, 0);
        for vertex in 0..floor.vertex_count() as Vertex {
            let mut dearest = 0;
            for (_, price) in floor.outgoing.of(vertex) {
                if price != divisor {
                    divisor = greatest_common_divisor(price, divisor);
                }
                (least, dearest) = (least.min(price), dearest.max(price));
            }
            (most, longest_path) = (most.max(dearest), longest_path + u64::from(dearest));
        }
        // Rounding up adds at most 1 for each vertex.
        let room = FARTHEST - floor.vertex_count() as u64;
        let unit = divisor.max(longest_path.div_ceil(room).try_into().unwrap_or(u32::MAX)).max(1);
        let scale = Self { unit, rounding, least: 0, most: 0, is_exact: unit == divisor };
        Self { least: scale.count(least.min(most)), most: scale.count(most), ..scale }
    }

    #[inline(always)]
    fn count(self, price: u32) -> u64 {
        match self.rounding {
            Rounding::Down => (price / self.unit).into(),
            Rounding::Up => price.div_ceil(self.unit).max(1).into(),
        }
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

pub(super) struct Distances<'a> {
    pub floor: &'a Floor,
    scale: Scale,
    /// Each agent's search.
    tables: Vec<Table>,
    queues: Vec<LevelQueue>,
    /// The memory that the searches have come to hold since they were made.
    growth: usize,
}

impl<'a> Distances<'a> {
    pub fn new(
        floor: &'a Floor,
        rounding: Rounding,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let (scale, agents) = (Scale::of(floor, rounding), floor.agents().len());
        meter.reserve(agents * (size_of::<Table>() + size_of::<LevelQueue>()))?;
        let (mut tables, mut queues) = (Vec::with_capacity(agents), Vec::with_capacity(agents));
        for agent in floor.agents() {
            let pages = meter.filled(0, floor.vertex_count().div_ceil(PAGE))?;
            let goal = floor.goal(agent);
            let (from, to) = (floor.cell(floor.start(agent)), floor.cell(goal));
            // The search will cover about the rectangle between the two.
            let area =
                from.row.abs_diff(to.row) as usize * from.column.abs_diff(to.column) as usize;
            let mut entries = Vec::new();
            meter.make_room(
                &mut entries,
                (area.min(floor.vertex_count()) + 2 * PAGE).next_multiple_of(PAGE),
            )?;
            entries.extend([UNREACHED; PAGE]);
            let estimate = scale.least * manhattan(from, to);
            let (mut table, mut queue) =
                (Table { pages, entries }, LevelQueue::new(estimate, 2 * scale.least));
            BestFirst::new(&mut table, &mut queue).open(goal, 0, 0, estimate);
            tables.push(table);
            queues.push(queue);
        }
        Ok(Self { floor, scale, tables, queues, growth: 0 })
    }

    /// Whether each move of a cheapest path brings the goal nearer by just what it pays, and none is free.
    pub fn fall_with_every_move(&self) -> bool {
        self.scale.is_exact && self.scale.least > 0
    }

    /// What a move of this `price` adds to a distance.
    #[inline(always)]
    pub fn rounded(&self, price: u32) -> u64 {
        self.scale.count(price) * u64::from(self.scale.unit)
    }

    /// What `agent` would pay from `vertex` to its goal if it were alone. `None` if there is no way.
    #[inline(always)]
    pub fn get(
        &mut self,
        agent: usize,
        vertex: Vertex,
        meter: &mut Meter,
    ) -> Result<Option<u64>, SolveError> {
        let mut entry = self.tables[agent].entry(vertex);
        if entry & OPEN != 0 {
            entry = self.resume(agent, vertex, meter)?;
        }
        Ok((entry != UNREACHED).then(|| u64::from(entry / 2) * u64::from(self.scale.unit)))
    }

    /// Brings the entries around `vertex` into the cache. A loop of these waits for many at once.
    #[inline(always)]
    pub fn prefetch(&self, agent: usize, vertex: Vertex) {
        std::hint::black_box(
            self.floor.outgoing.padded(vertex).map(|(next, _)| self.tables[agent].entry(next)),
        );
    }

    /// Searches on until the entry of `wanted` can fall no more, and returns it.
    #[inline(never)]
    fn resume(
        &mut self,
        agent: usize,
        wanted: Vertex,
        meter: &mut Meter,
    ) -> Result<u32, SolveError> {
        let Self { floor, scale, .. } = *self;
        let start = floor.cell(floor.start(agent));
        let heuristic = |vertex| scale.least * manhattan(floor.cell(vertex), start);
        let left = heuristic(wanted);
        // No way that is still to be found has a lower estimate than the last one out of the queue.
        let is_final = |entry: u32, estimate: u64| {
            entry != UNREACHED && u64::from(entry / 2) + left <= estimate
        };
        let (table, queue) = (&mut self.tables[agent], &mut self.queues[agent]);
        if is_final(table.entry(wanted), queue.key) {
            return Ok(table.entry(wanted));
        }
        let bytes = |table: &Table, queue: &LevelQueue| {
            table.entries.capacity() * size_of::<u32>() + queue.bytes()
        };
        let before = bytes(table, queue);
        let result = meter.scoped(|meter| {
            BestFirst::new(&mut *table, &mut *queue).run(2, meter, |search, here, _| {
                for (previous, price) in floor.incoming.padded(here.node) {
                    let price =
                        if scale.least == scale.most { scale.least } else { scale.count(price) };
                    search.offer(previous, here.cost + price, 0, || heuristic(previous));
                }
                Ok(if is_final(search.labels.entry(wanted), here.estimate) {
                    Next::Stop
                } else {
                    Next::Continue
                })
            })
        });
        // Paid for afterwards, since even a whole table is small beside the floor.
        let growth = bytes(table, queue) - before;
        self.growth += growth;
        meter.reserve(growth)?;
        result.map(|_| table.entry(wanted))
    }

    /// Runs `task`, whose memory counts as freed once it returns, but for what the tables have gained.
    pub fn scoped<T>(
        &mut self,
        meter: &mut Meter,
        task: impl FnOnce(&mut Self, &mut Meter) -> Result<T, SolveError>,
    ) -> Result<T, SolveError> {
        let before = self.growth;
        let result = meter.scoped(|meter| task(self, meter));
        meter.reserve(self.growth - before)?;
        result
    }
}

#[inline(always)]
fn manhattan(a: Cell, b: Cell) -> u64 {
    u64::from(a.row.abs_diff(b.row) + a.column.abs_diff(b.column))
}
