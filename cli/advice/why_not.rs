//! For a level with no route: what can be reached, how near it comes, and why not further.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use mazeway::client::{Client, ClientError};
use mazeway::proto::{self, FieldDirection, NoRouteReason, SolveRequest, SolveResponse};
use mazeway::{Body, Cell, Maze};

use super::obstacle::{self, Obstacle};
use super::relaxation::{self, Rule};
use crate::input::Level;
use crate::output::{Costs, quoted};

/// For each further search, where the user has set no time limit.
const PATIENCE: Duration = Duration::from_secs(10);
/// No relaxed solve is begun once they have together taken this many time limits.
const LIMITS_IN_ALL: u32 = 2;

pub struct WhyNot {
    /// Whole sentences. The first says what stands in the way.
    pub sentences: Vec<String>,
    /// Whether moving walls may be part of the reason.
    pub may_blame_walls: bool,
    /// The cells that the walker can stand on, unless that is not known.
    pub reach: Option<Costs>,
    pub nearest: Option<proto::Nearest>,
}

/// It never fails: what a search could not find out is left unsaid, and a sentence tells why.
pub async fn why_not(
    client: &Client,
    level: &Level,
    response: &SolveResponse,
    time_limit: Option<Duration>,
) -> WhyNot {
    let maze = &level.maze;
    if response.no_route_reason() == NoRouteReason::StartBlocked {
        return WhyNot {
            sentences: vec![blocked_start(maze)],
            may_blame_walls: false,
            reach: None,
            nearest: None,
        };
    }
    let time_limit = time_limit.unwrap_or(PATIENCE);
    let request = |lifted: &[Rule]| {
        let mut request = SolveRequest::from(relaxation::without(level, lifted));
        request.time_limit = time_limit.try_into().ok();
        request
    };

    let (rules, began, mut failure) = (relaxation::rules(level), Instant::now(), None);
    let has_route = async |lifted: &[Rule]| {
        if began.elapsed() > time_limit * LIMITS_IN_ALL {
            return None;
        }
        let answer = client.solve(request(lifted)).await;
        answer.map_err(|error| failure = Some(error)).ok().map(|answer| answer.cost.is_some())
    };
    let obstacle = match response.no_route_reason() {
        NoRouteReason::GoalBlocked => None,
        _ => Some(obstacle::find(&rules, has_route).await),
    };

    // A cell is reached even if it cannot be held.
    let field = request(&[Rule::HoldGoal, Rule::GoalConditions]).field(FieldDirection::FromStart);
    let (reach, unshaded) = match client.solve_field(field).await {
        Ok(field) => (Some(Costs::new(field)), None),
        Err(error) => (None, Some(failed("What can be reached is not known", Some(error)))),
    };
    let (mut nearest, mut unmarked) = (response.nearest.clone(), None);
    if nearest.is_none() && reach.is_some() {
        let mut request = request(&[]).with_route();
        request.or_nearest = true;
        match client.solve(request).await {
            Ok(response) => nearest = response.nearest,
            Err(error) => unmarked = Some(failed("The nearest cell is not known", Some(error))),
        }
    }

    let clauses = |rules: &[Rule]| {
        let clauses: Vec<_> =
            rules.iter().map(|rule| clause(rule, level, reach.as_ref())).collect();
        clauses.join("; ")
    };
    let may_blame_walls = obstacle.as_ref().is_some_and(Obstacle::may_be_moving_walls);
    let cause = match obstacle {
        None => match maze.goals() {
            [goal] => format!("The goal, at {goal}, is a fixed wall."),
            _ => "Every goal is a fixed wall.".to_owned(),
        },
        Some(Obstacle::FixedWalls) => {
            let portals = if rules.contains(&Rule::Portals) { ", portals or not" } else { "" };
            let goal = if maze.goals().len() == 1 { "the goal" } else { "every goal" };
            format!("Fixed walls cut the start off from {goal}{portals}.")
        }
        Some(Obstacle::AnyOf(rules) | Obstacle::AllOf(rules)) if rules.len() == 1 => {
            let clause = clauses(&rules);
            format!("{}{}.", clause[..1].to_uppercase(), &clause[1..])
        }
        Some(Obstacle::AnyOf(rules)) => {
            format!("Mending any one of these would open a route: {}.", clauses(&rules))
        }
        Some(Obstacle::AllOf(rules)) => {
            format!("These stand in the way together: {}.", clauses(&rules))
        }
        Some(Obstacle::AtMost(rules)) => format!(
            "Some or all of these stand in the way, and the search for which passed a limit: {}.",
            clauses(&rules)
        ),
        Some(Obstacle::Unknown) => failed("What stands in the way is not known", failure),
    };
    WhyNot {
        sentences: [cause].into_iter().chain(unshaded).chain(unmarked).collect(),
        may_blame_walls,
        reach,
        nearest,
    }
}

