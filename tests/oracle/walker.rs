//! Walkers with a state, in a seeded maze: their rules a second time, and textbook Dijkstra over them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use fastrand::Rng;
use mazeway::{
    Action, Body, CornerRule, CostRule, MazeBuilder, Move, MoveSet, Need, Tile, TurnOrder,
    Variable, Walker,
};

use super::naive::{Film, delta};
use super::random::{any_move, pick};
use super::{Spec, Spot};

const NAMES: [&str; 3] = ["a", "b", "blocked"];
const KINDS: [&str; 3] = ["plain", "ice", "water"];

/// The least, the most, and the only values allowed.
type NeedSpec = (Option<u32>, Option<u32>, Vec<u32>);

/// Each variable goes by its index in [`NAMES`].
#[derive(Debug, Clone, Default)]
struct Effects {
    needs: BTreeMap<usize, NeedSpec>,
    sets: BTreeMap<usize, u32>,
    adds: BTreeMap<usize, i32>,
}

#[derive(Debug, Clone)]
struct Act {
    moves: Vec<Move>,
    turns: Vec<i32>,
    ahead: i64,
    aside: i64,
    effects: Effects,
    on: Vec<&'static str>,
    onto: Vec<&'static str>,
    weight: u32,
    extra: u32,
    body: Option<Body>,
}

const USUAL: Act = Act {
    moves: Vec::new(),
    turns: Vec::new(),
    ahead: 1,
    aside: 0,
    effects: Effects { needs: BTreeMap::new(), sets: BTreeMap::new(), adds: BTreeMap::new() },
    on: Vec::new(),
    onto: Vec::new(),
    weight: 1,
    extra: 0,
    body: None,
};

#[derive(Debug, Clone)]
pub struct WalkerSpec {
    pub spec: Spec,
    /// The max, the start, and whether it wraps.
    variables: Vec<(u32, u32, bool)>,
    actions: Vec<Act>,
    body: Body,
    tiles: BTreeMap<Spot, (&'static str, Effects)>,
    start_heading: Option<Move>,
    goal_headings: Vec<Move>,
    goal_keys: Vec<&'static str>,
    goal: Effects,
}

fn some<T>(rng: &mut Rng, one_in: u8, most: usize, mut item: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..if rng.u8(..one_in) == 0 { rng.usize(1..=most) } else { 0 }).map(|_| item(rng)).collect()
}

fn any_body(rng: &mut Rng) -> Body {
    let [up, down, left, right] = [(); 4].map(|()| u32::from(rng.u8(..3) == 0));
    Body { up, down, left, right }
}

fn any_heading(rng: &mut Rng) -> Move {
    std::iter::repeat_with(|| any_move(rng)).find(|&step| step != Move::Stay).unwrap()
}

impl WalkerSpec {
    /// A walker in `spec`. Some have only a body, or only keys to fetch.
    pub fn new(mut spec: Spec, rng: &mut Rng) -> Self {
        spec.costs.iter_mut().for_each(|cost| *cost = (*cost).min(5000));
        let sort = rng.u8(..8);
        let mut new = Self {
            variables: Vec::new(),
            actions: Vec::new(),
            body: if sort == 0 || (sort > 1 && rng.u8(..4) == 0) {
                any_body(rng)
            } else {
                Body::default()
            },
            tiles: BTreeMap::new(),
            start_heading: rng.bool().then(|| any_heading(rng)),
            goal_headings: Vec::new(),
            goal_keys: some(rng, if sort == 1 { 1 } else { 12 }, 2, |rng| {
                pick(rng, &["red", "green", "blue"])
            }),
            goal: Effects::default(),
            spec,
        };
        if sort > 1 {
            new.add_state(rng);
        }
        new
    }

