//! Pictures of a maze and its answer: in characters, and as an SVG.

mod groups;
mod svg;
mod terminal;

use std::time::Duration;

use mazeway::client::Client;
use mazeway::proto::{self, FieldDirection, SolveRequest, SolveResponse};
use mazeway::{Cell, Map, Maze, Move};

use self::groups::Group;
use super::story::story_in;
use super::table::outcome_in_words;
use super::text::shortened;
use super::{Costs, counted, printable, quoted};
use crate::advice::{WhyNot, why_not};
use crate::input::Level;
use crate::unit::Unit;

/// Without a route, moving walls are shown for at most this many ticks.
const MOST_IDLE_TICKS: u32 = 60;
/// The significant digits of a fraction that labels a cell or a scale.
const LABEL_DIGITS: i32 = 4;

/// A maze and its answer.
pub struct Scene {
    level: Level,
    groups: Vec<Group>,
    answer: Answer,
    caption: String,
    /// What the walker does, if it has actions or variables.
    story: Vec<String>,
    unit: Unit,
}

enum Answer {
    Route(Path),
    NoRoute(WhyNot),
    Field(Costs, FieldDirection),
    /// With why it is impossible, if it is.
    Fleet(Vec<Journey>, String),
}

/// One agent of a fleet.
struct Journey {
    /// Its cell at each tick. Without a plan, only its start.
    cells: Vec<Cell>,
    goal: Cell,
}

/// A route as it is drawn.
struct Path {
    /// The start, then the cell on which each move ends.
    cells: Vec<Cell>,
    moves: Vec<Move>,
    /// Empty where the walker has no actions of its own.
    actions: Vec<u32>,
}

impl Path {
    fn new(route: Option<&proto::Route>) -> Self {
        let cells = route.iter().flat_map(|route| &route.cells).map(model_cell).collect();
        let actions = route.map(|route| route.actions.clone()).unwrap_or_default();
        Self {
            cells,
            actions,
            moves: route.and_then(|route| route.to_moves().ok()).unwrap_or_default(),
        }
    }

    /// The cell from which move `index` jumps: a portal, or for an action that leaps, the one that it leaves.
    fn portal(&self, index: usize) -> Option<Cell> {
        let (from, (down, right)) = (self.cells.get(index)?, self.moves.get(index)?.delta());
        if !self.actions.is_empty() {
            let to = self.cells.get(index + 1)?;
            let is_leap = to.row.abs_diff(from.row).max(to.column.abs_diff(from.column)) > 1;
            return is_leap.then_some(*from);
        }
        let entered =
            Cell::new(from.row.wrapping_add_signed(down), from.column.wrapping_add_signed(right));
        (entered != *self.cells.get(index + 1)?).then_some(entered)
    }
}

/// What `cell` is to a walker with actions or variables, for a legend.
fn walker_rules(map: &Map, cell: Cell) -> Option<String> {
    let kind = Some(map.kind(cell))
        .filter(|&kind| kind != "plain")
        .map(|kind| format!("kind {}", quoted(kind)));
    let needs = map.needs(cell).map(|(name, need)| {
        format!("needs {} to be {}", quoted(name), shortened(&need.to_string(), 40))
    });
    let sets = map.sets(cell).map(|(name, value)| format!("sets {} to {value}", quoted(name)));
    let adds = map.adds(cell).map(|(name, amount)| format!("adds {amount} to {}", quoted(name)));
    kind.into_iter()
        .chain(needs)
        .chain(sets)
        .chain(adds)
        .reduce(|all, part| format!("{all}, {part}"))
}

fn model_cell(cell: &proto::Cell) -> Cell {
    Cell::new(cell.row(), cell.column())
}

impl Scene {
    /// The title is the maze's `id`, or else the name of its `file`.
    pub fn to_svg(&self, id: &str, file: &std::path::Path) -> String {
        let name = file.file_name().filter(|&name| name != "-").unwrap_or_default();
        svg::draw(self, &if id.is_empty() { name.to_string_lossy() } else { id.into() })
    }

    /// Where there is no route, `client` is asked why not.
    pub async fn of_trip(
        client: &Client,
        request: SolveRequest,
        response: &SolveResponse,
        unit: Unit,
    ) -> Result<Self, proto::Error> {
        let time_limit = request.time_limit.and_then(|limit| Duration::try_from(limit).ok());
        let level = Level::of(request)?;
        let Some(cost) = response.cost else {
            let answer = Answer::NoRoute(why_not(client, &level, response, time_limit).await);
            return Ok(Self::new(level, answer, outcome_in_words(response).to_owned(), unit));
        };
        let path = Path::new(response.route.as_ref());
        let moves = counted(path.moves.len() as u64, "move");
        let caption = format!("cost {}{} in {moves}", unit.show(cost), unit.suffix);
        let story = response.route.iter().flat_map(|route| story_in(&level.maze, route)).collect();
        Ok(Self { story, ..Self::new(level, Answer::Route(path), caption, unit) })
    }

