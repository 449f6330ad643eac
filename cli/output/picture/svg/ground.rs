//! What lies under everything: the terrain or a field's heat map, and what can be reached.

use mazeway::proto::FieldDirection;
use mazeway::{Cell, CostRule, MoveSet, MoveWeights};

use super::fixtures::arrows;
use super::layer::{Colour, Raster};
use super::page::Entry;
use super::{Canvas, centre, square};
use crate::output::Costs;
use crate::output::picture::{Answer, LABEL_DIGITS};
use crate::unit::{Unit, decimal};

const WALL: Colour = Colour(0x39414f);
const NO_ENTRY: Colour = Colour(0xe3e6eb);
const DOTS: &str = r##"<path d="M0 0h10v10H0z" fill="#3d9be9" fill-opacity=".28"/><circle cx="5" cy="5" r="1.2" fill="#1d63d8" fill-opacity=".6"/>"##;
const STRIPES: &str =
    r##"<path d="M0 0h10v10H0z" fill="#e3e6eb"/><path d="M0 10 10 0" stroke="#98a0ad"/>"##;
/// From the cheapest to the dearest. Both only darken, so they read in grey too.
const TERRAIN: [Colour; 3] = [Colour(0xfffdf7), Colour(0xf5e1b5), Colour(0xdcb578)];
const HEAT: [Colour; 4] = [Colour(0xfffbd1), Colour(0xfdc463), Colour(0xf0713a), Colour(0xb5245c)];
const TERRAIN_SHADES: u64 = 9;
const HEAT_SHADES: u64 = 24;
/// The width of a scale's bar, in cells of the legend.
const BAR: f64 = 9.0;

/// Shades for the values from `low` to `high`, in equal steps.
struct Scale {
    low: u64,
    high: u64,
    shades: Vec<Colour>,
}

impl Scale {
    fn new(low: u64, high: u64, stops: &[Colour], most_shades: u64) -> Self {
        let count = most_shades.min(high - low + 1);
        let shade = |index: u64| {
            let place = index as f64 * (stops.len() - 1) as f64 / (count - 1).max(1) as f64;
            let stop = (place as usize).min(stops.len() - 2);
            stops[stop].towards(stops[stop + 1], place - stop as f64)
        };
        Self { low, high, shades: (0..count).map(shade).collect() }
    }

    fn shade(&self, value: u64) -> u8 {
        let span = u128::from(self.high - self.low) + 1;
        (u128::from(value - self.low) * self.shades.len() as u128 / span) as u8
    }

    /// A bar between its lowest value and its highest.
    fn entry(&self, what: &str, unit: Unit) -> Entry {
        let [low, high] = [self.low, self.high].map(|value| unit.show_to(value, LABEL_DIGITS));
        let high = high + unit.suffix;
        let number = |x: f64, value: &str| {
            format!(r#"<text x="{x:.1}" y="2.25" font-size="6.5">{value}</text>"#)
        };
        let room = |value: &str| 4.2 * value.len() as f64 + 2.0;
        let (left, step) = (room(&low) - 5.0, 10.0 * BAR / self.shades.len() as f64);
        let mut sample = number(-5.0, &low) + &number(left + 10.0 * BAR + 2.0, &high);
        for (index, shade) in self.shades.iter().enumerate() {
            let (x, end) = (left + step * index as f64, left + step * (index + 1) as f64);
            sample += &format!(
                r#"<path fill="{shade}" shape-rendering="crispEdges" d="M{x:.2}-4H{end:.2}v8H{x:.2}z"/>"#
            );
        }
        sample += &format!(
            r##"<path fill="none" stroke="#0005" stroke-width=".4" d="M{left:.1}-4h{0}v8h-{0}z"/>"##,
            10.0 * BAR
        );
        let width = BAR + ((room(&low) + room(&high)) / 5.0).ceil() / 2.0;
        Entry { sample, width, text: what.to_owned() }
    }
}

impl Canvas<'_> {
    pub(super) fn raster(&self) -> Raster {
        Raster::new(self.scene.maze().rows(), self.scene.maze().columns())
    }

