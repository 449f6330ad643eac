//! The start, the goals, the route and its walker.

use std::collections::{HashMap, HashSet};

use mazeway::Cell;
use mazeway::proto::FieldDirection;

use super::layer::Colour;
use super::{Canvas, centre, label};
use crate::output::picture::{Answer, Path};

const START: &str = r##"<circle r="3.9" fill="none" stroke="#fff" stroke-width="1.6"/><circle r="3.9" fill="none" stroke="#1d63d8" stroke-width=".8"/>"##;
const GOAL: &str = r##"<path d="m0-4.4 4.4 4.4-4.4 4.4-4.4-4.4z" fill="#8fdcb0" fill-opacity=".75" stroke="#157a48" stroke-width=".6"/>"##;
const HELD: &str =
    r##"<path d="M-4.4-4.4h8.8v8.8h-8.8z" fill="none" stroke="#157a48" stroke-width=".6"/>"##;
const NEAREST: &str = r##"<g fill="none" stroke-linecap="round"><path d="M-3-3 3 3M-3 3 3-3" stroke="#fff" stroke-width="2.2"/><path d="M-3-3 3 3M-3 3 3-3" stroke="#a3231b" stroke-width="1.1"/></g>"##;
const WALKER: &str = r##"fill="#ffc928" stroke="#222""##;
/// A route's colour runs from the first to the second.
const ENDS: [Colour; 2] = [Colour(0x173fa1), Colour(0x12904f)];
const STRETCHES: usize = 24;
/// A route with more turns is drawn as an image.
const MOST_TURNS: usize = 30_000;
const MOST_NUMBERED_MOVES: usize = 999;
const MOST_GOAL_MARKS: usize = 500;

fn stretch_colour(stretch: usize) -> Colour {
    ENDS[0].towards(ENDS[1], stretch as f64 / (STRETCHES - 1) as f64)
}

/// Where each move ends. The visits to one cell stand apart, so that none hides another.
fn spread(cells: &[Cell]) -> Vec<(f64, f64)> {
    let mut visits = HashMap::<Cell, (u32, u32)>::new();
    cells.iter().for_each(|&cell| visits.entry(cell).or_default().1 += 1);
    let stop = |&cell: &Cell| {
        let ((x, y), (before, all)) = (centre(cell), visits.entry(cell).or_default());
        let angle = std::f64::consts::TAU * (0.375 + f64::from(*before) / f64::from(*all));
        let radius = if *all == 1 { 0.0 } else { 2.3 };
        *before += 1;
        let tenths = |units: f64| (units * 10.0).round() / 10.0;
        (tenths(x + radius * angle.cos()), tenths(y + radius * angle.sin()))
    };
    cells.iter().map(stop).collect()
}

