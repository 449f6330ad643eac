//! Textbook Dijkstra with a distance table, over a world that is simulated one tick at a time.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use mazeway::{CornerRule, Edge, Move, TurnOrder};

use super::{Group, Spec, Spot};

fn delta(step: Move) -> Spot {
    let name = format!("{step:?}");
    let along = |back, forth| i64::from(name.contains(forth)) - i64::from(name.contains(back));
    (along("Up", "Down"), along("Left", "Right"))
}

/// All that decides one tick's rules: its place in each cycle, and how far each group has drifted.
#[derive(Clone, PartialEq, Eq, Hash)]
struct World {
    phase: usize,
    /// `None` for a group that is too far away ever to return.
    groups: Vec<Option<GroupState>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupState {
    shift: Spot,
    drift: usize,
    solid: usize,
}

impl Group {
    fn drift(&self, state: GroupState) -> Spot {
        self.drift.get(state.drift).map_or((0, 0), |&step| delta(step))
    }

    fn next(&self, state: GroupState) -> Option<GroupState> {
        let (rows, columns) = (i64::from(self.area.rows), i64::from(self.area.columns));
        let drift = self.drift(state);
        let mut shift = (state.shift.0 + drift.0, state.shift.1 + drift.1);
        if self.edge == Edge::Wrap {
            shift = (shift.0.rem_euclid(rows), shift.1.rem_euclid(columns));
        }
        let margin = 2 * self.drift.len() as i64;
        (shift.0.abs() <= rows + margin && shift.1.abs() <= columns + margin).then_some(
            GroupState {
                shift,
                drift: (state.drift + 1) % self.drift.len().max(1),
                solid: (state.solid + 1) % self.solid.len().max(1),
            },
        )
    }

    fn covered(&self, state: GroupState) -> HashSet<Spot> {
        let (top, left) = (i64::from(self.area.top), i64::from(self.area.left));
        let (rows, columns) = (i64::from(self.area.rows), i64::from(self.area.columns));
        let solid = self.solid.get(state.solid).copied().unwrap_or(true);
        let moved = self.cells.iter().filter(|_| solid).filter_map(|cell| {
            let (mut row, mut column) =
                (cell.0 - top + state.shift.0, cell.1 - left + state.shift.1);
            if self.edge == Edge::Wrap {
                (row, column) = (row % rows, column % columns);
            }
            ((0..rows).contains(&row) && (0..columns).contains(&column))
                .then_some((top + row, left + column))
        });
        moved.collect()
    }
}

/// One tick's rules.
struct Frame {
    world: World,
    /// Each group's drift, and the cells that it covers.
    walls: Vec<(Spot, HashSet<Spot>)>,
    next: Option<usize>,
}

/// The distinct worlds from the start tick on, found as they are needed.
struct Film<'a> {
    spec: &'a Spec,
    frames: Vec<Frame>,
    known: HashMap<World, usize>,
    cycle: Vec<Vec<Spot>>,
}

impl<'a> Film<'a> {
    fn new(spec: &'a Spec) -> Self {
        let cycle =
            spec.cycle.iter().map(|moves| moves.iter().copied().map(delta).collect()).collect();
        let mut film = Self { spec, frames: Vec::new(), known: HashMap::new(), cycle };
        let fresh = GroupState { shift: (0, 0), drift: 0, solid: 0 };
        let mut world = World { phase: 0, groups: vec![Some(fresh); spec.groups.len()] };
        for _ in 0..spec.start_tick {
            world = film.after(&world);
        }
        film.frame_of(world);
        film
    }

    fn after(&self, world: &World) -> World {
        let groups = self.spec.groups.iter().zip(&world.groups);
        World {
            phase: (world.phase + 1) % self.cycle.len(),
            groups: groups.map(|(group, state)| group.next((*state)?)).collect(),
        }
    }

