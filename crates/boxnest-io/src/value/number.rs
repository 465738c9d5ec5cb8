//! Numbers in text, to the nearest `f64` and back.

use std::fmt;

use crate::model::{Span, limits};

const POWERS: [u64; 16] = {
    let mut powers = [1; 16];
    let mut i = 1;
    while i < 16 {
        powers[i] = powers[i - 1] * 10;
        i += 1;
    }
    powers
};

/// The number that starts at `start`, and where it ends. NaN and infinities count as numbers.
#[inline(always)]
pub fn prefix(text: &[u8], start: usize) -> Option<(f64, usize)> {
    match short_decimal(text, start, b'.') {
        Some((_, end)) if text[end] | 0x20 == b'e' => any_number(text, start),
        None => any_number(text, start),
        found => found,
    }
}

/// The number that is all of `text`.
pub fn whole(text: &[u8]) -> Option<f64> {
    any_number(text, 0).and_then(|(value, end)| (end == text.len()).then_some(value))
}

/// The number in a table's cell, if it is plainly one with this decimal point.
#[inline(always)]
pub fn in_cell(text: &[u8], cell: Span, point: u8) -> Option<f64> {
    match short_decimal(text, cell.start(), point) {
        Some((value, end)) if end == cell.end() => Some(value),
        _ if point == b'.' => whole(cell.of(text)),
        _ => None,
    }
}

#[inline(never)]
fn any_number(text: &[u8], start: usize) -> Option<(f64, usize)> {
    let text = text.get(start..text.len().min(start + limits::NUMBER_CHARS + 1))?;
    let (value, len) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    let is_extreme = value == 0.0 || value.is_infinite();
    let exponent_digits = || {
        let exponent = text[..len].iter().skip_while(|&&byte| byte | 0x20 != b'e');
        exponent.filter(|byte| byte.is_ascii_digit()).count()
    };
    let too_long =
        len > limits::NUMBER_CHARS || (is_extreme && exponent_digits() > limits::EXPONENT_DIGITS);
    (!too_long).then_some((value, start + len))
}

/// Reads `-123.456` of at most 15 digits, eight bytes at a time. Such digits and their power of ten
/// are both exact in `f64`, so one division rounds correctly. An exponent is left unread.
///
/// Against `fast-float2` alone, this saves a quarter of the time to read polygons number by number.
#[inline(always)]
pub fn short_decimal(text: &[u8], start: usize, point: u8) -> Option<(f64, usize)> {
    let window: &[u8; 32] = text.get(start..)?.first_chunk()?;
    let negative = window[0] == b'-';
    let mut at = usize::from(negative);
    let (mut digits, whole_len) = leading_digits(window, at);
    if whole_len == 0 || whole_len == 8 {
        return None;
    }
    at += whole_len;
    let mut places = 0;
    if window[at] == point {
        let (fraction, len) = leading_digits(window, at + 1);
        digits = digits * POWERS[len] + fraction;
        places = len;
        if len == 8 {
            let (rest, len) = leading_digits(window, at + 9);
            places += len;
            if whole_len + places > 15 {
                return None;
            }
            digits = digits * POWERS[len] + rest;
        }
        at += 1 + places;
    }
    let magnitude = digits as i64 as f64 / POWERS[places & 15] as i64 as f64;
    Some((f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63), start + at))
}

/// The length of the `-123.456` that `text` starts with, if it is short and has no exponent. It is not converted.
#[inline(always)]
pub fn plain_length(text: &[u8]) -> Option<usize> {
    let window: &[u8; 32] = text.first_chunk()?;
    let digits_at = |at: usize| leading_digits(window, at).1;
    let mut at = usize::from(window[0] == b'-');
    at += Some(digits_at(at)).filter(|len| (1..8).contains(len))?;
    if window[at] == b'.' {
        at += 1;
        for _ in 0..2 {
            let len = digits_at(at);
            at += len;
            if len < 8 {
                break;
            }
        }
    }
    (!window[at].is_ascii_digit() && window[at] | 0x20 != b'e').then_some(at)
}

/// The value and count of the digits, at most eight, that start at `at`.
#[inline(always)]
fn leading_digits(window: &[u8; 32], at: usize) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let bytes = window[at..].first_chunk().copied().unwrap_or_default();
    let word = u64::from_le_bytes(bytes) ^ (EACH_BYTE * 0x30);
    let above_nine = (word.wrapping_add(EACH_BYTE * 0x76) | word) & (EACH_BYTE * 0x80);
    let len = above_nine.trailing_zeros() / 8;
    // Shifting pads with leading zeros. Neighbours are then joined: in twos, fours and eights.
    let word = word.checked_shl(64 - 8 * len).unwrap_or(0);
    let word = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let word = (word.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (word.wrapping_mul(10_000 << 32 | 1) >> 32, len as usize)
}

/// The decimal places that a number was printed with, and so how far it may have been rounded.
pub fn places(text: &[u8]) -> i32 {
    let mut parts = text.splitn(2, |&byte| byte | 0x20 == b'e');
    let mantissa = parts.next().unwrap_or_default();
    let exponent = parts.next().and_then(whole).unwrap_or(0.0) as i32;
    let point = mantissa.iter().rposition(|byte| b".,".contains(byte));
    (point.map_or(0, |point| mantissa.len() - point - 1) as i32).saturating_sub(exponent)
}

/// A number as people and JSON read it: the shortest digits that give it back, `10` for 10.0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0 + 0.0;
        if value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
            fmt::Display::fmt(&value, f)
        } else {
            fmt::LowerExp::fmt(&value, f)
        }
    }
}

impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let integer = self.0 as i64;
        if integer as f64 == self.0 && self.0.abs() < 1e15 {
            serializer.serialize_i64(integer)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// `1 file`, `2,000 files`.
pub fn count_of(count: u64, noun: &str) -> String {
    let mut text = count.to_string();
    for comma in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(comma, ',');
    }
    match noun {
        "" => text,
        _ if count == 1 => format!("1 {noun}"),
        _ if noun.ends_with("box") => format!("{text} {noun}es"),
        _ => format!("{text} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let whole_len = rng.usize(1..11);
            let places = rng.usize(0..19);
            let mut digits = |len| (0..len).map(|_| rng.digit(10)).collect::<String>();
            let head = digits(whole_len);
            let tail = digits(places);
            let sign = ["", "-"][rng.usize(..2)];
            let point = if places == 0 { "" } else { "." };
            let exponent = ["", "", "", "e-7", "E+12"][rng.usize(..5)];
            let number = format!("{sign}{head}{point}{tail}{exponent}");
            let text = format!("[{number},{}", "9".repeat(rng.usize(..40)));
            let (value, end) = prefix(text.as_bytes(), 1).unwrap();
            assert_eq!(value.to_bits(), number.parse::<f64>().unwrap().to_bits(), "{number}");
            assert_eq!(end, 1 + number.len());
        }
    }

    #[test]
    fn refuses_numbers_past_the_limits() {
        assert_eq!(whole(b"1e-9999"), Some(0.0));
        assert_eq!(whole(b"1e-999999999"), None);
        assert_eq!(prefix("1".repeat(5000).as_bytes(), 0), None);
    }
}
