//! Leaps over a long wait for a wall that happens once.
//!
//! Between two such events the rules repeat. If the frontier repeats too, as Brent's cycle detection
//! finds, then so does all that follows until the next event, and whole rounds can be skipped.

use crate::solver::model::{Lull, Maze, NEVER};
use crate::solver::search::{Meter, Result};

#[derive(Default)]
pub(super) struct Leaper {
    lull: Option<Lull>,
    /// An earlier frontier of this lull, its tick, and how long it may be kept.
    mark: Vec<u64>,
    marked_at: u64,
    patience: u64,
    next_look: u64,
}

/// Ticks between two looks at the frontier, at the least, so that looking costs little.
const LEAST_STRIDE: u64 = 32;

impl Leaper {
    /// How many ticks later the frontier is sure to be `words` again, with no goal reached between.
    #[inline]
    pub fn ticks_to_skip(
        &mut self,
        maze: &Maze,
        tick: u64,
        words: &[u64],
        meter: &mut Meter,
    ) -> Result<u64> {
        if tick < self.next_look {
            return Ok(0);
        }
        meter.spend(maze.wall_groups().len() + words.len() / 8)?;
        let known = self.lull.filter(|lull| tick < lull.end);
        let lull = *self.lull.insert(known.unwrap_or_else(|| Lull::at(maze, tick)));
        // After the last event, sifting ends the search instead.
        let Some(period) = lull.period.filter(|_| lull.end != NEVER) else {
            self.next_look = lull.end.max(tick + LEAST_STRIDE);
            return Ok(0);
        };
        if known.is_some() && self.mark == words {
            let round = tick - self.marked_at;
            self.next_look = lull.end;
            return Ok((lull.end - 1 - tick) / round * round);
        }
        let stride = LEAST_STRIDE.next_multiple_of(period);
        if known.is_none() || tick - self.marked_at >= self.patience {
            self.patience = if known.is_none() { stride } else { 2 * self.patience };
            self.mark.clear();
            meter.make_room(&mut self.mark, words.len())?;
            self.mark.extend_from_slice(words);
            self.marked_at = tick;
        }
        self.next_look = tick.saturating_add(stride).min(lull.end.max(tick + LEAST_STRIDE));
        Ok(0)
    }
}
