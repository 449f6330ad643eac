//! A scenario: a version line, then a row for each trip.

use crate::solver::formats::TextError;
use crate::solver::formats::lines::{Line, Lines, Token, is_separator};
use crate::solver::model::Cell;

const FIELDS: [&str; 9] =
    ["bucket", "map", "width", "height", "start x", "start y", "goal x", "goal y", "length"];
/// The first trip is looked for among this many lines, which leaves room for a title.
const HEAD_LINES: usize = 12;

/// A row of a scenario.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ScenarioRow<'a> {
    /// The path of the map's file, as the scenario writes it.
    pub map: &'a str,
    /// The map's columns.
    pub width: u32,
    /// The map's rows.
    pub height: u32,
    /// Where the trip begins.
    pub start: Cell,
    /// Where it ends.
    pub goal: Cell,
    /// The length of a shortest route, as it was recorded.
    pub length: f64,
    /// How many decimals the length is written with.
    pub decimals: i32,
}

/// Whether a text that begins with `head` is a scenario: it has a trip, or a damaged one that names a map.
pub fn is_scenario(head: &str) -> bool {
    let is_trip = |line| trip(line).is_ok_and(|trip| trip.map.parse::<f64>().is_err());
    let mut lines = Lines::new(head).take(HEAD_LINES);
    lines.any(|line| is_trip(line) || (names_map(line) && is_mostly_numbers(line)))
}

fn names_map(line: Line) -> bool {
    line.fields().any(|field| field.text.ends_with(".map"))
}

fn is_mostly_numbers(line: Line) -> bool {
    line.fields().filter(|field| field.is_number()).count() > FIELDS.len() / 2
}

/// Each line that is meant to be a trip, by its number from 1. A damaged one loses no other.
pub fn trips(text: &str) -> impl Iterator<Item = (usize, Result<ScenarioRow<'_>, TextError>)> {
    let mut is_below_titles = false;
    let is_trip = move |&line: &Line| {
        let Some(first) = line.fields().next() else { return false };
        let is_trip =
            is_mostly_numbers(line) || is_below_titles && (first.is_number() || names_map(line));
        is_below_titles |= is_trip || first.text.eq_ignore_ascii_case("version");
        is_trip
    };
    Lines::new(text).filter(is_trip).map(|line| (line.number, trip(line)))
}

fn nine<'a>(fields: impl Iterator<Item = Token<'a>>) -> Option<[Token<'a>; 9]> {
    Vec::from_iter(fields.take(10)).try_into().ok()
}

fn fields(line: Line<'_>) -> Result<[Token<'_>; 9], TextError> {
    // One delimiter for the whole row lets a name hold a space, and a length a decimal comma.
    let split = |delimiter: char| {
        let cells = line.text.trim_matches(is_separator).split(delimiter);
        let offset = |text: &str| text.as_ptr().addr() - line.text.as_ptr().addr();
        let cells = cells.map(|cell| cell.trim_matches(is_separator));
        nine(cells.map(|text| Token { offset: offset(text), text }))
    };
    let delimited = ['\t', ';', ',', '|'].into_iter().find_map(split);
    delimited.or_else(|| nine(line.fields())).ok_or_else(|| {
        let found = line.fields().count();
        let problem = format_args!("expected 9 fields ({}), found {found}", FIELDS.join(", "));
        TextError::at(line, 0, problem)
    })
}

fn trip(line: Line<'_>) -> Result<ScenarioRow<'_>, TextError> {
    let fields = fields(line)?;
    let expected = |index: usize, kind: &str| {
        TextError::unexpected(line, fields[index], format!("{kind} for the {}", FIELDS[index]))
    };
    let number = |index: usize| {
        let number = fields[index].number().and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| expected(index, "a whole number"))
    };
    let (width, height) = (number(2)?, number(3)?);
    let coordinate = |index: usize, side: u32| match number(index)? {
        inside if inside < side => Ok(inside),
        outside => {
            let problem = format_args!(
                "the {} is {outside}, outside a map {width} wide and {height} high, which counts from 0",
                FIELDS[index]
            );
            Err(TextError::at(line, fields[index].offset, problem))
        }
    };
    let cell = |x: usize| {
        let column = coordinate(x, width)?;
        Ok(Cell::new(coordinate(x + 1, height)?, column))
    };
    let (start, goal) = (cell(4)?, cell(6)?);
    let (length, decimals) =
        length(fields[8].text).ok_or_else(|| expected(8, "a number of 0 or more"))?;
    Ok(ScenarioRow { map: fields[1].text, width, height, start, goal, length, decimals })
}

fn length(text: &str) -> Option<(f64, i32)> {
    if text.contains(',') {
        return length(&text.replace(',', "."));
    }
    let value = text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0)?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let fraction = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(20));
    Some((value, fraction as i32 - i32::from(exponent.parse::<i8>().ok()?)))
}
