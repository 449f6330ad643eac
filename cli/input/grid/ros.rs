//! The maps of ROS's map server: a YAML file that names an image, and says what its shades mean.

use image::Rgba;
use serde::Deserialize;

use super::{Frame, Grid, Measure, Point, Result, Source};
use crate::input::entry::unreadable;
use crate::input::prices::Moves;

#[derive(Deserialize)]
struct Description {
    image: String,
    /// A pixel's side, in metres.
    resolution: f64,
    /// The x and y of the bottom left corner, and the yaw.
    origin: [f64; 3],
    negate: Option<Switch>,
    free_thresh: f64,
    occupied_thresh: Option<f64>,
    mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "negate must be 0, 1, false or true")]
enum Switch {
    Number(u8),
    Word(bool),
}

pub fn read(text: &str, source: Source) -> Result<Grid> {
    let map: Description = serde_saphyr::from_str(text).map_err(|error| {
        unreadable(format_args!("as a ROS map's YAML: {}", error.without_snippet()))
    })?;
    let [x, y, yaw] = map.origin;
    let is_raw = match map.mode.as_deref().unwrap_or("trinary").to_lowercase().as_str() {
        "trinary" | "scale" => false,
        "raw" => true,
        _ => return Err(unreadable("mode must be trinary, scale or raw")),
    };
    if !(map.resolution > 0.0 && (map.resolution + x + y + yaw).is_finite()) {
        return Err(unreadable("resolution must be above 0, and it and origin must be finite"));
    }
    if !(0.0..=1.0).contains(&map.free_thresh) {
        return Err(unreadable("free_thresh must be from 0 to 1"));
    }

    let is_negated = matches!(map.negate, Some(Switch::Number(1..) | Switch::Word(true)));
    let is_wall = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        let shade = (f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0;
        let occupancy = match () {
            // A raw pixel is a percentage, and unknown past 100.
            () if is_raw => shade / 100.0,
            () if is_negated => shade / 255.0,
            () => (255.0 - shade) / 255.0,
        };
        alpha < u8::MAX
            || occupancy > map.free_thresh
            || map.occupied_thresh.is_some_and(|most| occupancy > most)
    };
    let image =
        source.read_named("image", &map.image, |file| super::image::decode(file, source))?;
    let grid = Grid::of_walls(image.width() as usize, image.pixels().map(is_wall));
    let frame = Frame { yaw, ..Frame::world(Point { x, y }, map.resolution, grid.rows) };
    Ok(Grid { frame, measure: Measure::Metres, moves: Moves::Diagonal, ..grid })
}
