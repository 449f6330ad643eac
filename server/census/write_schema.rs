//! A part of `build.rs`: writes the tables of `schema.rs` from the contract's descriptor.

use std::fmt::{self, Write};

use protox::prost_reflect::{FieldDescriptor, MessageDescriptor, ServiceDescriptor};

pub fn source(service: &ServiceDescriptor) -> Result<String, fmt::Error> {
    let mut out = String::new();
    write_rpcs(&mut out, service)?;
    let mut messages = Vec::new();
    service.methods().for_each(|method| collect_messages(method.input(), &mut messages));

    writeln!(out, "#[derive(Clone, Copy, PartialEq, Eq)] pub(crate) enum Field {{")?;
    for field in messages.iter().flat_map(MessageDescriptor::fields) {
        writeln!(out, "{},", variant(&field))?;
    }
    writeln!(out, "}}")?;
    messages.iter().try_for_each(|message| write_message(&mut out, message))?;
    Ok(out)
}

fn write_rpcs(out: &mut String, service: &ServiceDescriptor) -> fmt::Result {
    let [mut variants, mut all, mut names, mut unary, mut requests] = [const { String::new() }; 5];
    for method in service.methods() {
        let name = method.name();
        write!(variants, "{name},")?;
        write!(all, "Self::{name},")?;
        write!(names, "Self::{name} => {name:?},")?;
        write!(unary, "Self::{name} => {},", !method.is_client_streaming())?;
        write!(requests, "Self::{name} => &{},", table(&method.input()))?;
    }
    writeln!(
        out,
        "#[derive(Debug, Clone, Copy, PartialEq, Eq)] pub(crate) enum Rpc {{ {variants} }}
        impl Rpc {{
            pub fn named(name: &str) -> Option<Self> {{
                [{all}].into_iter().find(|rpc| rpc.name() == name)
            }}
            pub fn name(self) -> &'static str {{ match self {{ {names} }} }}
            pub fn is_unary(self) -> bool {{ match self {{ {unary} }} }}
            pub fn request(self) -> &'static Schema {{ match self {{ {requests} }} }}
        }}"
    )
}

/// Adds `message`, and all that it can hold.
fn collect_messages(message: MessageDescriptor, found: &mut Vec<MessageDescriptor>) {
    if !found.contains(&message) {
        found.push(message.clone());
        for inner in message.fields().filter_map(|field| field.kind().as_message().cloned()) {
            collect_messages(inner, found);
        }
    }
}

fn write_message(out: &mut String, message: &MessageDescriptor) -> fmt::Result {
    writeln!(out, "static {}: Schema = Schema {{ fields: &[", table(message))?;
    let last = message.fields().map(|field| field.number()).max().unwrap_or(0);
    for number in 0..=last {
        let Some(field) = message.get_field(number) else {
            writeln!(out, "None,")?;
            continue;
        };
        let inner = field.kind().as_message().map(|inner| format!("Some(&{})", table(inner)));
        writeln!(
            out,
            "Some(FieldSchema {{ field: Field::{}, name: {:?}, is_list: {}, message: {} }}),",
            variant(&field),
            field.name(),
            field.is_list(),
            inner.as_deref().unwrap_or("None"),
        )?;
    }
    let reserved: Vec<u32> = message.reserved_ranges().flatten().collect();
    writeln!(out, "], reserved: &{reserved:?} }};")
}

fn table(message: &MessageDescriptor) -> String {
    name(message).to_uppercase()
}

/// Such as `TileNeedsEntry`, for a message inside another.
fn name(message: &MessageDescriptor) -> String {
    message.full_name().trim_start_matches(message.package_name()).replace('.', "")
}

/// Such as `MazeMoveCycle`.
fn variant(field: &FieldDescriptor) -> String {
    let (initial, rest) = field.json_name().split_at(1);
    format!("{}{}{rest}", name(field.parent_message()), initial.to_uppercase())
}
