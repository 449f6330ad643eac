//! What further questions to the server tell about a maze: why it has no route, and what to do next.

mod hint;
mod obstacle;
mod relaxation;
mod straighten;
mod why_not;

pub use self::hint::{Hint, hint};
pub use self::straighten::{is_cheap_to_straighten, straighten};
pub use self::why_not::{WhyNot, why_not};
