//! What `-o` writes, and what it leaves alone.

use std::fs::{self, File};
use std::path::Path;

use crate::support::{Ran, assert_says, command, run, write};

const LEVEL: &str = r#"{"maze": {"drawing": ["S.G"]}}"#;

fn run_in(folder: &Path, args: &str) -> Ran {
    run(command(&args.split(' ').collect::<Vec<_>>()).current_dir(folder), "")
}

#[track_caller]
fn assert_refused(folder: &Path, args: &str, cause: &str) {
    let ran = run_in(folder, args);
    assert_eq!(ran.status, 2, "{args}: {ran:?}");
    assert_says(&ran.stderr, &[cause]);
}

#[test]
fn the_extension_picks_the_format_and_a_missing_folder_is_made() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.txt", "S.G");
    let cases = [
        ("draw a.txt", "new/deep/route.SVG", "</svg>"),
        ("field a.txt", "heat.svg", "</svg>"),
        ("field a.txt", "costs.json", r#""costs":[0,1,2]"#),
        ("field a.txt --to-goals --output json", "costs.json", r#""costs":[2,1,0]"#),
    ];
    for (args, out, content) in cases {
        let ran = run_in(folder.path(), &format!("{args} -o {out}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (0, ""), "{ran:?}");
        assert_says(&fs::read_to_string(folder.path().join(out)).unwrap(), &[content]);
    }
    assert_says(&run_in(folder.path(), "field a.txt --output json -o -").stdout, &["[0,1,2]"]);
}

#[test]
fn a_name_of_another_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [_, other] = ["a.txt", "b.txt"].map(|name| write(folder.path(), name, "S.G"));
    for out in ["b.txt", "b.png", "b.json", "b"] {
        assert_refused(folder.path(), &format!("draw a.txt -o {out}"), "must be .svg");
    }
    assert_refused(folder.path(), "field a.txt -o b.txt", "must be .svg or .json");
    assert_refused(folder.path(), "field a.txt --output json -o b.svg", "--output names another");
    assert_refused(folder.path(), "field a.txt --output table -o b.json", "--output names another");
    assert_eq!(fs::read_to_string(other).unwrap(), "S.G");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn no_input_is_replaced_by_any_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let inputs = [
        ("level.json", LEVEL),
        ("level.txt", "S.G"),
        ("rules.json", "{}"),
        ("token.json", "secret"),
        ("map.svg", "type octile\nheight 1\nwidth 2\nmap\n..\n"),
        ("trip.scen", "version 1\n0\tmap.svg\t2\t1\t0\t0\t1\t0\t1\n"),
    ];
    inputs.iter().for_each(|(name, content)| drop(write(folder, name, content)));
    std::os::unix::fs::symlink("level.json", folder.join("soft.svg")).unwrap();
    fs::hard_link(folder.join("level.json"), folder.join("hard.svg")).unwrap();
    let unused_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let server = unused_port.local_addr().unwrap();
    for args in [
        "field level.json -o ./level.json",
        "field level.json -o new/../level.json",
        "field soft.svg -o level.json",
        "draw level.json -o soft.svg",
        "draw level.json -o hard.svg",
        "field level.txt --rules rules.json -o rules.json",
        "draw trip.scen -o map.svg",
        &format!("field level.txt --server {server} --token-file token.json -o token.json"),
        &format!("field level.txt --server {server} --tls-ca token.json -o token.json"),
    ] {
        assert_refused(folder, args, "-o would replace this input");
    }
    let mut piped = command(&["field", "-", "-o", "level.json"]);
    piped.current_dir(folder).stdin(File::open(folder.join("level.json")).unwrap());
    assert_says(&String::from_utf8_lossy(&piped.output().unwrap().stderr), &["would replace"]);
    for (name, content) in inputs {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), content);
    }
}

#[cfg(unix)]
#[test]
fn an_old_file_outlasts_a_failure_and_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write(folder, "level.json", LEVEL);
    let old = write(folder, "old.svg", "old");
    assert_refused(folder, "draw lost.json -o old.svg", "lost.json");
    // A limit on the size of files stands in for a full disk.
    let script = r#"trap "" XFSZ; ulimit -f 1; exec "$0" draw level.json -o old.svg"#;
    let mut shell = crate::support::without_settings("sh");
    let ran =
        run(shell.args(["-c", script, env!("CARGO_BIN_EXE_mazeway")]).current_dir(folder), "");
    assert_eq!(ran.status, 2, "{ran:?}");
    fs::set_permissions(&old, PermissionsExt::from_mode(0o400)).unwrap();
    assert_refused(folder, "draw level.json -o old.svg", "read-only");
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);

    fs::set_permissions(&old, PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("old.svg", folder.join("link.svg")).unwrap();
    assert_eq!(run_in(folder, "draw level.json -o link.svg").status, 0);
    assert_says(&fs::read_to_string(&old).unwrap(), &["</svg>"]);
    assert_eq!(old.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
