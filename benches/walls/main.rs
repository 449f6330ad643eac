//! Moving walls on one thread, route included, as ratios to peers in the same run.
//!
//! `cargo bench --bench walls [-- PART OF A NAME]`

mod events;
#[allow(dead_code, reason = "only the guards are generated here")]
mod grid;
mod guards;
mod hard;
#[allow(dead_code, unused_imports, reason = "each benchmark uses a part")]
#[path = "../support/mod.rs"]
mod support;
mod warehouse;

use std::time::Duration;

use mazeway::{Maze, Solver};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn solve(maze: &Maze) -> Option<u64> {
    std::hint::black_box(Solver::new().include_route(true).solve(maze)).unwrap().cost()
}

/// The most MiB that `task` holds at once.
fn peak<T>(task: impl FnOnce() -> T) -> f64 {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    task();
    (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)
}

fn show(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}

/// Races Mazeway and a peer, which must agree, and prints a row.
fn compare(
    name: &str,
    mut ours: impl FnMut() -> Option<u64>,
    mut peer: impl FnMut() -> Option<u64>,
) {
    assert_eq!(ours(), peer(), "{name}: the peer disagrees");
    let [ours, peer] = support::race(vec![Box::new(ours), Box::new(peer)])[..] else { return };
    println!("{name:<44} {:>9} against {:>9}: {:.2}x as fast", show(ours), show(peer), peer / ours);
}

/// Prints how the time and the memory grow from `small` to `large`.
fn growth<T>(name: &str, mut small: impl FnMut() -> T, mut large: impl FnMut() -> T) {
    let memory = peak(&mut large) / peak(&mut small);
    let [small, large] = support::race(vec![Box::new(small), Box::new(large)])[..] else { return };
    println!(
        "{name:<44} {:>9} to {:>9}: {:.1}x the time, {memory:.1}x the memory",
        show(small),
        show(large),
        large / small
    );
}

fn main() {
    let parts: [(&str, fn()); 4] = [
        ("guards", guards::run),
        ("hard", hard::run),
        ("warehouse", warehouse::run),
        ("events", events::run),
    ];
    let filter = support::name_filter();
    parts.into_iter().filter(|part| part.0.contains(&filter)).for_each(|part| part.1());
}
