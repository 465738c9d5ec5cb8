//! `select` for `f32`, the type of game engines. Sixteen pairs go from their bounds straight to their
//! positions, with no byte for each in between.

use core::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::layout::View;
use super::select::{Finds, LANES, Select, write_positions};

/// Sixteen boxes, as one vector for each bound.
type Boxes<S> = [f32x16<S>; 4];

/// `range` is a whole number of [`LANES`] long.
pub(super) fn select(
    level: Level,
    outers: View<f32>,
    inners: View<f32>,
    range: Range<usize>,
    wanted: Select,
    finds: &mut Finds,
) {
    dispatch!(level, simd => select_with(simd, outers, inners, range, wanted, finds));
}

#[inline(always)]
fn select_with<S: Simd>(
    simd: S,
    outers: View<f32>,
    inners: View<f32>,
    range: Range<usize>,
    wanted: Select,
    finds: &mut Finds,
) {
    let is_one_outer = matches!(outers, View::One(_));
    let mut len = finds.len;
    let mut invalid = finds.invalid;
    for first in range.step_by(LANES) {
        let outer = load(simd, &outers, first);
        let inner = load(simd, &inners, first);
        let valid =
            if is_one_outer { are_valid(inner) } else { are_valid(inner) & are_valid(outer) };
        let lanes = match wanted {
            Select::Contained => valid & contain(outer, inner),
            Select::Outside => valid & !contain(outer, inner),
            Select::Straddling => valid & !contain(outer, inner) & meet(outer, inner),
            Select::Disjoint => valid & !meet(outer, inner),
            Select::Invalid => !valid,
        };
        invalid += valid.count_zeros() as usize;
        len += write_positions(simd, first, lanes.into(), &mut finds.positions[len..]);
    }
    finds.len = len;
    finds.invalid = invalid;
}

#[inline(always)]
fn load<S: Simd>(simd: S, boxes: &View<f32>, first: usize) -> Boxes<S> {
    let end = first + LANES;
    match boxes {
        View::Rows(rows) => {
            let numbers = rows[first..end].as_flattened();
            let a = f32x16::from_slice(simd, &numbers[..LANES]);
            let b = f32x16::from_slice(simd, &numbers[LANES..2 * LANES]);
            let c = f32x16::from_slice(simd, &numbers[2 * LANES..3 * LANES]);
            let d = f32x16::from_slice(simd, &numbers[3 * LANES..]);
            // Taking every other number parts x from y, and doing so again parts min from max.
            let (early_x, early_y) = a.deinterleave(b);
            let (late_x, late_y) = c.deinterleave(d);
            let (min_x, max_x) = early_x.deinterleave(late_x);
            let (min_y, max_y) = early_y.deinterleave(late_y);
            [min_x, min_y, max_x, max_y]
        }
        View::Columns([a, b, c, d]) => [
            f32x16::from_slice(simd, &a[first..end]),
            f32x16::from_slice(simd, &b[first..end]),
            f32x16::from_slice(simd, &c[first..end]),
            f32x16::from_slice(simd, &d[first..end]),
        ],
        // A list of valid boxes is never cast to `f32`, and so never comes here.
        View::One(_) | View::Valid(_) => {
            let [a, b, c, d] = boxes.get(first);
            [
                f32x16::splat(simd, a),
                f32x16::splat(simd, b),
                f32x16::splat(simd, c),
                f32x16::splat(simd, d),
            ]
        }
    }
}

/// Each of these spells a part of `rule.rs` again, and gives a bit for each of the sixteen.
#[inline(always)]
fn are_valid<S: Simd>([min_x, min_y, max_x, max_y]: Boxes<S>) -> u16 {
    // NaN fails the first test, so it does not matter what it does to the second.
    let is_ordered = min_x.simd_le(max_x) & min_y.simd_le(max_y);
    let is_finite = min_x.min(min_y).simd_ge(f32::MIN) & max_x.max(max_y).simd_le(f32::MAX);
    (is_ordered & is_finite).to_bitmask() as u16
}

#[inline(always)]
fn contain<S: Simd>(outer: Boxes<S>, inner: Boxes<S>) -> u16 {
    let along_x = outer[0].simd_le(inner[0]) & inner[2].simd_le(outer[2]);
    let along_y = outer[1].simd_le(inner[1]) & inner[3].simd_le(outer[3]);
    (along_x & along_y).to_bitmask() as u16
}

#[inline(always)]
fn meet<S: Simd>(outer: Boxes<S>, inner: Boxes<S>) -> u16 {
    let along_x = outer[0].simd_le(inner[2]) & inner[0].simd_le(outer[2]);
    let along_y = outer[1].simd_le(inner[3]) & inner[1].simd_le(outer[3]);
    (along_x & along_y).to_bitmask() as u16
}
