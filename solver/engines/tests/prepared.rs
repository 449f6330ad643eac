//! Prepared maps, against the naive solver and against the same maps unprepared.

use super::fields::assert_field;
use super::oracle::Group;
use super::*;
use crate::solver::engines::general::GeneralSearch;
use crate::solver::prepare::{Nodes, Prepared, first_step, second_step};
use crate::solver::search::{Heuristic, Next, UniformPrices};

/// Blocks, slopes and specks of wall, on costs that are all alike or that vary.
pub(super) fn landscape(sides: RangeInclusive<u32>, costs: Costs, seed: u64) -> Spec {
    let rng = &mut Rng::with_seed(!seed);
    let rows = if seed.is_multiple_of(16) { 1..=3 } else { sides.clone() };
    let columns = if seed % 16 == 1 { 1..=3 } else { sides };
    let mut spec = Recipe { rows, columns, costs, groups: 0..=0 }.spec(seed);
    if rng.bool() && !spec.costs.is_empty() {
        let free = spec.costs.iter().copied().max().unwrap().max(1);
        spec.costs.iter_mut().filter(|cost| **cost < 0).for_each(|cost| *cost = free);
        for _ in 0..rng.usize(..=spec.costs.len() / 30) {
            let (top, left, slope) =
                (rng.i64(0..spec.rows), rng.i64(0..spec.columns), rng.i64(-1..=1));
            let (rows, columns) = (rng.i64(1..9), rng.i64(1..6));
            for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                let (row, column) = (top + row, left + column + slope * row);
                if spec.cost((row, column)).is_some() {
                    spec.costs[(row * spec.columns + column) as usize] = -1;
                }
            }
        }
    }
    let eight = MoveSet::EIGHT;
    if let Some(moves) = [MoveSet::STRAIGHT, eight, eight, MoveSet::ALL_NINE].get(rng.usize(..5)) {
        spec.cycle = vec![moves.iter().collect()];
    }
    let rules = [CornerRule::Cut, CornerRule::AvoidFixedWalls, CornerRule::NoSqueeze];
    spec.corner_rule = rules[rng.usize(..3)];
    if rng.bool() {
        spec.add_weights(rng);
    }
    spec
}

pub(super) fn any_spot(spec: &Spec, rng: &mut Rng) -> (i64, i64) {
    (rng.i64(0..spec.rows), rng.i64(0..spec.columns))
}

pub(super) fn add_standing_walls(spec: &mut Spec, rng: &mut Rng) {
    spec.hold_goal = rng.bool();
    spec.groups.push(Group {
        cells: (0..rng.usize(1..12)).map(|_| any_spot(spec, rng)).collect(),
        drift: Vec::new(),
        solid: Vec::new(),
        area: Area::new(0, 0, spec.rows as u32, spec.columns as u32),
        edge: Edge::Open,
        from_tick: rng.u32(..=spec.start_tick),
        until_tick: None,
        drift_once: false,
    });
}

/// The map of `spec` after each step of its preparation.
pub(super) fn steps(spec: &Spec) -> Vec<Map> {
    let map = spec.builder().build_map().unwrap();
    let mut steps = vec![first_step(&map, &mut unlimited()).unwrap()];
    steps.extend(second_step(&steps[0], &mut unlimited()).unwrap());
    let most_bytes = map.bytes() + 320 * map.cell_count() + 4500;
    assert!(steps.iter().all(|step| step.bytes() <= most_bytes), "{spec:?}");
    steps
}

fn prepared(spec: &Spec) -> Map {
    steps(spec).pop().unwrap()
}

/// The trip of `maze`, on another `map`.
pub(super) fn on(map: &Map, maze: MazeBuilder) -> MazeBuilder {
    maze.split().unwrap().1.on(map.clone())
}

/// `maze` is the trip of `spec`, which has this `cost`.
pub(super) fn assert_trip(maze: &Maze, spec: &Spec, cost: Option<u64>, scratch: &mut Scratch) {
    let solver = Solver::new().include_route(true);
    let outcome = solver.solve_in(maze, scratch).unwrap();
    assert_eq!(outcome.cost(), cost, "{spec:?}");
    assert_eq!(Solver::new().solve_in(maze, scratch).unwrap().cost(), cost, "{spec:?}");
    assert_eq!(solver.solve(maze).unwrap(), outcome, "the scratch mattered: {spec:?}");
    if let Some(route) = outcome.route() {
        assert_eq!(spec.naive_replay(route.moves()), Ok((cost.unwrap(), true)), "{spec:?}");
    }
}

