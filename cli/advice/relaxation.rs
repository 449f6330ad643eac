//! The rules that can be lifted from a level, to see whether it then has a route.

use std::collections::BTreeSet;

use mazeway::{Body, MoveSet, proto};

use crate::input::Level;

/// Lifting a rule keeps every route that there was, except that portals may be missed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rule {
    /// The doors of one key.
    Key(String),
    OneWayCells,
    MoveCycle,
    /// The wall groups that cover the same cells at every tick of the trip.
    StillWalls,
    HoldGoal,
    /// The other groups.
    MovingWalls,
    Portals,
    /// The room that the walker takes up, beyond its own cell.
    Body,
    /// The range of one variable, and what is needed of it.
    Variable(String),
    /// What the walker's actions ask, and their shapes.
    Actions,
    /// The headings, the keys and the needs with which a route ends.
    GoalConditions,
}

/// Those that `level` has.
pub fn rules(level: &Level) -> Vec<Rule> {
    // By cell, since one set of tiles serves many levels.
    let (maze, map) = (&level.maze, level.maze.map());
    let tiled = || level.cells().take_while(|_| !level.message.tiles.is_empty());
    let needed: BTreeSet<&str> = tiled().flat_map(|cell| map.needs_keys(cell)).collect();
    let keys = needed.into_iter().filter(|&name| maze.keys_held().all(|held| held != name));
    let groups = || level.message.moving_walls.iter().map(|walls| rule_of(walls, level));
    let has_moving_walls = groups().any(|rule| rule == Rule::MovingWalls);
    let walker = level.message.walker.clone().unwrap_or_default();
    let has_body =
        maze.body() != Body::default() || walker.actions.iter().any(|action| action.body.is_some());
    let has_conditions = !(level.message.goal_headings.is_empty()
        && level.message.goal_keys.is_empty()
        && level.message.goal_needs.is_empty());
    let others = [
        (Rule::Actions, !walker.actions.is_empty()),
        (Rule::Body, has_body),
        (Rule::GoalConditions, has_conditions),
        (Rule::OneWayCells, tiled().any(|cell| map.exits(cell) != MoveSet::ALL_NINE)),
        (
            Rule::MoveCycle,
            maze.move_cycle().iter().any(|&set| set != free_moves(maze.move_cycle())),
        ),
        (Rule::StillWalls, groups().any(|rule| rule == Rule::StillWalls)),
        (Rule::HoldGoal, maze.hold_goal() && has_moving_walls),
        (Rule::MovingWalls, has_moving_walls),
        (Rule::Portals, tiled().any(|cell| map.portal(cell).is_some())),
    ];
    let others = others.into_iter().filter_map(|(rule, is_there)| is_there.then_some(rule));
    keys.map(|name| Rule::Key(name.to_owned()))
        .chain(walker.variables.into_keys().map(Rule::Variable))
        .chain(others)
        .collect()
}

fn rule_of(walls: &proto::MovingWalls, level: &Level) -> Rule {
    let Some(age) = level.maze.start_tick().checked_sub(walls.from_tick) else {
        return Rule::MovingWalls;
    };
    let mut drift_left = walls.drift().skip(if walls.drift_once { age as usize } else { 0 });
    let is_still = drift_left.all(|step| step == proto::Move::Stay)
        && !walls.solid.contains(&false)
        && walls.until_tick.is_none();
    if is_still { Rule::StillWalls } else { Rule::MovingWalls }
}

/// What a walker may do at every tick once its cycle is lifted.
fn free_moves(cycle: &[MoveSet]) -> MoveSet {
    cycle.iter().fold(MoveSet::STRAIGHT, |all, &set| all.union(set))
}

pub fn without(level: &Level, lifted: &[Rule]) -> proto::Maze {
    let mut maze = level.message.clone();
    for rule in lifted {
        match rule {
            Rule::Key(name) => maze.keys_held.push(name.clone()),
            Rule::OneWayCells => maze.tiles.iter_mut().for_each(|tile| tile.exits.clear()),
            Rule::MoveCycle => {
                let mut set = proto::MoveSet::default();
                let moves = free_moves(level.maze.move_cycle());
                moves.iter().for_each(|step| set.push_moves(step.into()));
                maze.move_cycle = vec![set];
            }
            Rule::HoldGoal => maze.hold_goal = false,
            Rule::StillWalls | Rule::MovingWalls => {
                let gone = maze.moving_walls.extract_if(.., |walls| rule_of(walls, level) == *rule);
                // Their symbols must stay named, or they would take their legend meanings.
                let mut floor = proto::Tile::default();
                floor.symbols = gone.map(|walls| walls.symbols).collect();
                maze.tiles.extend((!floor.symbols.is_empty()).then_some(floor));
            }
            Rule::Portals => maze.tiles.iter_mut().for_each(|tile| tile.portal = None),
            Rule::Body => {
                let walker = maze.walker.get_or_insert_default();
                walker.body = None;
                walker.actions.iter_mut().for_each(|action| action.body = None);
            }
            Rule::Variable(name) => forget(&mut maze, name),
            Rule::Actions => {
                maze.walker.get_or_insert_default().actions.push(proto::Action::default())
            }
            Rule::GoalConditions => {
                maze.goal_headings.clear();
                maze.goal_keys.clear();
                maze.goal_needs.clear();
            }
        }
    }
    maze
}

/// Takes the variable of this `name` out of `maze`, with all that is said of it.
fn forget(maze: &mut proto::Maze, name: &str) {
    let walker = maze.walker.get_or_insert_default();
    walker.variables.remove(name);
    maze.goal_needs.remove(name);
    let of_actions =
        walker.actions.iter_mut().map(|each| (&mut each.needs, &mut each.sets, &mut each.adds));
    let of_tiles =
        maze.tiles.iter_mut().map(|each| (&mut each.needs, &mut each.sets, &mut each.adds));
    for (needs, sets, adds) in of_actions.chain(of_tiles) {
        needs.remove(name);
        sets.remove(name);
        adds.remove(name);
    }
}
