//! The public solver, which asks each question within limits of time and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{
    Detail, FleetOutcome, Matrix, Nearest, Outcome, RouteCheck, check_route, nearest, solve_field,
    solve_fleet, solve_in, solve_matrix,
};
use crate::solver::engines::Field;
use crate::solver::model::{FieldQuery, Fleet, Map, MatrixQuery, Maze, Move};
use crate::solver::prepare::prepare;
use crate::solver::search::{Meter, Overseer, Scratch, SolveError};

/// Solves mazes and checks routes, within limits of time and memory.
#[derive(Debug, Clone)]
#[must_use]
pub struct Solver {
    include_route: bool,
    fewest_turns: bool,
    time_limit: Option<Duration>,
    memory_limit: usize,
    cancelled: Option<Arc<AtomicBool>>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl Solver {
    /// A solver that finds costs only, in at most 30 seconds and 1 GiB a maze.
    pub const fn new() -> Self {
        Self {
            include_route: false,
            fewest_turns: false,
            time_limit: None,
            memory_limit: 1 << 30,
            cancelled: None,
        }
    }

    /// Whether to find a route as well as its cost. The cost alone is often much faster.
    pub fn include_route(mut self, include_route: bool) -> Self {
        self.include_route = include_route;
        self
    }

    /// Whether to find, of the cheapest routes, one with the fewest changes of direction. Stays do not
    /// count. It implies a route.
    pub fn fewest_turns(mut self, fewest_turns: bool) -> Self {
        self.fewest_turns = fewest_turns;
        self
    }

    /// How long one search may take. `Duration::MAX` lifts the limit.
    pub fn time_limit(mut self, time_limit: Duration) -> Self {
        self.time_limit = Some(time_limit);
        self
    }

    /// How many bytes one search may use, beside the maze itself.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// Ends a search with [`SolveError::Cancelled`] soon after `flag` turns true.
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancelled = Some(flag);
        self
    }

    /// Finds the least cost from the start to any goal, or proves that there is no route.
    ///
    /// Within one release, the same maze gives the same route on every run and every CPU.
    ///
    /// # Errors
    ///
    /// A search that passes a limit gives an error, never [`Outcome::NoRoute`].
    pub fn solve(&self, maze: &Maze) -> Result<Outcome, SolveError> {
        self.solve_in(maze, &mut Scratch::new())
    }

    /// Like [`Self::solve`], but reuses the memory of earlier searches, which is faster for many
    /// trips on one map.
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub fn solve_in(&self, maze: &Maze, scratch: &mut Scratch) -> Result<Outcome, SolveError> {
        solve_in(maze, self.detail(), scratch, &mut Meter::new(&mut self.watchdog()))
    }

    /// Judges `moves`, made from the start.
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`]. Only a legal route that ends on a goal needs a search.
    pub fn check_route(&self, maze: &Maze, moves: &[Move]) -> Result<RouteCheck, SolveError> {
        self.check_actions(maze, moves, &[])
    }

    /// The same for a [walker](crate::Walker) with actions. Each move is made by the action of that
    /// number in `actions`, or past their end, by the first.
    ///
    /// # Errors
    ///
    /// As for [`Self::check_route`].
    pub fn check_actions(
        &self,
        maze: &Maze,
        moves: &[Move],
        actions: &[u32],
    ) -> Result<RouteCheck, SolveError> {
        check_route(maze, (moves, actions), &mut Meter::new(&mut self.watchdog()))
    }

    /// Finds the least cost of every cell. With [`Self::include_route`], a field to the goals also
    /// has each cell's first move.
    ///
    /// ```
    /// use mazeway::{Cell, FieldDirection, Maze, Solver};
    ///
    /// let range = Maze::drawn(["S.9", "..."]).build_field(FieldDirection::FromStart)?.max_cost(3);
    /// let field = Solver::new().solve_field(&range)?;
    /// assert_eq!((field.cost(Cell::new(1, 2)), field.cost(Cell::new(0, 2))), (Some(3), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub fn solve_field(&self, query: &FieldQuery) -> Result<Field, SolveError> {
        solve_field(
            query,
            self.include_route,
            &mut Scratch::new(),
            &mut Meter::new(&mut self.watchdog()),
        )
    }

    /// Finds what a trip costs from each source to each target. On a [prepared](Self::prepare) map
    /// that takes no search of the grid.
    ///
    /// ```
    /// use mazeway::{Maze, Solver};
    ///
    /// let query = Maze::drawn([".2.#."]).build_matrix([(0, 0), (0, 2)], [(0, 2), (0, 4)])?;
    /// let matrix = Solver::new().solve_matrix(&query)?;
    /// assert_eq!(Vec::from_iter(matrix.costs()), [Some(3), None, Some(0), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`]. The limits apply to the whole matrix.
    pub fn solve_matrix(&self, query: &MatrixQuery) -> Result<Matrix, SolveError> {
        solve_matrix(query, &mut Scratch::new(), &mut Meter::new(&mut self.watchdog()))
    }

    /// For a maze with no route: among the cells on which a route could end, the one that lies
    /// nearest to a goal in a straight line; then the cheapest; then the first in row order.
    ///
    /// # Errors
    ///
    /// As for [`Self::solve`].
    pub fn nearest(&self, maze: &Maze) -> Result<Option<Nearest>, SolveError> {
        nearest(maze, self.detail(), &mut Scratch::new(), &mut Meter::new(&mut self.watchdog()))
    }

    /// Plans routes for a whole fleet, on which no two agents collide, or proves that there are none.
    ///
    /// # Errors
    ///
    /// A limit that passes before the first plan. One that passes later only ends the improvement.
    pub fn solve_fleet(&self, fleet: &Fleet) -> Result<FleetOutcome, SolveError> {
        solve_fleet(fleet, &mut Meter::new(&mut self.watchdog()))
    }

    /// The same map, with what makes its trips faster worked out once. Trips on it cost the same,
    /// but may take another of several equally cheap routes.
    ///
    /// # Errors
    ///
    /// The limit of memory applies as to one search, and so does one of time if it has been set.
    pub fn prepare(&self, map: &Map) -> Result<Map, SolveError> {
        self.preparing(|meter| prepare(map, meter))
    }

    /// Runs `task` within the limits of a preparation.
    pub(crate) fn preparing<T>(&self, task: impl FnOnce(&mut Meter) -> T) -> T {
        let time_limit = self.time_limit.unwrap_or(Duration::MAX);
        task(&mut Meter::new(&mut Watchdog { time_limit, ..self.watchdog() }))
    }

    fn detail(&self) -> Detail {
        Detail::of(self.include_route, self.fewest_turns)
    }

    fn watchdog(&self) -> Watchdog<'_> {
        Watchdog {
            solver: self,
            time_limit: self.time_limit.unwrap_or(Duration::from_secs(30)),
            began: None,
        }
    }
}

struct Watchdog<'a> {
    solver: &'a Solver,
    time_limit: Duration,
    /// Set at the first check-in, since a small maze takes less time than reading the clock.
    began: Option<Instant>,
}

impl Overseer for Watchdog<'_> {
    fn check_in(&mut self, _work: u64) -> Result<(), SolveError> {
        if self.solver.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(SolveError::Cancelled);
        }
        if self.began.get_or_insert_with(Instant::now).elapsed() >= self.time_limit {
            return Err(SolveError::OutOfTime);
        }
        Ok(())
    }

    fn grant(&mut self, bytes: usize) -> Result<(), SolveError> {
        if bytes > self.solver.memory_limit { Err(SolveError::SearchTooLarge) } else { Ok(()) }
    }
}
