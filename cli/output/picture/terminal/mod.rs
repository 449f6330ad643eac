//! A maze in characters. Colour only adds to what the characters already say.

mod glyphs;

use std::collections::{HashMap, HashSet};

use console::{Alignment, Style, Term, measure_text_width, pad_str};
use mazeway::{Body, Cell};

use self::glyphs::Glyphs;
use super::Scene;
use crate::output::printable;
use crate::output::text::wrapped;

const MOST_SIDE: u32 = 200;
/// Moving walls are shown tick by tick while all the ticks together have at most this many cells.
const MOST_FILM_CELLS: usize = 6000;
/// A cell that is visited more often shows only its first and last visits.
const MOST_VISITS: usize = 6;
const GAP: &str = "    ";

/// A title, and lines of one width.
type Panel = Vec<String>;
type Mark = (String, Style);

pub fn draw(scene: &Scene) -> String {
    let (rows, columns) = (scene.maze().rows(), scene.maze().columns());
    let mut text = if rows.max(columns) > MOST_SIDE {
        format!(
            "  A {rows}×{columns} maze is too large to show; the most is {MOST_SIDE}×{MOST_SIDE}. \
             `mazeway draw` takes any size.\n"
        )
    } else {
        Sheet::new(scene).text()
    };
    for sentence in scene.why_not().iter().flat_map(|why_not| &why_not.sentences) {
        text += &format!("  {}\n", printable(sentence));
    }
    text
}

struct Sheet<'a> {
    scene: &'a Scene,
    glyphs: Glyphs<'a>,
    /// For each cell of the route, the numbers of the moves that end there, the start's being 0.
    visits: HashMap<Cell, Vec<usize>>,
    /// The terminal's.
    width: usize,
}

fn on_route() -> Style {
    Style::new().green().bold()
}

impl<'a> Sheet<'a> {
    fn new(scene: &'a Scene) -> Self {
        let mut visits = HashMap::<Cell, Vec<usize>>::new();
        for (number, &cell) in scene.route().iter().enumerate() {
            visits.entry(cell).or_default().push(number);
        }
        let width = Term::stdout().size_checked().map_or(100, |(_, width)| usize::from(width));
        Self { scene, glyphs: Glyphs::new(scene), visits, width }
    }

    fn text(&self) -> String {
        let (scene, glyphs) = (self.scene, &self.glyphs);
        let (rows, columns) = (scene.maze().rows() as usize, scene.maze().columns() as usize);
        let fits = |panel: &Panel| measure_text_width(&panel[0]) + 2 <= self.width;
        let has_film = !scene.groups.is_empty()
            && scene.why_not().is_none_or(|why_not| why_not.may_blame_walls)
            && scene.frames() * rows * columns <= MOST_FILM_CELLS
            && 2 * columns <= self.width;
        let reach = self.reach();
        let has_overview = !has_film && reach.is_none();

        let mut legend = Vec::new();
        legend.extend(has_film.then(|| format!("{} walker", glyphs.walker)));
        if !has_film || glyphs.has_own_look() || reach.is_some() {
            legend.push(format!("{} start", glyphs.start));
        }
        legend.push(format!("{} {}", glyphs.goal, scene.goal_in_words()));
        legend.extend(glyphs.legend());
        let body = scene.maze().body();
        if body != Body::default() {
            let (rows, columns) = (body.rows(), body.columns());
            legend.push(format!("the walker is {rows}×{columns}, and only its own cell is marked"));
        }
        if !scene.groups.is_empty() && !has_film {
            legend.push(format!("moving walls are shown at tick {}", scene.tick(0)));
            if !self.absent_walls().is_empty() {
                legend.push(format!("{} a moving wall at other ticks", glyphs.absent_wall));
            }
        }
        legend.extend(reach.is_some().then(|| format!("{} can be reached", glyphs.reached)));
        let nearest = |cell| format!("{} nearest to a goal, at {cell}", glyphs.nearest);
        legend.extend(scene.nearest().map(nearest));

        let mut panels = Vec::new();
        if glyphs.has_own_look() && !has_film && (!scene.route().is_empty() || reach.is_some()) {
            panels.push(self.spaced_if_it_fits("level", self.overview()));
        }
        panels.extend(scene.cost_range().map(|_| self.costs()).filter(fits));
        panels.extend(reach);
        if has_film {
            panels.extend((0..scene.frames()).map(|frame| self.moment(frame)));
        } else if has_overview && scene.route().is_empty() {
            panels.push(self.spaced_if_it_fits(&scene.caption, self.overview()));
        } else if has_overview {
            panels.push(
                Some(self.numbered_route()).filter(fits).unwrap_or_else(|| self.bare_route()),
            );
        }

        let legend =
            wrapped(legend.iter().map(String::as_str), "   ", self.width.saturating_sub(2));
        let legend = legend.iter().map(|line| format!("  {}\n", Style::new().dim().apply_to(line)));
        side_by_side(&panels, self.width) + &legend.collect::<String>()
    }

