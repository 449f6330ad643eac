//! LDtk's projects: levels of IntGrid layers, joined where their world places them.

use serde::Deserialize;

use super::mask::Mask;
use super::{Frame, Grid, Point, Result, Source, WallNames, listed};
use crate::input::entry::unreadable;
use crate::input::sniff::has_key;
use crate::output::quoted;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    defs: Definitions,
    world_layout: Option<String>,
    #[serde(default)]
    levels: Vec<Level>,
    /// Stands in for the two fields above, in a project of several worlds.
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
    world_layout: Option<String>,
    levels: Vec<Level>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerDefinition {
    identifier: String,
    grid_size: u32,
    #[serde(default)]
    int_grid_values: Vec<Value>,
}

#[derive(Deserialize)]
struct Value {
    value: u32,
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    #[serde(default)]
    world_x: i32,
    #[serde(default)]
    world_y: i32,
    #[serde(default)]
    world_depth: i32,
    px_wid: u32,
    px_hei: u32,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__cWid")]
    columns: u32,
    #[serde(rename = "__cHei")]
    rows: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: i32,
    #[serde(rename = "intGridCsv", default)]
    values: Vec<u32>,
}

/// A layer, and those of its values that are walls.
type Walls<'a> = (&'a LayerDefinition, Vec<u32>);

pub fn read(text: &str, source: Source) -> Result<Grid> {
    let mut project: Project = parse(text).map_err(|error| {
        match has_key(text, "defs") || !has_key(text, "layerInstances") {
            true => error,
            false => unreadable(
                "this is one level of an LDtk project; name the project's file, with --level",
            ),
        }
    })?;
    project.worlds.push(World { world_layout: project.world_layout, levels: project.levels });
    let levels = chosen_levels(project.worlds, source.flags.level.as_deref())?;
    let walls = walls(&project.defs.layers, WallNames(&source.flags.walls))?;
    let side = walls.iter().map(|(layer, _)| layer.grid_size).min().unwrap_or(1).max(1);

    let left = levels.iter().map(|level| level.world_x).min().unwrap_or(0);
    let top = levels.iter().map(|level| level.world_y).min().unwrap_or(0);
    let (mut rows, mut columns) = (0, 0);
    for level in &levels {
        let (x, y) = (level.world_x.abs_diff(left), level.world_y.abs_diff(top));
        if x % side != 0 || y % side != 0 {
            return Err(unreadable(format_args!(
                "the level {} lies off the others' grid of {side} pixels; give --level NAME",
                quoted(&level.identifier)
            )));
        }
        let end =
            |begin: u32, length: u32| (u64::from(begin) + u64::from(length)).div_ceil(side.into());
        (rows, columns) = (rows.max(end(y, level.px_hei)), columns.max(end(x, level.px_wid)));
    }
    let (rows, columns) = source.limit.check_grid(rows, columns)?;

    let frame = Frame::screen(point(left, top), point(side, side));
    let mut mask = Mask::new(rows, columns, true);
    for level in &levels {
        let size = point(
            f64::from(level.px_wid) / f64::from(side),
            f64::from(level.px_hei) / f64::from(side),
        );
        mask.fill_box(frame.to_cells(point(level.world_x, level.world_y)), size, false);
    }
    for mut level in levels {
        let layers = match (level.layer_instances.take(), &level.external_rel_path) {
            (None, Some(path)) => {
                source.read_named_text("level", path, parse::<Level>)?.layer_instances
            }
            (layers, _) => layers,
        };
        let name = quoted(&level.identifier);
        for layer in
            layers.ok_or_else(|| unreadable(format_args!("the level {name} has no layers")))?
        {
            if let Some(walls) =
                walls.iter().find(|(definition, _)| definition.identifier == layer.identifier)
            {
                add_walls(&mut mask, frame, &level, &layer, walls)?;
            }
        }
    }
    Ok(mask.into_grid(frame))
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| unreadable(format_args!("as an LDtk file: {error}")))
}

fn point(x: impl Into<f64>, y: impl Into<f64>) -> Point {
    Point { x: x.into(), y: y.into() }
}

