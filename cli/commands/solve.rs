//! `mazeway solve`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use clap::ValueEnum;

use crate::advice;
use crate::connect::ServerFlags;
use crate::exit::CommandError;
use crate::flow::{Flow, RequestOptions};
use crate::input::{BatchFlags, Loader};
use crate::output::{Screen, counted, json, picture, story, table};

/// Solve mazes from files, folders or standard input
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  mazeway solve costs.csv --start 0,0 --goal 9,9 --route
  mazeway solve depot.yaml --from 2,2 --to 28,13 --radius 0.3
  mazeway solve mazes/                      every maze in a folder, as a table
  mazeway solve --output judge < 1.in       only the answer that the judge expects
  mazeway solve level.json --show           draw the maze and its route
  mazeway solve level.txt --rules game.json --goal 3,5 --nearest
  mazeway solve arena.map.scen              every trip of a Moving AI scenario
  mazeway solve mazes/ --server a:50051 --server b:50051")]
pub struct Flags {
    /// Files, folders, or - for standard input, which is the default
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "table")]
    output: Output,
    /// Print a cheapest route with each cost
    #[arg(long)]
    route: bool,
    /// Print a cheapest route with the fewest changes of direction
    #[arg(long)]
    fewest_turns: bool,
    /// Draw each maze and its route, or say why it has none
    #[arg(long)]
    show: bool,
    /// Where there is no route, give the nearest cell to a goal that can be reached
    #[arg(long)]
    nearest: bool,
    #[command(flatten)]
    input: BatchFlags,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Output {
    /// For people
    Table,
    /// One line a maze: the judge's answer, or `error`
    Judge,
    /// One object a line
    Json,
}

pub async fn run(mut flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    if flags.show && flags.output != Output::Table {
        return Err(CommandError::Message(
            "--show draws for people, so it goes only with --output table".to_owned(),
        ));
    }
    if flags.paths.is_empty() {
        flags.paths.push("-".into());
    }
    if flags.paths.iter().any(|path| path.as_os_str() == "-") && std::io::stdin().is_terminal() {
        screen.hide_progress();
        screen.detail("Reading a maze from the keyboard. End it with Ctrl-D.");
    }
    let prints_more_than_costs = flags.output != Output::Judge;
    let options = RequestOptions {
        wants_route: (flags.route || flags.show) && prints_more_than_costs,
        wants_nearest: flags.nearest && prints_more_than_costs,
        wants_fewest_turns: flags.fewest_turns && prints_more_than_costs,
        is_route_for_people: (flags.show || flags.route || flags.fewest_turns)
            && flags.output == Output::Table,
        keeps_request: flags.show,
        time_limit: flags.server.time_limit,
    };
    let client = flags.server.connect()?;
    let loader = Loader::for_batch(flags.input, &client)?;
    let mut flow = Flow::start(&client, loader, flags.paths, options);

    let (mut solved, mut errors, mut only_format) = (0, 0, None);
    while let Some((case, mut result)) = flow.next(screen).await? {
        if flags.show
            && let (Some(request), Ok(response)) = (&case.request, &mut result)
        {
            flow.wait(screen, advice::straighten(&client, request, response)).await?;
        }
        only_format = case.format.clone().filter(|_| flow.mazes() == 1 && result.is_ok());
        match flags.output {
            Output::Table => {
                if flow.mazes() == 1 {
                    table::header(screen.out())?;
                }
                table::row(screen.out(), &case, &result)?;
            }
            Output::Judge => writeln!(
                screen.out(),
                "{}",
                result.as_ref().map_or("error", |response| &response.judge_answer)
            )?,
            Output::Json => json::answer(screen.out(), &case, &result)?,
        }
        match result {
            Ok(response) => {
                solved += u64::from(response.cost.is_some());
                let unit = case.unit();
                let Some(request) = case.request else { continue };
                let (story, picture) = if flags.show {
                    let drawn = picture::in_terminal(&client, *request, &response, unit);
                    flow.wait(screen, drawn).await?
                } else {
                    (story(*request, &response), String::new())
                };
                for line in story {
                    writeln!(screen.out(), "    {line}")?;
                }
                if flags.show {
                    if let Some(format) = case.format {
                        writeln!(screen.out(), "  read as {format}")?;
                    }
                    writeln!(screen.out(), "\n{picture}")?;
                }
            }
            Err(error) => {
                errors += 1;
                screen.flush()?;
                screen.maze_error(&case.name(), &error);
            }
        }
    }
    let no_route = flow.mazes() - solved - errors;
    let mazes = counted(flow.mazes(), "maze");
    let format = only_format.map_or(String::new(), |format| format!("; read as {format}"));
    let (errors, skipped) = (counted(errors, "error"), flow.skipped()?);
    screen.summary(&format!(
        "{mazes}: {solved} solved, {no_route} with no route, {errors}{skipped}{format}"
    ))
}
