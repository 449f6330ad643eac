//! `mazeway solve`.

use std::io::{IsTerminal, Write};

use super::args::{Output, Solve};
use super::connect::connect;
use super::flow::{Flow, Preparation};
use super::screen::{Screen, counted};
use super::{Stop, picture, report};

pub async fn run(mut args: Solve, screen: &mut Screen) -> Result<(), Stop> {
    if args.show && args.output != Output::Table {
        return Err(Stop::Error(
            "--show draws for people, so it goes only with --output table".to_owned(),
        ));
    }
    if args.paths.is_empty() {
        args.paths.push("-".into());
    }
    if args.paths.iter().any(|path| path.as_os_str() == "-") && std::io::stdin().is_terminal() {
        screen.hide_progress();
        screen.detail("Reading a maze from the keyboard. End it with Ctrl-D.");
    }
    let wants_route = (args.route || args.show) && args.output != Output::Judge;
    let time_limit = args.service.time_limit;
    let preparation =
        Preparation { wants_route, keeps_request: args.show, is_strict: args.strict, time_limit };
    let mut flow = Flow::start(&connect(&args.service)?, args.paths, preparation);

    let (mut solved, mut errors) = (0, 0);
    while let Some((case, result)) = flow.next(screen).await? {
        match args.output {
            Output::Table => {
                if flow.mazes == 1 {
                    report::table_header(screen.out())?;
                }
                report::table_row(screen.out(), &case, &result)?;
            }
            Output::Judge => writeln!(
                screen.out(),
                "{}",
                result.as_ref().map_or("error", |response| &response.judge_answer)
            )?,
            Output::Json => report::json_line(screen.out(), &case, &result)?,
        }
        match result {
            Ok(response) => {
                solved += u64::from(response.cost.is_some());
                if let Some(request) = case.request {
                    writeln!(screen.out(), "\n{}", picture::in_terminal(request, &response))?;
                }
            }
            Err(error) => {
                errors += 1;
                screen.flush()?;
                screen.error(&format!("{}: {error}", case.name()));
            }
        }
    }
    let (mazes, no_route) = (counted(flow.mazes, "maze"), flow.mazes - solved - errors);
    let (errors, skipped) = (counted(errors, "error"), flow.skipped()?);
    screen
        .summary(&format!("{mazes}: {solved} solved, {no_route} with no route, {errors}{skipped}"))
}
