//! What a walker has beyond its place: a body, a heading, a story, and the cells that matter to it.

use std::collections::BTreeMap;

use mazeway::{Body, Move};

use super::{Canvas, centre, label};
use crate::output::counted;
use crate::output::picture::{Path, walker_rules};

const BODY: &str = r##"fill="#ffc928" fill-opacity=".35" stroke="#8a6a00" stroke-width=".5""##;
const ARROW: &str = r##"fill="#ffc928" stroke="#222" stroke-width=".4""##;
const MOST_STORY_LINES: usize = 24;
const MOST_SORTS: usize = 12;

/// An arrowhead on the rim of a walker at `(x, y)`.
fn arrowhead((x, y): (f64, f64), heading: Move, zoom: f64) -> String {
    let (down, right) = heading.delta();
    let angle = f64::from(down).atan2(f64::from(right));
    let corner = |turn: f64, radius: f64| {
        let (sine, cosine) = (angle + turn).sin_cos();
        format!("{:.1} {:.1}", x + zoom * radius * cosine, y + zoom * radius * sine)
    };
    format!("M{}L{}L{}z", corner(0.0, 5.6), corner(0.6, 3.4), corner(-0.6, 3.4))
}

impl Canvas<'_> {
    pub(super) fn body_of_walker(&mut self, path: &Path) {
        let body @ Body { up, left, .. } = self.scene.maze().body();
        if body == Body::default() || path.cells.is_empty() {
            return;
        }
        let x = |frame: usize| (10 * path.cells[frame].column.saturating_sub(left)).to_string();
        let y = |frame: usize| (10 * path.cells[frame].row.saturating_sub(up)).to_string();
        let (rows, columns) = (body.rows(), body.columns());
        let moving = self.timeline.steps("x", x) + &self.timeline.steps("y", y);
        self.add(format!(
            r#"<rect x="{}" y="{}" width="{columns}0" height="{rows}0" {BODY}>{moving}</rect>"#,
            x(0),
            y(0)
        ));
        let sample = format!(r#"<path d="M-5-5h10v10h-10z" {BODY}/>"#);
        self.explain(sample, format!("the walker's body, {rows}×{columns}"));
    }

    pub(super) fn heading(&mut self, path: &Path) {
        let Some(walk) = self.scene.maze().walk() else { return };
        let headings: Vec<_> =
            walk.along(&path.moves, &path.actions).map(|walk| walk.heading()).collect();
        if headings.len() != path.cells.len() || headings.iter().all(Option::is_none) {
            return;
        }
        let zoom = self.zoom();
        let shape = |frame: usize| match headings[frame] {
            Some(heading) => arrowhead(centre(path.cells[frame]), heading, zoom),
            None => "M0 0".to_owned(),
        };
        self.add(format!(
            r#"<path d="{}" {ARROW}>{}</path>"#,
            shape(0),
            self.timeline.steps("d", shape)
        ));
        let sample = arrowhead((-4.0, 0.0), Move::Right, 1.0);
        self.explain(format!(r#"<path d="{sample}" {ARROW}/>"#), "heading");
    }

    /// Labels the cells that have a kind, or to do with variables.
    pub(super) fn cells_for_walker(&mut self) {
        let (scene, mut sorts) = (self.scene, BTreeMap::<String, Vec<_>>::new());
        for cell in scene.cells().filter(|&cell| scene.maze().cost(cell).is_some()) {
            if let Some(rules) = walker_rules(scene.maze().map(), cell) {
                sorts.entry(rules).or_default().push(cell);
            }
        }
        if sorts.len() > MOST_SORTS {
            self.notes
                .push(format!("Only {MOST_SORTS} of {} sorts of tile are marked.", sorts.len()));
        }
        for (number, (rules, cells)) in (1..=MOST_SORTS).zip(sorts) {
            let name = format!("T{number}");
            for cell in self.thinned(cells.into_iter(), |_| ()) {
                self.tags.push((cell, label((-2.4, -2.2), 3.0, &name)));
            }
            self.explain(label((0.0, 2.0), 6.0, &name), rules);
        }
    }

    pub(super) fn tell_story(&mut self) {
        let story = &self.scene.story;
        self.notes.extend(story.iter().take(MOST_STORY_LINES).cloned());
        if story.len() > MOST_STORY_LINES {
            let rest = counted((story.len() - MOST_STORY_LINES) as u64, "more line");
            self.notes.push(format!("`mazeway solve --route` prints {rest}."));
        }
    }
}
