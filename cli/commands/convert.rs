//! `mazeway convert`.

use std::path::PathBuf;

use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::RequestOptions;
use crate::input::{self, Loader, MazeFlags, Needs};
use crate::output::{OutFile, Screen, json};
use crate::unit::decimal;

/// Print a maze's request in JSON, for any gRPC client to send
#[derive(Debug, clap::Args)]
#[command(after_help = "\
The server answers in whole numbers. The summary says what to divide a cost by.

Examples:
  mazeway convert costs.csv --start 0,0 --goal 9,9 --geometric
  mazeway convert depot.yaml --radius 0.3 -o depot.json      the map alone, with no trip")]
pub struct Flags {
    /// A file that holds one maze, or - for standard input
    maze: PathBuf,
    /// Ask for the route too
    #[arg(long)]
    route: bool,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: MazeFlags,
    #[command(flatten)]
    server: ServerFlags,
}

pub fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let (out, _) = OutFile::new(flags.out, &[("json", ())], None)?;
    let client = flags.server.connect()?;
    let loader = Loader::new(flags.input, &client)?.needing(Needs::Nothing);
    let (about, request) = loader.read_one(&flags.maze)?;
    let options = RequestOptions {
        wants_route: flags.route,
        time_limit: flags.server.time_limit,
        ..RequestOptions::default()
    };
    let request = input::to_json(&options.apply(request))
        .map_err(|error| CommandError::about(&about.origin, error))?;
    let mut line = Vec::new();
    json::write_escaped_line(&mut line, &request)?;
    out.write(screen, &line)?;
    match about.reading() {
        Some(reading) => {
            let scale = decimal(reading.unit.scale, 12);
            screen.summary(&format!("read as {reading}; divide a cost by {scale}"))
        }
        None => Ok(()),
    }
}
