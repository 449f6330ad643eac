//! `SolveMatrix`, and `mazeway matrix`.

use mazeway::proto::{Reason, SolveMatrixRequest, SolveRequest};
use mazeway::{Cell, Move, MoveSet, proto};
use tonic::Code;

use crate::support::maps::{changed, drawn, open_map};
use crate::support::{Ran, Server, assert_fails, assert_says, cost, mazeway, text, write};

#[tokio::test]
async fn each_entry_is_what_solve_costs_before_and_after_preparing() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    for seed in 0..6 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut map = open_map(12, 1);
        map.costs.fill_with(|| if rng.u8(..5) == 0 { -1 } else { rng.i32(1..=1 + seed as i32) });
        if seed % 3 == 2 {
            map.move_cycle = vec![MoveSet::STRAIGHT.with(Move::Stay).into()];
            let mut door = proto::MovingWalls::default();
            (door.cells, door.solid) =
                ((0..12).map(|row| Cell::new(row, 5).into()).collect(), vec![true, true, false]);
            map.moving_walls = vec![door];
            map.set_turn_order(proto::TurnOrder::Simultaneous);
        }
        let mut cells =
            |count| (0..count).map(|_| Cell::new(rng.u32(..12), rng.u32(..12))).collect::<Vec<_>>();
        let mut request = SolveMatrixRequest::new(map.clone(), cells(16));
        (request.targets, request.keep_map) =
            (cells(5).into_iter().map(Into::into).collect(), true);
        let mut expected = Vec::new();
        for &source in &request.sources {
            for &target in &request.targets {
                let trip = changed(SolveRequest::from(map.clone()), |maze| {
                    (maze.start, maze.goals) = (Some(source), vec![target])
                });
                expected.push(cost(&mut stub, trip).await.map_or(-1, |cost| cost as i64));
            }
        }
        for _ in 0..2 {
            assert_eq!(
                stub.solve_matrix(request.clone()).await.unwrap().into_inner().costs,
                expected
            );
            server.until("mazeway_map_cache_preparing", 0.0).await;
        }
    }
    assert_eq!(server.metric("mazeway_map_cache_preparations_total"), 6.0);
    assert_eq!(server.metric(r#"mazeway_mazes_total{outcome="MATRIX"}"#), 12.0);
}

#[tokio::test]
async fn a_bad_matrix_is_refused_by_name_and_a_large_one_before_its_maze_is_read() {
    let server = Server::start(&["--max-matrix", "2500", "--max-message-size", "2KiB"]);
    let mut stub = server.stub().await;
    let with = |spoil: fn(&mut SolveMatrixRequest)| {
        let mut request = SolveMatrixRequest::new(drawn(&["S.G"]), [(0, 0), (0, 2)]);
        spoil(&mut request);
        request
    };
    let cases = [
        (with(|request| request.maze = None), "maze: is required"),
        (with(|request| request.sources.clear()), "sources: is required"),
        (with(|request| request.sources[1].row = None), "sources[1].row"),
        (with(|request| request.targets = vec![Cell::new(1, 0).into()]), "targets[0]"),
        (
            with(|request| request.maze.as_mut().unwrap().start = Some(request.sources[0])),
            "maze.start",
        ),
    ];
    for (request, field) in cases {
        let status = stub.solve_matrix(request).await.unwrap_err();
        assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &[]);
        assert!(status.message().starts_with(field), "{status:?}");
    }
    for (count, flag) in [(51, "--max-matrix"), (50, "--max-message-size")] {
        let request = SolveMatrixRequest::new(drawn(&["?"]), vec![(0, 0); count]);
        let status = stub.solve_matrix(request).await.unwrap_err();
        assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &[flag]);
    }
}

fn matrix(map: (&str, &str), cells: &str, flags: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let (map, cells) =
        (write(folder.path(), map.0, map.1), write(folder.path(), "cells.csv", cells));
    mazeway(&[&["matrix", text(&map), "--cells", text(&cells)], flags].concat())
}

/// Without ends this would be a falling board.
const FLOOR: (&str, &str) = ("floor.txt", ".#.#.\n...#.\n");

#[test]
fn the_command_prints_a_table_csv_or_json() {
    let print = |output| matrix(FLOOR, "0,0\n0,2\n1,4\n", &["--output", output]).stdout;
    let table =
        "       0,0  0,2  1,4\n0,0 |    0    4    -\n0,2 |    4    0    -\n1,4 |    -    -    0\n";
    assert_eq!(print("table"), table);
    assert_eq!(print("csv"), ",\"0,0\",\"0,2\",\"1,4\"\n\"0,0\",0,4,\n\"0,2\",4,0,\n\"1,4\",,,0\n");
    let json: serde_json::Value = serde_json::from_str(&print("json")).unwrap();
    assert_eq!(json["costs"], serde_json::json!([[0, 4, -1], [4, 0, -1], [-1, -1, 0]]));
    assert_eq!((&json["cells"][2]["column"], &json["scale"]), (&4.into(), &1.into()));
}

#[test]
fn costs_and_points_are_in_the_files_own_unit() {
    let raster =
        ("r.asc", "ncols 3\nnrows 1\nxllcorner 100\nyllcorner 0\ncellsize 10\n0.5 1.5 0.25\n");
    let ran = matrix(raster, "name;x;y\nwest, far;105,5;5\neast;125;5\n", &["--output", "csv"]);
    assert_eq!(ran.stdout, ",\"west, far\",east\n\"west, far\",0,18.75\neast,18.75,0\n", "{ran:?}");
}

#[test]
fn cells_are_read_as_people_save_them() {
    let costs = |cells| matrix(FLOOR, cells, &["--output", "csv"]).stdout;
    let variants = [
        "row,column\n0,0\n1,2\n",
        "\u{feff}Row;Col\r\n0;0\r\n\r\n1;2",
        "column\trow\n0\t0\n2\t1\n",
        ",row,column\n0,0,0\n1,1,2\n",
        "Stops of the day,\n,\n\"row\",\"column\"\n\"0\",\"0\"\n1.0,2.0,\n",
        "```\n  0   0\n  1   2\n```\n",
        "(0, 0)\n(1, 2)\n",
    ];
    for cells in variants {
        assert_eq!(costs(cells), ",\"0,0\",\"1,2\"\n\"0,0\",0,3\n\"1,2\",3,0\n", "{cells:?}");
    }
    let faults = [
        ("", "expected a line"),
        ("0,0\n0,1,2\n", "line 2: expected 2 fields"),
        ("0,0\n1\n", "line 2: expected a row and a column"),
        ("0,0\n0.5,1\n", "line 2: expected a row and a column"),
        ("0 0\n1,2\n", "line 1"),
        ("0,0\n#DIV/0!,1\n", "line 2: expected a row and a column"),
        ("o,o\n1,1\n", "line 1: a header must name"),
        ("0,0\n2,0\n", "line 2: 2,0 is outside the map of 2×5 cells"),
    ];
    for (cells, cause) in faults {
        let ran = matrix(FLOOR, cells, &[]);
        assert_eq!((ran.status, &*ran.stdout), (2, ""), "{cells:?}");
        assert_says(&ran.stderr, &["cells.csv", cause]);
    }
    assert_says(&matrix(FLOOR, "0,0", &["--start", "0,0"]).stderr, &["no one start"]);
}
