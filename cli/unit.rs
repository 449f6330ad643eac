//! The solver counts in whole numbers. People see costs in their file's own unit.

use serde::Serialize;

/// Prices that were rounded are good for about this many digits.
const ROUNDED_DIGITS: i32 = 6;
/// All that a double holds.
const EXACT_DIGITS: i32 = 15;
/// No price is changed by more than this part of itself.
pub const TOLERANCE: f64 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit {
    /// What a route's cost is divided by.
    pub scale: f64,
    /// What a cell's cost is divided by.
    pub cell_scale: f64,
    /// Whether no price was rounded.
    pub is_exact: bool,
    /// Follows a cost in a caption, such as ` m`.
    pub suffix: &'static str,
}

impl Unit {
    /// For a maze that is sent as it was written.
    pub const WHOLE: Self = Self { scale: 1.0, cell_scale: 1.0, is_exact: true, suffix: "" };

    pub fn value(self, cost: u64) -> f64 {
        cost as f64 / self.scale
    }

    pub fn show(self, cost: u64) -> String {
        self.show_to(cost, if self.is_exact { EXACT_DIGITS } else { ROUNDED_DIGITS })
    }

    /// To so many significant digits, or to the last one before the point.
    pub fn show_to(self, cost: u64, digits: i32) -> String {
        if self.scale == 1.0 { cost.to_string() } else { decimal(self.value(cost), digits) }
    }

    /// The unit of a cell's own cost, which no move has weighted.
    pub fn of_cells(self) -> Self {
        Self { scale: self.cell_scale, suffix: "", ..self }
    }

    /// The greatest cost that is shown as `value` or less.
    pub fn most_within(self, value: f64) -> u64 {
        let slack = match self.is_exact {
            true => value * 4.0 * f64::EPSILON,
            false => 0.5 * 0.1_f64.powi(places(value, ROUNDED_DIGITS)),
        };
        (if value > 0.0 { (value + slack) * self.scale } else { 0.0 }) as u64
    }

    /// Whether `written`, from an answer file, is this cost as nearly as rounded prices allow.
    pub fn accepts(self, cost: u64, written: &str) -> bool {
        let (value, tolerance) = (self.value(cost), if self.is_exact { 1e-12 } else { TOLERANCE });
        self != Self::WHOLE
            && written.parse().is_ok_and(|found: f64| (found - value).abs() <= tolerance * value)
    }

    /// A server's sentence, with each number that follows `costs` in this unit.
    pub fn restate(self, sentence: &str) -> String {
        let mut parts = sentence.split("costs ");
        let first = parts.next().unwrap_or_default();
        let parts: Vec<(Option<u64>, &str)> = parts
            .map(|part| {
                let rest = part.trim_start_matches(|character: char| character.is_ascii_digit());
                (part[..part.len() - rest.len()].parse().ok(), rest)
            })
            .collect();
        // Two costs that differ must not look alike.
        let looks_alike = matches!(parts[..], [(Some(a), _), (Some(b), _)] if a != b && self.show(a) == self.show(b));
        let unit = Self { is_exact: self.is_exact || looks_alike, ..self };
        parts.into_iter().fold(first.to_owned(), |sentence, (cost, rest)| {
            let cost = cost.map(|cost| unit.show(cost) + self.suffix).unwrap_or_default();
            format!("{sentence}costs {cost}{rest}")
        })
    }
}

fn places(value: f64, digits: i32) -> i32 {
    if value == 0.0 { 0 } else { (digits - 1 - value.abs().log10().floor() as i32).max(0) }
}

/// `value` to so many significant digits, with no trailing zeros.
pub fn decimal(value: f64, digits: i32) -> String {
    let mut text = format!("{value:.*}", places(value, digits) as usize);
    if text.contains('.') {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
    text
}

/// A number that JSON spells `100` rather than `100.0`, where it is whole.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i64 {
            whole if whole as f64 == self.0 => serializer.serialize_i64(whole),
            _ => serializer.serialize_f64(self.0),
        }
    }
}