    /// Makes it one of the kinds that people ask for: with a budget, with counted runs, or with a price
    /// for turning.
    pub fn make_typical(&mut self, kind: u64, rng: &mut Rng) {
        let adds = |amount| Effects { adds: [(0, amount)].into(), ..Effects::default() };
        let turning =
            |turns: &[i32], effects, extra| Act { turns: turns.to_vec(), effects, extra, ..USUAL };
        let max = rng.u32(2..9);
        (self.tiles, self.goal, self.goal_keys) = Default::default();
        self.goal_headings = some(rng, 8, 4, any_heading);
        self.variables = vec![(max, 0, false)];
        self.actions = match kind % 3 {
            0 => {
                let sign = pick(rng, &[-1, 1]);
                self.variables[0].1 = if sign < 0 { max } else { 0 };
                for _ in 0..rng.i64(0..self.spec.rows * self.spec.columns) {
                    let spot = (rng.i64(0..self.spec.rows), rng.i64(0..self.spec.columns));
                    let charger = Effects { sets: [(0, max / 2)].into(), ..Effects::default() };
                    let effects =
                        if rng.u8(..200) == 0 { charger } else { adds(sign * rng.i32(1..3)) };
                    self.tiles.insert(spot, ("plain", effects));
                }
                let (ahead, aside) = (rng.i64(1..4), rng.i64(0..2));
                let leap = Act { ahead, aside, effects: adds(sign * rng.i32(1..4)), ..USUAL };
                vec![Act { extra: pick(rng, &[0, 3, 40]), ..USUAL }, leap]
            }
            1 => {
                self.goal.needs.insert(0, (Some(rng.u32(..3)), None, Vec::new()));
                let anew = Effects { sets: [(0, 1)].into(), ..self.goal.clone() };
                vec![turning(&[0], adds(1), 0), turning(&[90, -90], anew, 0)]
            }
            _ => {
                self.variables.clear();
                self.spec.cycle[0].retain(|&step| step != Move::Stay);
                // A turn is worth about a short detour.
                let cost = self.spec.costs.iter().copied().max().unwrap_or(1).max(1) as u32;
                let extra = rng.u32(1..7) * cost * self.spec.weights[0].clamp(1, 1000);
                let turns: [(&[i32], u32); 3] = [
                    (&[0], 0),
                    (&[45, -45, 90, -90], extra),
                    (&[135, -135, 180], extra + rng.u32(..2)),
                ];
                turns.map(|(turns, extra)| turning(turns, Effects::default(), extra)).into()
            }
        };
    }

