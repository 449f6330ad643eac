//! From a cost field to its message.

use bytes::Bytes;

use super::{Move, SolveFieldResponse};
use crate::solver::Field;

fn costs(field: &Field) -> impl ExactSizeIterator<Item = i64> {
    field.costs().map(|cost| cost.map_or(-1, |cost| cost as i64))
}

fn moves(field: &Field) -> Vec<i32> {
    field.moves().iter().map(|step| step.map_or(Move::Unspecified, Into::into).into()).collect()
}

impl From<&Field> for SolveFieldResponse {
    fn from(field: &Field) -> Self {
        let (area, costs) = (field.area().map(Into::into), costs(field).collect());
        Self { area, costs, moves: moves(field), map_id: String::new() }
    }
}

/// The same bytes as a [`SolveFieldResponse`], written and read in a third of the time. prost would go
/// over the costs three times, check for room before each byte, and make two calls to read each.
#[derive(prost::Message)]
pub(crate) struct PackedField {
    #[prost(message, tag = 1)]
    area: Option<super::Area>,
    #[prost(bytes = "bytes", tag = 2)]
    costs: Bytes,
    #[prost(int32, repeated, tag = 3)]
    moves: Vec<i32>,
    #[prost(string, tag = 4)]
    map_id: String,
}

impl PackedField {
    #[cfg(feature = "server")]
    pub fn new(field: Field, map_id: String) -> Self {
        // A varint has at most ten bytes, and pages that are never written take no memory.
        let (mut packed, mut length) = (vec![0; 10 * field.costs().len()], 0);
        for cost in costs(&field) {
            let mut zigzag = (cost << 1 ^ cost >> 63) as u64;
            while zigzag >= 0x80 {
                (packed[length], length) = (zigzag as u8 | 0x80, length + 1);
                zigzag >>= 7;
            }
            (packed[length], length) = (zigzag as u8, length + 1);
        }
        packed.truncate(length);
        let (area, costs) = (field.area().map(Into::into), packed.into());
        Self { area, costs, moves: moves(&field), map_id }
    }

    /// `None` unless the costs are varints, one for each cell of the area.
    #[cfg(feature = "client")]
    pub fn unpack(self) -> Option<SolveFieldResponse> {
        let Self { area, costs: packed, moves, map_id } = self;
        let cells = area.map_or(0, |area| u64::from(area.rows) * u64::from(area.columns));
        let mut costs = Vec::with_capacity(cells.min(packed.len() as u64) as usize);
        let (mut zigzag, mut shift) = (0, 0);
        for &byte in &packed[..] {
            zigzag |= u64::from(byte & 0x7f).checked_shl(shift)?;
            shift += 7;
            if byte < 0x80 {
                costs.push((zigzag >> 1) as i64 ^ -(zigzag as i64 & 1));
                (zigzag, shift) = (0, 0);
            }
        }
        let is_whole = shift == 0 && costs.len() as u64 == cells;
        is_whole.then_some(SolveFieldResponse { area, costs, moves, map_id })
    }
}

#[cfg(all(test, feature = "client", feature = "server"))]
#[test]
fn a_packed_field_has_the_bytes_of_the_response() {
    use prost::Message;

    let costs = [63, i32::MAX, i32::MAX, 1, 0, 1, -1, 8128, -1, 5];
    let map = crate::Maze::builder(2, 5).costs(costs).goal((0, 0));
    let query = map.build_field(crate::FieldDirection::ToGoals).unwrap();
    let field = crate::Solver::new().include_route(true).solve_field(&query).unwrap();
    let response = SolveFieldResponse { map_id: "id".to_owned(), ..(&field).into() };
    assert!(response.costs.contains(&-1) && response.costs.iter().any(|&cost| cost > 1 << 31));
    let packed = PackedField::new(field, "id".to_owned());
    assert_eq!(packed.encode_to_vec(), response.encode_to_vec());
    let with = |costs| PackedField { costs, area: packed.area, ..Default::default() }.unpack();
    let (cut, endless) = (packed.costs.slice(..packed.costs.len() - 1), vec![0x80; 11].into());
    assert_eq!((with(cut), with(endless)), (None, None));
    assert_eq!(packed.unpack(), Some(response));
}
