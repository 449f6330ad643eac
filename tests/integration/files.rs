//! Files as they really come, and folders of them.

use mazeway::{Puzzle, proto};

use crate::support::{assert_says, command, mazeway, run, text, write};

const IMPACT: &str = "3 4\n1 1 3 4\n0 5 -1 2\n1 20 3 1\n4 -1 2 0\n";
const FALLING: &str = "#...\n..#.\n.#..\n....\n";
const JSON: &str = r#"{"id": "é", "maze": {
  "rows": 1, "columns": 3, "costs": [-1, 2, 5],
  "start": {"row": 0, "column": 1},
  "goals": [{"row": 0, "column": 2}]
}}
"#;

fn read(text: &str) -> proto::Maze {
    text.parse::<Puzzle>().unwrap_or_else(|error| panic!("{text:?}: {error}")).maze().into()
}

#[test]
fn every_tolerance_gives_the_clean_maze() {
    for clean in [IMPACT, FALLING] {
        let cells = |gap: &str, before: &str, after: &str| -> String {
            let split = |line: &str| match clean {
                IMPACT => line.replace(' ', gap),
                _ => line.chars().map(String::from).collect::<Vec<_>>().join(gap),
            };
            clean.lines().map(|line| format!("{before}{}{after}\n", split(line))).collect()
        };
        let mut variants = vec![
            clean.trim_end().to_owned(),
            format!("\u{feff}\n\n{clean}\n \n\u{1a}"),
            clean.replacen('\n', "\n\n", 1),
            clean.replace('-', "−").replace("...", "…"),
            clean.replace("20", "20.0").replace('5', "+5").replace('1', "１"),
            cells("\",\"", "\"", "\""),
            cells(" | ", "| ", " |"),
            cells(";", ";", ";;"),
            format!("```text\n{clean}```\n"),
            format!("{clean}7\n"),
            format!("{clean}1e+9 suffices\n"),
            format!("{clean}\n-1\nGood luck"),
            cells(" | ", "| ", " |").replacen('\n', "\n|---|:-:|--:|---|\n", 1),
            format!("| | | | |\n| --- | --- | --- | --- |\n{}", cells("|", "|", "|")),
            format!("| A | B | C | D |\n|-|-|-|-|\n{}", cells("|", "|", "|")),
            clean.replace("20", "2.00E+01").replace("\n0", "\n0E+00").replace("-1", "-1.0e+00"),
            format!("예제 입력 1\n{clean}예제 출력 1\n7\n"),
        ];
        variants.extend(
            ["\r\n", "\r", "\r\r\n", "\n\n", "\u{2028}"].map(|end| clean.replace('\n', end)),
        );
        variants.extend(
            [" ", "   ", "\t", ",", ", ", "\u{a0}", "\u{3000}"].map(|gap| cells(gap, "", "")),
        );
        let titles = [
            "Sample 1",
            "# Test",
            "## A",
            "Case #1:",
            "No. 1",
            "22255",
            "----\n",
            "sep=;",
            "Problem\n=======",
            "Test",
        ];
        variants.extend(titles.map(|title| format!("{title}\n{clean}")));
        for variant in variants {
            assert_eq!(read(&variant), read(clean), "{variant:?}");
        }
    }
}

#[test]
fn a_banner_is_no_board_and_long_notes_are_read_once() {
    assert_eq!(read(&format!("######\n# Level 1\n#\n{IMPACT}")), read(IMPACT));
    // Looking ahead from each of these lines would take hours.
    assert_eq!(read(&format!("{IMPACT}{}", "a note\n".repeat(500_000))), read(IMPACT));
}

