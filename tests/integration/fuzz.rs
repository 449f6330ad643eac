//! Seeded fuzzing of everything that reads input. `FUZZ_SECONDS=600` makes each test run that long.

use std::time::{Duration, Instant};

use fastrand::Rng;
use mazeway::{Maze, Puzzle, Solver, TextErrorKind, TextFormat, proto};
use prost::Message;

use crate::support::{command, mazes, project, run};

const PIECES: &[&str] = &[
    " ",
    "  ",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "\t",
    ",",
    ";",
    "\"",
    "`",
    ".",
    "#",
    "…",
    "-",
    "-1",
    "−1",
    "+",
    "0",
    "1",
    "9",
    "00",
    "5.0",
    "1234567",
    "12345678",
    "2147483647",
    "2147483648",
    "99999999999999999999",
    "x",
    "é",
    "예",
    "\u{a0}",
    "\u{feff}",
    "\u{2028}",
    "\0",
    "\u{1b}",
    "{",
    "}",
    "[",
    "]",
    ":",
    "\\",
    "//",
    "“",
];

pub fn seeds(quick: u64) -> impl Iterator<Item = Rng> {
    let time = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let began = Instant::now();
    (0..)
        .take_while(move |&seed| time.map_or(seed < quick, |time| began.elapsed() < time))
        .map(Rng::with_seed)
}

/// The judge's own board, or rows long enough to cross the blocks of the fast paths.
fn clean_text(rng: &mut Rng) -> String {
    if rng.u8(..5) == 0 {
        let walls = [0, 15, 50, 95, 100][rng.usize(..5)];
        let mut cell = |_| if rng.u8(..100) < walls { '#' } else { '.' };
        let rows: Vec<String> = (0..8).map(|_| (0..8).map(&mut cell).collect()).collect();
        return rows.join("\n") + if rng.bool() { "\n" } else { "" };
    }
    let (rows, columns) =
        (rng.usize(1..5), if rng.bool() { rng.usize(1..6) } else { rng.usize(1..80) });
    if rng.bool() {
        return (0..rows)
            .map(|_| {
                (0..columns).map(|_| if rng.bool() { '.' } else { '#' }).collect::<String>() + "\n"
            })
            .collect();
    }
    let mut cost = || {
        let digits = rng.u32(..10);
        rng.i32(-1..10_i32.pow(digits)).to_string()
    };
    let grid: String = (0..rows)
        .map(|_| (0..columns).map(|_| cost()).collect::<Vec<_>>().join(" ") + "\n")
        .collect();
    format!("{rows} {columns}\n1 1 {rows} {columns}\n{grid}")
}

pub fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(..4) {
        let at = rng.usize(..=characters.len());
        let end = characters.len().min(at + [0, 0, 1, 1, 3, 200][rng.usize(..6)]);
        let piece = if rng.u8(..4) == 0 { "" } else { PIECES[rng.usize(..PIECES.len())] };
        characters.splice(at..end, piece.chars());
    }
    characters.into_iter().collect()
}

#[test]
fn the_text_parsers_never_panic_and_their_fast_paths_change_nothing() {
    let (mut accepted, mut refused) = (0_u64, 0_u64);
    for mut rng in seeds(20_000) {
        let text = damaged(&clean_text(&mut rng), &mut rng);
        // A no-break space at the head of each line sends it down the tolerant path.
        let indented = text
            .split_inclusive(['\n', '\r', '\u{2028}'])
            .map(|line| if line == "\n" { line.to_owned() } else { format!("\u{a0}{line}") })
            .collect::<String>();
        match (Puzzle::parse_within(&text, 10_000), Puzzle::parse_within(&indented, 10_000)) {
            (Ok(fast), Ok(slow)) => {
                assert_eq!(
                    proto::Maze::from(fast.maze()),
                    proto::Maze::from(slow.maze()),
                    "{text:?}"
                );
                Solver::new().include_route(true).solve(fast.maze()).unwrap();
                accepted += 1;
            }
            (Err(fast), Err(slow)) => {
                assert_eq!((fast.kind(), fast.line()), (slow.kind(), slow.line()), "{text:?}");
                let message = fast.to_string();
                assert!(message.len() < 1500 && !message.contains(char::is_control), "{message:?}");
                refused += 1;
            }
            (fast, slow) => panic!("{text:?} gives {fast:?}, and indented {slow:?}"),
        }
    }
    println!("{accepted} accepted, {refused} refused");
    assert!(accepted > 1000 && refused > 1000);
}

