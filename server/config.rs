//! The server's flags, each of which is also a `MAZEWAY_*` variable.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::start_error::{StartError, failed};
use crate::proto::{Error, Reason};

/// Serves exact maze answers over gRPC, with health checks and reflection.
#[derive(Debug, Parser)]
#[command(name = "mazeway-server", version, after_help = EXAMPLES)]
pub(crate) struct Config {
    /// The address to listen on. Port 0 picks a free one, which is logged
    #[arg(long, env = "MAZEWAY_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT", value_parser = address)]
    pub listen: String,
    /// Serve Prometheus metrics at /metrics on this address, to anyone who can reach it
    #[arg(long, env = "MAZEWAY_METRICS_LISTEN", value_name = "HOST:PORT", value_parser = address)]
    pub metrics_listen: Option<String>,
    /// The form of the logs, on standard error. RUST_LOG sets their level
    #[arg(long, env = "MAZEWAY_LOG_FORMAT", value_enum, default_value = "text")]
    pub log_format: LogFormat,
    /// Gzip replies of 1 KiB or more, for callers that accept it
    #[arg(long, env = "MAZEWAY_COMPRESS_REPLIES", value_parser = BoolishValueParser::new())]
    pub compress_replies: bool,
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
    #[command(flatten, next_help_heading = "Shutdown")]
    pub drain: Drain,
    #[command(flatten, next_help_heading = "Access")]
    pub access: Access,
}

impl Config {
    /// Reads this process's arguments and variables, and exits if they are not valid.
    pub fn read() -> Self {
        let matches = Self::command().mut_args(ignore_empty_variable).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// An empty variable is how a container unsets one that its image sets. The files of access are the
/// exception: a secret that failed to arrive must not leave the server open.
fn ignore_empty_variable(flag: Arg) -> Arg {
    let is_empty = flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    let is_file = flag.get_value_names().is_some_and(|names| names == ["FILE"]);
    if is_empty && !is_file { flag.env(None) } else { flag }
}

const EXAMPLES: &str = "\
Examples:
  mazeway-server
  mazeway-server --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem --token-file token
  grpcurl -plaintext localhost:50051 describe mazeway.v1.SolverService";

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, Clone, Parser)]
#[command(about = None, long_about = None)]
pub(crate) struct Limits {
    /// Mazes solved at once in each lane; by default, one for each core
    #[arg(long, env = "MAZEWAY_WORKERS", default_value_t = cores(), value_name = "N", value_parser = count)]
    pub workers: usize,
    /// Cells in a grid
    #[arg(long, env = "MAZEWAY_MAX_CELLS", default_value_t = 2048 * 2048, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=crate::Maze::MAX_CELLS))]
    pub max_cells: u64,
    /// The size of one request or reply, uncompressed
    #[arg(long, env = "MAZEWAY_MAX_MESSAGE_SIZE", default_value = "32MiB", value_name = "SIZE", value_parser = size)]
    pub max_message_size: usize,
    /// Entries in a move cycle, a drift or a solid list
    #[arg(long, env = "MAZEWAY_MAX_CYCLE", default_value = "1024", value_name = "N", value_parser = count)]
    pub max_cycle: usize,
    /// Entries in a drift that does not repeat
    #[arg(long, env = "MAZEWAY_MAX_DRIFT_ONCE", default_value = "1048576", value_name = "N")]
    pub max_drift_once: usize,
    /// Wall groups in a maze
    #[arg(long, env = "MAZEWAY_MAX_WALL_GROUPS", default_value = "65536", value_name = "N")]
    pub max_wall_groups: usize,
    /// Tiles in a maze
    #[arg(long, env = "MAZEWAY_MAX_TILES", default_value = "65536", value_name = "N")]
    pub max_tiles: usize,
    /// Entries in one list of key names
    #[arg(long, env = "MAZEWAY_MAX_KEY_NAMES", default_value = "1024", value_name = "N")]
    pub max_key_names: usize,
    /// Agents in a fleet
    #[arg(long, env = "MAZEWAY_MAX_AGENTS", default_value = "10000", value_name = "N")]
    pub max_agents: usize,
    /// Entries in a matrix: its sources times its targets
    #[arg(long, env = "MAZEWAY_MAX_MATRIX", default_value = "4194304", value_name = "N")]
    pub max_matrix: usize,
    /// Time spent solving one maze
    #[arg(long, env = "MAZEWAY_MAX_SOLVE_TIME", default_value = "30s", value_name = "TIME", value_parser = positive_time)]
    pub max_solve_time: Duration,
    /// Memory for one maze and its search; never more than half of --max-memory
    #[arg(long, env = "MAZEWAY_MAX_SOLVE_MEMORY", default_value = "1GiB", value_name = "SIZE", value_parser = size)]
    max_solve_memory: usize,
    /// Memory for all messages, searches and answers in flight
    #[arg(long, env = "MAZEWAY_MAX_MEMORY", default_value = "2GiB", value_name = "SIZE", value_parser = size)]
    pub max_memory: usize,
    /// Memory for kept maps and what is prepared for them, beside --max-memory; 0 keeps none
    #[arg(long, env = "MAZEWAY_MAP_CACHE", default_value = "512MiB", value_name = "SIZE", value_parser = size_or_zero)]
    pub map_cache: usize,
    /// Open connections; further ones are closed at once
    #[arg(long, env = "MAZEWAY_MAX_CONNECTIONS", default_value = "1024", value_name = "N", value_parser = count)]
    pub max_connections: usize,
    /// Open calls; further ones get BUSY
    #[arg(long, env = "MAZEWAY_MAX_CALLS", default_value = "512", value_name = "N", value_parser = count)]
    pub max_calls: usize,
    /// Unary calls that may wait in each of the three longer lanes; further ones get BUSY
    #[arg(long, env = "MAZEWAY_MAX_QUEUE", default_value_t = 128, value_name = "N")]
    pub max_queue: u16,
    /// How long a caller may neither send nor read before its call is ended
    #[arg(long, env = "MAZEWAY_STALL_TIMEOUT", default_value = "30s", value_name = "TIME", value_parser = positive_time)]
    pub stall_timeout: Duration,
}

