//! Each agent's distances to its goal, by reverse resumable A* (Silver, 2005).
//!
//! An agent's search runs from its goal towards its start, and only until the distance that was
//! asked for is known. Its table is made of pages, so it takes memory only where the search has been.

use super::floor::{Floor, Vertex};
use super::squares::{OPEN, Squares, Table, UNREACHED};
use crate::solver::model::{Cell, gcd};
use crate::solver::search::{BestFirst, BucketQueue, Meter, Next, Result};

const WORK_PER_SQUARE: usize = 8;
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
                    divisor = gcd(price.into(), divisor.into()) as u32;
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

    fn counts_moves(self) -> bool {
        (self.least, self.most) == (1, 1)
    }

    #[inline(always)]
    fn count(self, price: u32) -> u64 {
        match self.rounding {
            _ if price == self.unit => 1,
            Rounding::Down => (price / self.unit).into(),
            Rounding::Up => price.div_ceil(self.unit).max(1).into(),
        }
    }
}

pub(super) struct Distances<'a> {
    pub floor: &'a Floor,
    scale: Scale,
    squares: Squares,
    /// Each agent's search.
    tables: Vec<Table>,
    queues: Vec<BucketQueue<1>>,
    /// The memory that the searches have come to hold since they were made.
    growth: usize,
}

impl<'a> Distances<'a> {
    pub fn new(floor: &'a Floor, rounding: Rounding, meter: &mut Meter) -> Result<Self> {
        let (scale, agents) = (Scale::of(floor, rounding), floor.agents().len());
        meter.reserve(agents * (size_of::<Table>() + size_of::<BucketQueue<1>>()))?;
        let (mut tables, mut queues) = (Vec::with_capacity(agents), Vec::with_capacity(agents));
        let squares = Squares::of(floor, meter)?;
        for agent in floor.agents() {
            let goal = floor.goal(agent);
            let (from, to) = (floor.cell(floor.start(agent)), floor.cell(goal));
            // The search will cover about the rectangle between the two.
            let area =
                from.row.abs_diff(to.row) as usize * from.column.abs_diff(to.column) as usize;
            let estimate = scale.least * manhattan(from, to);
            let (mut table, mut queue) =
                (Table::new(&squares, area, meter)?, BucketQueue::default());
            queue.reset(estimate, scale.least + scale.most, true);
            if scale.counts_moves() {
                table.begin_flood(squares.slot(goal), &mut queue);
            } else {
                BestFirst::new((&squares, &mut table), &mut queue).open(goal, 0, 0, estimate);
            }
            tables.push(table);
            queues.push(queue);
        }
        Ok(Self { floor, scale, squares, tables, queues, growth: 0 })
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
    pub fn get(&mut self, agent: usize, vertex: Vertex, meter: &mut Meter) -> Result<Option<u64>> {
        let mut entry = self.entry(agent, vertex);
        if entry & OPEN != 0 {
            entry = self.resume(agent, vertex, meter)?;
        }
        Ok((entry != UNREACHED).then(|| u64::from(entry / 2) * u64::from(self.scale.unit)))
    }

    /// As it stands, which may not be final.
    #[inline(always)]
    pub fn entry(&self, agent: usize, vertex: Vertex) -> u32 {
        self.tables[agent].entry(self.squares.slot(vertex))
    }

    /// Searches on until the entry of `wanted` can fall no more, and returns it.
    #[inline(never)]
    fn resume(&mut self, agent: usize, wanted: Vertex, meter: &mut Meter) -> Result<u32> {
        let Self { floor, scale, ref squares, .. } = *self;
        let start = floor.cell(floor.start(agent));
        let heuristic = |vertex| scale.least * manhattan(floor.cell(vertex), start);
        let (left, wanted) = (heuristic(wanted), squares.slot(wanted));
        // No way that is still to be found has a lower estimate than the last one out of the queue.
        let is_final = |entry: u32, estimate: u64| {
            entry != UNREACHED && u64::from(entry / 2) + left <= estimate
        };
        let (table, queue) = (&mut self.tables[agent], &mut self.queues[agent]);
        if is_final(table.entry(wanted), queue.key) {
            return Ok(table.entry(wanted));
        }
        let before = table.bytes() + queue.bytes();
        let result = meter.scoped(|meter| {
            if scale.counts_moves() {
                while table.entry(wanted) == UNREACHED
                    && table.flood(squares, start, queue).is_some()
                {
                    meter.spend(WORK_PER_SQUARE)?;
                }
                return Ok(None);
            }
            BestFirst::new((squares, &mut *table), &mut *queue).run(2, meter, |search, here, _| {
                for (previous, price) in floor.incoming.padded(here.node) {
                    search
                        .offer(previous, here.cost + scale.count(price), 0, || heuristic(previous));
                }
                let is_done = is_final(search.labels.1.entry(wanted), here.estimate);
                Ok(if is_done { Next::Stop } else { Next::Continue })
            })
        });
        // Paid for afterwards, since even a whole table is small beside the floor.
        let growth = table.bytes() + queue.bytes() - before;
        self.growth += growth;
        meter.reserve(growth)?;
        result.map(|_| table.entry(wanted))
    }

    /// Runs `task`, whose memory counts as freed once it returns, but for what the tables have gained.
    pub fn scoped<T>(
        &mut self,
        meter: &mut Meter,
        task: impl FnOnce(&mut Self, &mut Meter) -> Result<T>,
    ) -> Result<T> {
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
