//! A text gets the answer to the question that it shows, or an error that names the cause.

use fastrand::Rng;
use mazeway::{Maze, Puzzle, TextFormat, moving_ai, proto};

use crate::support::{assert_says, command, mazeway, project, run, text, write};

/// What the error for a file of `tests/cases/misread` says: the cause, and the way out.
const CAUSES: [(&str, &[&str]); 10] = [
    ("still-walls.txt", &["stand still", "--start", "--format falling"]),
    ("two-digits.txt", &["column 3", "`99` could be one cost", "--rules"]),
    ("fraction.txt", &["column 3", "`0.5` could be one cost", "--rules"]),
    ("last-row-is-no-note.txt", &["line 3", "`~`", "--rules", "blank line"]),
    ("first-row-is-no-title.txt", &["line 1", "`@`", "--rules"]),
    ("size-line.txt", &["says 3×2", "grid is 2×3", "remove it"]),
    ("table-is-no-impact.txt", &["line 2", "table of costs", "an impact maze has"]),
    ("spaced-with-rules.txt", &["part the cells or be floor", "name the space"]),
    ("rules-and-json.json", &["a maze of its own", "leave --rules out"]),
    ("lost-letters.json", &["could not be decoded", "save the file as UTF-8"]),
];

#[test]
fn every_listed_command_gives_its_answer_or_names_the_cause() {
    let folder = project("tests/cases/misread");
    let lines = std::fs::read_to_string(folder.join("commands.tsv")).unwrap();
    assert_eq!(lines.lines().count(), 17);
    for (args, answer) in lines.lines().map(|line| line.split_once('\t').unwrap()) {
        let mut command = command(&["solve", "--output", "judge"]);
        let ran = run(command.args(args.split(' ')).current_dir(&folder), "");
        assert_eq!(ran.status, if answer == "error" { 2 } else { 0 }, "{args}: {ran:?}");
        if answer == "error" {
            assert_eq!(ran.stdout, "error\n");
            assert_says(
                &ran.stderr,
                CAUSES.iter().find(|(file, _)| args.starts_with(file)).unwrap().1,
            );
        } else {
            assert_eq!(ran.stdout.trim().parse::<f64>(), answer.parse(), "{args}");
        }
    }
}

#[test]
fn ends_make_a_board_a_drawing_in_every_command() {
    let piped = |args: &[&str]| run(&mut command(args), ".#.\n.#.\n.#.\n");
    let check = ["check", "-", "--start", "0,0", "--goal", "0,2", "--moves", "R", "R"];
    assert_says(&piped(&check).stdout, &["illegal", "fixed wall"]);
    assert_says(&piped(&["field", "-", "--start", "0,0"]).stderr, &["3 cells"]);
    assert_says(&piped(&["field", "-", "--to-goals", "--goal", "0,0"]).stderr, &["3 cells"]);
    assert_says(
        &piped(&["field", "-", "--start", "0,0", "--format", "falling"]).stderr,
        &["9 cells"],
    );
}

