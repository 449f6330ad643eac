//! The searches that solve a maze. `choice.rs` says which of them gets which maze.
//!
//! `general.rs` takes its moves from the model and solves every maze. Each of the others is faster
//! on some, and begins with the argument for why it is exact there.

mod alt;
mod bitset;
mod choice;
mod decision;
mod fewest_turns;
mod field;
mod fleet;
mod general;
mod grid_a_star;
mod heap_cell;
mod hierarchy;
mod jump_points;
mod key_graph;
mod matrix;
mod replay;
mod sweep;
#[cfg(test)]
mod tests;
mod timed;
mod walker;

pub(super) use self::choice::search;
pub(super) use self::decision::Found;
pub(super) use self::fewest_turns::straightest;
pub use self::field::Field;
pub(super) use self::field::field;
pub use self::fleet::Impossibility;
pub(super) use self::fleet::{FoundPlan, NoPlan, plan_fleet};
pub(super) use self::matrix::matrix;
pub(super) use self::replay::{Replay, confirm, replay};
pub(super) use self::walker::body;
