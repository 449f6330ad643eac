//! The cost left for a walker that could take any of its actions at any time: a heuristic.
//!
//! A distance would be wrong with jumps, portals and free actions, so this searches the cells.
//!
//! A budget that nothing refills is brought in by Lagrangian relaxation (Handler and Zang, 1980). Let the
//! walker spend freely, but pay a toll for each unit. Then whatever the toll, no real route costs less
//! than the cheapest of these, less the toll on all the budget that it has left.

use crate::solver::model::{Area, Cell, CostRule, Maze, Move, State};
use crate::solver::search::{
    BestFirst, Costs, Divisor, Heuristic, LabelStore, Meter, Next, Result, Scratch, UNREACHED,
};

const MOST_TRIES: usize = 8;

pub struct RelaxedCostLeft {
    grid: Area,
    /// Row by row, with the tolls.
    pub costs: Vec<u64>,
    pub toll: u64,
    /// A cheapest route from the start, where there is a budget that nothing refills.
    route: Option<Outlay>,
}

/// What a route pays beside its tolls, and what it spends past the budget.
#[derive(Clone, Copy)]
struct Outlay {
    cost: f64,
    excess: f64,
}

impl Outlay {
    /// No bound at this `toll` is higher.
    fn at(self, toll: u64) -> f64 {
        self.cost + toll as f64 * self.excess
    }
}

/// An action in one direction.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stride {
    displacement: (i32, i32),
    /// What it pays for each unit of cost, and on top.
    weight: u64,
    extra_cost: u64,
    spends: u32,
}

/// Less than the whole toll gives a bound too, and keeps the sums in range.
#[inline(always)]
fn toll_on(units: u32, toll: u64) -> u64 {
    (u64::from(units) * toll).min(u32::MAX.into())
}

/// `spending` has an entry for each action, or none.
fn strides(maze: &Maze, spending: &[u32], toll: u64) -> Vec<Stride> {
    let (cycle, weights) = (maze.map().all_moves(), maze.map().move_weights());
    let usual = |step: Move| Stride {
        displacement: step.delta(),
        weight: weights.of(step).into(),
        extra_cost: 0,
        spends: 0,
    };
    let mut all = Vec::from_iter(cycle.iter().map(usual).filter(|_| maze.walker_rules().is_none()));
    for (number, action) in maze.walker_rules().iter().flat_map(|rules| &rules.actions).enumerate()
    {
        let spends = spending.get(number).copied().unwrap_or(0);
        for motion in action.directions(cycle).iter().map(|direction| action.motion(direction)) {
            all.push(Stride {
                displacement: motion.displacement,
                weight: u64::from(action.weight) * usual(motion.step).weight,
                extra_cost: u64::from(action.extra_cost) + toll_on(spends, toll),
                spends,
            });
        }
    }
    all.retain(|stride| stride.displacement != (0, 0));
    all.sort_unstable();
    all.dedup_by(|later, kept| {
        later.displacement == kept.displacement && later.extra_cost >= kept.extra_cost
    });
    all
}

impl RelaxedCostLeft {
    pub fn new(maze: &Maze, scratch: &mut Scratch, meter: &mut Meter) -> Result<Self> {
        Self::with_toll(maze, 0, scratch, meter)
    }

