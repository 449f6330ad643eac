//! Looks through an encoded request, without decoding it.
//!
//! Two bytes on the wire can decode to hundreds, so the memory is asked for before prost allocates
//! anything. The walk also finds the fields that the contract lacks, which prost would drop in silence.

use std::sync::LazyLock;

use foldhash::HashMap;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};

use crate::proto::FILE_DESCRIPTOR_SET;

// Bytes at the worst moment between decoding and the finished maze, with room for a list to double.
const BYTES_PER_TEXT_BYTE: usize = 3;
const BYTES_PER_COST_BYTE: usize = 2;
const BYTES_PER_VARINT_BYTE: usize = 9;
/// For a string in a list, and for each field that a message in a list could have.
const BYTES_PER_FIELD: usize = 112;
/// A map's tree makes room for eleven entries at once.
const BYTES_PER_MAP_ENTRY: usize = 2048;

/// The messages of the contract, by the names that fields give them.
pub(super) static MESSAGES: LazyLock<HashMap<String, DescriptorProto>> = LazyLock::new(|| {
    let contract = FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).expect("the build encoded it");
    let mut messages = HashMap::default();
    for file in &contract.file {
        for message in &file.message_type {
            let name = format!(".{}.{}", file.package(), message.name());
            for inner in &message.nested_type {
                messages.insert(format!("{name}.{}", inner.name()), inner.clone());
            }
            messages.insert(name, message.clone());
        }
    }
    messages
});

pub(super) enum Fault {
    NotProtobuf,
    /// With the names of the fields around it, from the outside in.
    UnknownField(i32, Vec<&'static str>),
}

/// An upper estimate of the memory to decode `message` and convert it. What a maze needs beyond
/// that is in `size.rs`.
pub(super) fn price(schema: &'static DescriptorProto, mut message: &[u8]) -> Result<usize, Fault> {
    let mut bytes = 0;
    while !message.is_empty() {
        let (number, value) = next_field(&mut message).ok_or(Fault::NotProtobuf)?;
        let is_reserved = || {
            schema.reserved_range.iter().any(|range| (range.start()..range.end()).contains(&number))
        };
        match schema.field.iter().find(|field| field.number() == number) {
            Some(field) => bytes += field_price(field, value)?,
            None if is_reserved() => {}
            None => return Err(Fault::UnknownField(number, Vec::new())),
        }
    }
    Ok(bytes)
}

fn field_price(field: &'static FieldDescriptorProto, value: &[u8]) -> Result<usize, Fault> {
    let entries = usize::from(field.label() == Label::Repeated);
    Ok(match field.r#type() {
        Type::Message => {
            let schema = &MESSAGES[field.type_name()];
            let is_map = schema.options.as_ref().is_some_and(|options| options.map_entry());
            let own =
                if is_map { BYTES_PER_MAP_ENTRY } else { schema.field.len() * BYTES_PER_FIELD };
            let mut inside = price(schema, value);
            if let Err(Fault::UnknownField(_, path)) = &mut inside {
                path.insert(0, field.name());
            }
            entries * own + inside?
        }
        Type::String => entries * BYTES_PER_FIELD + value.len() * BYTES_PER_TEXT_BYTE,
        Type::Sfixed32 => value.len() * BYTES_PER_COST_BYTE,
        _ => value.len() * BYTES_PER_VARINT_BYTE,
    })
}

/// Takes the next field off `message`, as its number and its bytes.
fn next_field<'a>(message: &mut &'a [u8]) -> Option<(i32, &'a [u8])> {
    let (number, wire_type) = decode_key(message).ok()?;
    if wire_type == WireType::LengthDelimited {
        let length = decode_varint(message).ok()?;
        return Some((number as i32, message.split_off(..usize::try_from(length).ok()?)?));
    }
    let before = *message;
    skip_field(wire_type, number, message, DecodeContext::default()).ok()?;
    Some((number as i32, &before[..before.len() - message.len()]))
}
