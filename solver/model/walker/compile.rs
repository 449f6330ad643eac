//! Checks a walker against its map, and turns its names into numbers.

use std::collections::{BTreeMap, BTreeSet};

use super::description::{Action, Body, Effects, Need, Variable, Walker, WalkerDraft};
use crate::solver::model::{Keys, Map, MazeError, Move, MoveSet};

const BLOCKED: &str = "blocked";
/// The number of that variable, which has no place among the values.
pub(super) const BLOCKED_NUMBER: usize = Walker::MAX_VARIABLES;

/// What a walker carries beside its keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    /// A stay where it has none yet.
    pub heading: Move,
    /// In the order of the variables' names.
    pub values: [u32; Walker::MAX_VARIABLES],
}

/// [`Effects`] with each variable by its number, and each `any_of` in order.
#[derive(Debug, Default)]
pub(crate) struct Rule {
    pub(super) needs: Vec<(usize, Need)>,
    pub(super) sets: Vec<(usize, u32)>,
    pub(super) adds: Vec<(usize, i32)>,
}

#[derive(Debug)]
pub(crate) struct ActionRules {
    pub(super) rule: Rule,
    /// Empty where they are those of the move cycle.
    pub(super) moves: MoveSet,
    /// A bit for each eighth of a circle.
    pub(super) turns: u8,
    pub(super) ahead: i32,
    pub(super) aside: i32,
    /// `None` allows every kind.
    pub(super) on_kinds: Option<Vec<u32>>,
    pub(super) onto_kinds: Option<Vec<u32>>,
    pub weight: u32,
    pub extra_cost: u32,
    pub body: Body,
}

#[derive(Debug)]
pub(crate) struct WalkerRules {
    pub draft: WalkerDraft,
    /// In the order of their names.
    pub(super) variables: Vec<Variable>,
    /// At least one.
    pub actions: Vec<ActionRules>,
    /// For each of the map's tiles that has effects, after one that does nothing.
    pub(super) tiles: Vec<Rule>,
    pub(super) goal: Rule,
    /// `None` if one of them is neither held nor named by any tile.
    pub goal_keys: Option<Keys>,
}

/// What there is of a budget at the start, and what is taken from it.
pub(crate) struct Spending {
    pub budget: u32,
    /// By each action, and on coming to a cell with each of the map's fixtures.
    pub actions: Vec<u32>,
    pub fixtures: Vec<u32>,
}

fn bad(field: impl std::fmt::Display, problem: impl std::fmt::Display) -> MazeError {
    MazeError::BadWalker { field: field.to_string(), problem: problem.to_string() }
}

fn within_limit(field: impl std::fmt::Display, found: u64, limit: u64) -> Result<(), MazeError> {
    match found <= limit {
        true => Ok(()),
        false => Err(MazeError::WalkerTooLarge { field: field.to_string(), found, limit }),
    }
}

fn within_reach(field: impl std::fmt::Display, cells: u32) -> Result<(), MazeError> {
    within_limit(field, cells.into(), Walker::MAX_REACH.into())
}

fn check_body(field: &str, Body { up, down, left, right }: Body) -> Result<(), MazeError> {
    let sides = [("up", up), ("down", down), ("left", left), ("right", right)];
    sides.iter().try_for_each(|(side, cells)| within_reach(format_args!("{field}.{side}"), *cells))
}

/// The user's text, cut short and with nothing that a terminal would act on.
pub(crate) fn quoted(name: &str) -> String {
    format!("{:?}", name.chars().take(64).collect::<String>())
}

/// `parent` is what stands before `needs`, `sets` and `adds` in the name of a field.
fn rule(
    effects: &Effects,
    variables: &BTreeMap<String, Variable>,
    parent: &str,
    may_read_blocked: bool,
) -> Result<Rule, MazeError> {
    let number = |list: &str, name: &str| {
        let problem = match variables.keys().position(|known| known == name) {
            Some(number) => return Ok(number),
            None if name != BLOCKED => format!("{} is not among walker.variables", quoted(name)),
            None if list == "needs" && may_read_blocked => return Ok(BLOCKED_NUMBER),
            None => "only an action's needs and goal_needs may name \"blocked\"".to_owned(),
        };
        Err(bad(format_args!("{parent}{list}"), problem))
    };
    let mut rule = Rule::default();
    for (name, need) in &effects.needs {
        let mut need = need.clone();
        need.any_of.sort_unstable();
        rule.needs.push((number("needs", name)?, need));
    }
    for (name, &value) in &effects.sets {
        rule.sets.push((number("sets", name)?, value));
        let max = variables[name].max;
        if value > max {
            let problem = format_args!("{value} is past the max of {}, {max}", quoted(name));
            return Err(bad(format_args!("{parent}sets"), problem));
        }
    }
    for (name, &amount) in &effects.adds {
        rule.adds.push((number("adds", name)?, amount));
    }
    Ok(rule)
}

