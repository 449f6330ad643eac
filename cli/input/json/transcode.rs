//! From JSON straight to protobuf's encoding, which can be held to the server's limit as it grows.
//!
//! The crates fall short of protobuf's JSON mapping: pbjson refuses `1e2` and most nulls, and
//! prost-reflect refuses `"1e2"`, lets a key be given twice, and takes thirty times the JSON in memory.

use std::collections::HashSet;
use std::fmt;

use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::{LOST_LETTER, schema, suggest};

/// From here on, a float stands for more than one whole number.
const INEXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The encoding so far.
pub struct Encoder<'a> {
    pub bytes: Vec<u8>,
    is_too_many: &'a dyn Fn(usize) -> bool,
    /// Whether the JSON has a bare U+FFFD. One that is written `\ufffd` was meant.
    has_lost_letter: bool,
    /// The numbers of the fields that each open object has named, outermost first.
    given: Vec<u32>,
}

impl<'a> Encoder<'a> {
    pub fn new(json: &str, is_too_many: &'a dyn Fn(usize) -> bool) -> Self {
        let has_lost_letter = !json.is_ascii() && json.contains(char::REPLACEMENT_CHARACTER);
        Self { bytes: Vec::with_capacity(128), is_too_many, has_lost_letter, given: Vec::new() }
    }

    /// Adds the fields of the JSON object that `json` holds next.
    pub fn read<'de, D: Deserializer<'de>>(
        &mut self,
        message: &MessageDescriptor,
        json: D,
    ) -> Result<(), D::Error> {
        json.deserialize_map(Object(self, message))
    }

    /// Whether reading failed because of the limit.
    pub fn is_too_large(&self) -> bool {
        (self.is_too_many)(self.bytes.len())
    }

    fn write(&mut self, field: &FieldDescriptor, content: &[u8]) {
        encode_key(field.number(), WireType::LengthDelimited, &mut self.bytes);
        encode_varint(content.len() as u64, &mut self.bytes);
        self.bytes.extend_from_slice(content);
    }

    /// Writes `field`'s key and a length, before whatever `write` adds.
    fn delimited<T, E>(
        &mut self,
        field: &FieldDescriptor,
        write: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        encode_key(field.number(), WireType::LengthDelimited, &mut self.bytes);
        let at = self.bytes.len();
        let written = write(self)?;
        let length = self.bytes.len() - at;
        encode_varint(length as u64, &mut self.bytes);
        self.bytes[at..].rotate_left(length);
        Ok(written)
    }
}

/// Reads an object as a message.
struct Object<'a, 'b>(&'a mut Encoder<'b>, &'a MessageDescriptor);

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self(encoder, message) = self;
        let (outer, mut chosen) = (encoder.given.len(), Vec::<FieldDescriptor>::new());
        while let Some(field) = object.next_key_seed(Key(message))? {
            if encoder.given[outer..].contains(&field.number()) {
                return Err(Error::custom(format_args!("'{}' is given twice", field.json_name())));
            }
            encoder.given.push(field.number());
            let is_set = object.next_value_seed(Field(encoder, &field))?;
            let oneof = field.containing_oneof().filter(|oneof| is_set && oneof.fields().len() > 1);
            if oneof.is_some() {
                if let Some(rival) = chosen.iter().find(|rival| rival.containing_oneof() == oneof) {
                    let (one, other) = (rival.json_name(), field.json_name());
                    return Err(Error::custom(format_args!("give '{one}' or '{other}', not both")));
                }
                chosen.push(field);
            }
        }
        encoder.given.truncate(outer);
        Ok(())
    }
}

/// Reads a key as its field.
struct Key<'a>(&'a MessageDescriptor);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = FieldDescriptor;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<FieldDescriptor, D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = FieldDescriptor;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<FieldDescriptor, E> {
        schema::field(self.0, key).ok_or_else(|| E::custom(suggest::unknown_field(key, self.0)))
    }
}

/// Reads all that stands under a key, and says whether it was more than `null`.
struct Field<'a, 'b>(&'a mut Encoder<'b>, &'a FieldDescriptor);

impl<'de> DeserializeSeed<'de> for Field<'_, '_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<bool, D::Error> {
        json.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Field<'_, '_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.1.is_map() { "an object" } else { "a list" })
    }

    fn visit_none<E: Error>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<bool, D::Error> {
        match self.1 {
            field if field.is_packed() => {
                self.0.delimited(field, |encoder| json.deserialize_seq(Field(encoder, field)))
            }
            field if field.is_list() => json.deserialize_seq(self),
            field if field.is_map() => json.deserialize_map(self),
            field => Single(self.0, field, &field.kind()).deserialize(json).map(|()| true),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<bool, A::Error> {
        let kind = self.1.kind();
        while list.next_element_seed(Single(self.0, self.1, &kind))?.is_some() {}
        Ok(true)
    }

    /// A map is encoded as a list of messages, each with a key and a value.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        let Kind::Message(entry) = self.1.kind() else { unreachable!("a map has entries") };
        let (key, value) = (entry.map_entry_key_field(), entry.map_entry_value_field());
        let mut keys = HashSet::new();
        while let Some(name) = map.next_key::<String>()? {
            self.0.delimited(self.1, |encoder| {
                let at = encoder.bytes.len();
                Single(encoder, &key, &key.kind()).visit_str(&name)?;
                if !keys.insert(encoder.bytes[at..].to_vec()) {
                    return Err(Error::custom(format_args!("'{name}' is given twice")));
                }
                map.next_value_seed(Single(encoder, &value, &value.kind()))
            })?;
        }
        Ok(true)
    }
}

