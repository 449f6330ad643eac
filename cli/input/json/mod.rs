//! Requests and rules in protobuf's JSON form.

pub mod schema;
mod split;
mod stray;
mod suggest;
mod tidy;
mod transcode;

use std::io::BufRead;

use mazeway::proto::{self, Reason};
use prost::Name;
use prost_reflect::{DynamicMessage, MessageDescriptor};

use self::split::{Piece, Position, Splitter};
use self::tidy::tidied;
use self::transcode::Encoder;
use super::limit::SizeLimit;

/// The most characters of a cause, or of a field's path, that an error repeats.
const LONGEST_CAUSE: usize = 400;
const LOST_LETTER: &str = "a character could not be decoded; save the file as UTF-8";

/// One message of a file, or the reason why there is none.
pub struct Found<M> {
    pub message: Result<M, proto::Error>,
    /// The line on which it begins, unless it is an error of the whole file.
    pub line: Option<usize>,
    pub json: String,
    /// Whether the next follows with no wait.
    pub has_more: bool,
}

/// The messages in a stream of UTF-8, each as soon as it has arrived.
pub fn read<M: Name + Default>(
    mut stream: impl BufRead,
    limit: &SizeLimit,
) -> impl Iterator<Item = Found<M>> {
    let parser = Parser { message: schema::descriptor::<M>(), limit };
    let mut pieces = Splitter::new();
    std::iter::from_fn(move || {
        let Piece { text, begin } = pieces.next(&mut stream, &parser)?;
        let (message, json) = match text {
            Ok(json) => (parser.parse(&json, begin), json),
            Err(problem) => (Err(proto::Error::new(Reason::BadText, problem)), String::new()),
        };
        let line = (begin.line > 0).then_some(begin.line);
        Some(Found { message, line, json, has_more: pieces.has_more() })
    })
}

/// A message in protobuf's JSON form, on one line.
pub fn to_json<M: Name>(message: &M) -> Result<String, Box<dyn std::error::Error>> {
    let mut dynamic = DynamicMessage::new(schema::descriptor::<M>());
    dynamic.transcode_from(message)?;
    Ok(serde_json::to_string(&dynamic)?)
}

enum Failure {
    TooLarge,
    Invalid(serde_json::Error),
}

/// Reads messages of one type.
struct Parser<'a> {
    message: MessageDescriptor,
    limit: &'a SizeLimit,
}

impl Parser<'_> {
    /// `json` begins at `begin` in its file.
    fn parse<M: Name + Default>(&self, json: &str, begin: Position) -> Result<M, proto::Error> {
        match self.encode_tolerantly(json) {
            Ok(encoded) => M::decode(&encoded[..])
                .map_err(|error| proto::Error::new(Reason::BadMaze, error.to_string())),
            Err(Failure::TooLarge) => Err(self.limit.error()),
            Err(Failure::Invalid(error)) => {
                let json = tidied(json);
                Err(explain(&json, &error, begin, &self.failing_path(&json)))
            }
        }
    }

    /// Whether a message that begins with `json` gets an error however it goes on.
    fn is_lost(&self, json: &str) -> bool {
        match self.encode_tolerantly(json) {
            Err(Failure::TooLarge) => true,
            // The word that was cut in two may seem to be at fault, so ask without it as well.
            Err(Failure::Invalid(error)) if !error.is_eof() => {
                let shorter = &json[..json.rfind([',', ' ', '\n']).unwrap_or(0)];
                matches!(self.encode_tolerantly(shorter), Err(Failure::Invalid(error)) if !error.is_eof())
            }
            _ => false,
        }
    }

    fn encode_tolerantly(&self, json: &str) -> Result<Vec<u8>, Failure> {
        match self.encode(json) {
            Err(Failure::Invalid(error)) if !error.is_eof() => self.encode(&tidied(json)),
            result => result,
        }
    }

    fn encode(&self, json: &str) -> Result<Vec<u8>, Failure> {
        let mut deserializer = serde_json::Deserializer::from_str(json.trim_end());
        let is_too_many = |bytes| self.limit.is_passed_by(bytes);
        let mut encoder = Encoder::new(json, &is_too_many);
        match encoder.read(&self.message, &mut deserializer).and_then(|()| deserializer.end()) {
            Ok(()) => Ok(encoder.bytes),
            Err(_) if encoder.is_too_large() => Err(Failure::TooLarge),
            Err(error) => Err(Failure::Invalid(error)),
        }
    }

    /// The field at which reading fails, such as `maze.goals[2].row`. Empty at the top.
    fn failing_path(&self, json: &str) -> String {
        // Tracking the path is slow, so only a request that has failed is read with it.
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let mut track = serde_path_to_error::Track::new();
        let tracked = serde_path_to_error::Deserializer::new(&mut deserializer, &mut track);
        let _ = Encoder::new(json, &|_| false).read(&self.message, tracked);
        track.path().to_string().trim_end_matches(['.', '?']).chars().take(LONGEST_CAUSE).collect()
    }
}

fn explain(json: &str, error: &serde_json::Error, begin: Position, path: &str) -> proto::Error {
    let text = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at = text.char_indices().take_while(|&(offset, _)| offset < error.column()).count();
    let excerpt: String = text.chars().skip(at.saturating_sub(32)).take(48).collect();
    let line = begin.line + error.line().max(1) - 1;
    let column = at.max(1) + if error.line() > 1 { 0 } else { begin.column - 1 };

    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let is_lost_letter =
        text.chars().nth(at.saturating_sub(1)) == Some(char::REPLACEMENT_CHARACTER);
    let cause = if is_lost_letter { LOST_LETTER } else { cause };
    let cause: String = cause.chars().take(LONGEST_CAUSE).collect();
    let cause = match path {
        _ if error.is_eof() => "the JSON is cut short".to_owned(),
        "" => cause,
        path => format!("{path}: {cause}"),
    };
    let reason = if error.is_data() { Reason::BadMaze } else { Reason::BadText };
    proto::Error::new(
        reason,
        format!("line {line}, column {column}: {cause}; the line reads `{}`", excerpt.trim()),
    )
}
