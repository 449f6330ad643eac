//! Folders of mazes with known answers, through the real programs.

use crate::support::{Server, assert_says, mazeway};

const FOLDERS: [&str; 4] =
    ["tests/cases/edge", "tests/cases/rules", "tests/cases/ordinary", "examples/mazes"];

#[test]
fn every_case_gets_its_answer_embedded_and_through_a_server() {
    let server = Server::start(&[]);
    for flags in [&[][..], &["--server", &server.address]] {
        let ran = mazeway(&[&["test"], &FOLDERS[..], flags].concat());
        assert_eq!((ran.status, ran.stdout.as_str()), (0, ""), "{ran:?}");
        assert_says(&ran.stderr, &["459 passed, 0 failed, 0 errors"]);
    }
}

#[test]
fn every_map_drawing_event_and_level_gets_its_answer() {
    let folders =
        ["maps", "drawn", "events", "levels", "edits"].map(|name| format!("tests/cases/{name}"));
    let ran = mazeway(&[&["test"], &folders.each_ref().map(String::as_str)[..]].concat());
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""), "{ran:?}");
    assert_says(&ran.stderr, &["798 passed, 0 failed, 0 errors"]);
}

#[test]
fn texts_that_earlier_releases_read_keep_their_cost_and_their_judges_answer() {
    let ran = mazeway(&["solve", "--output", "json", "tests/cases/stored/texts.jsonl"]);
    assert!(ran.status == 0 && ran.stdout.lines().count() > 790, "{}", ran.stderr);
    for line in ran.stdout.lines() {
        let answer: serde_json::Value = serde_json::from_str(line).unwrap();
        let found = format!("{} {}", answer["cost"], answer["judge_answer"].as_str().unwrap());
        assert_eq!(found, answer["id"], "{line}");
    }
}

#[test]
fn asking_for_routes_changes_no_cost() {
    let lines = |flags: &[&str]| {
        let ran = mazeway(&[&["solve", "--output", "json"], &FOLDERS[..], flags].concat());
        ran.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<serde_json::Value>>()
    };
    let (plain, routed) = (lines(&[]), lines(&["--route"]));
    assert_eq!((plain.len(), routed.len()), (459, 459));
    for (plain, routed) in plain.iter().zip(&routed) {
        assert_eq!(plain["cost"], routed["cost"], "{routed}");
        assert_eq!(routed["route"].is_null(), routed["cost"].is_null(), "{routed}");
    }
}

#[test]
fn every_bad_file_names_its_cause() {
    let causes: [(&str, &[&str]); 15] = [
        ("costs-too-few.json", &["maze.costs", "expected 3", "found 2"]),
        ("counted-from-zero.in", &["line 2, column 1", "counts from 1"]),
        ("empty.in", &["no maze", "rows of costs", "rows of `.` and `#`"]),
        ("falling-short-row.in", &["line 6", "expected 8", "found 7"]),
        ("falling-two-boards.in", &["line 10", "second maze", "a file holds one"]),
        ("falling-typo-in-first-row.in", &["line 1, column 3", "`x`", "`..x.....`"]),
        ("huge-header.in", &["4194304", "--max-cells"]),
        ("letter-o.in", &["line 4, column 3", "`2O`", "`1 2O 3 1`"]),
        ("minus-two.in", &["line 3, column 5", "`-2`"]),
        ("misspelt-field.json", &["line 1", "moveCycel"]),
        ("no-turn-order.json", &["maze.turn_order"]),
        ("ragged.in", &["line 3", "expected 4", "found 3"]),
        ("row-missing.in", &["line 4", "expected 3 rows", "found 2"]),
        ("size-swapped.in", &["header says 4×3", "grid is 3×4"]),
        ("two-mazes.in", &["line 6", "second maze", "a file holds one"]),
    ];
    for (name, parts) in causes {
        let path = format!("tests/cases/bad/{name}");
        let ran = mazeway(&[
            "solve",
            "--output",
            "judge",
            "examples/mazes/mud.json",
            &path,
            "examples/mazes/mud.json",
        ]);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, "7\nerror\n7\n"), "{name}: {ran:?}");
        assert_says(&ran.stderr, &[&[name], parts].concat());
    }
}
