//! Reads the four numbers of a box at once, where their places are known.

use fearless_simd::{f64x4, prelude::*, u8x16, u16x32, u32x16, u64x8};

use crate::span::Span;

const WIDTH: usize = 16;

/// For each length and place of the point: how to move the digits to the end, without the point.
/// An index past the end gives a zero.
static ALIGN: [[[u8; WIDTH]; WIDTH + 1]; WIDTH] = {
    let (mut all, mut entry) = ([[[0x80; WIDTH]; WIDTH + 1]; WIDTH], 0);
    while entry < WIDTH * (WIDTH + 1) {
        let (last, point) = (entry / (WIDTH + 1), entry % (WIDTH + 1));
        let (mut from, mut to) = (last + 1, WIDTH);
        while from > 0 {
            from -= 1;
            // A point alone stays, and is found to be no digit.
            if from != point || last == 0 {
                to -= 1;
                all[last][point][to] = from as u8;
            }
        }
        entry += 1;
    }
    all
};

/// `None` unless all are like `-123.456`, in at most 16 characters after the sign. Such digits and
/// their power of ten are exact in `f64`, or there is no fraction, so the result is the nearest.
#[inline(always)]
pub(crate) fn four<S: Simd>(simd: S, text: &[u8], spans: [Span; 4], point: u8) -> Option<[f64; 4]> {
    let (mut digits, mut scales) = ([u8x16::splat(simd, 0); 4], [0.0; 4]);
    for nth in 0..4 {
        let window: &[u8; WIDTH + 1] = text.get(spans[nth].start()..)?.first_chunk()?;
        let sign_len = usize::from(window[0] == b'-');
        let last = (spans[nth].end() - spans[nth].start()).wrapping_sub(sign_len + 1);
        let bytes = u8x16::from_slice(simd, &window[sign_len..sign_len + WIDTH]);
        let point = (bytes.simd_eq(point).to_bitmask() | 1 << WIDTH).trailing_zeros() as usize;
        digits[nth] =
            (bytes ^ b'0').swizzle_dyn_precise(u8x16::from_slice(simd, &ALIGN.get(last)?[point]));
        scales[nth] =
            f64::from_bits(SCALES[last.saturating_sub(point)].to_bits() | (sign_len as u64) << 63);
    }
    let digits = digits[0].combine(digits[1]).combine(digits[2].combine(digits[3]));
    if digits.simd_gt(9).any_true() {
        return None;
    }
    // Neighbours are joined: in twos, fours and eights. The first digit is in the lowest byte.
    let twos: u16x32<S> = digits.bitcast();
    let fours: u32x16<S> = ((twos * (10 << 8 | 1)) >> 8).bitcast();
    let eights: u64x8<S> = ((fours * (100 << 16 | 1)) >> 16).bitcast();
    let low: u32x16<S> = eights.bitcast();
    let low: u64x8<S> = (low * 10_000).bitcast();
    let eights: [u64; 8] = ((low & 0xffff_ffff) + (eights >> 32)).into();
    let whole = |nth: usize| (eights[2 * nth] * 100_000_000 + eights[2 * nth + 1]) as i64 as f64;
    let wholes = f64x4::from_slice(simd, &[whole(0), whole(1), whole(2), whole(3)]);
    Some((wholes / f64x4::from_slice(simd, &scales)).into())
}

const SCALES: [f64; WIDTH] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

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
            let (text, mut end) = (cells.join(",") + ",1.5,1.5,1.5,1.5,1.5", 0);
            let spans = cells.each_ref().map(|cell| {
                end += cell.len() + 1;
                Span::from(end - cell.len() - 1..end - 1)
            });
            for level in [Level::new(), Level::baseline()] {
                if let Some(got) =
                    dispatch!(level, simd => four(simd, text.as_bytes(), spans, b'.'))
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
