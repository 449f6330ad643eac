//! Answers as rows of a table.

use std::io::{self, Write};

use console::style;
use mazeway::Move;
use mazeway::proto::{self, NoRouteReason, SolveResponse};

use super::printable;
use crate::flow::{Case, MazeResult};

pub fn header(out: &mut Vec<u8>) -> io::Result<()> {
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

/// The spaces that make `text` as wide as its column. `format!` would write them one at a time.
fn pad(out: &mut Vec<u8>, text: &str, width: usize) {
    out.resize(out.len() + width.saturating_sub(text.len()), b' ');
}

pub fn row(out: &mut Vec<u8>, case: &Case, answer: &MazeResult) -> io::Result<()> {
    let response = answer.as_ref().ok();
    let cost = response.and_then(|response| response.cost);
    let outcome = response.map_or("error", outcome_in_words);
    let word = style(outcome);
    let word = match (response, cost) {
        (None, _) => word.red(),
        (_, None) => word.yellow(),
        _ => word.green(),
    };
    let unit = case.unit();
    let cost = cost.map_or_else(|| "-".to_owned(), |cost| unit.show(cost));
    let judge = printable(response.map_or("-", |response| &response.judge_answer));
    write!(out, "{word}")?;
    pad(out, outcome, 13);
    for number in [&*cost, &*judge] {
        out.push(b' ');
        pad(out, number, 10);
        out.extend_from_slice(number.as_bytes());
    }
    writeln!(out, "  {}", printable(&case.name()))?;
    let nearest = response.and_then(|response| response.nearest.as_ref());
    if let Some(proto::Nearest { cell: Some(cell), cost, .. }) = nearest {
        writeln!(
            out,
            "  nearest: row {}, column {}, which costs {}",
            cell.row(),
            cell.column(),
            unit.show(*cost)
        )?;
    }
    let route = response.and_then(|response| response.route.as_ref());
    match route.or_else(|| nearest?.route.as_ref()) {
        Some(route) => writeln!(out, "  route: {}", route_in_initials(route)),
        None => Ok(()),
    }
}

/// As `mazeway check --moves` takes it. A walker's own actions go by their numbers.
pub fn route_in_initials(route: &proto::Route) -> String {
    let initials = route.moves().enumerate().map(|(index, step)| {
        let initials = Move::try_from(step).map_or("?", Move::initials);
        match route.actions.get(index) {
            None => initials.to_owned(),
            Some(action) => format!("{initials}:{action}"),
        }
    });
    if route.moves.is_empty() {
        "(no moves)".to_owned()
    } else {
        initials.collect::<Vec<_>>().join(" ")
    }
}
