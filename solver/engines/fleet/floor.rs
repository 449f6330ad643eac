//! One connected part of a map as a graph, and the agents that stand on it.

use std::ops::Range;

use super::impossibility::{Impossibility, NoPlan};
use crate::solver::model::{Cell, Fleet, Move};
use crate::solver::search::{Meter, Result};

/// The number of a free cell on its floor. Cells that lie close together have close numbers.
pub(super) type Vertex = u32;
/// An agent's vertex at each tick, up to its last arrival.
pub(super) type Path = Vec<Vertex>;

/// Stands for no agent, or no vertex.
pub(super) const NONE: u32 = u32::MAX;

const STEPS: [Move; 4] = [Move::Up, Move::Down, Move::Left, Move::Right];
/// Vertices are numbered column by column, within bands of so many rows.
pub(super) const BAND: u32 = 8;

/// The moves from each vertex, or to it.
#[derive(Default)]
pub(super) struct Edges {
    /// The other end in each direction, or the vertex itself where there is no such move.
    ends: Vec<[Vertex; 4]>,
    /// Empty where every move pays `common_price`.
    prices: Vec<[u32; 4]>,
    common_price: u32,
}

impl Edges {
    /// The other end and the price of each move.
    #[inline(always)]
    pub fn of(&self, vertex: Vertex) -> impl Iterator<Item = (Vertex, u32)> + use<> {
        self.padded(vertex).into_iter().filter(move |&(end, _)| end != vertex)
    }

    /// The same, with a move from `vertex` to itself for each that is missing.
    #[inline(always)]
    pub fn padded(&self, vertex: Vertex) -> [(Vertex, u32); 4] {
        let ends = self.ends[vertex as usize];
        let prices = self.prices.get(vertex as usize).copied().unwrap_or([self.common_price; 4]);
        [(ends[0], prices[0]), (ends[1], prices[1]), (ends[2], prices[2]), (ends[3], prices[3])]
    }

    fn new(vertices: usize, common_price: Option<u32>, meter: &mut Meter) -> Result<Self> {
        meter.reserve(vertices * size_of::<[Vertex; 4]>())?;
        Ok(Self {
            ends: (0..vertices as Vertex).map(|vertex| [vertex; 4]).collect(),
            prices: meter.filled([0; 4], if common_price.is_some() { 0 } else { vertices })?,
            common_price: common_price.unwrap_or(0),
        })
    }

    fn add(&mut self, vertex: Vertex, direction: usize, end: Vertex, price: u32) {
        self.ends[vertex as usize][direction] = end;
        if let Some(prices) = self.prices.get_mut(vertex as usize) {
            prices[direction] = price;
        }
    }
}

struct Member {
    number_in_fleet: usize,
    start: Vertex,
    goal: Vertex,
}

/// Its agents have numbers of their own, from 0.
pub(super) struct Floor {
    pub outgoing: Edges,
    pub incoming: Edges,
    cells: Vec<Cell>,
    /// The last stands for all later vertices too.
    stay_prices: Vec<u32>,
    /// Whether a move may have no way back.
    pub has_exits: bool,
    /// The least that a move or a stay pays.
    pub least_tick_price: u64,
    members: Vec<Member>,
}

impl Floor {
    /// The parts of the map that have agents.
    pub fn all_of(fleet: &Fleet, meter: &mut Meter) -> Result<Vec<Self>, NoPlan> {
        let map = fleet.map();
        let mut vertices = meter.filled(NONE, map.cell_count())?;
        let mut floors: Vec<Self> = Vec::new();
        for (agent, ends) in fleet.agents().iter().enumerate() {
            for (end, cell) in [("start", ends.start), ("goal", ends.goal)] {
                if map.cost(cell).is_none() {
                    return Err(Impossibility::OnWall { agent, end, cell }.into());
                }
            }
            if vertices[map.index(ends.start)] == NONE {
                let cells = connected_to(ends.start, fleet, &mut vertices, meter)?;
                floors.push(Self::of_cells(cells, fleet, &mut vertices, meter)?);
            }
            let [start, goal] = [ends.start, ends.goal].map(|cell| vertices[map.index(cell)]);
            meter.spend(floors.len() / 4)?;
            let has_both = |floor: &&mut Self| {
                floor.cells.get(start as usize) == Some(&ends.start)
                    && floor.cells.get(goal as usize) == Some(&ends.goal)
            };
            match floors.iter_mut().rfind(has_both) {
                Some(floor) => floor.members.push(Member { number_in_fleet: agent, start, goal }),
                None => return Err(Impossibility::cut_off(fleet, agent).into()),
            }
        }
        Ok(floors)
    }

