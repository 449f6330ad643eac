//! Counts what an encoded request holds, without decoding it.
//!
//! Two bytes on the wire can decode to a hundred, so the limits on lists are checked, and the
//! memory is asked for, before prost allocates anything. The walk follows the contract's own
//! schema, so a new field is counted at a cautious price until it is given one here.
//! It also finds the fields that the contract lacks, which prost would drop in silence.

mod expansion;
mod schema;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

pub(super) use self::expansion::expansion_bytes;
use self::expansion::{BYTES_PER_LEGEND_MARK, BYTES_PER_WALL};
pub(super) use self::schema::Rpc;
use self::schema::{Field, FieldSchema, Schema};
use super::config::Limits;
use crate::proto::{Error, Reason};
use crate::solver::Move;

// Bytes at the worst moment between decoding and the finished maze, with room for a list to double.
const BYTES_PER_TEXT_BYTE: usize = 3;
const BYTES_PER_COST_BYTE: usize = 2;
const BYTES_PER_SOLID: usize = 2;
const BYTES_PER_MOVE: usize = 9;
const BYTES_PER_DRAWN_CELL: usize = 12;
const BYTES_PER_GOAL: usize = 48;
const BYTES_PER_MOVE_SET: usize = 64;
const BYTES_PER_SYMBOL: usize = 64;
const BYTES_PER_STRING: usize = 96;
const BYTES_PER_DRIFT: usize = 144;
const BYTES_PER_TILE_CELL: usize = 224;
const BYTES_PER_AGENT: usize = 384;
const BYTES_PER_GROUP: usize = 1024;
const BYTES_PER_TILE: usize = 1024;
/// For an action, or an entry of a map, whose tree makes room for eleven.
const BYTES_PER_WALKER_RULE: usize = 2048;
/// For a list with no price of its own.
const BYTES_PER_ENTRY: usize = 128;

#[derive(Default)]
pub(crate) struct Census<'a> {
    /// Empty if the request has none.
    pub id: &'a str,
    /// An upper estimate of the memory needed to decode the request and build its maze, but for
    /// what only the decoded maze can tell; see `expansion.rs`.
    pub bytes: usize,
    unknown: Option<Box<UnknownField>>,
    /// A message that is no entry of a list may come in several pieces, so these are totals.
    move_sets: usize,
    wall_groups: usize,
    tiles: usize,
    drawn_cells: usize,
    keys_held: usize,
    agents: usize,
    /// The lists of the wall group or tile that is being counted, and the longest so far.
    entry: EntryLists,
    longest: EntryLists,
    is_drift_once: bool,
    longest_drift_once: usize,
}

#[derive(Default)]
struct EntryLists {
    drift: usize,
    solid: usize,
    cells: usize,
    exits: usize,
    gives_keys: usize,
    needs_keys: usize,
}

struct UnknownField {
    number: u32,
    /// The fields around it, from the inside out.
    path: Vec<&'static str>,
}

/// Takes the next field off `message`, as its number and its bytes. `None` if it is not protobuf.
#[inline]
fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (number, wire_type) = decode_key(message).ok()?;
    if wire_type == WireType::LengthDelimited {
        let length = decode_varint(message).ok()?;
        return Some((number, message.split_off(..usize::try_from(length).ok()?)?));
    }
    let before = *message;
    skip_field(wire_type, number, message, DecodeContext::default()).ok()?;
    Some((number, &before[..before.len() - message.len()]))
}

fn count_varints(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte < 0x80).count()
}

fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

/// What a text needs on top of its own price, if it may be a drawing.
#[inline]
fn price_if_drawn(text: &[u8]) -> usize {
    if memchr::memchr(b'G', text).is_none() || !text.contains(&b'S') {
        return 0;
    }
    let rows = text.split(|byte| b"\r\n".contains(byte)).filter(|row| !row.is_empty()).count();
    let goals = text.iter().filter(|&&byte| byte == b'G').count();
    text.len() * BYTES_PER_DRAWN_CELL + rows * BYTES_PER_STRING + goals * BYTES_PER_LEGEND_MARK
}

