//! `mazeway test`.

mod program;
mod runner;
mod shrink;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;
use console::style;
use mazeway::proto::SolveResponse;

use self::program::Program;
use crate::connect::{ServerFlags, positive_time};
use crate::exit::{CommandError, Exit};
use crate::flow::{Flow, RequestOptions};
use crate::input::answers::Expected;
use crate::input::{BatchFlags, Loader, Pairing, ScenarioTrip};
use crate::output::{Screen, counted, printable};

/// Compare our answers, or your program's, with answer files
#[derive(Debug, clap::Args)]
#[command(after_help = "\
NAME.in and NAME.json pair with NAME.out, NAME.ans or NAME.a, and 01 pairs with 01.a. So do paths
that differ in a word for input or output, such as in1.txt and ans1.txt, or input/1 and output/1.

Examples:
  mazeway test cases/                       are the answer files right?
  mazeway test cases/ --strict              and within the judge's bounds?
  mazeway test arena.map.scen               are the lengths of a Moving AI scenario right?
  mazeway test cases/ --run 'python3 a.py'  shrink and show the first maze that a.py gets wrong")]
pub struct Flags {
    /// Maze files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Test this shell command, which reads a maze and prints the answer
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    run: Option<String>,
    /// How long the command may take for one maze
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = positive_time, requires = "run")]
    run_time_limit: Duration,
    /// How often the command may be run to shrink a maze that it gets wrong; 0 shows it as it is
    #[arg(long, value_name = "N", default_value_t = 300, requires = "run")]
    shrink_runs: u32,
    #[command(flatten)]
    input: BatchFlags,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Default)]
struct Tally {
    passed: u64,
    failed: u64,
    errors: u64,
}

impl Tally {
    fn fail(&mut self, screen: &mut Screen, name: &str, problem: &str) -> Result<(), CommandError> {
        self.failed += 1;
        screen.raise(Exit::Wrong);
        Ok(writeln!(
            screen.out(),
            "{} {}: {}",
            style("FAIL").red().bold(),
            printable(name),
            printable(problem)
        )?)
    }

    /// Fails an answer file that outlasts its mazes.
    fn close(
        &mut self,
        screen: &mut Screen,
        expected: Option<Result<Expected, String>>,
    ) -> Result<(), CommandError> {
        let Some(Ok(expected)) = expected
            .filter(|expected| expected.as_ref().is_ok_and(|left| !left.answers.is_empty()))
        else {
            return Ok(());
        };
        let problem =
            format!("it holds {} too many", counted(expected.answers.len() as u64, "answer"));
        self.fail(screen, &expected.path.to_string_lossy(), &problem)
    }
}

pub async fn run(flags: Flags, screen: &mut Screen) -> Result<(), CommandError> {
    let (runs, time_limit) = (flags.run.is_some(), flags.server.time_limit);
    let options = RequestOptions {
        wants_route: runs,
        keeps_request: runs,
        time_limit,
        ..RequestOptions::default()
    };
    let client = flags.server.connect()?;
    let loader = Loader::for_batch(flags.input, &client)?;
    let mut flow = Flow::start(&client, loader, flags.paths, options);
    let program = flags.run.map(|command| Program {
        command,
        time_limit: flags.run_time_limit,
        shrink_runs: flags.shrink_runs,
    });
    let (mut tally, mut answers, mut pairing) = (Tally::default(), None, Pairing::default());
    let ending = loop {
        let Some((case, result)) = flow.next(screen).await? else {
            tally.close(screen, answers)?;
            break flow.skipped()?;
        };
        if case.origin.index == 0 {
            tally.close(screen, answers.take())?;
        }
        if let (Some(trip), Ok(response)) = (&case.trip, &result) {
            if runs {
                return Err(CommandError::about(case.origin.file(), "--run takes no scenario"));
            }
            match length_fault(trip, response) {
                Some(problem) => tally.fail(screen, &case.name(), &problem)?,
                None => tally.passed += 1,
            }
            continue;
        }
        let expected =
            match answers.get_or_insert_with(|| Expected::of(&case.origin.path, &mut pairing)) {
                Ok(Expected { path, answers, note }) => {
                    if let Some(note) = note.take() {
                        screen.note(&format!("{}: {note}", case.origin.file()));
                    }
                    answers
                        .pop_front()
                        .ok_or_else(|| format!("{} holds no answer for it", path.display()))
                }
                Err(problem) => Err(problem.clone()),
            };
        match (result, expected, &program) {
            (Err(error), ..) => {
                tally.errors += 1;
                screen.flush()?;
                screen.maze_error(&case.name(), &error);
            }
            (_, Err(problem), _) => tally.fail(screen, &case.name(), &problem)?,
            (Ok(response), Ok(expected), None)
                if response.judge_answer == expected
                    || response.cost.is_some_and(|cost| case.unit().accepts(cost, &expected)) =>
            {
                tally.passed += 1
            }
            (Ok(response), Ok(expected), None) => {
                let problem = format!(
                    "the answer file says {expected}, but the answer is {}",
                    response.judge_answer
                );
                tally.fail(screen, &case.name(), &problem)?;
            }
            (Ok(response), Ok(expected), Some(program)) => {
                if program::input(&case).is_empty() {
                    return Err(CommandError::about(
                        case.origin.file(),
                        "--run takes only text files",
                    ));
                }
                let run = program.try_on(program::input(&case), &expected);
                let Some(failure) = flow.wait(screen, run).await?? else {
                    tally.passed += 1;
                    continue;
                };
                tally.fail(screen, &case.name(), &failure.problem)?;
                program.show((screen, &flow, &client), case, response, &expected, failure).await?;
                break "; stopped at the first wrong answer".to_owned();
            }
        }
    };
    let Tally { passed, failed, errors } = tally;
    screen
        .summary(&format!("{passed} passed, {failed} failed, {}{ending}", counted(errors, "error")))
}

/// What is wrong with the length that a scenario records, if anything.
fn length_fault(trip: &ScenarioTrip, response: &SolveResponse) -> Option<String> {
    let length = response.cost.map(|cost| trip.length(cost));
    (!trip.recorded.accepts(length)).then(|| match length {
        Some(length) => {
            format!("the scenario says {}, but the length is {length:.6}", trip.recorded)
        }
        None => format!("the scenario says {}, but there is no route", trip.recorded),
    })
}
