//! A* on flat arrays, for mazes in which a cell is the whole state.
//!
//! That takes one set of moves, no keys, and no moving walls but those that stand still for ever.
//! Every bound that it uses is consistent, so a cell's cost is final when it first leaves the queue.
//! Among equal estimates the newest goes first, since it has come the furthest. Where a move can be
//! free the oldest does, which keeps routes over free cells short.

use fearless_simd::{Level, dispatch};

use super::bound::Metric;
use super::divisor::Divisor;
use super::guide::Guide;
use super::labels::dearer;
use super::scratch::Arrays;
use super::trail::{BY_PORTAL, CLOSED, DIRECTION, Portals, moves_back};
use super::{Accelerator, Decision, Dijkstra, Found, Scratch, handles};
use crate::solver::meter::Meter;
use crate::solver::model::{DIRECTIONS, Features};
use crate::solver::prepare::Prepared;
use crate::solver::{Cell, Maze, Move, MoveSet, SolveError};

/// More would not fit a label, nor the usual limit of memory.
pub(super) const MOST_CELLS: usize = 1 << 26;
/// The sizes at which it beats Dijkstra's search, which needs an eighth of the memory.
const BEATS_DIJKSTRA: std::ops::RangeInclusive<usize> = 1 << 10..=1 << 21;
/// The cells expanded between two reports to the meter, and the work of each.
const ROUND: usize = 128;
const WORK_PER_CELL: usize = 2;

pub(super) struct GridAStar;

impl Accelerator for GridAStar {
    const HANDLES: Features = Features {
        varied_costs: true,
        move_cycle: false,
        corner_rule: true,
        move_weights: true,
        // Only those that stand still, which `search` makes sure of.
        moving_walls: true,
        one_off_walls: true,
        hold_goal: true,
        keys: false,
        exits: true,
        portals: true,
    };

    fn suits(maze: &Maze) -> bool {
        maze.map().cell_count() <= MOST_CELLS && !has_stronger_rival(maze)
    }

    fn search(
        maze: &Maze,
        with_route: bool,
        scratch: &mut Scratch,
        meter: &mut Meter,
    ) -> Result<Decision, SolveError> {
        if !maze.walls_stand_still() {
            return Ok(Decision::Declined);
        }
        if maze.map().prepared().is_some() {
            return search(maze, with_route, scratch, meter).map(Decision::Answered);
        }
        // The engines that come next need less memory where the search is small.
        let found = meter.within(u64::MAX, |meter| search(maze, with_route, scratch, meter))?;
        Ok(found.map_or(Decision::Declined, Decision::Answered))
    }
}

/// Whether Dijkstra's search is the better choice.
pub(super) fn has_stronger_rival(maze: &Maze) -> bool {
    handles::<Dijkstra>(maze)
        && !BEATS_DIJKSTRA.contains(&maze.map().cell_count())
        && !maze.has_moving_walls()
        && !has_landmarks(maze)
}

pub(super) fn has_landmarks(maze: &Maze) -> bool {
    Prepared::for_maze(maze).is_some_and(|prepared| prepared.landmarks.is_some())
}

pub(super) fn search(
    maze: &Maze,
    with_route: bool,
    scratch: &mut Scratch,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    let arrays = scratch.arrays();
    let (&[goal], false) = (maze.goals(), maze.features().portals) else {
        let mut guide = Guide::new(maze);
        return explore(maze, with_route, |_, cell| guide.at(cell), arrays, meter);
    };
    // The same bound, for the usual trip.
    let (map, metric) = (maze.map(), Metric::of(maze.map()));
    let line = |cell: Cell| {
        metric.across((cell.row.abs_diff(goal.row), cell.column.abs_diff(goal.column)))
    };
    let Some(landmarks) = Prepared::for_maze(maze).and_then(|prepared| prepared.landmarks.as_ref())
    else {
        return explore(maze, with_route, |_, cell| line(cell), arrays, meter);
    };
    let heights = &landmarks.heights[..];
    let aim = landmarks.aim(heights[map.index(goal)..].iter().take(1));
    dispatch!(Level::new(), _ => explore(
        maze,
        with_route,
        #[inline(always)]
        |place, cell| line(cell).max(aim.cost_left(&heights[place])),
        arrays,
        meter,
    ))
}

