//! Cuts a stream of JSON into its requests, so that a damaged one loses no other.
//!
//! The requests may follow each other or stand in an array, with titles and code fences around.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use super::{Parser, schema, stray};
use crate::input::limit::MOST_BYTES;

/// What is kept of a request that is being skipped: enough to see the next one begin.
const TAIL: usize = 4096;
/// Room for a small board.
const USUAL_LENGTH: usize = 128;

/// A place in a file, counted from 1. The default stands for the whole file.
#[derive(Debug, Clone, Copy, Default)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The text of one request, or of something that was meant to be one.
pub struct Piece {
    /// Or what is wrong here.
    pub text: Result<String, String>,
    pub begin: Position,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Between,
    /// In a line that is no JSON: a title, or a request that has lost its beginning.
    Stray,
    Code,
    String,
    Escape,
    Comment,
}

#[derive(Default)]
pub struct Splitter {
    mode: Mode,
    /// The piece so far, and where it begins.
    bytes: Vec<u8>,
    begin: Position,
    depth: usize,
    /// An inner `{` that begins a line: its offset in the piece, and its place.
    fresh_brace: Option<(usize, Position)>,
    /// How long the piece was when it was last found worth reading on.
    checked_length: usize,
    /// Whether the piece has been given out already, because its beginning is enough to refuse it.
    is_skipping: bool,
    is_in_array: bool,
    /// The line on which the last piece ended, and whether a comma followed it there.
    last_end: (usize, bool),
    at: Position,
    is_after_return: bool,
    found: VecDeque<Piece>,
    has_ended: bool,
}

/// How many of `bytes` are ASCII that neither ends nor begins anything within a piece.
fn plain_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b'\\', b'n', ..] => 2,
            [] | [b'"' | b'/' | b'\\' | ..b' ' | b'{'.., ..] => return length,
            _ => 1,
        };
    }
}

impl Splitter {
    pub fn new() -> Self {
        Self { at: Position { line: 1, column: 0 }, ..Self::default() }
    }

    /// Reads no more of `stream` than it takes.
    pub fn next(&mut self, stream: &mut impl BufRead, parser: &Parser) -> Option<Piece> {
        while !self.has_more() && !self.has_ended {
            match stream.fill_buf() {
                Ok([]) => self.end(),
                Ok(bytes) => {
                    let length = bytes.len();
                    self.feed_all(bytes, parser);
                    stream.consume(length);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    (self.begin, self.has_ended) = (Position::default(), true);
                    self.refuse(error);
                }
            }
        }
        self.found.pop_front()
    }

    /// Whether the next piece is ready. The last one waits while more of its fields may follow.
    pub fn has_more(&self) -> bool {
        let may_go_on =
            self.mode == Mode::Stray || (self.mode == Mode::Between && !self.is_in_array);
        self.found.len() > usize::from(self.last_end.1 && may_go_on)
    }

    fn feed_all(&mut self, mut bytes: &[u8], parser: &Parser) {
        if self.mode != Mode::Between {
            self.make_room(bytes.len(), parser);
        }
        while let Some((&byte, rest)) = bytes.split_first() {
            self.feed(byte, parser);
            bytes = rest;
            if !matches!(self.mode, Mode::Between | Mode::Escape) && !self.is_after_return {
                let plain;
                (plain, bytes) = bytes.split_at(plain_length(bytes));
                self.bytes.extend_from_slice(plain);
                self.at.column += plain.len();
            }
        }
    }

    fn feed(&mut self, byte: u8, parser: &Parser) {
        if std::mem::replace(&mut self.is_after_return, byte == b'\r') && byte == b'\n' {
            return;
        }
        let byte = if byte == b'\r' { b'\n' } else { byte };
        // A character's further bytes take no column.
        self.at.column += usize::from(!matches!(byte, 0x80..0xc0));
        if self.mode == Mode::Between {
            self.between(byte);
        } else {
            self.bytes.push(byte);
            self.within(byte, parser);
        }
        if byte == b'\n' {
            self.at = Position { line: self.at.line + 1, column: 0 };
        }
    }

    fn between(&mut self, byte: u8) {
        match byte {
            b'[' | b']' => self.is_in_array = byte == b'[',
            b',' if self.at.line == self.last_end.0 => self.last_end.1 = true,
            // Bytes beyond ASCII are pasted spaces, or the beginning of a title.
            b',' | b'`' | ..=b' ' | 0x80.. => {}
            _ => {
                self.bytes.reserve(USUAL_LENGTH);
                self.bytes.push(byte);
                self.begin = self.at;
                (self.mode, self.depth) = (if byte == b'{' { Mode::Code } else { Mode::Stray }, 1);
            }
        }
    }

