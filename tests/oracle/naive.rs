//! Textbook Dijkstra with a distance table, over a world that is simulated one tick at a time.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use mazeway::{CornerRule, CostRule, Edge, Move, TurnOrder};

use super::{Group, Spec, Special, Spot};

pub(super) fn delta(step: Move) -> Spot {
    let name = format!("{step:?}");
    let along = |back, forth| i64::from(name.contains(forth)) - i64::from(name.contains(back));
    (along("Up", "Down"), along("Left", "Right"))
}

/// All that decides one tick's rules: its place in each cycle, and how far each group has drifted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct World {
    pub phase: usize,
    /// `None` for a group that is too far away ever to return.
    groups: Vec<Option<GroupState>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupState {
    shift: Spot,
    drift: usize,
    solid: usize,
    /// The ticks until it begins, and until it ends.
    to_begin: u32,
    to_end: Option<u32>,
}

impl Group {
    fn drift(&self, state: GroupState) -> Spot {
        self.drift.get(state.drift).map_or((0, 0), |&step| delta(step))
    }

    fn next(&self, state: GroupState) -> Option<GroupState> {
        let to_end = match state.to_end {
            Some(1) => return None,
            to_end => to_end.map(|ticks| ticks - 1),
        };
        if state.to_begin > 0 {
            return Some(GroupState { to_begin: state.to_begin - 1, to_end, ..state });
        }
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
                drift: if self.drift_once {
                    self.drift.len().min(state.drift + 1)
                } else {
                    (state.drift + 1) % self.drift.len().max(1)
                },
                to_begin: 0,
                to_end,
                solid: (state.solid + 1) % self.solid.len().max(1),
            },
        )
    }

    fn covered(&self, state: GroupState) -> HashSet<Spot> {
        let (top, left) = (i64::from(self.area.top), i64::from(self.area.left));
        let (rows, columns) = (i64::from(self.area.rows), i64::from(self.area.columns));
        let solid = self.solid.get(state.solid).copied().unwrap_or(true) && state.to_begin == 0;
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
pub(super) struct Frame {
    pub world: World,
    /// Each group's drift, and the cells that it covers.
    pub walls: Vec<(Spot, HashSet<Spot>)>,
    next: Option<usize>,
}

/// The distinct worlds from the start tick on, found as they are needed.
pub(super) struct Film<'a> {
    spec: &'a Spec,
    pub frames: Vec<Frame>,
    known: HashMap<World, usize>,
    cycle: Vec<Vec<Spot>>,
}

