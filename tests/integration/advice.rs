//! Why a level has no route, and what to do next.

use serde_json::{Value, json};

use crate::support::{assert_says, command, mazeway, run};

/// A request for `drawing`, with tiles for keys, arrows and a portal, and the fields of `more`.
pub fn level(drawing: &[&str], more: Value) -> String {
    let mut maze = json!({"drawing": drawing, "turnOrder": "TURN_ORDER_SIMULTANEOUS", "tiles": [
        {"symbols": "a", "givesKeys": ["red"]}, {"symbols": "A", "needsKeys": ["red"]},
        {"symbols": "b", "givesKeys": ["blue"]}, {"symbols": "B", "needsKeys": ["blue"]},
        {"symbols": ">", "exits": ["MOVE_RIGHT"]}, {"symbols": "<", "exits": ["MOVE_LEFT"]},
        {"symbols": "p", "leadsToSymbol": "q"}, {"symbols": "q"},
    ]});
    maze.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    json!({"maze": maze}).to_string()
}

fn why_not(drawing: &[&str], more: Value) -> String {
    let ran = run(&mut command(&["solve", "--show"]), level(drawing, more));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout.trim_end().lines().last().unwrap().trim().to_owned()
}

#[test]
fn one_obstacle_is_named_alone() {
    let gate = json!({"movingWalls": [{"symbols": "x", "fromTick": 1}]});
    let held = json!({"holdGoal": true, "movingWalls": [{"cells": [{"row": 0, "column": 2}], "fromTick": 9}]});
    let cases: [(&[&str], Value, &str); 12] = [
        (&["S#G"], Value::Null, "Fixed walls cut the start off from the goal."),
        (&["SA<#G"], Value::Null, "Fixed walls cut the start off from the goal."),
        (&["Spq#G"], Value::Null, "Fixed walls cut the start off from the goal, portals or not."),
        (&["SAG"], Value::Null, "A door needs the key \"red\", which nothing gives."),
        (&["bSBAaG"], Value::Null, "A door needs the key \"red\", which cannot be reached."),
        (&["S<G"], Value::Null, "One-way cells bar the way."),
        (&["qSpG"], Value::Null, "A portal carries the walker off its way."),
        (
            &["S.G"],
            json!({"moveCycle": [{"moves": ["MOVE_RIGHT"]}, {"moves": ["MOVE_LEFT"]}]}),
            "The move cycle does not allow the moves that are needed.",
        ),
        (&["SxG"], gate, "The timing of the moving walls leaves no way through."),
        (&["S.G"], held, "A goal cannot be held, since a moving wall covers it after any arrival."),
        (
            &["#.G"],
            json!({"start": {"row": 0, "column": 0}}),
            "The start, at row 0, column 0, is a fixed wall.",
        ),
        (
            &["S.#"],
            json!({"goals": [{"row": 0, "column": 2}]}),
            "The goal, at row 0, column 2, is a fixed wall.",
        ),
    ];
    for (drawing, more, sentence) in cases {
        assert_eq!(why_not(drawing, more), sentence, "{drawing:?}");
    }
    let covered = json!({"startTick": 3, "movingWalls": [{"cells": [{"row": 0, "column": 0}]}]});
    assert_says(&why_not(&["SG"], covered), &["A moving wall covers the start", "at tick 3"]);
}

#[test]
fn timing_is_not_blamed_for_a_wall_that_stands_still() {
    let still = "A wall group that stands still bars the way.";
    let guard = json!({"symbols": "g", "drift": ["MOVE_RIGHT", "MOVE_LEFT"]});
    let cases = [
        (json!({"symbols": "x"}), still),
        (json!({"symbols": "x", "drift": ["MOVE_STAY"], "solid": [true], "fromTick": 5}), still),
        (json!({"symbols": "x", "drift": ["MOVE_RIGHT"], "driftOnce": true}), still),
        (
            json!({"symbols": "x", "fromTick": 6}),
            "The timing of the moving walls leaves no way through.",
        ),
    ];
    for (wall, sentence) in cases {
        for walls in [json!([wall]), json!([guard, wall])] {
            let corner = if walls[1].is_null() { "....." } else { "g...." };
            let more = json!({"startTick": 5, "movingWalls": walls});
            assert_eq!(why_not(&["S.x.G", "#####", corner], more), sentence, "{walls}");
        }
    }
}

