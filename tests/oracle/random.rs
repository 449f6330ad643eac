//! Seeded mazes with costs, move cycles and walls that repeat.

use std::ops::RangeInclusive;

use fastrand::Rng;
use mazeway::{Area, CornerRule, CostRule, Edge, Move, MoveSet, TurnOrder};

use super::{Group, Spec, Spot};

#[derive(Debug, Clone, Copy)]
pub enum Costs {
    Equal,
    Varied,
}

#[derive(Debug, Clone)]
pub struct Recipe {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
    pub costs: Costs,
    pub groups: RangeInclusive<usize>,
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

pub(super) fn any_move(rng: &mut Rng) -> Move {
    MoveSet::ALL_NINE.iter().nth(rng.usize(..9)).unwrap()
}

pub(super) fn spot_in(rng: &mut Rng, area: Area) -> Spot {
    ((area.top + rng.u32(..area.rows)).into(), (area.left + rng.u32(..area.columns)).into())
}

fn move_set(rng: &mut Rng) -> Vec<Move> {
    match rng.u8(..6) {
        0 => MoveSet::ALL_NINE.iter().collect(),
        1 => MoveSet::STRAIGHT.iter().collect(),
        2 => MoveSet::STRAIGHT.with(Move::Stay).iter().collect(),
        _ => (0..rng.usize(1..=9)).map(|_| any_move(rng)).collect(),
    }
}

/// `may_wrap` lets the caller keep the period short enough for the naive solver.
fn group(rng: &mut Rng, grid: Area, may_wrap: bool) -> Group {
    let area = if rng.bool() {
        grid
    } else {
        let (top, left) = (rng.u32(..grid.rows), rng.u32(..grid.columns));
        Area::new(top, left, rng.u32(1..=grid.rows - top), rng.u32(1..=grid.columns - left))
    };
    let count = area.rows * area.columns * pick(rng, &[0, 2, 10, 25]) / 100 + rng.u32(..3);
    let edge = if may_wrap && rng.bool() { Edge::Wrap } else { Edge::Open };
    let is_large = grid.rows * grid.columns > 100;
    let (drifts, solids) = if is_large {
        (&[0, 1, 1, 2][..], &[0, 0, 2][..])
    } else {
        (&[0, 1, 1, 2, 3, 4][..], &[0, 0, 1, 2, 3][..])
    };
    let mut drift: Vec<Move> = (0..pick(rng, drifts)).map(|_| any_move(rng)).collect();
    if rng.u8(..5) == 0 {
        // A patrol: there and back.
        drift.extend(drift.clone().into_iter().map(Move::opposite));
    }
    Group {
        cells: (0..count).map(|_| spot_in(rng, area)).collect(),
        drift,
        solid: (0..pick(rng, solids)).map(|_| rng.u8(..3) > 0).collect(),
        area,
        edge,
        from_tick: 0,
        until_tick: None,
        drift_once: false,
    }
}

impl Recipe {
    pub fn spec(&self, seed: u64) -> Spec {
        let rng = &mut Rng::with_seed(seed);
        let grid = Area::new(0, 0, rng.u32(self.rows.clone()), rng.u32(self.columns.clone()));
        let range = match self.costs {
            Costs::Equal => pick(rng, &[(1, 1), (1, 1), (0, 0), (7, 7), (i32::MAX, i32::MAX)]),
            Costs::Varied => pick(
                rng,
                &[(0, 1), (0, 3), (0, 300), (1, 300), (0, 9000), (0, 40_000), (0, i32::MAX)],
            ),
        };
        let walls = pick(rng, &[0, 5, 15, 30]);
        let mut costs: Vec<i32> = (0..grid.rows * grid.columns)
            .map(|_| if rng.u8(..100) < walls { -1 } else { rng.i32(range.0..=range.1) })
            .collect();
        if range == (1, 1) && walls == 0 {
            costs.clear();
        }
        let wrapping = if grid.rows * grid.columns > 100 { 1 } else { 2 };
        let orders =
            [TurnOrder::WalkerFirst, TurnOrder::Simultaneous, TurnOrder::SimultaneousAllowSwap];
        Spec {
            rows: grid.rows.into(),
            columns: grid.columns.into(),
            costs,
            start: spot_in(rng, grid),
            goals: (0..pick(rng, &[1, 1, 2, 3])).map(|_| spot_in(rng, grid)).collect(),
            cycle: (0..pick(rng, &[1, 1, 1, 2, 3, 4, 5, 9])).map(|_| move_set(rng)).collect(),
            groups: (0..rng.usize(self.groups.clone()))
                .map(|index| group(rng, grid, index < wrapping))
                .collect(),
            turn_order: pick(rng, &orders),
            corner_rule: pick(rng, &[CornerRule::Cut, CornerRule::AvoidFixedWalls]),
            start_tick: if rng.bool() { 0 } else { rng.u32(..40) },
            weights: [1; 3],
            cost_rule: CostRule::EnteredCell,
            specials: Vec::new(),
            keys_held: Vec::new(),
            hold_goal: false,
        }
    }
}
