//! Kinds of field that no request has, against prost-reflect's reader.

use prost_reflect::DescriptorPool;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, MessageOptions};

use super::*;

/// `message Sample { T one = 1; repeated T list = 2; map<string, Sample> map = 3; }`
fn sample(kind: Type) -> MessageDescriptor {
    let field =
        |name: &str, number, label: Label, kind: Type, of: Option<&str>| FieldDescriptorProto {
            name: Some(name.into()),
            number: Some(number),
            label: Some(label.into()),
            r#type: Some(kind.into()),
            type_name: of.map(Into::into),
            ..Default::default()
        };
    let entry = DescriptorProto {
        name: Some("MapEntry".into()),
        field: vec![
            field("key", 1, Label::Optional, Type::String, None),
            field("value", 2, Label::Optional, Type::Message, Some(".Sample")),
        ],
        options: Some(MessageOptions { map_entry: Some(true), ..Default::default() }),
        ..Default::default()
    };
    let sample = DescriptorProto {
        name: Some("Sample".into()),
        field: vec![
            field("one", 1, Label::Optional, kind, None),
            field("list", 2, Label::Repeated, kind, None),
            field("map", 3, Label::Repeated, Type::Message, Some(".Sample.MapEntry")),
        ],
        nested_type: vec![entry],
        ..Default::default()
    };
    let file = FileDescriptorProto {
        name: Some("sample.proto".into()),
        message_type: vec![sample],
        syntax: Some("proto3".into()),
        ..Default::default()
    };
    let mut pool = DescriptorPool::new();
    pool.add_file_descriptor_proto(file).unwrap();
    pool.get_message_by_name("Sample").unwrap()
}

fn read(message: &MessageDescriptor, json: &str) -> serde_json::Result<DynamicMessage> {
    let mut encoder = Encoder::new(json, &|_| false);
    encoder.read(message, &mut serde_json::Deserializer::from_str(json))?;
    Ok(DynamicMessage::decode(message.clone(), &encoder.bytes[..]).unwrap())
}

#[test]
fn every_scalar_is_read_alone_in_a_list_and_in_a_map() {
    use Type::*;
    let values = r#"1 -1 300 1e2 2.5 "7" "-7" 2147483647 2147483648 -2147483648 -2147483649
        4294967295 4294967296 "9223372036854775807" "9223372036854775808" "-9223372036854775808"
        18446744073709551615 "18446744073709551616" 1e39 "Infinity" true "word" {}"#;
    let signed = [Int32, Int64, Sint32, Sint64, Sfixed32, Sfixed64];
    let others = [Uint32, Uint64, Fixed32, Fixed64, Float, Double, Bool, String];
    for message in signed.into_iter().chain(others).map(sample) {
        let mut accepted = 0;
        for value in values.split_whitespace() {
            let inner = format!(r#""one": {value}, "list": [{value}, {value}]"#);
            let json = format!(r#"{{"map": {{"a": {{{inner}}}, "b": {{}}}}, {inner}}}"#);
            let mut peer = serde_json::Deserializer::from_str(&json);
            let expected = DynamicMessage::deserialize(message.clone(), &mut peer).ok();
            accepted += usize::from(expected.is_some());
            assert_eq!(read(&message, &json).ok(), expected, "{json}");
        }
        assert!(accepted > 0);
    }
}

#[test]
fn a_map_is_as_strict_as_a_message() {
    for (map, cause) in [
        (r#"{"a": {}, "a": {}}"#, "'a' is given twice"),
        (r#"{"a": null}"#, "expected an object"),
        ("[]", "expected an object"),
        ("{\"\u{fffd}\": {}}", "UTF-8"),
    ] {
        let error = read(&sample(Type::Bool), &format!(r#"{{"map": {map}}}"#)).unwrap_err();
        assert!(error.to_string().contains(cause), "{map}: {error}");
    }
}
