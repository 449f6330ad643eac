//! Walkers, from the manual's recipes to the command's flags, verdicts and pictures.

use mazeway::{Action, Body, Maze, Move, MoveSet, Need, Solver, Tile, Variable, Walker, proto};

use crate::support::{Ran, assert_says, command, mazeway, project, run, text, write};

fn on(input: &str, args: &[&str]) -> Ran {
    run(&mut command(args), input)
}

fn recipes() -> Vec<(String, String)> {
    let page = std::fs::read_to_string(project("docs/walkers.md")).unwrap();
    let recipe = |part: &str| {
        let (cost, rest) = part.split_once('.').unwrap();
        let json = rest.split("```").nth(1).unwrap().strip_prefix("json").unwrap();
        (json.to_owned(), cost.to_owned())
    };
    page.split("This costs ").skip(1).map(recipe).collect()
}

fn recipe(part: &str) -> String {
    recipes().into_iter().find(|recipe| recipe.0.contains(part)).unwrap().0
}

#[test]
fn every_walker_case_gets_its_answer() {
    let ran = mazeway(&["test", "tests/cases/walkers"]);
    assert_says(&ran.stderr, &["139 passed, 0 failed, 0 errors"]);
}

#[test]
fn each_recipe_costs_what_the_manual_says_and_its_printed_route_is_optimal() {
    assert_eq!(recipes().len(), 10);
    for (json, cost) in recipes() {
        assert_eq!(on(&json, &["solve", "--output", "judge"]).stdout.trim(), cost, "{json}");
        let shown = on(&json, &["solve", "--show"]).stdout;
        let route = shown.lines().find_map(|line| line.strip_prefix("  route: ")).unwrap();
        assert_says(&on(&json, &["check", "-", "--moves", route]).stdout, &["optimal: "]);
        assert_eq!(on(&json, &["draw", "-"]).status, 0);
    }
}

#[test]
fn the_flags_give_any_maze_a_turn_cost_and_a_size() {
    let cost = |maze, flags: &[&str]| on(maze, &[&["solve", "--output", "judge"], flags].concat());
    assert_eq!(cost("S...\n....\n...G", &["--turn-cost", "5"]).stdout, "10\n");
    assert_eq!(cost("S..\n..G", &["--turn-cost", "0.5", "--diagonal"]).stdout[..5], *"2.914");
    assert_eq!(cost("S....\n.....\n.##..\nG....\n.....", &["--size", "2x2"]).stdout, "9\n");
    assert_eq!(cost("S3.\n#.G", &["--turn-cost", "0.25"]).stdout, "5.25\n");
    assert_eq!(cost("S.\n.G", &["--turn-cost", "1000.5"]).stdout, "1002.5\n");
    let table = ["--turn-cost", "0.05", "--start", "0,0", "--goal", "1,1"];
    assert_eq!(cost("1.5,2\n9,2", &table).stdout, "4.05\n");
    assert_says(&cost("S.G", &["--turn-cost", "1e-7"]).stderr, &["--turn-cost", "round it"]);
    assert_says(&cost("..\n..", &["--size", "1x1"]).stderr, &["falling board", "--start"]);
    assert_says(&cost("S.G", &["--size", "0x2"]).stderr, &["such as 2x3"]);
    let verdict = on("S..\n..G", &["check", "-", "--turn-cost", "5", "--moves", "R D R"]);
    assert_says(&verdict.stdout, &["costs 13, and the best costs 8"]);
}