    pub(super) fn ground(&mut self) {
        let (scene, maze) = (self.scene, self.scene.maze());
        match &scene.answer {
            Answer::Field(costs, direction) => self.heat_map(costs, *direction),
            _ => self.terrain(),
        }
        if scene.cells().any(|cell| maze.cost(cell).is_none()) {
            self.explain(square(WALL), "fixed wall");
        }
        if let block @ 2.. = self.raster().block {
            self.notes
                .push(format!("The map is reduced: one point stands for {block}×{block} cells."));
        }
        let weights = maze.map().move_weights();
        let pays_mean = maze.map().cost_rule() == CostRule::BothCells;
        if scene.unit.scale != 1.0 && weights.straight > 0 && weights.diagonal != weights.straight {
            let ratio =
                decimal(f64::from(weights.diagonal) / f64::from(weights.straight), LABEL_DIGITS);
            let paid = if pays_mean { "the mean of two cells" } else { "its cell's cost" };
            self.notes.push(format!("A move pays {paid}, times {ratio} if diagonal."));
        } else if pays_mean {
            self.notes.push(format!(
                "A straight move pays the sum of its two cells times {}, a diagonal one times {}.",
                weights.straight, weights.diagonal
            ));
        } else if weights != MoveWeights::default() {
            self.notes.push(format!(
                "A straight move pays its cell's cost times {}, a diagonal one times {}.",
                weights.straight, weights.diagonal
            ));
        }

        let (width, height) = (u64::from(maze.columns()) * 10, u64::from(maze.rows()) * 10);
        let step = |length: u64| if self.is_legible() { 10 } else { length as usize };
        let across = (0..=height).step_by(step(height)).map(|y| format!("M0 {y}h{width}"));
        let down = (0..=width).step_by(step(width)).map(|x| format!("M{x} 0v{height}"));
        let (lines, thin) = (across.chain(down).collect::<String>(), self.units(1.0));
        self.add(format!(r##"<path stroke="#0003" stroke-width="{thin}" d="{lines}"/>"##));
    }

    fn terrain(&mut self) {
        let (scene, maze, range) = (self.scene, self.scene.maze(), self.scene.cost_range());
        let (low, high) = range.unwrap_or((0, 0));
        let scale = Scale::new(low.into(), high.into(), &TERRAIN, TERRAIN_SHADES);
        let shade = |cost: u32| if range.is_some() { scale.shade(cost.into()) } else { 0 };
        let palette = [&[WALL], &scale.shades[..]].concat();
        self.add(
            self.raster()
                .paint(&palette, |cell| Some(maze.cost(cell).map_or(0, |cost| 1 + shade(cost)))),
        );
        if let Some(reach) = scene.why_not().and_then(|why_not| why_not.reach.as_ref()) {
            self.texture("reach", DOTS, "can be reached", |cell| reach.at(cell).is_some());
        }
        if range.is_none() {
            return;
        }
        self.legend.push(scale.entry("a cell's cost", scene.unit.of_cells()));
        if self.is_legible() {
            for (cell, cost) in scene.cells().filter_map(|cell| Some((cell, maze.cost(cell)?))) {
                let cost = scene.cell_cost(cost);
                let ((x, y), size) = (centre(cell), if cost.len() < 6 { 2.4 } else { 1.4 });
                let (x, y) = (x - 4.5, y - 2.5);
                self.add(format!(
                    r##"<text x="{x}" y="{y}" font-size="{size}" fill="#5c4520">{cost}</text>"##
                ));
            }
        }
    }

    /// Lays `tile`, a cell's worth of drawing, over and over on some cells, so that they stand out
    /// without colour.
    fn texture(&mut self, id: &str, tile: &str, meaning: &str, is_member: impl Fn(Cell) -> bool) {
        let maze = self.scene.maze();
        let pattern = |id: &str, side: f64| {
            format!(
                r#"<pattern id="{id}" width="{side}" height="{side}" viewBox="0 0 10 10" patternUnits="userSpaceOnUse">{tile}</pattern>"#
            )
        };
        let cells = self.raster().paint(&[Colour(0xffffff)], |cell| is_member(cell).then_some(0));
        let (width, height) = (u64::from(maze.columns()) * 10, u64::from(maze.rows()) * 10);
        self.add(pattern(&format!("{id}-tile"), self.units(8.0)));
        self.add(format!(
            r#"<mask id="{id}">{cells}</mask><rect width="{width}" height="{height}" fill="url(#{id}-tile)" mask="url(#{id})"/>"#
        ));
        let sample = pattern(&format!("{id}-sample"), 4.0) + &square(format!("url(#{id}-sample)"));
        self.explain(sample, meaning);
    }

    fn heat_map(&mut self, costs: &Costs, direction: FieldDirection) {
        let (scene, maze) = (self.scene, self.scene.maze());
        let scale = Scale::new(0, costs.dearest().unwrap_or(0), &HEAT, HEAT_SHADES);
        let palette = [&[WALL, NO_ENTRY], &scale.shades[..]].concat();
        self.add(self.raster().paint(&palette, |cell| match costs.at(cell) {
            Some(cost) => Some(2 + scale.shade(cost)),
            None => Some(maze.cost(cell).map_or(0, |_| 1)),
        }));
        let is_to_goals = direction == FieldDirection::ToGoals;
        self.legend.push(
            scale.entry(
                if is_to_goals { "cost to a goal" } else { "cost from the start" },
                scene.unit,
            ),
        );
        let has_no_entry = |&cell: &Cell| maze.cost(cell).is_some() && costs.at(cell).is_none();
        if scene.cells().any(|cell| has_no_entry(&cell)) {
            self.texture("no-entry", STRIPES, "out of reach", |cell| has_no_entry(&cell));
        }
        if self.is_legible() {
            let entries = || scene.cells().filter_map(|cell| Some((cell, costs.at(cell)?)));
            let label = |cost| scene.unit.show_to(cost, LABEL_DIGITS);
            let widest = entries().map(|(_, cost)| label(cost).len()).max();
            let size = (14.0 / widest.unwrap_or(1) as f64).min(3.4);
            for (cell, cost) in entries() {
                let ((x, y), is_dark) = (centre(cell), cost > scale.high - scale.high / 5);
                let cost = label(cost);
                let (y, fill) = (y + 0.35 * size, if is_dark { "#fff" } else { "#111" });
                self.add(format!(
                    r#"<text x="{x}" y="{y:.1}" font-size="{size:.1}" text-anchor="middle" fill="{fill}">{cost}</text>"#
                ));
            }
        }
        self.first_moves(costs);
    }

    /// On a large map, those of one cell in each square that a mark takes up.
    fn first_moves(&mut self, costs: &Costs) {
        let (scene, apart) =
            (self.scene, if self.zoom() > 1.0 { (1.5 * self.zoom()).ceil() as u32 } else { 1 });
        let is_shown =
            |cell: &Cell| cell.row % apart == apart / 2 && cell.column % apart == apart / 2;
        let mut sample = None;
        for cell in scene.cells().filter(is_shown) {
            if let Some(step) = costs.first_move(cell).filter(|_| !scene.maze().is_goal(cell)) {
                let mark = arrows(MoveSet::of(&[step]), !self.is_legible());
                self.stamp(cell, &mark);
                sample = Some(mark);
            }
        }
        if let Some(sample) = sample {
            self.explain(sample, "first move");
        }
    }
}
