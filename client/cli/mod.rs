//! The command line, on top of the library's public API.

mod args;
mod check;
mod connect;
mod draw;
mod expected;
mod flow;
mod generate;
mod generators;
mod input;
mod picture;
mod report;
mod runner;
mod screen;
mod solve;
mod test;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use mazeway::client::{ClientError, ServerFailure};

use self::args::{Args, Command};
use self::screen::Screen;

/// The exit status. Where several apply, the highest does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    /// `test` or `check` found something wrong.
    Wrong = 1,
    /// Bad usage, or a maze that got an error.
    Error = 2,
    NoServer = 3,
    Interrupted = 130,
}

/// Why a command stopped before its end.
#[derive(Debug)]
enum Stop {
    Error(String),
    NoServer(Vec<ServerFailure>),
    /// Whoever reads the output has had enough.
    ClosedPipe,
    Interrupted,
}

impl Stop {
    /// `problem`, with the file or flag that it concerns.
    fn about(subject: impl std::fmt::Display, problem: impl std::fmt::Display) -> Self {
        Self::Error(format!("{subject}: {problem}"))
    }

    /// The failure of a unary call about the maze from `origin`.
    fn from_call(origin: &input::Origin, error: ClientError) -> Self {
        match error {
            ClientError::Failed(error) => Self::about(origin, error),
            error => error.into(),
        }
    }
}

impl From<ClientError> for Stop {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::NoServer { failures, .. } => Self::NoServer(failures),
            error => Self::Error(error.to_string()),
        }
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::about("cannot write the output", error),
        }
    }
}

pub fn main() -> ExitCode {
    let args = Args::parse();
    let mut screen = Screen::new(args.quiet);
    let result = tokio::runtime::Runtime::new()
        .map_err(|error| Stop::about("cannot start", error))
        .and_then(|runtime| {
            let result = runtime.block_on(run(args.command, &mut screen));
            // Nothing that is still being read or solved is wanted.
            runtime.shutdown_background();
            result
        });
    let flushed = screen.flush();
    screen.hide_progress();
    match result.and(flushed) {
        Ok(()) | Err(Stop::ClosedPipe) => {}
        Err(Stop::Error(message)) => screen.error(&message),
        Err(Stop::Interrupted) => screen.raise(Status::Interrupted),
        Err(Stop::NoServer(failures)) => {
            screen.error("no server could be used");
            failures.iter().for_each(|failure| screen.detail(&failure.to_string()));
            screen.detail(connect::WHAT_TO_CHECK);
            screen.raise(Status::NoServer);
        }
    }
    ExitCode::from(screen.status() as u8)
}

async fn run(command: Command, screen: &mut Screen) -> Result<(), Stop> {
    match command {
        Command::Solve(args) => solve::run(args, screen).await,
        Command::Test(args) => test::run(args, screen).await,
        Command::Check(args) => check::run(args, screen).await,
        Command::Draw(args) => draw::run(args, screen).await,
        Command::Generate(args) => generate::run(&args, screen),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Args::command(), "mazeway", screen.out());
            Ok(())
        }
    }
}
