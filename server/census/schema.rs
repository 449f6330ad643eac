//! The shape of the contract, as tables that `build.rs` writes from its descriptor.

/// The fields of a message.
pub(crate) struct Schema {
    /// By number.
    fields: &'static [Option<FieldSchema>],
    /// Numbers that are no field, and are harmless.
    pub reserved: &'static [u32],
}

pub(crate) struct FieldSchema {
    pub field: Field,
    pub name: &'static str,
    pub is_list: bool,
    /// What the field holds, if that is a message.
    pub message: Option<&'static Schema>,
}

impl Schema {
    #[inline]
    pub fn field(&self, number: u32) -> Option<&FieldSchema> {
        self.fields.get(number as usize)?.as_ref()
    }
}

// `enum Rpc` and its methods, `enum Field`, and a `Schema` for each message of a request.
include!(concat!(env!("OUT_DIR"), "/schema.rs"));