fn failed(what: &str, error: Option<ClientError>) -> String {
    format!("{what}: {}.", error.map_or("time ran out".to_owned(), |error| error.to_string()))
}

fn blocked_start(maze: &Maze) -> String {
    let start = maze.start();
    match maze.cost(start) {
        None => format!("The start, at {start}, is a fixed wall."),
        Some(_) if maze.body() != Body::default() => {
            format!("The walker's body has no room on the start, at {start}.")
        }
        Some(_) => {
            format!("A moving wall covers the start, at {start}, at tick {}.", maze.start_tick())
        }
    }
}

/// What `rule` does to the walker. It begins with a small ASCII letter.
fn clause(rule: &Rule, level: &Level, reach: Option<&Costs>) -> String {
    let clause = match rule {
        Rule::Key(name) => {
            return format!(
                "a door needs the key {}{}",
                quoted(name),
                key_fate(name, level, reach)
            );
        }
        Rule::Variable(name) => {
            return format!(
                "the variable {} runs out, overflows or is never what is needed",
                quoted(name)
            );
        }
        Rule::Body => "the walker's body is too wide for the way, or for the goal",
        Rule::Actions => match missing_kind(level) {
            Some(kind) => {
                return format!("an action names the kind {}, which no cell has", quoted(kind));
            }
            None => "the walker's actions do not make the moves that are needed",
        },
        Rule::GoalConditions => {
            "no route ends with the headings, keys or values that the goal needs"
        }
        Rule::OneWayCells => "one-way cells bar the way",
        Rule::MoveCycle => "the move cycle does not allow the moves that are needed",
        Rule::StillWalls => "a wall group that stands still bars the way",
        Rule::HoldGoal => "a goal cannot be held, since a moving wall covers it after any arrival",
        Rule::MovingWalls => "the timing of the moving walls leaves no way through",
        Rule::Portals => "a portal carries the walker off its way",
    };
    clause.to_owned()
}

/// Most likely a misspelling.
fn missing_kind(level: &Level) -> Option<&str> {
    let kinds: BTreeSet<&str> = level.cells().map(|cell| level.maze.map().kind(cell)).collect();
    let actions = level.message.walker.iter().flat_map(|walker| &walker.actions);
    let named = actions.flat_map(|action| action.on_kinds.iter().chain(&action.onto_kinds));
    named.map(String::as_str).find(|name| !kinds.contains(name))
}

fn key_fate(name: &str, level: &Level, reach: Option<&Costs>) -> &'static str {
    let gives = |&cell: &Cell| level.maze.map().gives_keys(cell).any(|key| key == name);
    let mut givers = level.cells().filter(gives).peekable();
    match reach {
        _ if givers.peek().is_none() => ", which nothing gives",
        None => "",
        Some(reach) if givers.any(|cell| reach.at(cell).is_some()) => {
            ", which can be fetched, but not with a way on to a goal"
        }
        Some(_) => ", which cannot be reached",
    }
}
