//! Drawn text, `--rules`, `--start`, `--goal`, `--nearest` and `field`.

use mazeway::{Puzzle, Solver, TextErrorKind, TextFormat};
use serde_json::{Value, json};

use crate::support::{Ran, assert_says, command, mazeway, run, text, write};

const ROWS: [&str; 5] = ["#######", "#S..#G#", "#.#.#.#", "#..3..#", "#######"];

fn clean() -> String {
    ROWS.join("\n") + "\n"
}

fn cost(text: &str) -> (TextFormat, Option<u64>) {
    let puzzle: Puzzle = text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"));
    (puzzle.format(), Solver::new().solve(puzzle.maze()).unwrap().cost())
}

fn piped(args: &[&str], input: &str) -> Ran {
    run(&mut command(args), input)
}

fn object(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
}

#[test]
fn a_drawing_is_tolerated_as_boards_are() {
    let clean = clean();
    let cells = |gap: &str, before: &str, after: &str| -> String {
        let split = |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(gap);
        ROWS.map(|row| format!("{before}{}{after}\n", split(row))).concat()
    };
    let mut variants = vec![
        clean.trim_end().to_owned(),
        format!("\u{feff}\n\n{clean}\n \n\u{1a}"),
        clean.replacen('\n', "\n\n", 2),
        clean.replace('3', "３").replace('#', "＃"),
        cells("", "    ", "  "),
        cells("", "\t", ""),
        cells("\",\"", "\"", "\""),
        cells(";", ";", ";;"),
        cells(" | ", "| ", " |").replacen('\n', "\n|---|:-:|\n", 1),
        format!("```text\n{clean}```\n"),
        format!("{clean}10\n"),
        format!("Level 1\n{clean}Answer:\n10\n"),
        format!("########\n# Cellar\n########\nby me\n{clean}"),
    ];
    variants.extend(["\r\n", "\r", "\r\r\n", "\u{2028}"].map(|end| clean.replace('\n', end)));
    variants.extend([" ", "   ", "\t", ",", ", ", "\u{a0}"].map(|gap| cells(gap, "", "")));
    let titles = [
        "Stage 2: Garden",
        "S to G",
        "Cellar",
        "## A",
        "No. 12",
        "#1",
        "1.",
        "7",
        "5 7",
        "-------\n",
    ];
    variants.extend(titles.map(|title| format!("{title}\n{clean}")));
    for variant in variants {
        assert_eq!(cost(&variant), (TextFormat::Drawn, Some(10)), "{variant:?}");
        assert_eq!(Puzzle::drawing(&variant).unwrap(), ROWS, "{variant:?}");
    }
}

#[test]
fn spaces_and_digits_are_cells_where_they_can_only_be_cells() {
    let cases: [(&str, &[&str]); 9] = [
        ("S G", &["SG"]),
        ("S  .G", &["S  .G"]),
        ("S . G\n#   #", &["S . G", "#   #"]),
        ("S . G\n.  .  .", &["S.G", "..."]),
        ("S 1 G\n11111", &["S 1 G", "11111"]),
        ("1911\nS19G\n1111", &["1911", "S19G", "1111"]),
        ("1 2\nS G", &["SG"; 0]),
        ("3 3\nS..\n...\n..G", &["S..", "...", "..G"]),
        ("S…G", &["S...G"]),
    ];
    for (text, rows) in cases {
        assert_eq!(Puzzle::drawing(text).unwrap_or_default(), rows, "{text:?}");
    }
}

#[test]
fn rows_with_the_start_and_the_goal_are_no_title_and_titles_are_no_rows() {
    assert_eq!(cost("S19G\n....\n.##."), (TextFormat::Drawn, Some(5)));
    assert_eq!(cost(".##.\n....\nS19G"), (TextFormat::Drawn, Some(5)));
    for title in ["GS25", "SG\nA board", "Start to Goal", "S = start, G = goal", "type 1\nmap"] {
        assert_eq!(cost(&format!("{title}\n........\n........")), (TextFormat::Falling, Some(7)));
    }
}

