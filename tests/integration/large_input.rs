//! The command's memory on large input, and input past the limit.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin};

use crate::support::{Server, assert_says, command, memory, text, write};

const SMALL: &str = r#"{"text": "..."}"#;

/// `mazeway solve`, reading standard input and then `more`, with `variables` set.
fn solve(more: &[&str], variables: &[(&str, &str)]) -> (Child, ChildStdin) {
    let mut command = command(&[&["solve", "--output", "judge", "-"], more].concat());
    let mut child = command.envs(variables.iter().copied()).spawn().unwrap();
    let stdin = child.stdin.take().unwrap();
    (child, stdin)
}

/// From now on the child aborts if its heap and stacks pass `mebibytes`.
fn cap_memory(child: &Child, mebibytes: u64) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let limit = Rlimit { current: Some(mebibytes << 20), maximum: Some(mebibytes << 20) };
    prlimit(Some(Pid::from_child(child)), Resource::Data, limit).unwrap();
}

/// Few threads, so that their stacks take the same room on every machine.
const SMALL_LIMIT: &[(&str, &str)] = &[
    ("MAZEWAY_MAX_MESSAGE_SIZE", "2MiB"),
    ("MAZEWAY_WORKERS", "1"),
    ("TOKIO_WORKER_THREADS", "2"),
];
const CAP: u64 = 56;

#[test]
fn json_takes_at_most_five_times_its_size() {
    let cell = |index: u32| format!(r#"{{"row":{},"column":{}}}"#, index / 1024, index % 1024);
    let cells = (2..400_000).map(cell).collect::<Vec<_>>().join(",");
    // A trailing comma sends it down the tolerant path too.
    for comma in ["", ","] {
        let (mut child, mut stdin) = solve(&[], &[]);
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut peak_after = |request: &str| {
            writeln!(stdin, "{request}").unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), "1");
            memory(&child, "VmHWM").unwrap()
        };
        let idle = peak_after(SMALL);
        let json = format!(
            r#"{{"maze": {{"rows": 1024, "columns": 1024, "start": {}, "goals": [{}], "turnOrder": 1,
            "movingWalls": [{{"cells": [{cells}{comma}]}}]}}}}"#,
            cell(0),
            cell(1)
        );
        let times = (peak_after(&json) - idle) / (json.len() as f64 / f64::from(1 << 20));
        assert!(times < 5.0, "{times:.1} times the JSON, the embedded service included");
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_text_past_the_limit_is_refused_unread_and_alone() {
    let folder = tempfile::tempdir().unwrap();
    let next = write(folder.path(), "next.in", "..");
    let server = Server::start(&["--max-message-size", "2MiB"]);
    let row = format!("{}\n", ".".repeat(1023));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let map_header = b"type octile\nheight 999999\nwidth 1023\nmap\n".to_vec();
    let cases: [(Vec<u8>, Vec<u8>, &[&str]); 4] = [
        (Vec::new(), row.clone().into(), &[]),
        (Vec::new(), row.clone().into(), &["--server", &server.address]),
        (utf16("\u{feff}"), utf16(&row), &[]),
        (map_header, row.clone().into(), &[]),
    ];
    for (head, row, flags) in cases {
        let (child, mut stdin) = solve(&[&[text(&next)], flags].concat(), SMALL_LIMIT);
        cap_memory(&child, CAP);
        stdin.write_all(&head).unwrap();
        let rows_read = (0..200_000).take_while(|_| stdin.write_all(&row).is_ok()).count();
        drop(stdin);
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &output.stdout[..]),
            (Some(2), &b"error\n1\n"[..]),
            "{output:?}"
        );
        assert_says(&String::from_utf8_lossy(&output.stderr), &["2.0 MiB", "--max-message-size"]);
        assert!(rows_read < 4096, "{rows_read}");
    }
}

#[test]
fn json_past_the_limit_is_not_held_and_fails_alone() {
    let cases = [
        (r#"{"maze": {"costs": ["#, "300, ", "1]}}", "--max-message-size"),
        (r#"{"text": ""#, r"...\n", r#""}"#, "--max-message-size"),
        // It never ends, and the next request is still found.
        (r#"{"maze": {"costs": [oops"#, "    ", "", "expected value"),
    ];
    for (head, filler, tail, cause) in cases {
        let (child, mut stdin) = solve(&[], SMALL_LIMIT);
        cap_memory(&child, CAP);
        write!(stdin, "{SMALL}\n{head}").unwrap();
        let block = filler.repeat((1 << 20) / filler.len());
        (0..CAP).for_each(|_| stdin.write_all(block.as_bytes()).unwrap());
        writeln!(stdin, "{tail}\n{SMALL}").unwrap();
        drop(stdin);
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &output.stdout[..]),
            (Some(2), &b"1\nerror\n1\n"[..]),
            "{output:?}"
        );
        assert_says(&String::from_utf8_lossy(&output.stderr), &["<stdin>:2", cause]);
    }
}

#[test]
fn the_limit_is_on_the_request_and_not_on_its_json() {
    let (child, mut stdin) = solve(&[], SMALL_LIMIT);
    let costs = format!("1, // {}\n", "é".repeat(20)).repeat(120_000);
    let ends = r#""start": {"row": 0, "column": 0}, "goals": [{"row": 0, "column": 3}]"#;
    write!(stdin, r#"{{"maze": {{"rows": 300, "columns": 400, "costs": [{costs}], {ends}}}}}"#)
        .unwrap();
    drop(stdin);
    assert_eq!(child.wait_with_output().unwrap().stdout, b"3\n");
}
