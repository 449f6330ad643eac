//! What Mazeway is compared with: textbook searches on flat arrays, and the `pathfinding` crate.
//! Each kind of maze has its rules compiled in, which Mazeway's do not.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use mazeway::Move;

use mazeway::generators::Draft;

/// A cell, and as much of the tick as matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    row: u16,
    column: u16,
    layer: u16,
}

/// The least cost, and the number of states on the route if one was traced.
pub type Answer = Option<(u64, usize)>;

pub trait World {
    fn draft(&self) -> &Draft;
    fn layers(&self) -> usize;
    fn next_layer(&self, layer: u16) -> u16;
    fn moves(&self, layer: u16) -> &'static [(i32, i32)];
    /// What it costs to end a move, made in `layer`, on a cell of the grid.
    fn cost(&self, row: usize, column: usize, layer: u16) -> Option<u32>;

    /// A lower bound on the moves left, where all cost 1.
    fn distance(&self, state: State) -> u32 {
        let goal = self.draft().goal;
        goal.row.abs_diff(state.row.into()) + goal.column.abs_diff(state.column.into())
    }

    #[inline(always)]
    fn successors(&self, from: State) -> impl Iterator<Item = (State, u32)> {
        let (draft, layer) = (self.draft(), self.next_layer(from.layer));
        self.moves(from.layer).iter().filter_map(move |&(down, right)| {
            let (row, column) =
                ((i32::from(from.row) + down) as u32, (i32::from(from.column) + right) as u32);
            if row >= draft.rows || column >= draft.columns {
                return None;
            }
            let cost = self.cost(row as usize, column as usize, from.layer)?;
            Some((State { row: row as u16, column: column as u16, layer }, cost))
        })
    }

    fn start(&self) -> State {
        State {
            row: self.draft().start.row as u16,
            column: self.draft().start.column as u16,
            layer: 0,
        }
    }

    fn is_goal(&self, state: State) -> bool {
        self.draft().goal == (state.row.into(), state.column.into()).into()
    }

    fn states(&self) -> usize {
        (self.draft().rows * self.draft().columns) as usize * self.layers()
    }

    fn index(&self, state: State) -> usize {
        let (rows, columns) = (self.draft().rows as usize, self.draft().columns as usize);
        (usize::from(state.layer) * rows + usize::from(state.row)) * columns
            + usize::from(state.column)
    }
}

const STRAIGHT: &[(i32, i32)] = &[(-1, 0), (1, 0), (0, -1), (0, 1)];

/// Costs and fixed walls, under the impact cycle or with four moves.
pub struct Weighted<'a, const IMPACT: bool>(pub &'a Draft);

impl<const IMPACT: bool> World for Weighted<'_, IMPACT> {
    fn draft(&self) -> &Draft {
        self.0
    }

    fn layers(&self) -> usize {
        if IMPACT { 3 } else { 1 }
    }

    fn next_layer(&self, layer: u16) -> u16 {
        if IMPACT { (layer + 1) % 3 } else { 0 }
    }

    fn moves(&self, layer: u16) -> &'static [(i32, i32)] {
        match layer {
            0 if IMPACT => &STRAIGHT[..2],
            1 if IMPACT => &STRAIGHT[2..],
            _ => STRAIGHT,
        }
    }

    fn cost(&self, row: usize, column: usize, _layer: u16) -> Option<u32> {
        self.0.costs[row * self.0.columns as usize + column].try_into().ok()
    }
}

pub struct Falling<'a>(pub &'a Draft);

impl World for Falling<'_> {
    fn draft(&self) -> &Draft {
        self.0
    }

    fn layers(&self) -> usize {
        self.0.rows as usize + 1
    }

    fn next_layer(&self, layer: u16) -> u16 {
        (layer + 1).min(self.0.rows as u16)
    }

    fn moves(&self, _layer: u16) -> &'static [(i32, i32)] {
        &[(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
    }

    fn cost(&self, row: usize, column: usize, layer: u16) -> Option<u32> {
        let (walls, tick) = (&self.0.groups[0].1, usize::from(layer));
        let covered = |tick| row >= tick && walls[(row - tick) * self.0.columns as usize + column];
        (!covered(tick) && !covered(tick + 1)).then_some(1)
    }

    fn distance(&self, state: State) -> u32 {
        u32::from(state.row).max(self.0.goal.column - u32::from(state.column))
    }
}

pub struct Blizzard<'a> {
    draft: &'a Draft,
    /// For each tick of the period, how far the next tick's walls have come down and across.
    shifts: Vec<(usize, usize)>,
}

impl<'a> Blizzard<'a> {
    pub fn new(draft: &'a Draft) -> Self {
        assert!(draft.groups.iter().map(|group| group.0).eq([
            Move::Up,
            Move::Down,
            Move::Left,
            Move::Right
        ]));
        let (rows, columns) = (draft.rows as usize, draft.columns as usize);
        let period = (1..).map(|laps| laps * columns).find(|ticks| ticks % rows == 0).unwrap();
        Self { draft, shifts: (1..=period).map(|tick| (tick % rows, tick % columns)).collect() }
    }
}

