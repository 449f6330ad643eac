//! The trips of a scenario, on a map that is prepared and on one that is not.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use mazeway::{Area, CornerRule, Map, Maze, MoveSet, MoveWeights, Scratch, Solver, Tile};

use crate::moving_ai::{Grid, Scenario, Spot, Trip};
use crate::race::{Contender, race};
use crate::show;
use crate::tuned::{self, DIAGONAL, MOVES, NOISY, Octile, SMOOTH, STRAIGHT, TunedAStar};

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

/// Gives the free cells random costs of 0 to 300.
pub fn noisy(grid: &Grid) -> Grid {
    let rng = &mut Rng::with_seed(1);
    let cost = |&cost: &i32| if cost < 0 { cost } else { rng.i32(0..=300) };
    Grid { costs: grid.costs.iter().map(cost).collect(), ..*grid }
}

/// A trip, and the buildings that it brings.
pub type Errand = (Trip, Vec<Area>);

/// Building the trip, and changing the map, are part of the time.
pub fn ours(
    map: &Map,
    (trip, buildings): &Errand,
    with_route: bool,
    scratch: &mut Scratch,
) -> Option<u64> {
    let mut builder = map.trip().start(trip.start).goal(trip.goal);
    for &building in buildings {
        builder = builder.tile(Tile::new().area(building).cost(Maze::WALL));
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
pub fn report<const N: usize>(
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

/// Mazeway against the tuned A*, with so many `buildings` of 4×4 cells in each trip. Each begins on a
/// random free cell, and none covers an end.
pub fn table<const EIGHT: bool, const COSTS: u8>(
    scenarios: &[Scenario],
    count: usize,
    buildings: usize,
) {
    report(scenarios, ["prepared", "+ route", "unprepared", "+ route"], |scenario| {
        let grid = &match COSTS {
            SMOOTH => smooth(&scenario.grid),
            NOISY => noisy(&scenario.grid),
            _ => scenario.grid.clone(),
        };
        let rng = &mut Rng::with_seed(0);
        let errand = |trip: Trip| {
            let building = |(top, left): Spot| {
                Area::new(top.min(grid.rows - 4), left.min(grid.columns - 4), 4, 4)
            };
            let areas = std::iter::repeat_with(|| building(grid.free_spot(rng)));
            let is_clear =
                |area: &Area| ![trip.start, trip.goal].iter().any(|&end| area.contains(end.into()));
            (trip, areas.filter(is_clear).take(buildings).collect())
        };
        let errands: &Vec<Errand> = &scenario.sample(count).into_iter().map(errand).collect();
        let (plain, fresh, began) = (map_of(grid, EIGHT), map_of(grid, EIGHT), Instant::now());
        let prepared = Solver::new().prepare(&fresh).unwrap();
        let preparing = began.elapsed().as_secs_f64();

        let mut contenders: Vec<Contender<Vec<Option<u64>>>> = Vec::new();
        for with_route in [false, true] {
            let mut peer = TunedAStar::<EIGHT, COSTS>::new(grid);
            let mut theirs = move |(trip, buildings): &Errand| {
                peer.among(buildings, |peer| match with_route {
                    true => black_box(peer.route(trip.start, trip.goal)).map(|route| route.0),
                    false => peer.cost(trip.start, trip.goal),
                })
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

/// Changing one cell of a prepared map with eight moves, against preparing it; and the next trip,
/// against the same one on the changed map unprepared.
pub fn one_change(scenarios: &[Scenario]) {
    report(scenarios, ["change", "next trip"], |Scenario { grid, trips, .. }| {
        let (plain, began) = (map_of(grid, true), Instant::now());
        let prepared = Solver::new().prepare(&plain).unwrap();
        let preparing = began.elapsed().as_secs_f64();
        let (rng, trips) = (&mut Rng::with_seed(0), trips.iter().step_by(trips.len() / 40 + 1));
        let (mut times, mut changing, scratch) = ([0.0; 2], 0.0, &mut Scratch::new());
        for &trip in trips.clone() {
            let wall = [Tile::new().cells([grid.free_spot(rng)]).cost(Maze::WALL)];
            let began = Instant::now();
            let helped = prepared.changed(&wall).unwrap();
            changing += began.elapsed().as_secs_f64() / trips.len() as f64;
            let costs = [(0, &plain.changed(&wall).unwrap()), (1, &helped)].map(|(which, map)| {
                let began = Instant::now();
                let cost = ours(map, &(trip, Vec::new()), true, scratch);
                times[which] += began.elapsed().as_secs_f64();
                cost
            });
            assert_eq!(costs[0], costs[1]);
        }
        ([preparing / changing, times[0] / times[1]], format!("change {}", show(changing)))
    });
}
