//! `mazeway matrix`.

use std::path::PathBuf;

use clap::ValueEnum;
use mazeway::proto::SolveMatrixRequest;
use mazeway::proto::solve_request::Input;

use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::{RequestOptions, wait_for_call};
use crate::input::{Loader, MazeFlags, Needs, stops};
use crate::output::{OutFile, Screen, counted, matrix};

/// Give the least cost from each of some cells to each of the others
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway matrix floor.txt --cells stops.csv
  mazeway matrix depot.yaml --cells stops.csv --radius 0.3 -o metres.csv
  mazeway matrix arena.map --cells stops.csv --output json")]
pub struct Flags {
    /// A file that holds one map, or - for standard input
    map: PathBuf,
    /// A line of ROW,COLUMN for each cell. A header may name the columns: row, column, name, or x and y
    #[arg(long, value_name = "CELLS.csv")]
    cells: PathBuf,
    /// The format [default: table, or what -o names]
    #[arg(long, value_enum)]
    output: Option<Output>,
    /// Write to FILE.csv or FILE.json; - is standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: MazeFlags,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Output {
    /// For people
    Table,
    /// A line for each cell, under a header; no route is empty
    Csv,
    /// One object
    Json,
}

pub async fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    if flags.input.has_ends() {
        let problem = "a matrix has no one start or goal; list its cells in --cells";
        return Err(CommandError::Message(problem.to_owned()));
    }
    let default = if flags.out.is_some() { Output::Csv } else { Output::Table };
    let formats = [("csv", Output::Csv), ("json", Output::Json)];
    let (out, output) = OutFile::new(flags.out, &formats, flags.output)?;
    let client = flags.server.connect()?;
    let (about, request) =
        Loader::new(flags.input, &client)?.needing(Needs::Matrix).read_one(&flags.map)?;
    let options =
        RequestOptions { time_limit: flags.server.time_limit, ..RequestOptions::default() };
    let request = options.apply(request);
    let Some(Input::Maze(mut maze)) = request.input else {
        return Err(CommandError::about(&about.origin, "this file holds no map"));
    };
    (maze.start, maze.goals) = (None, Vec::new());
    let stops = stops::read(&stops::STOPS, &flags.cells, &maze, about.reading())?;

    let mut question = SolveMatrixRequest::new(maze, stops.iter().map(|stop| stop.cell));
    question.time_limit = request.time_limit;
    let cells = counted(stops.len() as u64, "cell");
    let doing = format!("finding the costs between {cells}");
    let costs =
        wait_for_call(client.solve_matrix(question), &doing, &about.origin, screen).await?.costs;
    screen.say_how_read(&about)?;
    let (unit, mut content) = (about.unit(), Vec::new());
    let without_route = costs.iter().filter(|&&cost| cost < 0).count();
    let summary = format!("{cells}; {} with no route", counted(without_route as u64, "pair"));
    match output.unwrap_or(default) {
        Output::Table => {
            matrix::table(screen, &stops, &costs, unit)?;
            return screen.summary(&summary);
        }
        Output::Csv => matrix::csv(&mut content, &stops, &costs, unit)?,
        Output::Json => matrix::json(&mut content, &about, &stops, &costs)?,
    }
    screen.summary(&summary)?;
    out.write(screen, &content)
}
