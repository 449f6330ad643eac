//! Safe interval path planning (Phillips and Likhachev, 2011), for walls that happen once.
//!
//! A safe interval is a run of ticks in which no wall covers a cell. Where every move pays the same
//! and the walker may stay, the earliest arrival in an interval can wait for any later one at the
//! same cost, so it is the only one that matters. A* then has a state for each interval instead of
//! each tick, and a wait of any length is one step. Where walls only ever close, a later arrival
//! has no move that the earliest lacks, so the same holds without stays.

use std::ops::{Range, RangeInclusive};

use crate::solver::engines::decision::Found;
use crate::solver::model::{Cell, Features, Maze, Move, NEVER, State};
use crate::solver::search::{
    BestFirst, Ends, Heap, Heuristic, LabelStore, Labels, Meter, Next, Queue, Result, SolveError,
    StateNumbers,
};

const HANDLES: Features = Features::of(&[
    Features::CORNER_RULE,
    Features::PRICES,
    Features::STANDING_WALLS,
    Features::MOVING_WALLS,
    Features::HOLD_GOAL,
]);
const WORK_PER_INTERVAL: usize = 6;
/// With more goals than this, it is not worth asking when the last of them closes.
const FEW_GOALS: usize = 64;

/// Whether the search is exact for `maze`.
#[inline(always)]
pub fn suit(maze: &Maze) -> bool {
    let only_close =
        || maze.wall_groups().iter().all(|group| group.only_closes_from(maze.start_tick().into()));
    maze.walls().index.as_ref().is_some_and(|index| index.is_exact)
        && maze.features().are_within(HANDLES)
        && maze.map().price_range().0 == maze.map().price_range().1
        && (maze.map().all_moves().contains(Move::Stay) || only_close())
}

/// Its label is the earliest arrival so far, in ticks from the start, and the move that made it.
struct Interval {
    /// The number of its cell.
    cell: u32,
    parent: u32,
    first: u64,
    last: u64,
}

struct Intervals<'a> {
    maze: &'a Maze,
    /// Each cell's lie together, in order.
    all: Vec<Interval>,
    cells: StateNumbers,
    /// For each numbered cell, the first of its intervals and their end.
    by_cell: Vec<Option<(u32, u32)>>,
    covered: Vec<(u64, u64)>,
}

impl Intervals<'_> {
    /// The intervals, from the start tick on, of the cell of this `number`.
    #[inline(always)]
    fn of(&mut self, number: u32, meter: &mut Meter) -> Result<Range<usize>> {
        let (first, end) = match self.by_cell.get(number as usize) {
            Some(&Some(known)) => known,
            _ => self.work_out(number, meter)?,
        };
        Ok(first as usize..end as usize)
    }

    fn work_out(&mut self, number: u32, meter: &mut Meter) -> Result<(u32, u32)> {
        let cell = self.cells.state(number).cell;
        meter.grow_to(&mut self.by_cell, self.cells.count(), None)?;
        self.covered.clear();
        self.covered
            .extend(self.maze.walls().exact_windows(cell).map(|(first, last, _)| (first, last)));
        self.covered.sort_unstable_by_key(|window| window.0);
        meter.spend(1 + self.covered.len() + self.maze.walls().work() / 4)?;
        meter.make_room(&mut self.all, self.covered.len() + 1)?;

        let (begin, mut free) = (self.all.len(), u64::from(self.maze.start_tick()));
        let interval = |first, last| Interval { cell: number, parent: 0, first, last };
        for &(first, last) in &self.covered {
            if first > free {
                self.all.push(interval(free, first - 1));
            }
            free = free.max(last.saturating_add(1));
        }
        if free != NEVER {
            self.all.push(interval(free, NEVER));
        }
        let range =
            (begin as u32, u32::try_from(self.all.len()).or(Err(SolveError::SearchTooLarge))?);
        self.by_cell[number as usize] = Some(range);
        Ok(range)
    }
}

