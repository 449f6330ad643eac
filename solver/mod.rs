//! The model, its text formats and the searches. No async, no protobuf, no I/O.
//!
//! Imports run only down this list: `formats`, `queries`, `engines`, `prepare`, `search`, `model`.

mod engines;
pub(crate) mod formats;
pub(crate) mod model;
pub(crate) mod prepare;
pub(crate) mod queries;
pub(crate) mod search;

pub use engines::{Field, Impossibility};
pub use formats::{
    JudgeBounds, JudgeBoundsError, Puzzle, TextError, TextErrorKind, TextFormat, generators,
    judge_answer, moving_ai,
};
pub use model::{
    Action, Agent, Area, Body, Cell, CornerRule, CostRule, Edge, FieldDirection, FieldQuery, Fleet,
    Map, MatrixQuery, Maze, MazeBuilder, MazeError, Move, MoveSet, MoveWeights, MovingWalls, Need,
    ParseMoveError, Tile, TurnOrder, Variable, Violation, Walk, Walker,
};
pub use queries::{
    FleetOutcome, FleetPlan, Matrix, Nearest, NoRouteReason, Outcome, Route, RouteCheck, Solver,
    Verdict,
};
pub use search::{Scratch, SolveError};
