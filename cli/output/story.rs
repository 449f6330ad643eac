//! What a walker does on its route, and what it carries on the way.

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, SolveRequest, SolveResponse};
use mazeway::{Maze, Move, Walk};

use super::text::shortened;

const LONGEST_NAME: usize = 40;

/// The lines of [`story_in`], for the answer to `request`.
pub fn story(request: SolveRequest, response: &SolveResponse) -> Vec<String> {
    match (request.input, &response.route) {
        (Some(Input::Maze(maze)), Some(route)) if maze.walker.is_some() => {
            maze.try_into().map_or_else(|_| Vec::new(), |maze| story_in(&maze, route))
        }
        _ => Vec::new(),
    }
}

/// A line for each run of like moves, such as `3-5: drive right, to row 0, column 5; fuel 2`.
/// None for a walker that has neither actions nor variables.
pub fn story_in(maze: &Maze, route: &proto::Route) -> Vec<String> {
    let names: Vec<&str> = maze.action_names().collect();
    let has_a_story = |walk: &Walk| !names.is_empty() || walk.values().next().is_some();
    let Some(mut before) = maze.walk().filter(has_a_story) else { return Vec::new() };
    let moves = route.to_moves().unwrap_or_default();
    let mut walks = before.clone().along(&moves, &route.actions).skip(1);
    let actions = route.actions.iter().copied().chain(std::iter::repeat(0));
    let steps: Vec<(u32, Move)> = actions.zip(moves.iter().copied()).collect();

    let (mut lines, mut made) = (Vec::new(), 0);
    for run in steps.chunk_by(PartialEq::eq) {
        let (action, direction) = run[0];
        let Some(walk) = walks.nth(run.len() - 1) else { break };
        let mut line = (made + 1).to_string();
        made += run.len();
        if run.len() > 1 {
            line += &format!("-{made}");
        }
        let name = match names.get(action as usize) {
            None => "go".to_owned(),
            Some(&"") => format!("action {action}"),
            Some(name) => shortened(name, LONGEST_NAME),
        };
        line += &format!(": {name} {direction}, to {}", walk.cell());
        for ((name, value), _) in walk.values().zip(before.values()).filter(|(now, was)| now != was)
        {
            line += &format!("; {} {value}", shortened(name, LONGEST_NAME));
        }
        lines.push(line);
        before = walk;
    }
    lines
}
