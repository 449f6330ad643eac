//! The best way on from moves that are legal but incomplete.

use mazeway::Move;
use mazeway::client::{Client, ClientError};
use mazeway::proto::{self, Reason, SolveRequest};

use crate::input::Level;
use crate::unit::Unit;

pub enum Hint {
    /// `action` is its number, where the walker has actions of its own.
    Next {
        step: Move,
        action: Option<u32>,
        cost_left: u64,
    },
    Lost,
}

/// Solves the trip that is left after `moves`, which the server has found incomplete.
pub async fn hint(
    client: &Client,
    request: SolveRequest,
    moves: &[Move],
    actions: &[u32],
) -> Result<Hint, ClientError> {
    let time_limit = request.time_limit;
    let Level { maze, mut message } = Level::of(request).map_err(ClientError::Failed)?;
    let rest = maze.walk().and_then(|walk| walk.along(moves, actions).nth(moves.len())?.rest());
    let rest = rest.ok_or_else(|| {
        let problem = format!("no hint can be given after tick {}", u32::MAX);
        ClientError::Failed(proto::Error::new(Reason::BadMaze, problem))
    })?;
    message.start = Some(rest.start().into());
    message.start_tick = rest.start_tick();
    message.keys_held = rest.keys_held().map(str::to_owned).collect();
    if message.walker.is_some() || !message.goal_headings.is_empty() {
        let proto::Maze { walker, start_heading, .. } = (&rest).into();
        (message.walker, message.start_heading) = (walker, start_heading);
    }

    let mut request = SolveRequest::from(message).with_route();
    request.time_limit = time_limit;
    let response = client.solve(request).await?;
    let route = response.route.unwrap_or_default();
    let action = route.actions.first().copied();
    let moves = route.to_moves().map_err(ClientError::Failed)?;
    let next = moves.first().zip(response.cost);
    Ok(next.map_or(Hint::Lost, |(&step, cost_left)| Hint::Next { step, action, cost_left }))
}

impl Hint {
    pub fn in_words(&self, unit: Unit) -> String {
        match *self {
            Self::Next { step, action, cost_left } => {
                let by = action.map_or(String::new(), |action| format!(" by action {action}"));
                let (cost_left, suffix) = (unit.show(cost_left), unit.suffix);
                format!(
                    "the next best move is {step}{by}, and the cost left is {cost_left}{suffix}"
                )
            }
            Self::Lost => "the level can no longer be won".to_owned(),
        }
    }
}