    fn with_toll(maze: &Maze, toll: u64, scratch: &mut Scratch, meter: &mut Meter) -> Result<Self> {
        let (map, grid) = (maze.map(), maze.map().grid());
        let spending = maze.walker_rules().and_then(|walker| walker.spending(map));
        let (by_actions, by_fixtures) =
            spending.as_ref().map_or((&[][..], &[][..]), |all| (&all.actions, &all.fixtures));
        let strides = &strides(maze, by_actions, toll)[..];
        let prices = |cost: u32| {
            let paid = u64::from(map.cost_rule().cells_paid()) * u64::from(cost);
            strides.iter().map(move |stride| stride.extra_cost + stride.weight * paid)
        };
        let least = prices(map.terrain().cheapest).min().unwrap_or(0);
        let most = prices(map.terrain().dearest).max().unwrap_or(0) + toll;
        let mut costs = meter.filled(UNREACHED, map.cell_count())?;
        // What each cell's route spends.
        let mut spent = meter.filled(0_u32, spending.as_ref().map_or(0, |_| map.cell_count()))?;
        let (labels, queue) = (Costs::new(&mut costs, least), &mut scratch.arrays().queue);
        queue.reset(0, labels.key(most) + 1, true);
        let mut search = BestFirst::new(labels, queue);
        for goal in maze.free_goals() {
            search.offer(grid.index(goal) as u32, 0, 0, || 0);
        }
        let (terrain, rows_in) = (map.costs().unwrap_or_default(), Divisor::new(grid.columns));
        let cost_at = |place: usize| terrain.get(place).copied().unwrap_or(1);
        let fixtures = map.fixtures().map_or(&[][..], |fixtures| &fixtures.numbers);
        let pays_both = map.cost_rule() == CostRule::BothCells;
        let with_portals = map.fixtures().filter(|_| map.has_portals());
        search.run(1 + strides.len() / 4, meter, |search, here, _| {
            let cell = Cell::from(rows_in.split(here.node));
            let so_far = spent.get(here.node as usize).copied().unwrap_or(0);
            let mut portals = with_portals.map(|all| all.portals_to(cell));
            let mut next = Some(cell);
            while let Some(entered) = next {
                let place = grid.index(entered);
                let fixture = fixtures.get(place).and_then(|&kind| by_fixtures.get(kind as usize));
                let spends = fixture.copied().unwrap_or(0);
                let (own, beyond) = (cost_at(place), here.cost + toll_on(spends, toll));
                for stride in strides {
                    let row = entered.row.wrapping_add_signed(-stride.displacement.0);
                    let column = entered.column.wrapping_add_signed(-stride.displacement.1);
                    if row >= grid.rows || column >= grid.columns {
                        continue;
                    }
                    let from = row * grid.columns + column;
                    let left = cost_at(from as usize);
                    let paid = own as u64 + if pays_both { left.max(0) as u64 } else { 0 };
                    let cost = beyond + stride.extra_cost + stride.weight * paid;
                    if (left >= 0) & search.labels.improves(from, cost) {
                        search.open(from, cost, 0, 0);
                        if let Some(spent) = spent.get_mut(from as usize) {
                            *spent = so_far.saturating_add(spends).saturating_add(stride.spends);
                        }
                    }
                }
                next = portals.as_mut().and_then(Iterator::next);
            }
            Ok(Next::Continue)
        })?;
        let start = grid.index(maze.start());
        let route = spending.filter(|_| costs[start] != UNREACHED).map(|spending| Outlay {
            cost: costs[start] as f64 - toll as f64 * f64::from(spent[start]),
            excess: f64::from(spent[start]) - f64::from(spending.budget),
        });
        Ok(Self { grid, costs, toll, route })
    }

    /// Whether the cheapest route that it found from the start takes more than the budget.
    pub fn overspends(&self) -> bool {
        self.route.is_some_and(|route| route.excess > 0.0)
    }

    /// The costs at the toll that gives the highest bound at the start, of at most so many `tries`.
    /// `None` if it is no higher than with none.
    ///
    /// The toll rises until a route keeps to the budget. From then on, the next to try is the one at
    /// which the last route that did and the last that did not pay the same.
    pub fn with_best_toll(
        &self,
        maze: &Maze,
        tries: usize,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Option<Self>> {
        let Some(mut over) = self.route.filter(|_| self.overspends()) else { return Ok(None) };
        let (mut best, mut bound, mut within) = (None, over.cost, None);
        let mut toll = (over.cost / over.excess).ceil().max(1.0) as u32;
        meter.reserve(size_of_val(&self.costs[..]))?;
        for _ in 0..tries.min(MOST_TRIES) {
            let tolled =
                meter.scoped(|meter| Self::with_toll(maze, toll.into(), scratch, meter))?;
            let Some(route) = tolled.route else { break };
            if route.at(tolled.toll) > bound {
                (bound, best) = (route.at(tolled.toll), Some(tolled));
            }
            *(if route.excess > 0.0 { &mut over } else { within.insert(route) }) = route;
            toll = within.map_or(toll.saturating_mul(4), |within: Outlay| {
                ((within.cost - over.cost) / (over.excess - within.excess)).round() as u32
            });
            let highest = |within: Outlay| within.at(toll.into()).min(over.at(toll.into()));
            if within.is_some_and(|within| highest(within) <= bound) {
                break;
            }
        }
        Ok(best)
    }
}

/// For the costs with no toll.
impl Heuristic for RelaxedCostLeft {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.costs[self.grid.index(state.cell)]).filter(|&cost| cost != UNREACHED)
    }
}
