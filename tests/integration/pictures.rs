//! `--show`, `draw` and `field -o`.

use base64::Engine;
use serde_json::{Value, json};

use crate::advice::level;
use crate::support::{assert_says, command, mazeway, project, run};

fn printed(args: &[&str], input: impl AsRef<[u8]>) -> String {
    let ran = run(&mut command(args), input);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout
}

fn show(input: impl AsRef<[u8]>) -> String {
    printed(&["solve", "--show"], input)
}

fn draw(input: impl AsRef<[u8]>) -> String {
    printed(&["draw", "-"], input)
}

#[test]
fn show_numbers_a_route_that_doubles_back_and_films_moving_walls() {
    assert_says(
        &show("2 3\n1 1 1 3\n0 1 0\n1 1 -1\n"),
        &["0 1 0", "1 1 #", "route, move by move", "S"],
    );
    let ran = mazeway(&["solve", "--show", "examples/mazes/door.json"]);
    assert_says(&ran.stdout, &["tick 0", "@ . x G", "tick 4", ". . @ G"]);
    assert_says(&show(".".repeat(201)), &["too large to show"]);
}

#[test]
fn show_uses_the_levels_own_symbols_and_keeps_wide_ones_aligned() {
    let parts =
        ["a S A p # q G", r#"a key "red""#, r#"A door for "red""#, "p portal to row 0, column 5"];
    assert_says(&show(level(&["aSAp#qG"], Value::Null)), &parts);

    let tiles = json!({"tiles": [{"symbols": "壁", "cost": -1}, {"symbols": "\u{1b}\u{200b}"},
        {"symbols": "@", "start": true}, {"symbols": "🔑", "givesKeys": ["\u{1b}[2J"]}]});
    let shown = show(level(&["@壁.", "🔑\u{1b}.", "\u{200b}壁G"], tiles));
    assert_says(&shown, &[" @ 壁  .", "🔑  �  .", " � 壁  G", "@ start", r#"key "\u{1b}[2J""#]);
    assert!(!shown.contains('\u{1b}'));
}

#[test]
fn a_wall_that_happens_once_is_shown_only_while_it_stands() {
    let walls =
        json!({"holdGoal": true, "movingWalls": [{"symbols": "w", "fromTick": 2, "untilTick": 3}]});
    let level = level(&["S..G", "w###"], walls);
    let legend = ["at tick 2 only", "goal, to be held"];
    assert_says(
        &show(&level),
        &[&legend[..], &[". # # #    . # # #    w # # #    . # # #"]].concat(),
    );
    assert_says(
        &draw(&level),
        &[&legend[..], &[r#"keyTimes="0;0.3333;0.5" values=".08;.85;.08""#]].concat(),
    );
}

#[test]
fn names_stay_text_in_an_svg() {
    let name = "<script>&\u{1b}";
    let tiles = json!([{"symbols": "A", "needsKeys": [name]}]);
    let picture =
        draw(json!({"id": name, "maze": {"drawing": ["SAG"], "tiles": tiles}}).to_string());
    let escaped = "&lt;script&gt;&amp;\\u{1b}";
    assert_says(
        &picture,
        &[&format!("{escaped}: no route"), &format!("key \"{escaped}\" and its door")],
    );
    assert!(!picture.contains("<script") && !picture.contains('\u{1b}'));
}

#[test]
fn a_large_map_is_an_image_with_a_pixel_for_each_cell() {
    let mut rows = vec![".".repeat(700); 200];
    rows[0].replace_range(..2, "SG");
    rows[150].replace_range(20..21, "#");
    let picture = draw(rows.join("\n"));
    let data = picture.split_once("base64,").unwrap().1.split_once('"').unwrap().0;
    let bytes = base64::engine::general_purpose::STANDARD.decode(data).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; 700 * 200];
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 700);
    let walls: Vec<_> = (0..pixels.len()).filter(|&index| pixels[index] != pixels[0]).collect();
    assert_eq!(walls, [150 * 700 + 20]);
}

#[test]
fn long_routes_and_many_walls_stay_within_a_bounded_size() {
    let corridors = mazeway(&["generate", "corridors", "--size", "40000x2"]).stdout;
    let fire = (0..1500)
        .map(|column| json!({"cells": [{"row": 0, "column": column}], "fromTick": column + 2}));
    let fire = level(
        &[&format!("S{}G", ".".repeat(1500))],
        json!({"movingWalls": fire.collect::<Vec<_>>()}),
    );
    for (maze, says) in
        [(corridors, "route, from blue"), (fire, "shows 16 of the ticks from 0 to 1501")]
    {
        let picture = draw(maze);
        assert!(picture.len() < 200_000, "{}", picture.len());
        assert_says(&picture, &[says]);
    }
}

#[test]
fn a_field_is_a_heat_map_with_its_scale() {
    let picture = printed(&["field", "-", "-o", "-"], "S9.#.G");
    assert_says(&picture, &[">cost from the start<", r#""6.5">10<"#, "out of reach"]);
    assert!(!picture.contains(">goal<"));
    let picture = printed(&["field", "-", "--to-goals", "--moves", "-o", "-"], "..G\n...");
    assert_says(&picture, &[">cost to a goal<", "first move", ">goal<"]);
    assert!(!picture.contains(">start<"));
}

#[test]
fn the_manuals_pictures_are_what_the_commands_give() {
    let rules = ["--rules", "examples/levels/rules.json"];
    let pictures = [
        (
            "docs/terrain.svg",
            "draw examples/grids/terrain.csv --start 0,0 --goal 5,7 --geometric"
                .split(' ')
                .collect(),
        ),
        (
            "docs/depot.svg",
            "fleet examples/fleets/depot.json --improve-for 1m -o -".split(' ').collect(),
        ),
        ("docs/courtyard.svg", vec!["draw", "examples/mazes/courtyard.json"]),
        ("docs/vault.svg", [&["draw", "examples/levels/vault.txt"], &rules[..]].concat()),
        (
            "docs/vault-locked.svg",
            [&["draw", "examples/levels/vault-locked.txt"], &rules[..]].concat(),
        ),
    ];
    for (file, args) in pictures {
        let picture = std::fs::read_to_string(project(file)).unwrap();
        assert!(mazeway(&args).stdout == picture, "draw {file} again, with {args:?}");
    }
    let tested = mazeway(&[&["test", "examples/levels"], &rules[..]].concat());
    assert_says(&tested.stderr, &["2 passed, 0 failed"]);
}
