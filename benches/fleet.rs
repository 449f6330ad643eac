//! Fleets on the Moving AI maps, against what other planners reach on them.
//!
//! `cargo bench --bench fleet -- FOLDER [costs|first|proofs|crowd] [MAP]`
//!
//! The folder holds each `NAME.map` and `NAME-random-1.scen`. Without it, only `crowd` runs.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use mazeway::{Agent, Cell, Fleet, FleetPlan, Map, Maze, MoveSet, MoveWeights, Solver, moving_ai};

#[allow(dead_code)]
#[path = "support/race.rs"]
mod race;

#[global_allocator]
static MEMORY: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const IMPROVE_FOR: Duration = Duration::from_secs(3);

/// A map, its agents, and the best that LaCAM, lacam3 and MAPF-LNS2 reach in 3 s, as a multiple of
/// the sum of the distances.
const COSTS: [(&str, usize, f64); 10] = [
    ("random-32-32-10", 100, 1.013),
    ("random-32-32-10", 400, 1.69),
    ("random-32-32-20", 50, 1.063),
    ("random-32-32-20", 200, 1.34),
    ("warehouse-10-20-10-2-2", 300, 1.011),
    ("warehouse-10-20-10-2-2", 1000, 1.63),
    ("warehouse-20-40-10-2-2", 1000, 1.38),
    ("den520d", 1000, 1.36),
    ("room-64-64-8", 300, 1.69),
    ("maze-32-32-2", 100, 1.42),
];

/// A map, its agents, and the optimum in the MAPF tracker (Shen and others).
const OPTIMA: [(&str, usize, u64); 13] = [
    ("random-32-32-20", 10, 200),
    ("random-32-32-20", 20, 413),
    ("random-32-32-20", 30, 637),
    ("random-32-32-20", 40, 837),
    ("random-32-32-20", 50, 1147),
    ("random-32-32-10", 50, 1118),
    ("random-32-32-10", 100, 2348),
    ("warehouse-10-20-10-2-2", 30, 3361),
    ("warehouse-10-20-10-2-2", 100, 9576),
    ("room-64-64-8", 20, 1055),
    ("room-64-64-8", 30, 1664),
    ("maze-32-32-2", 10, 389),
    ("maze-32-32-2", 20, 1110),
];

fn read(folder: &Path, name: &str, agents: usize) -> Fleet {
    let text = |file: String| {
        std::fs::read_to_string(folder.join(&file))
            .unwrap_or_else(|error| panic!("{file}: {error}"))
    };
    let scenario = text(format!("{name}-random-1.scen"));
    let trips = moving_ai::trips(&scenario).take(agents).map(|row| row.1.unwrap());
    let map = moving_ai::map(&text(format!("{name}.map"))).unwrap();
    let map = map.move_cycle([MoveSet::STRAIGHT]).move_weights(MoveWeights::default());
    map.build_fleet(trips.map(|trip| Agent::new(trip.start, trip.goal))).unwrap()
}

/// The plan, and the seconds that it took.
fn plan(fleet: &Fleet, improve_for: Duration) -> (FleetPlan, f64) {
    let (fleet, began) = (fleet.clone().improve_for(improve_for), Instant::now());
    let outcome = Solver::new().solve_fleet(&fleet).unwrap();
    let seconds = began.elapsed().as_secs_f64();
    (outcome.plan().unwrap().clone(), seconds)
}

/// Row by row.
fn free_cells(map: &Map) -> Vec<bool> {
    let cell = |at| Cell::new(at / map.columns(), at % map.columns());
    (0..map.rows() * map.columns()).map(|at| map.cost(cell(at)).is_some()).collect()
}

/// The distance of every cell from `source`, or `u32::MAX`.
fn breadth_first(is_free: &[bool], columns: usize, source: Cell) -> Vec<u32> {
    let (rows, mut distances) = (is_free.len() / columns, vec![u32::MAX; is_free.len()]);
    let mut queue = VecDeque::from([(source.row as usize, source.column as usize)]);
    distances[source.row as usize * columns + source.column as usize] = 0;
    while let Some((row, column)) = queue.pop_front() {
        let distance = distances[row * columns + column] + 1;
        for (row, column) in [
            (row.wrapping_sub(1), column),
            (row + 1, column),
            (row, column.wrapping_sub(1)),
            (row, column + 1),
        ] {
            if row < rows
                && column < columns
                && is_free[row * columns + column]
                && distances[row * columns + column] == u32::MAX
            {
                distances[row * columns + column] = distance;
                queue.push_back((row, column));
            }
        }
    }
    distances
}

