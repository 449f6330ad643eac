//! What tables, arrays and rasters share: how a number is spelt, and which numbers are walls.

use std::borrow::Cow;

use super::{Frame, Grid, Measure, Result};
use crate::input::entry::unreadable;
use crate::input::flags::GridFlags;
use crate::input::prices::Moves;
use crate::output::quoted;

/// `text`, with the spaces, line ends, signs and digits of word processors in ASCII.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.trim_end_matches('\u{1a}').into();
    }
    let plain = |character: char| match character {
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}' => None,
        '−' | '‐'..='—' | '﹣' => Some('-'),
        '“' | '”' => Some('"'),
        '！'..='～' => char::from_u32(u32::from(character) - u32::from('！') + u32::from('!')),
        _ if !character.is_ascii() && character.is_whitespace() => Some(' '),
        _ => Some(character),
    };
    text.chars().filter_map(plain).collect()
}

/// A number, or a program's word for one. A missing number is NaN.
#[inline]
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        let is_any = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        match () {
            () if is_any(&["", "na", "n/a", "#n/a", "#nv", "#n/d", "<na>", "null", "none"]) => {
                Some(f64::NAN)
            }
            () if is_any(&["true", "wahr", "vrai"]) => Some(1.0),
            () if is_any(&["false", "falsch", "faux"]) => Some(0.0),
            () => None,
        }
    })
}

/// A number with a decimal comma.
pub fn number_with_comma(text: &str) -> Option<f64> {
    text.contains(',').then(|| text.replacen(',', ".", 1).parse().ok())?
}

/// An array of singles holds a value only to their precision, and tools print the largest in several ways.
pub fn is_same(found: f64, wanted: f64) -> bool {
    found == wanted
        || found == f64::from(wanted as f32)
        || (wanted > 1e38 && found as f32 == wanted as f32)
        || (found.is_nan() && wanted.is_nan())
}

/// `numbers` go row by row.
pub fn into_grid(columns: usize, mut numbers: Vec<f64>, flags: &GridFlags) -> Result<Grid> {
    let parse = |wall: &String| {
        number(wall).ok_or_else(|| {
            unreadable(format_args!("--wall: expected a number, found {}", quoted(wall)))
        })
    };
    let mut walls = flags.walls.iter().map(parse).collect::<Result<Vec<f64>>>()?;
    walls.extend(&flags.nodata);
    let is_wall = |number: f64| walls.iter().any(|&wall| is_same(number, wall));
    if !flags.walls.is_empty() {
        // All floor is one number. Where there are two, the wrong one has been named.
        if !numbers.iter().any(|&number| is_wall(number))
            && let Some(other) = numbers.iter().find(|&&number| !is_same(number, numbers[0]))
        {
            let (named, first) = (flags.walls.join(" or "), numbers[0]);
            return Err(unreadable(format_args!(
                "--wall: no cell is {named}; this grid has numbers such as {first} and {other}"
            )));
        }
        return Ok(Grid::of_walls(columns, numbers.into_iter().map(is_wall)));
    }
    for number in &mut numbers {
        if !(0.0..f64::INFINITY).contains(number) {
            *number = f64::NAN;
        }
    }
    for &wall in walls.iter().filter(|wall| **wall >= 0.0) {
        numbers
            .iter_mut()
            .filter(|number| is_same(**number, wall))
            .for_each(|number| *number = f64::NAN);
    }
    if !flags.costs
        && numbers.iter().all(|&number| number == 0.0 || number == 1.0)
        && numbers.contains(&0.0)
    {
        return Err(unreadable(
            "this holds only 0 and 1, which could be walls or costs; give --wall 1, --wall 0 or --costs",
        ));
    }
    let (rows, frame, measure) = (numbers.len() / columns, Frame::CELLS, Measure::Numbers);
    Ok(Grid { rows, columns, costs: numbers, frame, measure, moves: Moves::Four })
}
