//! A route as people type it.

use mazeway::proto::solve_request::Input;
use mazeway::proto::{self, SolveRequest};
use mazeway::{Maze, Move, Walk};

use crate::exit::CommandError;

/// A direction, and the number of its action if that was given.
pub type TypedMove = (Move, Option<u32>);

/// Brackets and quotes part them too, so that the list of `--output json` can be pasted.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || ",;[]\"".contains(character))
        .filter(|word| !word.is_empty())
}

pub fn parse_word(word: &str) -> Result<TypedMove, String> {
    let (direction, action) = word.split_once(':').map_or((word, None), |(a, b)| (a, Some(b)));
    let action = action.map(str::parse).transpose();
    Ok((
        direction.parse().map_err(|error| format!("{error}, between spaces or commas"))?,
        action.map_err(|_| "expected an action's number after the colon, as in R:1")?,
    ))
}

pub fn parse(text: &str) -> Result<Vec<TypedMove>, CommandError> {
    let each = |(index, word)| parse_word(word).map_err(|problem| about_move(index, problem));
    words(text).enumerate().map(each).collect()
}

fn about_move(index: usize, problem: String) -> CommandError {
    CommandError::about(format_args!("move {}", index + 1), problem)
}

/// The maze of `request`, if it takes the maze to tell the actions of some of `moves`.
pub fn maze_to_consult<'a>(
    request: &'a SolveRequest,
    moves: &[TypedMove],
) -> Option<&'a proto::Maze> {
    let Some(Input::Maze(maze)) = &request.input else { return None };
    let has_choice = maze.walker.as_ref().is_some_and(|walker| walker.actions.len() > 1);
    (has_choice && moves.iter().any(|step| step.1.is_none())).then_some(maze)
}

/// The action of each move. One that was left out is the one that can make the move in `maze`, which a
/// server must have found to be within its limits.
pub fn actions(maze: Option<&proto::Maze>, moves: &[TypedMove]) -> Result<Vec<u32>, CommandError> {
    // It is for the server to say what is wrong with a move that no action makes.
    let maze = maze.and_then(|maze| Maze::try_from(maze.clone()).ok());
    let count = maze.as_ref().map_or(0, |maze| maze.action_names().len() as u32);
    let mut walk = maze.as_ref().and_then(Maze::walk);
    let each = |(index, &(direction, action)): (usize, &TypedMove)| {
        let action = match (action, &walk) {
            (None, Some(walk)) => {
                only_action(walk, direction, count).map_err(|problem| about_move(index, problem))?
            }
            _ => action.unwrap_or(0),
        };
        walk.take_if(|walk| walk.act(action, direction).is_err());
        Ok(action)
    };
    moves.iter().enumerate().map(each).collect()
}

/// Of several actions that differ only in their price, it is the cheapest.
fn only_action(walk: &Walk, direction: Move, count: u32) -> Result<u32, String> {
    let outcome = |action| {
        let mut walk = walk.clone();
        let price = walk.act(action, direction).ok()?;
        let values: Vec<u32> = walk.values().map(|(_, value)| value).collect();
        Some((price, action, (walk.cell(), values)))
    };
    let legal: Vec<_> = (0..count).filter_map(outcome).collect();
    let Some((_, action, end)) = legal.iter().min_by_key(|outcome| outcome.0) else { return Ok(0) };
    match legal.iter().find(|other| other.2 != *end) {
        None => Ok(*action),
        Some((_, other, _)) => {
            let initials = direction.initials();
            Err(format!(
                "several actions can make it; write {initials}:{action} or {initials}:{other}"
            ))
        }
    }
}
