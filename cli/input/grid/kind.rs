//! Which kind of grid a file holds, and what one that we do not read looks like.

use std::path::Path;

use mazeway::Puzzle;

use super::{Result, table};
use crate::input::entry::unreadable;
use crate::input::flags::FileFormat;
use crate::input::sniff::{has_ending, has_key, has_no_maze};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Table,
    Npy,
    Raster,
    Image,
    Ros,
    Tiled,
    Ldtk,
}

impl Kind {
    pub fn of_format(format: FileFormat) -> Option<Self> {
        Some(match format {
            FileFormat::Table => Self::Table,
            FileFormat::Raster => Self::Raster,
            FileFormat::Image => Self::Image,
            FileFormat::Ros => Self::Ros,
            FileFormat::Tiled => Self::Tiled,
            FileFormat::Ldtk => Self::Ldtk,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "a table",
            Self::Npy => "a NumPy array",
            Self::Raster => "an Esri raster",
            Self::Image => "an image",
            Self::Ros => "a ROS map",
            Self::Tiled => "a Tiled map",
            Self::Ldtk => "an LDtk world",
        }
    }

    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Table | Self::Npy => &["csv", "tsv", "npy"],
            Self::Raster => &["asc"],
            Self::Image => &["png", "pgm", "pbm", "ppm", "pnm", "bmp"],
            Self::Ros => &["yaml", "yml"],
            Self::Tiled => &["tmx", "tmj"],
            Self::Ldtk => &["ldtk"],
        }
    }

    /// The flags that only some kinds take, of which this one takes these.
    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Table | Self::Npy | Self::Raster => &["--wall", "--costs", "--nodata"],
            Self::Image => &["--wall", "--threshold"],
            Self::Ros => &[],
            Self::Tiled => &["--wall"],
            Self::Ldtk => &["--wall", "--level"],
        }
    }

    /// For the kinds that are not text. `magic` is the first eight bytes, or more after a `P`.
    pub fn of_bytes(format: Option<FileFormat>, path: &Path, magic: &[u8]) -> Option<Self> {
        let is_image = match magic {
            [b'\x89', b'P', b'N', b'G', ..] | [b'B', b'M', _, _, _, _, 0, 0, ..] => true,
            [b'P', b'1'..=b'6', ..] => has_ending(path, Self::Image.endings()) || is_netpbm(magic),
            _ => false,
        };
        match format {
            None | Some(FileFormat::Table) if magic.starts_with(b"\x93NUMPY") => Some(Self::Npy),
            None if is_image => Some(Self::Image),
            Some(FileFormat::Image) => Some(Self::Image),
            _ => None,
        }
    }

    /// For the kinds of text that have words in them.
    pub fn of_words(path: &Path, head: &str, is_json: bool) -> Option<Self> {
        let is_named_as = |kind: &Self| has_ending(path, kind.endings());
        if is_json {
            let has_any = |keys: &[&str]| keys.iter().any(|key| has_key(head, key));
            return match () {
                () if has_any(&["maze", "text"]) && !has_any(&["opacity", "jsonVersion"]) => None,
                () if has_any(&["__header__", "jsonVersion", "defs", "layerInstances"]) => {
                    Some(Self::Ldtk)
                }
                () if has_any(&["layers", "tilewidth", "tiledversion"]) => Some(Self::Tiled),
                () => [Self::Tiled, Self::Ldtk].into_iter().find(is_named_as),
            };
        }
        let has_line = |word: &str| {
            head.split(['\n', '\r']).any(|line| {
                let begins = line.trim_start().get(..word.len());
                begins.is_some_and(|begins| begins.eq_ignore_ascii_case(word))
            })
        };
        match () {
            () if has_line("ncols") && has_line("nrows") => Some(Self::Raster),
            () if has_line("image:") && has_line("resolution:") => Some(Self::Ros),
            () if has_line("<") && head.contains("<map") => Some(Self::Tiled),
            () => [Self::Raster, Self::Ros, Self::Tiled]
                .into_iter()
                .find(is_named_as)
                .filter(|_| has_no_maze(head)),
        }
    }
}

/// A contest's maze may have the title `P1`.
fn is_netpbm(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let lines = text.split(['\n', '\r']).filter_map(|line| line.split('#').next());
    let mut words = lines.flat_map(str::split_ascii_whitespace);
    let is_digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let has_size = words.next().is_some_and(|magic| magic.len() == 2)
        && words.take(2).filter(|word| is_digits(word)).count() == 2;
    let is_binary = text.contains(['\0', char::REPLACEMENT_CHARACTER]);
    let is_maze = || text.parse::<Puzzle>().is_ok() || table::begins_as_impact(&text);
    has_size && !is_maze() && (is_binary || !table::has_drawn_row(&text))
}

pub fn refuse_foreign_bytes(magic: &[u8]) -> Result<()> {
    let (what, way_out) = match magic {
        [0xff, 0xd8, 0xff, ..] => ("a JPEG image", "save it as PNG"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => ("a GIF image", "save it as PNG"),
        [b'R', b'I', b'F', b'F', _, _, _, 0, ..] => ("a WebP image", "save it as PNG"),
        [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => (
            "a TIFF image",
            "save it as PNG, or convert a GeoTIFF with `gdal_translate -of AAIGrid`",
        ),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => (
            "a spreadsheet or an archive",
            "save a sheet as CSV in UTF-8, or an array with `numpy.save`",
        ),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a compressed file", "unpack it"),
        [0x89, b'H', b'D', b'F', ..] | [b'C', b'D', b'F', 1..=5, ..] => {
            ("an HDF5 or NetCDF file", "save the array with `numpy.save`")
        }
        [b'%', b'P', b'D', b'F', b'-', ..] => ("a PDF", "save the maze as PNG"),
        _ => return Ok(()),
    };
    Err(unreadable(format_args!("this is not a text file, and looks like {what}; {way_out}")))
}

pub fn refuse_foreign_text(head: &str, is_json: bool) -> Result<()> {
    let is_markup = head.trim_start().starts_with('<');
    let (what, way_out) = match () {
        () if is_json && has_key(head, "features") && head.contains("\"FeatureCollection\"") => {
            ("GeoJSON, which holds shapes and no grid", "make a raster of it")
        }
        () if is_markup && head.contains("<tileset") => {
            ("a Tiled tileset", "name the map that uses it")
        }
        () if is_markup && head.contains("<svg") => ("an SVG picture", "save it as PNG"),
        () if is_markup && head.contains("<?xml") => {
            ("XML, but no Tiled map", "save the grid as CSV")
        }
        () => return Ok(()),
    };
    Err(unreadable(format_args!("this looks like {what}; {way_out}")))
}
