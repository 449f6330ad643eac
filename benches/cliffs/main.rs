//! Hunts for mazes on which Mazeway is slower than a plain Dijkstra over cell, tick and keys.
//!
//! `cargo bench --bench cliffs -- [COUNT [FIRST SEED]]`
//!
//! It fails if a maze takes over twice the plain search's time and a millisecond.

mod mazes;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/oracle/mod.rs"]
mod oracle;
mod plain;

use std::time::{Duration, Instant};

use mazeway::{Cell, FieldDirection, Solver};
use oracle::Spec;

/// The least of several times, of which a slow task gets fewer.
fn timed<T>(mut task: impl FnMut() -> T) -> (Duration, T) {
    let (first, mut least) = (Instant::now(), Duration::MAX);
    for turn in 1.. {
        let began = Instant::now();
        let result = task();
        least = least.min(began.elapsed());
        if turn == 3 || first.elapsed() > Duration::from_millis(100) {
            return (least, result);
        }
    }
    unreachable!()
}

/// The route's cost alone, or the cost of every cell. Building the maze is part of the time.
fn ours(spec: &Spec, is_field: bool) -> Vec<Option<u64>> {
    let solver = Solver::new().include_route(true);
    if !is_field {
        return vec![solver.solve(&spec.maze()).unwrap().cost()];
    }
    let field = solver
        .solve_field(&spec.builder().build_field(FieldDirection::FromStart).unwrap())
        .unwrap();
    let cell = |place| Cell::new((place / spec.columns) as u32, (place % spec.columns) as u32);
    (0..spec.rows * spec.columns).map(|place| field.cost(cell(place))).collect()
}

fn is_cliff(own: Duration, plain: Duration) -> bool {
    own > 2 * plain + Duration::from_millis(1)
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<u64>().ok());
    let (count, first) = (numbers.next().unwrap_or(200), numbers.next().unwrap_or(0));
    for (name, spec, is_field) in mazes::former_cliffs() {
        println!("{name:<56}{:>9.1?}", timed(|| ours(&spec, is_field)).0);
    }
    let (mut rows, mut given_up) = (Vec::new(), 0);
    for seed in first..first + count {
        let ((spec, rules), is_field) = (mazes::mixed(seed), seed % 2 == 1);
        let (mut own, answer) = timed(|| ours(&spec, is_field));
        let (mut plain, expected) = timed(|| plain::search(&spec, is_field));
        // A shared machine can halve its speed between the two, so both get more turns.
        for _ in 0..3 {
            if is_cliff(own, plain) {
                own = own.min(timed(|| ours(&spec, is_field)).0);
                plain = plain.min(timed(|| plain::search(&spec, is_field)).0);
            }
        }
        given_up += usize::from(expected.is_none());
        assert!(
            expected.is_none_or(|expected| expected == answer),
            "seed {seed}: the answers differ"
        );
        let kind = if is_field { "field" } else { "route" };
        let line =
            format!("{own:>9.1?} {plain:>9.1?}  seed {seed}: {kind}, side {}, {rules}", spec.rows);
        rows.push((own.div_duration_f64(plain), is_cliff(own, plain), line));
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("\n Ratio   Mazeway     Plain");
    let shown = rows.iter().enumerate().filter(|(rank, row)| *rank < 10 || row.1);
    shown.for_each(|(_, (ratio, is_cliff, line))| {
        println!("{ratio:>5.2}{} {line}", if *is_cliff { '!' } else { ' ' })
    });
    let mean = (rows.iter().map(|row| row.0.ln()).sum::<f64>() / rows.len() as f64).exp();
    let cliffs = rows.iter().filter(|row| row.1).count();
    println!(
        "\ngeometric mean {mean:.2}; the plain search gave up on {given_up}; {cliffs} of {count} are cliffs"
    );
    assert_eq!(cliffs, 0);
}