#[test]
fn a_damaged_drawing_is_never_guessed() {
    let clean = clean();
    let cases: &[(String, &[&str])] = &[
        (clean.replace("#.#.#.#", "#.#.#."), &["line 3, column 7", "expected 7 cells", "found 6"]),
        (clean.replace("#.#.#.#", "#.#.#. "), &["line 3", "end of a row", "--rules"]),
        (clean.replace("#.#.#.#", " .#.#.#"), &["line 3", "beginning of a row", "--rules"]),
        (format!("5 7\n{}", clean.replace("#..3..#", "#..3.#")), &["line 5", "found 6"]),
        (clean.replace('3', "~"), &["line 4, column 4", "`~`", "--rules"]),
        (clean.replace("S..", "S.a"), &["line 2, column 4", "`a`", "--rules"]),
        (clean.replacen("#######", "WWWWWWW", 1), &["line 1, column 1", "`W`"]),
        (clean.replace('3', "\u{1b}"), &["`\\u{1b}`"]),
        (clean.replace('3', "S"), &["line 4, column 4", "one start", "line 2"]),
        (format!("{clean}Second\n{clean}"), &["line 8", "second maze"]),
        (format!("7 5\n{clean}"), &["says 7×5", "5×7"]),
        ("S.G\n......".to_owned(), &["line 2", "expected 3 cells"]),
        ("GS25\nA maze\n2 2\n1 1 2 2\n0 x\n1 0".to_owned(), &["line 5", "`x`"]),
        ("S111G\n1111".to_owned(), &["line 2", "expected 5 cells"]),
        ("1111\nS111G".to_owned(), &["line 1", "expected 5 cells"]),
        ("S,,G\n.,.,.".to_owned(), &["line 1, column 3", "a cell is empty"]),
        ("S,10,G\n.,.,.,.".to_owned(), &["line 1, column 3", "`10`"]),
        ("#S #\n    \n##G#".to_owned(), &["line 2", "row of floor"]),
        ("2 2\nS .\n. G".to_owned(), &["line 1", "size or its first row"]),
    ];
    for (text, parts) in cases {
        assert_says(&text.parse::<Puzzle>().expect_err(text).to_string(), parts);
    }
    assert_eq!(Puzzle::parse_within(&clean, 34).unwrap_err().kind(), TextErrorKind::TooLarge);
    assert!(Puzzle::parse_within(&clean, 35).is_ok());
}

#[test]
fn a_text_of_no_format_is_told_what_it_looks_like() {
    let cases = [
        ("type octile\nheight 2\nwidth 2\nmap\n..\n..\n", "is a Moving AI map"),
        ("type octile\r\nheight 2\r\nwidth 2\r\nmap\r\n@T\r\n..\r\n", "is a Moving AI map"),
        ("version 1\n0\ta.map\t2\t2\t0\t0\t1\t1\t1.41421\n", "Moving AI scenario"),
        ("{\"rows\": 1}", "looks like JSON"),
        ("1 2 3\n4 5 6\n7 8 9\n", "table of costs"),
        ("#####\n#@$.#\n#####\n", "found `@`; --rules"),
        ("+--+\n|ab|\n+--+\n", "found `+`; --rules"),
        ("S..\n.#.\n", "no goal"),
        ("0100\n0010\n", "no start and no goal"),
        ("Dear reader,\nthere is nothing here.\n", "a drawing is rows of"),
    ];
    for (text, advice) in cases {
        assert_says(&text.parse::<Puzzle>().expect_err(text).to_string(), &[advice]);
    }
}

#[test]
fn people_are_told_what_a_text_was_taken_for() {
    for (maze, format) in
        [(".#.\n...", "a falling board"), ("S.G", "a drawing"), ("2 1\n1 1 2 1\n0\n0", "an impact")]
    {
        assert_says(&piped(&["solve"], maze).stderr, &[&format!("read as {format}")]);
        assert_says(&piped(&["solve", "--show"], maze).stdout, &[&format!("read as {format}")]);
    }
}