    fn add_state(&mut self, rng: &mut Rng) {
        self.variables = (0..rng.usize(..3))
            .map(|_| rng.u32(..5))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|max| (max, rng.u32(..=max), rng.u8(..3) == 0))
            .collect();
        for _ in 0..pick(rng, &[0, 1, 2, 3, 4]) {
            let action = Act {
                moves: some(rng, 4, 5, any_move),
                turns: some(rng, 3, 4, |rng| 45 * rng.i32(-9..9)),
                ahead: pick(rng, &[1, 1, 1, 1, 1, 0, -1, 2]),
                aside: pick(rng, &[0, 0, 0, 0, 0, 0, 1, -1]),
                effects: self.any_effects(true, rng),
                on: some(rng, 8, 2, |rng| pick(rng, &KINDS)),
                onto: some(rng, 8, 2, |rng| pick(rng, &KINDS)),
                weight: pick(rng, &[1, 1, 1, 0, 2]),
                extra: pick(rng, &[0, 0, 1, 5]),
                body: (rng.u8(..10) == 0).then(|| any_body(rng)),
            };
            self.actions.push(action);
        }
        for _ in 0..rng.usize(..8) {
            let spot = (rng.i64(0..self.spec.rows), rng.i64(0..self.spec.columns));
            self.tiles.insert(spot, (pick(rng, &KINDS), self.any_effects(false, rng)));
        }
        self.goal_headings = some(rng, 5, 4, any_heading);
        self.goal.needs = self.any_effects(true, rng).needs;
    }

    fn any_effects(&self, with_blocked: bool, rng: &mut Rng) -> Effects {
        let mut effects = Effects::default();
        for (number, &(max, ..)) in self.variables.iter().enumerate() {
            match rng.u8(..12) {
                0 => _ = effects.needs.insert(number, (Some(rng.u32(..=max)), None, Vec::new())),
                1 => {
                    _ = effects.needs.insert(
                        number,
                        (None, Some(rng.u32(..=max)), some(rng, 2, 3, |rng| rng.u32(..=max))),
                    )
                }
                2 => _ = effects.sets.insert(number, rng.u32(..=max)),
                3..6 => _ = effects.adds.insert(number, pick(rng, &[-1, -1, -1, 1, 2])),
                _ => {}
            }
        }
        if with_blocked && rng.u8(..10) == 0 {
            effects.needs.insert(2, (None, None, vec![rng.u32(..2)]));
        }
        effects
    }

    pub fn is_body_alone(&self) -> bool {
        self.actions.is_empty()
            && self.variables.is_empty()
            && self.goal_headings.is_empty()
            && self.goal_keys.is_empty()
            && self.goal.needs.is_empty()
    }

    fn action_count(&self) -> usize {
        self.actions.len().max(1)
    }

    pub fn builder(&self) -> MazeBuilder {
        let need = |(min, max, any_of): &(Option<u32>, Option<u32>, Vec<u32>)| {
            let need = min
                .iter()
                .fold(Need::new().any_of(any_of.clone()), |need, &min| need.at_least(min));
            max.iter().fold(need, |need, &max| need.at_most(max))
        };
        macro_rules! with_effects {
            ($owner:expr, $effects:expr) => {{
                let owner = $effects
                    .needs
                    .iter()
                    .fold($owner, |owner, (&name, each)| owner.needs(NAMES[name], need(each)));
                let owner = $effects
                    .sets
                    .iter()
                    .fold(owner, |owner, (&name, &value)| owner.sets(NAMES[name], value));
                $effects
                    .adds
                    .iter()
                    .fold(owner, |owner, (&name, &amount)| owner.adds(NAMES[name], amount))
            }};
        }
        let mut walker = Walker::new().body(self.body);
        for (name, &(max, start, wraps)) in NAMES.into_iter().zip(&self.variables) {
            walker = walker.variable(name, Variable::new(max).start(start).wraps(wraps));
        }
        for act in &self.actions {
            let action = Action::new()
                .moves(act.moves.iter().copied().collect())
                .turns(act.turns.clone())
                .ahead(act.ahead as i32)
                .aside(act.aside as i32)
                .on_kinds(act.on.clone())
                .onto_kinds(act.onto.clone())
                .weight(act.weight)
                .extra_cost(act.extra);
            walker = walker.action(with_effects!(
                act.body.into_iter().fold(action, Action::body),
                act.effects
            ));
        }
        let mut builder = self.spec.builder().walker(walker).goal_keys(self.goal_keys.clone());
        builder = builder.goal_headings(self.goal_headings.iter().copied().collect::<MoveSet>());
        for (&(row, column), (kind, effects)) in &self.tiles {
            builder = builder.tile(with_effects!(
                Tile::new().cells([(row as u32, column as u32)]).kind(*kind),
                effects
            ));
        }
        builder =
            self.goal.needs.iter().fold(builder, |builder, (&name, each)| {
                builder.goal_needs(NAMES[name], need(each))
            });
        self.start_heading.into_iter().fold(builder, MazeBuilder::start_heading)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    frame: usize,
    spot: Spot,
    keys: BTreeSet<&'static str>,
    heading: Option<Spot>,
    values: Vec<u32>,
    /// The last direction that was no stay. Unlike the heading, there is none at the start.
    last: Option<Spot>,
}

fn degrees((down, right): Spot) -> i32 {
    (right as f64).atan2(-down as f64).to_degrees().round() as i32
}

fn spots(body: Body, (row, column): Spot) -> Vec<Spot> {
    let [up, down, left, right] = [body.up, body.down, body.left, body.right].map(i64::from);
    (row - up..=row + down)
        .flat_map(|row| (column - left..=column + right).map(move |column| (row, column)))
        .collect()
}

fn hold(effects: &Effects, values: &[u32], blocked: bool) -> bool {
    effects.needs.iter().all(|(&name, (min, max, any_of))| {
        let value = if name == 2 { blocked.into() } else { values[name] };
        (min.unwrap_or(0)..=max.unwrap_or(u32::MAX)).contains(&value)
            && (any_of.is_empty() || any_of.contains(&value))
    })
}

impl WalkerSpec {
    fn changed(&self, effects: Option<&Effects>, mut values: Vec<u32>) -> Option<Vec<u32>> {
        effects
            .iter()
            .flat_map(|effects| &effects.sets)
            .for_each(|(&name, &value)| values[name] = value);
        for (&name, &amount) in effects.iter().flat_map(|effects| &effects.adds) {
            let ((max, _, wraps), sum) = (self.variables[name], values[name] as i32 + amount);
            values[name] = if wraps {
                sum.rem_euclid(max as i32 + 1) as u32
            } else {
                u32::try_from(sum).ok().filter(|&sum| sum <= max)?
            };
        }
        Some(values)
    }

