//! Tables of numbers, arrays and rasters, as people and their tools save them.

use serde_json::json;

use crate::support::assert_says;
use crate::support::grids::{Folder, RASTER, npy};

#[test]
fn a_field_is_saved_as_an_array_of_the_whole_grid() {
    const INF: f64 = f64::INFINITY;
    let folder = Folder::with("a.csv", "-1,-1,-1\n-1,2,0.5\n-1,-1,4\n").and("a.txt", "#S3\n###\n");
    let cases: [(&str, [u64; 2], &[f64]); 3] = [
        ("a.csv --start 1,1", [3, 3], &[INF, INF, INF, INF, 0.0, 0.5, INF, INF, 4.5]),
        ("a.csv --start 1,1 --max-cost 1", [3, 3], &[INF, INF, INF, INF, 0.0, 0.5, INF, INF, INF]),
        ("a.txt", [2, 3], &[INF, 0.0, 3.0, INF, INF, INF]),
    ];
    for (line, shape, costs) in cases {
        folder.output(&format!("field {line} -o field.npy"));
        let bytes = std::fs::read(folder.path().join("field.npy")).unwrap();
        let array = npyz::NpyFile::new(&bytes[..]).unwrap();
        assert_eq!(array.shape(), shape, "{line}");
        assert_eq!(array.into_vec::<f64>().unwrap(), costs, "{line}");
    }
    folder.assert_refuses("field a.csv --goal 1,1 --to-goals --moves -o field.npy", &["--moves"]);
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}2\t0.5\t3\r\n1.25\t\t40\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let doubles: Vec<u8> =
        [2.0, 0.5, 3.0, 1.25, f64::NAN, 40.0].into_iter().flat_map(f64::to_le_bytes).collect();
    let by_column: Vec<u8> =
        [2.0, 1.25, 0.5, -1.0, 3.0, 40.0].into_iter().flat_map(f32::to_be_bytes).collect();
    let binary =
        [utf16, npy("<f8", false, "(2, 3)", &doubles), npy(">f4", true, "(2, 3)", &by_column)];
    let texts = [
        "2,0.5,3\n1.25,,40",
        "2,0.5,3,\r\n1.25,nan,40,\r\n\r\n",
        "2, 0.5, 3\r1.25, -1, 40\r",
        "\u{feff}2;0,5;3\r\n1,25;;40\r\n;;\r\n",
        "\"2\",\"0,5\",\"3\"\n\"1,25\",\"\",\"40\"\n",
        "\"2,0.5,3\"\n\"1.25,NA,40\"\n",
        "2\t0,5\t3\n1,25\t#N/A\t40\n",
        "# made by savetxt\n2.0e+00 5.0e-01 3.0e+00\n1.25e+00 inf 4.0e+01\n",
        "   2  .5\t3.\n\n1.25\u{a0}−1  ４０\n",
        "2 0.5 3;\n1.25 -1 40;\n",
        "Slope, 2026,,\n,,\n2,0.5,3\n1.25,,40\n\nMeasured in May,,\n",
        "sep=;\n2;0.5;3\n1.25;;40\n",
        "2 3\n2 0.5 3\n1.25 -1 40\n\n43.5\n",
        "2,3,\n2,0.5,3\n1.25,,40\n",
        "A,B,C\n2,0.5,3\n1.25,,40\n",
        "c0,c1,c2\n2,0.5,3\n1.25,,40\n",
        "west,middle,east\n2,0.5,3\n1.25,,40\n",
        ",0,1,2\n0,2,0.5,3\n1,1.25,,40\n",
        ",a,b,c\nnorth,2,0.5,3\nsouth,1.25,,40\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",2,0.5,3\n\"2\",1.25,NA,40\n",
        "\"V1\",\"V2\",\"V3\"\n2,0.5,3\n1.25,NA,40\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 2 0.5 3\n\"2\" 1.25 NA 40\n",
        "\"1\",2,0.5,3\n\"2\",1.25,NA,40\n",
        "y,0,1,2\n0,2,0.5,3\n1,1.25,,40\n",
        "      0    1   2\n0  2.00  0.5   3\n1  1.25  NaN  40\n",
        "# a,b,c\n2,0.5,3\n1.25,nan,40\n",
        ",My costs,\r\n2,0.5,3\r\n1.25,,40\r\n",
        "2 0,5 3\n1,25 -1 40\n",
        "2;0,5;3\n1,25;#NV;40\n",
        "```\n| 2 | 0.5 | 3 |\n|---|---|---|\n| 1.25 | | 40 |\n```\n",
        "[[2, 0.5, 3], [1.25, null, 40]]",
        "grid = [\n  [2, 0.5, 3],\n  [1.25, NaN, 40],\n]\n",
        "[[ 2.    0.5   3.  ]\n [ 1.25   nan 40.  ]]\n",
    ];
    let clean = json!({"maze": {"rows": 2, "columns": 3, "costs": [200, 50, 300, 125, -1, 4000]}});
    for content in texts.map(str::as_bytes).into_iter().chain(binary.iter().map(Vec::as_slice)) {
        let ran = Folder::with("grid", content).run("convert grid");
        assert_eq!(
            ran.stdout.parse().ok(),
            Some(clean.clone()),
            "{:?}: {ran:?}",
            content.escape_ascii().to_string()
        );
        assert_says(&ran.stderr, &["2×3 cells, 17% walls, four moves", "divide a cost by 100 "]);
    }
}

