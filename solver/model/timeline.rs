//! When a maze's rules begin to repeat, which is what lets a search end.

use super::Maze;

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `None` on overflow.
pub(super) fn lcm(a: u64, b: u64) -> Option<u64> {
    (a / gcd(a, b)).checked_mul(b)
}

/// From tick `settles` on, the rules repeat every `period` ticks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Timeline {
    pub settles: u64,
    /// `None` where it does not fit 64 bits; ticks are then never folded.
    pub period: Option<u64>,
}

impl Timeline {
    #[inline]
    pub fn of(maze: &Maze) -> Self {
        let (mut settles, mut period) =
            (u64::from(maze.start_tick()), Some(maze.move_cycle().len() as u64));
        for group in maze.wall_groups() {
            let own = group.timeline();
            settles = settles.max(own.settles);
            if own.period != Some(1) {
                period = period.zip(own.period).and_then(|(a, b)| lcm(a, b));
            }
        }
        Self { settles, period }
    }

    /// The earliest tick whose rules, then and ever after, are those of the tick after `tick`.
    #[inline]
    pub fn after(self, tick: u64) -> u64 {
        let next = tick + 1;
        match (next.checked_sub(self.settles), self.period) {
            (Some(elapsed), Some(period)) if elapsed == period => self.settles,
            _ => next,
        }
    }

    /// How many different ticks there are from `start` on.
    pub fn ticks_from(self, start: u32) -> u64 {
        self.period
            .map_or(u64::MAX, |period| period.saturating_add(self.settles - u64::from(start)))
    }

    /// The ticks from which [`Self::after`] leads to `tick`.
    pub fn before(self, tick: u64) -> impl Iterator<Item = u64> {
        let period = self.period.filter(|_| tick == self.settles);
        let last_of_period = period.and_then(|period| tick.checked_add(period - 1));
        // No search gets near 2⁶² ticks, and walls cannot be placed far beyond.
        tick.checked_sub(1).into_iter().chain(last_of_period.filter(|&tick| tick < 1 << 62))
    }
}

/// A stretch of ticks in which no group begins, ends or comes to rest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lull {
    /// The first tick after it.
    pub end: u64,
    /// How often the rules repeat within it, if they do.
    pub period: Option<u64>,
}

impl Lull {
    /// The one that goes on from `tick`.
    pub fn at(maze: &Maze, tick: u64) -> Self {
        let open = Self { end: u64::MAX, period: Some(maze.move_cycle().len() as u64) };
        maze.wall_groups().iter().map(|group| group.lull_at(tick)).fold(open, |all, own| Self {
            end: all.end.min(own.end),
            period: all.period.zip(own.period).and_then(|(a, b)| lcm(a, b)),
        })
    }
}
