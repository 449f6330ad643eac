//! The moves of a map as a graph on flat arrays, for searches that need no tick and no keys.
//!
//! A node is a cell and a phase of the move cycle. The graph sees neither doors nor walls that move,
//! so where a maze has those, its costs are only lower bounds.

use std::borrow::Cow;

use super::best_first::{BestFirst, Next};
use super::bucket_queue::BucketQueue;
use super::labels::{Costs, LabelStore};
use super::meter::{Meter, Result};
use crate::solver::model::{
    Area, Cell, CostRule, DIRECTIONS, FieldDirection, Map, Maze, Move, MoveSet,
};

/// The most nodes whose costs are sure to fit their labels.
pub(crate) const MOST_NODES: usize = 1 << 26;
/// A longer cycle would fill the arrays with nodes that are never visited.
const MOST_PHASES: usize = 8;
/// The direction of a stay, after those of [`DIRECTIONS`].
const STAY: u8 = 8;

/// A move from a node or, in a backward graph, a move to it.
#[derive(Clone, Copy)]
pub(crate) struct Successor {
    pub node: u32,
    /// The place of the portal by which the move goes, if any.
    pub portal: Option<u32>,
    /// An index into [`DIRECTIONS`], or one more for a stay.
    pub direction: u8,
    pub price: u32,
}

impl Successor {
    #[inline(always)]
    pub fn step(direction: u8) -> Move {
        DIRECTIONS.get(usize::from(direction)).copied().unwrap_or(Move::Stay)
    }
}

/// A rectangle of a map, laid out for searches in one direction. A cell's place counts row by row.
pub(crate) struct CellGraph<'a> {
    map: &'a Map,
    area: Area,
    /// Whether costs are those of going to the sources, and not of coming from them.
    is_backward: bool,
    /// The directions in which each cell can be left, or going backward, entered.
    open: Cow<'a, [u8]>,
    /// Empty where all are equal, and part of `weights`.
    costs: Cow<'a, [i32]>,
    /// All ones where a move pays for the node's own cell, and for its successor's.
    paid_cells: [u32; 2],
    weights: [u32; 9],
    offsets: [u32; 9],
    /// Empty if it has one entry, or if every move is taken to be allowed at every tick.
    cycle: &'a [MoveSet],
    /// A node is a place, then so many bits of phase.
    phase_bits: u32,
    has_portals: bool,
}

/// The part of `values`, which has one for each cell of `whole`, that lies in `area`.
pub(crate) fn crop<T: Copy>(
    values: &[T],
    whole: Area,
    area: Area,
    meter: &mut Meter,
) -> Result<Vec<T>> {
    let mut part = Vec::new();
    meter.make_room(&mut part, area.cell_count())?;
    meter.spend(area.cell_count() / 16)?;
    area.rows_within(whole).for_each(|row| part.extend_from_slice(&values[row]));
    Ok(part)
}

impl<'a> CellGraph<'a> {
    /// Whether the graph of `map` has a phase for each entry of its cycle. Otherwise it allows all
    /// of the cycle's moves at every tick.
    #[inline]
    pub fn follows_cycle(map: &Map) -> bool {
        let phases = map.move_cycle().len();
        phases == 1
            || (phases <= MOST_PHASES
                && map.cell_count() * phases.next_power_of_two() <= MOST_NODES)
    }

    /// The whole map, forward. It copies nothing.
    #[inline]
    pub fn of(map: &'a Map, meter: &mut Meter) -> Result<Self> {
        // A map with an attachment has worked out its open moves already.
        meter.reserve(if map.has_own_attachment() { 0 } else { map.cell_count() })?;
        let (weights, costs) = match map.terrain().equal_cost() {
            Some(cost) => (map.paid_weights().times(cost), &[][..]),
            None => (map.move_weights(), map.costs().unwrap_or_default()),
        };
        let pays_both = map.cost_rule() == CostRule::BothCells && !costs.is_empty();
        let cycle =
            Some(map.move_cycle()).filter(|cycle| cycle.len() > 1 && Self::follows_cycle(map));
        Ok(Self {
            map,
            area: map.grid(),
            is_backward: false,
            open: map.open_moves().into(),
            costs: costs.into(),
            paid_cells: [if pays_both { u32::MAX } else { 0 }, u32::MAX],
            weights: std::array::from_fn(|direction| weights.of(Successor::step(direction as u8))),
            offsets: map.grid().offsets(),
            cycle: cycle.unwrap_or_default(),
            phase_bits: cycle.map_or(0, |cycle| cycle.len().next_power_of_two().ilog2()),
            has_portals: map.has_portals(),
        })
    }

    /// The `area` of the map of `maze`, less the cells under walls that stand still. Unless it is the
    /// whole grid, no portal may begin or end in it.
    pub fn of_area(
        maze: &'a Maze,
        area: Area,
        direction: FieldDirection,
        meter: &mut Meter,
    ) -> Result<Self> {
        let mut graph = Self::of(maze.map(), meter)?;
        if area != graph.area {
            graph.crop(area, meter)?;
        }
        if maze.has_standing_walls() {
            graph.close_standing_walls(maze, meter)?;
        }
        graph.turned(direction, meter)
    }

