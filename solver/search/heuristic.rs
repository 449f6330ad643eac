//! Heuristics: lower bounds on the cost left, which turn a search toward the goal.

use std::ops::Range;

use foldhash::HashMap;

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
    pub fn new(maze: &Maze) -> Self {
        let is_handled = maze.features().are_within(Features::BOUNDED_BY_MAP);
        let octile = if is_handled { Octile::of(maze.map()) } else { Octile::default() };
        let targets =
            areas(maze.goals()).into_iter().map(|area| Target { area, beyond: 0 }).collect();
        let mut line = Self { octile, targets, blocks: HashMap::default(), shortlists: Vec::new() };
        if let Some(fixtures) = maze.map().fixtures() {
            if fixtures.portals.len() <= MOST_PORTALS {
                line.add_portals(&fixtures.portals);
            } else {
                line.targets.extend(fixtures.portal_area.map(|area| Target { area, beyond: 0 }));
            }
        }
        line
    }

    /// Every portal has a straight line to every other, so the nearest is found by a scan, with no queue.
    fn add_portals(&mut self, portals: &[(Cell, Cell)]) {
        let to_goals =
            |&(far_end, portal)| (nearest(self.octile, &self.targets, far_end), far_end, portal);
        let mut open: Vec<(u64, Cell, Cell)> = portals.iter().map(to_goals).collect();
        while let Some(next) = (0..open.len()).min_by_key(|&index| open[index].0) {
            let (beyond, _, portal) = open.swap_remove(next);
            // One that is no better than walking past it changes no bound.
            if beyond < nearest(self.octile, &self.targets, portal) {
                let target = Target { area: Area::of_cell(portal), beyond };
                for (left, far_end, _) in &mut open {
                    *left = nearest(self.octile, &[target], *far_end).min(*left);
                }
                self.targets.push(target);
            }
        }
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
            self.shortlists.extend(
                self.targets
                    .iter()
                    .filter(|&&target| nearest(self.octile, &[target], middle) <= limit),
            );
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
