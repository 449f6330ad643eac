//! The flags that change a maze as it is read.

use std::path::PathBuf;

use mazeway::Cell;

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
}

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
}

/// For the commands that take many mazes.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Maze")]
pub struct BatchFlags {
    #[command(flatten)]
    pub maze: MazeFlags,
    /// The map of a scenario [default: the file that it names]
    #[arg(long, value_name = "FILE.map")]
    pub map: Option<PathBuf>,
    /// Refuse a contest maze that is outside its judge's own bounds
    #[arg(long)]
    pub strict: bool,
}

fn parse_cell(text: &str) -> Result<Cell, &'static str> {
    let cell = || {
        let (row, column) = text.trim_matches(['(', ')', '[', ']']).split_once(',')?;
        Some(Cell::new(row.trim().parse().ok()?, column.trim().parse().ok()?))
    };
    cell().ok_or("expected a row and a column, counted from 0, such as 3,5")
}
