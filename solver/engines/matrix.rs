//! Cost matrices of mazes in which nothing changes with time but the move cycle: from the hierarchy of
//! a prepared map, or else by a search from each source that stops at its last target.

use std::cmp::Reverse;

use super::walker::body;
use super::{heap_cell, hierarchy, sweep};
use crate::solver::model::{Area, Cell, Features, FieldDirection, MatrixQuery, Maze};
use crate::solver::prepare::Prepared;
use crate::solver::search::{CellGraph, Meter, Next, Observer, Result, Scratch, UNREACHED};

/// Fills `costs`, which begin as unreached, with a row for each source. False if it declines.
pub(crate) fn matrix(
    query: &MatrixQuery,
    costs: &mut [u64],
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<bool> {
    let (MatrixQuery { maze, sources, targets }, map) = (query, query.map());
    if body::suits(maze) {
        let query = MatrixQuery { maze: body::without_body(maze, meter)?, ..query.clone() };
        return matrix(&query, costs, scratch, meter);
    }
    if !maze.features().are_within(Features::STILL) || !CellGraph::follows_cycle(map) {
        return Ok(false);
    }
    if let Some((prepared, _)) = Prepared::hierarchy(map)
        && !prepared.is_flat
        && map.has_own_attachment()
        && !maze.has_moving_walls()
    {
        return hierarchy::matrix(prepared, query, costs, scratch.arrays(), meter).map(|()| true);
    }

    let free = |cells: &[Cell]| {
        let is_free =
            |cell| maze.cost(cell).is_some() && !maze.is_covered(cell, maze.start_tick().into());
        (0..cells.len()).filter(|&number| is_free(cells[number])).collect::<Vec<_>>()
    };
    let (mut rows, mut columns, width) = (free(sources), free(targets), targets.len());
    // Where one entry gives its mirror image, the outermost go first, and the searches shrink.
    let toll = map.toll_of_way_back().filter(|_| sources == targets).map(u64::from);
    if let (Some(_), Some(all)) = (toll, Area::around(sources)) {
        let middle = Cell::new(all.top + all.rows / 2, all.left + all.columns / 2);
        let gap = |cell: Cell| cell.row.abs_diff(middle.row) + cell.column.abs_diff(middle.column);
        rows.sort_by_key(|&row| Reverse(gap(sources[row])));
        columns.clone_from(&rows);
    }
    let mut search = Search {
        sweeps: None,
        may_sweep: maze.features().are_within(sweep::HANDLES) && sweep::fits_shape(maze),
        may_use_heap_cell: maze.features().are_within(heap_cell::HANDLES)
            && heap_cell::fits_shape(map.grid()),
        graph: None,
        dijkstra: None,
    };
    for (done, &row) in rows.iter().enumerate() {
        let columns = &columns[if toll.is_some() { done } else { 0 }..];
        let wanted: Vec<Cell> = columns.iter().map(|&column| targets[column]).collect();
        meter.spend(wanted.len())?;
        if wanted.is_empty() {
            break;
        }
        let found = search.costs(maze, sources[row], &wanted, scratch, meter)?;
        for ((&column, target), cost) in columns.iter().zip(wanted).zip(found) {
            costs[row * width + column] = cost;
            if let Some(toll) = toll.filter(|_| cost != UNREACHED) {
                let paid = |cell| toll * u64::from(maze.cost(cell).unwrap_or(0));
                costs[column * width + row] = cost + paid(sources[row]) - paid(target);
            }
        }
    }
    Ok(true)
}

struct Search<'a> {
    sweeps: Option<sweep::Sweeps<'a>>,
    /// Once an engine has declined, it is likely to again.
    may_sweep: bool,
    may_use_heap_cell: bool,
    graph: Option<CellGraph<'a>>,
    dijkstra: Option<(Vec<u64>, Vec<bool>)>,
}

impl<'a> Search<'a> {
    fn costs(
        &mut self,
        maze: &'a Maze,
        source: Cell,
        targets: &[Cell],
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Vec<u64>> {
        if self.may_sweep {
            let earlier = self.sweeps.take();
            let sweep = |meter: &mut Meter| sweep::between(maze, (source, targets), earlier, meter);
            self.sweeps = meter.if_it_fits(sweep)?.flatten();
            match &self.sweeps {
                Some(all) => return Ok(targets.iter().map(|&cell| all.least_cost(cell)).collect()),
                None => self.may_sweep = false,
            }
        }
        let (grid, forward) = (maze.map().grid(), FieldDirection::FromStart);
        let graph = match &mut self.graph {
            Some(graph) => graph,
            none => none.insert(CellGraph::of_area(maze, grid, forward, meter)?),
        };
        if self.may_use_heap_cell {
            let mut lacking = targets.iter().peekable();
            let is_done = |blocks: &heap_cell::Blocks, cost| {
                while lacking.next_if(|&&cell| blocks.cost(cell) <= cost).is_some() {}
                lacking.peek().is_none()
            };
            match heap_cell::from_sources(maze.map(), graph, &[source], is_done, meter)? {
                Some(blocks) => return Ok(targets.iter().map(|&cell| blocks.cost(cell)).collect()),
                None => self.may_use_heap_cell = false,
            }
        }
        let (costs, is_wanted) = match &mut self.dijkstra {
            Some(arrays) => arrays,
            none => {
                let costs = meter.filled(UNREACHED, graph.node_count())?;
                none.insert((costs, meter.filled(false, maze.map().cell_count())?))
            }
        };
        let place = |&cell: &Cell| maze.map().index(cell);
        let is_new = |cell: &&Cell| !std::mem::replace(&mut is_wanted[place(cell)], true);
        let lacking = targets.iter().filter(is_new).count();
        let (wanted, queue) =
            (&mut Targets { graph, is_wanted, lacking }, &mut scratch.arrays().queue);
        let sources = &[graph.node(source, maze.start_tick().into())];
        meter.scoped(|meter| graph.find_costs(sources, wanted, (costs, queue), meter))?;
        let cost = |&cell: &Cell| {
            graph.nodes(cell).map(|node| costs[node as usize]).fold(UNREACHED, u64::min)
        };
        let found = targets.iter().map(cost).collect();
        targets.iter().for_each(|cell| is_wanted[place(cell)] = false);
        meter.spend(costs.len() / 16)?;
        costs.fill(UNREACHED);
        Ok(found)
    }
}

/// Stops a search at the last of its targets.
struct Targets<'a> {
    graph: &'a CellGraph<'a>,
    is_wanted: &'a mut [bool],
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
