//! A* on flat arrays, for mazes in which a cell and the phase of the cycle are the whole state.
//!
//! Among equal estimates the newest goes first, since it has come the furthest. Where a move can be
//! free the oldest does, which keeps routes over free cells short.

use fearless_simd::{Level, dispatch};

use super::alt::{Alt, AltToCell};
use super::decision::{Decision, Found};
use crate::solver::model::{Cell, DIRECTIONS, Features, Maze, Move, MoveSet};
use crate::solver::prepare::Prepared;
use crate::solver::search::{
    Arrays, BestFirst, CellGraph, Divisor, LabelStore, Labels, MOST_NODES, Meter, Next, Result,
    Scratch, Successor, Trail,
};

pub(super) const HANDLES: Features = Features::STILL;
const WORK_PER_NODE: usize = 2;

pub(super) fn suits(maze: &Maze) -> bool {
    maze.map().cell_count() <= MOST_NODES && CellGraph::follows_cycle(maze.map())
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Decision> {
    // It declines for want of memory, since the general search needs less where few cells matter.
    let task = Task::Solve { with_route };
    let found = |meter: &mut Meter| Ok(run(maze, task, scratch.arrays(), meter)?.0);
    meter.within(u64::MAX, found).map(Decision::from)
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    Solve {
        with_route: bool,
    },
    /// Label every cell that may lie on a route of at most this cost.
    LabelUpTo(u64),
}

/// The cheapest route, and the labels that the search has left.
pub(super) type Labelled<'a> = (Option<Found>, Labels<&'a mut [u64]>);

pub(super) fn run<'a>(
    maze: &Maze,
    task: Task,
    arrays: &'a mut Arrays,
    meter: &mut Meter,
) -> Result<Labelled<'a>> {
    let map = maze.map();
    let (&[goal], false) = (maze.goals(), map.has_portals()) else {
        let mut alt = Alt::new(maze, meter)?;
        return explore(maze, task, |_, cell| alt.at(cell), arrays, meter);
    };
    let alt = AltToCell::new(map, Prepared::for_maze(maze), goal);
    dispatch!(Level::new(), _ => explore(
        maze,
        task,
        #[inline(always)]
        |place, cell| alt.at(place, cell),
        arrays,
        meter,
    ))
}

/// For each move, the directions worth trying next. The others lead back, or where every cell costs
/// the same, to a cell that one move would have reached for no more than the two.
pub(super) fn onward_directions(maze: &Maze) -> [u8; 16] {
    let (map, features, mut onward) = (maze.map(), maze.features(), [u8::MAX; 16]);
    if features.contain(Features::PORTALS) || features.contain(Features::MOVE_CYCLE) {
        return onward;
    }
    let weights = map.move_weights();
    let has_shortcuts = map.terrain().equal_cost().is_some()
        && map.fixtures().is_none()
        && map.all_moves().directions() == u8::MAX
        && weights.straight <= weights.diagonal;
    for (onward, came) in onward.iter_mut().zip(DIRECTIONS) {
        let along = |next: &Move| came.delta().0 * next.delta().0 + came.delta().1 * next.delta().1;
        let is_worth =
            |next: &Move| *next != came.opposite() && !(has_shortcuts && along(next) < 0);
        *onward = MoveSet::from_iter(DIRECTIONS.into_iter().filter(is_worth)).directions();
    }
    onward
}

/// The note of a node that no move has led to.
pub(super) const NO_MOVE: u8 = 15;

/// `heuristic` is given a cell's place and the cell.
#[inline(always)]
fn explore<'a>(
    maze: &Maze,
    task: Task,
    mut heuristic: impl FnMut(u32, Cell) -> u64,
    Arrays { labels, queue, .. }: &'a mut Arrays,
    meter: &mut Meter,
) -> Result<Labelled<'a>> {
    let (map, graph) = (maze.map(), &CellGraph::of(maze.map(), meter)?);
    let nodes = graph.node_count();
    // On a map that is not prepared, what earlier searches left must not decide which engine answers.
    meter.reserve(if map.attachment().is_some() {
        labels.lacking(nodes)
    } else {
        nodes * size_of::<u64>()
    })?;
    meter.reserve(map.fixtures().map_or(0, |fixtures| fixtures.portals.len() * 32))?;
    let mut labels = labels.begin(nodes, nodes as u64 * map.price_range().1);
    for group in maze.wall_groups() {
        meter.spend(1 + group.wall_count() / 4)?;
        group.cells().flat_map(|cell| graph.nodes(cell)).for_each(|node| labels.bar(node));
    }
    if maze.goals().iter().all(|&goal| labels.is_barred(graph.node(goal, 0))) {
        return Ok((None, labels));
    }
    let rows_in = Divisor::new(map.columns());
    let cell_at = |place: u32| Cell::from(rows_in.split(place));
    let (onward, mut trail) = (onward_directions(maze), Trail::default());

    let start = graph.node(maze.start(), maze.start_tick().into());
    let left = heuristic(graph.place(start), maze.start());
    queue.reset(left, 2 * u64::from(map.dearest_common_price()), graph.least_price() == 0);
    let mut search = BestFirst::new(labels, queue);
    search.open(start, 0, NO_MOVE, left);
    let end = search.run(
        WORK_PER_NODE,
        meter,
        #[inline(always)]
        |search, here, _| {
            let cell = cell_at(graph.place(here.node));
            let is_done = match task {
                Task::Solve { .. } => here.cost == here.estimate && maze.is_goal(cell),
                Task::LabelUpTo(cost) => here.estimate > cost,
            };
            if is_done {
                return Ok(Next::Stop);
            }
            graph.for_each_successor(
                here.node,
                onward[usize::from(here.note) % 16],
                #[inline(always)]
                |next| {
                    let is_barred =
                        |portal| search.labels.is_barred(graph.node(cell_at(portal), 0));
                    let cost = here.cost + u64::from(next.price);
                    if !next.portal.is_some_and(is_barred)
                        && search.labels.improves(next.node, cost)
                    {
                        let (place, step) =
                            (graph.place(next.node), Successor::step(next.direction));
                        let landing = next.portal.map_or(cell.after(step), |_| cell_at(place));
                        search.open(next.node, cost, next.direction, heuristic(place, landing));
                        trail.note(next);
                    }
                },
            );
            Ok(Next::Continue)
        },
    )?;
    let mut moves = Vec::new();
    if let (Some(end), Task::Solve { with_route: true }) = (end, task) {
        for step in trail.moves_back(graph, &search.labels, [start, end.node]) {
            meter.push(&mut moves, step)?;
        }
    }
    Ok((end.map(|end| Found::new(end.cost, moves).reversed()), search.labels))
}
