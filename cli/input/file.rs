//! One file: which kind it is, and how much of it is read.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mazeway::{moving_ai, proto};

use super::entry::unreadable;
use super::flags::FileFormat;
use super::grid::table::{self, Evidence};
use super::grid::{self, Kind, Source};
use super::json::{self, Found};
use super::limit::{MOST_BYTES, SMALL_REQUEST};
use super::{Entry, Loader, Needs, Origin, Take, encoding, is_stdin, open, rules, scenario, sniff};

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
            if !self.read_what_arrives()? {
                return Ok(false);
            }
        }
        // Tiled and LDtk write JSON too.
        while !sniff::shows_request(&self.beginning()) && self.read_what_arrives()? {}
        Ok(true)
    }

    /// Returns whether the beginning has grown.
    fn read_what_arrives(&mut self) -> io::Result<bool> {
        let arrived = if self.head.len() < sniff::HEAD { self.rest.fill_buf()?.len() } else { 0 };
        if arrived > 0 {
            self.ends_within(self.head.len() + arrived - 1)?;
        }
        Ok(arrived > 0)
    }

    /// Reads to the end, or until there are more than `most` bytes. Returns whether it ended.
    fn ends_within(&mut self, most: usize) -> io::Result<bool> {
        let wanted = (most + 1).saturating_sub(self.head.len());
        self.rest.by_ref().take(wanted as u64).read_to_end(&mut self.head)?;
        Ok(self.head.len() <= most)
    }

    /// As much as is looked at to tell what the file is.
    fn beginning(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.head[..self.head.len().min(sniff::HEAD)])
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
    text_of(open::file(path)?)
}

pub(super) fn text_of(file: std::fs::File) -> io::Result<String> {
    Opened::new(file)?.into_text()
}

/// The first bytes of a file, as [`Kind::of_bytes`] needs them, and a reader of the rest.
fn open_with_magic(path: &Path) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut file: Box<dyn Read> =
        if is_stdin(path) { Box::new(open::stdin()?) } else { Box::new(open::file(path)?) };
    let mut magic = Vec::with_capacity(8);
    file.by_ref().take(8).read_to_end(&mut magic)?;
    if let [b'P', b'1'..=b'6', ..] = magic[..] {
        file.by_ref().take(sniff::HEAD as u64).read_to_end(&mut magic)?;
    }
    Ok((magic, file))
}

impl Loader {
    pub(super) fn read_file(&self, path: &Path, take: Take) -> ControlFlow<()> {
        let origin = Origin::whole(path);
        let take: Take = &mut |entry| take(self.walker.apply(entry));
        self.read_mazes(&origin, take).unwrap_or_else(|error| take(Entry::new(origin, Err(error))))
    }

    /// The error is that of the whole file.
    fn read_mazes(&self, origin: &Origin, take: Take) -> Result<ControlFlow<()>, proto::Error> {
        let path = &origin.path;
        let (magic, rest) = open_with_magic(path).map_err(unreadable)?;
        if let Some(kind) = Kind::of_bytes(self.format, path, &magic) {
            self.refuse_map_flag()?;
            let grid = self.source(path).read_bytes(kind, magic.chain(rest))?;
            return Ok(take(self.entry_of_grid(origin, kind, grid)?));
        }
        grid::refuse_foreign_bytes(&magic)?;
        let mut file = Opened::new(io::Cursor::new(magic).chain(rest)).map_err(unreadable)?;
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
        self.refuse_map_flag()?;
        let is_map = self.format == Some(FileFormat::MovingAi)
            || words.is_some_and(|head| moving_ai::is_map(&head));
        let text = match self.kind_of_text(path, &file, is_json, is_map)? {
            Some(kind) => return Ok(take(self.read_grid(origin, kind, file)?)),
            None if is_json => return Ok(self.read_json(origin, file, take)),
            None => self.text_within_limit(file)?,
        };
        Ok(take(self.entry_of_text(origin.clone(), text, is_map)))
    }