    /// The same with every move of the cycle allowed at every tick, so that a node is a cell.
    pub fn without_phases(self) -> Self {
        Self { cycle: &[], phase_bits: 0, ..self }
    }

    fn crop(&mut self, area: Area, meter: &mut Meter) -> Result<()> {
        if !self.costs.is_empty() {
            self.costs = crop(&self.costs, self.area, area, meter)?.into();
        }
        meter.spend(area.cell_count() / 16)?;
        meter.reserve(2 * area.cell_count())?;
        self.open = Vec::from(self.map.open_moves_within(area)).into();
        (self.area, self.offsets, self.has_portals) = (area, area.offsets(), false);
        Ok(())
    }

    fn close_standing_walls(&mut self, maze: &Maze, meter: &mut Meter) -> Result<()> {
        meter.reserve(self.open.len())?;
        let (area, open) = (self.area, self.open.to_mut());
        for group in maze.standing_groups() {
            meter.spend(1 + group.wall_count())?;
            for wall in group.cells().filter(|&wall| area.contains(wall)) {
                open[area.index(wall)] = 0;
                let portals = self.map.fixtures().into_iter().flat_map(|all| all.portals_to(wall));
                portals.chain([wall]).for_each(|cell| area.shut(open, cell));
            }
        }
        Ok(())
    }