#[test]
fn zeros_and_ones_need_a_flag() {
    let bits = npy("|b1", false, "(2, 3)", &[0, 1, 0, 0, 0, 1]);
    let texts = [
        "010\n001\n",
        "2 3\n010\n001\n",
        "0,1,0\n0,0,1",
        "FALSCH;WAHR;FALSCH\nFALSCH;FALSCH;WAHR",
        "[[false,true,false],[false,false,true]]",
    ];
    for content in texts.map(str::as_bytes).into_iter().chain([&bits[..]]) {
        let folder = Folder::with("grid", content);
        folder.assert_refuses("convert grid", &["--wall 1", "--costs"]);
        assert_eq!(folder.walls("grid --wall 1"), ".#. ..#");
        assert_eq!(folder.walls("grid --wall 0"), "#.# ##.");
        assert_eq!(folder.answer("grid --costs --start 0,0 --goal 1,2"), "1");
    }
    assert_eq!(Folder::with("grid", "0 7 -1\n2 3 0\n").walls("grid --wall 7 --wall -1"), ".## ...");
    assert_eq!(Folder::with("grid", "5 999\n2 3\n").walls("grid --nodata 999"), ".# ..");
}

#[test]
fn a_wall_that_no_cell_has_is_a_mistake_unless_all_is_floor() {
    Folder::with("a.csv", "0,1,0\n0,1,0\n")
        .assert_refuses("convert a.csv --wall 255", &["no cell is 255", "0 and 1"]);
    assert_eq!(Folder::with("a.csv", "0,0,0\n0,0,0\n").walls("a.csv --wall 1"), "... ...");
}

#[test]
fn a_maze_of_zeros_and_ones_may_mark_its_ends() {
    let folder = Folder::with("a.csv", "S,1,G\n0,1,0\n0,0,0\n");
    assert_eq!(folder.answer("a.csv --wall 1"), "6");
    assert_eq!(folder.answer("a.csv --wall 0"), "2");
    folder.assert_refuses("solve a.csv --wall 10", &["one digit", "\"10\""]);
}

