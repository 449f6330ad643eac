//! People see costs in their file's own unit, in every command.

use std::f64::consts::SQRT_2;

use crate::support::assert_says;
use crate::support::grids::Folder;

const TABLE: &str = "1,0.5,9\n0.25,,2\n";

#[test]
fn every_command_shows_a_tables_own_unit() {
    let folder = Folder::with("t.csv", TABLE);
    let says = |line: &str, parts: &[&str]| assert_says(&folder.run(line).stdout, parts);
    says(
        "solve t.csv --start 0,0 --goal 1,2 --show",
        &["11.5       11.5  t.csv", "0.25    #    2"],
    );
    says("solve t.csv --start 1,0 --goal 1,1 --nearest", &["which costs 0"]);
    says(
        "check t.csv --start 0,0 --goal 0,1 --moves D U R",
        &["the route costs 1.75, and the best costs 0.5"],
    );
    says(
        "check t.csv --start 0,0 --goal 0,2 --moves D --hint",
        &["costs 0.25 so far", "row 1, column 0", "left is 10.5"],
    );
    says("draw t.csv --start 0,0 --goal 1,2", &["cost 11.5 in 3 moves", ">0.25</text>"]);
    says("field t.csv --start 0,0 --output svg", &[">11.5</text>", ">9.5</text>"]);
    assert_eq!(
        folder.output("field t.csv --start 0,0 --max-cost 0.5"),
        "       0    1\n0 |    0  0.5\n1 | 0.25    -\n"
    );
    let field = folder.json("field t.csv --start 0,0 --output json");
    assert_eq!((&field["costs"][1], &field["scale"]), (&50.into(), &100.into()));
}

#[test]
fn moving_ai_maps_and_drawings_are_in_cells() {
    let folder = Folder::with("a.map", "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n")
        .and("d.txt", "S#\n.G\n");
    assert_says(&folder.output("solve a.map --from 0,0 --to 2,1"), &["2.41421    2.41421"]);
    // The figure that is shown can be given back.
    assert_says(
        &folder.output("field a.map --start 0,0 --max-cost 1.41421"),
        &["1 |       1 1.41421\n"],
    );
    assert_eq!(
        [folder.answer("d.txt --diagonal"), folder.answer("d.txt --geometric")],
        ["2", "1.41421"]
    );
}

#[test]
fn whole_numbers_are_exact_and_a_range_too_wide_is_refused() {
    let answer = |table| Folder::with("t.csv", table).answer("t.csv --start 0,0 --goal 0,2");
    assert_eq!(answer("5,2147483647,2147483646"), "4294967293");
    assert_eq!(answer("5,1234567.25,0.125"), "1234567.375");
    assert_eq!(answer("3e-12,1e-12,2.5e-12"), "0.0000000000035");
    let refuses =
        |table, parts: &[&str]| Folder::with("t.csv", table).assert_refuses("convert t.csv", parts);
    refuses("5,2147483648", &["from 5 to 2147483648", "--nodata"]);
    refuses("0.00001,70000.5", &["from 1e-5 to 70000.5", "0.1%"]);
}

#[test]
fn rules_replace_a_tables_defaults_and_price_in_its_unit() {
    let rules = r#"{"cornerRule": "CORNER_RULE_CUT", "tiles": [{"cells": [{"row": 1, "column": 2}], "cost": 10}]}"#;
    let folder = Folder::with("t.csv", TABLE).and("rules.json", rules);
    assert_eq!(folder.answer("t.csv --start 0,1 --goal 1,2 --diagonal"), "11");
    assert_eq!(
        folder.answer("t.csv --start 0,1 --goal 1,2 --diagonal --rules rules.json"),
        "14.1421"
    );
}

#[test]
fn a_converted_request_gets_the_same_answer() {
    let folder = Folder::with("t.csv", TABLE);
    folder.output("convert t.csv --start 1,0 --goal 1,2 --geometric --route -o request.json");
    let direct =
        folder.json("solve t.csv --start 1,0 --goal 1,2 --geometric --route --output json");
    let sent = folder.json("solve request.json --output json");
    assert_eq!(
        (&sent["cost"], &sent["route"]["cells"]),
        (&direct["cost"], &direct["route"]["cells"])
    );
    assert_eq!(direct["judge_answer"], "2.2981");
}

/// Bellman and Ford's algorithm in doubles, from the top left.
fn geometric_field(costs: &[f64], side: usize) -> Vec<f64> {
    let mut field = vec![f64::INFINITY; costs.len()];
    field[0] = 0.0;
    for _ in 0..costs.len() {
        for (from, to) in
            (0..costs.len()).flat_map(|from| (0..costs.len()).map(move |to| (from, to)))
        {
            let length =
                match ((from / side).abs_diff(to / side), (from % side).abs_diff(to % side)) {
                    (0, 1) | (1, 0) => 1.0,
                    (1, 1) => SQRT_2,
                    _ => continue,
                };
            field[to] = field[to].min(field[from] + length * (costs[from] + costs[to]) / 2.0);
        }
    }
    field
}

#[test]
fn fractions_of_any_size_cost_what_doubles_do() {
    const SIDE: usize = 7;
    let mut rng = fastrand::Rng::with_seed(2);
    for (unit, range) in [(1.0, 10.0), (1e-9, 1e3), (1e4, 30.0), (0.01, 1e4)] {
        let mut costs: Vec<f64> =
            (0..SIDE * SIDE).map(|_| unit * f64::powf(range, rng.f64())).collect();
        // No move pays for this cell alone, so it does not widen the range.
        costs[17] = unit * 1e-12;
        let row = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n";
        let folder = Folder::with("t.csv", costs.chunks(SIDE).map(row).collect::<String>());
        let field = folder.json("field t.csv --start 0,0 --geometric --output json");
        for (at, expected) in geometric_field(&costs, SIDE).into_iter().enumerate() {
            let found = field["costs"][at].as_f64().unwrap() / field["scale"].as_f64().unwrap();
            assert!((found - expected).abs() <= 1e-3 * expected, "{found} for {expected}");
        }
    }
}
