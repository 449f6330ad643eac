//! The `mazeway` program, on top of the library's public API.

mod advice;
mod commands;
mod connect;
mod exit;
mod flow;
mod input;
mod output;
mod unit;

use std::process::ExitCode;

use clap::Parser;

use self::commands::Command;
use self::exit::{CommandError, Exit};
use self::output::Screen;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mazeway::allocator::HugePages = mazeway::allocator::HugePages;

/// Finds the exact cheapest route through a grid whose rules change with time.
#[derive(Debug, Parser)]
#[command(
    name = "mazeway",
    version,
    after_help = "\
Examples:
  mazeway solve costs.csv --start 0,0 --goal 9,9 --route
  mazeway solve level.json --show
  mazeway solve mazes/ --server localhost:50051 --output json
  mazeway generate impact --out cases && mazeway test cases --run ./my-solution

Exit status: 0 every maze answered (no route is an answer); 1 test or check found something wrong;
2 bad usage, or a maze got an error; 3 no server could be used."
)]
struct Program {
    #[command(subcommand)]
    command: Command,
    /// Show no progress bar and no closing summary
    #[arg(short, long, global = true)]
    quiet: bool,
}

fn main() -> ExitCode {
    let program = Program::parse();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    match program.command {
        Command::Field(_) => mazeway::allocator::reuse_large_blocks(),
        _ => mazeway::allocator::map_large_blocks(),
    }
    let mut screen = Screen::new(program.quiet);
    let result = tokio::runtime::Runtime::new()
        .map_err(|error| CommandError::about("cannot start", error))
        .and_then(|runtime| {
            let result = runtime.block_on(program.command.run(&mut screen));
            // Nothing that is still being read or solved is wanted.
            runtime.shutdown_background();
            result
        });
    let flushed = screen.flush();
    screen.hide_progress();
    match result.and(flushed) {
        Ok(()) | Err(CommandError::ClosedPipe) => {}
        Err(CommandError::Message(message)) => screen.error(&message),
        Err(CommandError::Maze(name, error)) => screen.maze_error(&name, &error),
        Err(CommandError::Interrupted) => screen.raise(Exit::Interrupted),
        Err(CommandError::NoServer(failures)) => {
            screen.error("no server could be used");
            failures.iter().for_each(|failure| screen.detail(&failure.to_string()));
            screen.detail(connect::WHAT_TO_CHECK);
            screen.raise(Exit::NoServer);
        }
    }
    ExitCode::from(screen.exit() as u8)
}
