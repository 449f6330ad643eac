//! Exact cheapest routes through grids whose rules change with time.
//!
//! A walker crosses a grid, one move a tick, and pays for each cell on which a move ends. The moves
//! that it may make follow a cycle, groups of walls drift, wrap, open and shut around it, and
//! [tiles](Tile) put keys, doors and portals in its way.
//! Mazeway finds the least cost to a goal, or proves that there is no route.
//!
//! ```
//! use mazeway::{Maze, Move, MoveSet, MovingWalls, Solver, TurnOrder, Verdict};
//!
//! // A corridor of three cells, whose middle one is a door that opens every fourth tick.
//! let maze = Maze::builder(1, 3)
//!     .start((0, 0))
//!     .goal((0, 2))
//!     .move_cycle([MoveSet::STRAIGHT.with(Move::Stay)])
//!     .moving_walls(MovingWalls::new([(0, 1)]).solid([true, true, true, false]))
//!     .turn_order(TurnOrder::Simultaneous)
//!     .build()?;
//!
//! let solver = Solver::new().include_route(true);
//! let outcome = solver.solve(&maze)?;
//! assert_eq!(outcome.cost(), Some(4));
//! let moves = outcome.route().map(|route| route.moves());
//! assert_eq!(moves, Some(&[Move::Stay, Move::Stay, Move::Right, Move::Right][..]));
//!
//! let hasty = solver.check_route(&maze, &[Move::Right, Move::Right])?;
//! assert_eq!(hasty.verdict(), Verdict::Illegal);
//! assert_eq!(hasty.to_string(), "move 1, right, ends on a moving wall at row 0, column 1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Maze::drawn`] takes a drawing, and [`Puzzle`] reads drawn text and two contest puzzles. For many
//! trips on one [`Map`], [prepare](Solver::prepare) it once. [`Solver::solve_field`] answers for every
//! cell at once.
//!
//! # Features
//!
//! With `default-features = false` the crate is the solver alone, with no gRPC crate.
//!
//! | Feature | Adds |
//! |---|---|
//! | `client` | `mazeway::client`, a gRPC client whose batches survive a lost server, and `mazeway::proto` |
//! | `server` | `mazeway::server`, `mazeway::proto` and the `mazeway-server` program |
//! | `cli` (default) | Both, and the `mazeway` program |

#[cfg(all(feature = "server", target_os = "linux", target_env = "gnu"))]
#[doc(hidden)]
pub mod allocator;
#[cfg(feature = "client")]
pub mod client;
#[cfg(feature = "_proto")]
pub mod proto;
#[cfg(feature = "server")]
pub mod server;
mod solver;

pub use solver::{
    Action, Agent, Area, Body, Cell, CornerRule, CostRule, Edge, Field, FieldDirection, FieldQuery,
    Fleet, FleetOutcome, FleetPlan, Impossibility, JudgeBounds, JudgeBoundsError, Map, Matrix,
    MatrixQuery, Maze, MazeBuilder, MazeError, Move, MoveSet, MoveWeights, MovingWalls, Nearest,
    Need, NoRouteReason, Outcome, ParseMoveError, Puzzle, Route, RouteCheck, Scratch, SolveError,
    Solver, TextError, TextErrorKind, TextFormat, Tile, TurnOrder, Variable, Verdict, Violation,
    Walk, Walker, generators, judge_answer, moving_ai,
};

// The naive solver in `tests/` is shared with the engines' own tests, and names the crate.
#[cfg(test)]
extern crate self as mazeway;
