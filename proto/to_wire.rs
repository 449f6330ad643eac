//! From the model to messages.

use super::{self as wire, check_route_request, solve_request};
use crate::solver::{Area, Cell, Maze, Move, Nearest, Route, RouteCheck, Verdict};

impl From<Move> for wire::Move {
    fn from(step: Move) -> Self {
        match step {
            Move::Stay => Self::Stay,
            Move::Up => Self::Up,
            Move::Down => Self::Down,
            Move::Left => Self::Left,
            Move::Right => Self::Right,
            Move::UpLeft => Self::UpLeft,
            Move::UpRight => Self::UpRight,
            Move::DownLeft => Self::DownLeft,
            Move::DownRight => Self::DownRight,
        }
    }
}

pub(super) fn numbers(moves: impl IntoIterator<Item = Move>) -> Vec<i32> {
    moves.into_iter().map(|step| wire::Move::from(step).into()).collect()
}

impl From<Cell> for wire::Cell {
    fn from(cell: Cell) -> Self {
        Self { row: Some(cell.row), column: Some(cell.column) }
    }
}

impl From<Area> for wire::Area {
    fn from(Area { top, left, rows, columns }: Area) -> Self {
        Self { top, left, rows, columns }
    }
}

impl From<&Nearest> for wire::Nearest {
    fn from(nearest: &Nearest) -> Self {
        Self {
            cell: Some(nearest.cell().into()),
            cost: nearest.cost(),
            route: nearest.route().map(Into::into),
        }
    }
}

impl From<&Route> for wire::Route {
    fn from(route: &Route) -> Self {
        let mut cells = Vec::with_capacity(route.moves().len() + 1);
        cells.extend(route.cells().map(wire::Cell::from));
        Self {
            moves: numbers(route.moves().iter().copied()),
            cells,
            actions: route.actions().to_vec(),
        }
    }
}

/// `format` is the one that the maze came in, if it came as text.
#[cfg(feature = "server")]
#[inline(always)]
pub(crate) fn solve_response(
    outcome: &crate::Outcome,
    format: Option<crate::TextFormat>,
) -> wire::SolveResponse {
    use crate::{NoRouteReason, Outcome};

    let reason = match outcome {
        Outcome::Solved { .. } => wire::NoRouteReason::Unspecified,
        Outcome::NoRoute(NoRouteReason::StartBlocked) => wire::NoRouteReason::StartBlocked,
        Outcome::NoRoute(NoRouteReason::GoalBlocked) => wire::NoRouteReason::GoalBlocked,
        Outcome::NoRoute(NoRouteReason::Unreachable) => wire::NoRouteReason::Unreachable,
    };
    wire::SolveResponse {
        outcome: outcome.cost().map_or(wire::Outcome::NoRoute, |_| wire::Outcome::Solved).into(),
        cost: outcome.cost(),
        route: outcome.route().map(Into::into),
        no_route_reason: reason.into(),
        judge_answer: crate::solver::formats::judge_answer(format, outcome.cost()),
        ..Default::default()
    }
}

impl From<&RouteCheck> for wire::CheckRouteResponse {
    fn from(check: &RouteCheck) -> Self {
        let verdict = match check.verdict() {
            Verdict::Optimal => wire::Verdict::Optimal,
            Verdict::Suboptimal => wire::Verdict::Suboptimal,
            Verdict::Incomplete => wire::Verdict::Incomplete,
            Verdict::Illegal => wire::Verdict::Illegal,
        };
        Self {
            verdict: verdict.into(),
            cost: check.cost(),
            best_cost: check.best_cost(),
            failed_move: check.failed_move().map(|(index, _)| index as u32),
            explanation: check.to_string(),
            ..Self::default()
        }
    }
}

impl wire::SolveRequest {
    /// A request for the cost of a maze in one of the text formats.
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { input: Some(solve_request::Input::Text(text.into())), ..Self::default() }
    }

    /// A request for the cost of `maze`.
    pub fn from_maze(maze: &Maze) -> Self {
        Self { input: Some(solve_request::Input::Maze(maze.into())), ..Self::default() }
    }

    /// Sets the id that a batch returns with the answer.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Asks for a route as well as its cost.
    #[must_use]
    pub fn with_route(self) -> Self {
        Self { include_route: true, ..self }
    }

    /// A request to judge `moves` in this request's maze, within its time limit.
    pub fn checking(self, moves: impl IntoIterator<Item = Move>) -> wire::CheckRouteRequest {
        let input = self.input.map(|input| match input {
            solve_request::Input::Maze(maze) => check_route_request::Input::Maze(maze),
            solve_request::Input::Text(text) => check_route_request::Input::Text(text),
        });
        wire::CheckRouteRequest {
            input,
            moves: numbers(moves),
            actions: Vec::new(),
            time_limit: self.time_limit,
            keep_map: self.keep_map,
        }
    }
}
