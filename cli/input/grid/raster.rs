//! Esri's ASCII rasters: keys with values, then the numbers from the top left, wherever lines end.

use std::collections::HashMap;

use super::numbers::{self, is_same, number, number_with_comma};
use super::table::could_be_row;
use super::{Frame, Grid, Measure, Point, Result, Source};
use crate::input::entry::unreadable;
use crate::input::prices::Moves;
use crate::input::sniff::{line_of, offset_of};
use crate::output::quoted;

/// GDAL writes `dx` and `dy` where a cell's sides differ.
const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

struct Header(HashMap<&'static str, f64>);

fn value(word: &str) -> Option<f64> {
    number(word).or_else(|| number_with_comma(word))
}

/// With its value. To read a plain number before looking for its end saves a third of the time.
fn first_word(text: &str) -> (&str, Option<f64>) {
    if let Ok((number, length)) = fast_float2::parse_partial(text)
        && text.as_bytes().get(length).is_none_or(u8::is_ascii_whitespace)
    {
        return (&text[..length], Some(number));
    }
    let word = text.split_ascii_whitespace().next().unwrap_or(text);
    (word, value(word))
}

fn key(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key))
}

impl Header {
    /// Also returns the text that follows it.
    fn read(text: &str) -> Result<(Self, &str)> {
        let is_title = |line: &&str| {
            line.split_ascii_whitespace().next().and_then(key).is_none() && !could_be_row(line)
        };
        let title: usize =
            text.split_inclusive(['\n', '\r']).take_while(is_title).map(str::len).sum();
        let (mut values, mut rest) = (HashMap::new(), &text[title..]);
        let mut words = rest.split_ascii_whitespace();
        while let Some(key) = words.next().and_then(key) {
            let word = words.next().unwrap_or(&text[text.len()..]);
            let (line, found) = (line_of(text, word), quoted(word));
            let value = value(word).filter(|value| value.is_finite() || key == "nodata_value");
            let value = value.ok_or_else(|| {
                unreadable(format_args!("line {line}: expected a number for {key}, found {found}"))
            })?;
            if values.insert(key, value).is_some() {
                return Err(unreadable(format_args!("line {line}: {key} is given twice")));
            }
            rest = &text[offset_of(text, word) + word.len()..];
        }
        Ok((Self(values), rest))
    }

    fn get(&self, key: &str) -> Result<f64> {
        self.0.get(key).copied().ok_or_else(|| {
            unreadable(format_args!(
                "the raster's header has no {key} with a space and a number after it"
            ))
        })
    }

    fn size(&self, source: Source) -> Result<(usize, usize)> {
        let side = |key| match self.get(key)? {
            side if side.fract() == 0.0 => Ok(side as u64),
            side => {
                Err(unreadable(format_args!("expected a whole number for {key}, found {side}")))
            }
        };
        source.limit.check_grid(side("nrows")?, side("ncols")?)
    }

    fn frame(&self, rows: usize) -> Result<Frame> {
        let side = match (self.get("dx"), self.get("dy")) {
            (Ok(dx), Ok(dy)) if (dx - dy).abs() <= 1e-6 * dx => dx,
            (Ok(dx), Ok(dy)) => {
                return Err(unreadable(format_args!(
                    "the cells are {dx} by {dy}; resample the raster to squares"
                )));
            }
            _ => self.get("cellsize")?,
        };
        if side <= 0.0 {
            return Err(unreadable(format_args!("expected a cellsize above 0, found {side}")));
        }
        let edge = |corner, centre| {
            self.get(centre).map(|centre| centre - side / 2.0).or_else(|_| self.get(corner))
        };
        let corner =
            Point { x: edge("xllcorner", "xllcenter")?, y: edge("yllcorner", "yllcenter")? };
        Ok(Frame::world(corner, side, rows))
    }
}

pub fn check_size(head: &str, source: Source) -> Result<()> {
    match Header::read(&numbers::plain(head)) {
        Ok((header, rest)) if !rest.trim().is_empty() => header.size(source).map(drop),
        _ => Ok(()),
    }
}

pub fn read(text: &str, source: Source) -> Result<Grid> {
    let text = numbers::plain(text);
    let (header, body) = Header::read(&text)?;
    let (rows, columns) = header.size(source)?;
    let nodata = header.get("nodata_value").unwrap_or(-9999.0);

    let mut numbers = Vec::with_capacity(rows * columns);
    let mut rest = body.trim_end().trim_end_matches('`').trim_ascii_start();
    while numbers.len() < rows * columns && !rest.is_empty() {
        let (word, number) = first_word(rest);
        rest = rest[word.len()..].trim_ascii_start();
        let number = number.ok_or_else(|| {
            unreadable(format_args!(
                "line {}: expected a number, found {}",
                line_of(&text, word),
                quoted(word)
            ))
        })?;
        numbers.push(if is_same(number, nodata) { f64::NAN } else { number });
    }
    let found = numbers.len() + rest.split_ascii_whitespace().count();
    if found != rows * columns {
        let expected = rows * columns;
        return Err(unreadable(format_args!(
            "expected {expected} numbers for {rows} rows of {columns}, found {found}"
        )));
    }

    // What the raster has no data for is a wall under `--wall` too.
    let mut flags = source.flags.clone();
    flags.nodata.push(f64::NAN);
    let (frame, grid) = (header.frame(rows)?, numbers::into_grid(columns, numbers, &flags)?);
    Ok(Grid { frame, measure: Measure::MapUnits, moves: Moves::Geometric, ..grid })
}
