//! Tiled's XML form.

use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use super::super::Point;
use super::document::{Chunk, Data, Layer, Map, Object, Template, Tileset};
use crate::output::quoted;

/// Groups are read by recursion.
const MOST_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, String>;

pub trait FromXml: Sized {
    fn from_xml(node: Node) -> Result<Self>;
}

pub fn parse<T: FromXml>(text: &str) -> Result<T> {
    // Old maps name a DTD, which is never fetched.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| error.to_string())?;
    T::from_xml(document.root_element())
}

fn fault(node: Node, problem: impl std::fmt::Display) -> String {
    format!("line {}: {problem}", node.document().text_pos_at(node.range().start).row)
}

fn number<T: FromStr>(node: Node, what: &str, text: &str) -> Result<T> {
    text.trim()
        .parse()
        .map_err(|_| fault(node, format_args!("{} is no number for {what}", quoted(text.trim()))))
}

fn optional<T: FromStr>(node: Node, name: &str) -> Result<Option<T>> {
    node.attribute(name).map(|text| number(node, name, text)).transpose()
}

fn or_default<T: FromStr + Default>(node: Node, name: &str) -> Result<T> {
    Ok(optional(node, name)?.unwrap_or_default())
}

fn child<'a, 'input>(node: Node<'a, 'input>, tag: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.has_tag_name(tag))
}

fn children<T: FromXml>(node: Node, tags: &[&str]) -> Result<Vec<T>> {
    node.children()
        .filter(|child| tags.contains(&child.tag_name().name()))
        .map(T::from_xml)
        .collect()
}

const LAYERS: [&str; 4] = ["layer", "objectgroup", "imagelayer", "group"];

impl FromXml for Map {
    fn from_xml(node: Node) -> Result<Self> {
        if !node.has_tag_name("map") {
            return Err(format!("expected a map, found {}", quoted(node.tag_name().name())));
        }
        Ok(Self {
            orientation: or_default(node, "orientation")?,
            infinite: node.attribute("infinite") == Some("1"),
            width: or_default(node, "width")?,
            height: or_default(node, "height")?,
            tilewidth: or_default(node, "tilewidth")?,
            tileheight: or_default(node, "tileheight")?,
            layers: children(node, &LAYERS)?,
            tilesets: children(node, &["tileset"])?,
        })
    }
}

impl FromXml for Tileset {
    fn from_xml(node: Node) -> Result<Self> {
        Ok(Self {
            firstgid: or_default(node, "firstgid")?,
            source: optional(node, "source")?,
            objectalignment: optional(node, "objectalignment")?,
        })
    }
}

impl FromXml for Layer {
    fn from_xml(node: Node) -> Result<Self> {
        if node.ancestors().count() > MOST_DEPTH {
            return Err(fault(node, "the groups are nested too deeply"));
        }
        let data = child(node, "data");
        let chunks: Vec<Chunk> = data.map_or(Ok(Vec::new()), |data| children(data, &["chunk"]))?;
        Ok(Self {
            kind: node.tag_name().name().to_owned(),
            name: or_default(node, "name")?,
            class: or_default(node, "class")?,
            offsetx: or_default(node, "offsetx")?,
            offsety: or_default(node, "offsety")?,
            width: or_default(node, "width")?,
            height: or_default(node, "height")?,
            compression: data
                .and_then(|data| data.attribute("compression"))
                .unwrap_or_default()
                .to_owned(),
            data: data.filter(|_| chunks.is_empty()).map(Data::from_xml).transpose()?,
            chunks,
            objects: children(node, &["object"])?,
            layers: children(node, &LAYERS)?,
        })
    }
}

impl FromXml for Chunk {
    fn from_xml(node: Node) -> Result<Self> {
        Ok(Self {
            x: or_default(node, "x")?,
            y: or_default(node, "y")?,
            width: or_default(node, "width")?,
            height: or_default(node, "height")?,
            data: Data::from_xml(node)?,
        })
    }
}

impl FromXml for Data {
    fn from_xml(node: Node) -> Result<Self> {
        let text = node.text().unwrap_or_default().trim();
        let numbers: Result<Vec<u32>> =
            match node.ancestors().take(2).find_map(|node| node.attribute("encoding")) {
                Some("base64") => return Ok(Self::Base64(text.to_owned())),
                Some("csv") => {
                    text.split_terminator(',').map(|tile| number(node, "a tile", tile)).collect()
                }
                Some(other) => {
                    Err(fault(node, format_args!("the encoding {} is unknown", quoted(other))))
                }
                None => node
                    .children()
                    .filter(Node::is_element)
                    .map(|tile| or_default(tile, "gid"))
                    .collect(),
            };
        numbers.map(Self::Tiles)
    }
}

impl FromXml for Object {
    fn from_xml(node: Node) -> Result<Self> {
        let points = |shape: Node| {
            let point = |text: &str| {
                let (x, y) = text.split_once(',').unwrap_or((text, ""));
                Ok(Point { x: number(shape, "a point", x)?, y: number(shape, "a point", y)? })
            };
            shape
                .attribute("points")
                .unwrap_or_default()
                .split_ascii_whitespace()
                .map(point)
                .collect::<Result<_>>()
        };
        Ok(Self {
            id: or_default(node, "id")?,
            class: optional(node, "class")?,
            kind: optional(node, "type")?,
            x: or_default(node, "x")?,
            y: or_default(node, "y")?,
            width: optional(node, "width")?,
            height: optional(node, "height")?,
            rotation: optional(node, "rotation")?,
            gid: optional(node, "gid")?,
            ellipse: child(node, "ellipse").is_some(),
            capsule: child(node, "capsule").is_some(),
            polygon: child(node, "polygon").map(points).transpose()?,
            polyline: child(node, "polyline").map(points).transpose()?,
            template: optional(node, "template")?,
        })
    }
}

impl FromXml for Template {
    fn from_xml(node: Node) -> Result<Self> {
        let object = children(node, &["object"])?.pop().ok_or("the template holds no object")?;
        Ok(Self { object, tileset: children(node, &["tileset"])?.pop() })
    }
}