    fn is_clear(&self, body: Body, spot: Spot) -> bool {
        spots(body, spot).into_iter().all(|spot| self.spec.cost(spot).is_some())
    }

    fn fits(&self, body: Body, spot: Spot, keys: &BTreeSet<&str>, values: &[u32]) -> bool {
        let lets_in = |spot| {
            self.spec.special(spot).needs.iter().all(|key| keys.contains(key))
                && self.tiles.get(&spot).is_none_or(|tile| hold(&tile.1, values, false))
        };
        self.is_clear(body, spot) && spots(body, spot).into_iter().all(lets_in)
    }

    fn is_blocked(&self, at: &Standing) -> bool {
        at.heading.is_none_or(|step| {
            !self.fits(self.body, (at.spot.0 + step.0, at.spot.1 + step.1), &at.keys, &at.values)
        })
    }

    fn first(&self, film: &Film) -> Option<Standing> {
        let spec = &self.spec;
        let is_free = self.is_clear(self.body, spec.start)
            && !spots(self.body, spec.start).into_iter().any(|spot| film.is_covered(0, spot));
        is_free.then(|| Standing {
            frame: 0,
            spot: spec.start,
            keys: spec.keys_held.iter().chain(&spec.special(spec.start).gives).copied().collect(),
            heading: self.start_heading.map(delta),
            values: self.variables.iter().map(|variable| variable.1).collect(),
            last: None,
        })
    }

    fn has_arrived(&self, film: &mut Film, at: &Standing) -> bool {
        let is_facing = |heading| {
            self.goal_headings.is_empty()
                || self.goal_headings.iter().any(|&each| delta(each) == heading)
        };
        let mut has_arrived = self.spec.goals.contains(&at.spot)
            && at.heading.is_none_or(is_facing)
            && self.goal_keys.iter().all(|key| at.keys.contains(key))
            && hold(&self.goal, &at.values, self.is_blocked(at));
        let (mut frame, mut seen) = (at.frame, BTreeSet::new());
        while has_arrived && self.spec.hold_goal && seen.insert(frame) {
            has_arrived =
                !spots(self.body, at.spot).into_iter().any(|spot| film.is_covered(frame, spot));
            frame = film.next(frame);
        }
        has_arrived
    }

