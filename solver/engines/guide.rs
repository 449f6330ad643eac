//! The best bound that takes no search: a straight line, and the landmarks of a prepared map.

use super::bound::{Bound, StraightLine};
use crate::solver::model::State;
use crate::solver::prepare::{Aim, Landmarks, Prepared};
use crate::solver::{Cell, Map, Maze};

/// More goals share the aims between them, which gives weaker bounds.
const MOST_AIMS: usize = 8;

pub(super) struct Guide<'a> {
    map: &'a Map,
    line: StraightLine,
    landmarks: Option<(&'a Landmarks, Vec<Aim>)>,
}

impl<'a> Guide<'a> {
    pub fn new(maze: &'a Maze) -> Self {
        let map = maze.map();
        let landmarks = Prepared::for_maze(maze).and_then(|prepared| {
            let landmarks = prepared.landmarks.as_ref()?;
            let goals: Vec<Cell> = prepared.goals_in_reach(maze).collect();
            let heights = |goal: &Cell| &landmarks.heights[map.index(*goal)];
            let shares = goals.chunks(goals.len().div_ceil(MOST_AIMS).max(1));
            Some((
                landmarks,
                shares.map(|goals| landmarks.aim(goals.iter().map(heights))).collect(),
            ))
        });
        Self { map, line: StraightLine::new(maze), landmarks }
    }

    /// The bound for a walker on `cell`. It is consistent.
    #[inline(always)]
    pub fn at(&mut self, cell: Cell) -> u64 {
        let line = self.line.at(cell);
        let Some((landmarks, aims)) = &self.landmarks else { return line };
        let heights = &landmarks.heights[self.map.index(cell)];
        aims.iter().map(|aim| aim.cost_left(heights)).min().unwrap_or(0).max(line)
    }
}

impl Bound for Guide<'_> {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.at(state.cell))
    }
}
