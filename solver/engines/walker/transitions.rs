//! A walker's headings and values as numbered modes, with a table of what each can do.
//!
//! Only the modes that can be reached are numbered. Cells with the same fixture form a class.

use crate::solver::model::{Body, Fixture, Maze, Mode, Motion, Move, Numbered, WalkerRules};
use crate::solver::search::{Meter, ModeNumbers, Result, SolveError};

/// A set of classes is one word.
pub const MOST_CLASSES: usize = u64::BITS as usize;
/// Choices are compared in pairs only if there are no more than this.
const MOST_COMPARED: usize = 256;

/// The mode in which a choice ends, with its group and its rank.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Landing {
    pub mode: u32,
    /// Modes that differ only in their budget, or only in what they pay, share a group.
    pub group: u32,
    /// 1 plus the budget that is left. An illegal landing has 0.
    pub rank: u32,
    /// Whether no other choice ends in this mode, in a walker with no groups.
    pub is_only_way: bool,
}

/// An action in one direction, from one mode.
#[derive(Clone, Copy)]
pub struct Choice {
    pub motion: Motion,
    /// What it adds to a cell's place, wrapping.
    pub offset: u32,
    /// Whether the cell that it lands on does not tell that it is legal.
    pub has_more_rules: bool,
    /// Its index in [`Transitions::choices`].
    pub number: u32,
    /// The classes that it may leave.
    pub leaves: u64,
    /// Where it begins in [`Transitions::landings`].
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
    pub choices: [std::ops::Range<usize>; 2],
    pub may_end: [bool; 2],
    pub heading: Option<Move>,
    /// The classes whose needs it meets.
    pub meets: u64,
    pub landing: Landing,
}

#[derive(Default)]
pub struct Transitions {
    /// The first is the start's.
    pub modes: Vec<ModeRules>,
    pub choices: Vec<Choice>,
    /// For each choice: an illegal one, for where its body has no room, and then one for each class.
    pub landings: Vec<Landing>,
    /// The walker's own comes first.
    pub bodies: Vec<Body>,
    /// Zero where no mode can stand in for another.
    pub groups: usize,
    /// The most that a mode pays on top, to do what one of its group and of no higher rank does.
    pub handicap: u64,
    /// The places in a row: the columns, and a margin in which a move past either side ends.
    pub width: u32,
}

