//! The trips of a scenario, on a map that is prepared and on one that is not.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use mazeway::{
    CornerRule, Map, Maze, MoveSet, MoveWeights, MovingWalls, Scratch, Solver, TurnOrder,
};

use crate::moving_ai::{Grid, Scenario, Spot, Trip};
use crate::race::{Contender, race};
use crate::show;
use crate::tuned::{self, DIAGONAL, MOVES, Octile, STRAIGHT, TunedAStar};

pub fn map_of(grid: &Grid, has_eight_moves: bool) -> Map {
    let mut builder = Maze::builder(grid.rows, grid.columns).costs(grid.costs.clone());
    if has_eight_moves {
        builder = builder
            .move_cycle([MoveSet::STRAIGHT.union(MoveSet::DIAGONAL)])
            .move_weights(MoveWeights::TRUE_DIAGONALS)
            .corner_rule(CornerRule::AvoidFixedWalls);
    }
    builder.build_map().unwrap()
}

/// Gives the free cells costs of 1 to 9: hills, by interpolating random heights 32 cells apart.
pub fn smooth(grid: &Grid) -> Grid {
    let height = |row: u32, column: u32| Rng::with_seed((row << 16 | column).into()).f64();
    let cost = |(index, &cost): (u32, &i32)| {
        let (row, column) = (index / grid.columns, index % grid.columns);
        let mix = |at: u32, near: f64, far: f64| near + (far - near) * f64::from(at % 32) / 32.0;
        let along = |row| mix(column, height(row, column / 32), height(row, column / 32 + 1));
        if cost < 0 {
            cost
        } else {
            1 + (9.0 * mix(row, along(row / 32), along(row / 32 + 1))) as i32
        }
    };
    Grid { costs: (0..).zip(&grid.costs).map(cost).collect(), ..*grid }
}

/// A trip, and the cells on which walls stand during it.
pub type Errand = (Trip, Vec<Spot>);

/// Building the trip is part of the time.
pub fn ours(
    map: &Map,
    (trip, walls): &Errand,
    with_route: bool,
    scratch: &mut Scratch,
) -> Option<u64> {
    let mut builder = map.trip().start(trip.start).goal(trip.goal);
    if !walls.is_empty() {
        let walls = MovingWalls::new(walls.iter().copied());
        builder = builder.moving_walls(walls).turn_order(TurnOrder::Simultaneous);
    }
    let solver = Solver::new().include_route(with_route);
    black_box(solver.solve_in(&builder.build().unwrap(), scratch)).unwrap().cost()
}

/// Every trip of every scenario, prepared and not, against the length that its file records.
pub fn check_lengths(scenarios: &[Scenario]) {
    for Scenario { name, grid, trips } in scenarios {
        let (plain, scratch) = (map_of(grid, true), &mut Scratch::new());
        let (prepared, mut peer) = (Solver::new().prepare(&plain).unwrap(), Octile::new(grid));
        let mut differing = 0;
        for (number, &trip) in trips.iter().enumerate() {
            let cost = ours(&prepared, &(trip, Vec::new()), true, scratch);
            let length = cost.map_or(0.0, |cost| cost as f64 / f64::from(STRAIGHT));
            // Files round to six digits, or to two decimals.
            let is_recorded = |recorded: f64| (length - recorded).abs() <= 0.0051 + length * 1e-5;
            if number % 16 == 0 || !trip.length.is_some_and(is_recorded) {
                assert_eq!(cost, peer.cost(trip.start, trip.goal), "{name}, trip {number}");
                assert_eq!(cost, ours(&plain, &(trip, Vec::new()), true, scratch));
            }
            differing += usize::from(!trip.length.is_none_or(is_recorded));
        }
        println!("{name:<24} {} trips, {differing} unlike their recorded length", trips.len());
        assert_eq!(differing, 0, "{name}");
    }
}

/// Prints a line of ratios for each scenario, and then their geometric means and their worst.
fn report<const N: usize>(
    scenarios: &[Scenario],
    titles: [&str; N],
    measure: impl Fn(&Scenario) -> ([f64; N], String),
) {
    let line = |name: &str, ratios: [f64; N], rest: &str| {
        println!("{name:<24}{}  {rest}", ratios.map(|ratio| format!("{ratio:>11.2}x")).concat());
    };
    println!("{:<24}{}", "", titles.map(|title| format!("{title:>12}")).concat());
    let (mut means, mut worst) = ([1.0; N], [f64::MAX; N]);
    for scenario in scenarios {
        let (ratios, rest) = measure(scenario);
        line(&scenario.name, ratios, &rest);
        for (column, ratio) in ratios.into_iter().enumerate() {
            means[column] *= ratio.powf(1.0 / scenarios.len() as f64);
            worst[column] = ratio.min(worst[column]);
        }
    }
    line("geometric mean", means, "");
    line("worst", worst, "");
}

