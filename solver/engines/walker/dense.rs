//! A* with a label for each cell and mode, for walkers among no moving walls, keys or portals.
//!
//! Two kinds of state are never queued. One is dominated: an earlier state of its cell can do all that it
//! can for no more, since it has no less of its budget left, or has saved the price of a turn. The other is
//! in a mode to which only one choice leads, as along a counted run: its cost is final at once.

use super::body;
use super::relaxed::RelaxedCostLeft;
use super::transitions::{Choice, MOST_CLASSES, ModeRules, Transitions};
use crate::solver::engines::decision::{Decision, Found};
use crate::solver::model::{Body, Cell, CostRule, Features, Fixture, Maze};
use crate::solver::search::{
    Arrays, BestFirst, Divisor, LabelStore, MOST_NODES, Meter, Next, Result, Scratch, Settled,
    UNREACHED,
};

const HANDLES: Features = Features::of(&[
    Features::VARIED_COSTS,
    Features::CORNER_RULE,
    Features::PRICES,
    Features::EXITS,
    Features::WALKER,
]);

/// All that most moves need to know of the cell that they land on.
#[derive(Clone, Copy, Default)]
struct Site {
    cost_left: u64,
    cost: u32,
    /// 1 plus its class, or 0 where no route can land.
    landing: u32,
}

pub struct DenseSearch<'a> {
    maze: &'a Maze,
    table: Transitions,
    /// For each of the table's bodies, row by row, whether it fits.
    fits: Vec<Vec<bool>>,
    reads_blocked: bool,
}

pub fn search(
    maze: &Maze,
    with_route: bool,
    cost_left: &RelaxedCostLeft,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    // It declines for want of memory, since the general search needs less where few states matter.
    let decision = meter.within(u64::MAX, |meter| {
        let Some(search) = DenseSearch::new(maze, meter)? else { return Ok(Decision::Declined) };
        // To try a toll takes a search of the whole map, which is about what one mode takes here. Before
        // many tries, see whether the budget gets the walker far at all.
        let tries = if cost_left.overspends() { search.table.modes.len() / 2 } else { 0 };
        let hopeful =
            |meter: &mut Meter| search.find(with_route, cost_left, scratch.arrays(), meter);
        if tries > 2
            && let Some(found) = meter.within(2 * maze.map().cell_count() as u64, hopeful)?
        {
            return Ok(Decision::Answered(found));
        }
        let tolled = cost_left.with_best_toll(maze, tries, scratch, meter)?;
        let cost_left = tolled.as_ref().unwrap_or(cost_left);
        search.find(with_route, cost_left, scratch.arrays(), meter).map(Decision::Answered)
    });
    Ok(decision?.unwrap_or(Decision::Declined))
}

impl<'a> DenseSearch<'a> {
    /// `None` for a maze that it cannot take.
    pub fn new(maze: &'a Maze, meter: &mut Meter) -> Result<Option<Self>> {
        let (map, Some(walker)) = (maze.map(), maze.walker_rules()) else { return Ok(None) };
        let kinds = map.fixtures().map_or(&[Fixture::NONE][..], |fixtures| &fixtures.kinds);
        let mut bodies = walker.actions.iter().map(|action| action.body).chain([walker.body()]);
        let has_body = bodies.any(|body| body != Body::default());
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
        let fits = table.bodies.iter().map(|&body| body::fits(map, body, meter));
        let fits = fits.collect::<Result<_, _>>()?;
        Ok(Some(Self { maze, fits, table, reads_blocked: walker.reads_blocked() }))
    }

    /// Row by row, each as wide as [`Transitions::width`].
    fn sites(&self, cost_left: Option<&RelaxedCostLeft>, meter: &mut Meter) -> Result<Vec<Site>> {
        let (map, width) = (self.maze.map(), self.table.width as usize);
        let (columns, costs) = (map.columns() as usize, map.costs().unwrap_or_default());
        let classes = map.fixtures().map_or(&[][..], |fixtures| &fixtures.numbers);
        let mut sites = meter.filled(Site::default(), map.rows() as usize * width)?;
        for (row, sites) in sites.chunks_exact_mut(width).enumerate() {
            for (index, site) in (row * columns..).zip(&mut sites[..columns]) {
                let cost_left = cost_left.map_or(0, |left| left.costs[index]);
                let has_room = self.fits.iter().fold(false, |any, fits| any | fits[index]);
                let landing = 1 + classes.get(index).copied().unwrap_or(0);
                *site = Site {
                    cost_left,
                    cost: costs.get(index).map_or(1, |&cost| cost as u32),
                    landing: landing * u32::from(has_room & (cost_left != UNREACHED)),
                };
            }
        }
        Ok(sites)
    }