/// For each move, the directions worth trying next. The others lead back, or where every cell costs
/// the same, to a cell that one move would have reached for no more than the two.
fn onward_directions(maze: &Maze) -> [u8; 8] {
    let (map, features) = (maze.map(), maze.features());
    if features.portals {
        return [u8::MAX; 8];
    }
    let weights = map.move_weights();
    let has_shortcuts = !features.varied_costs
        && !features.exits
        && map.all_moves().directions() == u8::MAX
        && weights.straight <= weights.diagonal;
    let ahead = |came: Move| {
        let along = |next: &Move| came.delta().0 * next.delta().0 + came.delta().1 * next.delta().1;
        let is_worth =
            |next: &Move| *next != came.opposite() && !(has_shortcuts && along(next) < 0);
        MoveSet::from_iter(DIRECTIONS.into_iter().filter(is_worth)).directions()
    };
    DIRECTIONS.map(ahead)
}

/// `bound` is given a cell's place and the cell.
#[inline(always)]
fn explore(
    maze: &Maze,
    with_route: bool,
    mut bound: impl FnMut(usize, Cell) -> u64,
    Arrays { labels, queue, .. }: &mut Arrays,
    meter: &mut Meter,
) -> Result<Option<Found>, SolveError> {
    let map = maze.map();
    let (cells, (least_price, dearest_price)) = (map.cell_count(), map.travel_prices());
    // Without preparation, too little memory hands the trip to another engine. That must not depend
    // on what earlier searches left.
    let is_prepared = map.prepared().is_some();
    meter.reserve(if is_prepared {
        labels.lacking(cells)
    } else {
        cells * (1 + size_of::<u64>())
    })?;
    let (labels, top) = labels.begin(cells, cells as u64 * dearest_price);
    let (open_moves, offsets) = (map.open_moves(), map.grid().offsets());
    let (columns, rows_in) = (map.columns(), Divisor::new(map.columns()));
    for group in maze.wall_groups() {
        meter.spend(1 + group.wall_count() / 4)?;
        group.cells().for_each(|cell| labels[map.index(cell)] = top.barred());
    }
    if maze.goals().iter().all(|&goal| labels[map.index(goal)] == top.barred()) {
        return Ok(None);
    }
    let equal_cost = map.terrain().equal_cost();
    let costs = map.costs().filter(|_| equal_cost.is_none()).unwrap_or_default();
    let weights =
        DIRECTIONS.map(|step| u64::from(map.move_weights().of(step) * equal_cost.unwrap_or(1)));
    let (has_portals, onward) = (maze.features().portals, onward_directions(maze));
    let deltas = DIRECTIONS.map(Move::delta);
    let mut portals = Portals::default();
    meter.reserve(map.fixtures().map_or(0, |fixtures| fixtures.portals.len() * 32))?;

    let start = map.index(maze.start()) as u32;
    let rise = 2 * u64::from(map.dearest_common_price());
    queue.reset(bound(start as usize, maze.start()), rise, least_price == 0);
    queue.push(queue.key(), start);
    labels[start as usize] = top.label(0);
    let mut expanded = 0;
    let (place, cost) = loop {
        let Some(place) = queue.pop() else { return Ok(None) };
        let label = labels[place as usize];
        if label & CLOSED != 0 {
            continue;
        }
        labels[place as usize] = label | CLOSED;
        let row = rows_in.divide(place);
        let cell = Cell::new(row, place - row * columns);
        if top.cost(label) == queue.key() && maze.is_goal(cell) {
            break (place, queue.key());
        }
        expanded += 1;
        if expanded % ROUND == 0 {
            meter.spend(ROUND * WORK_PER_CELL)?;
            queue.charge(meter)?;
        }
        let worth = if place == start { u8::MAX } else { onward[(label & DIRECTION) as usize] };
        let mut directions = open_moves[place as usize] & worth;
        while directions != 0 {
            let direction = directions.trailing_zeros() as usize % 8;
            directions &= directions - 1;
            let entered = place.wrapping_add(offsets[direction]);
            let cost = costs.get(entered as usize).map_or(1, |&cost| cost as u64);
            let offer = dearer(label, weights[direction] * cost);
            let (down, right) = deltas[direction];
            let mut to = Cell::new(
                cell.row.wrapping_add_signed(down),
                cell.column.wrapping_add_signed(right),
            );
            let (mut next, mut notes) = (entered, direction as u64);
            if has_portals && let Some(far_end) = map.portal(to) {
                (to, next, notes) = (far_end, map.index(far_end) as u32, notes | BY_PORTAL);
                if labels[entered as usize] == top.barred() || offer <= labels[next as usize] {
                    continue;
                }
                portals.insert(next, entered);
            }
            if offer > labels[next as usize] {
                labels[next as usize] = offer | notes;
                queue.push(top.cost(offer) + bound(next as usize, to), next);
            }
        }
    };

    let mut moves = Vec::new();
    for step in moves_back(labels, &portals, offsets, [start, place]).take_while(|_| with_route) {
        meter.make_room(&mut moves, 1)?;
        moves.push(step);
    }
    moves.reverse();
    Ok(Some(Found { cost, moves }))
}