#[test]
fn the_judges_board_obeys_the_limit_on_cells() {
    let board = "........\n".repeat(8);
    assert!(Puzzle::parse_within(&board, 64).is_ok());
    assert_eq!(Puzzle::parse_within(&board, 63).unwrap_err().kind(), TextErrorKind::TooLarge);
}

#[test]
fn damaged_drawings_never_panic_and_sound_ones_are_read_cell_for_cell() {
    let (mut accepted, mut refused) = (0_u64, 0_u64);
    for mut rng in seeds(3000) {
        let (rows, columns) = (rng.usize(1..5), rng.usize(3..9));
        let mut cells: Vec<char> = (0..rows * columns)
            .filter_map(|_| rng.choice("...##190".chars().collect::<Vec<_>>()))
            .collect();
        (cells[0], cells[1]) = ('S', 'G');
        rng.shuffle(&mut cells);
        let drawing: Vec<String> = cells.chunks(columns).map(String::from_iter).collect();
        let gap = ["", "", " ", ",", "\t"][rng.usize(..5)];
        let spell =
            |row: &String| row.chars().map(String::from).collect::<Vec<_>>().join(gap) + "\n";
        let text: String = drawing.iter().map(spell).collect();
        assert_eq!(Puzzle::drawing(&text).as_ref(), Ok(&drawing), "{text:?}");
        assert_eq!(
            text.parse::<Puzzle>().map(|puzzle| puzzle.format()),
            Ok(TextFormat::Drawn),
            "{text:?}"
        );
        match damaged(&text, &mut rng).parse::<Puzzle>() {
            Ok(_) => accepted += 1,
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                refused += 1;
            }
        }
    }
    assert!(accepted > 300 && refused > 300);
}

#[test]
fn damaged_messages_never_panic() {
    let requests = [mazes::slow().0, mazes::long_route(9)].map(|request| request.encode_to_vec());
    let mut built = 0_u64;
    for mut rng in seeds(5000) {
        let mut bytes = requests[rng.usize(..2)].clone();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = if rng.bool() { rng.u8(..12) } else { rng.u8(..) };
        }
        if let Ok(Ok(maze)) = proto::SolveRequest::decode(&bytes[..]).map(Maze::try_from) {
            let outcome = Solver::new().include_route(true).memory_limit(1 << 15).solve(&maze);
            assert_ne!(outcome, Err(mazeway::SolveError::FailedReplay), "{maze:?}");
            built += 1;
        }
    }
    assert!(built > 100);
}

#[test]
fn damaged_json_lines_lose_no_other_line() {
    let lines = std::fs::read_to_string(project("tests/cases/rules/random.jsonl")).unwrap();
    for mut rng in seeds(3) {
        let sound = |number| format!(r#"{{"id":"sound{number}","text":".."}}"#);
        let mixed = lines.lines().enumerate().map(|(number, line)| {
            format!("{}\n{}\n", sound(number), damaged(line, &mut rng).replace('\0', ""))
        });
        let ran = run(&mut command(&["solve", "--time-limit", "100ms"]), mixed.collect::<String>());
        assert_eq!(ran.status, 2, "{}", ran.stderr);
        assert_eq!(
            ran.stdout
                .lines()
                .filter(|line| line.starts_with("solved") && line.contains("(sound"))
                .count(),
            400
        );
    }
}
