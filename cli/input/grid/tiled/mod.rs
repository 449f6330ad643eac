//! Tiled's maps, `.tmx` and `.tmj`: the tiles and the objects that are named as walls.

mod document;
mod objects;
mod xml;

use self::document::{Data, Layer, Map};
use self::objects::{Library, Resolved};
use super::mask::Mask;
use super::{Frame, Grid, Point, Result, Source, WallNames, listed};
use crate::input::entry::unreadable;
use crate::output::quoted;

/// In cells. No real object lies so far out, and sums of such numbers stay exact enough.
const FARTHEST: f64 = 1e9;

/// A layer, with what the groups around it add.
struct Placed<'a> {
    layer: &'a Layer,
    /// Its own name and class, and those of its groups.
    names: Vec<&'a str>,
    offset: Point,
    objects: Vec<Resolved>,
}

impl Placed<'_> {
    fn is_named(&self, names: WallNames) -> bool {
        self.names.iter().any(|name| names.has(name))
    }

    fn fault(&self, problem: impl std::fmt::Display) -> mazeway::proto::Error {
        unreadable(format_args!("the layer {}: {problem}", quoted(&self.layer.name)))
    }
}

/// The XML form gives the size in its first tag.
pub fn check_size(head: &str, source: Source) -> Result<()> {
    let tag = head.find("<map").and_then(|at| head[at..].split_once('>'));
    match tag.map(|(tag, _)| document::parse::<Map>(&format!("{tag}/>"))) {
        Some(Ok(map)) if !map.infinite => {
            source.limit.check_grid(map.height.into(), map.width.into()).map(drop)
        }
        _ => Ok(()),
    }
}

pub fn read(text: &str, source: Source) -> Result<Grid> {
    let map: Map = document::parse(text)?;
    if map.layers.is_empty() {
        return Err(unreadable(
            "this Tiled file has no layers; if it is a tileset, name the map that uses it",
        ));
    }
    let (width, height) = (f64::from(map.tilewidth), f64::from(map.tileheight));
    let cell = match map.orientation.as_str() {
        _ if width * height == 0.0 => {
            return Err(unreadable("the map needs a tilewidth and a tileheight"));
        }
        "orthogonal" => Point { x: width, y: height },
        // Objects are placed on the grid before it is tilted, where a cell is square.
        "isometric" => Point { x: height, y: height },
        other => {
            let problem = "only orthogonal and isometric maps are square grids";
            return Err(unreadable(format_args!(
                "the orientation is {}; {problem}",
                quoted(other)
            )));
        }
    };
    let mut layers = Vec::new();
    flatten(
        &map.layers,
        &[],
        Point::default(),
        &mut Library::new(source, &map.tilesets),
        &mut layers,
    );
    let ([left, top], [right, bottom]) = extent(&map, &layers);
    let (rows, columns) = source.limit.check_grid(bottom.abs_diff(top), right.abs_diff(left))?;

    let names = WallNames(&source.flags.walls);
    let objects = || layers.iter().flat_map(|placed| &placed.objects);
    let classes = || objects().map(|resolved| resolved.object.class());
    let is_by_class = |names: WallNames| classes().any(|class| names.has(class));
    let is_found =
        |names: WallNames| is_by_class(names) || layers.iter().any(|placed| placed.is_named(names));
    // An object whose template is lost may be of a class that counts.
    let unknown = objects().find_map(|resolved| {
        resolved.failure.clone().filter(|_| resolved.object.class().is_empty())
    });
    if let Some(error) = unknown.filter(|_| is_by_class(names) || !is_found(names)) {
        return Err(error);
    }
    names.require(is_found, || {
        let classes = classes().chain(layers.iter().map(|placed| &*placed.layer.class));
        let classes = listed(classes.filter(|class| !class.is_empty()).map(quoted));
        let layers = listed(layers.iter().map(|placed| quoted(&placed.layer.name)));
        format!("the layers {layers}, and the classes {classes}")
    })?;

    let frame = Frame::screen(Point { x: left as f64 * cell.x, y: top as f64 * cell.y }, cell);
    let mut walls = Walls { mask: Mask::new(rows, columns, false), map: &map, frame, source };
    for placed in &layers {
        let is_named = placed.is_named(names);
        if is_named {
            walls.add_tiles(placed)?;
        }
        for resolved in
            placed.objects.iter().filter(|resolved| is_named || names.has(resolved.object.class()))
        {
            walls.add_object(placed, resolved)?;
        }
    }
    Ok(walls.mask.into_grid(frame))
}