    fn panel(&self, title: &str, gap: &str, draw: impl Fn(Cell) -> Mark) -> Panel {
        let widths = self.scene.cells().map(|cell| measure_text_width(&draw(cell).0));
        let width = widths.max().unwrap_or(1);
        let line = |row| {
            let cells = self.scene.row(row).map(&draw).map(|(text, style)| {
                style.apply_to(pad_str(&text, width, Alignment::Right, None)).to_string()
            });
            cells.collect::<Vec<_>>().join(gap)
        };
        let lines: Vec<String> = std::iter::once(title.to_owned())
            .chain((0..self.scene.maze().rows()).map(line))
            .collect();
        let width = lines.iter().map(|line| measure_text_width(line)).max().unwrap_or(0);
        lines.iter().map(|line| pad_str(line, width, Alignment::Left, None).into_owned()).collect()
    }

    fn spaced_if_it_fits(&self, title: &str, draw: impl Fn(Cell) -> Mark) -> Panel {
        let spaced = self.panel(title, " ", &draw);
        if measure_text_width(&spaced[0]) + 2 <= self.width {
            spaced
        } else {
            self.panel(title, "", draw)
        }
    }

    fn ground(&self, cell: Cell) -> Mark {
        let maze = self.scene.maze();
        let style = match maze.cost(cell) {
            None => Style::new(),
            Some(_) if maze.is_goal(cell) => Style::new().yellow().bold(),
            Some(_) if self.glyphs.is_landmark(cell) => Style::new().cyan().bold(),
            Some(_) => Style::new().dim(),
        };
        (self.glyphs.ground(cell).to_string(), style)
    }

    /// The moving walls of one frame. Fixed walls hide them.
    fn walls(&self, frame: usize) -> HashMap<Cell, Mark> {
        let groups = self.scene.groups.iter().enumerate();
        let walls = groups.flat_map(|(number, group)| {
            group.covered(self.scene.tick(frame)).map(move |(home, cell)| {
                (cell, (self.glyphs.moving_wall(number, home).to_string(), Style::new().red()))
            })
        });
        walls.filter(|wall| self.scene.maze().cost(wall.0).is_some()).collect()
    }

    /// Where the groups begin that cover nothing at the first tick.
    fn absent_walls(&self) -> HashSet<Cell> {
        let absent = self.scene.groups.iter().filter(|group| !group.is_solid(self.scene.tick(0)));
        let cells = absent.flat_map(|group| group.walls.get_cells()).copied();
        cells
            .filter(|&cell| {
                self.scene.maze().cost(cell).is_some() && !self.glyphs.is_landmark(cell)
            })
            .collect()
    }

    /// The level at its first tick, for a picture that shows no other.
    fn overview(&self) -> impl Fn(Cell) -> Mark {
        let (walls, absent) = (self.walls(0), self.absent_walls());
        move |cell| match walls.get(&cell) {
            Some(wall) => wall.clone(),
            None if absent.contains(&cell) => {
                (self.glyphs.absent_wall.to_string(), Style::new().red())
            }
            None => self.ground(cell),
        }
    }

