//! Pictures of a maze, a pixel to a cell.

use std::io::{Cursor, Read};
use std::ops::RangeInclusive;

use image::{ImageError, ImageReader, Rgba, RgbaImage};

use super::{Grid, Result, Source};
use crate::input::entry::unreadable;
use crate::input::limit::MOST_BYTES;
use crate::output::quoted;

const THRESHOLD: u8 = 128;
/// A picture with more than [`MOST_GREY`] of its pixels in this range is not plainly black and white.
const GREY: RangeInclusive<u8> = 64..=223;
const MOST_GREY: f64 = 0.02;
/// Holds the header of nearly any image.
const HEAD: u64 = 1 << 16;

pub fn read(file: impl Read, source: Source) -> Result<Grid> {
    let are_walls_light = match &source.flags.walls[..] {
        [] => false,
        [wall] if ["dark", "light"].contains(&&*wall.to_lowercase()) => {
            wall.eq_ignore_ascii_case("light")
        }
        [.., wall] => {
            return Err(unreadable(format_args!(
                "--wall: an image takes one of dark and light, not {}",
                quoted(wall)
            )));
        }
    };
    let image = decode(file, source)?;
    let shades: Vec<u8> = image.pixels().map(shade_over_white).collect();
    let grey =
        shades.iter().filter(|shade| GREY.contains(shade)).count() as f64 / shades.len() as f64;
    if source.flags.threshold.is_none() && grey > MOST_GREY {
        return Err(unreadable(format_args!(
            "{:.0}% of the pixels are grey, and could be walls or floor; give --threshold, below which \
             a pixel from 0 to 255 is a wall, or name a ROS map's YAML instead",
            100.0 * grey
        )));
    }
    let threshold = source.flags.threshold.unwrap_or(THRESHOLD);
    let walls = shades.into_iter().map(|shade| (shade < threshold) != are_walls_light);
    Ok(Grid::of_walls(image.width() as usize, walls))
}

/// Luma, by the weights of ITU-R BT.601.
fn shade_over_white(&Rgba(pixel): &Rgba<u8>) -> u8 {
    let [red, green, blue, alpha] = pixel.map(u32::from);
    let darkness = 255_000 - (299 * red + 587 * green + 114 * blue);
    255 - ((darkness * alpha + 127_500) / 255_000) as u8
}

/// Unpacks nothing until the size in the header has passed the limit.
pub fn decode(mut file: impl Read, source: Source) -> Result<RgbaImage> {
    let mut bytes = Vec::new();
    let mut read =
        |most, bytes: &mut Vec<u8>| file.by_ref().take(most).read_to_end(bytes).map_err(unreadable);
    let check = |(width, height): (u32, u32)| source.limit.check_grid(height.into(), width.into());
    read(HEAD, &mut bytes)?;
    super::refuse_foreign_bytes(&bytes)?;
    reader(&bytes)?.into_dimensions().ok().map(check).transpose()?;
    read(MOST_BYTES as u64, &mut bytes)?;
    check(reader(&bytes)?.into_dimensions().map_err(damaged)?)?;
    Ok(reader(&bytes)?.decode().map_err(damaged)?.into_rgba8())
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(unreadable)?;
    match reader.format().filter(|format| format.reading_enabled()) {
        Some(_) => Ok(reader),
        None => Err(unreadable("this is no PNG, PGM, PBM or BMP image")),
    }
}

fn damaged(error: ImageError) -> mazeway::proto::Error {
    unreadable(format_args!("the image cannot be read: {error}"))
}
