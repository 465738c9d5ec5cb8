//! `select` for `f32`, the type of game engines. Sixteen pairs go from their bounds straight to their
//! positions, with no byte for each in between.

use core::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

use super::finds::{Finds, LANES, Select, sixteen_from, write_positions};
use super::layout::View;

/// Sixteen boxes, as one vector for each bound.
type Boxes<S> = [f32x16<S>; 4];

/// `range` is a whole number of [`LANES`] long. Where it may hold an invalid box, this finds nothing and
/// returns `false`.
pub(super) fn select(
    level: Level,
    outers: View<f32>,
    inners: View<f32>,
    range: Range<usize>,
    wanted: Select,
    finds: &mut Finds,
) -> bool {
    dispatch!(level, simd => select_with(simd, outers, inners, range, wanted, finds))
}

#[inline(always)]
fn select_with<S: Simd>(
    simd: S,
    outers: View<f32>,
    inners: View<f32>,
    range: Range<usize>,
    wanted: Select,
    finds: &mut Finds,
) -> bool {
    // Each arm is a loop of its own, in which the layouts are known.
    match (outers, inners) {
        (View::One(one), View::Rows(rows)) => {
            run(simd, View::One(one), View::Rows(rows), range, wanted, finds)
        }
        (View::Rows(many), View::Rows(rows)) => {
            run(simd, View::Rows(many), View::Rows(rows), range, wanted, finds)
        }
        _ => run(simd, outers, inners, range, wanted, finds),
    }
}

#[inline(always)]
fn run<S: Simd>(
    simd: S,
    outers: View<f32>,
    inners: View<f32>,
    range: Range<usize>,
    wanted: Select,
    finds: &mut Finds,
) -> bool {
    let mut len = finds.len;
    let mut greatest_size = u32x16::splat(simd, 0);
    let mut positions = sixteen_from(simd, range.start);
    for first in range.step_by(LANES) {
        let outer = load(simd, &outers, first);
        let inner = load(simd, &inners, first);
        greatest_size = greatest_size.max(size_bits(inner)).max(size_bits(outer));
        let holds = contain(outer, inner);
        let lanes = match wanted {
            Select::Contained => holds,
            Select::Outside => !holds,
            Select::Straddling => !holds & meet(outer, inner),
            Select::Disjoint => !meet(outer, inner),
            Select::Intersecting => meet(outer, inner),
            Select::Invalid => 0,
        };
        len += write_positions(positions, lanes.into(), &mut finds.positions[len..]);
        positions += LANES as u32;
    }
    let are_all_valid = greatest_size.simd_le(f32::MAX.to_bits()).all_true();
    if are_all_valid {
        finds.len = len;
    }
    are_all_valid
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

/// The greater of each box's width and height, by their bits. An invalid box has one that is negative,
/// infinite or NaN, and the bits of all those are greater than those of any finite size.
#[inline(always)]
fn size_bits<S: Simd>([min_x, min_y, max_x, max_y]: Boxes<S>) -> u32x16<S> {
    let width: u32x16<S> = (max_x - min_x).bitcast();
    let height: u32x16<S> = (max_y - min_y).bitcast();
    width.max(height)
}

/// This and `meet` spell a part of `rule.rs` again, and give a bit for each of the sixteen.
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