    /// This forward graph, for searches in `direction`.
    pub fn turned(mut self, direction: FieldDirection, meter: &mut Meter) -> Result<Self> {
        if direction == FieldDirection::ToGoals {
            let mut inward = meter.filled(0, self.open.len())?;
            for (direction, &offset) in self.offsets[..8].iter().enumerate() {
                let skip = |places: i32| self.open.len().min(places.max(0) as usize);
                let (to, from) = (skip(offset as i32), skip(-(offset as i32)));
                for (inward, open) in inward[to..].iter_mut().zip(&self.open[from..]) {
                    *inward |= open & 1 << direction;
                }
            }
            (self.open, self.offsets) = (inward.into(), self.offsets.map(u32::wrapping_neg));
            self.paid_cells.reverse();
            self.is_backward = true;
        }
        Ok(self)
    }

    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.open.len() << self.phase_bits
    }

    /// The node of a walker on `cell`, which lies in the area, at `tick`.
    #[inline(always)]
    pub fn node(&self, cell: Cell, tick: u64) -> u32 {
        let phase = if self.cycle.is_empty() { 0 } else { self.map.phase_at(tick) };
        (self.area.index(cell) << self.phase_bits | phase) as u32
    }

    /// The nodes of `cell` in every phase.
    #[inline]
    pub fn nodes(&self, cell: Cell) -> std::ops::Range<u32> {
        let first = self.node(cell, 0);
        first..first + self.cycle.len().max(1) as u32
    }

    #[inline(always)]
    pub fn place(&self, node: u32) -> u32 {
        node >> self.phase_bits
    }

    #[inline(always)]
    pub fn cell(&self, place: u32) -> Cell {
        self.area.cell(place)
    }

    /// The node from which a forward move in `direction` came to `node`, by way of any `portal`.
    #[inline(always)]
    pub fn parent(&self, node: u32, portal: Option<u32>, direction: u8) -> u32 {
        let place =
            portal.unwrap_or(self.place(node)).wrapping_sub(self.offsets[usize::from(direction)]);
        let phase = (node - (self.place(node) << self.phase_bits)).checked_sub(1);
        place << self.phase_bits | phase.unwrap_or(self.cycle.len().saturating_sub(1) as u32)
    }

    /// Shows `visit` each successor of `node` in one of `directions`, and any stay that is of use.
    #[inline(always)]
    pub fn for_each_successor(&self, node: u32, directions: u8, mut visit: impl FnMut(Successor)) {
        if self.cycle.is_empty() && !self.has_portals {
            return self.for_each_neighbour(node, directions, &mut visit);
        }
        let (place, phases) = (self.place(node), self.cycle.len().max(1) as u32);
        let own_phase = node - (place << self.phase_bits);
        let phase = match self.is_backward {
            true => own_phase.checked_sub(1).unwrap_or(phases - 1),
            false if own_phase + 1 == phases => 0,
            false => own_phase + 1,
        };
        let moves = self.cycle.get(if self.is_backward { phase } else { own_phase } as usize);
        let directions = directions & moves.map_or(u8::MAX, |moves| moves.directions());
        let node_at = |place: u32| place << self.phase_bits | phase;
        let may_stay = || {
            self.map.fixtures().is_none() || self.map.exits(self.cell(place)).contains(Move::Stay)
        };
        if moves.is_some_and(|moves| moves.contains(Move::Stay)) && may_stay() {
            let price = self.price(place, place, STAY);
            visit(Successor { node: node_at(place), portal: None, direction: STAY, price });
        }
        let fixtures = self.map.fixtures().filter(|_| self.has_portals);
        let far_end =
            |place: u32| Some(self.area.index(fixtures?.at(place as usize).far_end?) as u32);
        // Going backward, a cell is come to by the portals that lead to it, and by itself unless it is one.
        let mut own = Some(place).filter(|_| !self.is_backward || far_end(place).is_none());
        let mut portals =
            fixtures.filter(|_| self.is_backward).map(|all| all.portals_to(self.cell(place)));
        while let Some(place) =
            own.take().or_else(|| Some(self.area.index(portals.as_mut()?.next()?) as u32))
        {
            self.for_each_neighbour(
                place,
                directions,
                #[inline(always)]
                |next| {
                    let far_end = far_end(next.node).filter(|_| !self.is_backward);
                    let portal = far_end.map(|_| next.node);
                    let node = node_at(far_end.unwrap_or(next.node));
                    visit(Successor { node, portal, ..next });
                },
            );
        }
    }

    #[inline(always)]
    fn for_each_neighbour(&self, place: u32, directions: u8, mut visit: impl FnMut(Successor)) {
        let mut directions = self.open[place as usize] & directions;
        while directions != 0 {
            let direction = directions.trailing_zeros() as u8 % 8;
            directions &= directions - 1;
            let node = place.wrapping_add(self.offsets[usize::from(direction)]);
            let price = self.price(place, node, direction);
            visit(Successor { node, portal: None, direction, price });
        }
    }

    #[inline(always)]
    fn price(&self, own: u32, other: u32, direction: u8) -> u32 {
        let cost = |place: u32| self.costs.get(place as usize).map_or(1, |&cost| cost);
        self.price_between(cost(own), cost(other), self.weights[usize::from(direction)])
    }

    /// What a move of `weight` pays, by the [costs](Self::cell_costs) of a node and its successor.
    /// It means nothing where either is a wall.
    #[inline(always)]
    pub fn price_between(&self, own: i32, other: i32, weight: u32) -> u32 {
        let [own, other] = [own as u32 & self.paid_cells[0], other as u32 & self.paid_cells[1]];
        weight.wrapping_mul(own.wrapping_add(other))
    }

    #[inline(always)]
    pub fn weight(&self, step: Move) -> u32 {
        self.weights[step.direction_bit().trailing_zeros() as usize]
    }

    /// The bit among [`Self::open_moves`] of the successor that lies a `step` away.
    #[inline(always)]
    pub fn bit_towards(&self, step: Move) -> u8 {
        if self.is_backward { step.opposite().direction_bit() } else { step.direction_bit() }
    }

    /// For each place, the directions in which it has a successor.
    #[inline(always)]
    pub fn open_moves(&self) -> &[u8] {
        &self.open
    }

    /// For each place. Empty where all count as 1.
    #[inline(always)]
    pub fn cell_costs(&self) -> &[i32] {
        &self.costs
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// What the move from `place` in `direction` pays, if it is open. The graph must be forward.
    #[inline(always)]
    pub fn price_of(&self, place: u32, direction: u8) -> Option<u32> {
        let next = place.wrapping_add(self.offsets[usize::from(direction)]);
        (self.open[place as usize] >> direction & 1 == 1)
            .then(|| self.price(place, next, direction))
    }

    /// The least that a move of this graph pays.
    #[inline]
    pub fn least_price(&self) -> u64 {
        if self.cycle.is_empty() { self.map.travel_prices().0 } else { self.map.price_range().0 }
    }

    /// Dijkstra's search from `sources`. It lowers `costs`, which begin as unreached, to the least.
    #[inline(always)]
    pub fn find_costs(
        &self,
        sources: &[u32],
        observer: &mut impl Observer,
        (costs, queue): (&mut [u64], &mut BucketQueue),
        meter: &mut Meter,
    ) -> Result<()> {
        let costs = Costs::new(costs, observer.scale(self.least_price() as u32).into());
        queue.reset(0, costs.key(observer.scale(self.map.dearest_common_price()).into()) + 1, true);
        let mut search = BestFirst::new(costs, queue);
        sources.iter().for_each(|&source| _ = search.offer(source, 0, 0, || 0));
        let stop = search.run(
            1,
            meter,
            #[inline(always)]
            |search, here, _| {
                self.for_each_successor(
                    here.node,
                    u8::MAX,
                    #[inline(always)]
                    |next| {
                        let cost = here.cost + u64::from(observer.scale(next.price));
                        if search.labels.improves(next.node, cost) && observer.admits(next, cost) {
                            search.open(next.node, cost, 0, 0);
                        }
                    },
                );
                Ok(observer.after(here.node))
            },
        );
        stop.map(drop)
    }
}

/// What one use of [`CellGraph::find_costs`] does differently from another.
pub(crate) trait Observer {
    /// What a move counts for. A dearer one never counts for less.
    #[inline(always)]
    fn scale(&self, price: u32) -> u32 {
        price
    }

    /// Whether to take a way to a node that is its cheapest so far.
    #[inline(always)]
    fn admits(&mut self, _next: Successor, _cost: u64) -> bool {
        true
    }

    /// Whether to go on once a node's cost is final, which may be shown more than once. A search for
    /// a set of targets stops at the last of them.
    #[inline(always)]
    fn after(&mut self, _node: u32) -> Next {
        Next::Continue
    }
}

impl Observer for () {}
