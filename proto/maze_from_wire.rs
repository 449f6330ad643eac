//! From a `Maze` message to the model. An error names the field at fault.

use std::fmt::Arguments;

use super::from_wire::moves_from_wire;
use super::walker::converted;
use super::{self as wire, Error, tile};
use crate::solver::model::{Effects, WalkerDraft};
use crate::solver::{
    Area, Cell, CornerRule, CostRule, Edge, Map, Maze, MazeBuilder, MoveWeights, MovingWalls, Tile,
    TurnOrder,
};

pub(super) fn cell(cell: wire::Cell, field: Arguments) -> Result<Cell, Error> {
    let missing = match (cell.row, cell.column) {
        (Some(row), Some(column)) => return Ok(Cell::new(row, column)),
        (None, _) => "row",
        (_, None) => "column",
    };
    Err(Error::bad_field(format_args!("{field}.{missing}: is required, even when it is 0")))
}

pub(super) fn cells(cells: Vec<wire::Cell>, field: Arguments) -> Result<Vec<Cell>, Error> {
    let cells = cells.into_iter().enumerate();
    cells.map(|(index, each)| cell(each, format_args!("{field}[{index}]"))).collect()
}

fn known<E: TryFrom<i32>>(number: i32, field: Arguments) -> Result<E, Error> {
    E::try_from(number)
        .map_err(|_| Error::bad_field(format_args!("{field}: {number} is not a known value")))
}

impl From<wire::Area> for Area {
    fn from(area: wire::Area) -> Self {
        Self::new(area.top, area.left, area.rows, area.columns)
    }
}

fn moving_walls(group: usize, walls: wire::MovingWalls) -> Result<MovingWalls, Error> {
    let wire::MovingWalls {
        cells: places,
        drift,
        solid,
        area,
        edge,
        symbols,
        from_tick,
        until_tick,
        drift_once,
    } = walls;
    Ok(MovingWalls {
        cells: cells(places, format_args!("moving_walls[{group}].cells"))?,
        drift: moves_from_wire(&drift, format_args!("maze.moving_walls[{group}].drift"))?,
        solid,
        area: area.map(Into::into),
        edge: match known(edge, format_args!("moving_walls[{group}].edge"))? {
            wire::Edge::Unspecified | wire::Edge::Open => Edge::Open,
            wire::Edge::Wrap => Edge::Wrap,
        },
        symbols,
        from_tick,
        until_tick,
        drift_once,
    })
}

fn tile(number: usize, tile: wire::Tile) -> Result<Tile, Error> {
    let wire::Tile {
        symbols,
        cells: places,
        cost,
        start,
        goal,
        exits,
        gives_keys,
        needs_keys,
        portal,
        kind,
        needs,
        sets,
        adds,
        area,
        clear,
    } = tile;
    let tile = Tile {
        symbols,
        cells: cells(places, format_args!("tiles[{number}].cells"))?,
        area: area.map(Into::into),
        clears: clear,
        cost,
        start,
        goal,
        exits: moves_from_wire(&exits, format_args!("maze.tiles[{number}].exits"))?,
        gives_keys,
        needs_keys,
        far_end: None,
        kind,
        effects: Effects { needs: converted(needs), sets, adds },
    };
    Ok(match portal {
        None => tile,
        Some(tile::Portal::LeadsTo(far_end)) => {
            tile.leads_to(cell(far_end, format_args!("tiles[{number}].leads_to"))?)
        }
        Some(tile::Portal::LeadsToSymbol(symbol)) => {
            tile.leads_to_symbol(symbol.parse().map_err(|_| {
                Error::bad_field(format_args!(
                    "tiles[{number}].leads_to_symbol: must be one character"
                ))
            })?)
        }
    })
}

