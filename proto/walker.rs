//! Between the messages about a walker and the model, both ways.

use std::collections::BTreeMap;

use super::from_wire::moves_from_wire;
use super::to_wire::numbers;
use super::{self as wire, Error};
use crate::solver::model::Effects;
use crate::solver::{Action, Body, Need, Variable, Walker};

pub(super) fn converted<A, B: From<A>>(entries: BTreeMap<String, A>) -> BTreeMap<String, B> {
    entries.into_iter().map(|(name, value)| (name, value.into())).collect()
}

/// `From` in both directions, for a type whose message has the same fields.
macro_rules! same_fields {
    ($name:ident { $($field:ident),* }) => {
        impl From<wire::$name> for $name {
            fn from(wire::$name { $($field),* }: wire::$name) -> Self {
                Self { $($field),* }
            }
        }

        impl From<$name> for wire::$name {
            fn from($name { $($field),* }: $name) -> Self {
                Self { $($field),* }
            }
        }
    };
}

same_fields!(Need { min, max, any_of });
same_fields!(Variable { max, start, wraps });
same_fields!(Body { up, down, left, right });

fn action((number, action): (usize, wire::Action)) -> Result<Action, Error> {
    let wire::Action {
        name,
        moves,
        turns,
        ahead,
        aside,
        needs,
        sets,
        adds,
        on_kinds,
        onto_kinds,
        weight,
        extra_cost,
        body,
    } = action;
    let usual = Action::new();
    Ok(Action {
        name,
        moves: moves_from_wire(&moves, format_args!("maze.walker.actions[{number}].moves"))?,
        turns,
        ahead: ahead.unwrap_or(usual.ahead),
        aside: aside.unwrap_or(usual.aside),
        effects: Effects { needs: converted(needs), sets, adds },
        on_kinds,
        onto_kinds,
        weight: weight.unwrap_or(usual.weight),
        extra_cost,
        body: body.map(Into::into),
    })
}

impl From<Action> for wire::Action {
    fn from(action: Action) -> Self {
        let usual = Action::new();
        let Effects { needs, sets, adds } = action.effects;
        Self {
            name: action.name,
            moves: numbers(action.moves.iter()),
            turns: action.turns,
            ahead: Some(action.ahead).filter(|&ahead| ahead != usual.ahead),
            aside: Some(action.aside).filter(|&aside| aside != usual.aside),
            needs: converted(needs),
            sets,
            adds,
            on_kinds: action.on_kinds,
            onto_kinds: action.onto_kinds,
            weight: Some(action.weight).filter(|&weight| weight != usual.weight),
            extra_cost: action.extra_cost,
            body: action.body.map(Into::into),
        }
    }
}

impl TryFrom<wire::Walker> for Walker {
    type Error = Error;

    fn try_from(wire::Walker { variables, actions, body }: wire::Walker) -> Result<Self, Error> {
        Ok(Self {
            variables: converted(variables),
            actions: actions.into_iter().enumerate().map(action).collect::<Result<_, _>>()?,
            body: body.unwrap_or_default().into(),
        })
    }
}

impl From<Walker> for wire::Walker {
    fn from(Walker { variables, actions, body }: Walker) -> Self {
        Self {
            variables: converted(variables),
            actions: actions.into_iter().map(Into::into).collect(),
            body: (body != Body::default()).then(|| body.into()),
        }
    }
}
