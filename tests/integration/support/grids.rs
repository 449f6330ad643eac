//! Small files in other tools' formats, and what the command makes of them.

use std::path::Path;

use serde_json::Value;

use super::{Ran, assert_says, command, run, write};

/// A folder in which the command runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, content)
    }

    pub fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        write(self.path(), name, content);
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// `line` is the arguments, between spaces.
    pub fn run(&self, line: &str) -> Ran {
        run(command(&line.split(' ').collect::<Vec<_>>()).current_dir(self.path()), "")
    }

    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "{line}: {ran:?}");
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.output(line)).unwrap()
    }

    #[track_caller]
    pub fn answer(&self, line: &str) -> String {
        self.output(&format!("solve --output judge {line}")).trim().to_owned()
    }

    /// The rows of the map that `convert` makes, with `#` for a wall, between spaces.
    #[track_caller]
    pub fn walls(&self, line: &str) -> String {
        let maze = &self.json(&format!("convert {line}"))["maze"];
        let rows =
            maze["costs"].as_array().unwrap().chunks(maze["columns"].as_u64().unwrap() as usize);
        let draw =
            |row: &[Value]| row.iter().map(|cost| if cost == -1 { '#' } else { '.' }).collect();
        rows.map(draw).collect::<Vec<String>>().join(" ")
    }

    #[track_caller]
    pub fn assert_refuses(&self, line: &str, parts: &[&str]) {
        let ran = self.run(line);
        assert_eq!(ran.status, 2, "{line}: {ran:?}");
        assert_says(&ran.stderr, parts);
    }
}

pub fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

pub fn png(width: u32, height: u32, colour: png::ColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    let mut writer = encoder.write_header().unwrap();
    match pixels {
        [] => writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap(),
        _ => writer.write_image_data(pixels).unwrap(),
    }
    drop(writer);
    file
}

/// A Tiled map of 4×4 cells, each of 10×10 pixels.
pub fn tmx(layers: &str) -> String {
    format!(
        r#"<?xml version="1.0"?>
<map orientation="orthogonal" width="4" height="4" tilewidth="10" tileheight="10">
<tileset firstgid="1" source="absent.tsx"/>{layers}</map>"#
    )
}

/// An LDtk level of 2×2 cells, each of 8×8 pixels.
pub fn ldtk_level(name: &str, (x, y): (i32, i32), values: [u8; 4]) -> Value {
    serde_json::json!({"identifier": name, "worldX": x, "worldY": y, "worldDepth": 0, "pxWid": 16, "pxHei": 16,
        "layerInstances": [{"__identifier": "Ground", "__cWid": 2, "__cHei": 2, "intGridCsv": values}]})
}

pub fn ldtk(layout: &str, levels: &[Value]) -> Value {
    let values = serde_json::json!([{"value": 1, "identifier": "Walls"}, {"value": 2, "identifier": "water"}]);
    serde_json::json!({"jsonVersion": "1.5.3", "worldLayout": layout, "levels": levels,
        "defs": {"layers": [{"identifier": "Ground", "gridSize": 8, "intGridValues": values}]}})
}

pub const RASTER: &str = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner -20\ncellsize 10\nNODATA_value 999\n1 999 2\n3 0.5 4\n";
pub const ROS_YAML: &str = "image: map.pgm\nresolution: 0.5\norigin: [-1.0, 2.0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
pub const ROS_IMAGE: &[u8] = b"P5\n# a comment\n3 2\n255\n\xfe\x00\xcd\xfe\xfe\xfe";