    fn act(
        &self,
        film: &mut Film,
        at: &Standing,
        action: usize,
        direction: Move,
    ) -> Option<(Standing, u64)> {
        let (spec, usual, next) = (&self.spec, USUAL, film.next(at.frame));
        let (act, way, frame) =
            (self.actions.get(action).unwrap_or(&usual), delta(direction), &film.frames[at.frame]);
        let shift = (act.ahead * way.0 + act.aside * way.1, act.ahead * way.1 - act.aside * way.0);
        let is_jump = shift.0.abs() > 1 || shift.1.abs() > 1;
        let (step, to, body) = (
            if is_jump { way } else { shift },
            (at.spot.0 + shift.0, at.spot.1 + shift.1),
            act.body.unwrap_or(self.body),
        );
        let is_kind = |kinds: &[&str], spot| {
            kinds.is_empty()
                || kinds.contains(&self.tiles.get(&spot).map_or("plain", |tile| tile.0))
        };
        let may_turn = |heading| {
            let angle = if way == (0, 0) { 0 } else { degrees(way) - degrees(heading) };
            act.turns.is_empty() || act.turns.iter().any(|turn| (turn - angle) % 360 == 0)
        };
        let exits = &spec.special(at.spot).exits;
        let may_begin =
            if act.moves.is_empty() { &spec.cycle[frame.world.phase] } else { &act.moves }
                .contains(&direction)
                && hold(&act.effects, &at.values, self.is_blocked(at))
                && is_kind(&act.on, at.spot)
                && at.heading.is_none_or(may_turn)
                && (exits.is_empty() || exits.iter().any(|&exit| delta(exit) == step));
        let mut values =
            self.changed(Some(&act.effects), at.values.clone()).filter(|_| may_begin)?;
        let meets_wall = |spot| {
            let is_head_on = |(drift, cells): &(Spot, _)| {
                step != (0, 0)
                    && *drift == (-step.0, -step.1)
                    && foldhash::HashSet::contains(cells, &spot)
            };
            film.is_covered(next, spot)
                || (spec.turn_order == TurnOrder::WalkerFirst && film.is_covered(at.frame, spot))
                || (spec.turn_order == TurnOrder::Simultaneous
                    && !is_jump
                    && frame.walls.iter().any(is_head_on))
        };
        let is_diagonal = step.0 != 0 && step.1 != 0;
        let sides = [(at.spot.0, to.1), (to.0, at.spot.1)].into_iter();
        let shut_sides =
            sides.filter(|&side| is_diagonal && !is_jump && !self.is_clear(body, side)).count();
        let may_land = is_kind(&act.onto, to)
            && self.fits(body, to, &at.keys, &values)
            && !spots(body, to).into_iter().any(meets_wall)
            && !(spec.corner_rule == CornerRule::AvoidFixedWalls && shut_sides > 0)
            && !(spec.corner_rule == CornerRule::NoSqueeze && shut_sides > 1);
        let cost = spec.cost(to).filter(|_| may_land)?
            + if spec.cost_rule == CostRule::BothCells { spec.cost(at.spot)? } else { 0 };
        let weight = spec.weights[if step == (0, 0) { 2 } else { usize::from(is_diagonal) }];
        let mut spot = to;
        if step != (0, 0) {
            values = self.changed(self.tiles.get(&to).map(|tile| &tile.1), values)?;
            if let Some(far_end) = spec.special(to).far_end.filter(|&far_end| far_end != to) {
                let is_free = self.fits(body, far_end, &at.keys, &values)
                    && !spots(body, far_end).into_iter().any(|spot| film.is_covered(next, spot));
                (spot, values) = (
                    far_end,
                    self.changed(self.tiles.get(&far_end).map(|tile| &tile.1), values)
                        .filter(|_| is_free)?,
                );
            }
        }
        let (keys, way) = (
            at.keys.iter().chain(&spec.special(spot).gives).copied().collect(),
            Some(way).filter(|&way| way != (0, 0)),
        );
        let after = Standing {
            frame: next,
            spot,
            keys,
            heading: way.or(at.heading),
            values,
            last: way.or(at.last),
        };
        Some((after, u64::from(act.extra) + u64::from(act.weight) * u64::from(weight) * cost))
    }

    /// The least cost, and the fewest turns at that cost.
    pub fn naive_best(&self) -> Option<(u64, u64)> {
        let mut film = Film::new(&self.spec);
        let (mut heap, mut done) =
            (BinaryHeap::from([Reverse((0, 0, self.first(&film)?))]), BTreeSet::new());
        while let Some(Reverse((cost, turns, at))) = heap.pop() {
            if !done.insert(at.clone()) {
                continue;
            } else if self.has_arrived(&mut film, &at) {
                return Some((cost, turns));
            }
            for (action, direction) in (0..self.action_count())
                .flat_map(|action| MoveSet::ALL_NINE.iter().map(move |step| (action, step)))
            {
                if let Some((next, price)) = self
                    .act(&mut film, &at, action, direction)
                    .filter(|next| !done.contains(&next.0))
                {
                    heap.push(Reverse((
                        cost + price,
                        turns + u64::from(at.last.is_some() && at.last != next.last),
                        next,
                    )));
                }
            }
        }
        None
    }

    /// As [`Spec::naive_walk`] does.
    pub fn naive_walk(
        &self,
        moves: &[Move],
        actions: &[u32],
    ) -> Result<(u64, bool, Vec<Spot>), Option<usize>> {
        let mut film = Film::new(&self.spec);
        let (mut at, mut total, mut spots) =
            (self.first(&film).ok_or(None)?, 0, vec![self.spec.start]);
        for (index, &direction) in moves.iter().enumerate() {
            let made = self.act(
                &mut film,
                &at,
                actions.get(index).map_or(0, |&action| action as usize),
                direction,
            );
            let (next, price) =
                made.filter(|_| !self.has_arrived(&mut film, &at)).ok_or(Some(index))?;
            spots.push(next.spot);
            (at, total) = (next, total + price);
        }
        Ok((total, self.has_arrived(&mut film, &at), spots))
    }
}