/// Several trips on each map after each step, all in one scratch. `expected` gives the cost of a trip.
fn compare_trips(
    maps: impl Iterator<Item = Spec>,
    trips: usize,
    change: impl Fn(&mut Spec, &mut Rng),
    expected: impl Fn(&Spec) -> Option<u64>,
) -> BTreeMap<&'static str, usize> {
    let (mut tally, scratch, rng) = (BTreeMap::new(), &mut Scratch::new(), &mut Rng::with_seed(0));
    let solver = Solver::new().include_route(true);
    for spec in maps {
        let steps = steps(&spec);
        for _ in 0..trips {
            let goals = (0..[1, 1, 1, 3, 20][rng.usize(..5)]).map(|_| any_spot(&spec, rng));
            let mut spec = Spec { goals: goals.collect(), ..spec.clone() };
            spec.start = any_spot(&spec, rng);
            change(&mut spec, rng);
            let cost = expected(&spec);
            assert_eq!(solver.solve_in(&spec.maze(), scratch).unwrap().cost(), cost, "{spec:?}");
            for map in &steps {
                let maze = on(map, spec.builder()).build().unwrap();
                assert_trip(&maze, &spec, cost, scratch);
                if !maze.is_start_blocked() && !maze.is_goal(maze.start()) {
                    *tally.entry(engine(&maze, cost.is_some())).or_default() += 1;
                }
            }
        }
    }
    tally
}

/// What answers a trip on a prepared map.
fn engine(maze: &Maze, has_route: bool) -> &'static str {
    let prepared = Prepared::of(maze.map()).unwrap();
    let is_by_hierarchy = handles(maze, hierarchy::HANDLES)
        && hierarchy::suits(maze)
        && ask(hierarchy::search, maze, false) != Decision::Declined;
    match (Prepared::hierarchy(maze.map()), &prepared.landmarks) {
        _ if prepared.goals_in_reach(maze).next().is_none() => "components",
        (Some((own, _)), _) if is_by_hierarchy && own.is_flat => "flat",
        (Some((own, _)), _) if is_by_hierarchy => match (&own.nodes, maze.corner_rule()) {
            (Nodes::Cells(_), _) if own.is_undirected() => "undirected",
            (Nodes::Cells(_), _) => "directed",
            (Nodes::Corners(corners), _) if !corners.has_diagonals => "four moves",
            (_, CornerRule::Cut) => "cutting",
            (_, CornerRule::NoSqueeze) => "not squeezing",
            _ => "avoiding",
        },
        (_, None) => "nothing",
        _ if !has_route => "landmarks, no route",
        (_, Some(landmarks)) if landmarks.is_reversible => "reversible landmarks",
        (_, Some(_)) => "one-way landmarks",
    }
}

fn assert_each_ran(tally: &BTreeMap<&'static str, usize>, engines: &[&str]) {
    assert!(engines.iter().all(|engine| tally.get(engine) >= Some(&20)), "{tally:?}");
}

const CORNERS: &[&str] =
    &["four moves", "cutting", "not squeezing", "avoiding", "components", "flat"];
const CELLS: &[&str] = &["undirected", "directed", "components"];
const LANDMARKS: &[&str] = &["reversible landmarks", "one-way landmarks", "components"];

fn on_plain_map(spec: &Spec) -> Option<u64> {
    by_general_search(&spec.maze())
}

#[test]
fn equal_costs() {
    let maps = (0..700).map(|seed| landscape(4..=16, Costs::Equal, seed));
    assert_each_ran(&compare_trips(maps, 5, |_, _| {}, Spec::naive_cost), CORNERS);
}

/// Rows and columns of more than one word.
#[test]
fn equal_costs_on_larger_maps() {
    let maps = (0..150).map(|seed| landscape(40..=80, Costs::Equal, seed));
    let maps = maps.filter(|spec| UniformPrices::of(spec.maze().map()).is_some());
    assert_each_ran(&compare_trips(maps, 12, |_, _| {}, on_plain_map), CORNERS);
}

