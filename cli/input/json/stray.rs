//! Lines between the requests: which are only for people, and which may be data.

pub fn is_comment(line: &str) -> bool {
    line.starts_with("//") || line.starts_with("# ") || (line.starts_with('#') && !is_row(line))
}

/// Whether `line` begins as a field does.
pub fn is_field(line: &str) -> bool {
    let after_key = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    after_key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// Whether `line` is a piece of a request, a JSON value that is none, or a row of a maze.
pub fn is_data(line: &str) -> bool {
    let is_value =
        serde_json::from_str(line).is_ok_and(|value: serde_json::Value| !value.is_number());
    line.contains(['{', '}']) || line.contains("\":") || is_field(line) || is_value || is_row(line)
}

/// One number may count the requests or be an answer, and a line of `#` is a banner.
fn is_row(line: &str) -> bool {
    let words = || line.split([' ', '\t', ',', ';', '[', ']']).filter(|word| !word.is_empty());
    let is_drawn = |word: &str| word.chars().all(|cell| ".#SG0123456789".contains(cell));
    (words().count() > 1 && words().all(|word| word.parse::<i64>().is_ok()))
        || (words().all(is_drawn) && line.contains(['.', 'S', 'G']) && line.parse::<f64>().is_err())
}
