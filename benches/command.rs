//! Times `mazeway solve` as a whole process, on falling boards as lines of JSON.
//!
//! `cargo bench --bench command -- [OTHER]`, where `OTHER` is another `mazeway` to compare with.

#[path = "support/race.rs"]
mod race;

use std::process::Command;

use self::race::{Contender, race};

const OURS: &str = env!("CARGO_BIN_EXE_mazeway");
const BOARDS: usize = 200_000;

fn stdout(program: &str, arguments: &[&str]) -> Vec<u8> {
    let output = Command::new(program).args(arguments).env_remove("MAZEWAY_SERVER").output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}"));
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn main() {
    let other = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let programs: Vec<&str> = [OURS].into_iter().chain(other.as_deref()).collect();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("boards.jsonl");
    let boards = stdout(OURS, &["generate", "falling", "--count", &BOARDS.to_string()]);
    std::fs::write(&file, boards).unwrap();

    println!("{BOARDS} falling boards");
    for output in ["table", "judge", "json"] {
        let solve =
            |program| stdout(program, &["solve", "--output", output, file.to_str().unwrap()]);
        let answers = solve(OURS);
        let lines = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        assert_eq!(lines(&answers), BOARDS + usize::from(output == "table"));
        // Objects gain fields from one release to the next.
        let is_alike = |found: &[u8]| match output {
            "json" => lines(found) == BOARDS,
            _ => found == answers,
        };
        let contender = |&program| -> Contender<()> {
            let (solve, is_alike) = (&solve, &is_alike);
            Box::new(move || assert!(is_alike(&solve(program)), "{program} gave other answers"))
        };
        let times = race(programs.iter().map(contender).collect());
        print!("--output {output:<5} {:.3} s", times[0]);
        match times.get(1) {
            Some(other) => {
                println!(", {:.1}× as fast as the other's {other:.3} s", other / times[0])
            }
            None => println!(),
        }
    }
}