    fn within(&mut self, byte: u8, parser: &Parser) {
        match (self.mode, byte) {
            (Mode::Stray, b'\n') => self.finish(),
            // JSON has no line ends in strings, so this one was left open.
            (_, b'\n') => self.mode = Mode::Code,
            (Mode::Escape, _) | (Mode::Code, b'"') => self.mode = Mode::String,
            (Mode::String, b'\\') => self.mode = Mode::Escape,
            (Mode::String, b'"') => {
                self.mode = Mode::Code;
                self.resume_at_fresh_request(parser);
            }
            (Mode::Code, b'/') if self.bytes.ends_with(b"//") => self.mode = Mode::Comment,
            (Mode::Code, b'{') => {
                self.depth += 1;
                let offset = self.bytes.len() - 1;
                let mut before = self.bytes[..offset].iter().rev();
                let begins_line =
                    before.find(|&&byte| byte != b' ' && byte != b'\t') == Some(&b'\n');
                self.fresh_brace = begins_line.then_some((offset, self.at));
            }
            (Mode::Code, b'}') if self.depth == 1 => self.finish(),
            (Mode::Code, b'}') => self.depth -= 1,
            _ => {}
        }
    }

    /// If a line has begun a new request, the one before it was cut short.
    fn resume_at_fresh_request(&mut self, parser: &Parser) {
        let Some((offset, begin)) = self.fresh_brace.take() else { return };
        let key = self.bytes[offset + 1..].trim_ascii_start();
        let key = key.get(1..key.len() - 1).and_then(|key| str::from_utf8(key).ok());
        if key.is_some_and(|key| schema::is_own_key(&parser.message, key)) {
            let bytes = self.bytes.split_off(offset);
            self.finish();
            (self.bytes, self.begin, self.mode, self.depth) = (bytes, begin, Mode::Code, 1);
        }
    }

    fn finish(&mut self) {
        if !self.is_skipping {
            self.give_out();
        }
        self.bytes.clear();
        (self.mode, self.fresh_brace) = (Mode::Between, None);
        (self.checked_length, self.is_skipping) = (0, false);
    }

    fn give_out(&mut self) {
        let text = String::from_utf8(std::mem::take(&mut self.bytes))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        if self.mode == Mode::Stray {
            return self.judge_stray(text.trim_end());
        }
        self.found.push_back(Piece { text: Ok(text), begin: self.begin });
        self.last_end = (self.at.line, false);
    }

    fn judge_stray(&mut self, line: &str) {
        if stray::is_comment(line) {
            return;
        }
        let (end, is_after_comma) = std::mem::take(&mut self.last_end);
        let is_element = self.is_in_array && (is_after_comma || line.ends_with(','));
        if is_after_comma && stray::is_field(line) {
            // Without the rest of its fields, the request would ask another question.
            self.begin = self.found.pop_back().map_or(self.begin, |piece| piece.begin);
            self.refuse(format_args!(
                "line {end}: a `}}` ends the request, but more fields follow"
            ));
        } else if is_element || stray::is_data(line) {
            let Position { line: number, column } = self.begin;
            self.refuse(format_args!(
                "line {number}, column {column}: expected one JSON object, found `{line:.48}`"
            ));
        }
        self.is_in_array &= !line.ends_with(']');
    }

    fn refuse(&mut self, problem: impl ToString) {
        self.found.push_back(Piece { text: Err(problem.to_string()), begin: self.begin });
    }

    /// Makes room for `more` bytes, or else stops keeping the piece.
    ///
    /// The limit is on a request's encoding, and JSON may be any amount larger. So a long piece is
    /// tried each time that it has doubled.
    fn make_room(&mut self, more: usize, parser: &Parser) {
        let length = self.bytes.len();
        if self.is_skipping {
            let dropped = length.saturating_sub(TAIL);
            self.bytes.drain(..dropped);
            self.fresh_brace =
                self.fresh_brace.and_then(|(offset, at)| Some((offset.checked_sub(dropped)?, at)));
        } else if length > MOST_BYTES || self.bytes.try_reserve(more).is_err() {
            self.refuse(format!("line {}: the request is too large to hold", self.begin.line));
            self.skip_rest();
        } else if length >= 2 * self.checked_length
            && parser.limit.is_passed_by(length)
            && self.can_be_cut()
        {
            self.checked_length = length;
            // A string counts only once it is closed.
            self.bytes.extend((self.mode == Mode::String).then_some(b'"'));
            if parser.is_lost(&String::from_utf8_lossy(&self.bytes)) {
                self.give_out();
                self.skip_rest();
            } else {
                self.bytes.truncate(length);
            }
        }
    }

    /// Whether the piece ends between two characters.
    fn can_be_cut(&self) -> bool {
        self.mode != Mode::Escape && self.bytes.last().is_some_and(u8::is_ascii)
    }

    fn skip_rest(&mut self) {
        (self.bytes, self.fresh_brace, self.is_skipping) = (Vec::new(), None, true);
    }

    fn end(&mut self) {
        self.has_ended = true;
        if self.mode != Mode::Between {
            self.finish();
        } else if self.is_in_array {
            self.begin = Position::default();
            self.refuse(format!("line {}: the file ends before the array's `]`", self.at.line));
        }
    }
}