impl wire::Maze {
    /// `kept` is the map of its `map_id`, which its tiles then change.
    pub(crate) fn into_builder(self, kept: Option<Map>) -> Result<MazeBuilder, Error> {
        if let Some(field) = self.first_map_field().filter(|_| !self.map_id.is_empty()) {
            return Err(Error::bad_field(format_args!(
                "{field}: may not come with map_id, which stands in for the whole map"
            )));
        }
        // Every field is named, so that a new one does not compile until it is converted.
        let Self {
            rows,
            columns,
            costs,
            drawing,
            tiles,
            move_cycle,
            corner_rule,
            move_weights,
            cost_rule,
            map_id,
            start,
            goals,
            start_tick,
            keys_held,
            hold_goal,
            moving_walls: groups,
            turn_order,
            walker,
            start_heading,
            goal_headings,
            goal_keys,
            goal_needs,
        } = self;

        let move_cycle = move_cycle.iter().enumerate().map(|(index, set)| {
            moves_from_wire(&set.moves, format_args!("maze.move_cycle[{index}].moves"))
        });
        let mut builder = Maze::builder(rows, columns)
            .costs(costs)
            .drawing(drawing)
            .move_cycle(move_cycle.collect::<Result<Vec<_>, _>>()?);
        builder = match known(corner_rule, format_args!("corner_rule"))? {
            wire::CornerRule::Unspecified => builder,
            wire::CornerRule::Cut => builder.corner_rule(CornerRule::Cut),
            wire::CornerRule::AvoidFixedWalls => builder.corner_rule(CornerRule::AvoidFixedWalls),
            wire::CornerRule::NoSqueeze => builder.corner_rule(CornerRule::NoSqueeze),
        };
        builder = match known(cost_rule, format_args!("cost_rule"))? {
            wire::CostRule::Unspecified => builder,
            wire::CostRule::EnteredCell => builder.cost_rule(CostRule::EnteredCell),
            wire::CostRule::BothCells => builder.cost_rule(CostRule::BothCells),
        };
        if let Some(wire::MoveWeights { straight, diagonal, stay }) = move_weights {
            let [straight, diagonal, stay] =
                [straight, diagonal, stay].map(|weight| weight.unwrap_or(1));
            builder = builder.move_weights(MoveWeights::new(straight, diagonal, stay));
        }
        for (number, each) in tiles.into_iter().enumerate() {
            builder = builder.tile(tile(number, each)?);
        }

        if let Some(start) = start {
            builder = builder.start(cell(start, format_args!("start"))?);
        }
        builder = builder.goals(cells(goals, format_args!("goals"))?);
        builder = builder.start_tick(start_tick).keys_held(keys_held).hold_goal(hold_goal);
        for (group, walls) in groups.into_iter().enumerate() {
            builder = builder.moving_walls(moving_walls(group, walls)?);
        }
        builder = match known(turn_order, format_args!("turn_order"))? {
            wire::TurnOrder::Unspecified => builder,
            wire::TurnOrder::WalkerFirst => builder.turn_order(TurnOrder::WalkerFirst),
            wire::TurnOrder::Simultaneous => builder.turn_order(TurnOrder::Simultaneous),
            wire::TurnOrder::SimultaneousAllowSwap => {
                builder.turn_order(TurnOrder::SimultaneousAllowSwap)
            }
        };
        let start_heading: wire::Move = known(start_heading, format_args!("start_heading"))?;
        builder = builder.walker_draft(WalkerDraft {
            walker: walker.unwrap_or_default().try_into()?,
            start_heading: (start_heading != wire::Move::Unspecified)
                .then(|| start_heading.try_into())
                .transpose()?,
            goal_headings: moves_from_wire(&goal_headings, "maze.goal_headings")?,
            goal_keys,
            goal_needs: converted(goal_needs),
        });
        match kept {
            Some(map) => Ok(builder.on(map)),
            None if map_id.is_empty() => Ok(builder),
            None => {
                Err(Error::bad_field("map_id: only a server that keeps the map can read this maze"))
            }
        }
    }
}

/// A `map_id` is an error, since only a server can follow it.
impl TryFrom<wire::Maze> for MazeBuilder {
    type Error = Error;

    fn try_from(maze: wire::Maze) -> Result<Self, Error> {
        maze.into_builder(None)
    }
}

impl TryFrom<wire::Maze> for Maze {
    type Error = Error;

    fn try_from(maze: wire::Maze) -> Result<Self, Error> {
        Ok(MazeBuilder::try_from(maze)?.build()?)
    }
}
