//! From the model to a `Maze` message.
//!
//! A field that says what its absence would is left out, so that an older server can answer.

use super::to_wire::numbers;
use super::walker::converted;
use super::{self as wire, tile};
use crate::solver::model::{Effects, WalkerDraft};
use crate::solver::{
    CornerRule, CostRule, Edge, Map, Maze, MoveSet, MoveWeights, MovingWalls, TurnOrder, Walker,
};

impl From<MovingWalls> for wire::MovingWalls {
    fn from(walls: MovingWalls) -> Self {
        let MovingWalls {
            cells,
            drift,
            solid,
            area,
            edge,
            symbols,
            from_tick,
            until_tick,
            drift_once,
        } = walls;
        let edge = match edge {
            Edge::Open => wire::Edge::Open,
            Edge::Wrap => wire::Edge::Wrap,
        };
        Self {
            cells: cells.into_iter().map(Into::into).collect(),
            drift: numbers(drift),
            solid,
            area: area.map(Into::into),
            edge: edge.into(),
            symbols,
            from_tick,
            until_tick,
            drift_once,
        }
    }
}

impl From<MoveWeights> for wire::MoveWeights {
    fn from(MoveWeights { straight, diagonal, stay }: MoveWeights) -> Self {
        Self { straight: Some(straight), diagonal: Some(diagonal), stay: Some(stay) }
    }
}

/// A tile for each kind of cell that has more than a cost.
fn tiles(map: &Map) -> Vec<wire::Tile> {
    let Some(fixtures) = map.fixtures() else { return Vec::new() };
    let names = |keys| fixtures.names(keys).map(str::to_owned).collect();
    let (rules, none) = (map.tile_rules(), Effects::default());
    let effects =
        |number: u32| number.checked_sub(1).map_or(&none, |index| &rules.effects[index as usize].1);
    let tiles = fixtures.kinds[1..].iter().map(|kind| wire::Tile {
        exits: if kind.exits == MoveSet::ALL_NINE {
            Vec::new()
        } else {
            numbers(kind.exits.iter())
        },
        gives_keys: names(kind.gives),
        needs_keys: names(kind.needs),
        portal: kind.far_end.map(|far_end| tile::Portal::LeadsTo(far_end.into())),
        kind: if kind.kind == 0 { "" } else { rules.kind_name(kind.kind) }.to_owned(),
        needs: converted(effects(kind.effects[0]).needs.clone()),
        sets: effects(kind.effects[1]).sets.clone(),
        adds: effects(kind.effects[2]).adds.clone(),
        ..wire::Tile::default()
    });
    let mut tiles: Vec<wire::Tile> = tiles.collect();
    for (cell, &number) in map.grid().cells().zip(&fixtures.numbers).filter(|entry| *entry.1 > 0) {
        tiles[number as usize - 1].cells.push(cell.into());
    }
    tiles
}

impl From<MoveSet> for wire::MoveSet {
    fn from(set: MoveSet) -> Self {
        Self { moves: numbers(set.iter()) }
    }
}

impl From<&Maze> for wire::Maze {
    fn from(maze: &Maze) -> Self {
        let map = maze.map();
        let turn_order = match maze.turn_order() {
            _ if !maze.has_moving_walls() => wire::TurnOrder::Unspecified,
            TurnOrder::WalkerFirst => wire::TurnOrder::WalkerFirst,
            TurnOrder::Simultaneous => wire::TurnOrder::Simultaneous,
            TurnOrder::SimultaneousAllowSwap => wire::TurnOrder::SimultaneousAllowSwap,
        };
        let corner_rule = match map.corner_rule() {
            CornerRule::Cut => wire::CornerRule::Cut,
            CornerRule::AvoidFixedWalls => wire::CornerRule::AvoidFixedWalls,
            CornerRule::NoSqueeze => wire::CornerRule::NoSqueeze,
        };
        let WalkerDraft { walker, start_heading, goal_headings, goal_keys, goal_needs } =
            maze.walker_draft().cloned().unwrap_or_default();
        Self {
            rows: map.rows(),
            columns: map.columns(),
            costs: map.costs().unwrap_or_default().to_vec(),
            drawing: Vec::new(),
            tiles: tiles(map),
            move_cycle: map.move_cycle().iter().map(|&set| set.into()).collect(),
            corner_rule: corner_rule.into(),
            move_weights: Some(map.move_weights())
                .filter(|&weights| weights != MoveWeights::default())
                .map(Into::into),
            cost_rule: match map.cost_rule() {
                CostRule::EnteredCell => wire::CostRule::Unspecified.into(),
                CostRule::BothCells => wire::CostRule::BothCells.into(),
            },
            map_id: String::new(),
            start: Some(maze.start().into()),
            goals: maze.goals().iter().map(|&goal| goal.into()).collect(),
            start_tick: maze.start_tick(),
            keys_held: maze.keys_held().map(str::to_owned).collect(),
            hold_goal: maze.hold_goal(),
            moving_walls: maze.moving_walls().map(Into::into).collect(),
            turn_order: turn_order.into(),
            walker: (walker != Walker::new()).then(|| walker.into()),
            start_heading: start_heading.map_or(wire::Move::Unspecified, Into::into).into(),
            goal_headings: numbers(goal_headings.iter()),
            goal_keys,
            goal_needs: converted(goal_needs),
        }
    }
}
