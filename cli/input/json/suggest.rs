//! What to say of a name that the contract does not have.

use prost_reflect::{EnumDescriptor, MessageDescriptor};

use super::schema;

/// The most of a name that is compared or quoted.
const LONGEST_NAME: usize = 40;

pub fn unknown_field(key: &str, message: &MessageDescriptor) -> String {
    let names = || message.fields().map(|field| field.json_name().to_owned());
    let holder =
        message.fields().filter(|field| !field.is_list() && !field.is_map()).find(|field| {
            field.kind().as_message().is_some_and(|inner| schema::field(inner, key).is_some())
        });
    let advice = match (nearest(key, "", names()), holder) {
        (Some(name), _) => format!("did you mean '{name}'?"),
        (None, Some(holder)) => format!("it goes inside {{\"{}\": …}}", holder.json_name()),
        (None, None) => choices(names()),
    };
    format!("unknown field '{}' ({advice})", shortened(key))
}

pub fn unknown_value(name: &str, values: &EnumDescriptor) -> String {
    let unspecified = values.default_value();
    let prefix = unspecified.name().trim_end_matches("UNSPECIFIED");
    let names = || {
        let meant = values.values().filter(|value| value.number() != unspecified.number());
        meant.map(|value| value.name().to_owned())
    };
    let advice = match nearest(name, prefix, names()) {
        Some(name) => format!("did you mean '{name}'?"),
        None => choices(names()),
    };
    format!("unknown value '{}' ({advice})", shortened(name))
}

fn shortened(name: &str) -> String {
    name.chars().take(LONGEST_NAME).collect()
}

fn choices(names: impl Iterator<Item = String>) -> String {
    format!("expected one of {}", names.collect::<Vec<_>>().join(", "))
}

/// The one of `names` that is fewest slips away from `typed`, if they are few. Letter case,
/// punctuation and the `prefix` that all the names share count for nothing.
fn nearest(typed: &str, prefix: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let plain = |name: &str| {
        shortened(name).to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
    };
    let (typed, prefix) = (plain(typed), plain(prefix));
    let near = names.filter_map(|name| {
        let whole = plain(&name);
        let own = whole.strip_prefix(&prefix)?;
        let slips = strsim::osa_distance(&typed, &whole).min(strsim::osa_distance(&typed, own));
        (slips <= (own.len() / 3).max(1)).then_some((slips, name))
    });
    near.min_by_key(|(slips, _)| *slips).map(|(_, name)| name)
}
