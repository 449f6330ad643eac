//! Cost matrices of mazes in which nothing changes with time but the move cycle.

use super::hierarchy;
use super::walker::body;
use crate::solver::model::{Features, FieldDirection, MatrixQuery};
use crate::solver::prepare::Prepared;
use crate::solver::search::{CellGraph, Meter, Next, Observer, Scratch, SolveError, UNREACHED};

/// Fills `costs`, which begin as unreached, with a row for each source. False if it declines.
pub(crate) fn matrix(
    query: &MatrixQuery,
    costs: &mut [u64],
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<bool, SolveError> {
    let MatrixQuery { maze, sources, targets } = query;
    if body::is_alone(maze) && maze.features().are_within(body::HANDLES) {
        let query = MatrixQuery { maze: body::without_body(maze, meter)?, ..query.clone() };
        return matrix(&query, costs, scratch, meter);
    }
    if !maze.features().are_within(Features::STILL) || !CellGraph::follows_cycle(maze.map()) {
        return Ok(false);
    }
    if let Some((prepared, _)) = Prepared::hierarchy(maze.map())
        && maze.map().has_own_attachment()
        && !maze.has_moving_walls()
    {
        return hierarchy::matrix(prepared, query, costs, scratch.arrays(), meter).map(|()| true);
    }
    let (map, tick) = (maze.map(), maze.start_tick().into());
    let graph = &CellGraph::of_area(maze, map.grid(), FieldDirection::FromStart, meter)?;
    let mut labels = meter.filled(UNREACHED, graph.node_count())?;
    let is_wanted = meter.filled(false, map.cell_count())?;
    let mut wanted = Targets { graph, is_wanted, lacking: 0 };
    let is_free = |cell| maze.cost(cell).is_some() && !maze.is_covered(cell, tick);
    for (&source, row) in sources.iter().zip(costs.chunks_mut(targets.len())) {
        if !is_free(source) {
            continue;
        }
        meter.spend(labels.len() / 16 + targets.len())?;
        labels.fill(UNREACHED);
        for &target in targets.iter().filter(|&&target| is_free(target)) {
            let was_wanted = std::mem::replace(&mut wanted.is_wanted[map.index(target)], true);
            wanted.lacking += usize::from(!was_wanted);
        }
        let memory = (&mut labels[..], &mut scratch.arrays().queue);
        let sources = &[graph.node(source, tick)];
        meter.scoped(|meter| graph.find_costs(sources, &mut wanted, memory, meter))?;
        for (&target, entry) in targets.iter().zip(row) {
            *entry = graph.nodes(target).map(|node| labels[node as usize]).fold(*entry, u64::min);
        }
    }
    Ok(true)
}

/// Stops a search at the last of its targets.
struct Targets<'a> {
    graph: &'a CellGraph<'a>,
    is_wanted: Vec<bool>,
    lacking: usize,
}

impl Observer for Targets<'_> {
    #[inline(always)]
    fn after(&mut self, node: u32) -> Next {
        let is_wanted = &mut self.is_wanted[self.graph.place(node) as usize];
        self.lacking -= usize::from(std::mem::take(is_wanted));
        if self.lacking == 0 { Next::Stop } else { Next::Continue }
    }
}