#[test]
fn an_extra_cost_in_the_rules_is_in_the_files_own_unit() {
    let folder = tempfile::tempdir().unwrap();
    let rules =
        write(folder.path(), "rules.json", r#"{"walker": {"actions": [{"extraCost": 2}]}}"#);
    let args =
        ["solve", "--output", "judge", "--rules", text(&rules), "--start", "0,0", "--goal", "0,2"];
    for moves in [&[][..], &["--diagonal"], &["--geometric"]] {
        let ran = on("0.5,0.5,0.5\n9,9,9", &[&args[..], moves].concat());
        assert_eq!(ran.stdout, "5\n", "{moves:?}: {ran:?}");
    }
}

#[test]
fn a_route_that_is_shown_has_the_fewest_turns() {
    for flag in ["--route", "--fewest-turns"] {
        let shown = on("S....#\n......\n......\n#....G", &["solve", flag]).stdout;
        let route = shown.lines().find_map(|line| line.strip_prefix("  route: ")).unwrap();
        let moves: Vec<&str> = route.split(' ').collect();
        assert_eq!(moves.chunk_by(PartialEq::eq).count(), 3, "{route}");
    }
}

#[test]
fn routes_and_pictures_tell_what_the_walker_does() {
    let robot = recipe("drive");
    assert_says(&on(&robot, &["solve", "--route"]).stdout, &["1: turn right", "2-3: drive right"]);
    assert_says(&on(&robot, &["draw", "-"]).stdout, &["heading", "2-3: drive right"]);
    assert_says(&on(&recipe("bombs"), &["solve", "--route"]).stdout, &["; bombs 0"]);
    assert_says(&on(&recipe("body"), &["draw", "-"]).stdout, &["body, 2×2"]);
    let hostile = on(&robot.replace("drive", r"<b>\u001b"), &["draw", "-"]).stdout;
    assert!(hostile.contains("&lt;b&gt;") && !hostile.contains('\u{1b}'));
}

#[test]
fn a_hint_goes_on_from_the_walkers_heading() {
    let hint = on(&recipe("drive"), &["check", "-", "--hint", "--moves", "R R R"]).stdout;
    assert_says(&hint, &["down by action 1, and the cost left is 2"]);
}

#[test]
fn why_not_blames_a_wide_body_and_a_small_budget() {
    let wide = on("S..\n...\n#.#\nG..\n...", &["solve", "--show", "--size", "2x2"]);
    assert_says(&wide.stdout, &["The walker's body is too wide"]);
    let short =
        on(&recipe("bombs").replace(r#""start": 2"#, r#""start": 1"#), &["solve", "--show"]);
    assert_says(&short.stdout, &[r#"The variable "bombs" runs out"#]);
}

#[test]
fn why_not_names_a_kind_that_no_cell_has() {
    let boat = r#"{"maze": {"drawing": ["S~G"], "tiles": [{"symbols": "~", "kind": "water"}],
        "walker": {"actions": [{"ontoKinds": ["plain", "watre"]}]}}}"#;
    assert_says(&on(boat, &["solve", "--show"]).stdout, &[r#"kind "watre", which no cell has"#]);
}

#[test]
fn legends_say_what_a_tile_is_to_the_walker() {
    let level = r#"{"maze": {"drawing": ["S~+G"], "walker": {"variables": {"fuel": {"max": 9}}},
        "tiles": [{"symbols": "~", "kind": "water", "sets": {"fuel": 3}},
                  {"symbols": "+", "needs": {"fuel": {"min": 2}}, "adds": {"fuel": -1}}]}}"#;
    for args in [["solve", "--show"], ["draw", "-"]] {
        let meanings = [
            r#"kind "water", sets "fuel" to 3"#,
            r#"needs "fuel" to be at least 2, adds -1 to "fuel""#,
        ];
        assert_says(&on(level, &args).stdout, &meanings);
    }
}

#[test]
fn check_builds_no_maze_that_the_server_would_refuse() {
    // Built, this would take 8 GiB.
    let huge = r#"{"maze": {"rows": 32768, "columns": 32768, "walker": {"actions": [{}, {}]},
        "tiles": [{"cells": [{"row": 0, "column": 0}], "cost": 2, "kind": "x", "start": true, "goal": true}]}}"#;
    let mut limited = crate::support::without_settings("sh");
    let script = r#"ulimit -d 2000000; exec "$0" check - --moves R"#;
    let ran = run(limited.args(["-c", script, env!("CARGO_BIN_EXE_mazeway")]), huge);
    assert_eq!(ran.status, 2, "{ran:?}");
    assert_says(&ran.stderr, &["--max-cells"]);
}

#[test]
fn the_routes_of_a_scenario_are_straight_and_take_one_solve_each_on_the_kept_map() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        "m.map",
        "type octile\nheight 4\nwidth 9\nmap\n".to_owned() + &".........\n".repeat(4),
    );
    let trips = write(
        folder.path(),
        "m.scen",
        "version 1\n".to_owned() + &"0 m.map 9 4 0 0 8 3 9.2426\n".repeat(20),
    );
    let server = crate::support::Server::start(&[]);
    let shown = mazeway(&["solve", "--route", text(&trips), "--server", &server.address]).stdout;
    let routes = shown.lines().filter_map(|line| line.strip_prefix("  route: "));
    let runs = routes.map(|route| Vec::from_iter(route.split(' ')).chunk_by(PartialEq::eq).count());
    assert_eq!(runs.collect::<Vec<_>>(), [2; 20]);
    assert_eq!(server.metric("mazeway_mazes_total"), 20.0);
    assert_eq!(server.metric("mazeway_map_cache_hits_total"), 19.0);
}

