//! Solve time on one thread, as a ratio to the faster of two peers in the same run.
//!
//! `cargo bench --bench solver [-- PART OF A NAME]`

#[allow(dead_code)]
mod peers;
#[path = "../support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Duration;

use mazeway::generators::{Draft, Random, Rules};
use mazeway::{Maze, Puzzle, Solver};
use peers::{Answer, Blizzard, Falling, Weighted, World};
use support::{Contender, name_filter, race, solvable};

struct Workload {
    name: &'static str,
    /// Enough that the branch predictor cannot learn them.
    mazes: usize,
    draft: fn(&mut Random) -> Draft,
}

const WORKLOADS: &[Workload] = &[
    Workload {
        name: "impact 100x100",
        mazes: 32,
        draft: |random| Draft::impact((100, 100), None, 300, 10, random),
    },
    Workload {
        name: "impact 1000x1000",
        mazes: 1,
        draft: |random| Draft::impact((1000, 1000), None, 300, 10, random),
    },
    Workload { name: "lanes 100x100", mazes: 32, draft: |random| Draft::lanes((100, 100), random) },
    Workload {
        name: "four-way 1000x1000",
        mazes: 1,
        draft: |random| Draft::four_way((1000, 1000), random),
    },
    Workload { name: "corridors 2048x2048", mazes: 1, draft: |_| Draft::corridors((2048, 2048)) },
    Workload {
        name: "falling 8x8",
        mazes: 4096,
        draft: |random| Draft::falling((8, 8), 15, random),
    },
    Workload {
        name: "falling 64x64",
        mazes: 16,
        draft: |random| Draft::falling((64, 64), 5, random),
    },
    Workload {
        name: "falling 256x256",
        mazes: 2,
        draft: |random| Draft::falling((256, 256), 5, random),
    },
    Workload {
        name: "blizzard 25x120",
        mazes: 16,
        draft: |random| Draft::blizzard((25, 120), 20, random),
    },
];

fn show(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}

fn ours(mazes: &[Maze], with_route: bool) -> impl Iterator<Item = u64> {
    let solver = Solver::new().include_route(with_route);
    mazes.iter().map(move |maze| black_box(solver.solve(black_box(maze))).unwrap().cost().unwrap())
}

fn compare<W: World>(name: &str, mazes: &[Maze], worlds: &[W], equal_costs: bool) {
    let peers: &[fn(&W) -> Answer] = if equal_costs {
        &[
            peers::breadth_first::<false>,
            peers::breadth_first::<true>,
            peers::crate_breadth_first,
            peers::crate_a_star,
        ]
    } else {
        &[peers::heap::<false>, peers::heap::<true>, peers::crate_dijkstra]
    };
    let theirs =
        |peer: fn(&W) -> Answer| worlds.iter().map(move |world| peer(black_box(world)).unwrap().0);
    assert!(ours(mazes, false).eq(ours(mazes, true)), "{name}: the route changed a cost");
    for &peer in peers {
        assert!(theirs(peer).eq(ours(mazes, false)), "{name}: a peer disagrees");
    }

    let mut contenders: Vec<Contender<u64>> =
        vec![Box::new(|| ours(mazes, false).sum()), Box::new(|| ours(mazes, true).sum())];
    contenders
        .extend(peers.iter().map(|&peer| Box::new(move || theirs(peer).sum()) as Contender<u64>));
    let times: Vec<f64> = race(contenders).iter().map(|time| time / mazes.len() as f64).collect();
    let &[cost, route, textbook, textbook_route, library, ref a_star @ ..] = times.as_slice()
    else {
        return;
    };
    println!(
        "{name:<20} {:>8} {:>8} {:>9} {:>9} {:>11} {:>8.1}x {:>8.1}x {:>9}",
        show(cost),
        show(route),
        show(textbook),
        show(textbook_route),
        show(library),
        textbook.min(library) / cost,
        textbook_route.min(library) / route,
        a_star.first().map_or(String::new(), |a_star| format!("{:.1}x", a_star / route)),
    );
}

fn run(workload: &Workload) {
    let (drafts, mazes) = solvable(workload.mazes, workload.draft);
    let (name, each) = (workload.name, drafts.iter());
    match drafts[0].rules {
        Rules::Impact => {
            compare(name, &mazes, &each.map(Weighted::<true>).collect::<Vec<_>>(), false)
        }
        Rules::FourWay => {
            let equal_costs = drafts[0].costs.iter().all(|cost| cost.abs() == 1);
            compare(name, &mazes, &each.map(Weighted::<false>).collect::<Vec<_>>(), equal_costs);
        }
        Rules::Falling => compare(name, &mazes, &each.map(Falling).collect::<Vec<_>>(), true),
        Rules::Blizzard => {
            compare(name, &mazes, &each.map(Blizzard::new).collect::<Vec<_>>(), true)
        }
        Rules::Guards => unreachable!("no workload here has guards"),
    }
}

fn parsing() {
    let (drafts, _) = solvable(32, WORKLOADS[0].draft);
    let texts: Vec<String> = drafts.iter().filter_map(Draft::text).collect();
    let ours = |text: &String| u64::from(black_box(text.parse::<Puzzle>().unwrap()).maze().rows());
    let theirs = |text: &String| {
        let numbers: Vec<i32> =
            text.split_ascii_whitespace().map(|word| word.parse().unwrap()).collect();
        black_box(numbers)[0] as u64
    };
    let contenders: Vec<Contender<u64>> = vec![
        Box::new(|| texts.iter().map(&ours).sum::<u64>()),
        Box::new(|| texts.iter().map(theirs).sum()),
    ];
    let [ours, theirs] = race(contenders)[..] else { return };
    let ratio = theirs / ours;
    println!(
        "parsing impact 100x100: {}, {ratio:.1}x split_ascii_whitespace and str::parse",
        show(ours / 32.0)
    );
}

fn scaling() {
    let [small, large] = [640, 2024]
        .map(|side| solvable(1, |random| Draft::impact((side, side), None, 300, 10, random)).1);
    let contenders: Vec<Contender<u64>> =
        vec![Box::new(|| ours(&small, false).sum()), Box::new(|| ours(&large, false).sum())];
    let [small, large] = race(contenders)[..] else { return };
    let (ratio, small, large) = (large / small, show(small), show(large));
    println!("scaling impact 640x640 to 2024x2024: {small} to {large}, {ratio:.1}x the time");
}

fn main() {
    let filter = name_filter();
    println!(
        "{:<20} {:>8} {:>8} {:>9} {:>9} {:>11} {:>9} {:>9} {:>9}",
        "", "cost", "route", "textbook", "+ route", "pathfinding", "cost only", "route", "over A*"
    );
    WORKLOADS.iter().filter(|workload| workload.name.contains(&filter)).for_each(run);
    for (name, run) in [("parsing", parsing as fn()), ("scaling", scaling)] {
        if name.contains(&filter) {
            run();
        }
    }
}
