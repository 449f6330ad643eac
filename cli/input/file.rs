//! One file: which kind it is, and how much of it is read.

use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mazeway::{moving_ai, proto};

use super::entry::unreadable;
use super::flags::FileFormat;
use super::json::{self, Found};
use super::limit::{MOST_BYTES, SMALL_REQUEST};
use super::{Entry, Loader, Origin, Take, encoding, is_stdin, open, scenario, sniff};

/// The beginning of a file, and a reader of the rest.
struct Opened {
    head: Vec<u8>,
    rest: Box<dyn BufRead>,
}

impl Opened {
    fn new(file: impl Read + 'static) -> io::Result<Self> {
        Ok(Self { head: Vec::new(), rest: encoding::decoded(file)? })
    }

    /// Reads no further than it takes to tell, so that JSON from a pipe is answered as it comes.
    fn is_json(&mut self) -> io::Result<bool> {
        while !sniff::is_json(&self.head) {
            if self.head.len() >= sniff::HEAD || self.rest.fill_buf()?.is_empty() {
                return Ok(false);
            }
            let arrived = self.rest.fill_buf()?.len();
            self.ends_within(self.head.len() + arrived - 1)?;
        }
        Ok(true)
    }

    /// Reads to the end, or until there are more than `most` bytes. Returns whether it ended.
    fn ends_within(&mut self, most: usize) -> io::Result<bool> {
        let wanted = (most + 1).saturating_sub(self.head.len());
        self.rest.by_ref().take(wanted as u64).read_to_end(&mut self.head)?;
        Ok(self.head.len() <= most)
    }

    fn into_text(mut self) -> io::Result<String> {
        if !self.ends_within(MOST_BYTES)? {
            return Err(io::Error::other("the file is larger than 1 GiB"));
        }
        String::from_utf8(self.head).map_err(io::Error::other)
    }
}

/// A whole file.
pub fn read_text(path: &Path) -> io::Result<String> {
    Opened::new(open::file(path)?)?.into_text()
}

impl Loader {
    pub(super) fn read_file(&self, path: &Path, take: Take) -> ControlFlow<()> {
        let origin = Origin::whole(path);
        self.read_mazes(&origin, take).unwrap_or_else(|error| take(Entry::new(origin, Err(error))))
    }

    /// The error is that of the whole file.
    fn read_mazes(&self, origin: &Origin, take: Take) -> Result<ControlFlow<()>, proto::Error> {
        let path = &origin.path;
        let file = if is_stdin(path) {
            open::stdin().and_then(Opened::new)
        } else {
            open::file(path).and_then(Opened::new)
        };
        let mut file = file.map_err(unreadable)?;
        let is_json = match self.format {
            None => file.is_json().map_err(unreadable)?,
            Some(format) => format == FileFormat::Json,
        };
        if !is_json {
            file.ends_within(sniff::HEAD).map_err(unreadable)?;
            encoding::refuse_binary(&file.head).map_err(unreadable)?;
        }
        let may_be_moving_ai =
            !is_json && self.format.is_none_or(|format| format == FileFormat::MovingAi);
        let words = sniff::with_words(&file.head).filter(|_| may_be_moving_ai);
        if words.as_deref().is_some_and(|head| sniff::is_scenario(path, head)) {
            return Ok(scenario::read(self, origin, &file.into_text().map_err(unreadable)?, take));
        }
        if self.map.is_some() {
            return Err(unreadable("--map is for scenarios, and this file is none"));
        }
        if is_json {
            return Ok(self.read_json(origin, file, take));
        }
        let is_map = self.format == Some(FileFormat::MovingAi)
            || words.is_some_and(|head| moving_ai::is_map(&head));
        let text = self.text_within_limit(file)?;
        Ok(take(self.entry_of_text(origin.clone(), text, is_map)))
    }

    fn read_json(&self, origin: &Origin, file: Opened, take: Take) -> ControlFlow<()> {
        let reader = io::Cursor::new(file.head).chain(file.rest);
        let is_lines = origin.path.extension().is_some_and(|ending| ending == "jsonl");
        for (index, found) in json::read(reader, &self.limit).enumerate() {
            let Found { message, line, json, has_more } = found;
            let is_one_of_many = is_lines || index > 0;
            let origin = Origin { index, line, is_one_of_many, ..origin.clone() };
            let entry = self.entry_of_json(origin, message);
            take(Entry { bytes: json.len(), source: Some(json), has_more, ..entry })?;
        }
        ControlFlow::Continue(())
    }

    /// A whole file that is to be sent as one maze.
    pub(super) fn read_maze_text(&self, path: &Path) -> Result<String, proto::Error> {
        self.text_within_limit(open::file(path).and_then(Opened::new).map_err(unreadable)?)
    }

    fn text_within_limit(&self, mut file: Opened) -> Result<String, proto::Error> {
        let mut ends_within = |most| file.ends_within(most).map_err(unreadable);
        if ends_within(SMALL_REQUEST)? || ends_within(self.limit.bytes())? {
            file.into_text().map_err(unreadable)
        } else {
            Err(self.limit.error())
        }
    }
}
