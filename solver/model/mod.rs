//! What a maze is, and the rules that a walker obeys in it.

mod bitmap;
mod builder;
mod grid;
mod maze;
mod moves;
mod rules;
mod timeline;
mod walls;

pub(crate) use bitmap::{Bitmap, STRIP, bit_range};
pub use builder::{MazeBuilder, MazeError};
pub use grid::{Area, Cell};
pub use maze::Maze;
pub use moves::{Move, MoveSet, ParseMoveError};
pub use rules::{CornerRule, TurnOrder, Violation};
pub(crate) use timeline::Timeline;
pub use walls::{Edge, MovingWalls};
pub(crate) use walls::{Placement, WallGroup};
