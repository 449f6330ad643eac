//! The cost left for a walker that could take any of its actions at any time: a heuristic.
//!
//! A distance would be wrong with jumps, portals and free actions, so this searches the cells.

use crate::solver::model::{Area, Cell, Maze, Move, State};
use crate::solver::search::{
    BestFirst, Costs, Heuristic, LabelStore, Meter, Next, Scratch, SolveError, UNREACHED,
};

pub struct RelaxedCostLeft {
    grid: Area,
    /// Row by row.
    pub costs: Vec<u64>,
}

/// A displacement, the move that it is priced as, and its action's weight and extra cost.
type Stride = ((i32, i32), Move, u32, u32);

fn strides(maze: &Maze) -> Vec<Stride> {
    let cycle = maze.map().all_moves();
    let mut all: Vec<Stride> = match maze.walker_rules() {
        None => cycle.iter().map(|step| (step.delta(), step, 1, 0)).collect(),
        Some(walker) => {
            let each = walker.actions.iter().flat_map(|action| {
                let motions =
                    action.directions(cycle).iter().map(|direction| action.motion(direction));
                motions.map(|motion| {
                    (motion.displacement, motion.step, action.weight, action.extra_cost)
                })
            });
            each.collect()
        }
    };
    all.retain(|stride| stride.0 != (0, 0));
    all.sort_unstable_by_key(|&(displacement, step, weight, extra)| {
        (displacement, step as u8, weight, extra)
    });
    all.dedup_by(|later, kept| (later.0, later.1) == (kept.0, kept.1) && later.3 >= kept.3);
    all
}

impl RelaxedCostLeft {
    pub fn new(maze: &Maze, scratch: &mut Scratch, meter: &mut Meter) -> Result<Self, SolveError> {
        let (map, grid, strides) = (maze.map(), maze.map().grid(), strides(maze));
        let price = |cost: u32, &(_, step, weight, extra): &Stride| {
            u64::from(extra)
                + u64::from(weight) * u64::from(map.paid_weights().of(step)) * u64::from(cost)
        };
        let least =
            strides.iter().map(|stride| price(map.terrain().cheapest, stride)).min().unwrap_or(0);
        let most =
            strides.iter().map(|stride| price(map.terrain().dearest, stride)).max().unwrap_or(0);
        let mut costs = meter.filled(UNREACHED, map.cell_count())?;
        let (labels, queue) = (Costs::new(&mut costs, least), &mut scratch.arrays().queue);
        queue.reset(0, labels.key(most) + 1, true);
        let mut search = BestFirst::new(labels, queue);
        for &goal in maze.goals().iter().filter(|&&goal| map.cost(goal).is_some()) {
            search.offer(grid.index(goal) as u32, 0, 0, || 0);
        }
        search.run(1 + strides.len() / 4, meter, |search, here, _| {
            let mut come_to = |entered: Cell| {
                let own = map.cost(entered).unwrap_or(0);
                for &((down, right), step, weight, extra) in &strides {
                    let from = Cell::new(
                        entered.row.wrapping_add_signed(-down),
                        entered.column.wrapping_add_signed(-right),
                    );
                    if map.cost(from).is_some() {
                        let price = extra + weight * map.price(from, step, own);
                        search.offer(
                            grid.index(from) as u32,
                            here.cost + u64::from(price),
                            0,
                            || 0,
                        );
                    }
                }
            };
            let cell = Cell::new(here.node / grid.columns, here.node % grid.columns);
            come_to(cell);
            map.fixtures().into_iter().flat_map(|all| all.portals_to(cell)).for_each(come_to);
            Ok(Next::Continue)
        })?;
        Ok(Self { grid, costs })
    }
}

impl Heuristic for RelaxedCostLeft {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.costs[self.grid.index(state.cell)]).filter(|&cost| cost != UNREACHED)
    }
}