/// Mazeway against the tuned A*, with `walls` standing on random free cells in each trip.
pub fn table<const EIGHT: bool, const VARIED: bool>(
    scenarios: &[Scenario],
    count: usize,
    walls: usize,
) {
    report(scenarios, ["prepared", "+ route", "unprepared", "+ route"], |scenario| {
        let grid = &if VARIED { smooth(&scenario.grid) } else { scenario.grid.clone() };
        let rng = &mut Rng::with_seed(0);
        let errand = |trip: Trip| {
            let spots = std::iter::repeat_with(|| grid.free_spot(rng));
            let spots = spots.filter(|spot| ![trip.start, trip.goal].contains(spot));
            (trip, spots.take(walls).collect())
        };
        let errands: &Vec<Errand> = &scenario.sample(count).into_iter().map(errand).collect();
        let (plain, fresh, began) = (map_of(grid, EIGHT), map_of(grid, EIGHT), Instant::now());
        let prepared = Solver::new().prepare(&fresh).unwrap();
        let preparing = began.elapsed().as_secs_f64();

        let mut contenders: Vec<Contender<Vec<Option<u64>>>> = Vec::new();
        for with_route in [false, true] {
            let mut peer = TunedAStar::<EIGHT, VARIED>::new(grid);
            let mut theirs = move |(trip, walls): &Errand| {
                peer.shut(walls, true);
                let cost = match with_route {
                    true => black_box(peer.route(trip.start, trip.goal)).map(|route| route.0),
                    false => peer.cost(trip.start, trip.goal),
                };
                peer.shut(walls, false);
                cost
            };
            contenders.push(Box::new(move || errands.iter().map(&mut theirs).collect()));
            for map in [&prepared, &plain] {
                let mut scratch = Scratch::new();
                contenders.push(Box::new(move || {
                    errands.iter().map(|trip| ours(map, trip, with_route, &mut scratch)).collect()
                }));
            }
        }
        let costs: Vec<_> = contenders.iter_mut().map(|contender| contender()).collect();
        assert!(costs.iter().all(|each| *each == costs[0]), "{}: costs differ", scenario.name);
        let times: Vec<f64> = race(contenders).iter().map(|time| time / count as f64).collect();
        let rest = format!(
            "A* {}, prepared {}; preparing {}, or {:.0} A* trips",
            show(times[0]),
            show(times[1]),
            show(preparing),
            preparing / times[0],
        );
        ([(0, 1), (3, 4), (0, 2), (3, 5)].map(|(peer, own)| times[peer] / times[own]), rest)
    });
}

/// A route with the fewest turns, against the tuned A* finding any cheapest route, with eight moves.
pub fn fewest_turns(scenarios: &[Scenario], count: usize) {
    report(scenarios, ["prepared", "unprepared"], |scenario| {
        let (trips, plain) = (&scenario.sample(count), map_of(&scenario.grid, true));
        let (prepared, mut peer) =
            (Solver::new().prepare(&plain).unwrap(), Octile::new(&scenario.grid));
        let mut theirs = move |trip: &Trip| peer.route(trip.start, trip.goal).map(|route| route.0);
        let mut contenders: Vec<Contender<Vec<Option<u64>>>> =
            vec![Box::new(move || trips.iter().map(&mut theirs).collect())];
        for map in [&prepared, &plain] {
            let (solver, mut scratch) = (Solver::new().fewest_turns(true), Scratch::new());
            let mut ours = move |trip: &Trip| {
                let maze = map.trip().start(trip.start).goal(trip.goal).build().unwrap();
                solver.solve_in(&maze, &mut scratch).unwrap().cost()
            };
            contenders.push(Box::new(move || trips.iter().map(&mut ours).collect()));
        }
        let costs: Vec<_> = contenders.iter_mut().map(|contender| contender()).collect();
        assert!(costs.iter().all(|each| *each == costs[0]), "{}: costs differ", scenario.name);
        let times = race(contenders);
        (
            [times[0] / times[1], times[0] / times[2]],
            format!("A* {}", show(times[0] / count as f64)),
        )
    });
}

/// The tuned A* against that of `pathfinding`, with eight moves, on a tenth of the trips.
pub fn peers(scenarios: &[Scenario], count: usize) {
    report(scenarios, ["tuned A*"], |scenario| {
        let (grid, trips) = (&scenario.grid, scenario.sample(count.div_ceil(10)));
        let (masks, mut peer) = (tuned::masks(grid, 8), Octile::new(grid));
        let successors = |&(row, column): &Spot| {
            let mask = masks[(row * grid.columns + column) as usize];
            (0..8).filter(move |number| mask >> number & 1 == 1).map(move |number| {
                let (down, right) = MOVES[number];
                let to = (row.wrapping_add_signed(down), column.wrapping_add_signed(right));
                (to, [STRAIGHT, DIAGONAL][number / 4])
            })
        };
        let library = |&Trip { start, goal, .. }: &Trip| {
            let distance = |&spot: &Spot| tuned::distance::<true>(spot, goal);
            pathfinding::prelude::astar(&start, successors, distance, |&spot| spot == goal)
                .map(|route| u64::from(route.1))
        };
        let mut tuned = |trip: &Trip| peer.route(trip.start, trip.goal).map(|route| route.0);
        assert!(trips.iter().map(library).eq(trips.iter().map(&mut tuned)), "the peers differ");
        let contenders: Vec<Contender<u64>> = vec![
            Box::new(|| trips.iter().filter_map(library).sum()),
            Box::new(|| trips.iter().filter_map(&mut tuned).sum()),
        ];
        let times = race(contenders);
        ([times[0] / times[1]], format!("pathfinding {}", show(times[0] / trips.len() as f64)))
    });
}