#[test]
fn each_way_to_break_a_walkers_rule_is_explained() {
    for (part, moves, words) in [
        ("drive", "D:0", "is at an angle that its action does not allow"),
        ("charge", "R R R R", "goes past the range of a variable, \"charge\""),
        ("sSDG", "R", "does not meet its need of a variable, \"on\""),
        ("water", "R", "not of its action's onto_kinds"),
        ("body", "D", "puts the walker's body on a fixed wall"),
        ("goalKeys", "R", "incomplete"),
    ] {
        assert_says(&on(&recipe(part), &["check", "-", "--moves", moves]).stdout, &[words]);
    }
    let knight = recipe("aside").replace("S..\", \"...", "...\", \"S..");
    assert_says(&on(&knight, &["check", "-", "--moves", "R"]).stderr, &["write R:0 or R:1"]);
    assert_says(&on(&knight, &["check", "-", "--moves", "R:2"]).stderr, &["actions[0]", "0 to 1"]);
}

#[test]
fn a_walker_that_breaks_the_model_is_refused_by_its_field() {
    for (fields, reason, field) in [
        (r#""walker": {"actions": [{"turns": [30]}]}"#, "BAD_MAZE", "walker.actions[0].turns"),
        (r#""walker": {"actions": [{"adds": {"x": 1}}]}"#, "BAD_MAZE", "walker.actions[0].adds"),
        (r#""walker": {"variables": {"x": {"start": 1}}}"#, "BAD_MAZE", ".start"),
        (r#""walker": {"variables": {"blocked": {}}}"#, "BAD_MAZE", "blocked"),
        (r#""tiles": [{"symbols": ".", "sets": {"x": 1}}]"#, "BAD_MAZE", "tiles[0].sets"),
        (r#""startHeading": "MOVE_STAY""#, "BAD_MAZE", "start_heading"),
        (r#""walker": {"body": {"up": 65}}"#, "TOO_LARGE", "walker.body"),
        (r#""walker": {"actions": [{"ahead": -2147483648}]}"#, "TOO_LARGE", "ahead"),
    ] {
        let request = format!(r#"{{"maze": {{"drawing": ["S.G"], {fields}}}}}"#);
        assert_says(&on(&request, &["solve", "--output", "json"]).stdout, &[reason, field]);
    }
}

#[test]
fn too_many_states_are_an_error_and_never_no_route() {
    let count = |name: &str| Action::new().adds(name, 1);
    let walker = Walker::new().variable("a", Variable::new(u32::MAX)).action(count("a"));
    let walker = walker.variable("b", Variable::new(u32::MAX)).action(count("b"));
    let maze = Maze::drawn(["S.G"]).walker(walker).goal_needs("a", Need::new().at_least(1 << 30));
    let error = Solver::new().memory_limit(1 << 20).solve(&maze.build().unwrap()).unwrap_err();
    assert!(error.to_string().contains("memory"), "{error}");
}

#[test]
fn a_walker_survives_the_wire() {
    let swim = Action::new().name("swim").onto_kinds(["water"]).weight(2).adds("air", -1);
    let walker = Walker::new()
        .variable("air", Variable::new(3).start(3))
        .action(swim.moves(MoveSet::STRAIGHT).body(Body::default()))
        .action(Action::new().onto_kinds(["plain"]).turns([0]).ahead(2).extra_cost(1));
    let maze = Maze::drawn(["S~~a.G"])
        .tile(Tile::new().symbols("~").kind("water").needs("air", Need::new().at_most(2)))
        .tile(
            Tile::new().symbols("a").kind("water").gives_keys(["a"]).sets("air", 1).adds("air", 1),
        )
        .walker(walker)
        .start_heading(Move::Right)
        .goal_headings(MoveSet::of(&[Move::Right]))
        .goal_keys(["a"])
        .goal_needs("air", Need::new().any_of([2]));
    let (maze, solver) = (maze.build().unwrap(), Solver::new().include_route(true));
    let copy = Maze::try_from(proto::Maze::from(&maze)).unwrap();
    assert_eq!(solver.solve(&maze).unwrap().cost(), Some(8));
    assert_eq!(solver.solve(&copy), solver.solve(&maze));
    assert_eq!(proto::Maze::from(&copy), proto::Maze::from(&maze));
}
