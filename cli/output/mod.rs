//! What the commands print and draw.

mod bar_line;
mod costs;
pub mod field;
pub mod fleet;
pub mod json;
pub mod matrix;
mod out_file;
pub mod picture;
mod screen;
mod story;
pub mod table;
mod text;

pub use self::costs::Costs;
pub use self::out_file::OutFile;
pub use self::screen::Screen;
pub use self::story::story;
pub use self::text::{counted, printable, quoted};
