//! Fields from the start, among moving walls, or for a walker that carries something.
//!
//! The field without those is a floor under each entry. What a state pays above its cell's floor never
//! falls along a route, as in Johnson's reweighting. The general search takes the states in bands of
//! that excess, and within a band by cost, so the first state on a cell is still its cheapest. A few
//! walls then cost a few ticks for each cell, instead of every tick.
//!
//! Under a long period that search cannot prove that a cell has no route. So a share of the work goes
//! on trips to the cells that still lack an entry, since a trip has other proofs.

use super::answer::Field;
use super::still;
use crate::solver::engines::choice;
use crate::solver::engines::decision::Decision;
use crate::solver::engines::general::GeneralSearch;
use crate::solver::engines::timed::safe_intervals;
use crate::solver::engines::walker::dense::DenseSearch;
use crate::solver::model::{Area, Cell, Features, FieldQuery, Maze, NEVER, State, Timeline};
use crate::solver::search::{
    Heuristic, Meter, Next, Result, Scratch, SolveError, UNREACHED, first_tick_to_end_on,
};

/// The search does this many times the work of the trips, and each round so many times that of the last.
const SEARCH_SHARE: u64 = 4;
const GROWTH: u64 = 2;

/// With no more states than this, the search may as well visit them all.
const FEW_STATES: u64 = 1 << 24;

/// The order of the search. It stands in for a heuristic, whose "cost left" is the floor.
struct Excess<'a> {
    floor: &'a Field,
    /// The first band spans 2 to this power, and each later one twice as much as the one before.
    shift: u32,
}

impl Heuristic for Excess<'_> {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        self.floor.cost(state.cell)
    }

    /// In the exact order of their excess, states would lie scattered over the map and miss the cache.
    #[inline]
    fn estimate(&self, cost: u64, floor: u64) -> u64 {
        let band = u64::BITS - ((cost - floor) >> self.shift).leading_zeros();
        u64::from(band) << 58 | cost
    }
}

/// The entries found so far.
struct Entries {
    area: Area,
    max_cost: u64,
    costs: Vec<u64>,
    /// For each cell that still lacks its entry, the tick from which a route ends on it. Else [`NEVER`].
    open_from: Vec<u64>,
    lacking: usize,
}

impl Entries {
    #[inline(always)]
    fn visit(&mut self, state: State, cost: u64, may_end: bool) -> Option<Next> {
        if cost > self.max_cost {
            return None;
        } else if may_end && self.open_from[self.area.index(state.cell)] <= state.tick {
            self.enter(state.cell, Some(cost));
        }
        Some(if self.lacking > 0 { Next::Continue } else { Next::Stop })
    }

    fn enter(&mut self, cell: Cell, cost: Option<u64>) {
        let place = self.area.index(cell);
        (self.costs[place], self.open_from[place]) = (cost.unwrap_or(UNREACHED), NEVER);
        self.lacking -= 1;
    }

    /// Asks whether any of the lacking cells has a route, and if so, asks for each in turn.
    fn ask_by_trips(
        &mut self,
        maze: &Maze,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.spend(self.area.cell_count() / 8)?;
        meter.reserve(2 * self.lacking * size_of::<Cell>())?;
        let is_lacking = |&cell: &Cell| self.open_from[self.area.index(cell)] != NEVER;
        let (cells, max_cost): (Vec<Cell>, _) =
            (self.area.cells().filter(is_lacking).collect(), self.max_cost);
        let mut trip = maze.clone();
        let mut cost_to = |goals| {
            trip.set_goals(goals);
            meter.spend(64)?;
            let found = choice::search(&trip, false, scratch, meter)?;
            Ok(found.map(|found| found.cost).filter(|&cost| cost <= max_cost))
        };
        if cost_to(cells.clone())?.is_none() {
            self.lacking = 0;
            return Ok(());
        }
        cells
            .into_iter()
            .try_for_each(|cell| cost_to(vec![cell]).map(|cost| self.enter(cell, cost)))
    }
}

/// A bound under each entry, for every cell that may have one.
fn floor(query: &FieldQuery, scratch: &mut Scratch, meter: &mut Meter) -> Result<Field> {
    if query.maze.features().are_within(Features::BOUNDED_BY_MAP) {
        return still::floor(query, scratch, meter);
    }
    let (map, mut costs) = (query.map(), meter.filled(0, query.map().cell_count())?);
    let walls = costs.iter_mut().zip(map.costs().unwrap_or_default()).filter(|cell| *cell.1 < 0);
    walls.for_each(|cell| *cell.0 = UNREACHED);
    Ok(Field { area: Some(map.grid()), costs, moves: Vec::new() })
}

pub fn field(query: &FieldQuery, scratch: &mut Scratch, meter: &mut Meter) -> Result<Field> {
    let (maze, floor) = (&query.maze, floor(query, scratch, meter)?);
    let Some(area) = floor.area else { return Ok(floor) };
    let (costs, open_from) =
        (meter.filled(UNREACHED, area.cell_count())?, meter.filled(NEVER, area.cell_count())?);
    let mut entries = Entries { area, max_cost: query.max_cost, costs, open_from, lacking: 0 };
    for (place, cell) in area.cells().enumerate().filter(|each| floor.costs[each.0] != UNREACHED) {
        entries.open_from[place] = first_tick_to_end_on(maze, cell, meter)?;
        entries.lacking += usize::from(entries.open_from[place] != NEVER);
    }
    let shift = (maze.map().dearest_common_price() / 4).max(1).ilog2();
    let excess = &mut Excess { floor: &floor, shift };
    if safe_intervals::suit(maze) {
        let visit = |state, cost| entries.visit(state, cost, true);
        safe_intervals::explore(maze, false, excess, 0..=NEVER, visit, meter)?;
        return Ok(Field { costs: entries.costs, ..floor });
    }
    let states =
        Timeline::of(maze).ticks_from(maze.start_tick()).saturating_mul(area.cell_count() as u64);
    let by_modes = |meter: &mut Meter| {
        let Some(search) = DenseSearch::new(maze, meter)? else { return Ok(false) };
        let visit = |cell, cost| {
            entries.visit(State { cell, ..maze.first_state() }, cost, true).unwrap_or(Next::Stop)
        };
        search.run((false, query.max_cost), None, visit, scratch.arrays(), meter).map(|_| true)
    };
    if meter.within(u64::MAX, by_modes)? == Some(true) {
        return Ok(Field { costs: entries.costs, ..floor });
    }
    let has_trips = maze.features().contain(Features::MOVING_WALLS) && states > FEW_STATES;
    let searched = meter.scoped(|meter| {
        let mut search = GeneralSearch::for_field(maze, excess, meter)?;
        let mut work = if has_trips { (1 << 16) + 64 * entries.lacking as u64 } else { u64::MAX };
        while entries.lacking > 0 {
            let visit = |state, cost, may_end| entries.visit(state, cost, may_end);
            let until = meter.work().saturating_add(work);
            if let Decision::Answered(_) = search.run(excess, until, visit, meter)? {
                break;
            }
            meter
                .within(work / SEARCH_SHARE, |meter| entries.ask_by_trips(maze, scratch, meter))?;
            work = work.saturating_mul(GROWTH);
        }
        Ok(())
    });
    match searched {
        Err(SolveError::SearchTooLarge) if has_trips => {
            entries.ask_by_trips(maze, scratch, meter)?
        }
        searched => searched?,
    }
    Ok(Field { costs: entries.costs, ..floor })
}