    pub fn of_field(level: Level, costs: Costs, direction: FieldDirection, unit: Unit) -> Self {
        let caption = match direction {
            FieldDirection::ToGoals => "the least cost to a goal",
            _ => "the least cost from the start",
        };
        Self::new(level, Answer::Field(costs, direction), caption.to_owned(), unit)
    }

    pub fn of_fleet(
        level: Level,
        agents: &[proto::Agent],
        plan: &proto::SolveFleetResponse,
        unit: Unit,
    ) -> Self {
        let journey = |(number, agent): (usize, &proto::Agent)| {
            let later =
                plan.routes.get(number).into_iter().flat_map(|route| route.cells.iter().skip(1));
            let [start, goal] =
                [agent.start, agent.goal].map(|end| model_cell(&end.unwrap_or_default()));
            Journey { cells: std::iter::once(start).chain(later.map(model_cell)).collect(), goal }
        };
        let answer = Answer::Fleet(
            agents.iter().enumerate().map(journey).collect(),
            plan.explanation.clone(),
        );
        let caption = plan.cost.map(|_| super::fleet::in_words(agents.len(), plan, unit));
        Self::new(level, answer, caption.unwrap_or_else(|| "impossible".to_owned()), unit)
    }

    fn new(level: Level, answer: Answer, caption: String, unit: Unit) -> Self {
        Self { groups: Group::all_of(&level.maze), level, answer, caption, story: Vec::new(), unit }
    }

    fn maze(&self) -> &Maze {
        &self.level.maze
    }

    fn row(&self, row: u32) -> impl Iterator<Item = Cell> + use<> {
        (0..self.maze().columns()).map(move |column| Cell::new(row, column))
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.level.cells()
    }

    /// The cheapest and the dearest free cell's costs, if they differ.
    fn cost_range(&self) -> Option<(u32, u32)> {
        let costs = self.cells().filter_map(|cell| self.maze().cost(cell));
        let range = costs.fold((u32::MAX, 0), |(low, high), cost| (low.min(cost), high.max(cost)));
        Some(range).filter(|(cheapest, dearest)| cheapest < dearest)
    }

    /// A cell's own cost, short enough to stand in the cell.
    fn cell_cost(&self, cost: u32) -> String {
        self.unit.of_cells().show_to(cost.into(), LABEL_DIGITS)
    }

    /// The cells of the route to the goal. Empty where there is none.
    fn route(&self) -> &[Cell] {
        match &self.answer {
            Answer::Route(path) => &path.cells,
            _ => &[],
        }
    }

    fn why_not(&self) -> Option<&WhyNot> {
        match &self.answer {
            Answer::NoRoute(why_not) => Some(why_not),
            _ => None,
        }
    }

    fn nearest(&self) -> Option<Cell> {
        self.why_not()?.nearest.as_ref()?.cell.as_ref().map(model_cell)
    }

    /// The ticks worth showing: the route's, or without one, enough for walls to cross the grid.
    fn frames(&self) -> usize {
        match &self.answer {
            Answer::NoRoute(_) if !self.groups.is_empty() => {
                self.maze().rows().max(self.maze().columns()).min(MOST_IDLE_TICKS) as usize + 1
            }
            Answer::Fleet(journeys, _) => {
                journeys.iter().map(|journey| journey.cells.len()).max().unwrap_or(1)
            }
            _ => self.route().len().max(1),
        }
    }

    fn tick(&self, frame: usize) -> u64 {
        u64::from(self.maze().start_tick()) + frame as u64
    }

    fn goal_in_words(&self) -> &'static str {
        if self.maze().hold_goal() { "goal, to be held" } else { "goal" }
    }
}

/// The walker's story, and lines for the terminal or one that says why there are none.
pub async fn in_terminal(
    client: &Client,
    request: SolveRequest,
    response: &SolveResponse,
    unit: Unit,
) -> (Vec<String>, String) {
    match Scene::of_trip(client, request, response, unit).await {
        Ok(scene) => {
            let picture = terminal::draw(&scene);
            (scene.story, picture)
        }
        Err(error) => {
            (Vec::new(), format!("  This maze cannot be drawn: {}\n", printable(&error.message)))
        }
    }
}