#[test]
fn start_and_goal_replace_a_files_own_and_keep_its_judges_answer() {
    let json = r#"{"maze": {"drawing": ["S.9.G"], "goals": [{"row": 0, "column": 3}]}}"#;
    let cases: [(&str, &[&str], u64, &str); 7] = [
        ("S.9.G", &["--start", "0,3"], 1, "1"),
        ("S.9.G", &["--goal", "0,3", "--goal", "0,2"], 10, "10"),
        ("S . 9 .", &["--goal", "0,2"], 10, "10"),
        (json, &["--goal", "0,1"], 1, "1"),
        (r#"{"text": "S.9.G"}"#, &["--start", "0,2"], 2, "2"),
        ("3 1\n1 1 3 1\n4\n5\n0", &["--start", "1,0", "--goal", "0,0"], 4, "4"),
        ("....\n....", &["--goal", "1,2", "--format", "falling"], 2, "1"),
    ];
    for (maze, flags, cost, judge) in cases {
        let answer = object(&piped(&[&["solve", "--output", "json"], flags].concat(), maze));
        assert_eq!(
            (&answer["cost"], &answer["judge_answer"]),
            (&json!(cost), &json!(judge)),
            "{maze}"
        );
    }
    assert_eq!(piped(&["check", "-", "--start", "0,3", "--moves", "R"], "S.9.G").status, 0);
    assert_says(&piped(&["solve", "--start", "1,0"], "S.G").stderr, &["start", "outside"]);
    assert_says(&piped(&["solve", "--goal", "1"], "S.G").stderr, &["a row and a column"]);
}

#[test]
fn rules_take_each_text_file_literally() {
    let folder = tempfile::tempdir().unwrap();
    let rules = r#"```json
        {"tiles": [{"symbols": "@", "start": true}, {"symbols": "🌊", "cost": 5},], // water
         "goals": [{"row": 0, "column": 4}]}"#;
    let rules = write(folder.path(), "rules.json", rules);
    let files = [
        ("a.txt", "\u{feff}\r\n@ 🌊  \r\n ####\r\n\r\n", "8"),
        ("b.in", "  @.9\n  \n", "10"),
        ("c.lvl", "@###.\n     \n", "6"),
    ];
    for (name, maze, answer) in files {
        std::fs::write(write(folder.path(), name, maze).with_extension("out"), answer).unwrap();
    }
    write(folder.path(), "notes.txt", "Some levels.\nThe first is wet.\n");
    let ran = mazeway(&["test", text(folder.path()), "--rules", text(&rules)]);
    assert_says(&ran.stderr, &["3 passed, 0 failed, 0 errors"]);

    let solve = |maze| piped(&["solve", "--rules", text(&rules)], maze).stderr;
    assert_says(&solve("\n@....\n.."), &["line 3, column 3", "expected 5 cells as in line 2"]);
    assert_says(&solve("@..?."), &["?", "row 0, column 3"]);
    assert_says(&solve("\n"), &["no drawing"]);
    assert_eq!(
        piped(&["check", "-", "--rules", text(&rules), "--moves", "R R"], "  @  ").status,
        0
    );
    assert_eq!(piped(&["draw", "-", "--rules", text(&rules)], "  @  ").status, 0);

    let faults = [
        (r#"{"drawing": ["SG"]}"#, "no grid"),
        (r#"{"tile": []}"#, "'tiles'"),
        ("SG", "one JSON object"),
    ];
    for (rules, problem) in faults {
        let ran =
            piped(&["solve", "--rules", text(&write(folder.path(), "bad.json", rules))], "SG");
        assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
        assert_says(&ran.stderr, &["--rules", "bad.json", problem]);
    }
}

#[test]
fn a_folder_gives_its_drawings_and_no_program_that_quotes_one() {
    let folder = tempfile::tempdir().unwrap();
    let digits = format!("{}\n", "1".repeat(80)).repeat(80);
    write(folder.path(), "a.txt", "The very first level\nS.G\n");
    write(folder.path(), "b.txt", format!("{digits}S{}G\n", "1".repeat(78)));
    let program = "import sys\nfor line in sys.stdin:\n    print(len(line))\n".repeat(4);
    write(folder.path(), "c.py", format!("sample = lines(\n{}end)\n{program}", clean()));
    write(folder.path(), "d.txt", "12\n".repeat(2000));
    let ran = mazeway(&["solve", "--output", "judge", text(folder.path())]);
    assert_eq!((ran.status, ran.stdout.as_str()), (0, "2\n79\n"), "{ran:?}");
}

#[test]
fn nearest_gives_the_closest_cell_where_there_is_no_route() {
    let ran = piped(&["solve", "--nearest", "--route"], "S.3#G");
    assert_says(
        &ran.stdout,
        &["no route", "nearest: row 0, column 2, which costs 4\n  route: R R\n"],
    );
    let answer = object(&piped(&["solve", "--nearest", "--output", "json"], "S.3#G"));
    assert_eq!(
        answer["nearest"],
        json!({"cell": {"row": 0, "column": 2}, "cost": 4, "route": null})
    );
    assert_eq!(
        (&answer["outcome"], &answer["judge_answer"]),
        (&json!("OUTCOME_NO_ROUTE"), &json!("-1"))
    );
    assert_eq!(
        object(&piped(&["solve", "--nearest", "--output", "json"], "SG"))["nearest"],
        Value::Null
    );
}

#[test]
fn field_prints_every_cells_cost() {
    let ran = piped(&["field", "-"], &clean());
    let table = "     1  2  3  4  5\n1 |  0  1  2  - 10\n2 |  1  -  3  -  9\n3 |  2  3  6  7  8\n";
    assert_eq!((ran.status, ran.stdout.as_str()), (0, table), "{ran:?}");

    // A field from the start needs no goal, and one to the goals no start.
    let range = object(&piped(&["field", "-", "--max-cost", "1", "--output", "json"], "...\n.S9"));
    let area = json!({"top": 0, "left": 0, "rows": 2, "columns": 2});
    let expected = json!({"file": "<stdin>", "id": "", "direction": "FIELD_DIRECTION_FROM_START",
        "area": area, "costs": [-1, 1, 1, 0], "moves": null, "scale": 1});
    assert_eq!(range, expected);
    let flow = object(&piped(&["field", "-", "--to-goals", "--moves", "--output", "json"], ".5G"));
    assert_eq!(flow["costs"], json!([6, 1, 0]));
    assert_eq!(flow["moves"], json!(["MOVE_RIGHT", "MOVE_RIGHT", "MOVE_STAY"]));
    assert_says(&piped(&["field", "-", "--to-goals", "--moves"], ".5G").stdout, &["0 |  R  R  S"]);

    let blocked = piped(&["field", "-", "--start", "0,1"], "S#G");
    assert_eq!((blocked.status, blocked.stdout.as_str()), (0, ""));
    assert_says(&blocked.stderr, &["no cell"]);
    let falling = piped(&["field", "-", "--to-goals"], ".#\n..");
    assert_eq!(falling.status, 2);
    assert_says(&falling.stderr, &["moving_walls"]);
}