/// Rooms in rows, joined by a tree of doorways and a few more, which make loops.
fn labyrinth(seed: u64) -> Spec {
    let (mut spec, rng) = (landscape(30..=70, Costs::Equal, seed), &mut Rng::with_seed(seed));
    let (pitch, loops) = (rng.i64(2..=6), rng.u8(..5));
    let (free, columns) = (rng.i32(1..=3), spec.columns);
    let is_wall = |place| (place / columns) % pitch == 0 || (place % columns) % pitch == 0;
    let cost = |place| if is_wall(place) { Maze::WALL } else { free };
    spec.costs = (0..spec.rows * columns).map(cost).collect();
    for top in (0..spec.rows).step_by(pitch as usize) {
        for left in (0..spec.columns).step_by(pitch as usize) {
            let mut doorways = [(top, left + rng.i64(1..pitch)), (top + rng.i64(1..pitch), left)];
            rng.shuffle(&mut doorways);
            for &(row, column) in &doorways[..1 + usize::from(rng.u8(..8) < loops)] {
                if row < spec.rows && column < spec.columns {
                    spec.costs[(row * spec.columns + column) as usize] = free;
                }
            }
        }
    }
    spec
}

#[test]
fn shortcuts_and_cores() {
    let maps = || {
        let landscapes = (200..300).map(|seed| landscape(50..=70, Costs::Equal, seed));
        let maps = (0..150).map(labyrinth).chain(landscapes);
        maps.filter(|spec| UniformPrices::of(spec.maze().map()).is_some())
    };
    let (mut with_both, mut without_hubs) = (0, 0);
    for map in maps().map(|spec| prepared(&spec)) {
        let Some((own, _)) = Prepared::hierarchy(&map) else { continue };
        with_both += usize::from((1..own.node_count()).contains(&(own.hub_count() as usize)));
        without_hubs += usize::from(own.hub_count() == 0 && own.node_count() > 0);
    }
    assert!(with_both >= 10 && without_hubs >= 10, "{with_both} with hubs, {without_hubs} without");
    assert_each_ran(&compare_trips(maps(), 12, |_, _| {}, on_plain_map), CORNERS);
}

#[test]
fn jump_points_find_what_the_corners_do() {
    let mut tally = BTreeMap::new();
    for seed in 0..500 {
        let (spec, rng) = (landscape(3..=80, Costs::Equal, seed), &mut Rng::with_seed(seed));
        if UniformPrices::of(spec.maze().map()).is_none() {
            continue;
        }
        let map = steps(&spec).into_iter().take(1 + seed as usize / 2 % 2).next_back().unwrap();
        let free: Vec<Cell> = map.grid().cells().filter(|&cell| map.cost(cell).is_some()).collect();
        for _ in 0..free.len().min(20) {
            let [start, goal] = [(); 2].map(|()| free[rng.usize(..free.len())]);
            let maze = map.trip().start(start).goal(goal).build().unwrap();
            let Decision::Answered(found) = ask(jump_points::search, &maze, true) else { continue };
            let expected = solved_cost(&maze);
            let check = |found: Found| {
                let check = Solver::new().check_route(&maze, &found.moves).unwrap();
                (found.cost, check.verdict())
            };
            assert_eq!(
                found.map(check),
                expected.map(|cost| (cost, Verdict::Optimal)),
                "{start} to {goal}: {spec:?}"
            );
            *tally.entry(engine(&maze, expected.is_some())).or_default() += 1;
        }
    }
    assert_each_ran(&tally, CORNERS);
}

#[test]
fn varied_costs() {
    let maps = (0..500).map(|seed| landscape(3..=16, Costs::Varied, seed));
    assert_each_ran(&compare_trips(maps, 4, |_, _| {}, Spec::naive_cost), CELLS);
}

/// With cores of hundreds of hubs, which take several samples to put in order.
#[test]
fn varied_costs_on_larger_maps() {
    let maps = (0..60).map(|seed| {
        let mut spec = landscape(40..=70, Costs::Varied, seed);
        spec.add_specials(if seed % 3 == 0 { 200 } else { 0 }, false, &mut Rng::with_seed(seed));
        spec
    });
    assert_each_ran(&compare_trips(maps, 12, |_, _| {}, on_plain_map), CELLS);
}

/// Cheap ground with specks, or a river, of cells so dear that heights saturate on them.
fn with_outliers(mut spec: Spec, seed: u64) -> Spec {
    let rng = &mut Rng::with_seed(seed);
    let dearest = i32::MAX
        / spec.cost_rule.cells_paid() as i32
        / *spec.weights.iter().max().unwrap().max(&1) as i32;
    let (outlier, river) = (dearest.min([400, 40_000, i32::MAX][rng.usize(..3)]), rng.i64(0..20));
    for (place, cost) in (0..).zip(&mut spec.costs).filter(|(_, cost)| **cost >= 0) {
        let is_outlier = place % spec.columns == river || rng.u8(..12) == 0;
        *cost = if is_outlier { outlier } else { outlier.min(*cost % 10) };
    }
    spec
}

