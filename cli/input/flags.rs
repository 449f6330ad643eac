//! The flags that change a maze as it is read.

use std::path::PathBuf;

use mazeway::{Cell, proto};

use super::entry::unreadable;
use super::grid::Point;
use super::prices::Moves;
use super::walker_flags::WalkerFlags;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Maze")]
pub struct MazeFlags {
    /// Read every file in this format [default: what its content shows]
    #[arg(long, value_enum, value_name = "NAME")]
    pub format: Option<FileFormat>,
    /// A maze in JSON without a grid; each text file is then its drawing
    #[arg(long, value_name = "RULES.json")]
    pub rules: Option<PathBuf>,
    /// Start here instead, counting from 0
    #[arg(long, value_name = "ROW,COLUMN", value_parser = parse_cell)]
    pub start: Option<Cell>,
    /// End here instead, counting from 0; repeat it for several goals
    #[arg(long = "goal", value_name = "ROW,COLUMN", value_parser = parse_cell)]
    pub goals: Vec<Cell>,
    #[command(flatten)]
    pub grid: GridFlags,
    #[command(flatten)]
    pub walker: WalkerFlags,
}

impl MazeFlags {
    pub fn has_ends(&self) -> bool {
        self.start.is_some()
            || !self.goals.is_empty()
            || self.grid.from.is_some()
            || !self.grid.to.is_empty()
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Tables, images and maps")]
pub struct GridFlags {
    /// What the walls are: a table's number, a drawing's digit, dark or light, a Tiled layer or class, an LDtk value; repeatable
    #[arg(long = "wall", value_name = "VALUE", allow_negative_numbers = true)]
    pub walls: Vec<String>,
    /// Every number of the table is a cost, even if all are 0 and 1
    #[arg(long, conflicts_with = "walls")]
    pub costs: bool,
    /// A number that is a wall among the costs; repeatable
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub nodata: Vec<f64>,
    /// A pixel darker than this, from 0 to 255, is a wall [default: 128]
    #[arg(long, value_name = "SHADE")]
    pub threshold: Option<u8>,
    /// Read only this level of an LDtk world
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
    /// Eight moves with true diagonals, which cut no corner
    #[arg(long)]
    diagonal: bool,
    /// Eight moves with true diagonals, which cut corners and pay the mean of their two cells
    #[arg(long, conflicts_with = "diagonal")]
    geometric: bool,
    /// Start at this point, in the file's own metres, map units or pixels
    #[arg(long, value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true, conflicts_with = "start")]
    pub from: Option<Point>,
    /// End at this point; repeat it for several goals
    #[arg(long, value_name = "X,Y", value_parser = parse_point, allow_hyphen_values = true)]
    pub to: Vec<Point>,
    /// Also wall every cell whose centre is this near to a wall's, in the same unit
    #[arg(long, value_name = "R", value_parser = parse_amount, allow_negative_numbers = true)]
    pub radius: Option<f64>,
}

impl GridFlags {
    pub(super) fn moves(&self) -> Option<Moves> {
        self.diagonal.then_some(Moves::Diagonal).or(self.geometric.then_some(Moves::Geometric))
    }

    pub(super) fn say_table(&self) -> bool {
        !self.walls.is_empty() || self.costs || !self.nodata.is_empty()
    }

    /// Those that were given.
    pub(super) fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--wall", !self.walls.is_empty()),
            ("--costs", self.costs),
            ("--nodata", !self.nodata.is_empty()),
            ("--threshold", self.threshold.is_some()),
            ("--level", self.level.is_some()),
            ("--radius", self.radius.is_some()),
            ("--from", self.from.is_some()),
            ("--to", !self.to.is_empty()),
            ("--diagonal", self.diagonal),
            ("--geometric", self.geometric),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// No flag is ignored: one that is not in `taken` is an error for a file of this `kind`.
    pub(super) fn refuse_others(&self, kind: &str, taken: &[&[&str]]) -> Result<(), proto::Error> {
        match self.given().find(|flag| !taken.iter().any(|taken| taken.contains(flag))) {
            Some(flag) => {
                Err(unreadable(format_args!("{flag} does not apply to {kind}; leave it out")))
            }
            None => Ok(()),
        }
    }
}

/// What drawings and grids take.
pub(super) const MOVE_FLAGS: &[&str] = &["--diagonal", "--geometric"];
/// What Moving AI's maps and grids take.
pub(super) const POINT_FLAGS: &[&str] = &["--from", "--to"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FileFormat {
    /// Baekjoon 22255: a size, two ends and rows of costs
    Impact,
    /// Baekjoon 16954: rows of . and #, in which every # falls
    Falling,
    /// Rows of symbols, whose walls stand still
    Drawing,
    /// Requests, as grpcurl takes them
    Json,
    /// A Moving AI map or scenario
    MovingAi,
    /// Numbers: CSV, TSV, spaces, a JSON array of arrays, or .npy
    Table,
    /// An Esri ASCII raster
    Raster,
    /// PNG, PGM, PBM or BMP
    Image,
    /// A ROS map's YAML
    Ros,
    /// A Tiled map, .tmx or .tmj
    Tiled,
    /// An LDtk project
    Ldtk,
}

/// For the commands that take many mazes.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Maze")]
pub struct BatchFlags {
    #[command(flatten)]
    pub maze: MazeFlags,
    /// The map of a scenario [default: the file that it names]
    #[arg(long, value_name = "FILE.map", help_heading = "Maze")]
    pub map: Option<PathBuf>,
    /// Refuse a contest maze that is outside its judge's own bounds
    #[arg(long, help_heading = "Maze")]
    pub strict: bool,
}

fn pair<T: std::str::FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.trim_matches(['(', ')', '[', ']']).split_once(',')?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

pub(super) fn parse_cell(text: &str) -> Result<Cell, &'static str> {
    let cell = pair(text).map(|(row, column)| Cell::new(row, column));
    cell.ok_or("expected a row and a column, counted from 0, such as 3,5")
}

fn parse_point(text: &str) -> Result<Point, &'static str> {
    let point = pair(text).filter(|(x, y): &(f64, f64)| (x + y).is_finite());
    point.map(|(x, y)| Point { x, y }).ok_or("expected an x and a y, such as 2.5,-1")
}

/// A length or a cost.
pub fn parse_amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount| (0.0..f64::INFINITY).contains(amount));
    amount.ok_or("expected a number that is 0 or more")
}
