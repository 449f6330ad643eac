//! What stands in the way of a level with no route, as far as relaxed solves prove it.

use super::relaxation::Rule;

#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// There is no route with every rule lifted, with the portals or without them.
    FixedWalls,
    /// Lifting any one of these opens a route.
    AnyOf(Vec<Rule>),
    /// Lifting all of these opens a route, and none of them can be spared.
    AllOf(Vec<Rule>),
    /// Lifting all of these opens a route. Whether fewer would is not known.
    AtMost(Vec<Rule>),
    Unknown,
}

impl Obstacle {
    pub fn may_be_moving_walls(&self) -> bool {
        match self {
            Self::FixedWalls => false,
            Self::AnyOf(rules) | Self::AllOf(rules) | Self::AtMost(rules) => {
                rules.iter().any(|rule| matches!(rule, Rule::MovingWalls | Rule::HoldGoal))
            }
            Self::Unknown => true,
        }
    }
}

/// `has_route` solves the level with some of its `rules` lifted, and gives `None` if it cannot tell.
///
/// Where no one rule is to blame, a deletion filter finds an irreducible set of them.
pub async fn find(
    rules: &[Rule],
    mut has_route: impl AsyncFnMut(&[Rule]) -> Option<bool>,
) -> Obstacle {
    // Portals can help, so they go only if lifting all the rest is not enough.
    let mut lifted: Vec<Rule> =
        rules.iter().filter(|&rule| *rule != Rule::Portals).cloned().collect();
    let mut is_open = if lifted.is_empty() { Some(false) } else { has_route(&lifted).await };
    if is_open == Some(false) && lifted.len() < rules.len() {
        lifted = rules.to_vec();
        is_open = has_route(&lifted).await;
    }
    match is_open {
        Some(false) => return Obstacle::FixedWalls,
        Some(true) if lifted.len() == 1 => return Obstacle::AnyOf(lifted),
        _ => {}
    }

    // Backwards, since the solve without moving walls is the quickest and time may run out.
    let (mut enough, mut is_certain) = (Vec::new(), true);
    for rule in rules.iter().rev() {
        if has_route(std::slice::from_ref(rule)).await == Some(true) {
            enough.insert(0, rule.clone());
        }
    }
    if enough.contains(&Rule::HoldGoal) {
        enough.retain(|rule| *rule != Rule::MovingWalls);
    }
    // A free step gets round nearly anything, so it says least.
    if enough.len() > 1 {
        enough.retain(|rule| *rule != Rule::Actions);
    }
    if !enough.is_empty() {
        return Obstacle::AnyOf(enough);
    }
    if is_open.is_none() {
        return Obstacle::Unknown;
    }

    // Backwards again, so that a held goal is blamed rather than all the moving walls.
    for index in (0..lifted.len()).rev() {
        let rule = lifted.remove(index);
        let is_spared = has_route(&lifted).await;
        if is_spared != Some(true) {
            is_certain &= is_spared.is_some();
            lifted.insert(index, rule);
        }
    }
    if is_certain { Obstacle::AllOf(lifted) } else { Obstacle::AtMost(lifted) }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::Rule::{MoveCycle, MovingWalls, OneWayCells};
    use super::*;

    fn found(has_route: impl Fn(&[Rule]) -> Option<bool>) -> Obstacle {
        let rules = [OneWayCells, MoveCycle, MovingWalls];
        find(&rules, async |lifted| has_route(lifted)).now_or_never().unwrap()
    }

    #[test]
    fn a_solve_that_passes_a_limit_proves_nothing() {
        assert_eq!(found(|_| None), Obstacle::Unknown);
        let only_without_walls =
            |lifted: &[Rule]| lifted.contains(&MovingWalls).then(|| lifted.contains(&OneWayCells));
        assert_eq!(found(only_without_walls), Obstacle::AtMost(vec![OneWayCells, MovingWalls]));
        let only_one = |lifted: &[Rule]| (lifted == [MoveCycle]).then_some(true);
        assert_eq!(found(only_one), Obstacle::AnyOf(vec![MoveCycle]));
    }
}
