//! Arithmetic for derived bounds.
//!
//! An operand is *typed* when it is the nearest `f64` to a decimal of at most 15 significant
//! digits. Two typed operands are combined as those decimals, exactly, and rounded once. Otherwise
//! the result is plain `f64` arithmetic. Each alone puts a few per cent of boxes that are flush
//! with their frame outside it: `f64` the typed ones, decimals the ones that a program printed.

use core::fmt::{self, Write};

use crate::numerals;

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// Digits from the last of the least `f64`, halved, to the first of the greatest, with room to spare.
const MAX_DIGITS: usize = 680;

/// `a + b`, as a derived bound.
#[inline]
pub fn add(a: f64, b: f64) -> f64 {
    if is_exact(a) & is_exact(b) {
        return a + b;
    }
    match on_one_scale(a, b) {
        Some((a, b, scale)) => (a + b) / scale,
        None => decimals(a, b).and_then(|(a, b)| a.plus(b)).unwrap_or(a + b),
    }
}

/// Whether a number is a small count of 256ths, as whole and half pixels are. It then is its decimal
/// exactly, and so is the sum of two.
#[inline]
fn is_exact(value: f64) -> bool {
    // Adding and removing this rounds to a 256th.
    const ROUNDER: f64 = (3_u64 << 43) as f64;
    (value.abs() < 1e6) & ((value + ROUNDER) - ROUNDER == value)
}

/// `a + b / 2`, as a derived bound.
#[inline]
pub fn add_half(a: f64, b: f64) -> f64 {
    match on_one_scale(a, b) {
        Some((a, b, scale)) => (a + b / 2.0) / scale,
        None => decimals(a, b).and_then(|(a, b)| a.plus(b.half())).unwrap_or(a + b / 2.0),
    }
}

/// `bounds` with this much more room on each side, along x and along y.
pub fn widen(bounds: [f64; 4], [x, y]: [f64; 2]) -> [f64; 4] {
    [add(bounds[0], -x), add(bounds[1], -y), add(bounds[2], x), add(bounds[3], y)]
}

/// As [`widen`], where a bound that would overflow stays the greatest that there is.
pub fn widen_within_floats(bounds: [f64; 4], room: [f64; 2]) -> [f64; 4] {
    widen(bounds, room).map(|bound| bound.clamp(f64::MIN, f64::MAX))
}

/// So many hundredths of the width of a box, and of its height.
pub fn percent_room(bounds: [f64; 4], percent: f64) -> [f64; 2] {
    [0, 1].map(|axis| percent_of(percent, add(bounds[axis + 2], -bounds[axis]).min(f64::MAX)))
}

/// `percent` hundredths of `whole`, by the same rule.
pub fn percent_of(percent: f64, whole: f64) -> f64 {
    typed_product(percent, whole, -2).unwrap_or(whole * (percent / 100.0))
}

/// `a × b`, by the same rule.
#[cfg(feature = "std")]
pub fn multiply(a: f64, b: f64) -> f64 {
    typed_product(a, b, 0).unwrap_or(a * b)
}

/// `a × b × 10^shift`, if both are typed.
fn typed_product(a: f64, b: f64, shift: i32) -> Option<f64> {
    let (a, b) = decimals(a, b)?;
    let mut text = Text::<48>::new();
    let digits = i128::from(a.digits) * i128::from(b.digits);
    write!(text, "{digits}e{}", a.exponent + b.exponent + shift).ok()?;
    numerals::parse(text.as_str())
}

/// Both operands as whole numbers below 10^15 over one power of ten. Sums and halves of those are
/// exact in `f64`, so the final division is the only rounding.
#[inline]
fn on_one_scale(a: f64, b: f64) -> Option<(f64, f64, f64)> {
    let scale = POWERS[places(a.abs().max(b.abs()))?];
    Some((scaled(a, scale)?, scaled(b, scale)?, scale))
}

/// The number of decimal places that gives `magnitude` 15 significant digits, if that is 0 to 22.
#[inline]
fn places(magnitude: f64) -> Option<usize> {
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    // 1233 / 4096 is log10(2), which gives the decimal exponent or one less.
    let places = usize::try_from(14 - ((binary_exponent * 1233) >> 12)).ok()?;
    places.checked_sub(usize::from(magnitude * POWERS.get(places)? >= 1e15))
}

/// The whole number `n` for which `value` is the nearest `f64` to `n / scale`, if there is one.
#[inline]
fn scaled(value: f64, scale: f64) -> Option<f64> {
    // Adding and removing 1.5 × 2^52 rounds to a whole number, which `core` has no function for.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let whole = (value * scale + ROUNDER) - ROUNDER;
    (whole / scale == value).then_some(whole)
}

fn decimals(a: f64, b: f64) -> Option<(Decimal, Decimal)> {
    // With a zero, plain arithmetic is exact already.
    if a == 0.0 || b == 0.0 { None } else { Some((Decimal::of(a)?, Decimal::of(b)?)) }
}

/// `digits × 10^exponent`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i64,
    exponent: i32,
}

impl Decimal {
    /// The decimal of a typed operand.
    fn of(value: f64) -> Option<Self> {
        if let Some(places) = places(value.abs()) {
            let digits = scaled(value, POWERS[places])? as i64;
            return Some(Self { digits, exponent: -(places as i32) });
        }
        let mut text = Text::<32>::new();
        numerals::write_shortest(value.abs(), &mut text).ok()?;
        let (mantissa, exponent) = text.as_str().split_once('e')?;
        let figures = || mantissa.bytes().filter(u8::is_ascii_digit);
        let count = figures().count() as i32;
        let digits = figures().fold(0, |sum, figure| sum * 10 + i64::from(figure - b'0'));
        let exponent = exponent.parse::<i32>().ok()? + 1 - count;
        (count <= 15)
            .then_some(Self { digits: if value < 0.0 { -digits } else { digits }, exponent })
    }

    fn half(self) -> Self {
        Self { digits: self.digits * 5, exponent: self.exponent - 1 }
    }

    /// The nearest `f64` to the exact sum, which is written out in full for the parser to round.
    fn plus(self, other: Self) -> Option<f64> {
        let (high, low) =
            if self.exponent < other.exponent { (other, self) } else { (self, other) };
        let gap = (high.exponent - low.exponent) as usize;
        let mut text = Text::<MAX_DIGITS>::new();
        if gap <= 20 {
            let sum = i128::from(high.digits) * 10_i128.pow(gap as u32) + i128::from(low.digits);
            write!(text, "{sum}").ok()?;
        } else {
            // The two do not overlap: zeros lie between them, or nines after a borrow.
            let sign = if high.digits < 0 { "-" } else { "" };
            let head = high.digits.unsigned_abs();
            let tail = low.digits.unsigned_abs();
            if (high.digits < 0) == (low.digits < 0) {
                write!(text, "{sign}{head}{tail:0>gap$}").ok()?;
            } else {
                let head = head - 1;
                let tail = 10_u64.pow(18) - tail;
                write!(text, "{sign}{head}{tail:9>gap$}").ok()?;
            }
        }
        write!(text, "e{}", low.exponent).ok()?;
        numerals::parse(text.as_str())
    }
}

/// A string on the stack.
struct Text<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Text<N> {
    fn new() -> Self {
        Self { bytes: [0; N], len: 0 }
    }

    fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.len]).unwrap_or_default()
    }
}

impl<const N: usize> Write for Text<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        self.bytes.get_mut(self.len..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.len = end;
        Ok(())
    }
}
