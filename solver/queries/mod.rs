//! What can be asked of a maze, a file for each, and the [`Solver`] that asks within limits.

mod check;
mod field;
mod fleet;
mod matrix;
mod nearest;
mod outcome;
mod route;
mod solver;

pub(crate) use self::check::check_route;
pub use self::check::{RouteCheck, Verdict};
pub(crate) use self::field::solve_field;
pub(crate) use self::fleet::solve_fleet;
pub use self::fleet::{FleetOutcome, FleetPlan};
pub use self::matrix::Matrix;
pub(crate) use self::matrix::solve_matrix;
pub use self::nearest::Nearest;
pub(crate) use self::nearest::nearest;
pub use self::outcome::{NoRouteReason, Outcome, Route};
pub(crate) use self::route::{Detail, solve_in};
pub use self::solver::Solver;
