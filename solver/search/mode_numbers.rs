//! Numbers for the modes of a walker, given out as a search meets them.

use foldhash::HashMap;

use super::meter::{Meter, Result, SolveError};
use crate::solver::model::{Mode, Move, WalkerRules};

pub(crate) struct ModeNumbers {
    modes: Vec<Mode>,
    numbers: HashMap<Mode, u32>,
    /// Modes that differ only in a heading that nothing reads are one.
    keeps_heading: bool,
}

impl ModeNumbers {
    /// The numbers stay below this.
    pub const LIMIT: u32 = 1 << 28;

    pub fn new(walker: &WalkerRules) -> Self {
        Self {
            modes: Vec::new(),
            numbers: HashMap::default(),
            keeps_heading: walker.reads_heading(),
        }
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<Mode> {
        self.modes.get(number as usize).copied()
    }

    /// The first mode gets 0.
    pub fn number(&mut self, mode: Mode, meter: &mut Meter) -> Result<u32> {
        let mode = if self.keeps_heading { mode } else { Mode { heading: Move::Stay, ..mode } };
        if let Some(&number) = self.numbers.get(&mode) {
            return Ok(number);
        }
        let number = Some(self.modes.len() as u32)
            .filter(|&number| number < Self::LIMIT)
            .ok_or(SolveError::SearchTooLarge)?;
        // The table keeps spare buckets, and its old ones too while it grows.
        meter.reserve(4 * size_of::<(Mode, u32)>())?;
        meter.make_room(&mut self.modes, 1)?;
        self.modes.push(mode);
        self.numbers.insert(mode, number);
        Ok(number)
    }
}
