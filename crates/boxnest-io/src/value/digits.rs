//! Reads many numbers at once, where their places are known.
//!
//! Against `fast-float2`, it saves half of the time to filter a CSV file.
//!
//! It takes two steps: each number's digits are lined up, and then four numbers at a time become
//! floats. What is not like `-123.456` comes out as NaN, and is read again by the general parser.

use fearless_simd::{f64x4, prelude::*, u8x16, u8x32, u16x16, u32x8, u64x4};

use super::number;
use crate::model::Span;

/// The characters of a number's head, which has its sign and its point.
const WIDTH: usize = 16;
/// The digits that may follow. With them, the 17 digits of a float fit, after a sign and `0.00`.
const TAIL: usize = 6;
const TAIL_SCALE: f64 = 1e6;

/// For each length: ones in that many last bytes. None is one, so that a lone sign fails as a digit.
static LAST: [[u8; WIDTH]; WIDTH + 1] = {
    let mut all = [[0; WIDTH]; WIDTH + 1];
    let mut len = 0;
    while len <= WIDTH {
        let bytes = if len == 0 { 1 } else { len };
        all[len] = (u128::MAX << (8 * (WIDTH - bytes))).to_le_bytes();
        len += 1;
    }
    all
};

/// For each place of the point: how to close the gap that it leaves. The last is for no point.
/// An index past the end gives a zero.
static CLOSE_UP: [[u8; WIDTH]; WIDTH + 1] = {
    let mut all = [[0x80; WIDTH]; WIDTH + 1];
    let mut entry = 0;
    while entry < WIDTH * (WIDTH + 1) {
        let point = entry / WIDTH;
        let to = entry % WIDTH;
        if point == WIDTH || to > point {
            all[point][to] = to as u8;
        } else if to > 0 {
            all[point][to] = to as u8 - 1;
        }
        entry += 1;
    }
    all
};

/// What to divide by, for each place of the point and each sign. A last point may have no digit before it.
static SCALES: [[f64; 2]; WIDTH + 1] = {
    let mut all = [[1.0, -1.0]; WIDTH + 1];
    let mut place = WIDTH - 1;
    while place > 0 {
        all[place - 1] = [all[place][0] * 10.0, all[place][1] * 10.0];
        place -= 1;
    }
    all[WIDTH - 1] = [f64::NAN; 2];
    all
};

/// Working memory for `N` numbers, a multiple of four.
pub struct Digits<const N: usize> {
    heads: [[u8; WIDTH]; N],
    /// The digits that did not fit into the head, padded with zeros.
    tails: [[u8; 8]; N],
    scales: [f64; N],
}

impl<const N: usize> Default for Digits<N> {
    #[inline(always)]
    fn default() -> Self {
        Self { heads: [[0; WIDTH]; N], tails: [[0; 8]; N], scales: [0.0; N] }
    }
}

impl<const N: usize> Digits<N> {
    /// Reads fours of numbers, as far as they are numbers, and returns how many fours.
    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        (text, point): (&[u8], u8),
        spans: &[[Span; 4]],
        values: &mut [[f64; 4]],
    ) -> usize {
        if self.line_up_short(simd, text, point, spans.as_flattened()) {
            self.convert::<S, false>(simd, (text, point), spans, values)
        } else {
            self.line_up_long(simd, text, point, spans.as_flattened());
            self.convert::<S, true>(simd, (text, point), spans, values)
        }
    }

    /// Returns whether each number is just a head.
    #[inline(always)]
    fn line_up_short<S: Simd>(&mut self, simd: S, text: &[u8], point: u8, spans: &[Span]) -> bool {
        for ((span, digits), scale) in spans.iter().zip(&mut self.heads).zip(&mut self.scales) {
            let Some(found) = head(simd, text, point, span.start(), span.end()) else {
                return false;
            };
            (*digits, *scale) = found;
        }
        true
    }

    #[inline(always)]
    fn line_up_long<S: Simd>(&mut self, simd: S, text: &[u8], point: u8, spans: &[Span]) {
        for (nth, span) in spans.iter().enumerate().take(N) {
            let end = span.end().min(span.start() + WIDTH);
            let len = span.end() - end;
            self.scales[nth] = f64::NAN;
            // A tail is part of the fraction, so the head must have the point.
            if let Some((digits, scale)) = head(simd, text, point, span.start(), end)
                && let Some(tail) = text[end..].first_chunk()
                && (len <= TAIL) & ((len == 0) | (scale.abs() > 1.0))
            {
                let tail = u64::from_le_bytes(*tail) ^ 0x3030_3030_3030_3030;
                self.tails[nth] =
                    ((tail & ((1 << (8 * len)) - 1)) << (8 * (8 - TAIL))).to_le_bytes();
                self.heads[nth] = digits;
                self.scales[nth] = scale;
            }
        }
    }

    #[inline(always)]
    fn convert<S: Simd, const HAS_TAILS: bool>(
        &self,
        simd: S,
        (text, point): (&[u8], u8),
        spans: &[[Span; 4]],
        values: &mut [[f64; 4]],
    ) -> usize {
        let len = spans.len().min(values.len()).min(N / 4);
        for nth in 0..len {
            let load =
                |bytes: &[u8], at: usize| u8x32::from_slice(simd, &bytes[32 * at..32 * at + 32]);
            let heads = self.heads.as_flattened();
            let first = load(heads, 2 * nth);
            let second = load(heads, 2 * nth + 1);
            let mut greatest = first.max(second);
            let first = eights(first);
            let second = eights(second);
            let heads = first.unzip_low(second) * 1e8 + first.unzip_high(second);
            let scales = f64x4::from_slice(simd, &self.scales[4 * nth..4 * nth + 4]);
            values[nth] = if HAS_TAILS {
                let tails = load(self.tails.as_flattened(), nth);
                greatest = greatest.max(tails);
                divide(heads, eights(tails), scales * TAIL_SCALE).into()
            } else {
                // Both are exact, or there is no fraction, so each result is rounded once.
                (heads / scales).into()
            };
            if !(greatest.simd_le(9).all_true() && scales.simd_eq(scales).all_true()) {
                let Some(four) = one_by_one(text, point, spans[nth]) else { return nth };
                values[nth] = four;
            }
        }
        len
    }
}

