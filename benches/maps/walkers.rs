//! Walkers given as data, against textbook searches on flat arrays with each problem's rules compiled in.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use fastrand::Rng;
use foldhash::HashSet;
use mazeway::{Action, Body, Maze, MazeBuilder, Need, Scratch, Solver, Tile, Variable, Walker};

use crate::moving_ai::{Grid, Scenario, Spot};
use crate::race::{Contender, race};
use crate::show;

/// Clockwise from up.
const STEPS: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
const LEAPS: [(i32, i32); 8] =
    [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

/// The least number of steps from the state `first` to one that `is_end`.
fn breadth_first(
    states: usize,
    first: usize,
    is_end: impl Fn(usize) -> bool,
    mut successors: impl FnMut(usize, &mut Frontier),
) -> Option<u64> {
    let mut frontier = Frontier { seen: vec![false; states], queue: VecDeque::new(), steps: 0 };
    frontier.reach(first);
    while let Some((state, steps)) = frontier.queue.pop_front() {
        if is_end(state as usize) {
            return Some(steps.into());
        }
        frontier.steps = steps + 1;
        successors(state as usize, &mut frontier);
    }
    None
}

struct Frontier {
    seen: Vec<bool>,
    queue: VecDeque<(u32, u32)>,
    steps: u32,
}

impl Frontier {
    #[inline(always)]
    fn reach(&mut self, state: usize) {
        if !std::mem::replace(&mut self.seen[state], true) {
            self.queue.push_back((state as u32, self.steps));
        }
    }
}

/// `successors` gives each next state and its price.
fn dijkstra<I: Iterator<Item = (usize, u32)>>(
    states: usize,
    firsts: impl Iterator<Item = usize>,
    is_end: impl Fn(usize) -> bool,
    successors: impl Fn(usize) -> I,
) -> Option<u64> {
    let (mut costs, mut heap) = (vec![u32::MAX; states], BinaryHeap::new());
    for first in firsts {
        costs[first] = 0;
        heap.push(Reverse((0, first as u32)));
    }
    while let Some(Reverse((cost, state))) = heap.pop() {
        if is_end(state as usize) {
            return Some(cost.into());
        } else if cost == costs[state as usize] {
            successors(state as usize).for_each(|(next, price)| {
                if cost + price < costs[next] {
                    costs[next] = cost + price;
                    heap.push(Reverse((cost + price, next as u32)));
                }
            });
        }
    }
    None
}

#[inline(always)]
fn shifted(grid: &Grid, place: usize, (down, right): (i32, i32)) -> Option<usize> {
    let row = (place as u32 / grid.columns).wrapping_add_signed(down);
    let column = (place as u32 % grid.columns).wrapping_add_signed(right);
    (row < grid.rows && column < grid.columns).then(|| (row * grid.columns + column) as usize)
}

/// A square with free corners, to be crossed from its first cell to its last.
fn square(side: u32, mut cost: impl FnMut(&mut Rng) -> i32) -> Grid {
    let rng = &mut Rng::with_seed(0);
    let is_corner = |place: u32| {
        let steps = place / side + place % side;
        steps < 3 || steps + 5 > 2 * side
    };
    let costs = (0..side * side).map(|place| if is_corner(place) { 1 } else { cost(rng) });
    Grid { rows: side, columns: side, costs: costs.collect() }
}

fn cluttered(side: u32, percent: u32) -> Grid {
    square(side, |rng| if rng.u32(..100) < percent { -1 } else { 1 })
}

fn across(grid: &Grid) -> MazeBuilder {
    let builder = Maze::builder(grid.rows, grid.columns).costs(grid.costs.clone());
    builder.start((0, 0)).goal((grid.rows - 1, grid.columns - 1))
}

fn spot(grid: &Grid, place: usize) -> Spot {
    (place as u32 / grid.columns, place as u32 % grid.columns)
}

/// Mazeway's questions, and the peer's answers to them.
type Problem = (Vec<Maze>, Contender<'static, Vec<Option<u64>>>);

fn problem(ours: MazeBuilder, peer: impl Fn() -> Option<u64> + 'static) -> Problem {
    (vec![ours.build().unwrap()], Box::new(move || vec![peer()]))
}

fn walls_to_break() -> Problem {
    let grid = cluttered(1000, 35);
    let cells = grid.costs.len();
    let walls = (0..cells).filter(|&place| grid.costs[place] < 0).map(|place| spot(&grid, place));
    let ours = across(&grid)
        .tile(Tile::new().cells(walls).cost(1).adds("bombs", -1))
        .walker(Walker::new().variable("bombs", Variable::new(10).start(10)));
    problem(ours, move || {
        breadth_first(
            11 * cells,
            0,
            |state| state / 11 == cells - 1,
            |state, frontier| {
                for next in STEPS.into_iter().filter_map(|step| shifted(&grid, state / 11, step)) {
                    let used = state % 11 + usize::from(grid.costs[next] < 0);
                    if used <= 10 {
                        frontier.reach(next * 11 + used);
                    }
                }
            },
        )
    })
}

/// The peer makes a whole run as one step, so that its state is only a cell and an axis.
fn straight_runs() -> Problem {
    let grid = square(141, |rng| rng.i32(1..10));
    let cells = grid.costs.len();
    let long_enough = || Need::new().at_least(4);
    let walker = Walker::new()
        .variable("run", Variable::new(10))
        .action(Action::new().turns([0]).adds("run", 1))
        .action(Action::new().turns([90, -90]).needs("run", long_enough()).sets("run", 1));
    let ours = across(&grid).walker(walker).goal_needs("run", long_enough());
    problem(ours, move || {
        let grid = &grid;
        let runs = |state: usize| {
            let axis = state % 2;
            [STEPS[axis], STEPS[axis + 2]].into_iter().flat_map(move |(down, right)| {
                let cells =
                    (1..=10).map_while(move |n| shifted(grid, state / 2, (down * n, right * n)));
                let paid = cells.scan(0, move |paid, next| {
                    *paid += grid.costs[next] as u32;
                    Some((next * 2 + 1 - axis, *paid))
                });
                paid.skip(3)
            })
        };
        dijkstra(2 * cells, 0..2, |state| state / 2 == cells - 1, runs)
    })
}

fn turn_costs() -> Problem {
    let grid = cluttered(512, 20);
    let cells = grid.costs.len();
    let walker = Walker::new()
        .action(Action::new().turns([0]))
        .action(Action::new().turns([90, 180, -90]).extra_cost(5));
    problem(across(&grid).walker(walker), move || {
        let grid = &grid;
        let steps = |state: usize| {
            (0..4).filter_map(move |heading| {
                let next = shifted(grid, state / 4, STEPS[heading])
                    .filter(|&next| grid.costs[next] > 0)?;
                Some((next * 4 + heading, if heading == state % 4 { 1 } else { 6 }))
            })
        };
        dijkstra(4 * cells, 0..4, |state| state / 4 == cells - 1, steps)
    })
}

fn knights_jumps() -> Problem {
    let grid = cluttered(200, 25);
    let cells = grid.costs.len();
    let leap = |aside| Action::new().ahead(2).aside(aside).adds("jumps", -1);
    let walker = Walker::new().variable("jumps", Variable::new(30).start(30));
    let walker = walker.action(Action::new()).action(leap(1)).action(leap(-1));
    problem(across(&grid).walker(walker), move || {
        breadth_first(
            31 * cells,
            0,
            |state| state / 31 == cells - 1,
            |state, frontier| {
                let mut go = |steps: &[(i32, i32)], used: usize| {
                    let near = steps.iter().filter_map(|&step| shifted(&grid, state / 31, step));
                    near.filter(|&next| grid.costs[next] > 0)
                        .for_each(|next| frontier.reach(next * 31 + used));
                };
                go(&STEPS, state % 31);
                if state % 31 < 30 {
                    go(&LEAPS, state % 31 + 1);
                }
            },
        )
    })
}

/// The peer finds where the body fits from prefix sums, for each trip, as Mazeway must.
fn large_body(scenario: &Scenario) -> Problem {
    let grid = scenario.grid.clone();
    let fits = |(row, column): Spot| (0..9).all(|n| grid.is_free((row + n / 3, column + n % 3)));
    let trips = scenario.sample(40).into_iter().filter(|trip| fits(trip.start) && fits(trip.goal));
    let trips: Vec<_> = trips.collect();
    let map = crate::trips::map_of(&grid, false);
    let walker = Walker::new().body(Body { down: 2, right: 2, ..Body::default() });
    let ours = trips.iter().map(|trip| {
        map.trip().start(trip.start).goal(trip.goal).walker(walker.clone()).build().unwrap()
    });
    let ours = ours.collect();
    let (rows, columns) = (grid.rows as usize, grid.columns as usize);
    let peer = move |start: Spot, goal: Spot| {
        let mut sums = vec![0_u32; (rows + 1) * (columns + 1)];
        for (row, costs) in grid.costs.chunks(columns).enumerate() {
            let mut in_row = 0;
            for (column, &cost) in costs.iter().enumerate() {
                in_row += u32::from(cost < 0);
                let above = row * (columns + 1) + column + 1;
                sums[above + columns + 1] = sums[above] + in_row;
            }
        }
        let fits = |&place: &usize| {
            let (row, column) = (place / columns, place % columns);
            let sum =
                |down: usize, right: usize| sums[(row + down) * (columns + 1) + column + right];
            row + 3 <= rows
                && column + 3 <= columns
                && sum(3, 3) + sum(0, 0) == sum(0, 3) + sum(3, 0)
        };
        let [start, goal] =
            [start, goal].map(|(row, column)| row as usize * columns + column as usize);
        breadth_first(
            rows * columns,
            start,
            |place| place == goal,
            |place, frontier| {
                let near = STEPS.into_iter().filter_map(|step| shifted(&grid, place, step));
                near.filter(fits).for_each(|next| frontier.reach(next));
            },
        )
    };
    (ours, Box::new(move || trips.iter().map(|trip| peer(trip.start, trip.goal)).collect()))
}

/// A maze dug depth first from its middle. Each door is dug later than its key, so that all can be had.
fn keys_to_collect() -> Problem {
    const SIDE: usize = 81;
    const KEYS: usize = 26;
    let (rng, start) = (&mut Rng::with_seed(0), 41 * SIDE + 41);
    let mut grid = Grid { rows: SIDE as u32, columns: SIDE as u32, costs: vec![-1; SIDE * SIDE] };
    let (mut trail, mut dug) = (vec![start], Vec::new());
    grid.costs[start] = 1;
    while let Some(&place) = trail.last() {
        let ways = STEPS
            .into_iter()
            .filter_map(|(down, right)| shifted(&grid, place, (2 * down, 2 * right)));
        let Some(next) = rng.choice(ways.filter(|&next| grid.costs[next] < 0).collect::<Vec<_>>())
        else {
            trail.pop();
            continue;
        };
        (grid.costs[next], grid.costs[(place + next) / 2]) = (1, 1);
        trail.push(next);
        dug.push(next);
    }
    let (mut gives, mut needs) = (vec![0_u32; SIDE * SIDE], vec![0_u32; SIDE * SIDE]);
    let free =
        (0..SIDE * SIDE).filter(|&place| grid.costs[place] > 0).map(|place| spot(&grid, place));
    let mut ours = across(&grid).start(spot(&grid, start)).goals(free);
    let mut numbers = rng.choose_multiple(0..dug.len(), 2 * KEYS);
    rng.shuffle(&mut numbers);
    for (key, pair) in numbers.chunks(2).enumerate() {
        let (place, door) = (dug[pair[0].min(pair[1])], dug[pair[0].max(pair[1])]);
        (gives[place], needs[door]) = (1 << key, 1 << key);
        ours = ours
            .tile(Tile::new().cells([spot(&grid, place)]).gives_keys([key.to_string()]))
            .tile(Tile::new().cells([spot(&grid, door)]).needs_keys([key.to_string()]));
    }
    // No flat array holds 2²⁶ sets of keys, so this peer has a hash set.
    problem(ours.goal_keys((0..KEYS).map(|key| key.to_string())), move || {
        let (mut seen, mut queue) = (HashSet::default(), VecDeque::from([(start, 0_u32, 0)]));
        while let Some((place, keys, steps)) = queue.pop_front() {
            if keys.count_ones() as usize == KEYS {
                return Some(steps);
            }
            for next in [place - SIDE, place + 1, place + SIDE, place - 1] {
                let is_open = grid.costs[next] > 0 && needs[next] & !keys == 0;
                if is_open && seen.insert((next as u32, keys | gives[next])) {
                    queue.push_back((next, keys | gives[next], steps + 1));
                }
            }
        }
        None
    })
}

/// The body is tried on the first of the largest maps.
pub fn table(scenarios: &[Scenario]) {
    let largest = scenarios.iter().rev().max_by_key(|scenario| scenario.grid.costs.len()).unwrap();
    let problems: [(&str, &dyn Fn() -> Problem); 6] = [
        ("1000x1000, ten walls to break", &walls_to_break),
        ("141x141, straight runs of 4 to 10", &straight_runs),
        ("512x512, turn costs", &turn_costs),
        ("200x200, 30 knight's jumps", &knights_jumps),
        (&format!("{}, a body of 3x3", largest.name), &|| large_body(largest)),
        ("81x81, 26 keys to collect", &keys_to_collect),
    ];
    let mut mean = 1.0;
    for (name, make) in problems {
        let ((mazes, mut peer), mut scratch) = (make(), Scratch::new());
        let count = mazes.len() as f64;
        let mut solve =
            move |maze: &Maze| Solver::new().solve_in(maze, &mut scratch).unwrap().cost();
        let mut ours = move || mazes.iter().map(&mut solve).collect::<Vec<_>>();
        let costs = peer();
        assert_eq!(ours(), costs, "{name}: the peer disagrees");
        assert!(costs.iter().any(Option::is_some), "{name}: there is no route");
        let times = race(vec![Box::new(ours), peer]);
        let (ours, peer, ratio) =
            (show(times[0] / count), show(times[1] / count), times[1] / times[0]);
        println!("{name:<36} {ours:>9} against {peer:>9}: {ratio:.2}x as fast");
        mean *= ratio.powf(1.0 / 6.0);
    }
    println!("geometric mean: {mean:.2}x");
}
