//! One maze's answer as a row of the table, or as a line of JSON.

use std::io::{self, Write};

use console::style;
use mazeway::Move;
use mazeway::proto::{self, NoRouteReason, SolveResponse};
use serde::Serialize;

use super::flow::Case;
use super::screen::{is_active, printable};

type Answer = Result<SolveResponse, proto::Error>;

pub fn table_header(out: &mut Vec<u8>) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        style(format_args!("{:<13} {:>10} {:>10}  MAZE", "RESULT", "COST", "JUDGE")).bold()
    )
}

pub fn outcome_in_words(response: &SolveResponse) -> &'static str {
    match response.no_route_reason() {
        _ if response.cost.is_some() => "solved",
        NoRouteReason::StartBlocked => "start blocked",
        NoRouteReason::GoalBlocked => "goal blocked",
        _ => "no route",
    }
}

pub fn table_row(out: &mut Vec<u8>, case: &Case, answer: &Answer) -> io::Result<()> {
    let response = answer.as_ref().ok();
    let cost = response.and_then(|response| response.cost);
    let word = style(response.map_or("error", outcome_in_words));
    let word = match (response, cost) {
        (None, _) => word.red(),
        (_, None) => word.yellow(),
        _ => word.green(),
    };
    let cost = cost.map_or("-".to_owned(), |cost| cost.to_string());
    let judge = printable(response.map_or("-", |response| &response.judge_answer));
    writeln!(out, "{word:<13} {cost:>10} {judge:>10}  {}", printable(&case.name()))?;
    match response.and_then(|response| response.route.as_ref()) {
        Some(route) => writeln!(out, "  route: {}", route_in_initials(route)),
        None => Ok(()),
    }
}

/// As `mazeway check --moves` takes it.
pub fn route_in_initials(route: &proto::Route) -> String {
    let initials = route.moves().map(|step| Move::try_from(step).map_or("?", Move::initials));
    if route.moves.is_empty() {
        "(no moves)".to_owned()
    } else {
        initials.collect::<Vec<_>>().join(" ")
    }
}

/// Every field is always there; what does not apply is null.
#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    line: Option<usize>,
    id: &'a str,
    outcome: Option<&'static str>,
    cost: Option<u64>,
    no_route_reason: Option<&'static str>,
    judge_answer: Option<&'a str>,
    route: Option<Route>,
    error: Option<Error<'a>>,
}

#[derive(Serialize)]
struct Route {
    moves: Vec<&'static str>,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    row: u32,
    column: u32,
}

#[derive(Serialize)]
struct Error<'a> {
    code: &'static str,
    reason: &'a str,
    message: &'a str,
}

pub fn json_line(out: &mut Vec<u8>, case: &Case, answer: &Answer) -> io::Result<()> {
    let response = answer.as_ref().ok();
    let route = response.and_then(|response| response.route.as_ref()).map(|route| Route {
        moves: route.moves().map(|step| step.as_str_name()).collect(),
        cells: route
            .cells
            .iter()
            .map(|cell| Cell { row: cell.row(), column: cell.column() })
            .collect(),
    });
    let no_route = response.filter(|response| response.cost.is_none());
    let line = Line {
        file: &case.origin.file(),
        line: case.origin.line,
        id: &case.id,
        outcome: response.map(|response| response.outcome().as_str_name()),
        cost: response.and_then(|response| response.cost),
        no_route_reason: no_route.map(|response| response.no_route_reason().as_str_name()),
        judge_answer: response.map(|response| response.judge_answer.as_str()),
        route,
        error: answer.as_ref().err().map(|error| Error {
            code: error.code().as_str_name(),
            reason: &error.reason,
            message: &error.message,
        }),
    };
    write_json(out, &line)
}

/// JSON lets some characters that a terminal acts on stand unescaped; this does not.
pub fn write_json(out: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
    let mut rest = json.as_str();
    while let Some((offset, active)) =
        rest.char_indices().find(|&(_, character)| is_active(character))
    {
        write!(out, "{}\\u{:04x}", &rest[..offset], u32::from(active))?;
        rest = &rest[offset + active.len_utf8()..];
    }
    writeln!(out, "{rest}")
}
