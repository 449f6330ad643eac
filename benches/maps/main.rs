//! Trips and fields on maps that do not change, on one thread, as ratios to peers in the same run.
//!
//! `cargo bench --bench maps -- [FOLDER | FILE.scen]... [--only PART OF A TITLE] [--trips COUNT]`
//!
//! It takes the scenarios of the Moving AI benchmarks, and generates maps where it is given none.

mod fields;
mod matrices;
mod moving_ai;
#[path = "../support/race.rs"]
mod race;
mod trips;
mod tuned;
mod walkers;

use std::path::PathBuf;
use std::time::Duration;

use moving_ai::Scenario;
use tuned::{EQUAL, NOISY, SMOOTH};

fn show(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}

fn scenario_files(path: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path] };
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "scen"));
    files.sort();
    files
}

fn main() {
    let (mut files, mut only, mut count) = (Vec::new(), String::new(), 300);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--only" => only = arguments.next().expect("--only needs a part of a title"),
            "--trips" => count = arguments.next().unwrap().parse().expect("--trips needs a count"),
            "--bench" => {}
            _ => files.extend(scenario_files(argument.into())),
        }
    }
    let scenarios = match files.is_empty() {
        true => Scenario::generated(),
        false => files.iter().map(|file| Scenario::read(file)).collect(),
    };
    let tables: [(&str, &dyn Fn()); 14] = [
        ("lengths", &|| trips::check_lengths(&scenarios)),
        ("the peer", &|| trips::peers(&scenarios, count)),
        ("eight moves", &|| trips::table::<true, EQUAL>(&scenarios, count, 0)),
        ("four moves", &|| trips::table::<false, EQUAL>(&scenarios, count, 0)),
        ("smooth costs", &|| trips::table::<false, SMOOTH>(&scenarios, count, 0)),
        ("noisy costs", &|| trips::table::<false, NOISY>(&scenarios, count, 0)),
        ("50 buildings", &|| trips::table::<true, EQUAL>(&scenarios, count, 50)),
        ("fewest turns", &|| trips::fewest_turns(&scenarios, count)),
        ("walkers", &|| walkers::table(&scenarios)),
        ("prepared matrices", &|| matrices::table(&scenarios, 1000, true)),
        ("unprepared matrices", &|| matrices::table(&scenarios, 50, false)),
        ("one change", &|| trips::one_change(&scenarios)),
        ("whole fields", &fields::whole),
        ("small questions", &fields::small_questions),
    ];
    for (title, run) in tables
        .into_iter()
        .filter(|table| table.0.starts_with(&only) || table.0.contains(&format!(" {only}")))
    {
        println!("\n{title}");
        run();
    }
}