/// The level called `name`, or else all of them, if they make one map.
fn chosen_levels(mut worlds: Vec<World>, name: Option<&str>) -> Result<Vec<Level>> {
    let names = listed(
        worlds.iter().flat_map(|world| &world.levels).map(|level| quoted(&level.identifier)),
    );
    for world in &mut worlds {
        world
            .levels
            .retain(|level| name.is_none_or(|name| level.identifier.eq_ignore_ascii_case(name)));
    }
    worlds.retain(|world| !world.levels.is_empty());
    let refuse = |problem: &str| {
        Err(unreadable(format_args!("{problem}; this file has the levels {names}")))
    };
    let Some(World { world_layout, mut levels }) = worlds.pop() else {
        return refuse(&name.map_or("there is no map".to_owned(), |name| {
            format!("--level: none is called {}", quoted(name))
        }));
    };
    let is_linear = world_layout.is_some_and(|layout| layout.starts_with("Linear"));
    match &mut levels[..] {
        _ if !worlds.is_empty() && name.is_some() => {
            refuse("--level: several worlds have one of that name")
        }
        _ if !worlds.is_empty() => refuse("the levels are in several worlds, so give --level NAME"),
        [level] if is_linear => {
            (level.world_x, level.world_y) = (0, 0);
            Ok(levels)
        }
        _ if is_linear => refuse("a linear world does not join its levels, so give --level NAME"),
        [first, rest @ ..] if rest.iter().any(|level| level.world_depth != first.world_depth) => {
            refuse("the levels lie at several depths, so give --level NAME")
        }
        _ => Ok(levels),
    }
}

fn walls<'a>(layers: &'a [LayerDefinition], names: WallNames) -> Result<Vec<Walls<'a>>> {
    let named = |names: WallNames| {
        let of_layer = |layer: &'a LayerDefinition| {
            let is_named = |value: &&Value| {
                let (layer, name) =
                    (&layer.identifier, value.identifier.clone().unwrap_or_default());
                [value.value.to_string(), name]
                    .iter()
                    .any(|name| names.has(name) || names.has(&format!("{layer}:{name}")))
            };
            let values: Vec<u32> =
                layer.int_grid_values.iter().filter(is_named).map(|value| value.value).collect();
            (!values.is_empty()).then_some((layer, values))
        };
        layers.iter().filter_map(of_layer).collect::<Vec<_>>()
    };
    let offer = || {
        let values = layers.iter().flat_map(|layer| {
            layer.int_grid_values.iter().map(|Value { value, identifier }| {
                let name = identifier.as_deref().map(|name| format!(" ({})", quoted(name)));
                quoted(&format!("{}:{value}", layer.identifier)) + &name.unwrap_or_default()
            })
        });
        format!("the IntGrid values {}", listed(values))
    };
    names.require(|names| !named(names).is_empty(), offer)?;
    match names
        .0
        .chunks(1)
        .find(|name| name[0].parse::<u32>().is_ok() && named(WallNames(name)).len() > 1)
    {
        Some(number) => Err(unreadable(format_args!(
            "--wall: several layers have a value {0}, so write LAYER:{0}; this file has {1}",
            number[0],
            offer()
        ))),
        None => Ok(named(names)),
    }
}

fn add_walls(
    mask: &mut Mask,
    frame: Frame,
    level: &Level,
    layer: &Layer,
    (definition, walls): &Walls,
) -> Result<()> {
    let (columns, found) = (layer.columns as usize, layer.values.len());
    if u64::from(layer.rows) * u64::from(layer.columns) != found as u64 {
        return Err(unreadable(format_args!(
            "the layer {} of {} is {}×{columns}, and has {found} values",
            quoted(&layer.identifier),
            quoted(&level.identifier),
            layer.rows
        )));
    }
    let x = f64::from(level.world_x) + f64::from(layer.offset_x);
    let corner = frame.to_cells(point(x, f64::from(level.world_y) + f64::from(layer.offset_y)));
    let side = f64::from(definition.grid_size) / frame.cell.x;
    for (at, _) in layer.values.iter().enumerate().filter(|(_, value)| walls.contains(value)) {
        let (row, column) = ((at / columns) as f64, (at % columns) as f64);
        mask.fill_box(
            point(corner.x + column * side, corner.y + row * side),
            point(side, side),
            true,
        );
    }
    Ok(())
}
