//! Moving AI maps and scenarios, on maps made here.

use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::support::{Ran, Server, Switchboard, assert_says, command, mazeway, run, text, write};

/// Wider than it is high, so that x and y cannot be swapped. Its last column is cut off.
const MAP: &str = "type octile\nheight 3\nwidth 6\nmap\n.G..@.\n.T.SW.\n....O.\n";
/// Each trip's start x and y, goal x and y and length, and the judge's answer.
const TRIPS: [(&str, &str); 5] = [
    ("0 0 3 0 3", "3.0000"),
    ("2 0 3 2 2.41421", "2.4142"),
    // No diagonal may brush past the tree.
    ("0 1 1 0 2", "2.0000"),
    ("0 0 5 0 0", "-1"),
    ("5 2 5 2 0", "0.0000"),
];

fn scenario(trips: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let row = |trip: &str| format!("0\tmaps/dao/small.map\t6\t3\t{}\n", trip.replace(' ', "\t"));
    "version 1\n".to_owned() + &trips.into_iter().map(|trip| row(trip.as_ref())).collect::<String>()
}

fn answers() -> String {
    TRIPS.map(|(_, answer)| format!("{answer}\n")).concat()
}

/// Runs `args` on `scenario`, with `map` beside it.
fn on_files(args: &[&str], scenario: &str, map: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "small.map", map);
    mazeway(&[args, &[text(&write(folder.path(), "trips.scen", scenario))]].concat())
}

const JUDGE: &[&str] = &["solve", "--output", "judge"];

#[test]
fn a_scenario_and_its_map_are_read_however_they_were_saved() {
    let clean = scenario(TRIPS.map(|(trip, _)| trip));
    let scenarios = [
        clean.clone(),
        clean.replace('\t', " ").replace("version 1", "version 1.0") + "\n\n",
        format!("\u{feff}{}", clean.replace('\n', "\r\n").replace('/', "\\")),
        clean.replace('\t', ";").replace("2.4", "2,4"),
        clean.replace("version 1\n", "My trips\nbucket,map,width\n").replace('\t', ","),
        format!("```\n{}```\n", clean.replace("maps/dao", "my maps")),
    ];
    for scenario in &scenarios {
        assert_eq!(on_files(JUDGE, scenario, MAP).stdout, answers(), "{scenario}");
        assert_says(&on_files(&["test"], scenario, MAP).stderr, &["5 passed, 0 failed, 0 errors"]);
    }
    let maps = [
        format!("\u{feff}{}\r\n", MAP.replace('\n', " \r\n")),
        MAP.replace("height 3\nwidth 6", "Width\t6\nHeight\t3").replace('\n', "\r"),
        format!("A small map\n```\n{MAP}```\nThe end"),
    ];
    for map in &maps {
        assert_eq!(on_files(JUDGE, &clean, map).stdout, answers(), "{map}");
    }
}

#[test]
fn test_accepts_a_length_only_within_the_files_rounding() {
    let cases: [(&[&str], bool); 11] = [
        (&["2 0 3 2 2.41"], true),
        (&["2 0 3 2 2.41421356"], true),
        (&["2 0 3 2 2.41421E+00"], true),
        (&["2 0 3 2 2.42"], false),
        (&["2 0 3 2 2.41422"], false),
        (&["2 0 3 2 2.41421358"], false),
        (&["2 0 3 2 2"], false),
        (&["2 0 3 2 2.41", "2 0 3 1 1.41421"], false),
        (&["0 0 3 0 0"], false),
        (&["0 0 5 0 5"], false),
        // A wall is not even reached from itself.
        (&["1 1 1 1 0"], false),
    ];
    for (trips, is_right) in cases {
        let ran = on_files(&["test"], &scenario(trips), MAP);
        assert_eq!(ran.status, i32::from(!is_right), "{trips:?}: {ran:?}");
        assert_eq!(ran.stdout.contains("trips.scen:2: the scenario says"), !is_right);
    }
}