fn flatten<'a>(
    layers: &'a [Layer],
    names: &[&'a str],
    offset: Point,
    library: &mut Library,
    all: &mut Vec<Placed<'a>>,
) {
    for layer in layers {
        let names = [names, &[&layer.name, &layer.class]].concat();
        let offset = Point { x: offset.x + layer.offsetx, y: offset.y + layer.offsety };
        let objects = layer.objects.iter().map(|object| library.resolve(object)).collect();
        all.push(Placed { layer, names: names.clone(), offset, objects });
        flatten(&layer.layers, &names, offset, library, all);
    }
}

/// The top left corner and the bottom right one, in cells. An infinite map reaches as far as its chunks.
fn extent(map: &Map, layers: &[Placed]) -> ([i64; 2], [i64; 2]) {
    let chunks = layers.iter().flat_map(|placed| &placed.layer.chunks).map(|chunk| {
        let (x, y) = (i64::from(chunk.x), i64::from(chunk.y));
        ([x, y], [x + i64::from(chunk.width), y + i64::from(chunk.height)])
    });
    let joined = chunks.reduce(|(a, b), (c, d)| {
        ([0, 1].map(|axis| a[axis].min(c[axis])), [0, 1].map(|axis| b[axis].max(d[axis])))
    });
    joined.unwrap_or(([0, 0], [map.width.into(), map.height.into()]))
}

struct Walls<'a> {
    mask: Mask,
    map: &'a Map,
    frame: Frame,
    source: Source<'a>,
}

impl Walls<'_> {
    /// A point of the layer, in cells of the grid.
    fn place(&self, placed: &Placed, Point { x, y }: Point) -> Result<Point> {
        if self.map.orientation == "isometric" && placed.offset != Point::default() {
            return Err(placed.fault("an offset cannot be placed on an isometric grid"));
        }
        let point = self.frame.to_cells(Point { x: x + placed.offset.x, y: y + placed.offset.y });
        let is_near = point.x.abs() < FARTHEST && point.y.abs() < FARTHEST;
        is_near.then_some(point).ok_or_else(|| placed.fault("a position is out of range"))
    }

    fn add_tiles(&mut self, placed: &Placed) -> Result<()> {
        let layer = placed.layer;
        if layer.kind == "imagelayer" {
            return Err(placed.fault("an image cannot be placed as walls"));
        }
        if let Some(data) = layer.data.as_ref().filter(|_| !self.map.infinite) {
            self.add_block(placed, (0, 0), (layer.width, layer.height), data)?;
        }
        let mut chunks = layer.chunks.iter();
        chunks.try_for_each(|chunk| {
            self.add_block(placed, (chunk.x, chunk.y), (chunk.width, chunk.height), &chunk.data)
        })
    }

    fn add_block(
        &mut self,
        placed: &Placed,
        (x, y): (i32, i32),
        (width, height): (u32, u32),
        data: &Data,
    ) -> Result<()> {
        let (rows, columns) = self.source.limit.check_grid(height.into(), width.into())?;
        let tiles = data
            .tiles(rows * columns, &placed.layer.compression)
            .map_err(|problem| placed.fault(problem))?;
        let cell = self.frame.cell;
        let corner =
            self.place(placed, Point { x: f64::from(x) * cell.x, y: f64::from(y) * cell.y })?;
        for at in (0..tiles.len()).filter(|&at| tiles[at]) {
            let tile =
                Point { x: corner.x + (at % columns) as f64, y: corner.y + (at / columns) as f64 };
            self.mask.fill_box(tile, Point { x: 1.0, y: 1.0 }, true);
        }
        Ok(())
    }

    fn add_object(&mut self, placed: &Placed, resolved: &Resolved) -> Result<()> {
        let object = &resolved.object;
        resolved.failure.clone().map_or(Ok(()), Err)?;
        let stands_on_screen =
            object.gid.is_some() || object.rotation.is_some_and(|angle| angle != 0.0);
        if self.map.orientation == "isometric" && stands_on_screen {
            let problem = "is a tile or is rotated, and so cannot be placed on an isometric grid";
            return Err(placed.fault(format_args!("object {} {problem}", object.id)));
        }
        let outline = resolved.outline(self.frame.cell).into_iter();
        let outline = outline.map(|point| self.place(placed, point)).collect::<Result<Vec<_>>>()?;
        match object.polyline {
            _ if outline.is_empty() => {
                return Err(placed.fault(format_args!("object {} has no points", object.id)));
            }
            Some(_) => self.mask.add_line(&outline),
            None => self.mask.add_polygon(&outline),
        }
        Ok(())
    }
}