    fn place(&self, cell: Cell) -> u32 {
        cell.row * self.table.width + cell.column
    }

    #[inline]
    fn cell(&self, place: u32) -> Cell {
        Cell::new(place / self.table.width, place % self.table.width)
    }

    /// The set of the one class of `cell`, which is empty where `body` does not fit.
    #[inline]
    fn class(&self, body: u16, cell: Cell) -> u64 {
        let map = self.maze.map();
        let has_room = map.contains(cell) && self.fits[usize::from(body)][map.index(cell)];
        let classes = map.fixtures().filter(|_| has_room);
        u64::from(has_room) << classes.map_or(0, |fixtures| fixtures.numbers[map.index(cell)])
    }

    #[inline(never)]
    fn is_blocked(&self, mode: &ModeRules, place: u32) -> bool {
        let ahead = |heading| self.class(0, self.cell(place).after(heading));
        mode.heading.map_or(0, ahead) & mode.meets == 0
    }

    /// The rules that a [`Site`] cannot show.
    #[inline(never)]
    fn allows(&self, choice: &Choice, place: u32) -> bool {
        let (map, cell, motion) = (self.maze.map(), self.cell(place), choice.motion);
        let has_room = |cell| self.class(choice.body, cell) != 0;
        choice.leaves >> map.fixtures().map_or(0, |all| all.numbers[map.index(cell)]) & 1 == 1
            && has_room(motion.from(cell))
            && (motion.is_jump || map.check_corners(cell, motion.step, has_room).is_ok())
    }

