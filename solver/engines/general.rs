//! The general search: A* over cell, tick, keys and mode, which solves every maze.
//!
//! It knows no rule, and takes its moves from the model. Ticks are folded once the rules repeat, so
//! the states are finite, and running out of them proves that there is no route.

use super::decision::{Decision, Found};
use crate::solver::model::{Maze, Move, STRIP, State, Timeline};
use crate::solver::search::{
    BestFirst, BucketQueue, Ends, Heap, Heuristic, LabelStore, Labels, Meter, ModeNumbers, Next,
    Queue, Result, Settled, SolveError, StateNumbers,
};

const WORK_PER_STATE: usize = 6;
/// With more groups than this, it is faster to ask about each move than to draw them on each page.
const MOST_DRAWN_GROUPS: usize = 8;

/// Buckets are the faster. The heap heads for the goal among equal estimates, which matters where
/// there are a great many: when moves are free, or the walker must wait.
enum OpenStates {
    Buckets(Box<BucketQueue>),
    Heap(Heap),
}

impl Queue for OpenStates {
    #[inline(always)]
    fn push(&mut self, key: u64, heuristic: u64, node: u32) {
        match self {
            Self::Buckets(queue) => queue.push(key, heuristic, node),
            Self::Heap(queue) => queue.push(key, heuristic, node),
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, u32)> {
        match self {
            Self::Buckets(queue) => queue.pop(),
            Self::Heap(queue) => queue.pop(),
        }
    }

    fn bytes_in_use(&self) -> usize {
        match self {
            Self::Buckets(queue) => queue.bytes_in_use(),
            Self::Heap(queue) => queue.bytes_in_use(),
        }
    }
}

/// What is known of the states that have been met.
struct States<'a> {
    maze: &'a Maze,
    timeline: Timeline,
    numbers: StateNumbers,
    /// `None` for the usual walker.
    modes: Option<ModeNumbers>,
    /// For each state, if a route is wanted, the one before it and the number of the action.
    parents: Option<Vec<(u32, u8)>>,
    /// For each page, a bit for each state to which a moving wall may bar a move.
    near_walls: Vec<u32>,
}

pub(super) struct GeneralSearch<'a> {
    states: States<'a>,
    search: BestFirst<Labels<Vec<u64>>, OpenStates>,
    /// No route ends before this tick.
    earliest: u64,
    start: u32,
    /// Where turns are counted, what each unit of price counts for beside a turn.
    scale: Option<u64>,
}

/// The low bits of [`State::mode`] hold the last direction, where turns are counted.
const DIRECTION_BITS: u32 = 4;

/// The cheapest route, or `None` where it is proven that there is none.
pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    heuristic: &mut impl Heuristic,
    meter: &mut Meter,
) -> Result<Option<Found>> {
    meter.scoped(|meter| {
        let ends = Ends::of(maze, meter)?;
        let mut search = GeneralSearch::for_route(&ends, with_route, heuristic, meter)?;
        Ok(search.find_route(&ends, heuristic, u64::MAX, meter)?.answer().flatten())
    })
}

impl<'a> GeneralSearch<'a> {
    pub fn for_route(
        ends: &Ends<'a>,
        with_route: bool,
        heuristic: &mut impl Heuristic,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (maze, earliest) = (ends.maze(), ends.earliest());
        let must_wait = earliest > Some(maze.start_tick().into());
        let is_level = must_wait || least_price(maze) == 0;
        let open = if is_level { OpenStates::Heap(Heap::default()) } else { buckets(maze, false) };
        let left = earliest.and_then(|_| heuristic.cost_left(maze.first_state()));
        Self::new(maze, with_route, (open, left), earliest.unwrap_or(0), meter)
    }

    /// Equal estimates go oldest first, so that free waiting starves no cell.
    pub fn for_field(
        maze: &'a Maze,
        heuristic: &mut impl Heuristic,
        meter: &mut Meter,
    ) -> Result<Self> {
        let left = heuristic.cost_left(maze.first_state());
        Self::new(maze, false, (buckets(maze, true), left), 0, meter)
    }

