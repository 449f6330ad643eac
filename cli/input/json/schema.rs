//! What the contract says of its messages.

use std::sync::LazyLock;

use mazeway::proto::{self, SolveRequest};
use prost::Name;
use prost_reflect::{DescriptorPool, FieldDescriptor, MessageDescriptor};

static CONTRACT: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(proto::FILE_DESCRIPTOR_SET).expect("it is compiled in")
});

pub fn descriptor<M: Name>() -> MessageDescriptor {
    CONTRACT.get_message_by_name(&M::full_name()).expect("it is in the contract")
}

/// The field that `key` spells, as in `moveCycle` or `move_cycle`.
pub fn field(message: &MessageDescriptor, key: &str) -> Option<FieldDescriptor> {
    message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key))
}

/// Whether `message` has a field called `key`, and no message within it has.
pub fn is_own_key(message: &MessageDescriptor, key: &str) -> bool {
    fn is_within(message: &MessageDescriptor, key: &str) -> bool {
        let mut inner = message.fields().filter_map(|field| field.kind().as_message().cloned());
        inner.any(|inner| field(&inner, key).is_some() || is_within(&inner, key))
    }
    field(message, key).is_some() && !is_within(message, key)
}

/// The keys that tell a file of mazes from other JSON: those under which a request holds its maze,
/// and two that give away a maze with no request around it.
pub fn telling_keys() -> impl Iterator<Item = &'static str> {
    static INPUTS: LazyLock<Vec<FieldDescriptor>> = LazyLock::new(|| {
        descriptor::<SolveRequest>().fields().filter(|f| f.containing_oneof().is_some()).collect()
    });
    INPUTS.iter().map(FieldDescriptor::name).chain(["goals", "costs"])
}