impl<'a> Film<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let cycle =
            spec.cycle.iter().map(|moves| moves.iter().copied().map(delta).collect()).collect();
        let mut film = Self { spec, frames: Vec::new(), known: HashMap::new(), cycle };
        let fresh = |group: &Group| {
            Some(GroupState {
                shift: (0, 0),
                drift: 0,
                solid: 0,
                to_begin: group.from_tick,
                to_end: group.until_tick,
            })
        };
        let mut world = World { phase: 0, groups: spec.groups.iter().map(fresh).collect() };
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

    pub fn next(&mut self, frame: usize) -> usize {
        let known = self.frames[frame].next;
        let next = known.unwrap_or_else(|| self.frame_of(self.after(&self.frames[frame].world)));
        *self.frames[frame].next.insert(next)
    }

    pub fn is_covered(&self, frame: usize, spot: Spot) -> bool {
        self.frames[frame].walls.iter().any(|(_, cells)| cells.contains(&spot))
    }

    fn is_start_free(&self) -> bool {
        self.spec.cost(self.spec.start).is_some() && !self.is_covered(0, self.spec.start)
    }

    fn first_walker(&self) -> Walker {
        let spec = self.spec;
        let keys = spec.keys_held.iter().chain(&spec.special(spec.start).gives).copied().collect();
        Walker { frame: 0, spot: spec.start, keys }
    }

    /// Whether a route ends here. For a goal that must be held, it watches every frame to come.
    fn has_arrived(&mut self, walker: &Walker) -> bool {
        if !self.spec.goals.contains(&walker.spot) {
            return false;
        }
        let (mut frame, mut seen) = (walker.frame, HashSet::new());
        while self.spec.hold_goal && seen.insert(frame) {
            if self.is_covered(frame, walker.spot) {
                return false;
            }
            frame = self.next(frame);
        }
        true
    }

    /// The walker after a legal move, and what it paid.
    fn walk(&mut self, walker: &Walker, step: Spot) -> Option<(Walker, u64)> {
        let (spec, &Walker { frame, spot: from, .. }) = (self.spec, walker);
        let (next, to) = (self.next(frame), (from.0 + step.0, from.1 + step.1));
        let cost = spec.cost(to)?
            + if spec.cost_rule == CostRule::BothCells { spec.cost(from)? } else { 0 };
        let exits = &spec.special(from).exits;
        let sides = [(from.0, to.1), (to.0, from.1)].into_iter();
        let walls_beside =
            sides.filter(|&side| step.0 != 0 && step.1 != 0 && spec.cost(side).is_none()).count();
        let head_on = |(drift, cells): &(Spot, HashSet<Spot>)| {
            step != (0, 0) && *drift == (-step.0, -step.1) && cells.contains(&to)
        };
        let end = spec.special(to).far_end.filter(|_| step != (0, 0)).unwrap_or(to);
        let is_shut = |spot| {
            self.is_covered(next, spot)
                || !spec.special(spot).needs.iter().all(|key| walker.keys.contains(key))
        };
        let blocked = is_shut(to)
            || spec.cost(end).is_none()
            || is_shut(end)
            || (spec.corner_rule == CornerRule::AvoidFixedWalls && walls_beside > 0)
            || (spec.corner_rule == CornerRule::NoSqueeze && walls_beside > 1)
            || (spec.turn_order == TurnOrder::WalkerFirst && self.is_covered(frame, to))
            || (spec.turn_order == TurnOrder::Simultaneous
                && self.frames[frame].walls.iter().any(head_on));
        let allowed = self.cycle[self.frames[frame].world.phase].contains(&step)
            && (exits.is_empty() || exits.iter().any(|&exit| delta(exit) == step));
        let weight = spec.weights[[2, 0, 1][(step.0.abs() + step.1.abs()) as usize]];
        let keys = walker.keys.iter().chain(&spec.special(end).gives).copied().collect();
        (allowed && !blocked)
            .then(|| (Walker { frame: next, spot: end, keys }, cost * u64::from(weight)))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Walker {
    frame: usize,
    spot: Spot,
    keys: BTreeSet<&'static str>,
}

static ORDINARY: Special = Special {
    spot: (0, 0),
    exits: Vec::new(),
    gives: Vec::new(),
    needs: Vec::new(),
    far_end: None,
};

impl Spec {
    pub(super) fn special(&self, spot: Spot) -> &Special {
        self.specials.iter().find(|special| special.spot == spot).unwrap_or(&ORDINARY)
    }

    pub fn cost(&self, (row, column): Spot) -> Option<u64> {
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
        let mut distances = HashMap::from_iter([(film.first_walker(), 0)]);
        let mut heap = BinaryHeap::from([Reverse((0, film.first_walker()))]);
        while let Some(Reverse((distance, walker))) = heap.pop() {
            if film.has_arrived(&walker) {
                return Some(distance);
            }
            for step in film.cycle[film.frames[walker.frame].world.phase].clone() {
                if let Some((next, cost)) = film.walk(&walker, step) {
                    let known = distances.entry(next.clone()).or_insert(u64::MAX);
                    if distance + cost < *known {
                        *known = distance + cost;
                        heap.push(Reverse((*known, next)));
                    }
                }
            }
        }
        None
    }

    /// What `moves` cost and whether they end on a goal; or else the first illegal move's index,
    /// which is `None` from a blocked start.
    pub fn naive_replay(&self, moves: &[Move]) -> Result<(u64, bool), Option<usize>> {
        self.naive_walk(moves).map(|(total, has_arrived, _)| (total, has_arrived))
    }

    /// The same, and the cells on which the walker stands.
    pub fn naive_walk(&self, moves: &[Move]) -> Result<(u64, bool, Vec<Spot>), Option<usize>> {
        let mut film = Film::new(self);
        if !film.is_start_free() {
            return Err(None);
        }
        let (mut walker, mut total, mut spots) = (film.first_walker(), 0, vec![self.start]);
        for (index, &step) in moves.iter().enumerate() {
            let walked = film.walk(&walker, delta(step)).filter(|_| !film.has_arrived(&walker));
            let (next, cost) = walked.ok_or(Some(index))?;
            spots.push(next.spot);
            (walker, total) = (next, total + cost);
        }
        Ok((total, film.has_arrived(&walker), spots))
    }
}