#[test]
fn what_could_be_read_in_two_ways_names_its_cause() {
    let doubts: [(&str, &[&str]); 32] = [
        ("5,2,3\n4,5\n6,7,8\n", &["line 2", "expected 3", "found 2"]),
        ("5,2,3,\n4,5,\n6,7,8,\n", &["line 2", "found 3"]),
        ("5,2,3\n4,5,6,7\n6,7,8\n", &["line 2", "found 4"]),
        ("5,2O,3\n4,5,6\n", &["line 1", "cell 2", "\"2O\""]),
        ("5,2,3\n4,5,6\n?,?,?\n", &["line 3", "\"?\""]),
        ("W,F,F\n4,5,6\n", &["line 1", "title"]),
        ("row,c0,c1\n1,1,9\n2,4,5\n3,1,1\n", &["index", "--costs"]),
        ("x,y,cost\n0,0,1\n0,1,5\n1,0,2\n1,1,3\n", &["line 1", "list of cells"]),
        ("X Y Z\n5 5 1\n5 6 5\n", &["line 1", "list of cells"]),
        ("3 2\n5 2 3\n4 5 6\n", &["says 3×2", "is 2×3"]),
        ("2,2\n5,2\n4,5\n", &["size or its first row", "--costs"]),
        ("0,1,2\n3,2,3\n4,5,6\n", &["header", "--costs"]),
        ("0,1\n3,2\n4,5\n", &["header", "--costs"]),
        ("0\n3\n4\n5\n", &["header", "--costs"]),
        (",5,2\n,4,9\n", &["first column is empty", "--costs"]),
        (",,\n5,2,3\n4,5,6\n", &["row above", "--costs"]),
        (",10,20,30\n5,2,2,3\n6,5,1,6\n7,1,1,1\n", &["labels or costs"]),
        ("1,234\t5\n4\t6\n", &["\"1,234\"", "thousands"]),
        ("1.234;0,5\n4;6\n", &["\"1.234\"", "thousands"]),
        ("1;1.234\n1.501;1\n", &["\"1.234\"", "thousands"]),
        ("1\t1.200\n1.500\t1\n", &["\"1.200\"", "thousands"]),
        ("1\t1\u{a0}200\n1\u{a0}500\t1\n", &["\"1 200\"", "thousands"]),
        ("1,\"1,200.5\"\n4,6\n", &["\"1,200.5\"", "thousands"]),
        ("0,1,9\n1,4,5\n2,1,1\n", &["index", "--costs"]),
        ("V1 V2\n1 1 9\n2 4 5\n3 1 1\n", &["index", "--costs"]),
        (",north,south\n3,1,9\n1,4,5\n2,1,1\n", &["labels or costs"]),
        (",Title\n1,9\n4,5\n", &["labels or costs"]),
        ("5,2\n4,5\n#DIV/0!,#DIV/0!\n", &["line 3", "#DIV/0!"]),
        ("5,2,7\n4,X,1\n3,1,1\n", &["\"X\"", "-1"]),
        ("5 2 3\n4 5 6\n\n5 2 3\n4 5 6\n", &["line 4", "second table"]),
        ("123\n456\n", &["a cell for each digit", "--wall"]),
        ("[[5, 2], [4]]", &["expected 2", "found 1"]),
    ];
    for (text, parts) in doubts {
        Folder::with("grid.csv", text).assert_refuses("convert grid.csv", parts);
    }
    assert_eq!(
        Folder::with("grid.csv", ",,\n,5,2\n,4,9\n").walls("grid.csv --costs"),
        "### #.. #.."
    );
    for (text, cause) in
        [("1,2,3,4\n0,0,1,0\n1,0,1,0\n", "header"), ("1,1,1\n,1,\n,,\n", "last row")]
    {
        Folder::with("grid.csv", text).assert_refuses("convert grid.csv --wall 1", &[cause]);
    }
}

#[test]
fn walls_at_the_edge_are_no_labels_and_no_title() {
    for (text, walls) in [
        (";1,5;2,5\r\n3;1;4\r\n2;2,5;1\r\n", "#.. ... ..."),
        (",\"1,5\",\"2,5\"\n3,1,4\n2,\"2,5\",1\n", "#.. ... ..."),
        (",1,2,3,\n1,5,5,5,5\n2,5,5,5,5\n", "#...# ..... ....."),
        ("#NV;#NV\n1;9\n#NV;#NV\n", "## .. ##"),
    ] {
        assert_eq!(Folder::with("grid.csv", text).walls("grid.csv"), walls, "{text:?}");
    }
    assert_eq!(Folder::with("grid.csv", "0,1\n0,0\n").walls("grid.csv --wall 1"), ".# ..");
}

#[test]
fn impact_mazes_and_drawings_are_no_tables() {
    let tall = "1 2 3\n".repeat(1000) + "S 5 5\n";
    let folder = Folder::with("impact.csv", "2,4,,\n1,1,2,4\n0,9,9,9\n1,2,3,0\n")
        .and("damaged.txt", "3 4\n1 1 2 4\n0 9 9 9\n1 2 3 0\n")
        .and("one-line.txt", "1 2 1 1 1 2 0 7")
        .and("drawing.csv", "S,9\n1,G\n")
        .and("tall.txt", tall);
    assert_eq!(folder.answer("impact.csv --goal 1,0"), "1");
    folder.assert_refuses("solve damaged.txt --goal 1,0", &["expected 3 rows of costs"]);
    assert_eq!(folder.answer("damaged.txt --costs --start 0,0 --goal 0,3"), "7");
    assert_says(&folder.run("solve one-line.txt --goal 0,0").stderr, &["an impact maze"]);
    assert_eq!(folder.answer("drawing.csv"), "2");
    assert_eq!(folder.answer("tall.txt --goal 999,0"), "1");
}

