//! The maps and scenarios of N. Sturtevant's Moving AI benchmarks.
//!
//! ```
//! use mazeway::{Solver, moving_ai};
//!
//! let map = moving_ai::map("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
//! let trip = moving_ai::trips("version 1\n0 a.map 3 2 0 0 2 0 4\n").next().unwrap().1?;
//! let outcome = Solver::new().solve(&map.start(trip.start).goal(trip.goal).build()?)?;
//! assert_eq!(outcome.cost(), Some(4 * 33461));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod map;
mod scenario;

pub use self::map::{LAND, WALLS, WATER, drawing, is_map, map};
pub use self::scenario::{ScenarioRow, is_scenario, trips};