fn action_rules(
    number: usize,
    action: &Action,
    walker: &Walker,
    map: &Map,
) -> Result<ActionRules, MazeError> {
    let parent = &format!("walker.actions[{number}].");
    let &Action { moves, ahead, aside, weight, extra_cost, .. } = action;
    for (field, steps) in [("ahead", ahead), ("aside", aside)] {
        within_reach(format_args!("{parent}{field}"), steps.unsigned_abs())?;
    }
    let body = action.body.unwrap_or(walker.body);
    check_body(&format!("{parent}body"), body)?;
    if let Some(degrees) = action.turns.iter().find(|&degrees| degrees % 45 != 0) {
        return Err(bad(format!("{parent}turns"), format!("{degrees} is no multiple of 45")));
    }
    let dearest =
        u64::from(map.paid_weights().range(MoveSet::ALL_NINE).1) * u64::from(map.terrain().dearest);
    let price = (u64::from(weight) * dearest).saturating_add(extra_cost.into());
    if price > i32::MAX as u64 {
        let problem = format_args!(
            "with extra_cost, the action could pay {price}, which is more than {}",
            i32::MAX
        );
        return Err(bad(format_args!("{parent}weight"), problem));
    }
    let kinds = |names: &[String]| {
        let (names, known) =
            (BTreeSet::from_iter(names.iter().map(String::as_str)), map.tile_rules());
        let is_named = |&kind: &u32| names.contains(known.kind_name(kind));
        (!names.is_empty()).then(|| (0..=known.kinds.len() as u32).filter(is_named).collect())
    };
    let turns = action.turns.iter().map(|degrees| 1 << (degrees / 45).rem_euclid(8));
    Ok(ActionRules {
        rule: rule(&action.effects, &walker.variables, parent, true)?,
        moves,
        turns: turns.reduce(|a, b| a | b).unwrap_or(u8::MAX),
        ahead,
        aside,
        on_kinds: kinds(&action.on_kinds),
        onto_kinds: kinds(&action.onto_kinds),
        weight,
        extra_cost,
        body,
    })
}

impl WalkerRules {
    pub fn new(mut draft: WalkerDraft, keys_held: &[String], map: &Map) -> Result<Self, MazeError> {
        let walker @ Walker { variables, actions, body } = &draft.walker;
        within_limit("walker.variables", variables.len() as u64, Walker::MAX_VARIABLES as u64)?;
        within_limit("walker.actions", actions.len() as u64, Walker::MAX_ACTIONS as u64)?;
        check_body("walker.body", *body)?;
        for (name, Variable { max, start, .. }) in variables {
            let field = format!("walker.variables[{}]", quoted(name));
            if name.is_empty() || name == BLOCKED {
                return Err(bad(field, "this name cannot be declared"));
            } else if start > max {
                return Err(bad(field + ".start", format_args!("{start} is past the max, {max}")));
            }
        }
        let stays = [
            ("start_heading", draft.start_heading == Some(Move::Stay)),
            ("goal_headings", draft.goal_headings.contains(Move::Stay)),
        ];
        if let Some((field, _)) = stays.into_iter().find(|field| field.1) {
            return Err(bad(field, "a stay is no heading"));
        }
        let usual = [Action::new()];
        let actions = if actions.is_empty() { &usual[..] } else { actions };
        let compile = |(number, action)| action_rules(number, action, walker, map);
        let actions = actions.iter().enumerate().map(compile).collect::<Result<_, _>>()?;
        let mut tiles = vec![Rule::default()];
        for (tile, effects) in &map.tile_rules().effects {
            tiles.push(rule(effects, variables, &format!("tiles[{tile}]."), false)?);
        }
        let goal = Effects { needs: draft.goal_needs.clone(), ..Effects::default() };
        let goal = rule(&goal, variables, "goal_", true)?;
        let variables = variables.values().copied().collect();

        if let Some(index) = draft.goal_keys.iter().position(String::is_empty) {
            return Err(MazeError::Empty { field: format!("goal_keys[{index}]") });
        }
        // A maze forgets the held keys that no tile names, so it must forget that the goal wants them.
        let held = BTreeSet::from_iter(keys_held);
        draft.goal_keys.retain(|name| map.key(name).is_some() || !held.contains(name));
        let goal_keys =
            draft.goal_keys.iter().try_fold(0, |keys, name| Some(keys | map.key(name)?));
        Ok(Self { draft, variables, actions, tiles, goal, goal_keys })
    }

