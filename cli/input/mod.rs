//! From paths to requests: walks folders, decodes files, and finds the mazes in them.

pub mod answers;
mod encoding;
mod ends;
mod entry;
mod file;
mod flags;
mod fleet;
mod grid;
mod json;
mod level;
mod limit;
pub mod moves;
mod moving_ai;
mod open;
mod pairing;
mod prices;
mod reading;
mod request;
mod rules;
mod scenario;
mod sniff;
pub mod stops;
mod walk;
mod walker_flags;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use mazeway::Cell;
use mazeway::client::Client;
use mazeway::proto::{self, SolveRequest};

pub use self::entry::{About, Entry, Format, Origin};
pub use self::file::read_text;
pub use self::flags::{BatchFlags, MazeFlags, parse_amount};
use self::flags::{FileFormat, GridFlags};
pub use self::fleet::FleetFlags;
pub use self::grid::Frame;
use self::grid::Kind;
pub use self::json::to_json;
pub use self::level::Level;
use self::limit::SizeLimit;
pub use self::open::exclude;
pub use self::pairing::Pairing;
pub use self::reading::Reading;
pub use self::scenario::ScenarioTrip;
pub use self::stops::Stop;
pub use self::walk::total_bytes;
use self::walker_flags::WalkerFlags;
use crate::exit::CommandError;
use crate::output::counted;

/// Is given each maze in order, until it breaks.
type Take<'a> = &'a mut dyn FnMut(Entry) -> ControlFlow<()>;

/// Which ends of a trip a command needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    StartAndGoal,
    Start,
    Goal,
    /// The map alone will do.
    Nothing,
    /// Agents, in place of a start and a goal.
    Fleet,
    /// Its own cells, so text is read as it would be with `--start`.
    Matrix,
}

/// Reads mazes as the flags say. Every command reads through one.
pub struct Loader {
    format: Option<FileFormat>,
    /// The file that `--rules` names, and what it holds.
    rules: Option<(PathBuf, proto::Maze)>,
    start: Option<Cell>,
    goals: Vec<Cell>,
    grid: GridFlags,
    walker: WalkerFlags,
    map: Option<PathBuf>,
    is_strict: bool,
    needs: Needs,
    limit: SizeLimit,
}

impl Loader {
    /// `client` is asked for its server's limit, if a maze is large.
    pub fn new(flags: MazeFlags, client: &Client) -> Result<Self, CommandError> {
        let (MazeFlags { format, rules, start, goals, grid, walker }, limit) =
            (flags, SizeLimit::new(client));
        if rules.is_some()
            && matches!(format, Some(FileFormat::Impact | FileFormat::Falling | FileFormat::Json))
        {
            return Err(CommandError::about(
                "--rules",
                "that --format has rules of its own; leave one of the two flags out",
            ));
        }
        let rules = rules.map(|path| match rules::read(&path, &limit) {
            Ok(rules) => Ok((path, rules)),
            Err(error) => {
                Err(CommandError::about(format_args!("--rules {}", path.display()), error))
            }
        });
        let (rules, needs) = (rules.transpose()?, Needs::StartAndGoal);
        Ok(Self {
            format,
            rules,
            start,
            goals,
            grid,
            walker,
            map: None,
            is_strict: false,
            needs,
            limit,
        })
    }

    pub fn for_batch(flags: BatchFlags, client: &Client) -> Result<Self, CommandError> {
        Ok(Self { map: flags.map, is_strict: flags.strict, ..Self::new(flags.maze, client)? })
    }

    pub fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    /// Gives `take` each maze of `paths`. Returns the count of other files.
    pub fn read_all(&self, paths: &[PathBuf], take: Take) -> ControlFlow<(), u64> {
        let mut skipped = 0;
        for path in paths {
            if is_stdin(path) || !path.is_dir() {
                self.read_file(path, take)?;
            } else {
                skipped += self.read_folder(path, take)?;
            }
        }
        ControlFlow::Continue(skipped)
    }

    fn read_folder(&self, folder: &Path, take: Take) -> ControlFlow<(), u64> {
        let (mut has_maze, mut skipped, mut pairing) = (false, 0, Pairing::default());
        for found in walk::files(folder) {
            match found {
                Ok(file) if self.takes(&file, &mut pairing) => {
                    has_maze = true;
                    self.read_file(&file, take)?;
                }
                Ok(_) => skipped += 1,
                Err((path, error)) => take(Entry::unreadable(Origin::whole(&path), error))?,
            }
        }
        if !has_maze {
            let others = counted(skipped, "other file");
            let problem = format_args!(
                "this folder holds no maze, and {others}; name a Moving AI file itself, and for tables, images or maps give --format"
            );
            take(Entry::unreadable(Origin::whole(folder), problem))?;
        }
        ControlFlow::Continue(skipped)
    }

    /// Whether a file that was found in a folder is to be read.
    fn takes(&self, file: &Path, pairing: &mut Pairing) -> bool {
        if let Some(kind) = self.format.and_then(Kind::of_format) {
            return sniff::has_ending(file, kind.endings());
        }
        let Some((rules_file, _)) = &self.rules else { return walk::holds_maze(file, pairing) };
        let is_the_rules = file.file_name() == rules_file.file_name()
            && file.canonicalize().ok() == rules_file.canonicalize().ok();
        !is_the_rules && (walk::holds_maze(file, pairing) || walk::holds_drawing(file, pairing))
    }

    /// The only maze in `path`.
    pub fn read_one(&self, path: &Path) -> Result<(About, SolveRequest), CommandError> {
        let mut entries = Vec::new();
        let _ = self.read_file(path, &mut |entry| {
            entries.push(entry);
            if entries.len() > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let origin = Origin::whole(path);
        let whole_request = |Entry { request, trip, format, .. }| {
            let mut request =
                request.map_err(|error| CommandError::Maze(origin.to_string(), error))?;
            trip.inspect(|trip| trip.complete(&mut request));
            Ok((format, request))
        };
        let requests: Result<Vec<_>, CommandError> =
            entries.into_iter().map(whole_request).collect();
        match <[_; 1]>::try_from(requests?) {
            Ok([(format, request)]) => Ok((About { origin, format }, request)),
            Err(_) => Err(CommandError::about(
                origin,
                "this file holds several mazes, and this command takes one",
            )),
        }
    }

    /// The moves that the flags name, or else those that are `usual` for the file. A fleet has four.
    fn moves(&self, usual: prices::Moves) -> prices::Moves {
        self.grid.moves().unwrap_or(if self.needs == Needs::Fleet {
            prices::Moves::Four
        } else {
            usual
        })
    }

    fn rules(&self) -> Option<&proto::Maze> {
        self.rules.as_ref().map(|(_, rules)| rules)
    }
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}
