//! Seeded mazes that mix all the rules.

use fastrand::Rng;
use mazeway::{Area, CornerRule, CostRule, Edge, Move, MoveSet, TurnOrder};

use crate::oracle::{Group, Spec, Special, Spot};

/// Every cycle and every group that repeats does so within this many ticks.
pub const PERIOD: u32 = 24;
const KEYS: [&str; 3] = ["red", "green", "blue"];

pub fn key_bits(names: &[&str]) -> u8 {
    (0..KEYS.len()).filter(|&bit| names.contains(&KEYS[bit])).map(|bit| 1 << bit).sum()
}

fn open_ground(side: i64, moves: MoveSet) -> Spec {
    Spec {
        rows: side,
        columns: side,
        costs: vec![1; (side * side) as usize],
        start: (0, 0),
        goals: vec![(side - 1, side - 1)],
        cycle: vec![moves.iter().collect()],
        groups: Vec::new(),
        turn_order: TurnOrder::Simultaneous,
        corner_rule: CornerRule::Cut,
        start_tick: 0,
        weights: [1; 3],
        cost_rule: CostRule::EnteredCell,
        specials: Vec::new(),
        keys_held: Vec::new(),
        hold_goal: false,
    }
}

fn standing(spec: &Spec, cells: Vec<Spot>) -> Group {
    let area = Area::new(0, 0, spec.rows as u32, spec.columns as u32);
    let (drift, solid) = (Vec::new(), Vec::new());
    Group {
        cells,
        drift,
        solid,
        area,
        edge: Edge::Open,
        from_tick: 0,
        until_tick: None,
        drift_once: false,
    }
}

/// A wall from side to side but for one cell, which it returns.
fn add_barrier(spec: &mut Spec, row: i64, gap: i64) -> Spot {
    for column in 0..spec.columns {
        spec.costs[(row * spec.columns + column) as usize] = if column == gap { 1 } else { -1 };
    }
    (row, gap)
}

fn add_gate(spec: &mut Spec, column: i64, opens: u32) {
    let gate = add_barrier(spec, spec.rows / 2, column);
    spec.groups.push(Group { until_tick: Some(opens), ..standing(spec, vec![gate]) });
}

fn free_spot(spec: &Spec, rng: &mut Rng) -> Spot {
    let is_plain = |&spot: &Spot| {
        spec.cost(spot).is_some()
            && spot != spec.start
            && spec.specials.iter().all(|special| special.spot != spot)
    };
    std::iter::repeat_with(|| (rng.i64(0..spec.rows), rng.i64(0..spec.columns)))
        .find(is_plain)
        .unwrap()
}

fn add_portal(spec: &mut Spec, rng: &mut Rng) {
    let (spot, far_end) = (free_spot(spec, rng), Some(free_spot(spec, rng)));
    spec.specials.push(Special { spot, far_end, ..Special::default() });
}

fn add_key(spec: &mut Spec, key: &'static str, door: Spot, rng: &mut Rng) {
    spec.specials.push(Special { spot: door, needs: vec![key], ..Special::default() });
    let spot =
        std::iter::repeat_with(|| free_spot(spec, rng)).find(|spot| spot.0 < door.0).unwrap();
    spec.specials.push(Special { spot, gives: vec![key], ..Special::default() });
}

fn add_standing_walls(spec: &mut Spec, rng: &mut Rng) {
    spec.groups.push(standing(spec, (0..50).map(|_| free_spot(spec, rng)).collect()));
}

