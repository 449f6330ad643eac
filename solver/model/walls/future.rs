//! What a group does in the long run, worked out without following it tick by tick.

use super::{Edge, NEVER, WallGroup};
use crate::solver::model::timeline::{Lull, Timeline, gcd, lcm};
use crate::solver::model::{Area, Cell, Move};

impl WallGroup {
    /// When the group begins to repeat, and how often.
    #[inline(always)]
    pub fn timeline(&self) -> Timeline {
        match self.end {
            NEVER => {
                Timeline { settles: self.life.start + self.age_at_rest(), period: self.period() }
            }
            end => Timeline { settles: end, period: Some(1) },
        }
    }

    pub fn lull_at(&self, tick: u64) -> Lull {
        let (rests, end) = (self.life.start + self.age_at_rest(), self.end);
        match tick {
            _ if tick >= end => Lull { end: NEVER, period: Some(1) },
            _ if tick < self.life.start => Lull { end: self.life.start, period: Some(1) },
            _ if tick < rests => Lull { end: rests.min(end), period: None },
            _ => Lull { end, period: self.period() },
        }
    }

    /// How often it repeats once it is at rest.
    fn period(&self) -> Option<u64> {
        lcm(self.ticks_to_return()?, self.solid.len().max(1) as u64)
    }

    /// The one move by which, at every tick, all that it covers shifts on until it leaves `grid`.
    #[inline]
    pub fn steady_drift(&self, grid: Area) -> Option<Move> {
        let [only] = self.drift[..] else { return None };
        let is_steady = self.solid.is_empty()
            && self.life == (0..NEVER)
            && self.edge == Edge::Open
            && self.area == grid;
        is_steady.then_some(only.step)
    }

    /// Whether it covers the same cells at every tick from `tick` on.
    pub fn is_fixed_from(&self, tick: u64) -> bool {
        self.solid.is_empty()
            && self.life.start <= tick
            && self.life.end == NEVER
            && self.stands_still
    }

    /// Whether a cell that it covers at `tick` or later stays covered for ever.
    pub fn only_closes_from(&self, tick: u64) -> bool {
        self.life.end <= tick || self.is_fixed_from(NEVER)
    }

    pub(super) fn work_out_end(&self) -> u64 {
        if self.edge == Edge::Wrap || self.drifts_once {
            return self.life.end;
        }
        let gone_along = |axis: usize, size: u32| {
            let lap = Some(self.lap[axis]).filter(|&lap| lap != 0)?;
            // Within a round the group may first move against its overall direction.
            let backswing = self
                .drift
                .iter()
                .map(|entry| -i64::from(entry.before[axis]) * lap.signum())
                .max()?;
            let distance = u64::from(size) + backswing as u64;
            Some(self.life.start + distance.div_ceil(lap.unsigned_abs()) * self.drift.len() as u64)
        };
        let gone =
            gone_along(0, self.area.rows).into_iter().chain(gone_along(1, self.area.columns));
        gone.fold(self.life.end, u64::min)
    }

    /// The age from which its places repeat.
    fn age_at_rest(&self) -> u64 {
        if self.drifts_once { self.drift.len() as u64 - 1 } else { 0 }
    }

    /// How often its places repeat. `None` if it drifts away, and on overflow.
    fn ticks_to_return(&self) -> Option<u64> {
        if self.drifts_once {
            return Some(1);
        }
        if self.edge == Edge::Open && self.lap != [0; 2] {
            return None;
        }
        let laps = |axis: usize, size: u32| {
            u64::from(size) / gcd(size.into(), self.lap[axis].unsigned_abs())
        };
        lcm(laps(0, self.area.rows), laps(1, self.area.columns))?
            .checked_mul(self.drift.len() as u64)
    }

    /// The tick after the last at which it covers `cell`: 0 if it never does, and [`NEVER`] if it
    /// always comes back. The work is that of one round of its places, whatever its lifetime.
    pub fn leaves_for_good<E>(
        &self,
        cell: Cell,
        spend: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<u64, E> {
        if !self.area.contains(cell) {
            return Ok(0);
        }
        let (end, rest) = (self.end, self.age_at_rest());
        let (ages, round) = (end - self.life.start, self.ticks_to_return());
        let mut last = None;
        for age in 0..round.map_or(ages, |round| ages.min(rest.saturating_add(round))) {
            spend(1)?;
            if !self.placed(age).covers(cell) {
                continue;
            }
            // The group is here again every `round` ticks, and among so many visits it has been
            // at every entry of `solid` that it can be at.
            let round = round.filter(|_| age >= rest).unwrap_or(NEVER);
            let visits = (0..=(ages - 1 - age) / round).rev().take(self.solid.len().max(1));
            spend(self.solid.len() / 4)?;
            let latest = visits.map(|visit| age + visit * round).find(|&age| self.is_solid(age));
            if latest.is_some() && end == NEVER && age >= rest {
                return Ok(NEVER);
            }
            last = last.max(latest);
        }
        Ok(last.map_or(0, |age| self.life.start + age + 1))
    }
}
