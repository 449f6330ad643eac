//! Two A* searches that climb the hierarchy of corners, from the start and from the goal.
//!
//! Only the start's goes on through the core. Some cheapest route climbs, crosses the core and
//! descends, so both reach the corner at which it begins to descend, with estimates of no more than
//! its cost. They take turns in the order of their estimates, and stop at the cost of the best meeting.

use super::crossing::{Crossing, END};
use crate::solver::model::Cell;
use crate::solver::prepare::{LandmarkBound, SubgoalEdge, SubgoalGraph};
use crate::solver::search::{
    Arrays, BestFirst, BucketQueue, Heap, LabelStore, Labels, Meter, Next, Queue, SolveError,
};

/// The edges whose loads from memory are made to overlap.
const BATCH: usize = 16;

/// The cheapest route so far. With no `corner`, its cost is the one to beat.
pub(super) struct Meeting {
    pub cost: u64,
    pub corner: Option<u32>,
}

impl Meeting {
    /// One search has come to `corner` for `cost`, and `other` has the labels of the other.
    #[inline(always)]
    fn offer(&mut self, corner: u32, cost: u64, other: &Labels<&mut [u64]>) {
        if let Some(cost) =
            other.get(corner).map(|label| label.0 + cost).filter(|&cost| cost < self.cost)
        {
            *self = Self { cost, corner: Some(corner) };
        }
    }
}

/// What one of the two searches knows beside its labels.
struct Side<'a> {
    graph: &'a SubgoalGraph,
    /// The other end.
    target: Cell,
    bound: LandmarkBound,
    parents: &'a mut [u32],
}

type Search<'a, Q> = BestFirst<Labels<&'a mut [u64]>, &'a mut Q>;

impl Side<'_> {
    #[inline(always)]
    fn cost_left(&self, corner: u32) -> u64 {
        let straight = self.graph.cost_across(self.graph.cell(corner), self.target);
        self.bound.cost_left(&self.graph.landmarks.heights[corner as usize]).max(straight)
    }

    /// Offers the goal's search the `edges` of the corner `from`, which is reached for `cost`.
    #[inline(always)]
    fn expand_from_goal(
        &mut self,
        search: &mut Search<Heap>,
        (from, cost, edges): (u32, u64, &[SubgoalEdge]),
        from_start: &Labels<&mut [u64]>,
        best: &mut Meeting,
    ) {
        for edge in edges {
            let cost = cost + edge.cost(self.graph.prices);
            if search.labels.improves(edge.to, cost) {
                self.parents[edge.to as usize] = from;
                best.offer(edge.to, cost, from_start);
                match self.graph.is_in_core(edge.to) {
                    true => search.labels.set(edge.to, cost, 0),
                    false => search.open(edge.to, cost, 0, self.cost_left(edge.to)),
                }
            }
        }
    }

    /// The same for the start's search, which does nearly all the work.
    #[inline(always)]
    fn expand_from_start(
        &mut self,
        search: &mut Search<BucketQueue>,
        (from, cost, edges): (u32, u64, &[SubgoalEdge]),
        from_goal: &Labels<&mut [u64]>,
        best: &mut Meeting,
    ) {
        let (graph, estimate) = (self.graph, search.queue.key());
        // Of the corners that keep the estimate, the one nearest to the goal, after its distance.
        let mut nearest: Option<(u64, u32)> = None;
        let mut gains = [(0, 0, 0); BATCH];
        for edges in edges.chunks(BATCH) {
            // Three passes with no branch in the first two, since the search mostly waits for memory.
            let mut count = 0;
            for edge in edges {
                let cost = cost + edge.cost(graph.prices);
                gains[count % BATCH] = (edge.to, cost, 0);
                count += usize::from(search.labels.improves(edge.to, cost));
            }
            for (to, _, left) in &mut gains[..count] {
                // This prefetches the corner's edges.
                std::hint::black_box(graph.edges(*to).first().map(|edge| edge.to));
                *left = self.cost_left(*to);
            }
            for &(to, cost, left) in &gains[..count] {
                search.labels.set(to, cost, 0);
                self.parents[to as usize] = from;
                best.offer(to, cost, from_goal);
                if cost + left == estimate {
                    let own = (squared_distance(graph.cell(to), self.target), to);
                    nearest.inspect(|&other| search.queue.push(estimate, left, own.max(other).1));
                    nearest = Some(nearest.map_or(own, |other| own.min(other)));
                } else if cost + left < best.cost {
                    search.queue.push(cost + left, left, to);
                }
            }
        }
        // The last in is the first out. Heading straight for the goal leaves the most ways round
        // whatever comes next.
        nearest.inspect(|&(_, to)| search.queue.push(estimate, 0, to));
    }
}

