//! The best heuristic that takes no search: a straight line, and on a prepared map ALT (A*, landmarks
//! and the triangle inequality).

use crate::solver::model::{Cell, Map, Maze, State};
use crate::solver::prepare::{LandmarkBound, Landmarks, Prepared};
use crate::solver::search::{Heuristic, StraightLine};

/// More goals share the bounds between them, which gives weaker bounds.
const MOST_BOUNDS: usize = 8;

pub(super) struct Alt<'a> {
    map: &'a Map,
    line: StraightLine,
    landmarks: Option<(&'a Landmarks, Vec<LandmarkBound>)>,
}

impl<'a> Alt<'a> {
    pub fn new(maze: &'a Maze) -> Self {
        let map = maze.map();
        let landmarks = Prepared::for_maze(maze).and_then(|prepared| {
            let landmarks = prepared.landmarks.as_ref()?;
            let goals: Vec<Cell> = prepared.goals_in_reach(maze).collect();
            let heights = |goal: &Cell| &landmarks.heights[map.index(*goal)];
            let shares = goals.chunks(goals.len().div_ceil(MOST_BOUNDS).max(1));
            Some((
                landmarks,
                shares.map(|goals| landmarks.bound_to(goals.iter().map(heights))).collect(),
            ))
        });
        Self { map, line: StraightLine::new(maze), landmarks }
    }

    /// The bound for a walker on `cell`. It is consistent.
    #[inline(always)]
    pub fn at(&mut self, cell: Cell) -> u64 {
        let line = self.line.at(cell);
        let Some((landmarks, bounds)) = &self.landmarks else { return line };
        let heights = &landmarks.heights[self.map.index(cell)];
        bounds.iter().map(|bound| bound.cost_left(heights)).min().unwrap_or(0).max(line)
    }
}

impl Heuristic for Alt<'_> {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.at(state.cell))
    }
}
