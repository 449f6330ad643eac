//! Keys, doors, portals and one-way cells.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mazeway::{Cell, Map, Move, MoveSet};

use super::layer::Colour;
use super::page::Entry;
use super::{Canvas, centre, label};
use crate::output::quoted;

/// A key whose name has one of these words takes that colour. The others take those left over.
const KEY_COLOURS: [(&str, Colour); 14] = [
    ("orange", Colour(0xf08019)),
    ("teal", Colour(0x0f9494)),
    ("pink", Colour(0xe8599f)),
    ("green", Colour(0x2f9e44)),
    ("blue", Colour(0x2f6fe0)),
    ("red", Colour(0xd92f2f)),
    ("gold", Colour(0xd4a106)),
    ("purple", Colour(0x8e44c9)),
    ("brown", Colour(0x8a5a2b)),
    ("cyan", Colour(0x17b5d6)),
    ("yellow", Colour(0xe3cb0b)),
    ("silver", Colour(0x8f99a6)),
    ("bronze", Colour(0xb0763a)),
    ("black", Colour(0x222222)),
];
const PORTAL: Colour = Colour(0x6d3fc4);
const ONE_WAY: Colour = Colour(0x5f7d8c);
/// Of each kind. Where there are more, the marks are spread further apart.
const MOST_MARKS: usize = 800;
/// With more portals, the lines between their ends would hide the map.
const MOST_LINKS: usize = 12;

/// Each key's label and its colour's place in [`KEY_COLOURS`], by name.
struct Keys<'a>(BTreeMap<&'a str, (String, usize)>);

impl<'a> Keys<'a> {
    fn new(names: BTreeSet<&'a str>) -> Self {
        let prefix = |name: &str, length| name.chars().take(length).collect::<String>();
        let tells_apart = |&length: &usize| {
            let prefixes: BTreeSet<_> = names.iter().map(|name| prefix(name, length)).collect();
            let is_plain = |prefix: &String| prefix.chars().all(char::is_alphanumeric);
            prefixes.len() == names.len() && prefixes.iter().all(is_plain)
        };
        let length = (1..=3).find(tells_apart);
        let named_colour = |name: &str| {
            let name = name.to_lowercase();
            let has = |colour| {
                name.split(|letter: char| !letter.is_alphabetic()).any(|word| word == colour)
            };
            KEY_COLOURS.iter().position(|&(colour, _)| has(colour))
        };
        let taken: Vec<usize> = names.iter().filter_map(|name| named_colour(name)).collect();
        let mut spare = (0..KEY_COLOURS.len()).filter(|colour| !taken.contains(colour)).cycle();
        let looks = names.iter().enumerate().map(|(index, &name)| {
            let label =
                length.map_or_else(|| format!("k{}", index + 1), |length| prefix(name, length));
            (name, (label, named_colour(name).or_else(|| spare.next()).unwrap_or(0)))
        });
        Self(looks.collect())
    }

    /// The label of all of `names`, and the colour of each.
    fn look(&self, names: impl Iterator<Item = &'a str>) -> (String, Vec<Colour>) {
        let (labels, colours): (Vec<&str>, Vec<Colour>) = names
            .map(|name| &self.0[name])
            .map(|look| (look.0.as_str(), KEY_COLOURS[look.1].1))
            .unzip();
        let label =
            if labels.len() > 3 { format!("{} keys", labels.len()) } else { labels.join("+") };
        (label, colours)
    }
}

fn key(colour: Colour) -> String {
    format!(
        r#"<g fill="none" stroke="{colour}" stroke-width="1" stroke-linecap="round"><circle cx="-2.4" cy="-2.5" r="1.4"/><path d="M-1-2.5h4.8v1.6m-1.7-1.6v1.3"/></g>"#
    )
}

/// A panel for each key that it needs.
fn door(colours: &[Colour]) -> String {
    let colours = &colours[..colours.len().min(4)];
    let width = 8.4 / colours.len() as f64;
    let panels = colours.iter().enumerate().map(|(index, colour)| {
        format!(
            r#"<path fill="{colour}" d="M{:.1}-4.2h{width:.1}v8.4h-{width:.1}z"/>"#,
            width * index as f64 - 4.2
        )
    });
    panels.collect::<String>()
        + r##"<path fill="none" stroke="#222" stroke-width=".5" d="M-4.2-4.2h8.4v8.4h-8.4z"/><path fill="#fff" d="M-.9-.4l.5-1.7a.9.9 0 1 1 .8 0l.5 1.7z"/>"##
}

