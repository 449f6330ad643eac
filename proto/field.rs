//! From a cost field to its message.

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

/// The same bytes as a [`SolveFieldResponse`], in a third of the time. prost would go over the costs
/// three times, and check for room before each byte.
#[cfg(feature = "server")]
#[derive(prost::Message)]
pub(crate) struct PackedField {
    #[prost(message, tag = 1)]
    area: Option<super::Area>,
    #[prost(bytes = "vec", tag = 2)]
    costs: Vec<u8>,
    #[prost(int32, repeated, tag = 3)]
    moves: Vec<i32>,
    #[prost(string, tag = 4)]
    map_id: String,
}

#[cfg(feature = "server")]
impl PackedField {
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
        Self { area: field.area().map(Into::into), costs: packed, moves: moves(&field), map_id }
    }
}

#[cfg(all(test, feature = "server"))]
#[test]
fn a_packed_field_has_the_bytes_of_the_response() {
    use prost::Message;

    let costs = [63, i32::MAX, i32::MAX, 1, 0, 1, -1, 8128, -1, 5];
    let map = crate::Maze::builder(2, 5).costs(costs).goal((0, 0));
    let query = map.build_field(crate::FieldDirection::ToGoals).unwrap();
    let field = crate::Solver::new().include_route(true).solve_field(&query).unwrap();
    let response = SolveFieldResponse { map_id: "id".to_owned(), ..(&field).into() };
    assert!(response.costs.contains(&-1) && response.costs.iter().any(|&cost| cost > 1 << 31));
    assert_eq!(PackedField::new(field, "id".to_owned()).encode_to_vec(), response.encode_to_vec());
}