    fn costs(&self) -> Panel {
        self.panel("costs", " ", |cell| {
            let text = self
                .scene
                .maze()
                .cost(cell)
                .map_or("#".to_owned(), |cost| self.scene.cell_cost(cost));
            (text, if self.visits.contains_key(&cell) { on_route() } else { Style::new() })
        })
    }

    fn numbered_route(&self) -> Panel {
        let overview = self.overview();
        self.panel("route, move by move", " ", |cell| {
            let glyph = self.glyphs.ground(cell);
            let Some(visits) = self.visits.get(&cell) else {
                // A digit would pass for a move. The level's own panel shows it.
                let (text, style) = overview(cell);
                return (text.replace(|symbol: char| symbol.is_ascii_digit(), "."), style);
            };
            let name = |&number: &usize| match number {
                0 if glyph.is_ascii_digit() => "S".to_owned(),
                0 => glyph.to_string(),
                _ => number.to_string(),
            };
            let mut text = match visits.as_slice() {
                [first, .., last] if visits.len() > MOST_VISITS => {
                    format!("{}…{last}", name(first))
                }
                _ => visits.iter().map(name).collect::<Vec<_>>().join(","),
            };
            if visits[0] > 0 && self.glyphs.is_landmark(cell) && !glyph.is_ascii_digit() {
                text.push(glyph);
            }
            (text, on_route())
        })
    }

    /// One character a cell, for a maze too wide for numbers.
    fn bare_route(&self) -> Panel {
        let overview = self.overview();
        let title = format!("{} ({} route)", self.scene.caption, self.glyphs.route);
        self.spaced_if_it_fits(&title, |cell| match self.visits.contains_key(&cell) {
            true if self.glyphs.is_landmark(cell) => {
                (self.glyphs.ground(cell).to_string(), on_route())
            }
            true => (self.glyphs.route.to_string(), on_route()),
            false => overview(cell),
        })
    }

    fn reach(&self) -> Option<Panel> {
        let (reach, overview) = (self.scene.why_not()?.reach.as_ref()?, self.overview());
        let (nearest, walls) = (self.scene.nearest(), self.walls(0));
        Some(self.spaced_if_it_fits("no route: what can be reached", |cell| match reach.at(cell) {
            _ if Some(cell) == nearest && cell != self.scene.maze().start() => {
                (self.glyphs.nearest.to_string(), on_route())
            }
            Some(_) if self.glyphs.is_landmark(cell) || walls.contains_key(&cell) => {
                (overview(cell).0, on_route())
            }
            Some(_) => (self.glyphs.reached.to_string(), Style::new().green()),
            None => overview(cell),
        }))
    }

    fn moment(&self, frame: usize) -> Panel {
        let (scene, walls) = (self.scene, self.walls(frame));
        let walker =
            scene.route().get(frame).copied().or((frame == 0).then(|| scene.maze().start()));
        let maze = scene.maze();
        let is_bare_start = |cell| {
            cell == maze.start()
                && !self.glyphs.has_own_look()
                && !maze.is_goal(cell)
                && maze.cost(cell).is_some()
        };
        self.panel(&format!("tick {}", scene.tick(frame)), " ", |cell| match walls.get(&cell) {
            Some(wall) => wall.clone(),
            None if Some(cell) == walker => (self.glyphs.walker.to_string(), on_route()),
            None if is_bare_start(cell) => (".".to_owned(), Style::new().dim()),
            None => self.ground(cell),
        })
    }
}

fn side_by_side(mut panels: &[Panel], width: usize) -> String {
    let mut text = String::new();
    while !panels.is_empty() {
        let ends = panels.iter().scan(0, |end, panel| {
            *end += GAP.len() + measure_text_width(&panel[0]);
            Some(*end)
        });
        let shelf;
        (shelf, panels) = panels.split_at(ends.take_while(|&end| end <= width).count().max(1));
        for line in 0..shelf[0].len() {
            let parts: Vec<&str> = shelf.iter().map(|panel| panel[line].as_str()).collect();
            text += &format!("  {}\n", parts.join(GAP).trim_end());
        }
        text.push('\n');
    }
    text
}