impl World for Blizzard<'_> {
    fn draft(&self) -> &Draft {
        self.draft
    }

    fn layers(&self) -> usize {
        self.shifts.len()
    }

    fn next_layer(&self, layer: u16) -> u16 {
        if usize::from(layer) + 1 == self.shifts.len() { 0 } else { layer + 1 }
    }

    fn moves(&self, _layer: u16) -> &'static [(i32, i32)] {
        &[(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
    }

    fn cost(&self, row: usize, column: usize, layer: u16) -> Option<u32> {
        let (rows, columns) = (self.draft.rows as usize, self.draft.columns as usize);
        let (down, across) = self.shifts[usize::from(layer)];
        let wrap = |value: usize, size: usize| if value >= size { value - size } else { value };
        let wall = |group: usize, row: usize, column: usize| {
            self.draft.groups[group].1[row * columns + column]
        };
        let covered = wall(0, wrap(row + down, rows), column)
            | wall(1, wrap(row + rows - down, rows), column)
            | wall(2, row, wrap(column + across, columns))
            | wall(3, row, wrap(column + columns - across, columns));
        (!covered).then_some(1)
    }
}

/// The number of states from the start to `goal`.
fn trace(parents: &[u32], start: usize, goal: usize) -> usize {
    let mut route = vec![goal as u32];
    let mut state = goal;
    while state != start {
        route.push(parents[state]);
        state = parents[state] as usize;
    }
    route.reverse();
    std::hint::black_box(route).len()
}

/// Dijkstra on a binary heap of single words.
pub fn heap<const ROUTE: bool>(world: &impl World) -> Answer {
    let pack = |cost: u32, State { row, column, layer }| {
        Reverse(
            u64::from(cost) << 32
                | u64::from(row) << 18
                | u64::from(column) << 4
                | u64::from(layer),
        )
    };
    let mut distances = vec![u32::MAX; world.states()];
    let mut parents = vec![0; if ROUTE { world.states() } else { 0 }];
    let start = world.index(world.start());
    distances[start] = 0;
    let mut heap = BinaryHeap::from([pack(0, world.start())]);
    while let Some(Reverse(entry)) = heap.pop() {
        let (row, column, layer) =
            ((entry >> 18) as u16 & 0x3fff, (entry >> 4) as u16 & 0x3fff, entry as u16 & 15);
        let (cost, state) = ((entry >> 32) as u32, State { row, column, layer });
        let index = world.index(state);
        if cost > distances[index] {
            continue;
        }
        if world.is_goal(state) {
            return Some((cost.into(), if ROUTE { trace(&parents, start, index) } else { 0 }));
        }
        for (next, step) in world.successors(state) {
            let next_index = world.index(next);
            if cost + step < distances[next_index] {
                distances[next_index] = cost + step;
                if ROUTE {
                    parents[next_index] = index as u32;
                }
                heap.push(pack(cost + step, next));
            }
        }
    }
    None
}

/// Breadth-first search, for mazes in which every move costs 1.
pub fn breadth_first<const ROUTE: bool>(world: &impl World) -> Answer {
    let mut visited = vec![false; world.states()];
    let mut parents = vec![0; if ROUTE { world.states() } else { 0 }];
    let start = world.index(world.start());
    visited[start] = true;
    let mut queue = VecDeque::with_capacity(64);
    queue.push_back((world.start(), 0_u32));
    while let Some((state, moves)) = queue.pop_front() {
        for (next, _) in world.successors(state) {
            let index = world.index(next);
            if visited[index] {
                continue;
            }
            visited[index] = true;
            if ROUTE {
                parents[index] = world.index(state) as u32;
            }
            if world.is_goal(next) {
                return Some((
                    u64::from(moves) + 1,
                    if ROUTE { trace(&parents, start, index) } else { 0 },
                ));
            }
            queue.push_back((next, moves + 1));
        }
    }
    None
}

pub fn crate_dijkstra(world: &impl World) -> Answer {
    pathfinding::prelude::dijkstra(
        &world.start(),
        |&state| world.successors(state),
        |&state| world.is_goal(state),
    )
    .map(|(route, cost)| (cost.into(), route.len()))
}

pub fn crate_breadth_first(world: &impl World) -> Answer {
    let successors = |&state: &State| world.successors(state).map(|(next, _)| next);
    pathfinding::prelude::bfs(&world.start(), successors, |&state| world.is_goal(state))
        .map(|route| (route.len() as u64 - 1, route.len()))
}

pub fn crate_a_star(world: &impl World) -> Answer {
    let (successors, distance) =
        (|&state: &State| world.successors(state), |&state: &State| world.distance(state));
    pathfinding::prelude::astar(&world.start(), successors, distance, |&state| world.is_goal(state))
        .map(|(route, cost)| (cost.into(), route.len()))
}