    fn frame_of(&mut self, world: World) -> usize {
        *self.known.entry(world.clone()).or_insert_with(|| {
            let groups = self.spec.groups.iter().zip(&world.groups);
            let walls = groups
                .filter_map(|(group, &state)| Some((group.drift(state?), group.covered(state?))));
            self.frames.push(Frame { walls: walls.collect(), world, next: None });
            self.frames.len() - 1
        })
    }

    fn next(&mut self, frame: usize) -> usize {
        let known = self.frames[frame].next;
        let next = known.unwrap_or_else(|| self.frame_of(self.after(&self.frames[frame].world)));
        *self.frames[frame].next.insert(next)
    }

    fn is_covered(&self, frame: usize, spot: Spot) -> bool {
        self.frames[frame].walls.iter().any(|(_, cells)| cells.contains(&spot))
    }

    fn is_start_free(&self) -> bool {
        self.spec.cost(self.spec.start).is_some() && !self.is_covered(0, self.spec.start)
    }

    /// Where a legal move ends, in which frame, and at what cost.
    fn walk(&mut self, frame: usize, from: Spot, step: Spot) -> Option<(Spot, usize, u64)> {
        let (spec, next) = (self.spec, self.next(frame));
        let to = (from.0 + step.0, from.1 + step.1);
        let cost = spec.cost(to)?;
        if step.0 != 0 && step.1 != 0 && spec.corner_rule == CornerRule::AvoidFixedWalls {
            spec.cost((from.0, to.1))?;
            spec.cost((to.0, from.1))?;
        }
        let head_on = |(drift, cells): &(Spot, HashSet<Spot>)| {
            step != (0, 0) && *drift == (-step.0, -step.1) && cells.contains(&to)
        };
        let blocked = self.is_covered(next, to)
            || (spec.turn_order == TurnOrder::WalkerFirst && self.is_covered(frame, to))
            || (spec.turn_order == TurnOrder::Simultaneous
                && self.frames[frame].walls.iter().any(head_on));
        let allowed = self.cycle[self.frames[frame].world.phase].contains(&step);
        (allowed && !blocked).then_some((to, next, cost))
    }
}

impl Spec {
    fn cost(&self, (row, column): Spot) -> Option<u64> {
        if !(0..self.rows).contains(&row) || !(0..self.columns).contains(&column) {
            return None;
        }
        self.costs
            .get((row * self.columns + column) as usize)
            .map_or(Some(1), |&cost| cost.try_into().ok())
    }

    /// The least cost, or `None` where there is no route.
    pub fn naive_cost(&self) -> Option<u64> {
        let mut film = Film::new(self);
        if !film.is_start_free() {
            return None;
        }
        let mut distances = HashMap::from([((self.start, 0), 0)]);
        let mut heap = BinaryHeap::from([Reverse((0, 0, self.start))]);
        while let Some(Reverse((distance, frame, spot))) = heap.pop() {
            if self.goals.contains(&spot) {
                return Some(distance);
            }
            for step in film.cycle[film.frames[frame].world.phase].clone() {
                if let Some((to, next, cost)) = film.walk(frame, spot, step) {
                    let known = distances.entry((to, next)).or_insert(u64::MAX);
                    if distance + cost < *known {
                        *known = distance + cost;
                        heap.push(Reverse((*known, next, to)));
                    }
                }
            }
        }
        None
    }

    /// What `moves` cost and whether they end on a goal; or else the first illegal move's index,
    /// which is `None` from a blocked start.
    pub fn naive_replay(&self, moves: &[Move]) -> Result<(u64, bool), Option<usize>> {
        let mut film = Film::new(self);
        if !film.is_start_free() {
            return Err(None);
        }
        let (mut spot, mut frame, mut total) = (self.start, 0, 0);
        for (index, &step) in moves.iter().enumerate() {
            let walked =
                film.walk(frame, spot, delta(step)).filter(|_| !self.goals.contains(&spot));
            let (to, next, cost) = walked.ok_or(Some(index))?;
            (spot, frame, total) = (to, next, total + cost);
        }
        Ok((total, self.goals.contains(&spot)))
    }
}