#[test]
fn an_array_that_is_no_grid_is_refused() {
    let arrays: [(Vec<u8>, &str); 5] = [
        (npy("|u1", false, "(2, 2, 1)", &[5; 4]), "two dimensions"),
        (npy("<c16", false, "(1, 1)", &[0; 16]), "astype(float)"),
        (npy("<f8", false, "(2, 2)", &[0; 31]), "ends before"),
        (npy("<f8", false, "(9999999999, 9999999999)", &[]), "header"),
        (npy("<f8", false, "(50000, 50000)", &[]), "--max-cells"),
    ];
    for (array, cause) in arrays {
        Folder::with("a.npy", array).assert_refuses("convert a.npy", &[cause]);
    }
}

#[test]
fn a_table_far_past_the_limit_is_not_read_to_its_end() {
    let table = ("5,".repeat(4999) + "5\n").repeat(4000);
    Folder::with("big.csv", table)
        .assert_refuses("convert big.csv", &["a grid of over", "--max-cells"]);
}

#[test]
fn a_raster_pays_the_mean_of_two_cells_times_the_distance() {
    let wrapped = "NROWS 2\r\nNCOLS 3\r\nCELLSIZE 10,0\r\nXLLCENTER 105\r\nYLLCENTER -15\r\n1 -9999\r\n2 3 0,5 4\r\n";
    for text in [RASTER, wrapped] {
        let folder = Folder::with("slope", text);
        assert_eq!(folder.walls("slope"), ".#. ...");
        // (1 + 0.5) / 2 and (0.5 + 2) / 2, each times 10√2.
        assert_eq!(folder.answer("slope --start 0,0 --goal 0,2"), "28.2843");
        let route =
            &folder.json("solve slope --from 101,-1 --to 129,-9 --route --output json")["route"];
        assert_eq!(
            route["points"],
            json!([{"x": 105.0, "y": -5.0}, {"x": 115.0, "y": -15.0}, {"x": 125.0, "y": -5.0}])
        );
        folder.assert_refuses(
            "solve slope --from 99,-1 --to 129,-9",
            &["--from 99,-1", "100,-20 and 130,0"],
        );
    }
    let singles =
        RASTER.replacen("999", "3.4028234663852886e+38", 1).replace("999", "3.4028235e+38");
    assert_eq!(Folder::with("slope", singles).walls("slope"), ".#. ...");
    for (from, to, cause) in [
        (" 4\n", "\n", "expected 6 numbers"),
        ("cellsize 10", "dx 10\ndy 12", "squares"),
        ("cellsize 10\n", "", "no cellsize"),
        ("0.5", "O.5", "line 8"),
        ("ncols 3", "ncols 3000000", "--max-cells"),
    ] {
        Folder::with("a.asc", RASTER.replace(from, to)).assert_refuses("convert a.asc", &[cause]);
    }
}

#[test]
fn no_flag_is_ignored() {
    let folder = Folder::with("t.csv", "5,2\n4,9\n")
        .and("d.txt", "S.\n.G\n")
        .and("r.json", r#"{"text": ".."}"#)
        .and("i.in", "1 2\n1 1 1 2\n0 0\n")
        .and("symbols.json", r#"{"tiles": [{"symbols": "~", "cost": 3}]}"#);
    for line in [
        "t.csv --threshold 9",
        "t.csv --level a",
        "d.txt --radius 1",
        "d.txt --nodata 1",
        "r.json --diagonal",
        "i.in --geometric",
    ] {
        folder.assert_refuses(
            &format!("convert {line}"),
            &[line.split(' ').nth(1).unwrap(), "does not apply"],
        );
    }
    folder.assert_refuses("convert t.csv --costs --rules symbols.json", &["names symbols"]);
    folder.assert_refuses("solve t.csv", &["--start ROW,COLUMN and --goal ROW,COLUMN"]);
}

#[test]
fn a_folders_tables_are_read_when_the_format_is_named() {
    let folder = Folder::with("all/1.csv", "5,2\n")
        .and("all/1.out", "2\n")
        .and("all/2.csv", "5,0.25\n")
        .and("all/2.out", "0.250\n");
    Folder::with("all/1.csv", "5,2,3\n4,5,6\n")
        .assert_refuses("solve all --start 0,0 --goal 0,1", &["--format"]);
    assert_eq!(folder.answer("all --format table --start 0,0 --goal 0,1"), "2\n0.25");
    assert_says(
        &folder.run("test all --format table --start 0,0 --goal 0,1").stderr,
        &["2 passed, 0 failed"],
    );
    assert_says(
        &folder.run("test all --format table --start 0,1 --goal 0,0").stderr,
        &["0 passed, 2 failed"],
    );
}