    /// Notes the vertex of each of `cells` in `vertices`, which has an entry for each cell of the map.
    fn of_cells(
        mut cells: Vec<Cell>,
        fleet: &Fleet,
        vertices: &mut [Vertex],
        meter: &mut Meter,
    ) -> Result<Self> {
        let map = fleet.map();
        cells.sort_unstable_by_key(|cell| (cell.row / BAND, cell.column, cell.row));
        for (vertex, &cell) in (0..).zip(&cells) {
            vertices[map.index(cell)] = vertex;
        }
        let (cheapest, dearest) = map.travel_prices();
        let common_price = (cheapest == dearest).then_some(cheapest as u32);
        let mut outgoing = Edges::new(cells.len(), common_price, meter)?;
        let mut incoming = Edges::new(cells.len(), common_price, meter)?;
        let mut stay_prices = meter.filled(0, cells.len())?;
        for (from, &cell) in (0..).zip(&cells) {
            meter.spend(4)?;
            stay_prices[from as usize] = fleet.step(cell, Move::Stay).map_or(0, |stay| stay.1);
            for (direction, step) in STEPS.into_iter().enumerate() {
                if let Some((next, price)) = fleet.step(cell, step) {
                    let to = vertices[map.index(next)];
                    outgoing.add(from, direction, to, price);
                    incoming.add(to, direction, from, price);
                }
            }
        }
        let least_tick_price =
            stay_prices.iter().fold(cheapest, |least, &price| least.min(price.into()));
        if map.terrain().equal_cost().is_some() {
            stay_prices.truncate(1);
        }
        let (has_exits, members) = (map.fixtures().is_some_and(|all| all.has_exits), Vec::new());
        Ok(Self { outgoing, incoming, cells, stay_prices, has_exits, least_tick_price, members })
    }

    pub fn vertex_count(&self) -> usize {
        self.cells.len()
    }

    pub fn agents(&self) -> Range<usize> {
        0..self.members.len()
    }

    pub fn number_in_fleet(&self, agent: usize) -> usize {
        self.members[agent].number_in_fleet
    }

    #[inline(always)]
    pub fn start(&self, agent: usize) -> Vertex {
        self.members[agent].start
    }

    #[inline(always)]
    pub fn goal(&self, agent: usize) -> Vertex {
        self.members[agent].goal
    }

    #[inline(always)]
    pub fn cell(&self, vertex: Vertex) -> Cell {
        self.cells[vertex as usize]
    }

    #[inline(always)]
    pub fn stay_price(&self, vertex: Vertex) -> u32 {
        self.stay_prices[(vertex as usize).min(self.stay_prices.len() - 1)]
    }

    /// Where an agent on `vertex` can be a tick later, and what it pays. The stay comes last.
    #[inline(always)]
    pub fn choices(&self, vertex: Vertex) -> impl Iterator<Item = (Vertex, u32)> + use<> {
        self.outgoing.of(vertex).chain([(vertex, self.stay_price(vertex))])
    }

    /// The move from the first vertex of `pair` to the second, and what it pays.
    #[inline(always)]
    fn step(&self, pair: &[Vertex]) -> (Move, u32) {
        let moves = self.outgoing.padded(pair[0]);
        let side = (1..4).fold(0, |side, next| if moves[next].0 == pair[1] { next } else { side });
        if pair[0] == pair[1] {
            (Move::Stay, self.stay_price(pair[0]))
        } else {
            (STEPS[side], moves[side].1)
        }
    }

    pub fn cost_of(&self, path: &[Vertex]) -> u64 {
        path.windows(2).map(|pair| u64::from(self.step(pair).1)).sum()
    }

    pub fn moves_along(&self, path: &[Vertex]) -> Vec<Move> {
        path.windows(2).map(|pair| self.step(pair).0).collect()
    }
}

/// Drops the stays after the last arrival.
pub(super) fn trim(path: &mut Path) {
    while matches!(path[..], [.., before, last] if before == last) {
        path.pop();
    }
}

/// The cells that are joined to `first` by moves in either direction. It marks them in `vertices`.
fn connected_to(
    first: Cell,
    fleet: &Fleet,
    vertices: &mut [Vertex],
    meter: &mut Meter,
) -> Result<Vec<Cell>> {
    let (map, mut cells, mut done) = (fleet.map(), vec![first], 0);
    vertices[map.index(first)] = 0;
    while let Some(&cell) = cells.get(done) {
        done += 1;
        meter.spend(4)?;
        meter.make_room(&mut cells, STEPS.len())?;
        for step in STEPS {
            let next = cell.after(step);
            if map.cost(next).is_some()
                && vertices[map.index(next)] == NONE
                && (fleet.step(cell, step).is_some() || fleet.step(next, step.opposite()).is_some())
            {
                vertices[map.index(next)] = 0;
                cells.push(next);
            }
        }
    }
    Ok(cells)
}
