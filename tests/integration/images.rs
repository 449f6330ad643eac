//! Pictures of mazes, ROS maps, and files that we do not read.

use png::ColorType;
use serde_json::json;

use crate::support::grids::{Folder, ROS_IMAGE, ROS_YAML, png};

#[test]
fn dark_pixels_are_walls_in_every_format() {
    let bmp_header = [70, 0, 54, 40, 2, 2, 1 | 24 << 16, 0, 16, 0, 0, 0, 0].map(u32::to_le_bytes);
    let bmp = [b"BM", bmp_header.as_flattened(), &[255; 6], &[0; 5], &[255; 3], &[0; 2]].concat();
    let images = [
        png(2, 2, ColorType::Grayscale, &[20, 255, 240, 255]),
        // A black pixel that is transparent is white.
        png(2, 2, ColorType::Rgba, &[0, 0, 90, 255, 0, 0, 0, 0, 255, 255, 0, 255, 9, 9, 9, 9]),
        b"P1\n2 2\n1 0\n0 0\n".into(),
        b"P2\n# small\n2 2\n15\n0 15\n15 15\n".into(),
        b"P4\n2 2\n\x80\x00".into(),
        b"P5 2 2 255 \x00\xff\xff\xff".into(),
        bmp,
    ];
    for image in images {
        let folder = Folder::with("maze", image);
        assert_eq!(folder.walls("maze"), "#. ..");
        assert_eq!(folder.walls("maze --wall light"), ".# ##");
        assert_eq!(folder.answer("maze --from 1,0 --to 0,1"), "2");
    }
    assert_eq!(
        Folder::with("titled", "P1\n1 2\n1 1 1 2\n0 0\n")
            .and("board", "P2\n2 8\n........\n........\n")
            .answer("titled board"),
        "-1\n1"
    );
}

#[test]
fn a_grey_picture_needs_a_threshold() {
    let folder = Folder::with("a.png", png(4, 1, ColorType::Grayscale, &[0, 99, 100, 255]));
    folder.assert_refuses("convert a.png", &["50%", "--threshold", "YAML"]);
    assert_eq!(folder.walls("a.png --threshold 100"), "##..");
}

#[test]
fn a_vast_image_is_refused_from_its_header() {
    let folder = Folder::with("a.png", png(60_000, 50_000, ColorType::Rgba, &[]))
        .and("map.pgm", "P5 3000 3000 255 ")
        .and("map.yaml", ROS_YAML);
    folder.assert_refuses("convert a.png", &["50000×60000", "--max-cells"]);
    folder.assert_refuses("convert map.yaml", &["its image", "3000×3000", "--max-cells"]);
}

#[test]
fn a_ros_map_is_in_metres_and_free_only_by_its_thresholds() {
    let with = |from, to| {
        Folder::with("maps/a", ROS_YAML.replace(from, to)).and("maps/map.pgm", ROS_IMAGE)
    };
    assert_eq!(with("", "").walls("maps/a"), ".## ...");
    assert_eq!(with("0.196", "0.25").walls("maps/a"), ".#. ...");
    assert_eq!(with("negate: 0", "negate: true").walls("maps/a"), "#.# ###");
    assert_eq!(with("negate: 0", "mode: raw").walls("maps/a"), "#.# ###");
    assert_eq!(with("map.pgm", "/home/robot/map.pgm").walls("maps/a"), ".## ...");

    let answer = with("", "").json("solve maps/a --from -0.9,2.9 --to 0,2 --route --output json");
    assert_eq!(answer["judge_answer"], "1.5");
    assert_eq!(answer["cost"].as_f64().unwrap() / answer["scale"].as_f64().unwrap(), 1.5);
    assert_eq!(answer["route"]["points"][3], json!({"x": 0.25, "y": 2.25}));
    let turned = with("2.0, 0]", "2.0, 1.5707963268]")
        .json("solve maps/a --start 0,0 --to -1.1,3.4 --route --output json");
    assert_eq!(turned["route"]["points"][3], json!({"x": -1.25, "y": 3.25}));

    with("map.pgm", "lost.pgm").assert_refuses("convert maps/a", &["its image", "lost.pgm"]);
    with("free_thresh", "free").assert_refuses("convert maps/a", &["free_thresh"]);
    with("0.5", "0").assert_refuses("convert maps/a", &["resolution"]);
}

#[test]
fn a_file_that_a_map_names_is_never_replaced() {
    let folder =
        Folder::with("a.yaml", ROS_YAML.replace("map.pgm", "map.svg")).and("map.svg", ROS_IMAGE);
    folder.assert_refuses("draw a.yaml --start 0,0 --goal 1,1 -o map.svg", &["-o would replace"]);
    assert_eq!(std::fs::read(folder.path().join("map.svg")).unwrap(), ROS_IMAGE);
}

#[test]
fn a_radius_walls_the_cells_that_a_naive_check_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    for radius in [0.0, 0.49, 0.5, 0.75, 1.5, 2.2, 99.0] {
        let (rows, columns) = (rng.i32(8..20), rng.i32(8..20));
        let cells = || (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let walls: Vec<_> = (0..3).map(|_| (rng.i32(0..rows), rng.i32(0..columns))).collect();
        let pixels: Vec<u8> =
            cells().map(|cell| if walls.contains(&cell) { 0 } else { 255 }).collect();
        let is_near = |(row, column): (i32, i32)| {
            walls.iter().any(|wall| {
                0.5 * f64::from(row - wall.0).hypot(f64::from(column - wall.1)) <= radius
            })
        };
        let expected: String = cells().map(|cell| if is_near(cell) { '#' } else { '.' }).collect();
        let folder = Folder::with("a.yaml", ROS_YAML)
            .and("map.pgm", png(columns as u32, rows as u32, ColorType::Grayscale, &pixels));
        assert_eq!(folder.walls(&format!("a.yaml --radius {radius}")).replace(' ', ""), expected);
    }
}

#[test]
fn a_file_that_we_do_not_read_is_told_what_it_looks_like() {
    let files: [(&[u8], &str); 7] = [
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a JPEG image"),
        (b"II*\0\x08\0\0\0", "gdal_translate"),
        (b"PK\x03\x04\x14\0\0\0", "a spreadsheet"),
        (b"\x1f\x8b\x08\0", "unpack it"),
        (br#"{"type": "FeatureCollection", "features": []}"#, "GeoJSON"),
        (br#"<?xml version="1.0"?><tileset name="a"/>"#, "a Tiled tileset"),
        (b"5 2 3\n4 5 6\n", "--start and --goal"),
    ];
    for (content, look) in files {
        Folder::with("file", content).assert_refuses("solve file", &[look]);
    }
}