fn portal(is_entrance: bool) -> String {
    let rings = if is_entrance {
        r#"stroke-width=".8"><circle r="4.1"/><circle r="2.6" stroke-width=".4"/>"#
    } else {
        r#"stroke-width=".6" stroke-dasharray="1.3 1"><circle r="4.1"/>"#
    };
    format!(r#"<g fill="none" stroke="{PORTAL}" {rings}</g>"#)
}

/// An arrow to the edge of the cell for each move, and a ring for a stay.
pub fn arrows(moves: MoveSet, has_shafts: bool) -> String {
    let arrow = |step: Move| {
        let (down, right) = step.delta();
        let angle = f64::from(down).atan2(right.into()).to_degrees().round();
        let shaft = if has_shafts { "M-3.5-.4h6v.8h-6z" } else { "" };
        match step {
            Move::Stay => {
                r##"<circle r="2" fill="none" stroke="#263842" stroke-width=".4"/>"##.to_owned()
            }
            _ => format!(
                r##"<path fill="#263842" transform="rotate({angle})" d="M4.8 0 2.4 1.8v-3.6z{shaft}"/>"##
            ),
        }
    };
    moves.iter().map(arrow).collect()
}

/// A number for each far end. Two portals that lead to each other share one.
fn portal_numbers(map: &Map, portals: &[(Cell, Cell)]) -> BTreeMap<Cell, usize> {
    let (mut numbers, mut count) = (BTreeMap::new(), 0);
    for &(entrance, far_end) in portals {
        let partner =
            numbers.get(&entrance).copied().filter(|_| map.portal(far_end) == Some(entrance));
        numbers.entry(far_end).or_insert_with(|| {
            count += usize::from(partner.is_none());
            partner.unwrap_or(count)
        });
    }
    numbers
}

impl Canvas<'_> {
    pub(super) fn fixtures(&mut self) {
        let (scene, map) = (self.scene, self.scene.maze().map());
        if scene.level.message.tiles.is_empty() {
            return;
        }
        let free = || scene.cells().filter(|&cell| map.cost(cell).is_some());
        let keys = Keys::new(
            free().flat_map(|cell| map.gives_keys(cell).chain(map.needs_keys(cell))).collect(),
        );
        let is_one_way = |cell| map.exits(cell) != MoveSet::ALL_NINE;

        let colours = [PORTAL, ONE_WAY].into_iter().chain(KEY_COLOURS.map(|entry| entry.1));
        let palette: Vec<Colour> = colours.map(Colour::pale).collect();
        // They would hide a field's colours, or what can be reached.
        if !self.shows_field() && scene.why_not().is_none() {
            let tints = self.raster().paint(&palette, |cell| {
                let key = map.needs_keys(cell).chain(map.gives_keys(cell)).next();
                match map.cost(cell).map(|_| key)? {
                    Some(name) => Some(2 + keys.0[name].1 as u8),
                    None => map.portal(cell).map(|_| 0).or(is_one_way(cell).then_some(1)),
                }
            });
            self.add(format!(r#"<g opacity=".7">{tints}</g>"#));
        }

        let one_way = self.thinned(free().filter(|&cell| is_one_way(cell)), |_| ());
        for &cell in &one_way {
            let has_one_way_out =
                map.exits(cell).iter().filter(|&step| step != Move::Stay).count() == 1;
            self.stamp(cell, &arrows(map.exits(cell), has_one_way_out));
        }
        if !one_way.is_empty() {
            self.explain(arrows(MoveSet::of(&[Move::Right]), true), "the only ways out");
        }
        if one_way.iter().any(|&cell| map.exits(cell).contains(Move::Stay)) {
            self.explain(arrows(MoveSet::of(&[Move::Stay]), false), "may also stay");
        }
        self.portals(
            &free().filter_map(|cell| Some((cell, map.portal(cell)?))).collect::<Vec<_>>(),
        );

        self.cells_for_walker();

        let doors = free().filter(|&cell| map.needs_keys(cell).next().is_some());
        for cell in self.thinned(doors, |cell| map.needs_keys(cell).next()) {
            let (text, colours) = keys.look(map.needs_keys(cell));
            self.mark(cell, &door(&colours), &text);
        }
        let givers = free().filter(|&cell| map.gives_keys(cell).next().is_some());
        for cell in self.thinned(givers, |cell| map.gives_keys(cell).next()) {
            let (text, colours) = keys.look(map.gives_keys(cell));
            let back = if self.zoom() > 1.0 { r##"<circle r="5.4" fill="#fffd"/>"## } else { "" };
            self.mark(cell, &format!("{back}{}", key(colours[0])), &text);
        }
        for (&name, (text, colour)) in &keys.0 {
            let (colour, tag) = (KEY_COLOURS[*colour].1, label((0.0, 4.6), 5.5, text));
            let sample = format!(
                r#"{}{tag}<g transform="translate(11)">{}{tag}</g>"#,
                key(colour),
                door(&[colour])
            );
            let held =
                if scene.maze().keys_held().any(|held| held == name) { " (held)" } else { "" };
            let text = format!("key {}{held} and its door", quoted(name));
            self.legend.push(Entry { sample, width: 2.1, text });
        }
    }

    fn portals(&mut self, portals: &[(Cell, Cell)]) {
        let map = self.scene.maze().map();
        let numbers = portal_numbers(map, portals);
        if portals.len() <= MOST_LINKS {
            let is_first = |&&(entrance, far_end): &&(Cell, Cell)| {
                entrance < far_end || map.portal(far_end) != Some(entrance)
            };
            for &(entrance, far_end) in portals.iter().filter(is_first) {
                let ((x1, y1), (x2, y2)) = (centre(entrance), centre(far_end));
                let (width, dash) = (self.units(1.5), self.units(4.0));
                self.add(format!(
                    r#"<path d="M{x1} {y1}L{x2} {y2}" stroke="{PORTAL}" stroke-opacity=".5" stroke-width="{width}" stroke-dasharray="{dash}"/>"#
                ));
            }
        }
        let exits = numbers.keys().copied().filter(|&cell| map.portal(cell).is_none());
        let exits = self.thinned(exits, |_| ());
        for &cell in &exits {
            self.mark(cell, &portal(false), &format!("P{}", numbers[&cell]));
        }
        for cell in self.thinned(portals.iter().map(|portal| portal.0), |_| ()) {
            let Some(number) = map.portal(cell).map(|far_end| numbers[&far_end]) else { continue };
            // It may also be the far end of another portal.
            let other = numbers.get(&cell).filter(|&&other| other != number);
            let other = other.map(|other| label((0.0, -2.2), 2.8, &format!("P{other} ends")));
            self.mark(cell, &(portal(true) + &other.unwrap_or_default()), &format!("P{number}"));
        }
        if !portals.is_empty() {
            self.explain(portal(true), "portal, to the same number");
        }
        if !exits.is_empty() {
            self.explain(portal(false), "far end");
        }
    }

    /// A picture on `cell`, with a label in the corner that routes seldom cross.
    fn mark(&mut self, cell: Cell, picture: &str, text: &str) {
        self.stamp(cell, picture);
        let size = if self.is_legible() { 3.0 } else { 5.6 };
        let x = (4.2 - 0.36 * size * text.chars().count() as f64).max(0.0);
        self.tags.push((cell, label((x, 4.1), size, text)));
    }

    /// The cells to mark: of each `kind`, one in each square that a mark takes up.
    pub(super) fn thinned<K: std::hash::Hash + Eq>(
        &mut self,
        cells: impl Iterator<Item = Cell>,
        kind: impl Fn(Cell) -> K,
    ) -> Vec<Cell> {
        let all: Vec<Cell> = cells.collect();
        let mut apart = self.zoom() as u32;
        let marked = loop {
            let mut taken = HashSet::new();
            let is_first =
                |&cell: &Cell| taken.insert((cell.row / apart, cell.column / apart, kind(cell)));
            let marked: Vec<Cell> =
                all.iter().copied().filter(is_first).take(MOST_MARKS + 1).collect();
            if marked.len() <= MOST_MARKS {
                break marked;
            }
            apart *= 2;
        };
        let note = "Where tiles lie close together, one mark stands for several.".to_owned();
        if marked.len() < all.len() && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        marked
    }
}
