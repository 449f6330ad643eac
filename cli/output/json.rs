//! Answers as lines of JSON.

use std::io::{self, Write};

use mazeway::{Cell, proto};
use serde::Serialize;

use super::text::is_active;
use crate::flow::{Case, MazeResult};
use crate::input::Frame;
use crate::unit::Number;

/// Every field is always there; what does not apply is null.
#[derive(Serialize)]
struct AnswerObject<'a> {
    file: &'a str,
    line: Option<usize>,
    id: &'a str,
    outcome: Option<&'static str>,
    cost: Option<u64>,
    no_route_reason: Option<&'static str>,
    judge_answer: Option<&'a str>,
    route: Option<RouteObject>,
    error: Option<ErrorObject<'a>>,
    nearest: Option<NearestObject>,
    scale: Option<Number>,
}

#[derive(Serialize)]
struct NearestObject {
    cell: Option<CellObject>,
    cost: u64,
    route: Option<RouteObject>,
}

#[derive(Serialize)]
pub(super) struct RouteObject {
    moves: Vec<&'static str>,
    cells: Vec<CellObject>,
    points: Option<Vec<PointObject>>,
    actions: Option<Vec<u32>>,
}

#[derive(Serialize)]
struct PointObject {
    x: f64,
    y: f64,
}

#[derive(Serialize)]
struct CellObject {
    row: u32,
    column: u32,
}

#[derive(Serialize)]
struct ErrorObject<'a> {
    code: &'static str,
    reason: &'a str,
    message: &'a str,
}

impl From<&proto::Cell> for CellObject {
    fn from(cell: &proto::Cell) -> Self {
        Self { row: cell.row(), column: cell.column() }
    }
}

impl RouteObject {
    pub(super) fn new(route: &proto::Route, frame: Option<Frame>) -> Self {
        let point = |frame: Frame, cell: &proto::Cell| {
            let centre = frame.centre(Cell::new(cell.row(), cell.column()));
            PointObject { x: centre.x, y: centre.y }
        };
        Self {
            moves: route.moves().map(|step| step.as_str_name()).collect(),
            cells: route.cells.iter().map(Into::into).collect(),
            points: frame.map(|frame| route.cells.iter().map(|cell| point(frame, cell)).collect()),
            actions: (!route.actions.is_empty()).then(|| route.actions.clone()),
        }
    }
}

impl NearestObject {
    fn new(
        proto::Nearest { cell, cost, route, .. }: &proto::Nearest,
        frame: Option<Frame>,
    ) -> Self {
        Self {
            cell: cell.as_ref().map(Into::into),
            cost: *cost,
            route: route.as_ref().map(|route| RouteObject::new(route, frame)),
        }
    }
}

pub fn answer(out: &mut Vec<u8>, case: &Case, answer: &MazeResult) -> io::Result<()> {
    let response = answer.as_ref().ok();
    let no_route = response.filter(|response| response.cost.is_none());
    let frame = case.format.as_ref().and_then(|format| Some(format.reading()?.frame));
    let line = AnswerObject {
        file: &case.origin.file(),
        line: case.origin.line,
        id: &case.id,
        outcome: response.map(|response| response.outcome().as_str_name()),
        cost: response.and_then(|response| response.cost),
        no_route_reason: no_route.map(|response| response.no_route_reason().as_str_name()),
        judge_answer: response.map(|response| response.judge_answer.as_str()),
        route: response
            .and_then(|response| response.route.as_ref())
            .map(|route| RouteObject::new(route, frame)),
        nearest: response
            .and_then(|response| response.nearest.as_ref())
            .map(|nearest| NearestObject::new(nearest, frame)),
        scale: response.map(|_| Number(case.unit().scale)),
        error: answer.as_ref().err().map(|error| ErrorObject {
            code: error.code().as_str_name(),
            reason: &error.reason,
            message: &error.message,
        }),
    };
    write_line(out, &line)
}

pub fn write_line(out: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    let begin = out.len();
    serde_json::to_writer(&mut *out, value)?;
    if out[begin..].is_ascii() && !out[begin..].contains(&0x7f) {
        return writeln!(out);
    }
    let json = String::from_utf8(out.split_off(begin)).map_err(io::Error::other)?;
    write_escaped_line(out, &json)
}

/// JSON lets some characters that a terminal acts on stand unescaped; this does not.
pub fn write_escaped_line(out: &mut Vec<u8>, json: &str) -> io::Result<()> {
    let mut rest = json;
    while let Some((offset, active)) =
        rest.char_indices().find(|&(_, character)| is_active(character))
    {
        write!(out, "{}\\u{:04x}", &rest[..offset], u32::from(active))?;
        rest = &rest[offset + active.len_utf8()..];
    }
    writeln!(out, "{rest}")
}