/// The cheapest route, or `None` where it is proven that there is none. The maze must [`suit`].
pub fn search(
    maze: &Maze,
    with_route: bool,
    heuristic: &mut impl Heuristic,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let ends = Ends::of(maze, meter)?;
    let Some(earliest) = ends.earliest() else { return Ok(None) };
    let closes = |&goal: &Cell| {
        let for_good = maze.walls().exact_windows(goal).filter(|window| window.1 == NEVER);
        for_good.map(|window| window.0).min().unwrap_or(NEVER)
    };
    let latest =
        if maze.goals().len() > FEW_GOALS { None } else { maze.goals().iter().map(closes).max() };
    let visit = |state, _| Some(if ends.contain(state) { Next::Stop } else { Next::Continue });
    meter.scoped(|meter| {
        explore(maze, with_route, heuristic, earliest..=latest.unwrap_or(NEVER), visit, meter)
    })
}

/// Shows `visit` the earliest arrival in each interval and its cost, in order, and returns the way
/// to the one at which it stops. It must stop only within `ticks`. It passes over an interval for which it gives `None`.
pub fn explore(
    maze: &Maze,
    with_route: bool,
    heuristic: &mut impl Heuristic,
    ticks: RangeInclusive<u64>,
    mut visit: impl FnMut(State, u64) -> Option<Next>,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    let (map, start, price) = (maze.map(), maze.first_state(), maze.map().price_range().0);
    let steps = map.travel_moves();
    // Even free moves are taken in the order of their ticks, so that no interval is opened twice.
    let estimate_at = |tick: u64| tick.saturating_sub(start.tick).saturating_mul(price.max(1));
    let least = estimate_at(*ticks.start());
    let most = if *ticks.end() == NEVER { u64::MAX } else { estimate_at(*ticks.end()) };

    let (all, by_cell, covered) = (Vec::new(), Vec::new(), Vec::new());
    let mut intervals = Intervals { maze, all, cells: StateNumbers::default(), by_cell, covered };
    let first_cell = intervals.cells.number(start, meter)?;
    intervals.of(first_cell, meter)?;
    let mut search = BestFirst::new(Labels::growing(), Heap::default());
    search.labels.grow_to(intervals.all.len(), meter)?;
    search.open(0, 0, 0, 0);
    let end = search.run(WORK_PER_INTERVAL, meter, |search, here, meter| {
        let Interval { cell: number, last: last_to_leave, .. } = intervals.all[here.node as usize];
        let (from, arrived) = (intervals.cells.state(number).cell, start.tick + here.cost);
        let cost = here.cost.checked_mul(price).ok_or(SolveError::SearchTooLarge)?;
        if let next @ (None | Some(Next::Stop)) =
            visit(State { cell: from, tick: arrived, ..start }, cost)
        {
            return Ok(next.unwrap_or(Next::Continue));
        }
        for step in steps.iter() {
            let Ok((cell, _)) = map.enter(from, step) else { continue };
            let number = intervals.cells.number_after(number, State { cell, ..start }, meter)?;
            let range = intervals.of(number, meter)?;
            search.labels.grow_to(intervals.all.len(), meter)?;
            let passed =
                intervals.all[range.clone()].partition_point(|there| there.last <= arrived);
            for next in range.start + passed..range.end {
                let there = &mut intervals.all[next];
                let improves =
                    |tick: u64| search.labels.improves(next as u32, tick + 1 - start.tick);
                let mut tick = arrived.max(there.first.saturating_sub(1));
                if tick > last_to_leave {
                    break;
                }
                // A wall that leaves the cell just then may still bar the move.
                if tick < there.first && improves(tick) {
                    meter.spend(maze.walls().work())?;
                    tick += u64::from(maze.meet_moving_walls(cell, step, tick).is_err());
                }
                if tick > last_to_leave || tick >= there.last || !improves(tick) {
                    continue;
                }
                let Some(left) = heuristic.cost_left(State { cell, tick: tick + 1, ..start })
                else {
                    break;
                };
                let estimate = heuristic.estimate(estimate_at(tick + 1), left);
                if estimate > most {
                    break;
                }
                there.parent = here.node;
                search.labels.set(next as u32, tick + 1 - start.tick, step as u8);
                search.queue.push(estimate.max(least), left, next as u32);
            }
        }
        Ok(Next::Continue)
    })?;
    let Some(end) = end else { return Ok(None) };
    let (mut moves, mut node) =
        (meter.filled(Move::Stay, if with_route { end.cost as usize } else { 0 })?, end.node);
    while let Some((ticks @ 1.., step)) = search.labels.get(node).filter(|_| with_route) {
        moves[ticks as usize - 1] = Move::ALL[usize::from(step)];
        node = intervals.all[node as usize].parent;
    }
    Ok(Some(Found::new(end.cost * price, moves)))
}
