//! The user's program under test: whether it is wrong, and the small maze that shows it.

use std::io::Write;
use std::time::{Duration, Instant};

use mazeway::Solver;
use mazeway::client::Client;
use mazeway::proto::solve_request::Input;
use mazeway::proto::{SolveRequest, SolveResponse};

use super::runner::{self, Run};
use super::shrink;
use crate::exit::CommandError;
use crate::flow::{Case, Flow};
use crate::input::answers::words;
use crate::output::{Screen, counted, picture, printable, table};

/// A failing maze of up to this many bytes is printed, ready to paste.
const SHOWN_INPUT: usize = 600;
/// What the shell exits with when it cannot run a command, or cannot find it.
const CANNOT_RUN: [i32; 2] = [126, 127];
/// Shrinking begins no run after this long.
const SHRINKING_TIME: Duration = Duration::from_secs(30);

pub struct Program {
    pub command: String,
    pub time_limit: Duration,
    pub shrink_runs: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    TooSlow,
    Crash,
    WrongAnswer,
}

/// A run that went wrong.
pub struct Failure {
    fault: Fault,
    pub problem: String,
    input: String,
    stderr: String,
}

/// What the user's program reads: a maze's text, or else its JSON.
pub fn input(case: &Case) -> &str {
    match case.request.as_ref().and_then(|request| request.input.as_ref()) {
        Some(Input::Text(text)) => text,
        _ => case.source.as_deref().unwrap_or_default(),
    }
}

impl Program {
    /// `None` if the program gives the `expected` answer to `input`.
    pub async fn try_on(
        &self,
        input: &str,
        expected: &str,
    ) -> Result<Option<Failure>, CommandError> {
        let failure = |fault, what: String, stderr| {
            let problem = format!("the program {what}; expected {expected}");
            Some(Failure { fault, problem, input: input.to_owned(), stderr })
        };
        let run = runner::run(&self.command, input, self.time_limit).await;
        let run = run.map_err(|error| CommandError::about("cannot run the command", error))?;
        let Run::Ended { status, stdout, stderr } = run else {
            let what = format!("took more than {:?} (--run-time-limit)", self.time_limit);
            return Ok(failure(Fault::TooSlow, what, String::new()));
        };
        if status.code().is_some_and(|code| CANNOT_RUN.contains(&code)) {
            return Err(CommandError::about("cannot run the command", stderr.trim()));
        }
        let printed = words(&stdout).collect::<Vec<_>>().join(" ");
        Ok(match printed.as_str() {
            _ if !status.success() => failure(Fault::Crash, format!("failed ({status})"), stderr),
            "" => failure(Fault::WrongAnswer, "printed nothing".to_owned(), stderr),
            _ if printed == expected => None,
            _ => {
                let what =
                    format!("printed {}", console::truncate_str(&printable(&printed), 60, "…"));
                failure(Fault::WrongAnswer, what, stderr)
            }
        })
    }

    /// The same fault on the simplest maze found, if one was, and the runs that the search took.
    async fn shrink(&self, failure: &Failure) -> Option<(Failure, u32)> {
        // Each run that stayed too slow would take the whole time limit.
        let draft = shrink::draft_of(&failure.input).filter(|_| failure.fault != Fault::TooSlow)?;
        let (began, mut runs, mut smallest) = (Instant::now(), 0, None);
        shrink::shrink(draft, async |text, puzzle| {
            if runs == self.shrink_runs || began.elapsed() > SHRINKING_TIME {
                return None;
            }
            runs += 1;
            let expected = puzzle.judge_answer(&Solver::new().solve(puzzle.maze()).ok()?);
            let found = self.try_on(text, &expected).await.ok()?;
            let same = found.filter(|found| found.fault == failure.fault);
            Some(same.map(|same| smallest = Some(same)).is_some())
        })
        .await;
        Some((smallest?, runs))
    }

    /// Prints the maze of `case`, shrunk if it can be, with a best route and its picture.
    pub async fn show(
        &self,
        (screen, flow, client): (&mut Screen, &Flow, &Client),
        case: Case,
        mut response: SolveResponse,
        expected: &str,
        mut failure: Failure,
    ) -> Result<(), CommandError> {
        let (name, unit) = (case.name(), case.unit());
        let Some(mut request) = case.request.map(|request| *request) else { return Ok(()) };
        let is_answer_file_right = response.judge_answer == expected
            || response.cost.is_some_and(|cost| unit.accepts(cost, expected));
        // Where flags have changed the maze, the program's input is no longer all of it.
        let can_shrink = is_answer_file_right && matches!(request.input, Some(Input::Text(_)));
        let shrunk =
            if can_shrink { flow.wait(screen, self.shrink(&failure)).await? } else { None };
        let is_shrunk = shrunk.is_some();
        if let Some((smaller, runs)) = shrunk {
            (request, failure) = (SolveRequest::from_text(&smaller.input).with_route(), smaller);
            let answer = flow.wait(screen, client.solve(request.clone())).await?;
            response = answer.map_err(|error| CommandError::from_call(&name, error))?;
            let (name, runs, problem) =
                (printable(&name), counted(runs.into(), "run"), &failure.problem);
            writeln!(screen.out(), "\nShrunk from {name} in {runs}. On this maze {problem}.")?;
        }

        let mut block = |title: &str, text: &str| {
            writeln!(screen.out(), "\n{title}")?;
            text.lines().try_for_each(|line| {
                writeln!(screen.out(), "  {}", printable(&line.replace('\t', " ")))
            })
        };
        if !failure.stderr.trim().is_empty() {
            block("Its standard error:", &failure.stderr)?;
        }
        // A shrunk maze is in no file.
        if is_shrunk || failure.input.len() <= SHOWN_INPUT {
            block("The input:", &failure.input)?;
        }
        if !is_answer_file_right {
            block("The answer file is wrong itself. The answer is:", &response.judge_answer)?;
        }
        match response.route.as_ref().zip(response.cost) {
            Some((route, cost)) => block(
                &format!("A best route, which costs {}:", unit.show(cost)),
                &table::route_in_initials(route),
            )?,
            None => block("There is no route.", "")?,
        }
        let (_, picture) =
            flow.wait(screen, picture::in_terminal(client, request, &response, unit)).await?;
        Ok(writeln!(screen.out(), "\n{picture}")?)
    }
}