impl Canvas<'_> {
    pub(super) fn ends(&mut self) {
        let (scene, maze) = (self.scene, self.scene.maze());
        let direction = match scene.answer {
            Answer::Field(_, direction) => Some(direction),
            _ => None,
        };
        if direction != Some(FieldDirection::ToGoals) {
            let sample = self.end(maze.start(), START, "S");
            self.explain(sample, "start");
        }
        if direction.is_some_and(|direction| direction != FieldDirection::ToGoals) {
            return;
        }
        let (mark, mut sample) =
            (if maze.hold_goal() { HELD } else { "" }.to_owned() + GOAL, String::new());
        let (apart, mut taken) = (self.zoom() as u32, HashSet::new());
        let is_first = |goal: &&Cell| taken.insert((goal.row / apart, goal.column / apart));
        let marked: Vec<&Cell> = maze.goals().iter().filter(is_first).collect();
        if marked.len() > MOST_GOAL_MARKS {
            let goals = maze.goals().iter().map(|&goal| (goal, 0));
            self.add(self.raster().scatter(&[Colour(0x5cc48b)], goals));
        }
        for &&goal in marked.iter().step_by(marked.len().div_ceil(MOST_GOAL_MARKS)) {
            sample = self.end(goal, &mark, "G");
        }
        self.explain(sample, scene.goal_in_words());
    }

    /// Marks `cell`, and on a large map adds `letter`. Returns the two for the legend.
    fn end(&mut self, cell: Cell, mark: &str, letter: &str) -> String {
        self.stamp(cell, mark);
        if self.is_legible() {
            return mark.to_owned();
        }
        let letter = label((0.0, 1.9), 5.2, letter);
        self.tags.push((cell, letter.clone()));
        format!("{mark}{letter}")
    }

    pub(super) fn route(&mut self) {
        let scene = self.scene;
        let sample = format!(
            r#"<path d="M-5 0h5" stroke="{}" stroke-width="1.3"/><path d="M0 0h5" stroke="{}" stroke-width="1.3"/>"#,
            ENDS[0], ENDS[1]
        );
        if let Answer::Route(path) = &scene.answer {
            self.body_of_walker(path);
            self.walker(path);
            self.line(path);
            self.heading(path);
            self.tell_story();
            self.explain(sample, "route, from blue to green");
            self.explain(format!(r#"<circle r="3.4" {WALKER} stroke-width=".5"/>"#), "walker");
        } else if let Some(cell) = scene.nearest() {
            let nearest = scene.why_not().and_then(|why_not| why_not.nearest.as_ref());
            let path = Path::new(nearest.and_then(|nearest| nearest.route.as_ref()));
            self.stamp(cell, NEAREST);
            self.line(&path);
            self.explain(NEAREST, format!("nearest to a goal: {cell}"));
            if !path.moves.is_empty() {
                self.explain(sample, "the way there");
            }
        }
    }

    fn line(&mut self, path: &Path) {
        let count = path.moves.len().min(path.cells.len().saturating_sub(1));
        let stretch = |index: usize| index * STRETCHES / count.max(1);
        let is_numbered = self.is_legible() && count <= MOST_NUMBERED_MOVES;
        // Whether the line must have a point where move `index` ends.
        let is_turn = |&index: &usize| {
            is_numbered
                || path.moves.get(index + 1) != Some(&path.moves[index])
                || path.actions.get(index + 1) != path.actions.get(index)
                || stretch(index) != stretch(index + 1)
                || path.portal(index).or(path.portal(index + 1)).is_some()
        };
        if (0..count).filter(is_turn).count() > MOST_TURNS {
            let palette: Vec<Colour> = (0..STRETCHES).map(stretch_colour).collect();
            let cells = (0..count).map(|index| (path.cells[index + 1], stretch(index) as u8));
            return self.add(self.raster().scatter(&palette, cells));
        }

        let stops = if is_numbered { spread(&path.cells) } else { Vec::new() };
        let stop = |number: usize| {
            stops.get(number).copied().unwrap_or_else(|| centre(path.cells[number]))
        };
        let point = |(x, y): (f64, f64)| format!("{x} {y}");
        let (mut lines, mut jumps, mut from) = (vec![String::new(); STRETCHES], String::new(), 0);
        for index in (0..count).filter(is_turn) {
            let (line, end) = (&mut lines[stretch(index)], point(stop(index + 1)));
            if line.is_empty() {
                *line = format!("M{}", point(stop(from)));
            }
            match path.portal(index).map(centre).map(point) {
                Some(portal) => {
                    *line += &format!("L{portal}M{end}");
                    jumps += &format!("M{portal}L{end}");
                }
                None => *line += &format!("L{end}"),
            }
            from = index + 1;
        }
        // On a large map a thick line would hide the walls that it winds between.
        let is_dense =
            count as u64 > 8 * u64::from(self.scene.maze().rows() + self.scene.maze().columns());
        let width = if is_dense { self.units(3.0).min(7.0) } else { self.units(3.0) };
        self.add(format!(r#"<g fill="none" stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round">"#));
        if !jumps.is_empty() {
            let (colour, gap) = (ENDS[0], self.units(7.0));
            self.add(format!(
                r#"<path d="{jumps}" stroke="{colour}" stroke-dasharray="0 {gap}"/>"#
            ));
            let sample = format!(
                r#"<path d="M-4 0h9" stroke="{colour}" stroke-width="1.5" stroke-linecap="round" stroke-dasharray="0 4"/>"#
            );
            self.explain(sample, "jump");
        }
        for (stretch, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
            self.add(format!(r#"<path d="{line}" stroke="{}"/>"#, stretch_colour(stretch)));
        }
        self.add("</g>");
        for (number, (x, y)) in stops.iter().enumerate().take(count + 1).skip(1) {
            let (colour, size) =
                (stretch_colour(stretch(number - 1)), if number < 100 { 1.9 } else { 1.5 });
            self.add(format!(
                r##"<circle cx="{x}" cy="{y}" r="1.6" fill="{colour}"/><text x="{x}" y="{:.1}" font-size="{size}" text-anchor="middle" fill="#fff">{number}</text>"##,
                y + 0.7
            ));
        }
    }

    fn walker(&mut self, path: &Path) {
        let Some((x, y)) = path.cells.first().copied().map(centre) else { return };
        // Gliding, it would seem to touch walls that jump from tick to tick, or to cross fixed ones.
        let glides = self.scene.groups.is_empty()
            && self.timeline.frames.len() == path.cells.len()
            && (0..path.moves.len()).all(|index| path.portal(index).is_none());
        let animation = |attribute, coordinate: fn((f64, f64)) -> f64| {
            let value = |frame: usize| coordinate(centre(path.cells[frame])).to_string();
            if glides {
                self.timeline.glide(attribute, value)
            } else {
                self.timeline.steps(attribute, value)
            }
        };
        let (across, down) = (animation("cx", |place| place.0), animation("cy", |place| place.1));
        let (radius, rim) = (self.units(5.0).max(3.0), self.units(1.5));
        self.add(format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius}" {WALKER} stroke-width="{rim}">{across}{down}</circle>"#
        ));
    }
}
