//! What each command prints, and its manners.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{assert_says, command, mazeway, project, run, signal, text, write};

#[test]
fn json_output_keeps_zeros_and_numbers() {
    let input = r#"{"id": "a", "text": "."} {"text": "..\n#."} {"text": "?"}"#;
    let ran = run(&mut command(&["solve", "--output", "json", "--route"]), input);
    let lines: Vec<Value> =
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let route =
        json!({"moves": [], "cells": [{"row": 0, "column": 0}], "points": null, "actions": null});
    let solved = json!({"file": "<stdin>", "line": 1, "id": "a", "outcome": "OUTCOME_SOLVED", "cost": 0,
        "no_route_reason": null, "judge_answer": "1", "route": route, "error": null, "nearest": null, "scale": 1});
    assert_eq!(lines[0], solved);
    assert_eq!(
        (&lines[1]["no_route_reason"], &lines[1]["cost"]),
        (&json!("NO_ROUTE_REASON_START_BLOCKED"), &Value::Null)
    );
    assert_eq!(
        (&lines[2]["error"]["code"], &lines[2]["error"]["reason"]),
        (&json!("CODE_INVALID_ARGUMENT"), &json!("BAD_TEXT"))
    );
    assert_eq!(ran.status, 2);
}

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let ran = mazeway(&["solve", "examples/mazes"]);
    assert_eq!(ran.status, 0);
    assert_says(&readme, &ran.stdout.lines().take(6).collect::<Vec<_>>());
}

#[test]
fn test_pairs_files_and_passes_only_what_it_compared() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("1.in", ".."),
        ("1.out", "\u{feff}1\r\n"),
        ("2.in", "1 2\n1 1 1 2\n0 0"),
        ("2.ans", "−1"),
        ("03", ".."),
        ("03.a", "1"),
        ("4.json", r##"{"text": ".."} {"text": "#"}"##),
        ("4.out", "1\n0\n"),
    ];
    files.iter().for_each(|(name, content)| drop(write(folder.path(), name, content)));
    let ran = mazeway(&["test", text(folder.path())]);
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""), "{ran:?}");
    assert_says(&ran.stderr, &["5 passed, 0 failed"]);

    let files = [
        ("5.in", ".."),
        ("6.in", ".."),
        ("6.out", "0"),
        ("7.in", ".."),
        ("7.out", "1 1"),
        ("8.in", ".."),
        ("8.out", ""),
    ];
    files.iter().for_each(|(name, content)| drop(write(folder.path(), name, content)));
    let ran = mazeway(&["test", text(folder.path())]);
    assert_eq!(ran.status, 1);
    let failures = [
        "5.in: it has no answer file",
        "6.in: the answer file says 0, but the answer is 1",
        "1 answer too many",
        "holds no answer",
    ];
    assert_says(&ran.stdout, &failures);
    assert_says(&ran.stderr, &["4 failed"]);
}

#[test]
fn strict_holds_a_maze_to_the_judges_bounds() {
    let wide = format!("1 101\n1 1 1 2\n{}", "0 ".repeat(101));
    let covered = "........\n".repeat(7) + "#.......";
    let cases = [
        ("2 2\n1 1 2 2\n0 301\n1 0", "at most 300"),
        ("2 1\n1 1 1 1\n0\n0", "must differ"),
        ("2 1\n1 1 2 1\n0\n3", "must cost 0"),
        (&wide, "at most 100×100"),
        ("..\n..", "must be 8×8"),
        (&covered, "must be free"),
    ];
    for (maze, bound) in cases {
        assert_eq!(run(&mut command(&["solve"]), maze).status, 0);
        let ran = run(&mut command(&["solve", "--strict"]), maze);
        assert_eq!(ran.status, 2);
        assert_says(&ran.stderr, &["judge's bounds", bound]);
    }
}

