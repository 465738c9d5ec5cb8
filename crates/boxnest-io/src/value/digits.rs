//! Reads the four numbers of a box at once, where their places are known.
//!
//! It saves a third of the time to filter a plain CSV file, and with `short_decimal` half, against
//! `fast-float2` alone.
//!
//! It takes two steps. Each is too long a chain for the processor to see past, so a caller does the
//! first for many rows before the second.

use fearless_simd::{f64x4, f64x8, prelude::*, u8x16, u8x64, u16x32, u32x16, u64x8};

use crate::model::Span;

const WIDTH: usize = 16;

/// From `len` on, this has ones in its last `len` of [`WIDTH`] bytes.
static LAST: [[u8; WIDTH]; 2] = [[0; WIDTH], [0xff; WIDTH]];

/// For each place of the point: how to close the gap that it leaves. The last is for no point.
/// An index past the end gives a zero.
static CLOSE_UP: [[u8; WIDTH]; WIDTH + 1] = {
    let (mut all, mut entry) = ([[0x80; WIDTH]; WIDTH + 1], 0);
    while entry < WIDTH * (WIDTH + 1) {
        let (point, to) = (entry / WIDTH, entry % WIDTH);
        if point == WIDTH || to > point {
            all[point][to] = to as u8;
        } else if to > 0 {
            all[point][to] = to as u8 - 1;
        }
        entry += 1;
    }
    all
};

/// What to divide by, for each place of the point.
static SCALES: [f64; WIDTH + 1] =
    [1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1e0, 1e0];

/// Four numbers, each as [`WIDTH`] digits and a signed power of ten.
#[derive(Clone, Copy, Default)]
pub struct Digits {
    digits: [[u8; WIDTH]; 4],
    scales: [f64; 4],
}

impl Digits {
    /// `None` unless all are like `-123.456`, in at most 16 characters after the sign.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, text: &[u8], spans: [Span; 4], point: u8) -> Option<Self> {
        let (mut all, mut greatest) = (Self::default(), u8x16::splat(simd, 0));
        for (nth, span) in spans.into_iter().enumerate() {
            let is_negative = *text.get(span.start())? == b'-';
            let len = (span.end() - span.start()).wrapping_sub(usize::from(is_negative));
            let window: &[u8; WIDTH] = text.get(..span.end())?.last_chunk()?;
            // A number that ends in a digit has one.
            if len.wrapping_sub(1) >= WIDTH || window[WIDTH - 1] == point {
                return None;
            }
            let own = u8x16::from_slice(simd, &LAST.as_flattened()[len..len + WIDTH]);
            let bytes = (u8x16::from_slice(simd, window) ^ b'0') & own;
            let place = (bytes.simd_eq(point ^ b'0').to_bitmask() as u16).trailing_zeros() as usize;
            let digits = bytes.swizzle_dyn_precise(u8x16::from_slice(simd, &CLOSE_UP[place]));
            greatest = greatest.max(digits);
            all.digits[nth] = digits.into();
            all.scales[nth] =
                f64::from_bits(SCALES[place].to_bits() | u64::from(is_negative) << 63);
        }
        greatest.simd_le(9).all_true().then_some(all)
    }

    /// The digits and their power of ten are exact in `f64`, or there is no fraction, so each
    /// result is rounded once.
    #[inline(always)]
    pub fn values<S: Simd>(&self, simd: S) -> [f64; 4] {
        // Neighbours are joined: in twos, fours and eights. The first digit is in the lowest byte.
        let twos: u16x32<S> = u8x64::from_slice(simd, self.digits.as_flattened()).bitcast();
        let fours: u32x16<S> = ((twos * (10 << 8 | 1)) >> 8).bitcast();
        let eights: u64x8<S> = ((fours * (100 << 16 | 1)) >> 16).bitcast();
        let eights = (eights & 0xffff_ffff) * 10_000 + (eights >> 32);
        // The low bits of this float count in ones.
        const UNITS: f64 = (1_u64 << 52) as f64;
        let eights: f64x8<S> = (eights | UNITS.to_bits()).bitcast();
        let (first, second) = (eights - UNITS).split();
        let wholes = first.unzip_low(second) * 1e8 + first.unzip_high(second);
        (wholes / f64x4::from_slice(simd, &self.scales)).into()
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let (mut rng, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let cells = [(); 4].map(|()| {
                let mut cell: Vec<_> = (0..rng.usize(..18)).map(|_| rng.digit(10)).collect();
                for (mark, percent) in [('.', 80), ('.', 2), ('-', 2), ('e', 2)] {
                    if rng.u8(..100) < percent {
                        cell.insert(rng.usize(..=cell.len()), mark);
                    }
                }
                ["", "-"][rng.usize(..2)].to_owned() + &String::from_iter(cell)
            });
            let (text, mut end) = ("1.5,-1.5,1.5,1.5,".to_owned() + &cells.join(",") + ",", 17);
            let spans = cells.each_ref().map(|cell| {
                end += cell.len() + 1;
                Span::from(end - cell.len() - 1..end - 1)
            });
            for level in [Level::new(), Level::baseline()] {
                if let Some(got) = dispatch!(level, simd => Digits::of(simd, text.as_bytes(), spans, b'.').map(|digits| digits.values(simd)))
                {
                    let want =
                        cells.each_ref().map(|cell| cell.parse::<f64>().ok().map(f64::to_bits));
                    assert_eq!(got.map(|number| Some(number.to_bits())), want, "{text}");
                    read += 1;
                }
            }
        }
        assert!(read > 20_000, "{read}");
    }
}