#[test]
fn what_is_ambiguous_or_damaged_is_never_guessed() {
    let cases: &[(String, &[&str])] = &[
        (IMPACT.replace("1 20 3 1", "1,020 3 1"), &["line 4, column 2", "thousands"]),
        (IMPACT.replace("20", "2.000"), &["line 4, column 3", "`2.000`"]),
        (IMPACT.replace("20", "2.5"), &["`2.5`"]),
        (IMPACT.replace("20", "2-1"), &["`2-1`"]),
        (IMPACT.replace("20", "2147483648"), &["`2147483648`"]),
        (IMPACT.replace("1 20 3 1", "1;;20;3;1"), &["line 4, column 3", "a cell is empty"]),
        (
            IMPACT.replace(' ', ",").replace("\n1,20", "\n,20"),
            &["line 4, column 1", "a cell is empty"],
        ),
        (IMPACT.replace(' ', "\t").replace("20", ""), &["line 4, column 3", "a cell is empty"]),
        (",2,2\n,1,1,2,2\n,,5\n,1,0".to_owned(), &["line 3, column 2", "a cell is empty"]),
        (IMPACT.replace("20", "2.55E+01"), &["`2.55E+01`"]),
        (IMPACT.replace("20", "2E-01"), &["`2E-01`"]),
        (IMPACT.replace("20", "1E+99"), &["`1E+99`"]),
        ("2 1\n1 1 2 1\n0\n0\n5".to_owned(), &["line 5", "expected 2 rows"]),
        (format!("{FALLING}0000"), &["line 5", "`0`"]),
        ("|.|.|.|\n|-|-|-|\n|.|#|.|\n\n".repeat(2), &["line 5", "second maze"]),
        (IMPACT.replacen("3 4", "3 4x", 1), &["line 1, column 3", "`4x`"]),
        (IMPACT.replace("1 1 3 4", "1 1 4 4"), &["line 2, column 5", "goal's row", "1 to 3"]),
        (format!("{IMPACT}1 1 1 1\n"), &["line 6", "expected 3 rows"]),
        (format!("{IMPACT}{FALLING}"), &["line 6", "second maze"]),
        (IMPACT.replace('\n', " ") + "7", &["expected 12 costs", "found 13"]),
        (FALLING.replace("#...", "OOOO"), &["line 1, column 1", "`O`"]),
        (FALLING.replace("#...", "#... top"), &["line 1", "`t`"]),
        (FALLING.replace("....", "S..."), &["line 4, column 1", "`S`"]),
        ("........\n".repeat(7) + "S.XX.XXX", &["line 8, column 3", "`X`"]),
        ("........\n".repeat(7) + "SXXOOXXX", &["line 8, column 2", "`X`"]),
        ("XX.XX.XE\n".to_owned() + &"........\n".repeat(7), &["line 1, column 1", "`X`"]),
        (FALLING.replace("..#.", "..\u{1b}."), &["line 2, column 3", "`\\u{1b}`"]),
        (format!("5 4\n{FALLING}"), &["says 5×4", "grid is 4×4"]),
        (format!("{FALLING}Second\n{FALLING}"), &["line 6", "second maze"]),
        (format!("```\n{FALLING}```\n```\n{FALLING}```"), &["line 8", "second maze"]),
    ];
    for (text, parts) in cases {
        assert_says(&text.parse::<Puzzle>().expect_err(text).to_string(), parts);
    }
}

#[test]
fn utf8_and_marked_utf16_give_the_clean_answer_and_other_encodings_an_error() {
    let solve = |bytes: Vec<u8>| run(&mut command(&["solve", "--route"]), bytes);
    for clean in [IMPACT, FALLING, JSON] {
        let expected = solve(clean.into());
        assert_says(&expected.stdout, &["solved"]);
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16 =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        let title_in_cp949 = [b"\xbf\xb9\xc1\xa6 1\n", clean.as_bytes()].concat();
        let encodings: [Vec<u8>; 4] = [
            marked.clone().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            title_in_cp949,
        ];
        let utf32 =
            marked.chars().flat_map(|character| u32::from(character).to_le_bytes()).collect();
        let latin1 =
            clean.replace(['.', '5'], "ä").chars().map(|character| character as u8).collect();
        for bytes in [utf16(clean, u16::to_le_bytes), utf16(clean, u16::to_be_bytes), utf32, latin1]
        {
            let ran = solve(bytes);
            assert_eq!(ran.status, 2);
            assert_says(&ran.stderr, &["save the", "as UTF-8"]);
        }
        for bytes in encodings {
            assert_eq!(solve(bytes.clone()).stdout, expected.stdout, "{bytes:?}");
        }
    }
    assert_says(
        &solve(b"PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0 a spreadsheet".into()).stderr,
        &["not a text file"],
    );
}