/// The characters at `start..end` as digits, closed up over the point, and their signed power of ten.
#[inline(always)]
fn head<S: Simd>(
    simd: S,
    text: &[u8],
    point: u8,
    start: usize,
    end: usize,
) -> Option<([u8; WIDTH], f64)> {
    let window: &[u8; WIDTH] = text.get(..end)?.last_chunk()?;
    let first = (start + WIDTH).wrapping_sub(end);
    let sign = usize::from(*window.get(first)? == b'-');
    let own = u8x16::from_slice(simd, &LAST[WIDTH - first - sign]);
    let bytes = (u8x16::from_slice(simd, window) ^ b'0') & own;
    let place = (bytes.simd_eq(point ^ b'0').to_bitmask() as u16).trailing_zeros() as usize;
    let digits = bytes.swizzle_dyn_precise(u8x16::from_slice(simd, &CLOSE_UP[place]));
    Some((digits.into(), SCALES[place][sign]))
}

/// The value of each eight digits.
#[inline(always)]
fn eights<S: Simd>(digits: u8x32<S>) -> f64x4<S> {
    // Neighbours are joined: in twos, fours and eights. The first digit is in the lowest byte.
    let twos: u16x16<S> = digits.bitcast();
    let fours: u32x8<S> = ((twos * (10 << 8 | 1)) >> 8).bitcast();
    let eights: u64x4<S> = ((fours * (100 << 16 | 1)) >> 16).bitcast();
    let eights = (eights & 0xffff_ffff) * 10_000 + (eights >> 32);
    // The low bits of this float count in ones.
    const UNITS: f64 = (1_u64 << 52) as f64;
    let eights: f64x4<S> = (eights | UNITS.to_bits()).bitcast();
    eights - UNITS
}

/// The nearest floats to heads with their tails, over their scales.
///
/// All the digits are exactly `high + low`, and the remainder of the division is exact too. So the sum
/// is off by under 2⁻⁵¹ of its last place before it is rounded, while a fraction over 10²¹ or less is
/// halfway between two floats, or else 2⁻⁵⁰ of that place from it.
#[inline(always)]
fn divide<S: Simd>(heads: f64x4<S>, tails: f64x4<S>, scales: f64x4<S>) -> f64x4<S> {
    let high = heads.mul_add_precise(TAIL_SCALE, tails);
    let low = heads.mul_add_precise(TAIL_SCALE, -high) + tails;
    let quotient = high / scales;
    quotient + ((-quotient).mul_add_precise(scales, high) + low) / scales
}

#[cold]
fn one_by_one(text: &[u8], point: u8, spans: [Span; 4]) -> Option<[f64; 4]> {
    let [a, b, c, d] = spans.map(|span| number::in_cell(text, span, point));
    Some([a?, b?, c?, d?])
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// Returns whether the cells were read.
    fn check(cells: [String; 4]) -> bool {
        let text = format!("1.5,-1.5,1.5,1.5,{},1.5,1.5,", cells.join(","));
        let mut end = 17;
        let spans = cells.each_ref().map(|cell| {
            end += cell.len() + 1;
            Span::from(end - cell.len() - 1..end - 1)
        });
        let want: Option<Vec<_>> =
            cells.iter().map(|cell| cell.parse().ok().map(f64::to_bits)).collect();
        for level in [Level::new(), Level::baseline()] {
            let mut digits = Digits::<4>::default();
            let mut values = [[0.0; 4]];
            let read = dispatch!(level, simd => digits.read(simd, (text.as_bytes(), b'.'), &[spans], &mut values));
            assert_eq!((read == 1).then(|| values[0].map(f64::to_bits).to_vec()), want, "{text}");
        }
        want.is_some()
    }

    #[test]
    fn agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for longest in [17, 24].repeat(25_000) {
            read += usize::from(check([(); 4].map(|()| {
                let mut cell: Vec<_> = (0..rng.usize(..longest)).map(|_| rng.digit(10)).collect();
                for (mark, percent) in [('.', 80), ('.', 2), ('-', 2)] {
                    if rng.u8(..100) < percent {
                        cell.insert(rng.usize(..=cell.len()), mark);
                    }
                }
                ["", "-"][rng.usize(..2)].to_owned()
                    + &String::from_iter(cell)
                    + ["e", "e-7", ""][rng.usize(..50).min(2)]
            })));
        }
        assert!(read > 20_000, "{read}");
    }

    #[test]
    fn rounds_what_is_all_but_halfway_between_two_floats() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..10_000 {
            assert!(check([(); 4].map(|()| {
                // An odd number of 54 bits over a power of two is halfway. This is its first digits.
                let odd = u128::from(rng.u64(1 << 53..1 << 54) | 1);
                let shift = rng.u32(8..66);
                let mut cell = format!("{}.", odd >> shift);
                let places = 22 - cell.len();
                let fraction = (odd % (1 << shift)) * 5_u128.pow(places as u32);
                let fraction = match shift.checked_sub(places as u32) {
                    Some(rest) => (fraction >> rest) + rng.u128(..2),
                    None => fraction << (places as u32 - shift),
                };
                cell += &format!("{fraction:0places$}")[..places];
                cell
            })));
        }
    }
}