/// Shapes that are easily slow: each with its name, and whether its field is asked for.
pub fn former_cliffs() -> [(&'static str, Spec, bool); 4] {
    let gated = |moves, change: fn(&mut Spec)| {
        let mut spec = open_ground(128, moves);
        add_gate(&mut spec, 0, 256);
        change(&mut spec);
        spec
    };
    let portal = |spec: &mut Spec| {
        spec.specials.push(Special { spot: (3, 100), far_end: Some((5, 90)), ..Special::default() })
    };
    let (mut keyed, rng) = (open_ground(632, MoveSet::STRAIGHT), &mut Rng::with_seed(0));
    let door = add_barrier(&mut keyed, 316, 316);
    add_key(&mut keyed, KEYS[0], door, rng);
    add_standing_walls(&mut keyed, rng);
    [
        (
            "128×128, a field behind a gate, one dear cell",
            gated(MoveSet::STRAIGHT.with(Move::Stay), |spec| spec.costs[300] = 2),
            true,
        ),
        (
            "128×128, a route through a gate, true diagonals",
            gated(MoveSet::ALL_NINE, |spec| spec.weights = [33_461, 47_321, 33_461]),
            false,
        ),
        (
            "128×128, a route through a gate, a useless portal",
            gated(MoveSet::ALL_NINE, portal),
            false,
        ),
        ("632×632, a field with a key and 50 standing walls", keyed, true),
    ]
}

/// A maze, and the names of its rules.
pub fn mixed(seed: u64) -> (Spec, String) {
    let rng = &mut Rng::with_seed(seed);
    let side = rng.choice([32, 32, 64, 64, 128, 256]).unwrap();
    let moves = [MoveSet::STRAIGHT, MoveSet::STRAIGHT.with(Move::Stay), MoveSet::ALL_NINE];
    let mut spec = open_ground(side, rng.choice(moves).unwrap());
    let (costs, walls) =
        (rng.choice([1..=1, 1..=1, 1..=9, 0..=300]).unwrap(), rng.choice([0, 10, 25]).unwrap());
    spec.costs[1..].fill_with(|| if rng.u8(..100) < walls { -1 } else { rng.i32(costs.clone()) });
    let orders =
        [TurnOrder::WalkerFirst, TurnOrder::Simultaneous, TurnOrder::SimultaneousAllowSwap];
    spec.turn_order = rng.choice(orders).unwrap();
    let mut names = format!("{} moves, costs {costs:?}, {walls}% walls", spec.cycle[0].len());
    for (name, add) in RULES {
        if rng.u8(..4) == 0 {
            add(&mut spec, rng);
            names += &format!(", {name}");
        }
    }
    spec.goals = vec![free_spot(&spec, rng)];
    (spec, names)
}

type Rule = (&'static str, fn(&mut Spec, &mut Rng));

/// Those that build fixed walls come first.
const RULES: [Rule; 13] = [
    ("a gate", |spec, rng| add_gate(spec, rng.i64(0..spec.columns), rng.u32(20..=200))),
    ("keys", |spec, rng| {
        let rows =
            [1, 3, 5].map(|eighths| spec.rows * eighths / 8).into_iter().take(rng.usize(1..=3));
        let doors: Vec<Spot> =
            rows.map(|row| add_barrier(spec, row, rng.i64(0..spec.columns))).collect();
        doors.into_iter().zip(KEYS).for_each(|(door, key)| add_key(spec, key, door, rng));
    }),
    ("a cycle", |spec, _| {
        spec.cycle.extend([vec![Move::Up, Move::Down], vec![Move::Left, Move::Right]])
    }),
    ("weights", |spec, rng| {
        spec.weights = rng.choice([[33_461, 47_321, 33_461], [2, 3, 1], [2, 3, 0]]).unwrap()
    }),
    ("both cells", |spec, _| spec.cost_rule = CostRule::BothCells),
    ("corners", |spec, rng| {
        spec.corner_rule = rng.choice([CornerRule::AvoidFixedWalls, CornerRule::NoSqueeze]).unwrap()
    }),
    ("portals", |spec, rng| (0..rng.usize(1..20)).for_each(|_| add_portal(spec, rng))),
    ("one-way cells", |spec, rng| {
        for _ in 0..spec.rows {
            let exits = MoveSet::STRAIGHT.iter().skip(rng.usize(..4)).take(2).collect();
            spec.specials.push(Special { spot: free_spot(spec, rng), exits, ..Special::default() });
        }
    }),
    ("standing walls", add_standing_walls),
    ("guards", |spec, rng| {
        for _ in 0..rng.usize(1..30) {
            let (step, paces) = (
                rng.choice([Move::Right, Move::Down]).unwrap(),
                rng.choice([2, 3, 4, 6, 12]).unwrap(),
            );
            let drift = [vec![step; paces], vec![step.opposite(); paces]].concat();
            spec.groups.push(Group { drift, ..standing(spec, vec![free_spot(spec, rng)]) });
        }
    }),
    ("traffic", |spec, rng| {
        let area = Area::new(rng.u32(1..spec.rows as u32 - 8), rng.u32(..8), 8, PERIOD);
        let cells = (0..40)
            .map(|_| ((area.top + rng.u32(..8)).into(), (area.left + rng.u32(..PERIOD)).into()));
        spec.groups.push(Group {
            drift: vec![Move::Left],
            area,
            edge: Edge::Wrap,
            ..standing(spec, cells.collect())
        });
    }),
    ("robots", |spec, rng| {
        for _ in 0..rng.usize(1..40) {
            let drift = (0..rng.usize(..60))
                .map(|_| MoveSet::STRAIGHT.iter().nth(rng.usize(..4)).unwrap())
                .collect();
            spec.groups.push(Group {
                drift,
                drift_once: true,
                ..standing(spec, vec![free_spot(spec, rng)])
            });
        }
    }),
    ("a held goal", |spec, _| spec.hold_goal = true),
];
