//! The ways in which a move can be illegal.

use std::fmt;

use super::{Cell, Move, MoveSet};

/// The rule that a move breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    /// The move cycle allows only these moves at that tick.
    NotInCycle(MoveSet),
    /// The move leaves the grid.
    LeavesGrid,
    /// The move ends on this fixed wall.
    FixedWall(Cell),
    /// The move brushes past this fixed wall, which the corner rule forbids.
    CutsCorner(Cell),
    /// A moving wall covers this cell once the move is over.
    MovingWall(Cell),
    /// The walker moves first, and a moving wall has not yet left this cell.
    WallNotYetGone(Cell),
    /// The move passes through a moving wall that comes the other way from this cell.
    Swap(Cell),
    /// The route had already ended, on this goal.
    AfterGoal(Cell),
    /// The move passes between these two fixed walls, which the corner rule forbids.
    Squeezes(Cell, Cell),
    /// The move is made from this cell, which has only these exits.
    NoExit(Cell, MoveSet),
    /// The move ends on this door, without all of its keys.
    Locked(Cell),
    /// The move enters the first cell, a portal, and a moving wall covers the second, its far end.
    FarEndCovered(Cell, Cell),
    /// The move enters the first cell, a portal, without all the keys of the second, its far end.
    FarEndLocked(Cell, Cell),
    /// The move enters the first cell, a portal, and the second, its far end, is a fixed wall.
    FarEndIsWall(Cell, Cell),
    /// The walker has no action of that number.
    NoSuchAction,
    /// The action has only these directions.
    NotInAction(MoveSet),
    /// The action allows no such turn from this heading.
    Turn(Move),
    /// The action's need of this variable is not met. Variables count in the order of their names, and
    /// `blocked` is 16.
    ActionNeeds(u8),
    /// The move would take this variable out of its range.
    OutOfRange(u8),
    /// The walker would cover this cell, whose need of this variable is not met.
    CellNeeds(Cell, u8),
    /// The action may not leave a cell of the kind that this one has.
    LeavesWrongKind(Cell),
    /// The action may not land on a cell of the kind that this one has.
    LandsOnWrongKind(Cell),
    /// The walker's body would cover this fixed wall.
    BodyOnWall(Cell),
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInCycle(allowed) => write!(f, "is not among that tick's moves: {allowed}"),
            Self::NoSuchAction => f.write_str("is made by no action that the walker has"),
            Self::NotInAction(allowed) => write!(f, "is not among its action's moves: {allowed}"),
            Self::Turn(heading) => {
                write!(
                    f,
                    "is at an angle that its action does not allow, from the heading {heading}"
                )
            }
            Self::ActionNeeds(_) => f.write_str("does not meet its action's need of a variable"),
            Self::OutOfRange(_) => f.write_str("goes past the range of a variable"),
            Self::CellNeeds(cell, _) => {
                write!(f, "covers the cell at {cell}, and does not meet its need of a variable")
            }
            Self::LeavesWrongKind(cell) => {
                write!(f, "leaves the cell at {cell}, which is not of its action's on_kinds")
            }
            Self::LandsOnWrongKind(cell) => {
                write!(f, "lands on the cell at {cell}, which is not of its action's onto_kinds")
            }
            Self::BodyOnWall(cell) => write!(f, "puts the walker's body on a fixed wall at {cell}"),
            Self::LeavesGrid => f.write_str("leaves the grid"),
            Self::FixedWall(cell) => write!(f, "ends on a fixed wall at {cell}"),
            Self::CutsCorner(cell) => write!(f, "cuts the corner of a fixed wall at {cell}"),
            Self::MovingWall(cell) => write!(f, "ends on a moving wall at {cell}"),
            Self::WallNotYetGone(cell) => {
                write!(f, "ends on a moving wall at {cell}, which moves only after the walker")
            }
            Self::Swap(cell) => write!(f, "passes through a moving wall that comes from {cell}"),
            Self::AfterGoal(cell) => write!(f, "comes after the route ended on the goal at {cell}"),
            Self::Squeezes(one, other) => {
                write!(f, "squeezes between the fixed walls at {one} and {other}")
            }
            Self::NoExit(cell, exits) => {
                write!(f, "is not among the exits of the cell at {cell}: {exits}")
            }
            Self::Locked(cell) => write!(f, "ends on a locked door at {cell}"),
            Self::FarEndCovered(portal, far_end) => {
                write!(
                    f,
                    "enters the portal at {portal}, whose far end is under a moving wall at {far_end}"
                )
            }
            Self::FarEndIsWall(portal, far_end) => {
                write!(
                    f,
                    "enters the portal at {portal}, whose far end is a fixed wall at {far_end}"
                )
            }
            Self::FarEndLocked(portal, far_end) => {
                write!(
                    f,
                    "enters the portal at {portal}, whose far end is a locked door at {far_end}"
                )
            }
        }
    }
}
