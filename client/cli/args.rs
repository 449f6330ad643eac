//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum, ValueHint};

/// Finds the exact cheapest route through a grid whose rules change with time.
#[derive(Debug, Parser)]
#[command(
    name = "mazeway",
    version,
    after_help = "\
Examples:
  mazeway solve level.json --show
  mazeway solve mazes/ --server localhost:50051 --output json
  mazeway generate impact --out cases && mazeway test cases --run ./my-solution

Exit status: 0 every maze answered (no route is an answer); 1 test or check found something wrong;
2 bad usage, or a maze got an error; 3 no server could be used."
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Show no progress bar and no closing summary
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Solve mazes from files, folders or standard input
    #[command(after_help = "\
Examples:
  mazeway solve mazes/                      every maze in a folder, as a table
  mazeway solve --output judge < 1.in       only the answer that the judge expects
  mazeway solve level.json --show           draw the maze and its route
  mazeway solve mazes/ --server a:50051 --server b:50051")]
    Solve(Solve),
    /// Compare our answers, or your program's, with answer files
    #[command(after_help = "\
NAME.in and NAME.json pair with NAME.out, NAME.ans or NAME.a, and 01 pairs with 01.a.

Examples:
  mazeway test cases/                       are the answer files right?
  mazeway test cases/ --strict              and within the judge's bounds?
  mazeway test cases/ --run 'python3 a.py'  show the first maze that a.py gets wrong")]
    Test(Test),
    /// Judge a route: is it legal, and is it the cheapest?
    #[command(after_help = "\
Examples:
  mazeway check level.json --moves down,right,stay,up-right
  mazeway check level.json --moves D R S UR")]
    Check(Check),
    /// Draw a maze and its best route as an animated SVG
    #[command(after_help = "Example:\n  mazeway draw level.json -o level.svg")]
    Draw(Draw),
    /// Make seeded mazes, or a folder of test cases with their answers
    #[command(after_help = "\
Examples:
  mazeway generate impact --out cases       200 cases within the judge's bounds, smallest first
  mazeway generate falling --seed 7         one board, on standard output
  mazeway generate impact --size 1000 --seed 1 | mazeway solve")]
    Generate(Generate),
    /// Print a completion script for your shell
    #[command(after_help = "Example:\n  source <(mazeway completions bash)")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, clap::Args)]
pub struct Solve {
    /// Files, folders, or - for standard input, which is the default
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "table")]
    pub output: Output,
    /// Print a cheapest route with each cost
    #[arg(long)]
    pub route: bool,
    /// Draw each maze and its route
    #[arg(long)]
    pub show: bool,
    /// Refuse a text maze that is outside its judge's own bounds
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub service: Service,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Output {
    /// For people
    Table,
    /// One line a maze: the judge's answer, or `error`
    Judge,
    /// One object a line
    Json,
}

#[derive(Debug, clap::Args)]
pub struct Test {
    /// Maze files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Test this shell command, which reads a maze and prints the answer
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    pub run: Option<String>,
    /// How long the command may take for one maze
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = positive_time, requires = "run")]
    pub run_time_limit: Duration,
    /// Refuse a text maze that is outside its judge's own bounds
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub service: Service,
}

#[derive(Debug, clap::Args)]
pub struct Check {
    /// A file that holds one maze, or - for standard input
    pub maze: PathBuf,
    /// The moves, by name or initials, between spaces or commas
    #[arg(long, num_args = 0.., value_name = "MOVE", required_unless_present = "moves_file")]
    pub moves: Option<Vec<String>>,
    /// Read the moves from a file instead
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    pub moves_file: Option<PathBuf>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value = "table")]
    pub output: CheckOutput,
    #[command(flatten)]
    pub service: Service,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckOutput {
    /// For people
    Table,
    /// One object
    Json,
}

#[derive(Debug, clap::Args)]
pub struct Draw {
    /// A file that holds one maze, or - for standard input
    pub maze: PathBuf,
    /// The SVG file to write [default: standard output]
    #[arg(short, long, value_name = "FILE.svg")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub service: Service,
}

#[derive(Debug, clap::Args)]
pub struct Generate {
    pub kind: Kind,
    /// The same seed gives the same mazes
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// How many mazes [default: 1, or 200 with --out]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub count: Option<u32>,
    /// The size, as N or ROWSxCOLUMNS; for test cases, the largest [default: the kind's usual]
    #[arg(long, value_name = "N", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// The percentage of cells that are walls [default: the kind's usual]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub walls: Option<u32>,
    /// Write mazes and their answers into this folder, instead of mazes to standard output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
    /// With --out, write full-size mazes from corner to corner, as the benchmarks use
    #[arg(long, requires = "out")]
    pub benchmark: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// Baekjoon 22255: costs, and moves that cycle (100x100, 10% walls)
    Impact,
    /// Baekjoon 16954: walls that fall (8x8, 15% walls)
    Falling,
    /// Impact rules in winding lanes (100x100)
    Lanes,
    /// Four moves and costs 1 to 300 (100x100)
    FourWay,
    /// Four moves in one winding corridor (100x100)
    Corridors,
    /// Four groups of walls that wrap four ways (25x120, 20% walls each)
    Blizzard,
}

/// Where the mazes are solved.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Service {
    /// A server to use; repeat it for replicas [default: a service inside this process]
    #[arg(long = "server", env = "MAZEWAY_SERVER", value_name = "URL", value_delimiter = ',', value_hint = ValueHint::Url)]
    pub servers: Vec<String>,
    /// The most time to spend solving one maze, within the server's own limit
    #[arg(long, value_name = "TIME", value_parser = positive_time)]
    pub time_limit: Option<Duration>,
    /// Send this file's content as a bearer token
    #[arg(long, env = "MAZEWAY_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Use TLS, and trust this PEM certificate authority instead of the system's
    #[arg(long, env = "MAZEWAY_TLS_CA", value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// Present this PEM certificate, for mutual TLS
    #[arg(long, env = "MAZEWAY_TLS_CLIENT_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// That certificate's PEM private key
    #[arg(long, env = "MAZEWAY_TLS_CLIENT_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Streams to each server; behind a proxy, the most replicas that a batch can use
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..))]
    pub streams: u8,
    /// How long every server must have been failing before giving up
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = humantime::parse_duration)]
    pub retry_for: Duration,
}

fn positive_time(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() => Ok(time.min(Duration::from_secs(u32::MAX.into()))),
        Ok(_) => Err("must be positive".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

fn percent(text: &str) -> Result<u32, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|&number| number <= 100).ok_or("expected a whole number from 0 to 100")
}

fn size(text: &str) -> Result<(u32, u32), String> {
    const MOST_CELLS: u64 = 1 << 26;
    let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = rows.parse::<u32>().ok().zip(columns.parse::<u32>().ok());
    size.filter(|&(rows, columns)| {
        (2..=MOST_CELLS).contains(&(u64::from(rows) * u64::from(columns)))
    })
    .ok_or_else(|| format!("expected N or ROWSxCOLUMNS, of 2 to {MOST_CELLS} cells"))
}
