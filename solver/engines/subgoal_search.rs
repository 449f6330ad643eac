//! A* over the corners of a prepared map, guided by their landmarks.
//!
//! The start and the goal are joined to the corners that they see. Walls that stand still only take
//! routes away, so a cheapest route that meets none of them is cheapest among them too.

use fearless_simd::{Level, dispatch};

use super::labels::dearer;
use super::scratch::Arrays;
use super::{Accelerator, Decision, Found, Scratch};
use crate::solver::meter::Meter;
use crate::solver::model::Features;
use crate::solver::prepare::{Prepared, Sightline, SubgoalGraph};
use crate::solver::{Cell, Map, Maze, Move, SolveError};

/// Each goal takes a search of its own.
const MOST_GOALS: usize = 16;
/// The notes of a label.
const CLOSED: u64 = 1;
const SEES_GOAL: u64 = 2;
const FROM_START: u32 = u32::MAX;
/// The edges looked at between two reports to the meter.
const ROUND: usize = 512;
const BATCH: usize = 16;

pub(super) struct SubgoalSearch;

impl Accelerator for SubgoalSearch {
    const HANDLES: Features = Features {
        varied_costs: false,
        move_cycle: false,
        corner_rule: true,
        move_weights: true,
        // Only those that stand still, which `search` makes sure of.
        moving_walls: true,
        one_off_walls: true,
        hold_goal: true,
        keys: false,
        exits: false,
        portals: false,
    };

    fn suits(maze: &Maze) -> bool {
        maze.goals().len() <= MOST_GOALS
    }

    fn search(
        maze: &Maze,
        with_route: bool,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Decision, SolveError> {
        let (map, has_walls) = (maze.map(), maze.has_moving_walls());
        let Some(prepared) = Prepared::for_maze(maze).filter(|_| maze.walls_stand_still()) else {
            return Ok(Decision::Declined);
        };
        let Some(graph) = &prepared.subgoals else { return Ok(Decision::Declined) };
        let mut best: Option<Found> = None;
        let crossing = |goal, to_beat| Crossing { map, graph, start: maze.start(), goal, to_beat };
        // The likeliest first, since its cost cuts the other searches short.
        let (mut goals, mut count) = ([maze.start(); MOST_GOALS], 0);
        for (slot, goal) in goals.iter_mut().zip(prepared.goals_in_reach(maze)) {
            (*slot, count) = (goal, count + 1);
        }
        goals[..count].sort_by_key(|&goal| crossing(goal, 0).cost_to_goal(maze.start()));
        for &goal in &goals[..count] {
            let to_beat = best.as_ref().map_or(u64::MAX, |best| best.cost);
            best = meter
                .scoped(|meter| {
                    crossing(goal, to_beat).solve(with_route || has_walls, scratch, meter)
                })?
                .or(best);
        }
        if let Some(found) = best.as_mut().filter(|_| has_walls) {
            meter.spend(found.moves.len() * maze.walls().work())?;
            let mut cell = maze.start();
            let mut is_blocked = |&step: &Move| {
                cell = cell.after(step);
                maze.is_covered(cell, maze.start_tick().into())
            };
            if found.moves.iter().any(&mut is_blocked) {
                return Ok(Decision::Declined);
            }
            found.moves.truncate(if with_route { usize::MAX } else { 0 });
        }
        Ok(Decision::Answered(best))
    }
}

/// Between two free cells.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    map: &'a Map,
    graph: &'a SubgoalGraph,
    start: Cell,
    goal: Cell,
    /// Only a cheaper route is of use.
    to_beat: u64,
}