    pub fn body(&self) -> Body {
        self.draft.walker.body
    }

    /// Whether it is the usual walker, but for the keys that its goal wants.
    pub fn is_usual(&self) -> bool {
        self.first_field_of_state().is_none() && self.body() == Body::default()
    }

    /// The field that makes it more than a body which makes the moves of the cycle, if any does.
    pub fn first_field_of_state(&self) -> Option<&'static str> {
        let WalkerDraft { walker, start_heading: _, goal_headings, goal_keys: _, goal_needs } =
            &self.draft;
        let fields = [
            ("walker.actions", !walker.actions.is_empty()),
            ("walker.variables", !walker.variables.is_empty()),
            ("goal_headings", !goal_headings.is_empty()),
            ("goal_needs", !goal_needs.is_empty()),
        ];
        fields.into_iter().find(|field| field.1).map(|field| field.0)
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.actions.iter().map(|action| &action.rule).chain(&self.tiles).chain([&self.goal])
    }

    pub fn reads_blocked(&self) -> bool {
        let mut rules = self.actions.iter().map(|action| &action.rule).chain([&self.goal]);
        rules.any(|rule| rule.needs.iter().any(|need| need.0 == BLOCKED_NUMBER))
    }

    /// Whether anything depends on the heading.
    pub fn reads_heading(&self) -> bool {
        self.reads_blocked()
            || !self.draft.goal_headings.is_empty()
            || self.actions.iter().any(|action| action.turns != u8::MAX)
    }

    pub fn has_tiles_with_needs(&self) -> bool {
        self.tiles.iter().any(|rule| !rule.needs.is_empty())
    }

    /// The largest variable that is only ever spent, and whether more of it is better, or less. A walker
    /// with the better value can do all that one with the worse can.
    pub fn budget(&self) -> Option<(usize, bool)> {
        let is_budget = |&(number, more_is_better): &(usize, bool)| {
            let mut needs =
                self.rules().flat_map(|rule| &rule.needs).filter(|need| need.0 == number);
            let mut adds = self.rules().flat_map(|rule| &rule.adds).filter(|add| add.0 == number);
            !self.variables[number].wraps
                && self.variables[number].max < u32::MAX
                && needs.all(|(_, need)| {
                    need.any_of.is_empty()
                        && if more_is_better { need.max } else { need.min }.is_none()
                })
                && adds.all(|&(_, amount)| if more_is_better { amount <= 0 } else { amount >= 0 })
        };
        // A better value may open the cell ahead, and so take away what being blocked allows.
        let candidates = (0..self.variables.len()).filter(|_| !self.reads_blocked());
        let candidates = candidates.flat_map(|number| [(number, false), (number, true)]);
        candidates.filter(is_budget).max_by_key(|&(number, _)| self.variables[number].max)
    }

    /// How much more a walker in `mode` can spend of its [`Self::budget`].
    pub fn budget_left(&self, mode: &Mode, (number, more_is_better): (usize, bool)) -> u32 {
        let value = mode.values[number];
        if more_is_better { value } else { self.variables[number].max - value }
    }

    /// `None` unless it has a [`Self::budget`] that nothing sets.
    pub fn spending(&self, map: &Map) -> Option<Spending> {
        let budget @ (number, _) = self.budget()?;
        let taken = |rule: &Rule| {
            rule.adds.iter().find(|add| add.0 == number).map_or(0, |add| add.1.unsigned_abs())
        };
        let fixtures = map.fixtures().into_iter().flat_map(|fixtures| &fixtures.kinds);
        self.rules().flat_map(|rule| &rule.sets).all(|set| set.0 != number).then(|| Spending {
            budget: self.budget_left(&self.first_mode(), budget),
            actions: self.actions.iter().map(|action| taken(&action.rule)).collect(),
            fixtures: fixtures.map(|kind| taken(&self.tiles[kind.effects[2] as usize])).collect(),
        })
    }
}
