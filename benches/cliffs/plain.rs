//! Dijkstra's search on a binary heap, with a flat array for each tick and set of keys.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt};
use mazeway::{CornerRule, CostRule, Edge, TurnOrder};

use crate::mazes::{PERIOD, key_bits};
use crate::oracle::{Group, Spec, Spot};

/// It gives up after this many states. Its time is then less than the true one.
const MOST_STATES: usize = 4 << 20;
const FREE: u16 = 0;

fn delta(step: mazeway::Move) -> Spot {
    let (down, right) = step.delta();
    (down.into(), right.into())
}

fn bit((down, right): Spot) -> u16 {
    1 << (3 * down + right + 4)
}

/// For each cell, a bit for the drift of each wall on it.
fn walls_at(spec: &Spec, tick: u32) -> Vec<u16> {
    let mut walls = vec![FREE; (spec.rows * spec.columns) as usize];
    for group @ Group { drift, solid, area, .. } in &spec.groups {
        let is_alive = tick >= group.from_tick && group.until_tick.is_none_or(|end| tick < end);
        let age = tick.saturating_sub(group.from_tick) as usize;
        if !is_alive || !(solid.is_empty() || solid[age % solid.len()]) {
            continue;
        }
        let step = |age: usize| {
            let entry = if group.drift_once { age } else { age % drift.len().max(1) };
            drift.get(entry).map_or((0, 0), |&step| delta(step))
        };
        let shift = (0..age).map(step).fold((0, 0), |sum, step| (sum.0 + step.0, sum.1 + step.1));
        let [top, left, rows, columns] =
            [area.top, area.left, area.rows, area.columns].map(i64::from);
        for cell in &group.cells {
            let (mut row, mut column) = (cell.0 - top + shift.0, cell.1 - left + shift.1);
            if group.edge == Edge::Wrap {
                (row, column) = (row.rem_euclid(rows), column.rem_euclid(columns));
            }
            if (0..rows).contains(&row) && (0..columns).contains(&column) {
                walls[((top + row) * spec.columns + left + column) as usize] |= bit(step(age));
            }
        }
    }
    walls
}

#[derive(Clone, Copy)]
struct Fixture {
    exits: u16,
    gives: u8,
    needs: u8,
    far_end: Option<usize>,
}

/// The tick from which the rules repeat, and how often they do.
fn timeline(spec: &Spec) -> (u32, u32) {
    let settles = |group: &Group| {
        group.until_tick.unwrap_or(
            group.from_tick + if group.drift_once { group.drift.len() as u32 } else { 0 },
        )
    };
    let repeats = |group: &Group| !group.drift_once && group.drift.len() + group.solid.len() > 0;
    let period = if spec.groups.iter().any(repeats) { PERIOD } else { spec.cycle.len() as u32 };
    (spec.groups.iter().map(settles).max().unwrap_or(0), period)
}

