//! Requests and rules in protobuf's JSON form.

use crate::support::{Ran, assert_says, command, run, text, write};

const ONE: &str = r#"{"text": ".."}"#;

fn solve(json: impl AsRef<[u8]>) -> Ran {
    run(&mut command(&["solve", "--output", "judge"]), json)
}

/// Solves the requests as lines of one file. Each comes with its answer, or a part of its error.
fn assert_lines(cases: &[(String, Result<&str, &str>)]) {
    let ran = solve(cases.iter().map(|(json, _)| format!("{json}\n")).collect::<String>());
    assert_eq!(ran.stdout.lines().count(), cases.len(), "{}", ran.stderr);
    let mut errors = ran.stderr.lines();
    for ((json, expected), answer) in cases.iter().zip(ran.stdout.lines()) {
        assert_eq!(answer, expected.unwrap_or("error"), "{json}\n{}", ran.stderr);
        if let Err(cause) = expected {
            assert_says(errors.next().unwrap(), &[cause]);
        }
    }
}

#[test]
fn a_whole_number_may_be_quoted_and_have_a_point_or_an_exponent() {
    let priced = |cost: &str| {
        let ends =
            r#""start": {"row": "0.0", "column": -0}, "goals": [{"row": 0, "column": "1e0"}]"#;
        format!(r#"{{"maze": {{"rows": "1", "columns": 2.0, "costs": [1, {cost}], {ends}}}}}"#)
    };
    let right = ["100", "1e2", "100.0", "1.0E+2", "1000e-1"]
        .map(|cost| [cost.to_owned(), format!("{cost:?}")]);
    let wrong = [
        "100.5",
        r#""100.5""#,
        r#""1e-2""#,
        "1e10",
        r#""2147483648""#,
        r#""""#,
        r#"" 100""#,
        r#""0x64""#,
        r#""1,000""#,
        r#""NaN""#,
        r#""Infinity""#,
        "true",
        "null",
        "[100]",
    ];
    let right = right.as_flattened().iter().map(|cost| (priced(cost), Ok("100")));
    let wrong = wrong.map(|cost| (priced(cost), Err("maze.costs[1]: invalid")));
    assert_lines(&right.chain(wrong).collect::<Vec<_>>());
}

#[test]
fn nulls_enums_durations_and_names_follow_the_mapping() {
    let cases = [
        (r#""tiles": null, "rows": null, "start": null, "turnOrder": null"#, "", Ok("2")),
        (r#""holdGoal": false"#, r#", "text": null, "timeLimit": null, "id": null"#, Ok("2")),
        (r#""move_cycle": [{"moves": [9]}]"#, r#", "time_limit": "10.5s""#, Ok("1")),
        (r#""moveCycle": [{"moves": ["MOVE_DOWN_RIGHT"]}]"#, r#", "timeLimit": "9s""#, Ok("1")),
        (r#""turnOrder": 99"#, "", Err("turn_order")),
        (r#""holdGoal": "true""#, "", Err("true or false")),
        (r#""holdGoal": 1"#, "", Err("true or false")),
        (r#""keysHeld": [1]"#, "", Err("a string")),
        (r#""goals": [null]"#, "", Err("an object")),
        (r#""goals": [,]"#, "", Err("expected value")),
        (r#""startTick": null, "start_tick": 1"#, "", Err("'startTick' is given twice")),
        (r#""rows": 2"#, r#", "text": "..""#, Err("give 'maze' or 'text', not both")),
        (r#""rows": null"#, r#", "timeLimit": 2"#, Err("timeLimit")),
        (r#""rows": null"#, r#", "timeLimit": "2m""#, Err("timeLimit")),
    ];
    assert_lines(&cases.map(|(inner, outer, expected)| {
        (format!(r#"{{"maze": {{"drawing": ["S.", ".G"], {inner}}}{outer}}}"#), expected)
    }));
}

/// With a byte that is not UTF-8 for each `?`.
fn garbled(json: &str) -> Vec<u8> {
    json.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect()
}

#[test]
fn a_lost_letter_is_an_error_only_where_it_could_change_the_question() {
    for (fields, path) in [
        (r#""drawing": ["S??G"], "tiles": [{"symbols": "?", "cost": 5}]"#, "maze.drawing[0]"),
        (r#""drawing": ["SG"], "tiles": [{"symbols": "?"}]"#, "maze.tiles[0].symbols"),
        (r#""drawing": ["SG"], "keysHeld": ["cl?"]"#, "maze.keysHeld[0]"),
        (r#""costs": [?1]"#, "maze.costs"),
    ] {
        let ran = solve(garbled(&format!("{{\"maze\": {{{fields}}}}}\n{ONE}")));
        assert_eq!(ran.stdout, "error\n1\n");
        assert_says(&ran.stderr, &[path, "save the file as UTF-8"]);
    }
    let harmless = r#"Caf?
        {"id": "caf?", // caf?
         "text": ".."}
        {"maze": {"drawing": ["S\ufffdG"], // caf?
                  "tiles": [{"symbols": "\ufffd", "cost": 5}]}}"#;
    assert_eq!(solve(garbled(harmless)).stdout, "1\n6\n");

    let folder = tempfile::tempdir().unwrap();
    let rules = write(folder.path(), "rules.json", garbled(r#"{"tiles": [{"symbols": "?"}]}"#));
    let ran = run(&mut command(&["solve", "--rules", text(&rules)]), "SG");
    assert_says(&ran.stderr, &["tiles[0].symbols", "save the file as UTF-8"]);
}

#[test]
fn only_titles_and_comments_are_passed_over() {
    let notes =
        ["Level 2", "[Level 2]", "2.", "---", "####", "# 1.2", "#{}", "// S.G", "2024-01-05"];
    for note in notes {
        let ran = solve(format!("{ONE}\n{note}\n{ONE}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (0, "1\n1\n"), "{note}");
    }
    for data in ["S.G", "#..", "3 4", "[[1, 2], [3, 4]]", "null", r#""S~G""#, r#""id" : 1"#] {
        let ran = solve(format!("{ONE}\n{data}\n{ONE}"));
        assert_eq!(ran.stdout, "1\nerror\n1\n", "{data}");
        assert_says(&ran.stderr, &["line 2", "expected one JSON object"]);
    }
    assert_eq!(solve(format!("[{ONE},\n5,\n{ONE}]")).stdout, "1\nerror\n1\n");
    assert_eq!(solve(format!("[{ONE},\n// [1]\n{ONE}")).stdout, "1\n1\nerror\n");
}

#[test]
fn a_request_that_is_closed_too_early_gets_no_answer() {
    // The last is longer than one read.
    for gap in [" ", "\n  ", &" ".repeat(200_000)] {
        let early = format!(r#"{{"maze": {{"drawing": ["S.G"]}}}},{gap}"startTick": 1}}}}"#);
        let ran = solve(format!("{ONE}\n{early}\n{ONE}"));
        assert_eq!(ran.stdout, "1\nerror\n1\n");
        assert_says(&ran.stderr, &["line 2", "more fields follow"]);
    }
}

#[test]
fn a_column_counts_characters() {
    let ran = solve(r#"{"id": "ééé", "text": ".."} {"id": 1}"#);
    assert_says(&ran.stderr, &["line 1, column 36"]);
}
