//! Heuristics: lower bounds on the cost left, which turn a search toward the goal.

use std::ops::Range;

use foldhash::HashMap;

use super::best_first::{BestFirst, Next};
use super::labels::{Costs, UNREACHED};
use super::meter::{Meter, Result};
use super::queue::Heap;
use crate::solver::model::{Area, Cell, Features, Map, Maze, MoveSet, State};

pub(crate) trait Heuristic {
    /// No more than any route from `state` pays. `None` only where there is no such route.
    fn cost_left(&mut self, state: State) -> Option<u64>;

    /// The key in the queue of a state of this `cost`, with so much `left`.
    #[inline(always)]
    fn estimate(&self, cost: u64, left: u64) -> u64 {
        cost.saturating_add(left)
    }
}

/// The cost of crossing open ground on which every cell is as cheap as the map's cheapest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Octile {
    /// For a row or a column, and for one of each.
    straight: u64,
    diagonal: u64,
}

impl Octile {
    pub fn of(map: &Map) -> Self {
        let price = |moves: MoveSet, weight: u32| {
            let is_used = !map.all_moves().intersection(moves).is_empty();
            is_used.then(|| u64::from(weight) * u64::from(map.terrain().cheapest))
        };
        let weights = map.paid_weights();
        match (
            price(MoveSet::STRAIGHT, weights.straight),
            price(MoveSet::DIAGONAL, weights.diagonal),
        ) {
            // A zigzag of diagonal moves goes straight, and two straight moves make a diagonal.
            (Some(straight), Some(diagonal)) => {
                Self { straight: straight.min(diagonal), diagonal: diagonal.min(2 * straight) }
            }
            (Some(straight), None) => Self { straight, diagonal: 2 * straight },
            (None, Some(diagonal)) => Self { straight: diagonal, diagonal },
            (None, None) => Self::default(),
        }
    }

    /// The octile distance over so many rows and columns.
    #[inline(always)]
    pub fn across(self, (rows, columns): (u32, u32)) -> u64 {
        u64::from(rows.abs_diff(columns)) * self.straight
            + u64::from(rows.min(columns)) * self.diagonal
    }
}

/// More goals, or more portals, count as the rectangle around them.
const MOST_GOALS: usize = 32;
const MOST_PORTALS: usize = 256;
/// With more targets than this, a block of cells first finds those that can be its nearest.
const FEW_TARGETS: usize = 4;
const BLOCK_SIDE: u32 = 16;

/// A goal or a portal, and the least that is left to pay on entering it.
#[derive(Clone, Copy)]
struct Target {
    area: Area,
    beyond: u64,
}

/// The cost of a straight line to the nearest goal, through portals where that is shorter.
pub(crate) struct StraightLine {
    octile: Octile,
    targets: Vec<Target>,
    /// For each block that has been asked about, a part of `shortlists`.
    blocks: HashMap<Cell, Range<usize>>,
    shortlists: Vec<Target>,
}

impl StraightLine {
    pub fn new(maze: &Maze, meter: &mut Meter) -> Result<Self> {
        let is_handled = maze.features().are_within(Features::BOUNDED_BY_MAP);
        let octile = if is_handled { Octile::of(maze.map()) } else { Octile::default() };
        let targets =
            areas(maze.goals()).into_iter().map(|area| Target { area, beyond: 0 }).collect();
        let mut line = Self { octile, targets, blocks: HashMap::default(), shortlists: Vec::new() };
        if let Some(fixtures) = maze.map().fixtures() {
            if fixtures.portals.len() <= MOST_PORTALS {
                line.add_portals(&fixtures.portals, meter)?;
            } else {
                line.targets.extend(fixtures.portal_area.map(|area| Target { area, beyond: 0 }));
            }
        }
        Ok(line)
    }

    /// Searches back from the goals, with a straight line from each portal's far end to every target.
    fn add_portals(&mut self, portals: &[(Cell, Cell)], meter: &mut Meter) -> Result<()> {
        let (octile, mut costs) = (self.octile, vec![UNREACHED; portals.len()]);
        let offer_lines = |search: &mut BestFirst<Costs, Heap>, targets: &[Target]| {
            for (node, &(far_end, _)) in (0..).zip(portals) {
                search.offer(node, nearest(octile, targets, far_end), 0, || 0);
            }
        };
        let mut search = BestFirst::new(Costs::new(&mut costs, 0), Heap::default());
        offer_lines(&mut search, &self.targets);
        let stop = search.run(1, meter, |search, here, _| {
            let (_, portal) = portals[here.node as usize];
            // One that is no better than walking past it changes no bound.
            if here.cost < nearest(octile, &self.targets, portal) {
                let target = Target { area: Area::of_cell(portal), beyond: here.cost };
                offer_lines(search, &[target]);
                self.targets.push(target);
            }
            Ok(Next::Continue)
        });
        stop.map(drop)
    }

    /// The bound for a walker on `cell`.
    #[inline]
    pub fn at(&mut self, cell: Cell) -> u64 {
        if self.targets.len() <= FEW_TARGETS {
            return nearest(self.octile, &self.targets, cell);
        }
        let corner =
            Cell::new(cell.row - cell.row % BLOCK_SIDE, cell.column - cell.column % BLOCK_SIDE);
        let shortlist = self.blocks.entry(corner).or_insert_with(|| {
            // From the middle of the block to any cell of it, no target's bound changes by more.
            let reach = self.octile.across((BLOCK_SIDE / 2, BLOCK_SIDE / 2));
            let middle = Cell::new(corner.row + BLOCK_SIDE / 2, corner.column + BLOCK_SIDE / 2);
            let limit = nearest(self.octile, &self.targets, middle) + 2 * reach;
            let first = self.shortlists.len();
            let may_be_nearest =
                |&&target: &&Target| nearest(self.octile, &[target], middle) <= limit;
            self.shortlists.extend(self.targets.iter().filter(may_be_nearest));
            first..self.shortlists.len()
        });
        nearest(self.octile, &self.shortlists[shortlist.clone()], cell)
    }
}

fn areas(goals: &[Cell]) -> Vec<Area> {
    if goals.len() > MOST_GOALS {
        return Area::around(goals).into_iter().collect();
    }
    goals.iter().copied().map(Area::of_cell).collect()
}

#[inline(always)]
fn nearest(octile: Octile, targets: &[Target], cell: Cell) -> u64 {
    let bounds =
        targets.iter().map(|target| target.beyond + octile.across(target.area.gap_to(cell)));
    bounds.min().unwrap_or(0)
}

impl Heuristic for StraightLine {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.at(state.cell))
    }
}