#[test]
fn outliers() {
    let maps = (0..300).map(|seed| with_outliers(landscape(3..=16, Costs::Varied, seed), seed));
    assert_each_ran(&compare_trips(maps, 4, |_, _| {}, Spec::naive_cost), CELLS);
}

#[test]
fn tiles() {
    let maps = (0..600).map(|seed| {
        let mut spec = landscape(3..=12, either_costs(seed), seed / 2);
        spec.add_specials(1 + seed as usize % 23, seed % 3 == 0, &mut Rng::with_seed(seed));
        spec
    });
    let tally = compare_trips(maps, 4, |_, _| {}, Spec::naive_cost);
    assert_each_ran(&tally, &["directed", "one-way landmarks", "components"]);
}

#[test]
fn standing_walls() {
    let maps = (0..600).map(|seed| {
        let mut spec =
            landscape(8..=20, if seed % 3 == 0 { Costs::Varied } else { Costs::Equal }, seed);
        spec.add_specials(if seed % 7 == 0 { 20 } else { 0 }, false, &mut Rng::with_seed(seed));
        spec
    });
    let tally = compare_trips(maps, 5, add_standing_walls, on_plain_map);
    assert_each_ran(&tally, &[CORNERS, CELLS, LANDMARKS].concat());
}

#[test]
fn moving_walls() {
    let maps = (0..300).map(|seed| landscape(4..=10, either_costs(seed), seed));
    let add_walls = |spec: &mut Spec, rng: &mut Rng| match rng.bool() {
        true => spec.add_robots(rng.usize(1..6), rng),
        false => spec.add_guards(rng.usize(1..4), rng),
    };
    assert_each_ran(&compare_trips(maps, 3, add_walls, Spec::naive_cost), LANDMARKS);
}

/// The searches take a cell's first cost as final, which only a consistent bound allows.
#[test]
fn no_move_lowers_the_bound_by_more_than_it_pays() {
    let mut above_a_line = 0;
    for seed in 0..400 {
        let mut spec = landscape(10..=40, either_costs(seed), seed);
        if seed % 6 == 1 {
            spec = with_outliers(spec, seed);
        }
        spec.add_specials(if seed % 5 == 0 { 30 } else { 0 }, false, &mut Rng::with_seed(seed));
        let maze = on(&prepared(&spec), spec.builder()).build().unwrap();
        let (map, mut alt) = (maze.map(), Alt::new(&maze, &mut unlimited()).unwrap());
        let mut line = StraightLine::new(&maze, &mut unlimited()).unwrap();
        for cell in map.grid().cells().filter(|&cell| map.cost(cell).is_some()) {
            let state = State { cell, ..maze.first_state() };
            for (State { cell: next, .. }, price) in
                Move::ALL.into_iter().filter_map(|step| maze.step(state, step).ok())
            {
                assert!(alt.at(cell) <= u64::from(price) + alt.at(next), "{cell}: {spec:?}");
            }
            above_a_line += usize::from(alt.at(cell) > line.at(cell));
        }
    }
    assert!(above_a_line > 20_000, "landmarks helped on only {above_a_line} cells");
}

#[test]
fn routes_over_free_cells_stay_short() {
    let mut costs = vec![0; 200 * 200];
    costs[0] = 1;
    let map = Maze::builder(200, 200).costs(costs).build_map().unwrap();
    let solver = Solver::new().include_route(true);
    for map in [solver.prepare(&map).unwrap(), map] {
        let maze = map.trip().start((100, 100)).goal((120, 90)).build().unwrap();
        let found = ask(grid_a_star::search, &maze, true).answer().flatten().unwrap();
        assert_eq!((found.cost, found.moves.len()), (0, 30));
    }
}

/// Longer than an edge or a height can count, and dearer than 32 bits.
#[test]
fn very_long_maps() {
    for (length, cost, is_tall) in
        [(65_535, i32::MAX, false), (65_535, 1, true), (66_000, i32::MAX, true)]
    {
        let (rows, columns) = if is_tall { (length, 2) } else { (2, length) };
        let spot = |along: u32, side: u32| if is_tall { (along, side) } else { (side, along) };
        let mut costs = vec![cost; 2 * length as usize];
        for (row, column) in [spot(5, 0), spot(length - 5, 1)] {
            costs[(row * columns + column) as usize] = -1;
        }
        let map = Maze::builder(rows, columns).costs(costs).build_map().unwrap();
        let solver = Solver::new().include_route(true);
        let trip = solver.prepare(&map).unwrap().trip().start((0, 0)).goal(spot(length - 1, 1));
        let outcome = solver.solve(&trip.build().unwrap()).unwrap();
        assert_eq!(outcome.cost(), Some(u64::from(length + 2) * cost as u64));
    }
}

