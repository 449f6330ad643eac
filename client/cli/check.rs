//! `mazeway check`.

use std::io::Write;

use console::style;
use mazeway::Move;
use mazeway::proto::Verdict;
use serde::Serialize;

use super::args::{Check, CheckOutput};
use super::connect::connect;
use super::flow::Preparation;
use super::screen::{Screen, printable};
use super::{Status, Stop, input, report};

#[derive(Serialize)]
struct Line<'a> {
    verdict: &'static str,
    cost: Option<u64>,
    best_cost: Option<u64>,
    failed_move: Option<u32>,
    explanation: &'a str,
}

pub async fn run(args: Check, screen: &mut Screen) -> Result<(), Stop> {
    let moves = moves(&args)?;
    let (origin, request) = input::read_one(&args.maze)?;
    let preparation = Preparation { time_limit: args.service.time_limit, ..Preparation::default() };
    let request = preparation.apply(request).map_err(|error| Stop::about(&origin, error))?;
    let response = connect(&args.service)?
        .check_route(request.checking(moves))
        .await
        .map_err(|error| Stop::from_call(&origin, error))?;

    let verdict = response.verdict();
    if verdict != Verdict::Optimal {
        screen.raise(Status::Wrong);
    }
    if args.output == CheckOutput::Json {
        let (cost, best_cost, failed_move) =
            (response.cost, response.best_cost, response.failed_move);
        let line = Line {
            verdict: verdict.as_str_name(),
            cost,
            best_cost,
            failed_move,
            explanation: &response.explanation,
        };
        return Ok(report::write_json(screen.out(), &line)?);
    }
    let word = style(verdict.as_str_name().trim_start_matches("VERDICT_").to_lowercase());
    let word = if verdict == Verdict::Optimal { word.green() } else { word.red() };
    Ok(writeln!(screen.out(), "{word}: {}", printable(&response.explanation))?)
}

fn moves(args: &Check) -> Result<Vec<Move>, Stop> {
    let text = match &args.moves_file {
        Some(path) => input::read_text(path).map_err(|error| Stop::about(path.display(), error))?,
        None => args.moves.as_deref().unwrap_or_default().join(" "),
    };
    // Brackets and quotes too, so that the list of `--output json` can be pasted.
    let words =
        text.split(|character: char| character.is_whitespace() || ",;[]\"".contains(character));
    let parse = |(index, word): (usize, &str)| {
        word.parse().map_err(|error| {
            Stop::about(
                format_args!("move {}", index + 1),
                format_args!("{error}, between spaces or commas"),
            )
        })
    };
    words.filter(|word| !word.is_empty()).enumerate().map(parse).collect()
}
