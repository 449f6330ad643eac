//! One request in protobuf's JSON form.

use std::sync::LazyLock;

use mazeway::proto::{self, Reason, SolveRequest};
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

static REQUEST: LazyLock<MessageDescriptor> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(proto::FILE_DESCRIPTOR_SET).ok();
    pool.and_then(|pool| pool.get_message_by_name("mazeway.v1.SolveRequest"))
        .expect("it is compiled in")
});

/// What a maze that was not wrapped in a request is likely to begin with.
const MAZE_FIELDS: [&str; 5] = ["rows", "columns", "costs", "start", "goals"];

/// A request in protobuf's JSON form, on one line.
pub fn to_json(request: &SolveRequest) -> Result<String, Box<dyn std::error::Error>> {
    let mut message = DynamicMessage::new(REQUEST.clone());
    message.transcode_from(request)?;
    Ok(serde_json::to_string(&message)?)
}

/// `json` begins at `line` and `column` of its file.
pub fn parse(json: &str, line: usize, column: usize) -> Result<SolveRequest, proto::Error> {
    let message = deserialize(json).or_else(|_| {
        let tidy = tidied(json);
        deserialize(&tidy).map_err(|error| explain(&tidy, &error, line, column))
    })?;
    message.transcode_to().map_err(|error| proto::Error::new(Reason::BadMaze, error.to_string()))
}

fn deserialize(json: &str) -> Result<DynamicMessage, serde_json::Error> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let message = DynamicMessage::deserialize(REQUEST.clone(), &mut deserializer)?;
    deserializer.end().map(|()| message)
}

fn explain(
    json: &str,
    error: &serde_json::Error,
    first_line: usize,
    first_column: usize,
) -> proto::Error {
    // Tracking the path is slow, so only a request that has failed is read with it.
    let (mut deserializer, mut track) =
        (serde_json::Deserializer::from_str(json), serde_path_to_error::Track::new());
    let _ = DynamicMessage::deserialize(
        REQUEST.clone(),
        serde_path_to_error::Deserializer::new(&mut deserializer, &mut track),
    );
    let path = track.path().to_string();
    let path = path.trim_end_matches(['.', '?']);

    let text = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at = text.char_indices().take_while(|&(offset, _)| offset < error.column()).count();
    let excerpt: String = text.chars().skip(at.saturating_sub(32)).take(48).collect();
    let (line, column) = (
        first_line + error.line().max(1) - 1,
        at.max(1) + if error.line() > 1 { 0 } else { first_column - 1 },
    );

    let message = error.to_string();
    let cause: String = message
        .rsplit_once(" at line ")
        .map_or(&*message, |parts| parts.0)
        .chars()
        .take(200)
        .collect();
    let cause = match path {
        _ if error.is_eof() => "the request is cut short".to_owned(),
        "" if MAZE_FIELDS.iter().any(|field| cause.ends_with(&format!("'{field}'"))) => {
            format!("{cause}; a maze goes inside {{\"maze\": …}}")
        }
        "" => cause,
        _ => format!("{}: {cause}", path.chars().take(200).collect::<String>()),
    };
    let reason = if error.is_data() { Reason::BadMaze } else { Reason::BadText };
    proto::Error::new(
        reason,
        format!("line {line}, column {column}: {cause}; the line reads `{}`", excerpt.trim()),
    )
}

/// Mends what pasting and editing by hand do to JSON outside its strings: Unicode spaces, minus
/// signs and quotes, `//` comments and trailing commas. Every character keeps its line and column.
fn tidied(json: &str) -> String {
    let mut tidy: Vec<char> = Vec::with_capacity(json.len());
    let mut characters = json.trim_end().chars().peekable();
    let mut comma = None;
    while let Some(character) = characters.next() {
        match character {
            '"' | '“' | '”' => {
                tidy.push('"');
                while let Some(inner) = characters.next() {
                    let is_end = inner == '"' || (character != '"' && matches!(inner, '“' | '”'));
                    tidy.push(if is_end { '"' } else { inner });
                    tidy.extend(characters.next_if(|_| inner == '\\'));
                    if is_end {
                        break;
                    }
                }
                comma = None;
            }
            '/' if characters.peek() == Some(&'/') => {
                while characters.next_if(|&next| next != '\n').is_some() {}
            }
            '\n' => tidy.push('\n'),
            _ if character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}') => {
                tidy.push(' ')
            }
            _ => {
                if let (Some(comma), ']' | '}') = (comma, character) {
                    tidy[comma] = ' ';
                }
                comma = (character == ',').then_some(tidy.len());
                tidy.push(if matches!(character, '−' | '–') { '-' } else { character });
            }
        }
    }
    tidy.into_iter().collect()
}
