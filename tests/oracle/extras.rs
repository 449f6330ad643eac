//! The other rules, added to a seeded maze.

use fastrand::Rng;
use mazeway::{Area, CornerRule, CostRule, Edge, Move, MoveSet};

use super::random::{any_move, pick, spot_in};
use super::{Group, Spec, Special};

const KEYS: [&str; 4] = ["red", "green", "blue", "never given"];

impl Spec {
    fn grid(&self) -> Area {
        Area::new(0, 0, self.rows as u32, self.columns as u32)
    }

    /// Weights of 0, and diagonals cheaper than straight moves, are among them.
    pub fn add_weights(&mut self, rng: &mut Rng) {
        self.weights = match rng.u8(..4) {
            0 => [33_461, 47_321, 33_461],
            1 => [rng.u32(..4); 3],
            _ => [(); 3].map(|()| pick(rng, &[0, 1, 2, 3, 7])),
        };
        self.cost_rule =
            pick(rng, &[CostRule::EnteredCell, CostRule::EnteredCell, CostRule::BothCells]);
        self.costs.iter_mut().for_each(|cost| *cost = (*cost).min(20_000));
        self.corner_rule =
            pick(rng, &[CornerRule::Cut, CornerRule::AvoidFixedWalls, CornerRule::NoSqueeze]);
    }

    /// Lets some groups begin late, end, or drift once, and perhaps holds the goal.
    pub fn add_events(&mut self, rng: &mut Rng) {
        for group in &mut self.groups {
            group.from_tick = if rng.bool() { 0 } else { rng.u32(..self.start_tick + 12) };
            group.until_tick =
                rng.bool().then(|| group.from_tick + rng.u32(1..self.start_tick + 30));
            group.drift_once = rng.u8(..3) == 0;
        }
        self.hold_goal = rng.bool();
    }

    /// Walls of one cell: robots that walk and park, aisles closed for a while, and fires.
    pub fn add_robots(&mut self, count: usize, rng: &mut Rng) {
        let only_fires = rng.u8(..4) == 0;
        for _ in 0..count {
            let from_tick = if rng.bool() { 0 } else { self.start_tick + rng.u32(..15) };
            let length = if only_fires { 0 } else { pick(rng, &[0, 3, 12, 30]) };
            self.groups.push(Group {
                cells: vec![spot_in(rng, self.grid())],
                drift: (0..length).map(|_| any_move(rng)).collect(),
                solid: Vec::new(),
                area: self.grid(),
                edge: pick(rng, &[Edge::Open, Edge::Wrap]),
                from_tick,
                until_tick: (!only_fires && rng.bool()).then(|| from_tick + rng.u32(1..50)),
                drift_once: true,
            });
        }
        self.hold_goal = rng.bool();
    }

    /// Walls of one cell that pace to and fro, or blink.
    pub fn add_guards(&mut self, count: usize, rng: &mut Rng) {
        for _ in 0..count {
            let there = vec![any_move(rng); rng.usize(..=3)];
            let drift: Vec<Move> =
                there.iter().copied().chain(there.iter().map(|step| step.opposite())).collect();
            self.groups.push(Group {
                cells: vec![spot_in(rng, self.grid())],
                solid: (0..if drift.is_empty() { 4 } else { 0 }).map(|_| rng.u8(..4) > 0).collect(),
                drift,
                area: self.grid(),
                edge: Edge::Open,
                from_tick: 0,
                until_tick: None,
                drift_once: false,
            });
        }
    }

    /// Up to `count` cells with exits, portals and, if asked, keys and locks.
    pub fn add_specials(&mut self, count: usize, with_keys: bool, rng: &mut Rng) {
        for _ in 0..count {
            let (spot, far_end) = (spot_in(rng, self.grid()), spot_in(rng, self.grid()));
            let mut some_keys = |from: usize| {
                let count = if with_keys { pick(rng, &[0, 0, 1, 1, 2]) } else { 0 };
                (0..count).map(|_| pick(rng, &KEYS[..from])).collect()
            };
            let (gives, needs) = (some_keys(3), some_keys(4));
            let exits = MoveSet::ALL_NINE.iter().filter(|_| rng.bool()).collect();
            let special = Special {
                spot,
                exits: if rng.u8(..3) == 0 { exits } else { Vec::new() },
                gives,
                needs,
                far_end: (rng.u8(..3) == 0).then_some(far_end),
            };
            self.specials.retain(|other| other.spot != spot);
            self.specials.push(special);
        }
        self.keys_held = KEYS.into_iter().filter(|_| rng.u8(..8) == 0).collect();
    }
}
