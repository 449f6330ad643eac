//! What the benchmarks share.

mod race;

use mazeway::{Maze, Solver};

pub use self::race::{Contender, race};
use mazeway::generators::{Draft, Random};

/// The first `count` mazes of seed 0 that have a route. A walled-in start would measure nothing.
pub fn solvable(count: usize, draft: impl Fn(&mut Random) -> Draft) -> (Vec<Draft>, Vec<Maze>) {
    let mut random = Random(0);
    std::iter::repeat_with(|| draft(&mut random))
        .map(|draft| (draft.maze().unwrap(), draft))
        .filter(|(maze, _)| Solver::new().solve(maze).unwrap().cost().is_some())
        .map(|(maze, draft)| (draft, maze))
        .take(count)
        .unzip()
}

/// The part of a name that was given on the command line, or else the empty string.
pub fn name_filter() -> String {
    std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default()
}