/// The edges to the corners that `cell` sees.
#[inline(always)]
fn edges_from(
    Crossing { map, graph, .. }: Crossing,
    cell: Cell,
    meter: &mut Meter,
) -> Result<Vec<SubgoalEdge>, SolveError> {
    let mut edges = Vec::with_capacity(120);
    let mut see = |to, along, aside| edges.push(SubgoalEdge::new(to, along, aside));
    match graph.corners.number(map, cell) {
        Some(corner) => see(corner, 0, 0),
        None => meter.spend(graph.corners.look_around(map, cell, see))?,
    }
    meter.reserve(size_of::<SubgoalEdge>() * edges.capacity())?;
    Ok(edges)
}

/// Leaves the start's parents in `arrays`, and after them the goal's.
#[inline(always)]
pub(super) fn meet(
    crossing @ Crossing { map, graph, start, goal, to_beat }: Crossing,
    Arrays { labels, queue, parents, heap }: &mut Arrays,
    meter: &mut Meter,
) -> Result<Meeting, SolveError> {
    let (start_edges, goal_edges) =
        (edges_from(crossing, start, meter)?, edges_from(crossing, goal, meter)?);
    let corners = graph.node_count();
    meter.reserve(labels.lacking(2 * corners))?;
    if parents.len() < 2 * corners {
        *parents = meter.filled(0, 2 * corners)?;
    }
    // The goal is known to be in reach, so no corner dearer than a cheapest route is expanded.
    // Neither that route nor an edge has more moves than the map has cells.
    let labels = labels.begin(2 * corners, 3 * map.cell_count() as u64 * graph.prices[0]);
    let ([labels, back_labels], (parents, back_parents)) =
        (labels.split_at(corners), parents.split_at_mut(corners));
    let (at_start, at_goal) =
        (graph.heights_behind(&start_edges), graph.heights_behind(&goal_edges));
    let [bound, back_bound] = [at_goal, at_start].map(|end| graph.landmarks.bound_to([end].iter()));
    let mut ahead = Side { graph, target: goal, bound, parents };
    let mut back = Side { graph, target: start, bound: back_bound, parents: back_parents };
    queue.reset(
        bound.cost_left(&at_start).max(graph.cost_across(start, goal)),
        128 * graph.prices[1],
        false,
    );
    let (mut forward, mut backward) =
        (BestFirst::new(labels, queue), BestFirst::new(back_labels, heap.emptied()));

    let mut best = Meeting { cost: to_beat, corner: None };
    back.expand_from_goal(&mut backward, (END, 0, &goal_edges), &forward.labels, &mut best);
    ahead.expand_from_start(&mut forward, (END, 0, &start_edges), &backward.labels, &mut best);
    forward.run(
        6,
        meter,
        #[inline(always)]
        |forward, here, meter| {
            // Among equals the goal's goes first, or the start's would try them all without meeting it.
            catch_up(here.estimate, (&mut back, &mut backward), &forward.labels, &mut best, meter)?;
            if here.estimate >= best.cost {
                return Ok(Next::Stop);
            }
            ahead.expand_from_start(
                forward,
                (here.node, here.cost, graph.edges(here.node)),
                &backward.labels,
                &mut best,
            );
            Ok(Next::Continue)
        },
    )?;
    catch_up(u64::MAX, (&mut back, &mut backward), &forward.labels, &mut best, meter)?;
    Ok(best)
}

/// Runs the goal's search as far as `estimate`.
#[inline(always)]
fn catch_up(
    estimate: u64,
    (side, search): (&mut Side, &mut Search<Heap>),
    from_start: &Labels<&mut [u64]>,
    best: &mut Meeting,
    meter: &mut Meter,
) -> Result<(), SolveError> {
    let is_due = |heap: &Heap, best: &Meeting| {
        heap.least_key().is_some_and(|key| key <= estimate && key < best.cost)
    };
    if is_due(search.queue, best) {
        search.run(
            6,
            meter,
            #[inline(always)]
            |search, here, _| {
                side.expand_from_goal(
                    search,
                    (here.node, here.cost, side.graph.edges(here.node)),
                    from_start,
                    best,
                );
                Ok(if is_due(search.queue, best) { Next::Continue } else { Next::Stop })
            },
        )?;
    }
    Ok(())
}

#[inline(always)]
fn squared_distance(one: Cell, other: Cell) -> u64 {
    u64::from(one.row.abs_diff(other.row)).pow(2)
        + u64::from(one.column.abs_diff(other.column)).pow(2)
}
