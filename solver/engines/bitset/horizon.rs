//! A guess at the tick by which a goal is reached, and the cells that can still meet it.

use std::ops::Range;

use crate::solver::model::{Area, Maze, MoveSet, STRIP};

/// The ticks that the first guess allows beyond a straight line. Each next allows four times more.
const FIRST_SLACK: u32 = 12;

#[derive(Clone, Copy)]
pub struct Horizon {
    pub tick: u64,
    distance: u32,
    slack: u32,
    /// The smallest rectangle around the goals.
    goals: Area,
}

impl Horizon {
    /// `slack` ticks later than a straight line, with diagonal moves, would arrive.
    pub fn new(maze: &Maze, slack: u32) -> Option<Self> {
        let (start, goals) = (maze.start(), Area::around(maze.goals())?);
        let (down, across) = goals.gap_to(start);
        let distance = down.max(across);
        let tick = u64::from(maze.start_tick()) + u64::from(distance) + u64::from(slack);
        Some(Self { tick, distance, slack, goals })
    }

    /// Guesses that are cheap beside the full search, the earliest first.
    pub fn worth_trying(maze: &Maze) -> impl Iterator<Item = Self> {
        // Without diagonal moves, the straight line is too weak a bound to help.
        let has_diagonals = !maze.map().all_moves().intersection(MoveSet::DIAGONAL).is_empty();
        std::iter::successors(has_diagonals.then_some(FIRST_SLACK), |slack| slack.checked_mul(4))
            .map_while(|slack| Self::new(maze, slack))
            .take_while(|horizon| horizon.slack <= horizon.distance.min(maze.rows()) / 4)
    }

    /// About how many words a frontier has.
    pub fn words(self) -> usize {
        self.slack as usize * (2 + self.slack as usize / STRIP)
    }

    /// Those `rows` of `strip` from which, at `tick`, a goal may still be reached in time.
    #[inline(always)]
    pub fn clip(self, tick: u64, strip: usize, rows: Range<usize>) -> Range<usize> {
        let Some(moves) = self.tick.checked_sub(tick) else { return 0..0 };
        let near = |first: u32, size: u32| {
            (first as usize).saturating_sub(moves as usize)
                ..(first + size) as usize + moves as usize
        };
        let (near_rows, near_columns) =
            (near(self.goals.top, self.goals.rows), near(self.goals.left, self.goals.columns));
        let (top, bottom) = (rows.start.max(near_rows.start), rows.end.min(near_rows.end));
        let is_near = strip * STRIP < near_columns.end && near_columns.start < (strip + 1) * STRIP;
        if is_near && top < bottom { top..bottom } else { 0..0 }
    }
}
