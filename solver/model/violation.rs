//! The ways in which a move can be illegal.

use super::{Cell, Move, MoveSet};

/// The rule that a move breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// The move cycle allows only these moves at that tick.
    #[error("is not among that tick's moves: {0}")]
    NotInCycle(MoveSet),
    /// The move leaves the grid.
    #[error("leaves the grid")]
    LeavesGrid,
    /// The move ends on this fixed wall.
    #[error("ends on a fixed wall at {0}")]
    FixedWall(Cell),
    /// The move brushes past this fixed wall, which the corner rule forbids.
    #[error("cuts the corner of a fixed wall at {0}")]
    CutsCorner(Cell),
    /// A moving wall covers this cell once the move is over.
    #[error("ends on a moving wall at {0}")]
    MovingWall(Cell),
    /// The walker moves first, and a moving wall has not yet left this cell.
    #[error("ends on a moving wall at {0}, which moves only after the walker")]
    WallNotYetGone(Cell),
    /// The move passes through a moving wall that comes the other way from this cell.
    #[error("passes through a moving wall that comes from {0}")]
    Swap(Cell),
    /// The route had already ended, on this goal.
    #[error("comes after the route ended on the goal at {0}")]
    AfterGoal(Cell),
    /// The move passes between these two fixed walls, which the corner rule forbids.
    #[error("squeezes between the fixed walls at {0} and {1}")]
    Squeezes(Cell, Cell),
    /// The move is made from this cell, which has only these exits.
    #[error("is not among the exits of the cell at {0}: {1}")]
    NoExit(Cell, MoveSet),
    /// The move ends on this door, without all of its keys.
    #[error("ends on a locked door at {0}")]
    Locked(Cell),
    /// The move enters the first cell, a portal, and a moving wall covers the second, its far end.
    #[error("enters the portal at {0}, whose far end is under a moving wall at {1}")]
    FarEndCovered(Cell, Cell),
    /// The move enters the first cell, a portal, without all the keys of the second, its far end.
    #[error("enters the portal at {0}, whose far end is a locked door at {1}")]
    FarEndLocked(Cell, Cell),
    /// The move enters the first cell, a portal, and the second, its far end, is a fixed wall.
    #[error("enters the portal at {0}, whose far end is a fixed wall at {1}")]
    FarEndIsWall(Cell, Cell),
    /// The walker has no action of that number.
    #[error("is made by no action that the walker has")]
    NoSuchAction,
    /// The action has only these directions.
    #[error("is not among its action's moves: {0}")]
    NotInAction(MoveSet),
    /// The action allows no such turn from this heading.
    #[error("is at an angle that its action does not allow, from the heading {0}")]
    Turn(Move),
    /// The action's need of this variable is not met. Variables count in the order of their names, and
    /// `blocked` is 16.
    #[error("does not meet its action's need of a variable")]
    ActionNeeds(u8),
    /// The move would take this variable out of its range.
    #[error("goes past the range of a variable")]
    OutOfRange(u8),
    /// The walker would cover this cell, whose need of this variable is not met.
    #[error("covers the cell at {0}, and does not meet its need of a variable")]
    CellNeeds(Cell, u8),
    /// The action may not leave a cell of the kind that this one has.
    #[error("leaves the cell at {0}, which is not of its action's on_kinds")]
    LeavesWrongKind(Cell),
    /// The action may not land on a cell of the kind that this one has.
    #[error("lands on the cell at {0}, which is not of its action's onto_kinds")]
    LandsOnWrongKind(Cell),
    /// The walker's body would cover this fixed wall.
    #[error("puts the walker's body on a fixed wall at {0}")]
    BodyOnWall(Cell),
}