/// Reads one value of a field, which is of that kind.
struct Single<'a, 'b>(&'a mut Encoder<'b>, &'a FieldDescriptor, &'a Kind);

impl<'a> Single<'a, '_> {
    /// Where to write a number. Those of a packed list share one key.
    fn number(self) -> &'a mut Vec<u8> {
        if !self.1.is_packed() {
            encode_key(self.1.number(), self.2.wire_type(), &mut self.0.bytes);
        }
        &mut self.0.bytes
    }

    /// The least and the most of a whole number.
    fn bounds(&self) -> Option<(i128, i128)> {
        Some(match self.2 {
            Kind::Uint32 | Kind::Fixed32 => (0, u32::MAX.into()),
            Kind::Uint64 | Kind::Fixed64 => (0, u64::MAX.into()),
            Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => (i64::MIN.into(), i64::MAX.into()),
            Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 | Kind::Enum(_) => {
                (i32::MIN.into(), i32::MAX.into())
            }
            _ => return None,
        })
    }

    fn whole<E: Error>(self, value: i128, found: Unexpected) -> Result<(), E> {
        match self.2 {
            Kind::Float | Kind::Double => return self.visit_f64(value as f64),
            _ if !self.bounds().is_some_and(|(least, most)| (least..=most).contains(&value)) => {
                return Err(E::invalid_value(found, &self));
            }
            Kind::Fixed32 | Kind::Sfixed32 => self.number().extend((value as u32).to_le_bytes()),
            Kind::Fixed64 | Kind::Sfixed64 => self.number().extend((value as u64).to_le_bytes()),
            Kind::Sint32 | Kind::Sint64 => {
                encode_varint((value << 1 ^ value >> 127) as u64, self.number());
            }
            _ => encode_varint(value as u64, self.number()),
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Single<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Self(encoder, field, kind) = self;
        match kind {
            // Such as a duration, which has a JSON form of its own.
            Kind::Message(message) if message.package_name() == "google.protobuf" => {
                let known = DynamicMessage::deserialize(message.clone(), json)?;
                encoder.write(field, &known.encode_to_vec());
            }
            Kind::Message(message) => {
                encoder.delimited(field, |inner| inner.read(message, json))?
            }
            _ => json.deserialize_any(Single(encoder, field, kind))?,
        }
        if encoder.is_too_large() { Err(Error::custom("the request is too large")) } else { Ok(()) }
    }
}

impl Visitor<'_> for Single<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.2, self.bounds()) {
            (Kind::Enum(values), _) => write!(f, "the name of a {}", values.name()),
            (_, Some((least, most))) => write!(f, "a whole number from {least} to {most}"),
            (Kind::Bool, _) => f.write_str("true or false"),
            (Kind::Float | Kind::Double, _) => f.write_str("a number"),
            _ => f.write_str("a string"),
        }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        let Kind::Bool = self.2 else {
            return Err(E::invalid_type(Unexpected::Bool(value), &self));
        };
        self.number().push(value.into());
        Ok(())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.whole(value.into(), Unexpected::Signed(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.whole(value.into(), Unexpected::Unsigned(value))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        match self.2 {
            Kind::Double => self.number().extend(value.to_le_bytes()),
            Kind::Float if (value as f32).is_finite() == value.is_finite() => {
                self.number().extend((value as f32).to_le_bytes());
            }
            _ if value.fract() == 0.0 && value.abs() < INEXACT_FLOAT => {
                return self.whole(value as i128, Unexpected::Float(value));
            }
            _ => return Err(E::invalid_value(Unexpected::Float(value), &self)),
        }
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        match self.2 {
            // Two letters that were lost would pass for the same symbol or name. An id changes no
            // answer, and a text may have a title, which its own reader judges.
            Kind::String
                if self.0.has_lost_letter
                    && text.contains(char::REPLACEMENT_CHARACTER)
                    && !matches!(self.1.name(), "id" | "text") =>
            {
                Err(E::custom(LOST_LETTER))
            }
            Kind::String => {
                self.0.write(self.1, text.as_bytes());
                Ok(())
            }
            Kind::Enum(values) => match values.get_value_by_name(text) {
                Some(value) => self.visit_i64(value.number().into()),
                None => Err(E::custom(suggest::unknown_value(text, values))),
            },
            _ => match (text.parse(), text.parse()) {
                (Ok(whole), _) => self.whole(whole, Unexpected::Str(text)),
                (_, Ok(float)) => self.visit_f64(float),
                _ => Err(E::invalid_type(Unexpected::Str(text), &self)),
            },
        }
    }
}

#[cfg(test)]
mod tests;