impl Crossing<'_> {
    fn solve(
        self,
        with_route: bool,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Option<Found>, SolveError> {
        let Self { map, graph, start, goal, to_beat } = self;
        let (mut moves, mut cost) = (Vec::new(), self.cost_to_goal(start));
        // The moves are gathered from the goal backward.
        let mut add = |legs: [(Move, u32); 2], meter: &mut Meter| {
            for (step, count) in legs.into_iter().rev() {
                meter.make_room(&mut moves, count as usize)?;
                moves.resize(moves.len() + count as usize, step);
            }
            Ok(())
        };
        if cost >= to_beat {
            return Ok(None);
        } else if !graph.corners.is_in_sight(map, start, goal) {
            let arrays = scratch.arrays();
            let found = dispatch!(Level::new(), _ => self.explore(arrays, meter))?;
            let Some((least, mut node)) = found else { return Ok(None) };
            cost = least;
            if with_route {
                // The last corner was seen from the goal.
                let [spine, rib] = graph.corners.legs(goal, graph.cell(node));
                add([rib, spine].map(|(step, count)| (step.opposite(), count)), meter)?;
                while node != FROM_START {
                    let to = graph.cell(node);
                    node = arrays.parents[node as usize];
                    let from = if node == FROM_START { start } else { graph.cell(node) };
                    add(graph.corners.legs(from, to), meter)?;
                }
            }
        } else if with_route {
            add(graph.corners.legs(start, goal), meter)?;
        }
        moves.reverse();
        Ok(Some(Found { cost, moves }))
    }

    /// The square of the straight line from a corner.
    #[inline(always)]
    fn gap_to_goal(self, node: u32) -> u64 {
        let Cell { row, column } = self.graph.cell(node);
        u64::from(row.abs_diff(self.goal.row)).pow(2)
            + u64::from(column.abs_diff(self.goal.column)).pow(2)
    }

    /// Over open ground.
    #[inline(always)]
    fn cost_to_goal(self, cell: Cell) -> u64 {
        let (rows, columns) =
            (cell.row.abs_diff(self.goal.row), cell.column.abs_diff(self.goal.column));
        let [spine, rib] = self.graph.prices;
        let both = if self.graph.corners.has_diagonals { spine } else { 2 * rib };
        u64::from(rows.min(columns)) * both + u64::from(rows.abs_diff(columns)) * rib
    }

    #[inline(always)]
    fn look_around(
        self,
        cell: Cell,
        edges: &mut Vec<Sightline>,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        edges.clear();
        let mut see = |to, along, aside| edges.push(Sightline::new(to, along, aside));
        match self.graph.corners.number(self.map, cell) {
            Some(corner) => see(corner, 0, 0),
            None => meter.spend(self.graph.corners.look_around(self.map, cell, see))?,
        }
        meter.reserve(2 * size_of_val(&edges[..]))
    }

    /// The least cost, and the last corner on the way.
    #[inline(always)]
    fn explore(
        self,
        Arrays { labels, queue, parents, edges: seen }: &mut Arrays,
        meter: &mut Meter,
    ) -> Result<Option<(u64, u32)>, SolveError> {
        let (graph, prices, nodes) = (self.graph, self.graph.prices, self.graph.node_count());
        meter.reserve(labels.lacking(nodes))?;
        if parents.len() < nodes {
            *parents = meter.filled(0, nodes)?;
        }
        let (labels, top) = labels.begin(nodes, 3 * self.map.cell_count() as u64 * prices[0]);
        self.look_around(self.goal, seen, meter)?;
        let aim = graph.landmarks.aim([graph.heights_behind(seen)].iter());
        seen.iter().for_each(|edge| labels[edge.to as usize] = top.unreached() | SEES_GOAL);

        self.look_around(self.start, seen, meter)?;
        let least = aim.cost_left(&graph.heights_behind(seen)).max(self.cost_to_goal(self.start));
        queue.reset(least, 128 * prices[1], false);
        let (mut node, mut label, mut edges) = (FROM_START, top.label(0), &seen[..]);
        let (mut best, mut last, mut work) = (self.to_beat, None, 0);
        // Of the gains that keep the estimate, the one to try first.
        let mut nearest: Option<(u64, u32)> = None;
        let mut gains = [(0, 0, 0, 0); BATCH];
        loop {
            for edges in edges.chunks(BATCH) {
                // Each step is taken for a whole batch, with no branch, so that its loads overlap.
                let mut count = 0;
                for edge in edges {
                    let offer = dearer(label, edge.cost(prices));
                    gains[count % BATCH] = (edge.to, offer, 0, 0);
                    count += usize::from(offer > labels[edge.to as usize]);
                }
                for (to, _, straight, left) in &mut gains[..count] {
                    // Its edges are fetched now, while there is a wait for its heights anyway.
                    std::hint::black_box(graph.edges(*to).first().map(|edge| edge.to));
                    *straight = self.cost_to_goal(graph.cell(*to));
                    *left = aim.cost_left(&graph.landmarks.heights[*to as usize]).max(*straight);
                }
                for &(to, offer, straight, left) in &gains[..count] {
                    let (known, cost) = (labels[to as usize], top.cost(offer));
                    let sees_goal = (known >= top.unreached()) & (known & SEES_GOAL != 0);
                    labels[to as usize] = offer | if sees_goal { SEES_GOAL } else { 0 };
                    parents[to as usize] = node;
                    if sees_goal && cost + straight < best {
                        (best, last) = (cost + straight, Some(to));
                    }
                    if cost + left == queue.key() {
                        let own = (self.gap_to_goal(to), to);
                        if let Some(other) = nearest {
                            queue.push(cost + left, own.max(other).1);
                        }
                        nearest = Some(nearest.map_or(own, |other| own.min(other)));
                    } else if cost + left < best {
                        queue.push(cost + left, to);
                    }
                }
            }
            // Heading straight for the goal leaves the most ways round whatever comes next.
            if let Some((_, node)) = nearest.take() {
                queue.push(queue.key(), node);
            }
            work += 4 + edges.len();
            if work >= ROUND {
                meter.spend(std::mem::take(&mut work) / 2)?;
                queue.charge(meter)?;
            }
            node = loop {
                match queue.pop().filter(|_| queue.key() < best) {
                    Some(node) if labels[node as usize] & CLOSED != 0 => {}
                    Some(node) => break node,
                    None => return Ok(last.map(|node| (best, node))),
                }
            };
            labels[node as usize] |= CLOSED;
            (label, edges) = (labels[node as usize], graph.edges(node));
        }
    }
}
