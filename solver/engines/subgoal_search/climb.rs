//! Two A* searches that climb the hierarchy of corners, from the start and from the goal.
//!
//! Only the start's goes on through the core. Some cheapest route climbs, crosses the core and
//! descends, so both reach the corner at which it begins to descend, with estimates of no more than
//! its cost. They take turns in the order of their estimates, and stop at the cost of the best meeting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Crossing, END};
use crate::solver::engines::bucket_queue::BucketQueue;
use crate::solver::engines::labels::{Top, dearer};
use crate::solver::engines::scratch::Arrays;
use crate::solver::meter::Meter;
use crate::solver::prepare::{Aim, Edge, SubgoalGraph};
use crate::solver::{Cell, SolveError};

/// The notes of a label. The second spares the start's search from looking at the goal's labels.
const CLOSED: u64 = 1;
const REACHED_FROM_GOAL: u64 = 2;
/// The edges looked at between two reports to the meter.
const ROUND: usize = 512;
const BATCH: usize = 16;

/// The cheapest route so far. With no `corner`, its cost is the one to beat.
pub(super) struct Meeting {
    pub cost: u64,
    pub corner: Option<u32>,
}

impl Meeting {
    #[inline(always)]
    fn offer(&mut self, cost: u64, corner: u32) {
        if cost < self.cost {
            *self = Self { cost, corner: Some(corner) };
        }
    }
}

/// One of the two searches.
struct Side<'a> {
    /// The edges from its own end.
    seen: &'a [Edge],
    /// The other end, and its heights.
    target: Cell,
    aim: Aim,
    labels: &'a mut [u64],
    parents: &'a mut [u32],
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn cost_left(&self, graph: &SubgoalGraph, corner: u32) -> u64 {
        let straight = graph.cost_across(graph.cell(corner), self.target);
        self.aim.cost_left(&graph.landmarks.heights[corner as usize]).max(straight)
    }

    #[inline(always)]
    fn is_closed(&self, corner: u32) -> bool {
        corner != END && self.labels[corner as usize] & CLOSED != 0
    }

    /// Returns the label and the edges of `corner`.
    #[inline(always)]
    fn close(&mut self, graph: &'a SubgoalGraph, top: Top, corner: u32) -> (u64, &'a [Edge]) {
        if corner == END {
            return (top.label(0), self.seen);
        }
        self.labels[corner as usize] |= CLOSED;
        (self.labels[corner as usize], graph.edges(corner))
    }
}

struct Search<'a> {
    graph: &'a SubgoalGraph,
    top: Top,
    forward: Side<'a>,
    backward: Side<'a>,
    queue: &'a mut BucketQueue,
    /// The goal's search is small, and its next estimate must be known before it is taken.
    heap: &'a mut BinaryHeap<Reverse<(u64, u32)>>,
    best: Meeting,
}

#[inline(always)]
fn look_around(
    Crossing { map, graph, .. }: Crossing,
    cell: Cell,
    edges: &mut Vec<Edge>,
    meter: &mut Meter,
) -> Result<(), SolveError> {
    let mut see = |to, along, aside| edges.push(Edge::new(to, along, aside));
    match graph.corners.number(map, cell) {
        Some(corner) => see(corner, 0, 0),
        None => meter.spend(graph.corners.look_around(map, cell, see))?,
    }
    Ok(())
}

/// Leaves the start's parents in `arrays`, and after them the goal's.
#[inline(always)]
pub(super) fn meet(
    crossing @ Crossing { map, graph, start, goal, to_beat }: Crossing,
    Arrays { labels, queue, parents, edges, heap }: &mut Arrays,
    meter: &mut Meter,
) -> Result<Meeting, SolveError> {
    edges.clear();
    look_around(crossing, start, edges, meter)?;
    let seen_from_start = edges.len();
    look_around(crossing, goal, edges, meter)?;
    let (from_start, from_goal) = edges.split_at(seen_from_start);

    let corners = graph.node_count();
    meter.reserve(2 * size_of_val(&edges[..]) + labels.lacking(2 * corners))?;
    if parents.len() < 2 * corners {
        *parents = meter.filled(0, 2 * corners)?;
    }
    // The goal is known to be in reach, so no corner dearer than a cheapest route is expanded.
    // Neither that route nor an edge has more moves than the map has cells.
    let (labels, top) = labels.begin(2 * corners, 3 * map.cell_count() as u64 * graph.prices[0]);
    let (labels, back_labels) = labels.split_at_mut(corners);
    let (parents, back_parents) = parents.split_at_mut(corners);
    let (at_start, at_goal) = (graph.heights_behind(from_start), graph.heights_behind(from_goal));
    let aim = graph.landmarks.aim([at_goal].iter());
    let least = aim.cost_left(&at_start).max(graph.cost_across(start, goal));
    queue.reset(least, 128 * graph.prices[1], false);
    queue.push(least, END);
    heap.clear();
    heap.push(Reverse((least, END)));

    let forward = Side { seen: from_start, target: goal, aim, labels, parents };
    let aim = graph.landmarks.aim([at_start].iter());
    let backward =
        Side { seen: from_goal, target: start, aim, labels: back_labels, parents: back_parents };
    let best = Meeting { cost: to_beat, corner: None };
    Search { graph, top, forward, backward, queue, heap, best }.run(meter)
}

