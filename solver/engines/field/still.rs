//! Fields of mazes in which nothing changes with time but the move cycle, on flat arrays.

use std::borrow::Cow;

use super::answer::Field;
use crate::solver::engines::{heap_cell, sweep};
use crate::solver::model::{Area, Cell, FieldDirection, FieldQuery, Move};
use crate::solver::search::{
    CellGraph, Meter, Observer, Scratch, SolveError, Successor, UNREACHED,
};

pub fn field(
    query: &FieldQuery,
    with_moves: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Field, SolveError> {
    let area = reach(query);
    if let Some(field) = by_sweeps(query, area, meter)? {
        return Ok(field);
    }
    let graph = CellGraph::of_area(&query.maze, area, query.direction, meter)?;
    let with_moves = with_moves && query.direction == FieldDirection::ToGoals;
    if !with_moves && let Some(field) = by_heap_cell(query, &graph, meter)? {
        return Ok(field);
    }
    by_dijkstra(query, &graph, with_moves, scratch, meter)
}

/// The field with no doors, no walls that move, and every move of the cycle allowed at every tick.
pub fn floor(
    query: &FieldQuery,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Field, SolveError> {
    let area = reach(query);
    let graph = CellGraph::of_area(&query.maze, area, query.direction, meter)?.without_phases();
    by_dijkstra(query, &graph, false, scratch, meter)
}

fn sources(query: &FieldQuery) -> Cow<'_, [Cell]> {
    match query.direction {
        FieldDirection::FromStart => vec![query.maze.start()].into(),
        FieldDirection::ToGoals => query.maze.goals().into(),
    }
}

/// A rectangle that holds every cell within the query's `max_cost`.
fn reach(query: &FieldQuery) -> Area {
    let map = query.maze.map();
    let moves = query.max_cost.checked_div(map.travel_prices().0);
    let (Some(moves), Some(area)) = (moves, Area::around(&sources(query))) else {
        return map.grid();
    };
    let area = area.grown(moves.min(1 << 30) as u32, map.grid());
    let mut portals = map.fixtures().into_iter().flat_map(|fixtures| &fixtures.portals);
    if portals.any(|&(far_end, portal)| area.contains(far_end) || area.contains(portal)) {
        map.grid()
    } else {
        area
    }
}

/// The sweeps take no notice of `max_cost`, so they suit only a field that may fill the map.
fn by_sweeps(
    query: &FieldQuery,
    area: Area,
    meter: &mut Meter,
) -> Result<Option<Field>, SolveError> {
    let (maze, map) = (&query.maze, query.maze.map());
    let across = u64::from(map.rows().max(map.columns()) / 2) * map.travel_prices().1;
    let is_suited = query.direction == FieldDirection::FromStart
        && area == map.grid()
        && query.max_cost >= across
        && maze.features().are_within(sweep::HANDLES)
        && sweep::fits_shape(maze);
    let sweep =
        |meter: &mut Meter| sweep::from_start(maze, meter)?.map(|all| all.costs(meter)).transpose();
    let costs = if is_suited { meter.within(u64::MAX, sweep)?.flatten() } else { None };
    Ok(costs.map(|costs| within_range(query, area, costs)))
}

fn by_heap_cell(
    query: &FieldQuery,
    graph: &CellGraph,
    meter: &mut Meter,
) -> Result<Option<Field>, SolveError> {
    let (maze, area) = (&query.maze, graph.area());
    if !maze.features().are_within(heap_cell::HANDLES) || !heap_cell::fits_shape(area) {
        return Ok(None);
    }
    let mut sources = sources(query).into_owned();
    sources.retain(|&cell| maze.cost(cell).is_some());
    let blocks = heap_cell::from_sources(
        maze.map(),
        graph,
        &sources,
        |_, cost| cost > query.max_cost,
        meter,
    )?;
    Ok(blocks.map(|blocks| within_range(query, area, blocks.into_costs())))
}

fn within_range(query: &FieldQuery, area: Area, mut costs: Vec<u64>) -> Field {
    if query.max_cost != UNREACHED {
        costs.iter_mut().filter(|cost| **cost > query.max_cost).for_each(|cost| *cost = UNREACHED);
    }
    Field { area: Some(area), costs, moves: Vec::new() }
}

/// Keeps the search within `max_cost`, and notes each cell's first move if `moves` is not empty.
struct Range {
    max_cost: u64,
    moves: Vec<Option<Move>>,
}

impl Observer for Range {
    #[inline(always)]
    fn admits(&mut self, next: Successor, cost: u64) -> bool {
        if let Some(entry) =
            self.moves.get_mut(next.node as usize).filter(|_| cost <= self.max_cost)
        {
            *entry = Some(Successor::step(next.direction));
        }
        cost <= self.max_cost
    }
}

fn by_dijkstra(
    query: &FieldQuery,
    graph: &CellGraph,
    with_moves: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Field, SolveError> {
    let (maze, area) = (&query.maze, graph.area());
    let mut costs = meter.filled(UNREACHED, graph.node_count())?;
    let moves = meter.filled(None, if with_moves { area.cell_count() } else { 0 })?;
    let mut range = Range { max_cost: query.max_cost, moves };
    let sources = sources(query);
    meter.reserve(size_of::<u32>() * sources.len())?;
    let free = sources.iter().filter(|&&cell| maze.cost(cell).is_some());
    let sources: Vec<u32> = free.map(|&cell| graph.node(cell, maze.start_tick().into())).collect();
    sources
        .iter()
        .filter(|_| with_moves)
        .for_each(|&node| range.moves[node as usize] = Some(Move::Stay));
    graph.find_costs(&sources, &mut range, (&mut costs, &mut scratch.arrays().queue), meter)?;
    if let phases @ 2.. = costs.len() / area.cell_count() {
        costs = costs
            .chunks(phases)
            .map(|costs| costs.iter().copied().fold(UNREACHED, u64::min))
            .collect();
    }
    Ok(Field { area: Some(area), costs, moves: range.moves })
}