#[test]
fn check_gives_each_verdict() {
    let cases = [
        ("D D R R R U U", 0, "optimal: the route costs 7, the least possible\n"),
        ("right,right,MOVE_RIGHT", 1, "suboptimal: the route costs 11, and the best costs 7\n"),
        (
            "",
            1,
            "incomplete: the route costs 0 so far, and stops at row 0, column 0, which is no goal\n",
        ),
        ("down left", 1, "illegal: move 2, left, leaves the grid\n"),
        ("sideways", 2, ""),
    ];
    for (moves, status, verdict) in cases {
        let ran = mazeway(&["check", "examples/mazes/mud.json", "--moves", moves]);
        assert_eq!((ran.status, ran.stdout.as_str()), (status, verdict));
    }
    let ran = mazeway(&["check", "examples/mazes/mud.json", "--output", "json", "--moves", "U"]);
    assert_says(
        &ran.stdout,
        &[r#""verdict":"VERDICT_ILLEGAL","cost":null,"best_cost":null,"failed_move":0"#],
    );
}

#[test]
fn generate_takes_walls_only_where_they_are_random() {
    assert_eq!(
        mazeway(&["generate", "falling", "--size", "1x3", "--walls", "100%"]).stdout,
        ".##\n"
    );
    assert_eq!(mazeway(&["generate", "lanes", "--walls", "5"]).status, 2);
}

#[test]
fn control_characters_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        "a\u{1b}[2J\n.json",
        r#"{"id": "\u001b]0;\u009b\u202e", "text": "."} {"\u001b": 1}"#,
    );
    for output in ["table", "json"] {
        let ran = mazeway(&["solve", "--output", output, text(folder.path())]);
        let all = ran.stdout + &ran.stderr;
        assert!(!all.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{all:?}");
        assert_says(&all, &["a\\u{1b}[2J\\n.json"]);
    }
}

#[test]
fn a_pipe_is_answered_as_it_comes_and_ctrl_c_keeps_what_was_printed() {
    let mut child = command(&["solve", "--output", "judge"]).spawn().unwrap();
    let (mut stdin, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for _ in 0..3 {
        writeln!(stdin, r#"{{"text": ".."}}"#).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), "1");
    }
    signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["interrupted after 3 mazes"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = command(&["solve"]).spawn().unwrap();
    drop(child.stdout.take());
    // Held open, so that only the closed pipe can end the program.
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, r#"{{"text": ".."}}"#).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_limits_apply_to_the_embedded_service() {
    let ran = run(command(&["solve"]).env("MAZEWAY_MAX_CELLS", "3"), "..\n..");
    assert_eq!(ran.status, 2);
    assert_says(&ran.stderr, &["limit of 3 cells", "set MAZEWAY_MAX_CELLS."]);
    let ran = run(command(&["solve"]).env("MAZEWAY_MAX_CELLS", "many"), "..\n..");
    assert_eq!(ran.status, 2);
    assert_says(&ran.stderr, &["MAZEWAY_", "--max-cells"]);
}

#[test]
fn every_command_has_examples_and_completions() {
    let completions = mazeway(&["completions", "bash"]).stdout;
    for name in ["solve", "test", "check", "draw", "field", "fleet", "generate", "completions"] {
        assert_says(&mazeway(&[name, "--help"]).stdout, &["Example", &format!("mazeway {name} ")]);
        assert_says(&completions, &[name]);
    }
    assert_eq!(mazeway(&["solve", "--no-such-flag"]).status, 2);
}

#[test]
fn the_small_flags_do_what_they_say() {
    assert_says(&mazeway(&["--version"]).stdout, &[env!("CARGO_PKG_VERSION")]);
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert_says(&mazeway(&["completions", shell]).stdout, &["mazeway", "solve"]);
    }
    let quiet = run(&mut command(&["-q", "solve", "--output", "judge"]), "..");
    assert_eq!((quiet.stdout.as_str(), quiet.stderr.as_str()), ("1\n", ""));

    let folder = tempfile::tempdir().unwrap();
    let moves = write(folder.path(), "moves", r#"["MOVE_RIGHT", "r"]"#);
    let checked = run(&mut command(&["check", "-", "--moves-file", text(&moves)]), "S.G");
    assert_eq!(checked.status, 0, "{checked:?}");
}

#[test]
fn generate_follows_its_seed_and_replaces_no_file_by_another() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |seed| {
        mazeway(&[
            "generate",
            "falling",
            "--count",
            "2",
            "--seed",
            seed,
            "--out",
            text(folder.path()),
        ])
    };
    assert_eq!([generate("1").status, generate("1").status], [0, 0]);
    let first = std::fs::read(folder.path().join("1.in")).unwrap();
    assert_says(&generate("2").stderr, &["a different file is already there"]);
    assert_eq!(std::fs::read(folder.path().join("1.in")).unwrap(), first);
}