impl Search<'_> {
    #[inline(always)]
    fn run(mut self, meter: &mut Meter) -> Result<Meeting, SolveError> {
        let mut work = 0;
        loop {
            let next = self.queue.pop();
            // Among equals the goal's goes first, or the start's would try them all without meeting it.
            let estimate = if next.is_some() { self.queue.key() } else { u64::MAX };
            while let Some(&Reverse((own, corner))) = self.heap.peek()
                && own <= estimate
                && own < self.best.cost
            {
                self.heap.pop();
                if !self.backward.is_closed(corner) {
                    self.expand_backward(corner, meter)?;
                }
            }
            match next.filter(|_| estimate < self.best.cost) {
                Some(corner) if self.forward.is_closed(corner) => {}
                Some(corner) => work += 4 + self.expand_forward(corner),
                None => return Ok(self.best),
            }
            if work >= ROUND {
                meter.spend(std::mem::take(&mut work) / 2)?;
                self.queue.charge(meter)?;
            }
        }
    }

    #[inline(always)]
    fn expand_backward(&mut self, corner: u32, meter: &mut Meter) -> Result<(), SolveError> {
        let Self { graph, top, forward, backward, heap, best, .. } = self;
        let (label, edges) = backward.close(graph, *top, corner);
        let queued = heap.len();
        for edge in edges {
            let (to, offer) = (edge.to as usize, dearer(label, edge.cost(graph.prices)));
            if offer <= backward.labels[to] {
                continue;
            }
            (backward.labels[to], backward.parents[to]) = (offer, corner);
            let (cost, from_start) = (top.cost(offer), forward.labels[to]);
            if top.is_reached(from_start) {
                best.offer(top.cost(from_start) + cost, edge.to);
            }
            forward.labels[to] = from_start.max(top.unreached()) | REACHED_FROM_GOAL;
            if !graph.is_in_core(edge.to) {
                heap.push(Reverse((cost + backward.cost_left(graph, edge.to), edge.to)));
            }
        }
        meter.spend(2 + edges.len() / 2)?;
        meter.reserve(2 * (heap.len() - queued) * size_of::<(u64, u32)>())
    }

    /// Returns the number of its edges.
    #[inline(always)]
    fn expand_forward(&mut self, corner: u32) -> usize {
        let Self { graph, top, forward, backward, queue, best, .. } = self;
        let (label, edges) = forward.close(graph, *top, corner);
        // Of the gains that keep the estimate, the one to try first.
        let mut nearest: Option<(u64, u32)> = None;
        let mut gains = [(0, 0, 0); BATCH];
        for edges in edges.chunks(BATCH) {
            // Each step is taken for a whole batch, with no branch, so that its loads overlap.
            let mut count = 0;
            for edge in edges {
                let offer = dearer(label, edge.cost(graph.prices));
                gains[count % BATCH] = (edge.to, offer, 0);
                count += usize::from(offer > forward.labels[edge.to as usize]);
            }
            for (to, _, left) in &mut gains[..count] {
                // Its edges are fetched now, while there is a wait for its heights anyway.
                std::hint::black_box(graph.edges(*to).first().map(|edge| edge.to));
                *left = forward.cost_left(graph, *to);
            }
            for &(to, offer, left) in &gains[..count] {
                let (known, cost) = (forward.labels[to as usize], top.cost(offer));
                let note = if known >= top.unreached() { known & REACHED_FROM_GOAL } else { 0 };
                (forward.labels[to as usize], forward.parents[to as usize]) =
                    (offer | note, corner);
                if note != 0 {
                    best.offer(cost + top.cost(backward.labels[to as usize]), to);
                }
                if cost + left == queue.key() {
                    let own = (squared_gap(graph.cell(to), forward.target), to);
                    if let Some(other) = nearest {
                        queue.push(cost + left, own.max(other).1);
                    }
                    nearest = Some(nearest.map_or(own, |other| own.min(other)));
                } else if cost + left < best.cost {
                    queue.push(cost + left, to);
                }
            }
        }
        // Heading straight for the goal leaves the most ways round whatever comes next.
        if let Some((_, to)) = nearest {
            queue.push(queue.key(), to);
        }
        edges.len()
    }
}

#[inline(always)]
fn squared_gap(one: Cell, other: Cell) -> u64 {
    u64::from(one.row.abs_diff(other.row)).pow(2)
        + u64::from(one.column.abs_diff(other.column)).pow(2)
}