impl Transitions {
    /// `None` if there are more than `most_modes`.
    pub fn new(
        maze: &Maze,
        walker: &WalkerRules,
        classes: &[Fixture],
        most_modes: usize,
        meter: &mut Meter,
    ) -> Result<Option<Self>> {
        let mut table = Self { bodies: vec![walker.body()], ..Self::default() };
        let map = maze.map();
        for action in &walker.actions {
            if !table.bodies.contains(&action.body) {
                table.bodies.push(action.body);
            }
            for direction in action.directions(map.all_moves()).iter() {
                let reach = action.motion(direction).displacement.1.unsigned_abs();
                table.width = table.width.max(reach.min(map.columns()));
            }
        }
        table.width += map.columns();
        let (mut numbers, mut groups) =
            (ModeNumbers::new(walker, meter)?, Numbered::new(Vec::new()));
        let (budget, reads_blocked) = (walker.budget(), walker.reads_blocked());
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
                let (first, situation) = (table.choices.len(), (&mode, is_blocked));
                table.add_choices(maze, (walker, classes), situation, &mut numbers, meter)?;
                rules.choices[usize::from(is_blocked)] = first..table.choices.len();
            }
            rules.landing = Landing { mode: table.modes.len() as u32, rank: 1, ..rules.landing };
            if let Some((variable, more_is_better)) = budget {
                let mut rest = mode;
                rest.values[variable] = 0;
                rules.landing.group = groups.number(rest);
                rules.landing.rank = 1 + walker.budget_left(&mode, (variable, more_is_better));
            }
            meter.reserve(4 * size_of::<Mode>())?;
            table.modes.push(rules);
        }
        table.groups = groups.values.len();
        if budget.is_none()
            && !reads_blocked
            && let Some(handicap) = table.handicap_among_all(1 + classes.len())
        {
            (table.groups, table.handicap) = (1, handicap.into());
        }
        table.complete_landings(1 + classes.len());
        Ok(Some(table))
    }

    /// The handicap, if all modes can do the same things and differ only in the extra cost, as where a
    /// turn has a price. The first choice then makes two walkers alike.
    fn handicap_among_all(&self, per_choice: usize) -> Option<u32> {
        let deed = |&Choice { offset, motion, weight, body, leaves, landings, .. }: &Choice| {
            let landings = &self.landings[landings as usize..][..per_choice];
            (offset, motion.step, motion.is_jump, weight, body, leaves, landings)
        };
        let choices_of = |mode: &ModeRules| &self.choices[mode.choices[0].clone()];
        let can_do = |mode: &ModeRules, other: &ModeRules| {
            choices_of(other)
                .iter()
                .all(|wanted| choices_of(mode).iter().any(|own| deed(own) == deed(wanted)))
        };
        let (first, extras) = (&self.modes[0], self.choices.iter().map(|choice| choice.extra_cost));
        let is_like_first = |mode: &ModeRules| {
            mode.may_end == first.may_end && can_do(mode, first) && can_do(first, mode)
        };
        let are_alike = self.modes.len() > 1
            && self.choices.len() <= MOST_COMPARED
            && self.modes.iter().all(is_like_first);
        are_alike.then(|| Some(extras.clone().max()? - extras.min()?))?
    }

    /// Gives each landing, which so far has only its mode, all that is known of that mode.
    fn complete_landings(&mut self, per_choice: usize) {
        let mut ways_in = vec![0; self.modes.len()];
        // The start is a way into the first.
        ways_in[0] = 1;
        let mut last_way_in = vec![usize::MAX; self.modes.len()];
        for (index, landing) in self.landings.iter().enumerate().filter(|each| each.1.rank > 0) {
            let (mode, choice) = (landing.mode as usize, index / per_choice);
            ways_in[mode] += u32::from(std::mem::replace(&mut last_way_in[mode], choice) != choice);
        }
        for landing in self.landings.iter_mut().filter(|landing| landing.rank > 0) {
            let is_only_way = self.groups == 0 && ways_in[landing.mode as usize] == 1;
            *landing = Landing { is_only_way, ..self.modes[landing.mode as usize].landing };
        }
    }

    fn add_choices(
        &mut self,
        maze: &Maze,
        (walker, classes): (&WalkerRules, &[Fixture]),
        (mode, is_blocked): (&Mode, bool),
        numbers: &mut ModeNumbers,
        meter: &mut Meter,
    ) -> Result<()> {
        for (number, action) in (0..).zip(&walker.actions) {
            meter.spend(4)?;
            for direction in action.directions(maze.map().all_moves()).iter() {
                let Ok(begun) = walker.begin(mode, action, direction, || is_blocked) else {
                    continue;
                };
                let motion = action.motion(direction);
                let (map, (down, right)) = (maze.map(), motion.displacement);
                if down.unsigned_abs() >= map.rows() || right.unsigned_abs() >= map.columns() {
                    continue;
                }
                let leaves = class_set(classes, |class| {
                    action.may_leave(class) && class.exits.contains(motion.step)
                });
                meter.spend(4 * classes.len())?;
                meter.make_room(&mut self.choices, 1)?;
                meter.make_room(&mut self.landings, 1 + classes.len())?;
                self.choices.push(Choice {
                    motion,
                    offset: (down * self.width as i32 + right) as u32,
                    has_more_rules: self.bodies.len() > 1
                        || leaves != class_set(classes, |_| true)
                        || map.corner_rule().restricted().contains(motion.step),
                    number: self.choices.len() as u32,
                    leaves,
                    landings: u32::try_from(self.landings.len())
                        .or(Err(SolveError::SearchTooLarge))?,
                    weight: action.weight.saturating_mul(map.move_weights().of(motion.step)),
                    extra_cost: action.extra_cost,
                    mode: self.modes.len() as u32,
                    action: number,
                    body: self.bodies.iter().take_while(|&&body| body != action.body).count()
                        as u16,
                    direction,
                });
                self.landings.push(Landing::default());
                for class in classes {
                    let may_land =
                        action.may_land_on(class) && walker.unmet_on(&begun, class).is_none();
                    let is_stay = motion.step == Move::Stay;
                    let landed = if is_stay { Ok(begun) } else { walker.arrive(begun, class) };
                    let landed =
                        landed.ok().filter(|_| may_land).map(|mode| numbers.number(mode, meter));
                    let legal = |mode| Landing { mode, rank: 1, ..Landing::default() };
                    self.landings.push(landed.transpose()?.map(legal).unwrap_or_default());
                }
            }
        }
        Ok(())
    }
}

fn class_set(classes: &[Fixture], has: impl Fn(&Fixture) -> bool) -> u64 {
    classes.iter().rfold(0, |set, class| set << 1 | u64::from(has(class)))
}
