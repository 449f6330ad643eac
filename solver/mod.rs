//! The model, its text formats and the searches. No async, no protobuf, no I/O.

mod engines;
mod field;
pub(crate) mod formats;
mod limited;
pub(crate) mod meter;
pub(crate) mod model;
mod outcome;
pub(crate) mod prepare;
mod replay;
pub(crate) mod solve;

pub use engines::Scratch;
pub use field::{Field, Nearest};
pub use formats::{
    JudgeBounds, JudgeBoundsError, Puzzle, TextError, TextErrorKind, TextFormat, judge_answer,
    moving_ai,
};
pub use limited::Solver;
pub use meter::SolveError;
pub use model::{
    Area, Cell, CornerRule, Edge, FieldDirection, FieldQuery, Map, Maze, MazeBuilder, MazeError,
    Move, MoveSet, MoveWeights, MovingWalls, ParseMoveError, Tile, TurnOrder, Violation,
};
pub use outcome::{NoRouteReason, Outcome, Route, RouteCheck, Verdict};
