//! A* with a label for each cell and mode, for walkers among no moving walls, keys or portals.
//!
//! The heuristic depends on the cell alone, so the states of one cell leave the queue cheapest first.
//! One that has no more of its budget left than an earlier one can do nothing new, and is dropped.

use super::body;
use super::relaxed::RelaxedCostLeft;
use super::transitions::{Choice, ILLEGAL, MOST_CLASSES, Transitions};
use crate::solver::engines::decision::{Decision, Found};
use crate::solver::model::{Body, Cell, CostRule, Features, Fixture, Maze};
use crate::solver::search::{
    Arrays, BestFirst, Divisor, LabelStore, MOST_NODES, Meter, Next, Scratch, Settled, SolveError,
    UNREACHED,
};

const HANDLES: Features = Features::of(&[
    Features::VARIED_COSTS,
    Features::CORNER_RULE,
    Features::PRICES,
    Features::EXITS,
    Features::WALKER,
]);
/// In place of a class, where a body does not fit.
const NO_ROOM: u8 = u8::MAX;

pub struct DenseSearch<'a> {
    maze: &'a Maze,
    table: Transitions,
    /// For each of the table's bodies, row by row, each cell's class.
    classes: Vec<Vec<u8>>,
    reads_blocked: bool,
}

pub fn search(
    maze: &Maze,
    with_route: bool,
    cost_left: &RelaxedCostLeft,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision, SolveError> {
    // It declines for want of memory, since the general search needs less where few states matter.
    let decision = meter.within(u64::MAX, |meter| {
        let Some(search) = DenseSearch::new(maze, meter)? else { return Ok(Decision::Declined) };
        let (arrays, left) = (scratch.arrays(), &cost_left.costs[..]);
        let visit = |cell, cost, estimate| {
            if cost == estimate && maze.is_goal(cell) { Next::Stop } else { Next::Continue }
        };
        let end = search.run((with_route, u64::MAX), |place| left[place], visit, arrays, meter)?;
        let found = end.map(|end| {
            search.found(
                end,
                &arrays.parents[..if with_route { arrays.parents.len() } else { 0 }],
                meter,
            )
        });
        Ok(Decision::Answered(found.transpose()?))
    });
    Ok(decision?.unwrap_or(Decision::Declined))
}

impl<'a> DenseSearch<'a> {
    /// `None` for a maze that it cannot take.
    pub fn new(maze: &'a Maze, meter: &mut Meter) -> Result<Option<Self>, SolveError> {
        let (map, Some(walker)) = (maze.map(), maze.walker_rules()) else { return Ok(None) };
        let kinds = map.fixtures().map_or(&[Fixture::NONE][..], |fixtures| &fixtures.kinds);
        let has_body = walker
            .actions
            .iter()
            .map(|action| action.body)
            .chain([walker.body()])
            .any(|body| body != Body::default());
        if !maze.features().are_within(HANDLES)
            || kinds.len() > MOST_CLASSES
            || (has_body && walker.has_tiles_with_needs())
        {
            return Ok(None);
        }
        // A walker may have far more modes than its map lets it reach.
        let most_modes = (MOST_NODES / map.cell_count()).min(64 + map.cell_count());
        let Some(table) = Transitions::new(maze, walker, kinds, most_modes, meter)? else {
            return Ok(None);
        };
        let class = |(place, fits): (usize, bool)| match fits {
            true => map.fixtures().map_or(0, |fixtures| fixtures.numbers[place] as u8),
            false => NO_ROOM,
        };
        let classes = table.bodies.iter().map(|&body| {
            Ok(body::fits(map, body, meter)?.into_iter().enumerate().map(class).collect())
        });
        Ok(Some(Self {
            maze,
            classes: classes.collect::<Result<_, _>>()?,
            table,
            reads_blocked: walker.reads_blocked(),
        }))
    }

    #[inline(always)]
    fn class(&self, body: u16, cell: Cell) -> Option<(usize, u8)> {
        let map = self.maze.map();
        let place = map.contains(cell).then(|| map.index(cell))?;
        Some((place, self.classes[usize::from(body)][place])).filter(|found| found.1 != NO_ROOM)
    }

    /// Shows `visit` each cell on which a route may end, its cost and its estimate, in order. A node
    /// is a mode times the cells, plus a place. With a route, `arrays` are left with each node's choice.
    #[inline(always)]
    pub fn run(
        &self,
        (with_route, max_cost): (bool, u64),
        cost_left: impl Fn(usize) -> u64,
        mut visit: impl FnMut(Cell, u64, u64) -> Next,
        Arrays { labels, queue, parents, .. }: &mut Arrays,
        meter: &mut Meter,
    ) -> Result<Option<Settled>, SolveError> {
        let (map, Transitions { modes, choices, landings, groups, .. }) =
            (self.maze.map(), &self.table);
        let (cells, columns, start) =
            (map.cell_count(), map.columns(), map.index(self.maze.start()));
        let nodes = cells * modes.len();
        meter.reserve(
            nodes * (size_of::<u64>() + if with_route { size_of::<u32>() } else { 0 })
                + cells * groups * size_of::<u32>(),
        )?;
        if with_route && parents.len() < nodes {
            *parents = vec![0; nodes];
        }
        // For each group of modes and each cell, the highest rank that has been expanded.
        let mut best_ranks = vec![0; cells * groups];
        let paid = map.cost_rule().cells_paid();
        let price_of = |choice: &Choice, cost: u32| {
            u64::from(choice.extra_cost) + u64::from(choice.weight) * u64::from(cost)
        };
        let dearest = choices
            .iter()
            .map(|choice| price_of(choice, paid * map.terrain().dearest))
            .max()
            .unwrap_or(0);
        let has_free_choice =
            choices.iter().any(|choice| price_of(choice, map.terrain().cheapest) == 0);
        let (costs, numbers) =
            (map.costs().unwrap_or_default(), map.fixtures().map_or(&[][..], |all| &all.numbers));
        let cost_at = |place: usize| costs.get(place).map_or(1, |&cost| cost as u32);
        let (modes_in, rows_in) = (Divisor::new(cells as u32), Divisor::new(columns));
        if cost_left(start) == UNREACHED {
            return Ok(None);
        }
        queue.reset(cost_left(start), 2 * dearest, has_free_choice);
        let mut search = BestFirst::new(labels.begin(nodes, (nodes as u64 + 1) * dearest), queue);
        search.open(start as u32, 0, 0, cost_left(start));
        search.run(
            1 + choices.len() / modes.len() / 2,
            meter,
            #[inline(always)]
            |search, here, _| {
                let number = modes_in.divide(here.node) as usize;
                let (mode, place) = (&modes[number], here.node as usize - number * cells);
                if let Some(best) = best_ranks.get_mut(mode.group as usize * cells + place)
                    && std::mem::replace(best, mode.rank.max(*best)) >= mode.rank
                {
                    return Ok(Next::Continue);
                }
                let row = rows_in.divide(place as u32);
                let cell = Cell::new(row, place as u32 - row * columns);
                let is_open = |heading| {
                    self.class(0, cell.after(heading))
                        .is_some_and(|(_, class)| mode.meets >> class & 1 == 1)
                };
                let blocked = usize::from(self.reads_blocked && !mode.heading.is_some_and(is_open));
                if mode.may_end[blocked] && visit(cell, here.cost, here.estimate) == Next::Stop {
                    return Ok(Next::Stop);
                }
                let own_class = 1 << numbers.get(place).copied().unwrap_or(0);
                let own_cost =
                    if map.cost_rule() == CostRule::BothCells { cost_at(place) } else { 0 };
                let range = mode.choices[blocked].clone();
                for (index, choice) in
                    range.clone().zip(&choices[range.start as usize..range.end as usize])
                {
                    let Some((to, class)) = self.class(choice.body, choice.motion.from(cell))
                    else {
                        continue;
                    };
                    let next = landings[choice.landings as usize + usize::from(class)];
                    if next == ILLEGAL || choice.leaves & own_class == 0 {
                        continue;
                    }
                    let (node, cost) = (
                        next * cells as u32 + to as u32,
                        here.cost + price_of(choice, own_cost + cost_at(to)),
                    );
                    let is_outranked = || {
                        let next = &modes[next as usize];
                        best_ranks
                            .get(next.group as usize * cells + to)
                            .is_some_and(|&best| best >= next.rank)
                    };
                    if is_outranked()
                        || !search.labels.improves(node, cost)
                        || cost > max_cost
                        || cost_left(to) == UNREACHED
                    {
                        continue;
                    }
                    let has_room = |side| self.class(choice.body, side).is_some();
                    if choice.motion.is_jump
                        || map.check_corners(cell, choice.motion.step, has_room).is_ok()
                    {
                        search.open(node, cost, 0, cost_left(to));
                        if with_route {
                            parents[node as usize] = index;
                        }
                    }
                }
                Ok(Next::Continue)
            },
        )
    }

    /// `choices` has one for each node, or none if no route is wanted.
    fn found(&self, end: Settled, choices: &[u32], meter: &mut Meter) -> Result<Found, SolveError> {
        let (map, mut found, mut node) =
            (self.maze.map(), Found::new(end.cost, Vec::new()), end.node);
        let (cells, start) = (map.cell_count() as u32, map.index(self.maze.start()) as u32);
        while let Some(&choice) = choices.get(node as usize).filter(|_| node != start) {
            let Choice { motion, mode, action, direction, .. } =
                self.table.choices[choice as usize];
            found.push(action.into(), direction, meter)?;
            let (down, right) = motion.displacement;
            node = mode * cells
                + (node % cells).wrapping_add_signed(-(down * map.columns() as i32 + right));
        }
        Ok(found.reversed())
    }
}