#[test]
fn preparing_stops_at_a_limit_and_never_settles_for_less() {
    let costs: Vec<i32> =
        (0..150 * 150).map(|index| if index % 37 == 0 { -1 } else { 1 }).collect();
    let map = Maze::builder(150, 150).costs(costs).build_map().unwrap();
    let whole = Solver::new().prepare(&map).unwrap().bytes();
    let within = |bytes| Solver::new().memory_limit(bytes).prepare(&map).map(|map| map.bytes());
    let results: Vec<_> = (19..=25).map(|bits| within(1 << bits)).collect();
    assert!(results.contains(&Ok(whole)) && results.contains(&Err(SolveError::SearchTooLarge)));
    assert!(results.iter().flatten().all(|&bytes| bytes == whole));
    let cancelled = Solver::new().cancel_flag(std::sync::Arc::new(true.into()));
    assert_eq!(cancelled.prepare(&map).err(), Some(SolveError::Cancelled));
}

/// Counted work and memory, which unlike time are the same on every run.
#[test]
fn small_questions_ask_for_nothing_in_proportion_to_the_map() {
    for dearest in [1, 9] {
        let cost = |index: i32| {
            if index % 160 == 150 || index % 41 == 0 { -1 } else { 1 + index % dearest }
        };
        let map = Maze::builder(160, 160).costs((0..160 * 160).map(cost).collect::<Vec<_>>());
        let map = Solver::new().prepare(&map.build_map().unwrap()).unwrap();
        let (trip, scratch) = (map.trip().start((100, 101)), &mut Scratch::new());
        Solver::new().solve_in(&trip.clone().goal((3, 4)).build().unwrap(), scratch).unwrap();
        let solver = Solver::new().memory_limit(1 << 14).time_limit(std::time::Duration::ZERO);
        for (goal, has_route) in [((100, 102), true), ((104, 96), true), ((100, 155), false)] {
            let outcome = solver.solve_in(&trip.clone().goal(goal).build().unwrap(), scratch);
            assert_eq!(outcome.unwrap().cost().is_some(), has_route);
        }
        let range = trip.build_field(FieldDirection::FromStart).unwrap().max_cost(8);
        assert_eq!(solver.solve_field(&range).unwrap().cost(Cell::new(100, 101)), Some(0));
    }
}

struct NoHeuristic;

impl Heuristic for NoHeuristic {
    fn cost_left(&mut self, _: State) -> Option<u64> {
        Some(0)
    }
}

/// Large enough for the sweeps' blocks, against the general search, which the naive solver vouches for.
#[test]
fn fields_on_flat_arrays_agree_with_the_general_search() {
    let mut entries = 0;
    for seed in 0..160 {
        let sides = if seed % 8 == 2 { 130..=270 } else { 16..=70 };
        let (mut spec, rng) =
            (landscape(sides, either_costs(seed / 8), seed), &mut Rng::with_seed(seed));
        match seed % 8 {
            2 | 6 => (spec.weights, spec.corner_rule) = ([1; 3], CornerRule::Cut),
            4 if spec.costs.len() < 1500 => add_standing_walls(&mut spec, rng),
            0 | 5 => spec.add_specials(40, false, rng),
            _ => {}
        }
        spec.cycle.truncate(4);
        let (maze, mut expected, meter) = (spec.maze(), BTreeMap::new(), &mut unlimited());
        let visit = |state: State, cost, _| {
            (!maze.is_start_blocked()).then(|| {
                expected.entry(state.cell).or_insert(cost);
                Next::Continue
            })
        };
        let mut search = GeneralSearch::for_field(&maze, &mut NoHeuristic, meter).unwrap();
        search.run(&mut NoHeuristic, u64::MAX, visit, meter).unwrap();
        let query = spec.builder().build_field(FieldDirection::FromStart).unwrap();
        assert_field(query, |cell| expected.get(&cell).copied(), seed);
        entries += expected.len();
    }
    assert!(entries > 200_000, "only {entries} entries were compared");
}
