//! What we need of Tiled's files, by the names of their JSON form.
//!
//! The `tiled` crate reads no JSON, needs every tileset's file, and unpacks layers as it parses.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::super::{Point, Result};
use super::xml::{self, FromXml};
use crate::input::entry::unreadable;
use crate::output::quoted;

/// The top bits of a tile's number flip and rotate it.
pub const FLIPS: u32 = 0xf000_0000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Map {
    pub orientation: String,
    pub infinite: bool,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    pub layers: Vec<Layer>,
    pub tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    pub firstgid: u32,
    pub source: Option<String>,
    pub objectalignment: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layer {
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub class: String,
    pub offsetx: f64,
    pub offsety: f64,
    pub width: u32,
    pub height: u32,
    pub compression: String,
    pub data: Option<Data>,
    /// Stand in for `data`, in an infinite map.
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Data,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a layer's data must be a list of tiles, or base64")]
pub enum Data {
    Tiles(Vec<u32>),
    Base64(String),
}

/// What is absent may come from a template.
#[derive(Default, Clone, Deserialize)]
#[serde(default)]
pub struct Object {
    pub id: u32,
    /// Only Tiled 1.9 wrote `class`.
    pub class: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// In degrees, clockwise about `x` and `y`.
    pub rotation: Option<f64>,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub template: Option<String>,
}

#[derive(Deserialize)]
pub struct Template {
    pub object: Object,
    pub tileset: Option<Tileset>,
}

/// Either form.
pub fn parse<T: FromXml + DeserializeOwned>(text: &str) -> Result<T> {
    let parsed = match text.trim_start() {
        text if text.starts_with('<') => xml::parse(text),
        _ => serde_json::from_str(text).map_err(|error| error.to_string()),
    };
    parsed.map_err(|problem| unreadable(format_args!("as a Tiled file: {problem}")))
}

impl Object {
    pub fn class(&self) -> &str {
        [&self.class, &self.kind]
            .into_iter()
            .flatten()
            .find(|class| !class.is_empty())
            .map_or("", |class| class)
    }

    pub fn inherit(&mut self, template: &Self) {
        if self.class().is_empty() {
            self.class = Some(template.class().to_owned());
        }
        if !self.ellipse && !self.capsule && self.polygon.is_none() && self.polyline.is_none() {
            (self.ellipse, self.capsule) = (template.ellipse, template.capsule);
            (self.polygon, self.polyline) = (template.polygon.clone(), template.polyline.clone());
        }
        (self.width, self.height) =
            (self.width.or(template.width), self.height.or(template.height));
        (self.rotation, self.gid) =
            (self.rotation.or(template.rotation), self.gid.or(template.gid));
    }
}

impl Data {
    /// For each of `count` cells, whether it has a tile. No more than that is unpacked.
    pub fn tiles(&self, count: usize, compression: &str) -> std::result::Result<Vec<bool>, String> {
        let is_tile = |number: u32| number & !FLIPS != 0;
        let tiles: Vec<bool> = match self {
            Self::Tiles(numbers) => numbers.iter().copied().map(is_tile).collect(),
            Self::Base64(text) => {
                let text: String = text.split_ascii_whitespace().collect();
                let packed = STANDARD
                    .decode(text)
                    .map_err(|error| format!("its base64 is damaged: {error}"))?;
                let unpacked: Box<dyn Read> = match compression {
                    "" => Box::new(&packed[..]),
                    "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
                    "gzip" => Box::new(GzDecoder::new(&packed[..])),
                    "zstd" => Box::new(
                        zstd::Decoder::new(&packed[..]).map_err(|error| error.to_string())?,
                    ),
                    other => return Err(format!("the compression {} is unknown", quoted(other))),
                };
                let mut bytes = Vec::new();
                let read = unpacked.take(4 * (count as u64 + 1)).read_to_end(&mut bytes);
                read.map_err(|error| format!("its {compression} data is damaged: {error}"))?;
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&number| is_tile(u32::from_le_bytes(number)))
                    .collect()
            }
        };
        match tiles.len() {
            found if found < count => Err(format!("expected {count} tiles, found {found}")),
            found if found > count => Err(format!("expected {count} tiles, found more")),
            _ => Ok(tiles),
        }
    }
}
