//! A maze as one self-contained, animated SVG, whose size is bounded whatever the maze's.
//! A cell is ten units wide.

mod animation;
mod fixtures;
mod fleet;
mod ground;
mod layer;
mod page;
mod route;
mod walker;
mod walls;

use mazeway::Cell;

use self::animation::Timeline;
use self::page::Entry;
use super::{Answer, Scene};
use crate::output::printable;

/// Up to this side, cells show their costs and the route its numbers.
const LEGIBLE_SIDE: u32 = 24;
/// Marks are enlarged until they are as wide as a cell of this many pixels.
const MARK_PIXELS: f64 = 22.0;

pub fn draw(scene: &Scene, title: &str) -> String {
    let (rows, columns) = (scene.maze().rows(), scene.maze().columns());
    let mut canvas = Canvas {
        scene,
        pixels: pixels_per_cell(rows, columns),
        timeline: Timeline::new(scene.frames(), animation::MOST_FRAMES),
        body: String::new(),
        tags: Vec::new(),
        legend: Vec::new(),
        notes: Vec::new(),
    };
    canvas.ground();
    canvas.fixtures();
    canvas.moving_walls();
    if let Answer::Fleet(journeys, explanation) = &scene.answer {
        canvas.fleet(journeys);
        canvas.notes.extend(Some(explanation.clone()).filter(|why| !why.is_empty()));
    } else {
        canvas.ends();
        canvas.route();
    }
    for (cell, tag) in std::mem::take(&mut canvas.tags) {
        canvas.stamp(cell, &tag);
    }
    canvas.page(title)
}

fn pixels_per_cell(rows: u32, columns: u32) -> f64 {
    let (long, short) = (f64::from(rows.max(columns)), f64::from(rows.min(columns)));
    let whole = if long <= 24.0 { 900.0 / long } else { 1200.0 / long };
    let fitting = if whole >= 1.0 { whole.min(48.0).floor() } else { whole };
    // A long strip is scrolled along, rather than drawn too thin to see.
    fitting.max((8.0 / short).min(16_000.0 / long))
}

struct Canvas<'a> {
    scene: &'a Scene,
    /// The width of a cell.
    pixels: f64,
    timeline: Timeline,
    body: String,
    /// Labels, which go on last so that nothing hides them.
    tags: Vec<(Cell, String)>,
    legend: Vec<Entry>,
    /// Sentences for under the legend.
    notes: Vec<String>,
}

impl Canvas<'_> {
    fn add(&mut self, element: impl AsRef<str>) {
        self.body.extend([element.as_ref(), "\n"]);
    }

    /// Adds to the legend. `sample` is drawn as in a cell whose centre is the origin.
    fn explain(&mut self, sample: impl Into<String>, text: impl Into<String>) {
        self.legend.push(Entry { sample: sample.into(), width: 1.0, text: text.into() });
    }

    fn is_legible(&self) -> bool {
        self.scene.maze().rows().max(self.scene.maze().columns()) <= LEGIBLE_SIDE
    }

    fn shows_field(&self) -> bool {
        matches!(self.scene.answer, Answer::Field(..))
    }

    /// How many cells wide a mark is.
    fn zoom(&self) -> f64 {
        (MARK_PIXELS / self.pixels).max(1.0)
    }

    /// So many pixels, in units.
    fn units(&self, pixels: f64) -> f64 {
        (pixels * 1000.0 / self.pixels).round() / 100.0
    }

    /// Adds `mark`, which is drawn around the origin, on `cell`.
    fn stamp(&mut self, cell: Cell, mark: &str) {
        let ((x, y), zoom) = (centre(cell), self.zoom());
        let scale = if zoom > 1.0 { format!("scale({zoom:.2})") } else { String::new() };
        self.add(format!(r#"<g transform="translate({x} {y}){scale}">{mark}</g>"#));
    }
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn centre(cell: Cell) -> (f64, f64) {
    (f64::from(cell.column) * 10.0 + 5.0, f64::from(cell.row) * 10.0 + 5.0)
}

/// A cell around the origin, filled.
fn square(fill: impl std::fmt::Display) -> String {
    format!(r##"<path d="M-5-5h10v10h-10z" fill="{fill}" stroke="#0005" stroke-width=".4"/>"##)
}

/// Dark text with a light rim, which reads on anything.
fn label((x, y): (f64, f64), size: f64, text: &str) -> String {
    format!(
        r#"<text class="label" x="{x:.1}" y="{y:.1}" font-size="{size:.1}">{}</text>"#,
        escaped(text)
    )
}
