//! Programs beside our two: grpcurl, and the examples.

use std::process::Command;

use crate::support::{Server, assert_says, mazeway, project, run};

#[test]
#[ignore = "needs grpcurl"]
fn grpcurl_needs_no_proto_file() {
    let (server, empty) = (Server::start(&[]), tempfile::tempdir().unwrap());
    let grpcurl = |words: &[&str], input: &str| {
        let flags = if input.is_empty() { &["-plaintext"][..] } else { &["-plaintext", "-d", "@"] };
        run(
            Command::new("grpcurl")
                .current_dir(&empty)
                .args(flags)
                .arg(&server.address)
                .args(words),
            input,
        )
    };
    assert_says(
        &grpcurl(&["list"], "").stdout,
        &["mazeway.v1.SolverService", "grpc.health.v1.Health"],
    );
    assert_says(
        &grpcurl(&["describe", "mazeway.v1.Maze"], "").stdout,
        &["// The height of the grid", "uint32 rows"],
    );
    let solved =
        grpcurl(&["mazeway.v1.SolverService/Solve"], r#"{"text": "..", "includeRoute": true}"#);
    assert_says(&solved.stdout, &["OUTCOME_SOLVED", "MOVE_RIGHT", r#""row": 0"#]);
    let failed = grpcurl(&["mazeway.v1.SolverService/Solve"], r#"{"text": "?"}"#);
    assert_says(&failed.stderr, &["InvalidArgument", r#""reason": "BAD_TEXT""#]);

    let requests: String =
        (0..30_000).map(|id| format!(r#"{{"id": "{id}", "text": ".."}}"#)).collect();
    let batch = grpcurl(&["mazeway.v1.SolverService/SolveBatch"], &requests);
    assert_eq!(batch.status, 0, "{}", batch.stderr);
    let replies = serde_json::Deserializer::from_str(&batch.stdout)
        .into_iter::<serde_json::Value>()
        .map(Result::unwrap);
    let ids =
        replies.filter(|reply| reply["response"]["cost"] == "1").map(|reply| reply["id"].clone());
    assert!(ids.eq((0..30_000).map(|id| id.to_string())));
}

/// Returns what it printed.
fn assert_example_works(server: &Server, program: &str, script: &str) -> String {
    let files =
        ["examples/mazes/impact.in", "tests/cases/bad/letter-o.in", "examples/mazes/falling.in"];
    let ran = run(
        Command::new(program).current_dir(project("")).args([script, &server.address]).args(files),
        "",
    );
    let answer = mazeway(&["solve", "--output", "judge", files[0]]).stdout;
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_says(
        &ran.stdout,
        &[
            "cost 4: MOVE_STAY MOVE_STAY MOVE_RIGHT MOVE_RIGHT",
            &format!("impact.in: {answer}"),
            "letter-o.in: BAD_TEXT",
            "falling.in: 1",
        ],
    );
    ran.stdout
}

#[test]
#[ignore = "needs Python, with the example's packages and stubs"]
fn the_python_example_works() {
    // The second has room for one of the example's two maps, so the first is lost and sent again.
    for (cache, misses) in [("1MiB", 0.0), ("32KiB", 1.0)] {
        let server = Server::start(&["--map-cache", cache]);
        let printed = assert_example_works(&server, "python3", "examples/python/solve.py");
        assert_says(&printed, &["meadow 20\nmeadow 40\nswamp 100\nmeadow 60\n"]);
        assert_eq!(server.metric("mazeway_map_cache_misses_total"), misses);
    }
}

#[test]
#[ignore = "needs Node, with the example's packages"]
fn the_node_example_works() {
    assert_example_works(&Server::start(&[]), "node", "examples/node/solve.mjs");
}

#[test]
#[ignore = "needs `cargo build --example robots`"]
fn the_robots_example_works() {
    let server = Server::start(&[]);
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_mazeway")).with_file_name("examples");
    let ran = run(Command::new(program.join("robots")).arg(&server.address), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_says(&ran.stdout, &["100 robots dock", "a pallet blocks", "no plan costs less"]);
    assert_eq!(server.metric(r#"mazeway_mazes_total{outcome="FLEET"}"#), 2.0);
}

/// grpcio sends a frame for each message, and h2 limits the frames that may lie unread.
const TINY_MESSAGES: &str = r#"
import sys, time, grpc
channel = grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)])
batch = channel.stream_stream("/mazeway.v1.SolverService/SolveBatch")
replies = batch(b"\x1a\x02.." for _ in range(200_000))
first = next(replies)
time.sleep(int(sys.argv[2]))
print(1 + sum(reply == first for reply in replies))
"#;

#[test]
#[ignore = "needs Python with grpcio"]
fn two_hundred_thousand_tiny_messages_pass_from_python_with_a_slow_reader_too() {
    let server = Server::start(&[]);
    for pause in ["0", "10"] {
        let ran =
            run(Command::new("python3").args(["-c", TINY_MESSAGES, &server.address, pause]), "");
        assert_eq!(ran.stdout, "200000\n", "{ran:?}");
    }
    assert_eq!(server.metric(r#"mazeway_mazes_total{outcome="SOLVED"}"#), 400_000.0);
}

#[test]
#[ignore = "needs Python, with the example's packages and stubs"]
fn the_tutorials_python_gets_the_commands_answer() {
    let (server, table) = (Server::start(&[]), "examples/grids/terrain.csv");
    let script = ["examples/python/from_numpy.py", &server.address, table];
    let ran = run(Command::new("python3").current_dir(project("")).args(script), "");
    let flags = ["--start", "0,0", "--goal", "5,7", "--geometric", "--output", "judge"];
    let answer = mazeway(&[&["solve", table], &flags[..]].concat()).stdout;
    assert_says(&ran.stdout, &[&format!("cost {}", answer.trim())]);

    for (content, said) in [
        ("\u{feff}1,-1\r\n3,4\r\n", "cost 3.53553"),
        ("1,inf\n3,4\n", "cost 3.53553"),
        ("1.4,99999\n1.4,1.4\n", "0.1%"),
        ("1,two\n3,4\n", "two"),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let mut python = Command::new("python3");
        let ran = run(python.current_dir(project("")).args(&script[..2]).arg(file.path()), "");
        assert_says(&(ran.stdout + &ran.stderr), &[said]);
    }
}
