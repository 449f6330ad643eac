//! Counts what an encoded request holds, without decoding it.
//!
//! Two bytes on the wire can decode to a hundred, so the limits on lists are checked, and the
//! memory is asked for, before prost allocates anything.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::Error;

// Field numbers. Both requests give a number the same meaning, so one census serves both.
const ID: u32 = 1;
const MAZE: u32 = 2;
const TEXT: u32 = 3;
const MOVES: u32 = 6;
const MAZE_COSTS: u32 = 3;
const MAZE_GOALS: u32 = 5;
const MAZE_MOVE_CYCLE: u32 = 6;
const MAZE_MOVING_WALLS: u32 = 7;
const WALLS_CELLS: u32 = 1;
const WALLS_DRIFT: u32 = 2;
const WALLS_SOLID: u32 = 3;

// Bytes at the worst moment between decoding and the finished maze, with room for a list to double.
const BYTES_A_TEXT_BYTE: usize = 3;
const BYTES_A_COST_BYTE: usize = 2;
const BYTES_A_MOVE: usize = 9;
const BYTES_A_DRIFT: usize = 33;
const BYTES_A_GOAL: usize = 48;
const BYTES_A_WALL: usize = 96;
const BYTES_A_GROUP: usize = 1024;
const BYTES_A_MOVE_SET: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ListLimits {
    pub cycle: usize,
    pub wall_groups: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Census<'a> {
    pub id: Option<&'a str>,
    /// An upper estimate of the memory needed to decode the request and build its maze.
    pub bytes: usize,
    move_sets: usize,
    wall_groups: usize,
    longest_drift: usize,
    longest_solid: usize,
}

/// Calls `visit` with each field's number and bytes. `None` if `message` is not protobuf.
fn each_field<'a>(
    mut message: &'a [u8],
    mut visit: impl FnMut(u32, &'a [u8]) -> Option<()>,
) -> Option<()> {
    while !message.is_empty() {
        let (number, wire_type) = decode_key(&mut message).ok()?;
        let value = if wire_type == WireType::LengthDelimited {
            let length = decode_varint(&mut message).ok()?;
            message.split_off(..usize::try_from(length).ok()?)?
        } else {
            let before = message;
            skip_field(wire_type, number, &mut message, DecodeContext::default()).ok()?;
            &before[..before.len() - message.len()]
        };
        visit(number, value)?;
    }
    Some(())
}

fn count_varints(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte < 0x80).count()
}

impl<'a> Census<'a> {
    /// `None` if `request` is not protobuf.
    pub fn take(request: &'a [u8]) -> Option<Self> {
        let mut census = Self::default();
        each_field(request, |number, value| {
            match number {
                ID => {
                    census.id = std::str::from_utf8(value).ok();
                    census.bytes += value.len() * BYTES_A_TEXT_BYTE;
                }
                MAZE => census.count_maze(value)?,
                TEXT => census.bytes += value.len() * BYTES_A_TEXT_BYTE,
                MOVES => census.bytes += value.len() * BYTES_A_MOVE,
                _ => {}
            }
            Some(())
        })?;
        Some(census)
    }

    fn count_maze(&mut self, maze: &[u8]) -> Option<()> {
        each_field(maze, |number, value| {
            match number {
                MAZE_COSTS => self.bytes += value.len() * BYTES_A_COST_BYTE,
                MAZE_GOALS => self.bytes += BYTES_A_GOAL,
                MAZE_MOVE_CYCLE => {
                    self.move_sets += 1;
                    self.bytes += BYTES_A_MOVE_SET + value.len() * BYTES_A_MOVE;
                }
                MAZE_MOVING_WALLS => self.count_wall_group(value)?,
                _ => {}
            }
            Some(())
        })
    }

    fn count_wall_group(&mut self, group: &[u8]) -> Option<()> {
        let (mut walls, mut drift, mut solid) = (0, 0, 0);
        each_field(group, |number, value| {
            match number {
                WALLS_CELLS => walls += 1,
                WALLS_DRIFT => drift += count_varints(value),
                WALLS_SOLID => solid += count_varints(value),
                _ => {}
            }
            Some(())
        })?;
        self.wall_groups += 1;
        self.longest_drift = self.longest_drift.max(drift);
        self.longest_solid = self.longest_solid.max(solid);
        self.bytes += BYTES_A_GROUP + walls * BYTES_A_WALL + drift * BYTES_A_DRIFT + solid * 2;
        Some(())
    }

    pub fn check(&self, limits: ListLimits) -> Result<(), Error> {
        let lists = [
            ("move_cycle", self.move_sets, limits.cycle, "--max-cycle"),
            ("moving_walls", self.wall_groups, limits.wall_groups, "--max-wall-groups"),
            ("moving_walls.drift", self.longest_drift, limits.cycle, "--max-cycle"),
            ("moving_walls.solid", self.longest_solid, limits.cycle, "--max-cycle"),
        ];
        match lists.into_iter().find(|&(_, count, limit, _)| count > limit) {
            Some((field, count, limit, flag)) => Err(Error::too_large(
                format_args!("maze.{field}: {count} entries are past the limit of {limit}"),
                flag,
            )),
            None => Ok(()),
        }
    }
}
