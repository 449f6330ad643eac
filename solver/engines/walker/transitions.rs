//! A walker's headings and values as numbered modes, with a table of what each can do.
//!
//! Only the modes that can be reached are numbered. Cells with the same fixture form a class.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::solver::model::{Body, Fixture, Maze, Mode, Motion, Move, WalkerRules};
use crate::solver::search::{Meter, ModeNumbers, SolveError};

/// A set of classes is one word.
pub const MOST_CLASSES: usize = u64::BITS as usize;
pub const ILLEGAL: u32 = u32::MAX;

/// An action in one direction, from one mode.
#[derive(Clone, Copy)]
pub struct Choice {
    pub motion: Motion,
    /// The classes that it may leave.
    pub leaves: u64,
    /// Where its modes after landing begin in [`Transitions::landings`].
    pub landings: u32,
    /// What it pays for each unit of cost, and on top.
    pub weight: u32,
    pub extra_cost: u32,
    pub mode: u32,
    pub action: u16,
    /// An index into [`Transitions::bodies`].
    pub body: u16,
    pub direction: Move,
}

#[derive(Clone, Default)]
pub struct ModeRules {
    /// Its part of [`Transitions::choices`], and whether a route may end in it: where the way ahead is
    /// open, and where it is blocked.
    pub choices: [std::ops::Range<u32>; 2],
    pub may_end: [bool; 2],
    pub heading: Option<Move>,
    /// The classes whose needs it meets.
    pub meets: u64,
    /// Modes that differ only in their budget share a group, and the better has the higher rank, from 1.
    pub group: u32,
    pub rank: u32,
}

#[derive(Default)]
pub struct Transitions {
    /// The first is the start's.
    pub modes: Vec<ModeRules>,
    pub choices: Vec<Choice>,
    /// For each choice and each class, the mode after landing there, or [`ILLEGAL`].
    pub landings: Vec<u32>,
    /// The walker's own comes first.
    pub bodies: Vec<Body>,
    /// Zero where the walker has no budget.
    pub groups: usize,
}

impl Transitions {
    /// `None` if there are more than `most_modes`.
    pub fn new(
        maze: &Maze,
        walker: &WalkerRules,
        classes: &[Fixture],
        most_modes: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>, SolveError> {
        let mut table = Self { bodies: vec![walker.body()], ..Self::default() };
        let (mut numbers, mut groups) =
            (ModeNumbers::new(walker), HashMap::<Mode, u32, RandomState>::default());
        let (budget, reads_blocked) = (walker.budget(), walker.reads_blocked());
        numbers.number(walker.first_mode(), meter)?;
        while let Some(mode) = numbers.get(table.modes.len() as u32) {
            if table.modes.len() == most_modes {
                return Ok(None);
            }
            let mut rules = ModeRules {
                may_end: [false, true].map(|is_blocked| walker.may_end(&mode, || is_blocked)),
                heading: Some(mode.heading).filter(|&heading| heading != Move::Stay),
                meets: class_set(classes, |class| walker.unmet_on(&mode, class).is_none()),
                ..ModeRules::default()
            };
            for is_blocked in [false, true].into_iter().take(1 + usize::from(reads_blocked)) {
                let first = table.choices.len() as u32;
                table.add_choices(
                    maze,
                    (walker, classes),
                    (&mode, is_blocked),
                    &mut numbers,
                    meter,
                )?;
                rules.choices[usize::from(is_blocked)] = first..table.choices.len() as u32;
            }
            if let Some((variable, more_is_better)) = budget {
                let (mut rest, next) = (mode, groups.len() as u32);
                let value = std::mem::take(&mut rest.values[variable]);
                rules.group = *groups.entry(rest).or_insert(next);
                rules.rank = if more_is_better { value + 1 } else { u32::MAX - value };
            }
            meter.reserve(4 * size_of::<Mode>())?;
            table.modes.push(rules);
        }
        Ok(Some(Self { groups: groups.len(), ..table }))
    }

    fn add_choices(
        &mut self,
        maze: &Maze,
        (walker, classes): (&WalkerRules, &[Fixture]),
        (mode, is_blocked): (&Mode, bool),
        numbers: &mut ModeNumbers,
        meter: &mut Meter,
    ) -> Result<(), SolveError> {
        for (number, action) in (0..).zip(&walker.actions) {
            if !self.bodies.contains(&action.body) {
                self.bodies.push(action.body);
            }
            meter.spend(4)?;
            for direction in action.directions(maze.map().all_moves()).iter() {
                let Ok(begun) = walker.begin(mode, action, direction, || is_blocked) else {
                    continue;
                };
                let motion = action.motion(direction);
                meter.spend(4 * classes.len())?;
                meter.make_room(&mut self.choices, 1)?;
                meter.make_room(&mut self.landings, classes.len())?;
                self.choices.push(Choice {
                    motion,
                    leaves: class_set(classes, |class| {
                        action.may_leave(class) && class.exits.contains(motion.step)
                    }),
                    landings: u32::try_from(self.landings.len())
                        .or(Err(SolveError::SearchTooLarge))?,
                    weight: action.weight.saturating_mul(maze.map().move_weights().of(motion.step)),
                    extra_cost: action.extra_cost,
                    mode: self.modes.len() as u32,
                    action: number,
                    body: self.bodies.iter().take_while(|&&body| body != action.body).count()
                        as u16,
                    direction,
                });
                for class in classes {
                    let may_land =
                        action.may_land_on(class) && walker.unmet_on(&begun, class).is_none();
                    let landed = if motion.step == Move::Stay {
                        Ok(begun)
                    } else {
                        walker.arrive(begun, class)
                    };
                    let landed =
                        landed.ok().filter(|_| may_land).map(|mode| numbers.number(mode, meter));
                    self.landings.push(landed.transpose()?.unwrap_or(ILLEGAL));
                }
            }
        }
        Ok(())
    }
}

fn class_set(classes: &[Fixture], has: impl Fn(&Fixture) -> bool) -> u64 {
    classes.iter().rfold(0, |set, class| set << 1 | u64::from(has(class)))
}
