//! A fleet: each agent's goal and route, and the agents on their way.

use super::animation::{MOST_FRAMES, Timeline};
use super::layer::Colour;
use super::{Canvas, centre};
use crate::output::picture::Journey;

/// Up to so many agents have their routes drawn, and on a legible map their numbers.
const FEW_AGENTS: usize = 24;
/// The most places, of all agents together, that an animation holds.
const MOST_PLACES: usize = 500_000;
/// All are dark enough for a white number.
const COLOURS: [u32; 12] = [
    0x1d63d8, 0xd9480f, 0x12904f, 0x9c36b5, 0xc2255c, 0x0c8599, 0xb07d00, 0x5f3dc4, 0x5c940d,
    0x8a4b2b, 0xe03131, 0x1b3a6b,
];

fn colour(agent: usize) -> Colour {
    Colour(COLOURS[agent % COLOURS.len()])
}

fn goal((x, y): (f64, f64), colour: Colour) -> String {
    let (x, y, fill) = (x - 4.2, y - 4.2, colour.pale());
    format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="8.4" height="8.4" rx="1.5" fill="{fill}" stroke="{colour}" stroke-width=".5"/>"#
    )
}

impl Canvas<'_> {
    pub(super) fn fleet(&mut self, journeys: &[Journey]) {
        let (frames, are_few) = (self.scene.frames(), journeys.len() <= FEW_AGENTS);
        let timeline = Timeline::new(frames, MOST_FRAMES.min(MOST_PLACES / journeys.len().max(1)));
        if timeline.frames.len() < frames {
            self.notes
                .push(format!("The animation shows {} of {frames} ticks.", timeline.frames.len()));
        }
        for (agent, journey) in journeys.iter().enumerate() {
            self.add(goal(centre(journey.goal), colour(agent)));
        }
        for (agent, journey) in journeys.iter().enumerate().filter(|_| are_few) {
            self.trail(agent, journey, journeys.len());
        }
        for (agent, journey) in journeys.iter().enumerate() {
            self.agent(agent, journey, &timeline, are_few);
        }
        self.explain(format!(r#"<circle r="3.6" fill="{}"/>"#, colour(0)), "agent");
        self.explain(goal((0.0, 0.0), colour(0)), "its goal");
        if are_few && frames > 1 {
            self.explain(format!(r#"<path d="M-5 0H5" stroke="{}"/>"#, colour(0)), "its route");
        }
    }

    /// Each lies a little off the middle of the cells, so that shared stretches show every colour.
    fn trail(&mut self, agent: usize, journey: &Journey, agents: usize) {
        let offset = 5.0 * ((agent as f64 + 0.5) / agents as f64 - 0.5);
        let mut corners: Vec<(f64, f64)> = Vec::new();
        for (x, y) in journey.cells.iter().map(|&cell| centre(cell)) {
            if let [.., a, b] = corners[..]
                && (b.0 - a.0) * (x - b.0) + (b.1 - a.1) * (y - b.1) > 0.0
            {
                corners.pop();
            }
            corners.push((x, y));
        }
        let points: String =
            corners.iter().map(|(x, y)| format!("{:.1},{:.1} ", x + offset, y + offset)).collect();
        let (colour, width) = (colour(agent), self.units(2.0));
        self.add(format!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round" opacity=".6"/>"#
        ));
    }

    fn agent(&mut self, agent: usize, journey: &Journey, timeline: &Timeline, are_few: bool) {
        let at = |frame: usize| centre(journey.cells[frame.min(journey.cells.len() - 1)]);
        let motion = |[x, y]: [&str; 2]| match journey.cells.len() {
            1 => String::new(),
            _ => {
                timeline.glide(x, |frame| at(frame).0.to_string())
                    + &timeline.glide(y, |frame| at(frame).1.to_string())
            }
        };
        let ((x, y), colour) = (at(0), colour(agent));
        let radius = self.units(if are_few { 5.0 } else { 2.5 }).max(3.6);
        self.add(format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}">{}</circle>"#,
            motion(["cx", "cy"])
        ));
        if are_few && self.zoom() == 1.0 {
            self.add(format!(
                r##"<text x="{x}" y="{y}" dy="1.5" font-size="4.2" font-weight="bold" text-anchor="middle" fill="#fff">{agent}{}</text>"##,
                motion(["x", "y"])
            ));
        }
    }
}