    /// Shows `visit` each cell with no cost left on which a route may end, and its cost, in order. A node
    /// is a mode times the places, plus a place. With a route, `arrays` are left with each node's choice.
    #[inline(always)]
    pub fn run(
        &self,
        (with_route, max_cost): (bool, u64),
        cost_left: Option<&RelaxedCostLeft>,
        mut visit: impl FnMut(Cell, u64) -> Next,
        Arrays { labels, queue, parents, .. }: &mut Arrays,
        meter: &mut Meter,
    ) -> Result<Option<Settled>> {
        let (map, table, sites) =
            (self.maze.map(), &self.table, &self.sites(cost_left, meter)?[..]);
        let (modes, choices, landings) =
            (&table.modes[..], &table.choices[..], &table.landings[..]);
        let (nodes, groups) = (sites.len() * modes.len(), table.groups);
        meter.reserve(
            nodes * (size_of::<u64>() + if with_route { size_of::<u32>() } else { 0 })
                + sites.len() * groups * size_of::<(u32, u64)>(),
        )?;
        if with_route && parents.len() < nodes {
            *parents = vec![0; nodes];
        }
        // For each place and each group of modes, the highest rank that has been expanded, and the cost
        // from which it dominates.
        let richest = &mut vec![(0, 0); sites.len() * groups][..];
        let price_of = |choice: &Choice, cost: u32| {
            u64::from(choice.extra_cost) + u64::from(choice.weight) * u64::from(cost)
        };
        let dearest_cells = map.cost_rule().cells_paid() * map.terrain().dearest;
        let dearest =
            choices.iter().map(|choice| price_of(choice, dearest_cells)).max().unwrap_or(0);
        let has_free_choice =
            choices.iter().any(|choice| price_of(choice, map.terrain().cheapest) == 0);
        let (toll, pays_both) =
            (cost_left.map_or(0, |left| left.toll), map.cost_rule() == CostRule::BothCells);
        let heuristic =
            |site: &Site, rank: u32| site.cost_left.saturating_sub(toll * u64::from(rank - 1));

        let (start, places) = (self.place(self.maze.start()), sites.len() as u32);
        if sites[start as usize].cost_left == UNREACHED {
            return Ok(None);
        }
        let left = heuristic(&sites[start as usize], modes[0].landing.rank);
        queue.reset(left, 2 * (dearest + toll), has_free_choice);
        let mut search = BestFirst::new(labels.begin(nodes, (nodes as u64 + 1) * dearest), queue);
        search.open(start, 0, 0, left);
        let (modes_in, work) = (Divisor::new(places), 1 + choices.len() / modes.len() / 2);
        let mut unqueued = Vec::new();
        search.run(
            work,
            meter,
            #[inline(always)]
            |search, here, meter| {
                let (number, mut place) = modes_in.split(here.node);
                let (mut mode, mut cost) = (&modes[number as usize], here.cost);
                let own = mode.landing;
                if let Some(best) = richest.get_mut(place as usize * groups + own.group as usize) {
                    if own.rank > best.0 {
                        *best = (own.rank, cost + table.handicap);
                    } else if cost >= best.1 {
                        return Ok(Next::Continue);
                    }
                }
                loop {
                    let blocked = usize::from(self.reads_blocked && self.is_blocked(mode, place));
                    let site = &sites[place as usize];
                    if site.cost_left == 0
                        && mode.may_end[blocked]
                        && visit(self.cell(place), cost) == Next::Stop
                    {
                        return Ok(Next::Stop);
                    }
                    let own_cost = if pays_both { site.cost } else { 0 };
                    for choice in &choices[mode.choices[blocked].clone()] {
                        let to = place.wrapping_add(choice.offset);
                        let Some(site) = sites.get(to as usize) else { continue };
                        let next = &landings[(choice.landings + site.landing) as usize];
                        if next.rank == 0 {
                            continue;
                        }
                        let node = next.mode * places + to;
                        let cost = cost + price_of(choice, own_cost + site.cost);
                        let is_dominated = || {
                            let best = richest[to as usize * groups + next.group as usize];
                            (next.rank <= best.0) & (cost >= best.1)
                        };
                        if groups > 0 && is_dominated()
                            || !(next.is_only_way || search.labels.improves(node, cost))
                            || cost > max_cost
                            || choice.has_more_rules && !self.allows(choice, place)
                        {
                            continue;
                        }
                        if with_route {
                            parents[node as usize] = choice.number;
                        }
                        // Where a route may end, `visit` must see the states in order.
                        if next.is_only_way && site.cost_left > 0 {
                            unqueued.push((to, &modes[next.mode as usize], cost));
                        } else {
                            search.open(node, cost, 0, heuristic(site, next.rank));
                        }
                    }
                    let Some(next) = unqueued.pop() else { return Ok(Next::Continue) };
                    (place, mode, cost) = next;
                    meter.spend(work)?;
                }
            },
        )
    }

    /// The cheapest route, or `None` where it is proven that there is none.
    pub fn find(
        &self,
        with_route: bool,
        cost_left: &RelaxedCostLeft,
        arrays: &mut Arrays,
        meter: &mut Meter,
    ) -> Result<Option<Found>> {
        let visit = |cell, _| if self.maze.is_goal(cell) { Next::Stop } else { Next::Continue };
        let end = self.run((with_route, u64::MAX), Some(cost_left), visit, arrays, meter)?;
        let choices = if with_route { &arrays.parents[..] } else { &[] };
        end.map(|end| self.found(end, choices, meter)).transpose()
    }

    /// `choices` has one for each node, or none if no route is wanted.
    fn found(&self, end: Settled, choices: &[u32], meter: &mut Meter) -> Result<Found> {
        let (mut found, mut node) = (Found::new(end.cost, Vec::new()), end.node);
        let (places, start) = (self.maze.rows() * self.table.width, self.place(self.maze.start()));
        while let Some(&choice) = choices.get(node as usize).filter(|_| node != start) {
            let Choice { offset, mode, action, direction, .. } =
                self.table.choices[choice as usize];
            found.push(action.into(), direction, meter)?;
            node = mode * places + (node % places).wrapping_sub(offset);
        }
        Ok(found.reversed())
    }
}