#[test]
fn a_length_that_was_rounded_from_single_precision_is_accepted() {
    let map =
        format!("type octile\nheight 49\nwidth 81\nmap\n{}", (".".repeat(81) + "\n").repeat(49));
    // 32 straight moves and 48 diagonal ones make 99.882251.
    for (length, status) in [("99.8823", 0), ("99.8822", 0), ("99.8821", 1), ("99.8824", 1)] {
        let scenario = format!("version 1\n0 small.map 81 49 0 0 80 48 {length}\n");
        assert_eq!(on_files(&["test"], &scenario, &map).status, status, "{length}");
    }
}

#[test]
fn a_bad_row_fails_alone() {
    let cases: [(&str, &[&str]); 6] = [
        ("0\tsmall.map\t6\t3\t0\t3\t1\t1\t1", &["line 3, column 19", "start y is 3", "3 high"]),
        ("0\tsmall.map\t6\t3\t0\t0\tl\t1\t1", &["line 3, column 21", "goal x", "`l`"]),
        ("0\tsmall.map\t6\t3\t0\t0\t1\t0\t-1", &["line 3", "length", "`-1`"]),
        ("0\tsmall.map\t6", &["line 3", "expected 9 fields", "found 3"]),
        ("0\tother.map\t6\t3\t0\t0\t1\t0\t1", &["trips.scen:3", "other.map", "--map"]),
        (
            "0\tsmall.map\t3\t6\t0\t0\t1\t0\t1",
            &["trips.scen:3", "3 wide and 6 high", "is 6 wide and 3 high"],
        ),
    ];
    for (row, parts) in cases {
        let scenario = scenario([TRIPS[0].0; 2]).replacen("3\n0", &format!("3\n{row}\n0"), 1);
        let ran = on_files(JUDGE, &scenario, MAP);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, "3.0000\nerror\n3.0000\n"), "{row}");
        assert_says(&ran.stderr, parts);
    }
    assert_says(&on_files(JUDGE, "version 1\n", MAP).stderr, &["no trip"]);
}

#[test]
fn a_bad_map_is_one_error_and_loses_no_other_file() {
    let cases: [(String, &[&str]); 8] = [
        (MAP.replace(".T.", ".#."), &["small.map: line 6, column 2", "`#`", "--rules"]),
        (MAP.replace(".T.", ".T"), &["line 6", "expected 6 cells", "found 5"]),
        (MAP.replace("height 3", "height 4000000000"), &["line 7", "found 3"]),
        (MAP.replace("height 3", "height 2"), &["line 7", "found more"]),
        (MAP.replace("width 6", "width six"), &["line 3, column 7", "`six`"]),
        (MAP.replace("octile", "hex"), &["line 1, column 6", "`hex`"]),
        (MAP.replace("map\n", ""), &["no line `map`"]),
        (MAP.replace("height 3", "height 4") + "......\n", &["3 high", "is 6 wide and 4 high"]),
    ];
    for (map, parts) in cases {
        let args = [JUDGE, &["examples/mazes/mud.json"]].concat();
        let ran = on_files(&args, &scenario(TRIPS.map(|(trip, _)| trip)), &map);
        assert_eq!((ran.status, ran.stdout.as_str()), (2, "7\nerror\n"), "{map}");
        assert_says(&ran.stderr, parts);
    }
}

#[test]
fn a_map_takes_its_ends_and_its_rules_from_the_flags() {
    let folder = tempfile::tempdir().unwrap();
    let map = write(folder.path(), "elsewhere.map", MAP);
    let ends = [text(&map), "--start", "0,2", "--goal", "2,3"];
    assert_eq!(mazeway(&[JUDGE, &ends].concat()).stdout, "2.41421\n");
    assert_says(&mazeway(&["solve", text(&map)]).stderr, &["--start", "--goal", "scenario"]);
    assert_eq!(mazeway(&["field", text(&map), "--start", "0,0"]).status, 0);

    let rules = r#"{"moveWeights": {"straight": 2, "diagonal": 3}, "cornerRule": "CORNER_RULE_CUT",
        "tiles": [{"symbols": "W", "cost": 10}]}"#;
    let rules = write(folder.path(), "rules.json", rules);
    let flags = [JUDGE, &["--map", text(&map), "--rules", text(&rules)]].concat();
    let ran = run(&mut command(&flags), scenario(["0 1 1 0 2", "3 1 5 1 0"]));
    assert_eq!(ran.stdout, "1.5000\n11.0000\n", "{ran:?}");
    let shown =
        run(&mut command(&["solve", "--show", "--map", text(&map)]), scenario([TRIPS[0].0]));
    assert_says(&shown.stdout, &["route: R R R", "Moving AI map"]);
    assert!(!shown.stdout.contains("cannot be drawn"), "{shown:?}");
}