#[test]
fn several_obstacles_are_told_apart_from_alternatives() {
    assert_eq!(
        why_not(&["BSA<G"], Value::Null),
        "These stand in the way together: a door needs the key \"red\", which nothing gives; one-way cells bar the way."
    );
    assert_eq!(
        why_not(&["a<SAG"], Value::Null),
        "Mending any one of these would open a route: a door needs the key \"red\", which can be \
         fetched, but not with a way on to a goal; one-way cells bar the way."
    );
}

#[test]
fn what_can_be_reached_is_shaded_and_the_nearest_cell_marked() {
    let shown = run(&mut command(&["solve", "--show"]), "S..#.G\n...#..\n").stdout;
    assert_says(&shown, &["S ░ N # . G", "░ ░ ░ # . .", "N nearest to a goal, at row 0, column 2"]);
    let drawn = run(&mut command(&["draw", "-"]), "S..#.G\n...#..\n").stdout;
    assert_says(
        &drawn,
        &["Fixed walls cut", r#"<mask id="reach">"#, "nearest to a goal: row 0, column 2"],
    );
}

#[test]
fn a_search_that_passes_a_limit_loses_no_picture() {
    // The board fits in a message as text, but not as a list of its walls.
    let board = format!("{}\n", "#".repeat(40)).repeat(30) + &".".repeat(40);
    let ran = run(command(&["draw", "-"]).env("MAZEWAY_MAX_MESSAGE_SIZE", "2KiB"), board);
    assert_eq!(ran.status, 0);
    assert_says(&ran.stdout, &["The timing of", "What can be reached is not known", "</svg>"]);
    assert!(!ran.stdout.contains("nearest"));
}

#[test]
fn a_hint_carries_the_tick_the_keys_and_portals() {
    let hint = |level: &str, moves| {
        let ran = run(&mut command(&["check", "-", "--hint", "--moves", moves]), level);
        ran.stdout.lines().nth(1).unwrap_or_default().to_owned()
    };
    let next =
        |step, cost| format!("hint: the next best move is {step}, and the cost left is {cost}");
    let keys = level(&["aSAG"], Value::Null);
    assert_eq!(hint(&keys, ""), next("left", 4));
    assert_eq!(hint(&keys, "L R"), next("right", 2));
    assert_eq!(hint(&keys, "L R R R"), "");
    assert_eq!(hint(&level(&["Sp#G.q"], Value::Null), "R"), next("left", 2));
    assert_eq!(hint(&level(&["GS>."], Value::Null), "R"), "hint: the level can no longer be won");

    let closing = level(&["S.xG"], json!({"movingWalls": [{"symbols": "x", "fromTick": 3}]}));
    assert_eq!(hint(&closing, "R"), next("right", 2));
    assert_eq!(hint(&closing, "R L R"), "hint: the level can no longer be won");

    let ran = run(&mut command(&["check", "-", "--hint", "--output", "json"]), &keys);
    assert_says(&ran.stdout, &[r#""hint":{"next_move":"MOVE_LEFT","cost_left":4}"#]);
    assert_eq!(ran.status, 1);
}

#[test]
fn the_maze_may_follow_the_moves() {
    let ran = mazeway(&["check", "--moves", "R", "R", "R", "examples/mazes/mud.json"]);
    assert_says(&ran.stdout, &["suboptimal: the route costs 11"]);
    assert_eq!(run(&mut command(&["check", "--moves", "R", "-"]), "SG").status, 0);
    assert_says(&mazeway(&["check", "--moves", "R", "R"]).stderr, &["name the maze's file"]);
    assert_says(&mazeway(&["check", "--moves", "R", "lost.json"]).stderr, &["lost.json"]);
}