/// The route's cost alone, or the cost of every cell. `None` if it gives up.
pub fn search(spec: &Spec, is_field: bool) -> Option<Vec<Option<u64>>> {
    let (cells, (settles, period)) = ((spec.rows * spec.columns) as usize, timeline(spec));
    let place = |spot: Spot| (spot.0 * spec.columns + spot.1) as usize;
    let mut fixtures = vec![
        Fixture { exits: u16::MAX, gives: 0, needs: 0, far_end: None };
        if spec.specials.is_empty() { 1 } else { cells }
    ];
    for special in &spec.specials {
        let exits = special.exits.iter().map(|&step| bit(delta(step))).reduce(|a, b| a | b);
        let [gives, needs] = [&special.gives, &special.needs].map(|keys| key_bits(keys));
        fixtures[place(special.spot)] = Fixture {
            exits: exits.unwrap_or(u16::MAX),
            gives,
            needs,
            far_end: special.far_end.map(place),
        };
    }
    let fixture = |place: usize| fixtures[place.min(fixtures.len() - 1)];
    let cycle: Vec<Vec<Spot>> =
        spec.cycle.iter().map(|moves| moves.iter().copied().map(delta).collect()).collect();
    let mut walls = vec![walls_at(spec, 0)];
    let mut held_from = vec![0; cells];
    for tick in (0..settles + period).filter(|_| spec.hold_goal) {
        for (held, _) in
            held_from.iter_mut().zip(walls_at(spec, tick)).filter(|cell| cell.1 != FREE)
        {
            *held = if tick < settles { tick + 1 } else { u32::MAX };
        }
    }

    let (start, mut field) = (place(spec.start), vec![None; if is_field { cells } else { 1 }]);
    if spec.cost(spec.start).is_none() || walls[0][start] != FREE {
        return Some(field);
    }
    let mut lacking = spec.costs.iter().filter(|&&cost| cost >= 0).count();
    let (mut layers, mut numbers) = (Vec::<Vec<u64>>::new(), HashMap::new());
    let mut layer = |layers: &mut Vec<_>, tick: u32, keys: u8| {
        *numbers.entry((tick, keys)).or_insert_with(|| {
            layers.push(vec![u64::MAX; cells]);
            layers.len() - 1
        })
    };
    let first = layer(&mut layers, 0, fixture(start).gives);
    layers[first][start] = 0;
    let (mut heap, mut expanded) = (
        BinaryHeap::from([Reverse((0, start as u32, 0_u16, first as u16, fixture(start).gives))]),
        0,
    );
    while let Some(Reverse((cost, from, tick, own, keys))) = heap.pop() {
        let (from, tick) = (from as usize, u32::from(tick));
        if cost > layers[usize::from(own)][from] {
            continue;
        }
        let spot = (from as i64 / spec.columns, from as i64 % spec.columns);
        let entry = if is_field { Some(from) } else { spec.goals.contains(&spot).then_some(0) };
        if let Some(entry) =
            entry.filter(|&entry| field[entry].is_none() && held_from[from] <= tick)
        {
            (field[entry], lacking) = (Some(cost), lacking - 1);
            if !is_field || lacking == 0 {
                break;
            }
        }
        expanded += 1;
        if expanded > MOST_STATES {
            return None;
        }
        let next_tick = if tick + 1 == settles + period { settles } else { tick + 1 };
        if walls.len() == next_tick as usize {
            walls.push(walls_at(spec, next_tick));
        }
        let (now, then, usual) = (
            &walls[tick as usize],
            &walls[next_tick as usize],
            layer(&mut layers, next_tick, keys),
        );
        for &step in cycle[tick as usize % cycle.len()]
            .iter()
            .filter(|&&step| fixture(from).exits & bit(step) != 0)
        {
            let (to, reach) = ((spot.0 + step.0, spot.1 + step.1), step.0.abs() + step.1.abs());
            let Some(price) = spec.cost(to) else { continue };
            let sides = || {
                [(spot.0, to.1), (to.0, spot.1)]
                    .into_iter()
                    .filter(|&side| spec.cost(side).is_none())
                    .count()
            };
            let is_barred = match spec.turn_order {
                TurnOrder::WalkerFirst => now[place(to)] != FREE,
                TurnOrder::Simultaneous => {
                    reach > 0 && now[place(to)] & bit((-step.0, -step.1)) != 0
                }
                _ => false,
            } || match spec.corner_rule {
                CornerRule::AvoidFixedWalls => reach == 2 && sides() > 0,
                CornerRule::NoSqueeze => reach == 2 && sides() > 1,
                _ => false,
            };
            let end = fixture(place(to)).far_end.filter(|_| reach > 0).unwrap_or(place(to));
            if is_barred
                || [place(to), end]
                    .into_iter()
                    .any(|at| then[at] != FREE || fixture(at).needs & !keys != 0)
            {
                continue;
            }
            let left =
                if spec.cost_rule == CostRule::BothCells { spec.costs[from] as u64 } else { 0 };
            let cost = cost + (price + left) * u64::from(spec.weights[[2, 0, 1][reach as usize]]);
            let more = keys | fixture(end).gives;
            let next = if more == keys { usual } else { layer(&mut layers, next_tick, more) };
            if cost < layers[next][end] {
                layers[next][end] = cost;
                heap.push(Reverse((cost, end as u32, next_tick as u16, next as u16, more)));
            }
        }
    }
    Some(field)
}