impl<'a> Census<'a> {
    /// `None` if `request` is not protobuf.
    #[inline(always)]
    pub fn take(rpc: Rpc, request: &'a [u8]) -> Option<Self> {
        let mut census = Self::default();
        census.walk(rpc.request(), request)?;
        Some(census)
    }

    fn walk(&mut self, schema: &Schema, mut message: &'a [u8]) -> Option<()> {
        while !message.is_empty() {
            let (number, value) = next_field(&mut message)?;
            let Some(field) = schema.field(number) else {
                if self.unknown.is_none() && !schema.reserved.contains(&number) {
                    self.unknown = Some(Box::new(UnknownField { number, path: Vec::new() }));
                }
                continue;
            };
            if let Some(inner) = field.message {
                let was_all_known = self.unknown.is_none();
                self.walk(inner, value)?;
                if was_all_known && let Some(unknown) = &mut self.unknown {
                    unknown.path.push(field.name);
                }
            }
            self.bytes += self.count(field, value);
        }
        Some(())
    }

    /// Notes one occurrence of a field, after the fields inside it, and returns its own price.
    #[inline]
    fn count(&mut self, field: &FieldSchema, value: &'a [u8]) -> usize {
        let text = value.len() * BYTES_PER_TEXT_BYTE;
        let tally = |total: &mut usize, count: usize, price: usize| {
            *total += count;
            count * price
        };
        let entry = &mut self.entry;
        match field.field {
            Field::SolveRequestId => {
                self.id = std::str::from_utf8(value).unwrap_or_default();
                text
            }
            Field::CheckRouteRequestMoves | Field::MoveSetMoves => value.len() * BYTES_PER_MOVE,
            Field::SolveRequestText
            | Field::CheckRouteRequestText
            | Field::SolveFieldRequestText => text + price_if_drawn(value),
            Field::SolveFleetRequestAgents => tally(&mut self.agents, 1, BYTES_PER_AGENT),
            Field::MazeCosts => value.len() * BYTES_PER_COST_BYTE,
            Field::MazeDrawing => {
                // An empty row takes memory too.
                let cells = count_characters(value).max(1);
                BYTES_PER_STRING + text + tally(&mut self.drawn_cells, cells, BYTES_PER_DRAWN_CELL)
            }
            Field::MazeGoals => BYTES_PER_GOAL,
            Field::MazeKeysHeld => text + tally(&mut self.keys_held, 1, BYTES_PER_STRING),
            Field::MazeMoveCycle => tally(&mut self.move_sets, 1, BYTES_PER_MOVE_SET),
            Field::MazeMovingWalls => {
                self.close_entry();
                tally(&mut self.wall_groups, 1, BYTES_PER_GROUP)
            }
            Field::MazeTiles => {
                self.close_entry();
                tally(&mut self.tiles, 1, BYTES_PER_TILE)
            }
            Field::MovingWallsCells => BYTES_PER_WALL,
            Field::MovingWallsDrift => {
                tally(&mut entry.drift, count_varints(value), BYTES_PER_DRIFT)
            }
            Field::MovingWallsSolid => {
                tally(&mut entry.solid, count_varints(value), BYTES_PER_SOLID)
            }
            Field::MovingWallsDriftOnce => {
                self.is_drift_once = decode_varint(&mut { value }).is_ok_and(|flag| flag != 0);
                0
            }
            Field::MovingWallsSymbols | Field::TileSymbols => value.len() * BYTES_PER_SYMBOL,
            Field::TileCells => tally(&mut entry.cells, 1, BYTES_PER_TILE_CELL),
            Field::TileExits => tally(&mut entry.exits, count_varints(value), BYTES_PER_MOVE),
            Field::TileGivesKeys => text + tally(&mut entry.gives_keys, 1, BYTES_PER_STRING),
            Field::TileNeedsKeys => text + tally(&mut entry.needs_keys, 1, BYTES_PER_STRING),
            Field::WalkerVariables
            | Field::WalkerActions
            | Field::ActionNeeds
            | Field::ActionSets
            | Field::ActionAdds
            | Field::TileNeeds
            | Field::TileSets
            | Field::TileAdds
            | Field::MazeGoalNeeds => BYTES_PER_WALKER_RULE,
            _ => match (field.is_list, field.message) {
                (true, Some(_)) => BYTES_PER_ENTRY,
                (true, None) => BYTES_PER_ENTRY + value.len() * BYTES_PER_MOVE,
                (false, Some(_)) => 0,
                (false, None) => text,
            },
        }
    }

