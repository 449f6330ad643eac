//! The best heuristic that takes no search: a straight line, and on a prepared map ALT (A*, landmarks
//! and the triangle inequality).

use crate::solver::model::{Cell, Map, Maze, State};
use crate::solver::prepare::{Heights, LandmarkBound, Prepared};
use crate::solver::search::{Heuristic, Meter, Octile, Result, StraightLine};

/// More goals share the bounds between them, which gives weaker bounds.
const MOST_BOUNDS: usize = 8;

pub(super) struct Alt<'a> {
    map: &'a Map,
    line: StraightLine,
    landmarks: Option<(&'a [Heights], Vec<LandmarkBound>)>,
}

impl<'a> Alt<'a> {
    pub fn new(maze: &'a Maze, meter: &mut Meter) -> Result<Self> {
        let map = maze.map();
        let landmarks = Prepared::for_maze(maze).and_then(|prepared| {
            let landmarks = prepared.landmarks.as_ref()?;
            let goals: Vec<Cell> = prepared.goals_in_reach(maze).collect();
            let heights = |goal: &Cell| &landmarks.heights[map.index(*goal)];
            let shares = goals.chunks(goals.len().div_ceil(MOST_BOUNDS).max(1));
            let bounds = shares.map(|goals| landmarks.bound_to(goals.iter().map(heights)));
            Some((&landmarks.heights[..], bounds.collect()))
        });
        Ok(Self { map, line: StraightLine::new(maze, meter)?, landmarks })
    }

    /// The bound for a walker on `cell`. It is consistent.
    #[inline(always)]
    pub fn at(&mut self, cell: Cell) -> u64 {
        let line = self.line.at(cell);
        let Some((heights, bounds)) = &self.landmarks else { return line };
        let heights = &heights[self.map.index(cell)];
        bounds.iter().map(|bound| bound.cost_left(heights)).min().unwrap_or(0).max(line)
    }
}

impl Heuristic for Alt<'_> {
    #[inline]
    fn cost_left(&mut self, state: State) -> Option<u64> {
        Some(self.at(state.cell))
    }
}

/// The same, written out for the usual trip: to one cell, on a map without portals.
pub(super) struct AltToCell<'a> {
    goal: Cell,
    octile: Octile,
    landmarks: Option<(&'a [Heights], LandmarkBound)>,
}

impl<'a> AltToCell<'a> {
    /// `prepared` is that of `map`, or of a map that it comes from.
    #[inline(always)]
    pub fn new(map: &Map, prepared: Option<&'a Prepared>, goal: Cell) -> Self {
        let landmarks = prepared.and_then(|prepared| prepared.landmarks.as_ref()).map(|all| {
            (&all.heights[..], all.bound_to(all.heights[map.index(goal)..].iter().take(1)))
        });
        Self { goal, octile: Octile::of(map), landmarks }
    }

    /// `place` is that of `cell`, row by row.
    #[inline(always)]
    pub fn at(&self, place: u32, cell: Cell) -> u64 {
        self.among(self.landmarks.as_ref().map_or(&[], |all| all.0), place, cell)
    }

    /// The same where `place` is that of `cell` among other `heights`.
    #[inline(always)]
    pub fn among(&self, heights: &[Heights], place: u32, Cell { row, column }: Cell) -> u64 {
        let line =
            self.octile.across((row.abs_diff(self.goal.row), column.abs_diff(self.goal.column)));
        let Some((_, bound)) = &self.landmarks else { return line };
        bound.cost_left(&heights[place as usize]).max(line)
    }
}