#[test]
fn a_format_that_is_given_is_the_only_one_tried_and_no_flag_is_ignored() {
    const ENDS: [&str; 4] = ["--start", "0,0", "--goal", "0,2"];
    let solve = |maze: &str, flags: &[&str]| {
        run(command(&["solve", "--output", "judge"]).args(flags), maze)
    };
    assert_eq!(solve("131\n999", &[&ENDS[..], &["--format", "drawing"]].concat()).stdout, "4\n");
    assert_eq!(solve("S.G", &["--format", "drawing"]).stdout, "2\n");
    assert_eq!(solve("2 1\n1 1 2 1\n0\n7", &["--format", "impact"]).stdout, "7\n");
    assert_eq!(solve(r#"{"text": "..."}"#, &["--format", "json"]).stdout, "1\n");
    let refused: [(&str, &[&str], &str); 10] = [
        ("131\n999", &ENDS, "--format drawing"),
        ("0.5\n1.5", &ENDS, "--format drawing"),
        ("... \n. ..", &ENDS, "cells"),
        ("...", &["--format", "drawing"], "--start ROW,COLUMN and --goal"),
        ("S.G", &["--format", "falling"], "`S`"),
        ("S.G", &["--format", "impact"], "no maze"),
        ("S.G", &["--format", "json"], "line 1"),
        ("S.G", &["--format", "moving-ai"], "`type octile`"),
        ("S.G", &["--map", "a.map"], "--map is for scenarios"),
        ("...", &["--format", "falling", "--rules", "examples/levels/rules.json"], "--format"),
    ];
    for (maze, flags, cause) in refused {
        let ran = solve(maze, flags);
        assert_eq!(ran.status, 2, "{maze} {flags:?}: {ran:?}");
        assert_says(&ran.stderr, &[cause]);
    }
}

#[test]
fn no_line_that_could_be_data_is_dropped_and_no_number_is_split() {
    let cases: [(&str, &[&str]); 14] = [
        ("----\n....\n....", &["line 1", "`-`", "blank line"]),
        ("S.G\n11", &["line 2", "expected 3 cells"]),
        ("SabcG\n.....\n.....", &["line 1", "`a`"]),
        ("1 1 2 2\n....\n....", &["line 1"]),
        ("S.G\n\nnotes\n0.5 1.5", &["line 4"]),
        ("0,1,2\nS,.,G", &["line 1", "number the columns"]),
        ("S,0.5,G", &["`0.5`"]),
        ("# 12 #\n#S..G#", &["`12`"]),
        ("#. #\n# .#", &["line 1, column 3"]),
        ("#,,#\n#,,#", &["a cell is empty"]),
        (",.,#\n.,#,", &["line 2", "indented"]),
        ("S\"G\n...", &["line 1, column 2"]),
        ("#S #\n##G#\n    ", &["line 3", "row of floor"]),
        ("2 2\n1 1 2 2\n0 0\n0 0\nx y", &["line 5", "found more"]),
    ];
    for (text, parts) in cases {
        assert_says(&text.parse::<Puzzle>().expect_err(text).to_string(), parts);
    }
    assert!("----\n\n....\n....".parse::<Puzzle>().is_ok());
    for text in ["0  0\n1  1", "10 2\n3 40", "2 3\n@..\n..."] {
        let error = Puzzle::literal_drawing(text, false).expect_err(text);
        assert_says(&error.to_string(), &["name the space"]);
        assert_eq!(Puzzle::literal_drawing(text, true).unwrap().join("\n"), text);
    }
}

#[test]
fn a_character_that_only_modifies_another_is_no_cell() {
    let cases = [("Se\u{301}G", "decomposed"), ("S\u{2744}\u{fe0f}G", "modifies the symbol")];
    for (row, cause) in cases {
        assert_says(
            &Maze::drawn([row, "..."]).build().unwrap_err().to_string(),
            &[cause, "row 0, column 2"],
        );
        let error = Puzzle::literal_drawing(&format!("...\n{row}"), false).unwrap_err();
        assert_says(&error.to_string(), &[cause, "line 2, column 3"]);
    }
}

#[test]
fn water_is_crossed_only_from_water_and_a_map_is_found_where_its_scenario_says() {
    let folder = tempfile::tempdir().unwrap();
    let map = |rows| format!("type octile\nheight 2\nwidth 3\nmap\n{rows}");
    let lake = write(folder.path(), "maps/lake.map", map("W.W\nWWW\n"));
    write(folder.path(), "lake.map", map("...\n...\n"));
    let trips =
        ["0 0 2 0 4", "1 0 0 0 0", "0 0 1 0 0"].map(|trip| format!("0 maps/lake.map 3 2 {trip}\n"));
    let scenario = write(folder.path(), "a.scen", trips.concat());
    assert_eq!(
        mazeway(&["solve", "--output", "judge", text(&scenario)]).stdout,
        "4.0000\n-1\n-1\n"
    );
    let field = ["field", text(&lake), "--to-goals", "--goal", "0,0"];
    assert_says(&mazeway(&field).stderr, &["5 cells"]);
    assert_says(&mazeway(&[&field[..], &["--goal", "0,1"]].concat()).stderr, &["water"]);
}

/// A format's rows as cells, each of which is written as one field or one character.
type Rows = Vec<Vec<String>>;

fn good_rows(cells: &[&str], rng: &mut Rng) -> Rows {
    let (rows, columns) = (rng.usize(2..6), rng.usize(3..9));
    let mut row = || (0..columns).map(|_| cells[rng.usize(..cells.len())].to_owned()).collect();
    (0..rows).map(|_| row()).collect()
}

/// Replaces, loses or gains a cell of one row, or spoils all of the row.
fn damage_a_row(rows: &mut Rows, rng: &mut Rng) {
    let strays =
        ["x", "O", "~", "@", "-", "?", "é", "水", "\u{fffd}", ".", "#", "7", "S", "G", "T"];
    let row = rng.choice(rows.iter_mut()).unwrap();
    let (at, stray) = (rng.usize(..row.len()), rng.choice(strays).unwrap().to_owned());
    match rng.u8(..5) {
        0 => drop(row.remove(at)),
        1 => row.insert(at, stray),
        2 => row.fill(stray),
        _ => row[at] = stray,
    }
}

fn written(rows: &Rows, gap: &str) -> Vec<String> {
    rows.iter().map(|row| row.join(gap)).collect()
}

/// The rows that the puzzle has, spelt as `shown` would be if it were the same grid.
fn rows_of(puzzle: &Puzzle) -> Vec<String> {
    let maze = puzzle.maze();
    let cell = |row, column| {
        let cell = (row, column).into();
        match (puzzle.format(), maze.cost(cell)) {
            (TextFormat::Impact, cost) => format!("{} ", cost.map_or(-1, i64::from)),
            (TextFormat::Falling, _) if maze.is_covered(cell, 0) => "#".to_owned(),
            (TextFormat::Drawn, _) if cell == maze.start() => "S".to_owned(),
            (TextFormat::Drawn, _) if maze.is_goal(cell) => "G".to_owned(),
            (_, None) => "#".to_owned(),
            (_, Some(1)) => ".".to_owned(),
            (_, Some(cost)) => cost.to_string(),
        }
    };
    let row = |row| (0..maze.columns()).map(|column| cell(row, column)).collect::<String>();
    (0..maze.rows()).map(|number| row(number).trim_end().to_owned()).collect()
}

#[test]
fn a_damaged_row_never_gives_another_grid_than_the_text_shows() {
    let (mut accepted, mut refused) = ([0; 6], [0; 6]);
    for seed in 0..30_000 {
        let (rng, format) = (&mut Rng::with_seed(seed), seed as usize % 6);
        let cells: &[&str] = match format {
            0 => &["0", "3", "25", "-1"],
            1 | 2 => &[".", ".", "#"],
            3 | 4 => &[".", ".", "#", "2", "9"],
            _ => &[".", "@", "T"],
        };
        let mut rows = good_rows(cells, rng);
        let (height, width) = (rows.len(), rows[0].len());
        if matches!(format, 3 | 4) {
            rows[rng.usize(..height)][0] = "S".to_owned();
            rows[rng.usize(..height)][width - 1] = "G".to_owned();
        }
        damage_a_row(&mut rows, rng);
        let gap = rng.choice(if format == 0 { [" ", ",", "\t"] } else { ["", " ", ","] }).unwrap();
        let header = match format {
            0 => format!("{height} {width}\n1 1 2 2\n"),
            5 => format!("type octile\nheight {height}\nwidth {width}\nmap\n"),
            _ => rng.choice(["", "", "Sample 1\n"]).unwrap().to_owned(),
        };
        let note = rng.choice(["", "\n", "\nGood luck\n"]).unwrap();
        let text = format!("{header}{}{note}", written(&rows, gap).join("\n"));
        let read = match format {
            2 => Puzzle::drawing(&text),
            4 => Puzzle::literal_drawing(&written(&rows, gap).join("\n"), false),
            5 => moving_ai::drawing(&text, ""),
            _ => text.parse().map(|puzzle| rows_of(&puzzle)),
        };
        let Ok(read) = read else {
            refused[format] += 1;
            continue;
        };
        // Under rules a comma is a symbol, which the model refuses unless a tile names it.
        let shown = written(
            &rows,
            match format {
                0 => " ",
                4 if gap == "," => gap,
                _ => "",
            },
        );
        assert_eq!(read, shown, "{text}");
        accepted[format] += 1;
    }
    assert!(
        accepted.into_iter().chain(refused).all(|count| count > 100),
        "{accepted:?} {refused:?}"
    );
}

#[test]
fn a_damaged_row_of_a_drawing_in_json_is_refused_or_read_as_it_stands() {
    let rng = &mut Rng::with_seed(0);
    let drawings: Vec<_> = (0..300)
        .map(|_| {
            let mut rows = good_rows(&[".", ".", "#", "3"], rng);
            (rows[0][0], rows[1][2]) = ("S".to_owned(), "G".to_owned());
            damage_a_row(&mut rows, rng);
            written(&rows, "")
        })
        .collect();
    let lines =
        drawings.iter().map(|rows| format!("{}\n", serde_json::json!({"maze": {"drawing": rows}})));
    let ran = run(&mut command(&["solve", "--output", "judge"]), lines.collect::<String>());
    let answer = |rows: &Vec<String>| {
        let mut message = proto::Maze::default();
        message.drawing.clone_from(rows);
        Maze::try_from(message).map_or("error".to_owned(), |maze| {
            mazeway::judge_answer(None, mazeway::Solver::new().solve(&maze).unwrap().cost())
        })
    };
    assert_eq!(
        ran.stdout.lines().collect::<Vec<_>>(),
        drawings.iter().map(answer).collect::<Vec<_>>()
    );
}