    fn new(
        maze: &'a Maze,
        with_route: bool,
        (open, left): (OpenStates, Option<u64>),
        earliest: u64,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (timeline, numbers) = (Timeline::of(maze), StateNumbers::default());
        let modes =
            maze.walker_rules().map(|walker| ModeNumbers::new(walker, meter)).transpose()?;
        let (parents, near_walls) = (with_route.then(Vec::new), Vec::new());
        let mut states = States { maze, timeline, numbers, modes, parents, near_walls };
        let mut search = BestFirst::new(Labels::growing(), open);
        let start = states.numbers.number(maze.first_state(), meter)?;
        states.add_page(&mut search.labels, meter)?;
        left.inspect(|&left| search.open(start, 0, 0, left));
        Ok(Self { states, search, earliest, start, scale: None })
    }

    /// Makes each cost so many times the price, plus the turns.
    pub fn counting_turns(self, scale: u64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// [Runs](Self::run) on to a goal.
    pub fn find_route(
        &mut self,
        ends: &Ends,
        heuristic: &mut impl Heuristic,
        until: u64,
        meter: &mut Meter,
    ) -> Result<Decision> {
        let visit = |state, _, may_end| {
            Some(if may_end && ends.contain(state) { Next::Stop } else { Next::Continue })
        };
        self.run(heuristic, until, visit, meter)
    }

    /// Shows `visit` the states in order, with their costs and whether the walker has what a goal wants,
    /// and finds the way to the one at which it stops. It passes over a state that gets `None`.
    ///
    /// It declines once the meter has counted up to `until`, and can then be run on.
    #[inline(always)]
    pub fn run(
        &mut self,
        heuristic: &mut impl Heuristic,
        until: u64,
        mut visit: impl FnMut(State, u64, bool) -> Option<Next>,
        meter: &mut Meter,
    ) -> Result<Decision> {
        let Self { ref mut states, ref mut search, earliest, scale, .. } = *self;
        let (maze, least_price, mut is_paused) = (states.maze, least_price(states.maze), false);
        let stop = search.run(WORK_PER_STATE, meter, |search, here, meter| {
            let state = states.numbers.state(here.node);
            let mode =
                states.modes.as_ref().and_then(|modes| modes.get(state.mode >> DIRECTION_BITS));
            let walker = maze.walker_rules().zip(mode.as_ref());
            let may_end = maze.has_goal_keys(state) && maze.may_end_in(state, mode.as_ref());
            if let next @ (None | Some(Next::Stop)) = visit(state, here.cost, may_end) {
                return Ok(next.unwrap_or(Next::Continue));
            }
            let tick = states.timeline.after(state.tick);
            let wait = earliest.saturating_sub(tick).saturating_mul(least_price);
            // `next` has its mode's number. A move that `is_checked` has been let pass by the walls.
            let mut offer = |states: &mut States,
                             (next, price): (State, u32),
                             (action, step): (u8, Move),
                             is_checked: bool,
                             meter: &mut Meter| {
                let (mut next, mut price) =
                    (State { tick, mode: next.mode << DIRECTION_BITS, ..next }, u64::from(price));
                if let Some(scale) = scale {
                    let last = state.mode % (1 << DIRECTION_BITS);
                    let direction = if step == Move::Stay { last } else { step as u32 };
                    next.mode |= direction;
                    price = price * scale + u64::from(last != 0 && last != direction);
                }
                let cost = Some(here.cost + price)
                    .filter(|&cost| cost <= Labels::DEAREST)
                    .ok_or(SolveError::SearchTooLarge)?;
                let node = states.numbers.number_after(here.node, next, meter)?;
                if (node / StateNumbers::PAGE_STATES) as usize == states.near_walls.len() {
                    states.add_page(&mut search.labels, meter)?;
                }
                let left = search.labels.improves(node, cost).then(|| heuristic.cost_left(next));
                let Some(left) = left.flatten() else { return Ok(()) };
                if !is_checked && (states.is_near_wall(node) || next.cell != state.cell.after(step))
                {
                    meter.spend(maze.walls().work())?;
                    if maze.step(state, step).is_err() {
                        return Ok(());
                    }
                }
                search.labels.set(node, cost, step as u8);
                let least_left = left.max(wait).saturating_mul(scale.unwrap_or(1));
                search.queue.push(heuristic.estimate(cost, least_left), left, node);
                if let Some(parents) = &mut states.parents {
                    parents[node as usize] = (here.node, action);
                }
                Ok(())
            };
            let cycle = maze.moves_at(state.tick);
            if let Some((walker, mode)) = walker {
                for (number, action) in (0..=u8::MAX).zip(&walker.actions) {
                    for direction in action.directions(cycle).iter() {
                        meter
                            .spend(2 + action.body.cell_count() * (1 + maze.walls().work()) / 4)?;
                        if let Ok((next, mode, price)) =
                            maze.act(walker, (state, mode), action, direction)
                            && let Some(modes) = &mut states.modes
                        {
                            let next = State { mode: modes.number(mode, meter)?, ..next };
                            offer(states, (next, price), (number, direction), true, meter)?;
                        }
                    }
                }
            } else {
                for step in cycle.iter() {
                    // The walls are asked last, since they are slow and most moves improve on nothing.
                    if let Ok((next, price)) = maze.make::<false, true>(state, step) {
                        offer(states, (State { mode: 0, ..next }, price), (0, step), false, meter)?;
                    }
                }
            }
            is_paused = meter.work() >= until;
            Ok(if is_paused { Next::Stop } else { Next::Continue })
        })?;
        if is_paused {
            return Ok(Decision::Declined);
        }
        stop.map(|end| self.route_to(end, meter)).transpose().map(Decision::Answered)
    }

    fn route_to(&self, end: Settled, meter: &mut Meter) -> Result<Found> {
        let (mut found, mut node) = (Found::new(end.cost, Vec::new()), end.node);
        while let Some(parents) = &self.states.parents
            && let Some((_, step)) = self.search.labels.get(node).filter(|_| node != self.start)
        {
            let (parent, action) = parents[node as usize];
            found.push(action.into(), Move::ALL[usize::from(step)], meter)?;
            node = parent;
        }
        Ok(found.reversed())
    }
}

/// A walker's own actions may be free.
fn least_price(maze: &Maze) -> u64 {
    if maze.walker_rules().is_some() { 0 } else { maze.map().price_range().0 }
}

fn buckets(maze: &Maze, is_fifo: bool) -> OpenStates {
    let mut queue = Box::<BucketQueue>::default();
    queue.reset(0, 2 * u64::from(maze.map().dearest_common_price()), is_fifo);
    OpenStates::Buckets(queue)
}

impl States<'_> {
    #[inline(always)]
    fn is_near_wall(&self, node: u32) -> bool {
        let (page, place) = (node / StateNumbers::PAGE_STATES, node % StateNumbers::PAGE_STATES);
        self.near_walls[page as usize] >> place & 1 != 0
    }

    /// Catches up with the page that was numbered last.
    #[inline(never)]
    fn add_page(&mut self, labels: &mut Labels<Vec<u64>>, meter: &mut Meter) -> Result<()> {
        let (maze, count) = (self.maze, self.numbers.count());
        labels.grow_to(count, meter)?;
        self.parents.iter_mut().try_for_each(|parents| meter.grow_to(parents, count, (0, 0)))?;
        let mut near = u32::MAX;
        if maze.wall_groups().len() <= MOST_DRAWN_GROUPS {
            meter.spend(4 * maze.wall_groups().len())?;
            let State { cell, tick, .. } =
                self.numbers.state(count as u32 - StateNumbers::PAGE_STATES);
            let mut rows = [0; StateNumbers::PAGE.0 as usize];
            for walls in
                self.timeline.before(tick).chain([tick]).flat_map(|tick| maze.walls_at(tick))
            {
                walls.stamp(cell.column as usize / STRIP, cell.row as usize, &mut rows);
            }
            near =
                u32::from_le_bytes(rows.map(|row| (row >> (cell.column as usize % STRIP)) as u8));
        }
        meter.push(&mut self.near_walls, near)?;
        Ok(())
    }
}
