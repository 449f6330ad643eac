//! Tiled's objects: their templates, and their outlines.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;

use super::super::{Point, Result, Source};
use super::document::{self, FLIPS, Object, Template, Tileset};

/// An ellipse's outline is then off by less than a 20,000th of its radius.
const POINTS_PER_CORNER: u32 = 90;

/// Completes objects from the other files that a map names, each of which is read once.
pub struct Library<'a> {
    source: Source<'a>,
    templates: HashMap<String, Result<(Object, Option<String>)>>,
    /// The first tile of each of the map's tilesets, and where its tile objects are anchored.
    alignments: Vec<(u32, Option<String>)>,
}

/// An object, with what its template says.
pub struct Resolved {
    pub object: Object,
    /// For a tile object, such as `bottomleft`.
    pub alignment: Option<String>,
    /// Why its template could not be read.
    pub failure: Option<mazeway::proto::Error>,
}

/// A tileset that is not at hand is taken to have the default.
fn alignment(tileset: &Tileset, source: Source) -> Option<String> {
    let read =
        |path: &String| source.read_named_text("tileset", path, document::parse::<Tileset>).ok();
    tileset
        .objectalignment
        .clone()
        .or_else(|| tileset.source.as_ref().and_then(read)?.objectalignment)
}

impl<'a> Library<'a> {
    pub fn new(source: Source<'a>, tilesets: &[Tileset]) -> Self {
        let alignments =
            tilesets.iter().map(|tileset| (tileset.firstgid, alignment(tileset, source))).collect();
        Self { source, templates: HashMap::new(), alignments }
    }

    pub fn resolve(&mut self, object: &Object) -> Resolved {
        let of_tile =
            |gid: u32| self.alignments.iter().rfind(|(first, _)| *first <= gid & !FLIPS)?.1.clone();
        let mut resolved = Resolved {
            object: object.clone(),
            alignment: object.gid.and_then(of_tile),
            failure: None,
        };
        let Some(path) = &object.template else { return resolved };
        let source = self.source;
        let read = || {
            let Template { object, tileset } =
                source.read_named_text("template", path, document::parse)?;
            let beside_template = Source { path: &source.find(path), ..source };
            Ok((object, tileset.and_then(|tileset| alignment(&tileset, beside_template))))
        };
        match self.templates.entry(path.clone()).or_insert_with(read) {
            Ok((template, alignment)) => {
                resolved.object.inherit(template);
                if object.gid.is_none() {
                    resolved.alignment.clone_from(alignment);
                }
            }
            Err(error) => resolved.failure = Some(error.clone()),
        }
        resolved
    }
}

impl Resolved {
    /// Its points, in pixels. A tile object that gives no size is as large as `tile`.
    pub fn outline(&self, tile: Point) -> Vec<Point> {
        let object = &self.object;
        let points = object.polygon.clone().or(object.polyline.clone()).unwrap_or_else(|| {
            let unsized_as = if object.gid.is_some() { tile } else { Point::default() };
            let size = Point {
                x: object.width.unwrap_or(unsized_as.x),
                y: object.height.unwrap_or(unsized_as.y),
            };
            let radii = match (object.ellipse, object.capsule) {
                (true, _) => Point { x: size.x / 2.0, y: size.y / 2.0 },
                (_, true) => Point { x: size.x.min(size.y) / 2.0, y: size.x.min(size.y) / 2.0 },
                _ => Point::default(),
            };
            let anchor = self.anchor();
            let points = rounded_box(size, radii).into_iter();
            points
                .map(|Point { x, y }| Point { x: x - anchor.x * size.x, y: y - anchor.y * size.y })
                .collect()
        });
        let turned = points
            .into_iter()
            .map(|point| point.turned(object.rotation.unwrap_or(0.0).to_radians()));
        turned.map(|Point { x, y }| Point { x: object.x + x, y: object.y + y }).collect()
    }

    /// Where in its box the object's position lies, from 0 to 1.
    fn anchor(&self) -> Point {
        let alignment = match self.alignment.as_deref() {
            _ if self.object.gid.is_none() => "topleft",
            None | Some("unspecified") => "bottomleft",
            Some(alignment) => alignment,
        };
        let between = |near, far| match (alignment.contains(near), alignment.contains(far)) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => 0.5,
        };
        Point { x: between("left", "right"), y: between("top", "bottom") }
    }
}

/// A box at the origin, whose corners are quarters of an ellipse with these radii.
fn rounded_box(size: Point, radii: Point) -> Vec<Point> {
    let (left, top, right, bottom) = (radii.x, radii.y, size.x - radii.x, size.y - radii.y);
    let steps = if radii == Point::default() { 0 } else { POINTS_PER_CORNER };
    let corner = |(quarter, (x, y)): (u32, (f64, f64))| {
        (0..=steps).map(move |step| {
            let turns = f64::from(quarter) + f64::from(step) / f64::from(POINTS_PER_CORNER);
            let (sin, cos) = (turns * FRAC_PI_2).sin_cos();
            Point { x: x + radii.x * cos, y: y + radii.y * sin }
        })
    };
    (0..)
        .zip([(right, bottom), (left, bottom), (left, top), (right, top)])
        .flat_map(corner)
        .collect()
}
