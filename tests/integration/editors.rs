//! The levels of Tiled and LDtk.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use crate::support::grids::{Folder, ldtk, ldtk_level, tmx};

/// The second is flipped, and the last is an empty cell with only a flip.
const TILES: [u32; 16] = [0, 7, 0, 0, 0, 0x8000_0002, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x4000_0000];
const WALLS: &str = ".#.. .#.. .... ....";

fn packed(compression: &str, bytes: &[u8]) -> String {
    let mut packed = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut packed, Compression::fast()).write_all(bytes),
        "gzip" => GzEncoder::new(&mut packed, Compression::fast()).write_all(bytes),
        "zstd" => zstd::stream::copy_encode(bytes, &mut packed, 1),
        _ => packed.write_all(bytes),
    }
    .unwrap();
    BASE64_STANDARD.encode(packed)
}

fn layer(name: &str, data: &str) -> String {
    format!(r#"<layer name="{name}" width="4" height="4" visible="0">{data}</layer>"#)
}

fn csv() -> String {
    format!("<data encoding=\"csv\">\n{}\n</data>", TILES.map(|tile| tile.to_string()).join(",\n"))
}

#[test]
fn tiles_are_walls_in_every_encoding() {
    let tmj = |data, compression| {
        let layer = json!({"type": "tilelayer", "name": "Walls", "width": 4, "height": 4, "data": data, "compression": compression});
        json!({"orientation": "isometric", "width": 4, "height": 4, "tilewidth": 20, "tileheight": 10, "layers": [layer]}).to_string()
    };
    let one_by_one =
        format!("<data>{}</data>", TILES.map(|tile| format!(r#"<tile gid="{tile}"/>"#)).concat());
    let mut files = vec![
        tmx(&layer("Collision", &csv())),
        tmx(&layer("obstacles", &one_by_one)),
        tmj(json!(TILES), ""),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let text = packed(compression, TILES.map(u32::to_le_bytes).as_flattened());
        files.push(tmx(&layer(
            "WALL",
            &format!("<data encoding=\"base64\" compression=\"{compression}\">\n {text}\n</data>"),
        )));
        files.push(tmj(json!(text), compression));
    }
    for file in files {
        let folder = Folder::with("level", file);
        assert_eq!(folder.walls("level"), WALLS);
        assert_eq!(folder.answer("level --from 5,5 --to 20,9"), "6");
    }
}

#[test]
fn walls_go_by_layer_group_or_class() {
    let objects = r#"<objectgroup name="Things"><object type="crate" x="30" y="30" width="10" height="10"/><object name="Spawn" x="5" y="5"/></objectgroup>"#;
    let group =
        format!(r#"<group name="Town" offsetx="10">{}</group>{objects}"#, layer("Houses", &csv()));
    let folder = Folder::with("a.tmx", tmx(&group));
    assert_eq!(folder.walls("a.tmx --wall houses"), "..#. ..#. .... ....");
    assert_eq!(folder.walls("a.tmx --wall Town --wall crate"), "..#. ..#. .... ...#");
    folder.assert_refuses(
        "convert a.tmx",
        &["--wall", r#""Town", "Houses", "Things""#, r#"classes "crate""#],
    );
    folder.assert_refuses(
        "convert a.tmx --wall Town --wall rocks",
        &[r#"nothing is called "rocks""#],
    );
}

#[test]
fn an_object_walls_every_cell_that_it_overlaps() {
    let shapes = [
        (r#"x="10" y="10" width="20" height="10">"#, ".... .##. .... ...."),
        (r#"x="9" y="-5" width="2" height="16">"#, "##.. ##.. .... ...."),
        (r#"x="20" y="10" width="20" height="10" rotation="90">"#, ".... .#.. .#.. ...."),
        (r#"x="6" y="6" width="28" height="28"><ellipse/>"#, ".##. #### #### .##."),
        (r#"x="6" y="6" width="28" height="40"><capsule/>"#, ".##. #### #### ####"),
        (r#"x="0" y="0"><polygon points="0,0 40,0 0,40"/>"#, "#### ###. ##.. #..."),
        (
            r#"x="0" y="0"><polygon points="0,0 40,0 40,40 30,40 30,10 10,10 10,40 0,40"/>"#,
            "#### #..# #..# #..#",
        ),
        (r#"x="5" y="5"><polyline points="0,0 30,0 30,30"/>"#, "#### ...# ...# ...#"),
        (r#"x="20" y="0"><polyline points="0,0 0,20"/>"#, "..#. ..#. .... ...."),
        (r#"x="10" y="30"><point/>"#, ".... .... .... .#.."),
        (r#"gid="3" x="10" y="30" width="10" height="20">"#, ".... .#.. .#.. ...."),
        (r#"gid="50" x="10" y="20" width="10" height="20">"#, ".... .... .#.. .#.."),
        (r#"template="parts/fence.tx" x="0" y="30">"#, ".... .... .... ###."),
    ];
    for (shape, walls) in shapes {
        let tileset = r#"<tileset firstgid="50" source="parts/props.tsj"/>"#;
        let map = tmx(&format!(
            r#"{tileset}<objectgroup name="Collisions"><object {shape}</object></objectgroup>"#
        ));
        let folder = Folder::with("a.tmx", map)
            .and("parts/fence.tx", r#"<template><object width="30" height="5"/></template>"#)
            .and("parts/props.tsj", r#"{"objectalignment": "topleft"}"#);
        assert_eq!(folder.walls("a.tmx"), walls, "{shape}");
    }
}

#[test]
fn an_infinite_map_begins_at_its_top_left_chunk() {
    let chunks = r#"<data encoding="csv"><chunk x="-2" y="0" width="2" height="1">1,0</chunk><chunk x="0" y="1" width="2" height="1">0,1</chunk></data>"#;
    let folder = Folder::with(
        "a.tmx",
        tmx(&layer("Walls", chunks)).replace("<map ", r#"<map infinite="1" "#),
    );
    assert_eq!(folder.walls("a.tmx"), "#... ...#");
    assert_eq!(folder.answer("a.tmx --from -15,15 --to 15,5"), "4");
}

#[test]
fn what_cannot_be_placed_is_an_error() {
    let map = tmx(&layer("Walls", &csv()));
    let object = |object| {
        tmx(&format!(r#"<objectgroup name="Walls"><object id="9" {object}/></objectgroup>"#))
    };
    let bomb = format!(
        r#"<data encoding="base64" compression="zstd">{}</data>"#,
        packed("zstd", &vec![0; 1 << 24])
    );
    let far_apart = r#"<data encoding="csv"><chunk x="0" y="0" width="1" height="1">1</chunk><chunk x="90000" y="90000" width="1" height="1">1</chunk></data>"#;
    for (file, cause) in [
        (map.replace("orthogonal", "hexagonal"), "\"hexagonal\""),
        (map.replace("7,", ""), "expected 16 tiles, found 15"),
        (map.replacen(r#"width="4""#, r#"width="4000000""#, 1), "--max-cells"),
        (tmx(&layer("Walls", far_apart)), "--max-cells"),
        (tmx(&layer("Walls", &bomb)), "found more"),
        (tmx(r#"<imagelayer name="Walls"/>"#), "an image cannot be placed"),
        (object(r#"template="lost.tx""#), "its template"),
        (object(r#"x="NaN""#), "out of range"),
        (object(r#"rotation="45""#).replace("orthogonal", "isometric"), "object 9"),
        (tmx(&("<group>".repeat(50_000) + &"</group>".repeat(50_000))), "as a Tiled file"),
    ] {
        Folder::with("a.tmx", file).assert_refuses("convert a.tmx", &[cause]);
    }
}

#[test]
fn ldtk_levels_are_joined_where_the_world_places_them() {
    let mut levels =
        [ldtk_level("West", (-16, 0), [1, 0, 2, 0]), ldtk_level("East", (0, 8), [0, 0, 0, 1])];
    let world = Folder::with("w.ldtk", ldtk("Free", &levels).to_string());
    assert_eq!(world.walls("w.ldtk"), "#.## .... ##.#");
    assert_eq!(world.walls("w.ldtk --wall water"), "..## #... ##..");
    assert_eq!(world.walls("w.ldtk --wall 1 --wall Ground:2"), "#.## #... ##.#");
    assert_eq!(world.walls("w.ldtk --level East"), ".. .#");
    assert_eq!(world.answer("w.ldtk --from -4,4 --to 4,20"), "3");
    world.assert_refuses("convert w.ldtk --wall lava", &[r#""Ground:2" ("water")"#]);
    world.assert_refuses("convert w.ldtk --level North", &[r#""West", "East""#]);

    let refuses = |layout, levels: &[_], cause| {
        Folder::with("w", ldtk(layout, levels).to_string()).assert_refuses("convert w", &[cause]);
    };
    refuses("LinearVertical", &levels, "--level NAME");
    for (field, value, cause) in [
        ("worldX", 80_000_000, "--max-cells"),
        ("worldX", 3, "off the others' grid"),
        ("worldDepth", 1, "depths"),
    ] {
        levels[1][field] = value.into();
        refuses("Free", &levels, cause);
    }
}

#[test]
fn an_ldtk_level_may_have_a_file_of_its_own() {
    let whole = ldtk_level("Cave", (-1, -1), [0, 1, 0, 0]);
    let mut stub = whole.clone();
    (stub["layerInstances"], stub["externalRelPath"]) = (json!(null), json!("w/Cave.ldtkl"));
    let folder = Folder::with("w.ldtk", ldtk("LinearHorizontal", &[stub]).to_string());
    folder.assert_refuses("convert w.ldtk", &["its level", "Cave.ldtkl"]);
    let folder = folder.and("w/Cave.ldtkl", whole.to_string());
    assert_eq!(folder.walls("w.ldtk"), ".# ..");
    folder.assert_refuses("convert w/Cave.ldtkl", &["name the project's file"]);
}
