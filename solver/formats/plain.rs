//! Fast paths for rows as a program writes them. Whatever they refuse is read the tolerant way.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::solver::model::Maze;

const BYTES: u64 = 0x0101_0101_0101_0101;

/// A bit for each `#` among at most 64 `cells`. `None` if any is neither that nor `.`.
#[inline]
pub(super) fn board_word(cells: &[u8]) -> Option<u64> {
    let (mut word, mut is_plain) = (0, true);
    let (eights, rest) = cells.as_chunks::<8>();
    for &cell in rest.iter().rev() {
        is_plain &= cell == b'.' || cell == b'#';
        word = word << 1 | u64::from(cell == b'#');
    }
    for &eight in eights.iter().rev() {
        // `#` is odd and `.` is even.
        let eight = u64::from_le_bytes(eight);
        let walls = eight & BYTES;
        is_plain &= eight == BYTES * u64::from(b'.') - walls * u64::from(b'.' - b'#');
        word = word << 8 | walls.wrapping_mul(0x0102_0408_1020_4080) >> 56;
    }
    is_plain.then_some(word)
}

/// Reads a line of exactly `costs.len()` costs, each -1 or up to seven digits, between spaces.
/// Returns the length of the line. On `None`, `costs` holds garbage.
pub(super) fn cost_row(text: &[u8], costs: &mut [i32]) -> Option<usize> {
    dispatch!(Level::new(), simd => short_cost_row(simd, text, costs).or_else(
        #[inline(always)]
        || scan_row(simd, text, costs, cost_ending)
    ))
}

/// For costs of up to three digits: notes each one's last four bytes, then converts them in vectors.
#[inline(always)]
fn short_cost_row<S: Simd>(simd: S, text: &[u8], costs: &mut [i32]) -> Option<usize> {
    let length = scan_row(simd, text, costs, |bytes| ((bytes >> 32) as i32, true))?;
    let mut is_plain = true;
    for cost in costs {
        let [before, hundreds, tens, units] = [0, 8, 16, 24].map(|shift| *cost >> shift & 0xff);
        let is_digit = |byte: i32| byte >= i32::from(b'0');
        let (has_tens, has_hundreds) = (is_digit(tens), is_digit(tens) & is_digit(hundreds));
        let digit = |byte: i32, is_there: bool| if is_there { byte & 0x0f } else { 0 };
        let value =
            digit(units, true) + 10 * digit(tens, has_tens) + 100 * digit(hundreds, has_hundreds);
        let gap = if has_hundreds {
            before
        } else if has_tens {
            hundreds
        } else {
            tens
        };
        let is_wall =
            (*cost >> 16 == i32::from(u16::from_le_bytes(*b"-1"))) & (hundreds <= i32::from(b' '));
        is_plain &= is_wall | (is_digit(units) & (gap <= i32::from(b' ')));
        *cost = if is_wall { Maze::WALL } else { value };
    }
    is_plain.then_some(length)
}

/// Finds the ends of numbers 64 bytes at a time, so that no number waits for the one before it.
/// `convert` is given the eight bytes with which each number ends.
#[inline(always)]
fn scan_row<S: Simd>(
    simd: S,
    text: &[u8],
    costs: &mut [i32],
    convert: impl Fn(u64) -> (i32, bool),
) -> Option<usize> {
    // Each block comes with the eight bytes before it, since a number is read back from its end.
    let mut padded;
    let (mut count, mut after_number) = (0, 0);
    for begin in (0..=text.len()).step_by(64) {
        let window: &[u8; 72] =
            match text.get(begin.wrapping_sub(8)..).and_then(<[u8]>::first_chunk) {
                Some(window) => window,
                None => {
                    let (from, to) = (begin.saturating_sub(8), text.len().min(begin + 64));
                    padded = [b'\n'; 72];
                    padded[from + 8 - begin..to + 8 - begin].copy_from_slice(&text[from..to]);
                    &padded
                }
            };
        let block = u8x64::from_slice(simd, &window[8..]);
        let digits = (block - b'0').simd_le(9).to_bitmask();
        let minuses = block.simd_eq(b'-').to_bitmask();
        let others = !(digits | minuses | block.simd_eq(b' ').to_bitmask());
        // Up to and including the first other byte, which must turn out to be the line end.
        let in_line = others ^ others.wrapping_sub(1);

        let numbers = digits | minuses;
        let mut ends = (numbers << 1 | after_number) & !numbers & in_line;
        after_number = numbers >> 63;
        let found = ends.count_ones() as usize;
        let mut is_plain = true;
        for cost in costs.get_mut(count..count + found)? {
            let end = ends.trailing_zeros() as usize % 64;
            ends &= ends - 1;
            let (value, is_cost) = convert(u64::from_le_bytes(*window[end..].first_chunk()?));
            *cost = value;
            is_plain &= is_cost;
        }
        count += found;
        if !is_plain {
            return None;
        }
        if others != 0 {
            return (count == costs.len()).then_some(begin + others.trailing_zeros() as usize);
        }
    }
    None
}

/// The number with which eight bytes end, and whether it is -1 or at most seven digits.
/// The bytes are digits, minus signs, spaces and line ends.
#[inline(always)]
fn cost_ending(bytes: u64) -> (i32, bool) {
    // Of those, only digits have bit 4.
    let non_digits = !bytes & BYTES << 4;
    let digit_bits = non_digits.leading_zeros() & !7;
    let digits = bytes & !u64::MAX.unbounded_shr(digit_bits) & (BYTES * 0x0f);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32;

    let is_gap = |byte: u64| byte as u8 <= b' ';
    let is_wall = (bytes >> 48 == u64::from(u16::from_le_bytes(*b"-1"))) & is_gap(bytes >> 40);
    let is_cost = (non_digits != 0) & is_gap(bytes.rotate_left(digit_bits + 8));
    (std::hint::select_unpredictable(is_wall, Maze::WALL, value), is_wall | is_cost)
}