    /// Ends a wall group or a tile.
    fn close_entry(&mut self) {
        let EntryLists { drift, solid, cells, exits, gives_keys, needs_keys } =
            std::mem::take(&mut self.entry);
        let is_drift_once = std::mem::take(&mut self.is_drift_once);
        let longest = &mut self.longest;
        let longest_drift =
            if is_drift_once { &mut self.longest_drift_once } else { &mut longest.drift };
        *longest_drift = drift.max(*longest_drift);
        longest.solid = solid.max(longest.solid);
        longest.cells = cells.max(longest.cells);
        longest.exits = exits.max(longest.exits);
        longest.gives_keys = gives_keys.max(longest.gives_keys);
        longest.needs_keys = needs_keys.max(longest.needs_keys);
    }

    /// Refuses a field that the contract lacks, and a list that is too long.
    #[inline]
    pub fn check(&self, limits: &Limits) -> Result<(), Error> {
        if let Some(unknown) = &self.unknown {
            return Err(unknown.to_error());
        }
        let check = |field: &str, count: usize, limit: usize, flag: &str| {
            if count <= limit { Ok(()) } else { Err(too_long(field, count, limit, flag)) }
        };
        let Limits { max_cycle, max_drift_once, max_key_names, .. } = *limits;
        let (longest, max_cells) = (&self.longest, limits.max_cells as usize);
        check("agents", self.agents, limits.max_agents, "--max-agents")?;
        check("move_cycle", self.move_sets, max_cycle, "--max-cycle")?;
        check("moving_walls", self.wall_groups, limits.max_wall_groups, "--max-wall-groups")?;
        check("moving_walls.drift", longest.drift, max_cycle, "--max-cycle")?;
        check("moving_walls.drift", self.longest_drift_once, max_drift_once, "--max-drift-once")?;
        check("moving_walls.solid", longest.solid, max_cycle, "--max-cycle")?;
        check("drawing", self.drawn_cells, max_cells, "--max-cells")?;
        check("keys_held", self.keys_held, max_key_names, "--max-key-names")?;
        check("tiles", self.tiles, limits.max_tiles, "--max-tiles")?;
        check("tiles.cells", longest.cells, max_cells, "--max-cells")?;
        check("tiles.exits", longest.exits, max_cycle.max(Move::ALL.len()), "--max-cycle")?;
        check("tiles.gives_keys", longest.gives_keys, max_key_names, "--max-key-names")?;
        check("tiles.needs_keys", longest.needs_keys, max_key_names, "--max-key-names")
    }
}

#[cold]
fn too_long(field: &str, count: usize, limit: usize, flag: &str) -> Error {
    let holder = if field == "agents" { "" } else { "maze." };
    let unit = if field == "drawing" { "cells" } else { "entries" };
    Error::too_large(
        format_args!("{holder}{field}: {count} {unit} are past the limit of {limit}"),
        flag,
    )
}

impl UnknownField {
    #[cold]
    fn to_error(&self) -> Error {
        let path: Vec<&str> = self.path.iter().rev().copied().collect();
        let holder = if path.is_empty() { "the request".to_owned() } else { path.join(".") };
        let message = format!(
            "{holder}: has a field number {} that this server does not know; is the server older \
             than the caller?",
            self.number
        );
        Error::new(Reason::BadMaze, message)
    }
}
