//! Grids as other tools save them. Each reader yields a [`Grid`].

mod frame;
mod image;
mod kind;
mod ldtk;
mod mask;
mod maze;
mod npy;
mod numbers;
mod radius;
mod raster;
mod ros;
pub mod table;
mod tiled;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mazeway::proto;

pub use self::frame::{Frame, Point};
pub use self::kind::{Kind, refuse_foreign_bytes, refuse_foreign_text};
pub use self::numbers::plain;
use super::entry::unreadable;
use super::flags::{GridFlags, MOVE_FLAGS, POINT_FLAGS};
use super::limit::SizeLimit;
use super::prices::Moves;
use super::{file, open};
use crate::output::quoted;

type Result<T> = std::result::Result<T, proto::Error>;

pub struct Grid {
    rows: usize,
    columns: usize,
    /// Row by row. A wall is NaN.
    costs: Vec<f64>,
    frame: Frame,
    measure: Measure,
    /// Unless a flag says otherwise.
    moves: Moves,
}

/// What the cost of a route means.
#[derive(Clone, Copy)]
enum Measure {
    Cells,
    /// The sum of the file's own numbers.
    Numbers,
    Metres,
    /// The file's numbers, times lengths in its coordinates.
    MapUnits,
}

impl Grid {
    /// A grid whose free cells cost 1, with four moves.
    fn of_walls(columns: usize, walls: impl Iterator<Item = bool>) -> Self {
        let costs: Vec<f64> = walls.map(|is_wall| if is_wall { f64::NAN } else { 1.0 }).collect();
        let rows = costs.len() / columns;
        Self {
            rows,
            columns,
            costs,
            frame: Frame::CELLS,
            measure: Measure::Cells,
            moves: Moves::Four,
        }
    }
}

/// What a reader knows beside its file's content.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub flags: &'a GridFlags,
    pub limit: &'a SizeLimit,
}

impl Source<'_> {
    pub fn read_bytes(self, kind: Kind, file: impl Read) -> Result<Grid> {
        self.refuse_other_flags(kind)?;
        if kind == Kind::Npy { npy::read(file, self) } else { image::read(file, self) }
    }

    /// Refuses what the flags or the beginning of a text already rule out.
    pub fn check_head(self, kind: Kind, head: &str) -> Result<()> {
        self.refuse_other_flags(kind)?;
        match kind {
            Kind::Raster => raster::check_size(head, self),
            Kind::Tiled => tiled::check_size(head, self),
            _ => Ok(()),
        }
    }

    pub fn read_text(self, kind: Kind, text: &str) -> Result<Grid> {
        match kind {
            Kind::Raster => raster::read(text, self),
            Kind::Ros => ros::read(text, self),
            Kind::Tiled => tiled::read(text, self),
            Kind::Ldtk => ldtk::read(text, self),
            _ => table::read(text, self),
        }
    }

    fn refuse_other_flags(self, kind: Kind) -> Result<()> {
        self.flags
            .refuse_others(kind.name(), &[kind.flags(), MOVE_FLAGS, POINT_FLAGS, &["--radius"]])
    }

    /// Where a path that the file gives leads. Such paths are often those of another machine, so a
    /// file of that name beside this one will do too.
    fn find(self, written: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let named = folder.join(written.replace('\\', "/"));
        let beside = folder.join(named.file_name().unwrap_or_default());
        if !named.exists() && beside.is_file() { beside } else { named }
    }

    /// Gives `read` the file that this one names as its `role`.
    fn read_named<T>(
        self,
        role: &str,
        written: &str,
        read: impl FnOnce(File) -> Result<T>,
    ) -> Result<T> {
        let path = self.find(written);
        // A pipe or a device might never end.
        let file = path.metadata().and_then(|about| match about.is_file() {
            true => open::file(&path),
            false => Err(io::Error::other("it is not a regular file")),
        });
        file.map_err(unreadable).and_then(read).map_err(|mut error| {
            error.message = format!("its {role} {}: {}", path.display(), error.message);
            error
        })
    }

    fn read_named_text<T>(
        self,
        role: &str,
        written: &str,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        self.read_named(role, written, |named| parse(&file::text_of(named).map_err(unreadable)?))
    }
}

/// The names that `--wall` gives, or else the usual ones.
#[derive(Clone, Copy)]
struct WallNames<'a>(&'a [String]);

impl WallNames<'_> {
    fn has(self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        match self.0 {
            [] => {
                ["collision", "wall", "obstacle"].contains(&name.strip_suffix('s').unwrap_or(&name))
            }
            given => given.iter().any(|given| given.trim().to_lowercase() == name),
        }
    }

    /// Refuses unless every name is found. `is_found` looks for some of them; `offer` lists what the
    /// file has.
    fn require(
        self,
        is_found: impl Fn(WallNames) -> bool,
        offer: impl Fn() -> String,
    ) -> Result<()> {
        let mut each = self.0.chunks(1);
        let problem = match each.find(|&name| !is_found(WallNames(name))) {
            Some(name) => format!("--wall: nothing is called {}", quoted(&name[0])),
            None if !self.0.is_empty() || is_found(self) => return Ok(()),
            None => "nothing is called collision, wall or obstacle, so name the walls with --wall"
                .to_owned(),
        };
        Err(unreadable(format_args!("{problem}; this file has {}", offer())))
    }
}

/// The first few of `names`, each once, for a message.
fn listed(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 24;
    let mut list: Vec<String> = Vec::new();
    for name in names {
        match list.len() {
            _ if list.contains(&name) => {}
            MOST => return list.join(", ") + " and more",
            _ => list.push(name),
        }
    }
    if list.is_empty() { "none".to_owned() } else { list.join(", ") }
}
