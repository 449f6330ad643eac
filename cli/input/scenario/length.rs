//! The lengths that a scenario records, and how closely an answer must meet them.

/// What C and C++ print unless they are told otherwise.
const USUAL_DIGITS: i32 = 6;
/// Before it was rounded, a length may have been off by this part of itself. Files of six digits were
/// made in single precision, and give 262.764 for 262.764502.
const SINGLE_PRECISION_ERROR: f64 = 2e-7;
/// The same for files of more digits. It also covers our own true diagonals.
const DOUBLE_PRECISION_ERROR: f64 = 1e-9;

/// A length as it is written.
#[derive(Debug, Clone, Copy)]
pub struct Length {
    value: f64,
    decimals: i32,
}

impl Length {
    pub fn of(trip: &mazeway::moving_ai::ScenarioRow) -> Self {
        Self { value: trip.length, decimals: trip.decimals }
    }

    fn whole_digits(self) -> i32 {
        (self.value as u64).checked_ilog10().map_or(0, |log| log as i32 + 1)
    }
}

/// How a whole file is rounded. One length cannot tell, since `2` may stand for 2.00000.
#[derive(Debug, Clone, Copy)]
pub struct Rounding {
    most_decimals: i32,
    most_digits: i32,
}

impl Rounding {
    pub fn of(lengths: impl Iterator<Item = Length>) -> Self {
        let least = Self { most_decimals: 0, most_digits: USUAL_DIGITS };
        lengths.fold(least, |most, length| Self {
            most_decimals: most.most_decimals.max(length.decimals),
            most_digits: most.most_digits.max(length.whole_digits() + length.decimals),
        })
    }

    /// Half a unit of the last place that the file would have given `length`.
    fn tolerance(self, length: Length) -> f64 {
        let by_digits = self.most_digits - length.whole_digits();
        let places =
            if self.most_decimals > 0 { by_digits.min(self.most_decimals) } else { by_digits };
        let error = if self.most_digits > USUAL_DIGITS {
            DOUBLE_PRECISION_ERROR
        } else {
            SINGLE_PRECISION_ERROR
        };
        0.5 * 0.1_f64.powi(places) + error * length.value
    }
}

/// What a scenario says of one trip.
#[derive(Debug, Clone, Copy)]
pub struct Recorded {
    pub length: Length,
    pub rounding: Rounding,
    pub starts_on_goal: bool,
}

impl Recorded {
    /// `length` is `None` where there is no route, which scenarios record as 0.
    pub fn accepts(self, length: Option<f64>) -> bool {
        match length {
            Some(length) => {
                (length - self.length.value).abs() <= self.rounding.tolerance(self.length)
            }
            None => self.length.value == 0.0 && !self.starts_on_goal,
        }
    }
}

impl std::fmt::Display for Recorded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.length.value.fmt(f)
    }
}