    fn refuse_map_flag(&self) -> Result<(), proto::Error> {
        self.map
            .as_ref()
            .map_or(Ok(()), |_| Err(unreadable("--map is for scenarios, and this file is none")))
    }

    fn source<'a>(&'a self, path: &'a Path) -> Source<'a> {
        Source { path, flags: &self.grid, limit: &self.limit }
    }

    /// The kind of grid that a text is, if it is one.
    fn kind_of_text(
        &self,
        path: &Path,
        file: &Opened,
        is_json: bool,
        is_map: bool,
    ) -> Result<Option<Kind>, proto::Error> {
        if self.format.is_some() || is_map {
            return Ok(self.format.and_then(Kind::of_format));
        }
        if let Some(head) = sniff::with_words(&file.head) {
            if let Some(kind) = Kind::of_words(path, &head, is_json) {
                return Ok(Some(kind));
            }
            grid::refuse_foreign_text(&head, is_json)?;
        }
        let evidence = self.evidence_of_table(path);
        // A table has no ends, so without any of these it could not be answered, and the server says why.
        let has_flags = self.start.is_some()
            || !self.goals.is_empty()
            || self.needs != Needs::StartAndGoal
            || self.rules.is_some()
            || self.grid.given().next().is_some();
        let has_symbols = self.rules().is_some_and(|rules| !rules::named_symbols(rules).is_empty());
        let is_asked = evidence == Evidence::Flag
            || !has_symbols && (has_flags || evidence == Evidence::Extension);
        Ok((is_asked && !is_json && table::may_be_table(&file.beginning(), evidence))
            .then_some(Kind::Table))
    }

    fn evidence_of_table(&self, path: &Path) -> Evidence {
        match () {
            () if self.grid.say_table() => Evidence::Flag,
            () if sniff::has_ending(path, Kind::Table.endings()) => Evidence::Extension,
            () => Evidence::None,
        }
    }

    fn read_grid(
        &self,
        origin: &Origin,
        kind: Kind,
        mut file: Opened,
    ) -> Result<Entry, proto::Error> {
        let source = self.source(&origin.path);
        source.check_head(kind, &file.beginning())?;
        if kind == Kind::Table {
            self.read_within_cells(&mut file)?;
        }
        let text = file.into_text().map_err(unreadable)?;
        // Only its beginning has been seen. A large drawing's first rows may be all digits.
        let is_guess = kind == Kind::Table && self.format.is_none();
        if is_guess && table::is_impact_on_one_line(&text, self.evidence_of_table(&origin.path)) {
            return Ok(self.entry_of_text(origin.clone(), text, false));
        }
        match source.read_text(kind, &text) {
            Ok(grid) => Ok(Entry { source: Some(text), ..self.entry_of_grid(origin, kind, grid)? }),
            Err(_) if is_guess && !self.grid.say_table() && table::has_drawn_row(&text) => {
                Ok(self.entry_of_text(origin.clone(), text, false))
            }
            Err(error) => Err(error),
        }
    }

    /// A table has no header to give its size, so a long one is counted as it is read.
    fn read_within_cells(&self, file: &mut Opened) -> Result<(), proto::Error> {
        const STEP: usize = 16 << 20;
        let (mut counted, mut cells) = (0, 0);
        while counted < MOST_BYTES && !file.ends_within(counted + STEP).map_err(unreadable)? {
            cells += table::least_cells(&file.head[counted..counted + STEP]);
            counted += STEP;
            self.limit.check_grid(1, cells.max(1)).map_err(|mut error| {
                error.message =
                    error.message.replace(&format!("1×{cells}"), &format!("over {cells} cells"));
                error
            })?;
        }
        Ok(())
    }

    fn read_json(&self, origin: &Origin, file: Opened, take: Take) -> ControlFlow<()> {
        let reader = io::Cursor::new(file.head).chain(file.rest);
        if self.needs == Needs::Fleet {
            return self.read_fleets(origin, reader, take);
        }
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
