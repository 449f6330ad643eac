//! Walkers with a heading, variables, actions and a body.

mod act;
mod cell_rules;
mod compile;
mod description;

pub(crate) use self::act::Motion;
pub(crate) use self::compile::{Mode, WalkerRules, quoted};
pub use self::description::{Action, Body, Need, Variable, Walker};
pub(crate) use self::description::{Effects, TileRules, WalkerDraft};
