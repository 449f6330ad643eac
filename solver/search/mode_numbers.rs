//! Numbers for the modes of a walker, given out as a search meets them.

use super::meter::{Meter, Result, SolveError};
use crate::solver::model::{Mode, Move, Numbered, WalkerRules};

/// The numbers stay below this.
const LIMIT: u32 = 1 << 28;

pub(crate) struct ModeNumbers {
    modes: Numbered<Mode>,
    /// Modes that differ only in a heading that nothing reads are one.
    keeps_heading: bool,
}

impl ModeNumbers {
    /// The walker's first mode gets 0.
    pub fn new(walker: &WalkerRules, meter: &mut Meter) -> Result<Self> {
        let (modes, keeps_heading) = (Numbered::new(Vec::new()), walker.reads_heading());
        let mut numbers = Self { modes, keeps_heading };
        numbers.number(walker.first_mode(), meter).map(|_| numbers)
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<Mode> {
        self.modes.values.get(number as usize).copied()
    }

    pub fn number(&mut self, mode: Mode, meter: &mut Meter) -> Result<u32> {
        let mode = if self.keeps_heading { mode } else { Mode { heading: Move::Stay, ..mode } };
        let number = meter.number(&mut self.modes, mode)?;
        if number < LIMIT { Ok(number) } else { Err(SolveError::SearchTooLarge) }
    }
}