impl Limits {
    pub fn from_env() -> Result<Self, StartError> {
        Self::read(Self::command().mut_args(ignore_empty_variable), &[])
            .map_err(failed("in a MAZEWAY_* variable"))
    }

    /// The last of a repeated flag holds. No variable is read.
    pub fn from_flags(flags: &[String]) -> Result<Self, StartError> {
        Self::read(Self::command().mut_args(|flag| flag.env(None)).args_override_self(true), flags)
    }

    fn read(command: clap::Command, flags: &[String]) -> Result<Self, StartError> {
        let matches = command.no_binary_name(true).try_get_matches_from(flags);
        matches.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
            StartError(cause.to_owned())
        })
    }

    /// The most that one maze may use.
    pub fn solve_memory(&self) -> usize {
        self.max_solve_memory.min(self.max_memory / 2)
    }

    /// The error for `what`, which needs more than [`Self::solve_memory`].
    pub fn out_of_solve_memory(&self, reason: Reason, what: &str) -> Error {
        let problem = format!("{what} needs more than {}", ByteSize(self.solve_memory() as u64));
        if self.solve_memory() == self.max_solve_memory {
            return Error::past_limit(reason, problem, "--max-solve-memory");
        }
        let error = Error::new(reason, problem + " (half of --max-memory)");
        Error { limit: "--max-memory".to_owned(), ..error }
    }
}

#[derive(Debug, Clone, Copy, clap::Args)]
pub(crate) struct Drain {
    /// After SIGTERM, how long to go on taking work while health says not serving
    #[arg(long = "drain-delay", env = "MAZEWAY_DRAIN_DELAY", default_value = "0s", value_name = "TIME", value_parser = time)]
    pub delay: Duration,
    /// After that, how long the work in hand may take before it gets BUSY
    #[arg(long = "drain-time", env = "MAZEWAY_DRAIN_TIME", default_value = "10s", value_name = "TIME", value_parser = time)]
    pub time: Duration,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Access {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "MAZEWAY_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "MAZEWAY_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Admit only callers with a certificate from this PEM authority (mutual TLS)
    #[arg(long, env = "MAZEWAY_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub tls_client_ca: Option<PathBuf>,
    /// Admit only callers that send this file's content as a bearer token. Health needs none
    #[arg(long, env = "MAZEWAY_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Listen beyond loopback with neither a token nor mutual TLS, so that anyone can call
    #[arg(long, env = "MAZEWAY_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    pub allow_anonymous: bool,
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZero::get)
}

fn address(text: &str) -> Result<String, &'static str> {
    let is_named = text.split_once(':').is_some_and(|(host, port)| {
        let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        // The resolver would read a mistyped IP address, such as `0` or `127.1`, as another.
        let has_letter = host.bytes().any(|byte| byte.is_ascii_alphabetic());
        host.bytes().all(is_legal) && has_letter && port.parse::<u16>().is_ok()
    });
    (is_named || text.parse::<std::net::SocketAddr>().is_ok())
        .then(|| text.to_owned())
        .ok_or("expected a host and a port, such as localhost:50051 or 0.0.0.0:50051")
}

fn count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=1 << 20).contains(count));
    count.ok_or_else(|| format!("expected a number from 1 to {}", 1 << 20))
}

fn size(text: &str) -> Result<usize, String> {
    let bytes = text.parse().ok().and_then(|size: ByteSize| size.as_u64().try_into().ok());
    let bytes = bytes.filter(|&bytes| (1 << 10..=1 << 40).contains(&(bytes as u64)));
    bytes.ok_or_else(|| "expected a size from 1KiB to 1TiB, such as 64MiB".to_owned())
}

fn size_or_zero(text: &str) -> Result<usize, String> {
    if text.parse() == Ok(ByteSize(0)) { Ok(0) } else { size(text) }
}

/// Capped at a year, so that sums and multiples of it stay within the clock's range.
fn time(text: &str) -> Result<Duration, String> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    Ok(time.min(Duration::from_secs(365 * 24 * 3600)))
}

fn positive_time(text: &str) -> Result<Duration, String> {
    Some(time(text)?).filter(|time| !time.is_zero()).ok_or_else(|| "must be positive".to_owned())
}