#[test]
fn a_map_with_no_walls_is_no_board_and_folders_take_neither_kind_of_file() {
    let open = "type octile\nheight 2\nwidth 2\nmap\n..\n..\n";
    let ran = run(
        &mut command(&["solve", "--output", "json"]),
        serde_json::json!({"text": open}).to_string(),
    );
    assert_says(&ran.stdout, &["BAD_TEXT", "Moving AI map"]);

    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("open.map", open),
        ("board.map", ".."),
        ("a.scen", &scenario([TRIPS[0].0])),
        ("1.in", ".."),
    ];
    files.iter().for_each(|(name, content)| drop(write(folder.path(), name, content)));
    assert_says(
        &mazeway(&["solve", text(folder.path())]).stderr,
        &["1 maze:", "3 other files skipped"],
    );
}

/// Writes short trips on an open map, and returns their path and their lengths, known by geometry.
fn open_field(folder: &Path, trips: usize) -> (String, Vec<String>) {
    const SIDE: u32 = 48;
    let row = |symbol: &str| symbol.repeat(SIDE as usize) + "\n";
    // With no wall at all, a map of any size would fit in any cache.
    let rows = row(".").repeat(SIDE as usize - 1) + &row("@");
    write(folder, "open.map", format!("type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n{rows}"));
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut scenario, mut lengths) = ("version 1\n".to_owned(), Vec::new());
    for _ in 0..trips {
        let [x, y, right, down] = [SIDE - 4, SIDE - 5, 5, 5].map(|bound| rng.u32(..bound));
        let length = f64::from(right.abs_diff(down)) + f64::from(right.min(down)) * 2_f64.sqrt();
        scenario +=
            &format!("0 open.map {SIDE} {SIDE} {x} {y} {} {} {length:.8}\n", x + right, y + down);
        lengths.push(format!("{length:.4}"));
    }
    (text(&write(folder, "open.scen", scenario)).to_owned(), lengths)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scenario_outlives_a_replica_that_is_killed_and_restarted() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, lengths) = open_field(folder.path(), 16_000);
    let [first, second] = [(); 2].map(|()| Server::start(&[]));
    let switchboard = Switchboard::to(&[&first]).await;
    let addresses = [switchboard.address.clone(), second.address.clone()];
    let args = [
        "solve",
        &scenario,
        "--output",
        "json",
        "--retry-for",
        "60s",
        "--server",
        &addresses.join(","),
    ];
    let mut child = command(&args).spawn().unwrap();

    // The command waits while its output is not read, with at most a few thousand trips in flight.
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut expect = |trips: std::ops::Range<usize>| {
        for trip in trips {
            let answer: serde_json::Value =
                serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            assert_eq!(
                (answer["line"].as_u64(), answer["judge_answer"].as_str()),
                (Some(trip as u64 + 2), Some(&*lengths[trip]))
            );
        }
    };
    expect(0..1000);
    switchboard.switch_to(&[]);
    drop(first);
    expect(1000..7000);
    let restarted = Server::start(&[]);
    switchboard.switch_to(&[&restarted]);
    // From here on, only a replica that has forgotten the map is left.
    drop(second);
    expect(7000..lengths.len());
    assert!(lines.next().is_none() && child.wait().unwrap().success());
    assert!(restarted.metric(r#"mazeway_mazes_total{outcome="SOLVED"}"#) > 1000.0);
}

#[test]
fn a_scenario_runs_with_a_cache_too_small_for_its_map() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, _) = open_field(folder.path(), 300);
    for (cache, is_kept) in [("1KiB", false), ("64MiB", true)] {
        let server = Server::start(&["--map-cache", cache]);
        let ran = mazeway(&["test", &scenario, "--server", &server.address]);
        assert_says(&ran.stderr, &["300 passed, 0 failed, 0 errors"]);
        assert_eq!(server.metric("mazeway_map_cache_hits_total") > 250.0, is_kept);
    }
}