#[test]
fn json_is_read_as_people_paste_it() {
    let variants = [
        (format!("[Level 1]\n```json\n{JSON}```\n"), "5\n"),
        (JSON.replace('\n', "\r"), "5\n"),
        (JSON.replace('-', "−").replace("\"rows\"", "“rows”"), "5\n"),
        (JSON.replace("5],", "5,], // the \"mud\" {"), "5\n"),
        (format!("{JSON}{JSON}"), "5\n5\n"),
        (format!("[\n{JSON},\n{JSON}]"), "5\n5\n"),
        (format!("[\n{JSON},"), "5\nerror\n"),
        (format!("{}\n{JSON}", &JSON[..40]), "error\n5\n"),
        (format!("\"id\": \"a\"}}\n{JSON}"), "error\n5\n"),
        ("{}".to_owned(), "error\n"),
    ];
    for (json, answers) in variants {
        assert_eq!(
            run(&mut command(&["solve", "--output", "judge"]), &json).stdout,
            answers,
            "{json}"
        );
    }
    let ran = run(
        &mut command(&["solve"]),
        format!("{JSON}{}", JSON.replace("\"row\": 0, \"column\": 1", "\"row\": -1")),
    );
    assert_says(&ran.stderr, &["<stdin>:6: line 8, column 21", "maze.start.row"]);
    assert_says(&run(&mut command(&["solve"]), r#"{"rows": 1}"#).stderr, &[r#"inside {"maze""#]);
}

#[test]
fn a_json_error_names_the_field_and_suggests_the_nearest_right_name() {
    let cases: [(&str, &[&str]); 12] = [
        (r#""moveCycel": []"#, &["maze", "'moveCycel'", "did you mean 'moveCycle'?"]),
        (r#""Moving_walls": []"#, &["did you mean 'movingWalls'?"]),
        (r#""tiles": [{"giveKeys": []}]"#, &["maze.tiles[0]", "did you mean 'givesKeys'?"]),
        (r#""colour": 1"#, &["expected one of rows, columns"]),
        (
            r#""turnOrder": "simultaneous""#,
            &["maze.turnOrder", "did you mean 'TURN_ORDER_SIMULTANEOUS'?"],
        ),
        (
            r#""moveCycle": [{"moves": ["MOVE_RIHGT"]}]"#,
            &["moves[0]", "did you mean 'MOVE_RIGHT'?"],
        ),
        (r#""moveCycle": [{"moves": ["north"]}]"#, &["expected one of MOVE_STAY, MOVE_UP"]),
        (r#""rows": 1, "rows": 2"#, &["column 28", "'rows' is given twice"]),
        (r#""start_tick": 1, "startTick": 1"#, &["'startTick' is given twice"]),
        (r#""goals": [{"row": 0, "row": 1}]"#, &["maze.goals[0]", "'row' is given twice"]),
        (r#""tiles": [{"leadsTo": {}, "leadsToSymbol": "a"}]"#, &["not both"]),
        (r#""costs": [1, 1.5]"#, &["maze.costs[1]", "whole number"]),
    ];
    for (fields, parts) in cases {
        let ran = run(
            &mut command(&["solve", "--output", "judge"]),
            format!("{{ \"maze\": {{{fields}}}}}\n{JSON}"),
        );
        assert_eq!(ran.stdout, "error\n5\n", "{fields}");
        assert_says(&ran.stderr, parts);
    }
}

#[test]
fn folders_are_walked_in_natural_order_and_other_files_counted() {
    let folder = tempfile::tempdir().unwrap();
    let board = |cost: usize| ".".repeat(cost + 1);
    for (cost, name) in ["2.in", "10.in", "11", "b2/1.txt", "b10/1.IN"].into_iter().enumerate() {
        write(folder.path(), name, board(cost));
    }
    let others = [
        ("2.out", "1"),
        ("answer.txt", "12\n"),
        ("README.md", FALLING),
        ("package.json", r#"{"name": "levels"}"#),
        ("solution.py", "########\n# reads a board\nimport sys\nprint(len(sys.stdin.read()))\n"),
        ("program", "\u{7f}ELF\u{2}\u{1}\u{1}\0\0\0\0\0\0\0\0\0"),
    ];
    others.iter().for_each(|(name, content)| drop(write(folder.path(), name, content)));
    write(folder.path(), ".git/1.in", "hidden");
    write(folder.path(), "damaged.txt", IMPACT.replace("20", "2O"));

    let ran = mazeway(&["solve", "--output", "json", text(folder.path())]);
    let costs = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["cost"].as_u64());
    assert_eq!(costs.collect::<Vec<_>>(), [Some(0), Some(1), Some(2), Some(3), Some(4), None]);
    assert_says(&ran.stderr, &["damaged.txt: line 4", "6 other files skipped"]);
}

#[test]
fn a_folder_with_no_maze_and_a_missing_file_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "1.out", "1");
    let ran = mazeway(&[
        "solve",
        "--output",
        "judge",
        text(folder.path()),
        "no-such-file.in",
        "examples/mazes/mud.json",
    ]);
    assert_eq!((ran.status, ran.stdout.as_str()), (2, "error\nerror\n7\n"));
    assert_says(&ran.stderr, &["holds no maze", "no-such-file.in"]);
}
