//! One `f64` outer against many inners, with AVX2.
//!
//! AVX2 has no mask registers, and the portable loop then spends most of its time narrowing each
//! comparison to a byte. Here 32 boxes are narrowed together, which is twice as fast.

use core::arch::x86_64::*;
use core::cell::Cell;

use fearless_simd::{Avx2, f64x2, f64x4, kernel, prelude::*, u8x32, u64x4};

use super::layout::View;
use crate::prefetch::prefetch_ahead;

const BOXES: usize = 32;
/// Rows that are too many for a core's cache are read at several places in turn, which keeps more
/// requests to memory in flight.
const STREAMS: usize = 2;
const CACHED_RUNS: usize = 512;

/// Fills whole runs of [`BOXES`], and returns how many boxes that was.
pub(super) fn fill(avx2: Avx2, outer: [f64; 4], inners: View<f64>, bits: &mut [u8]) -> usize {
    let (runs, _) = bits.as_chunks_mut();
    match inners {
        View::Rows(rows) => fill_rows(avx2, outer, rows.as_chunks().0, runs),
        View::Columns(columns) => fill_columns(avx2, outer, columns.map(|c| c.as_chunks().0), runs),
        View::One(_) | View::Valid(_) => return 0,
    }
    runs.len() * BOXES
}

kernel!(
    /// Takes four spans, each from a min to a max on one axis, and gives two 32-bit words for each:
    /// the `bits` of the ends that stick out. `longest` keeps the greatest words of the lengths.
    #[inline(always)]
    fn check(
        _avx2: Avx2,
        outer: [__m256d; 2],
        inner: [__m256d; 2],
        bits: __m256i,
        longest: &Cell<__m256i>,
    ) -> __m256i {
        let [min, max] = inner;
        longest.set(_mm256_max_epu32(longest.get(), _mm256_castpd_si256(_mm256_sub_pd(max, min))));
        let below = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LT_OQ>(min, outer[0]));
        let above = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LT_OQ>(outer[1], max));
        _mm256_and_si256(_mm256_blend_epi32::<0b1010_1010>(below, above), bits)
    }
);

kernel!(
    /// Whether all boxes were surely valid: a length that is negative, infinite or NaN has greater bits
    /// than any other.
    #[inline(always)]
    fn are_valid(avx2: Avx2, longest: __m256i) -> bool {
        u64x4::simd_from(avx2, longest).simd_lt(f64::INFINITY.to_bits()).all_true()
    }
);

/// Leaves a run to the portable loop, which tells the invalid boxes.
#[cold]
#[inline(never)]
fn redo(avx2: Avx2, outer: [f64; 4], inners: View<f64>, run: &mut [u8; BOXES]) {
    avx2.vectorize(
        #[inline(always)]
        || super::portable::fill(View::One(outer), inners, run),
    );
}

kernel!(
    /// Narrows the words of four results to bytes, within each half of the vector.
    #[inline(always)]
    fn narrow(_avx2: Avx2, a: __m256i, b: __m256i, c: __m256i, d: __m256i) -> __m256i {
        _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d))
    }
);

kernel!(
    /// Adds neighbouring bytes, within each half of the vector.
    #[inline(always)]
    fn add_pairs(_avx2: Avx2, a: __m256i, b: __m256i) -> __m256i {
        let sums = |bytes| _mm256_maddubs_epi16(bytes, _mm256_set1_epi8(1));
        _mm256_packus_epi16(sums(a), sums(b))
    }
);

kernel!(
    fn fill_rows(
        avx2: Avx2,
        bounds: [f64; 4],
        rows: &[[[f64; 4]; BOXES]],
        runs: &mut [[u8; BOXES]],
    ) {
        let corner = |end: usize, first: &[f64; 4], second: &[f64; 4]| -> __m256d {
            let half = |row: &[f64; 4]| f64x2::from_slice(avx2, &row[2 * end..2 * end + 2]);
            half(first).combine(half(second)).into()
        };
        let outer = [corner(0, &bounds, &bounds), corner(1, &bounds, &bounds)];
        let bits = _mm256_setr_epi32(1, 2, 4, 8, 1, 2, 4, 8);
        let share = if runs.len() < CACHED_RUNS { 0 } else { runs.len() / STREAMS };
        for turn in 0..runs.len() {
            let in_stream = turn % STREAMS * share + turn / STREAMS;
            let nth = if turn < share * STREAMS { in_stream } else { turn };
            let rows = &rows[nth];
            let run = &mut runs[nth];
            prefetch_ahead(rows);
            let longest = Cell::new(_mm256_setzero_si256());
            // One box from each half of the run, so that the halves of the result are in order.
            let two = |at: usize| {
                let first = &rows[at];
                let second = &rows[at + BOXES / 2];
                check(
                    avx2,
                    outer,
                    [corner(0, first, second), corner(1, first, second)],
                    bits,
                    &longest,
                )
            };
            let eight = |at| narrow(avx2, two(at), two(at + 1), two(at + 2), two(at + 3));
            let sixteen = |at| add_pairs(avx2, eight(at), eight(at + 4));
            *run = u8x32::simd_from(avx2, add_pairs(avx2, sixteen(0), sixteen(8))).into();
            if !are_valid(avx2, longest.get()) {
                redo(avx2, bounds, View::Rows(rows), run);
            }
        }
    }
);

kernel!(
    fn fill_columns(
        avx2: Avx2,
        bounds: [f64; 4],
        columns: [&[[f64; BOXES]]; 4],
        runs: &mut [[u8; BOXES]],
    ) {
        let outer = bounds.map(|bound| _mm256_set1_pd(bound));
        let bits = [_mm256_set1_epi64x(2 << 32 | 1), _mm256_set1_epi64x(8 << 32 | 4)];
        for (nth, run) in runs.iter_mut().enumerate() {
            let columns = [&columns[0][nth], &columns[1][nth], &columns[2][nth], &columns[3][nth]];
            let longest = Cell::new(_mm256_setzero_si256());
            let axis = |at: usize, axis: usize| {
                let load = |of: usize| f64x4::from_slice(avx2, &columns[of][at..at + 4]).into();
                check(
                    avx2,
                    [outer[axis], outer[axis + 2]],
                    [load(axis), load(axis + 2)],
                    bits[axis],
                    &longest,
                )
            };
            let mut fours = [_mm256_setzero_si256(); BOXES / 4];
            for (nth, four) in fours.iter_mut().enumerate() {
                *four = _mm256_or_si256(axis(4 * nth, 0), axis(4 * nth, 1));
            }
            let [a, b, c, d, e, f, g, h] = fours;
            // One half has the boxes 0, 1, 4, 5 and so on, and the other 2, 3, 6, 7.
            let halves = add_pairs(avx2, narrow(avx2, a, b, c, d), narrow(avx2, e, f, g, h));
            let a = _mm256_castsi256_si128(halves);
            let b = _mm256_extracti128_si256::<1>(halves);
            let ordered = _mm256_setr_m128i(_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b));
            *run = u8x32::simd_from(avx2, ordered).into();
            if !are_valid(avx2, longest.get()) {
                redo(
                    avx2,
                    bounds,
                    View::Columns([columns[0], columns[1], columns[2], columns[3]]),
                    run,
                );
            }
        }
    }
);