fn costs(folder: &Path, filter: &str) {
    println!(
        "Cost over the sum of the distances: the first plan, after 3 s, its bound, the best peer"
    );
    for (name, agents, peer) in
        COSTS.into_iter().filter(|row| format!("{} {}", row.0, row.1).contains(filter))
    {
        let fleet = read(folder, name, agents);
        let ((first, seconds), (last, _)) =
            (plan(&fleet, Duration::ZERO), plan(&fleet, IMPROVE_FOR));
        let [first, last, bound] = [first.cost(), last.cost(), last.lower_bound()]
            .map(|cost| cost as f64 / first.lower_bound() as f64);
        println!(
            "{name:24}{agents:5} {:6.0} ms {first:7.3} {last:7.3} {bound:7.3} {peer:7.3}",
            seconds * 1e3
        );
    }
}

fn first_plans(folder: &Path) {
    println!("The first plan for 1,000 agents, against a breadth-first search from each goal");
    for name in ["den520d", "warehouse-20-40-10-2-2"] {
        let fleet = read(folder, name, 1000);
        let (is_free, columns) = (free_cells(fleet.map()), fleet.map().columns() as usize);
        let search_all = || {
            let tables =
                fleet.agents().iter().map(|agent| breadth_first(&is_free, columns, agent.goal));
            tables.for_each(|table| drop(std::hint::black_box(table)));
        };
        let times =
            race::race(vec![Box::new(|| drop(plan(&fleet, Duration::ZERO))), Box::new(search_all)]);
        println!(
            "{name:24} {:6.0} ms {:6.0} ms {:6.2}",
            times[0] * 1e3,
            times[1] * 1e3,
            times[0] / times[1]
        );
    }
}

fn proofs(folder: &Path, filter: &str) {
    println!("Within 3 s: the bound, the cost, the known optimum");
    for (name, agents, optimum) in
        OPTIMA.into_iter().filter(|row| format!("{} {}", row.0, row.1).contains(filter))
    {
        let (plan, seconds) = plan(&read(folder, name, agents), IMPROVE_FOR);
        let (bound, cost) = (plan.lower_bound(), plan.cost());
        assert!(bound <= optimum && optimum <= cost, "{name}, {agents}: {bound} to {cost}");
        let status = if plan.is_optimal() { "proven" } else { "" };
        println!(
            "{name:24}{agents:5} {bound:6} {cost:6} {optimum:6} {:6.0} ms {status}",
            seconds * 1e3
        );
    }
}

fn crowd() {
    const SIDE: u32 = 256;
    println!("10,000 agents on 256×256 cells, with the default limits");
    for percent in [0, 10, 20] {
        let rng = &mut Rng::with_seed(0);
        let mut costs: Vec<i32> = (0..SIDE * SIDE)
            .map(|_| if rng.u32(..100) < percent { Maze::WALL } else { 1 })
            .collect();
        let middle = Cell::new(SIDE / 2, SIDE / 2);
        costs[(middle.row * SIDE + middle.column) as usize] = 1;
        let map = Maze::builder(SIDE, SIDE).costs(costs).build_map().unwrap();
        let distances = breadth_first(&free_cells(&map), SIDE as usize, middle);
        let mut starts: Vec<_> = (0..SIDE * SIDE)
            .filter(|&at| distances[at as usize] != u32::MAX)
            .map(|at| (at / SIDE, at % SIDE))
            .collect();
        let mut goals = starts.clone();
        rng.shuffle(&mut starts);
        rng.shuffle(&mut goals);
        let agents = starts.into_iter().zip(goals).map(|(start, goal)| Agent::new(start, goal));
        let fleet = map.trip().build_fleet(agents.take(10_000)).unwrap();
        MEMORY.reset_peak_usage();
        let (plan, seconds) = plan(&fleet, Duration::from_secs(1));
        let ratio = plan.cost() as f64 / plan.lower_bound() as f64;
        println!(
            "{percent:2}% walls {seconds:5.1} s {:5.0} MiB, {ratio:.2} times the bound, {} ticks",
            MEMORY.peak_usage_as_mb(),
            plan.makespan()
        );
    }
}

fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let [folder, section, filter] =
        std::array::from_fn(|at| arguments.get(at).map_or("", String::as_str));
    let is_wanted = |name: &str| section.is_empty() || section == name;
    if !folder.is_empty() {
        let folder = Path::new(folder);
        is_wanted("costs").then(|| costs(folder, filter));
        is_wanted("first").then(|| first_plans(folder));
        is_wanted("proofs").then(|| proofs(folder, filter));
    }
    is_wanted("crowd").then(crowd);
}
