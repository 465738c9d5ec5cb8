//! One branch-free loop over the rule. The compiler vectorises it for each instruction set.

use super::INVALID;
use super::layout::View;
use crate::prefetch::prefetch_ahead;
use crate::rule;
use crate::scalar::Scalar;

/// The rows that are checked between two prefetches.
const STRIDE: usize = 64;

/// Binds `$get` to a function from an index to a box, in a copy of `$body` for each layout.
/// Cutting the slices to `$len` first lets the compiler drop the bounds checks.
macro_rules! with_getter {
    ($view:expr, $len:expr, |$get:ident| $body:expr) => {
        match $view {
            View::One(only) => {
                let $get = |_: usize| (only, true);
                $body
            }
            View::Rows(rows) => {
                let rows = &rows[..$len];
                let $get = |i: usize| (rows[i], rule::is_valid(rows[i]));
                $body
            }
            View::Valid(boxes) => {
                let boxes = &boxes[..$len];
                let $get = |i: usize| (boxes[i].to_array(), true);
                $body
            }
            View::Columns([a, b, c, d]) => {
                let a = &a[..$len];
                let b = &b[..$len];
                let c = &c[..$len];
                let d = &d[..$len];
                let $get = |i: usize| {
                    let bounds = [a[i], b[i], c[i], d[i]];
                    (bounds, rule::is_valid(bounds))
                };
                $body
            }
        }
    };
}

/// Does what [`fill`] does, and asks the processor for rows before they are needed.
#[inline(always)]
pub(super) fn fill_ahead<T: Scalar>(outers: View<T>, inners: View<T>, bits: &mut [u8]) {
    if let View::Rows(rows) = inners {
        // Turning rows into columns leaves too few reads in flight to fill the memory bus.
        for (nth, bits) in bits.chunks_mut(STRIDE).enumerate() {
            let part = nth * STRIDE..nth * STRIDE + bits.len();
            rows[part.start..].first_chunk::<STRIDE>().into_iter().for_each(prefetch_ahead);
            fill(outers.slice(part.clone()), View::Rows(&rows[part]), bits);
        }
    } else {
        fill(outers, inners, bits);
    }
}

/// Writes the failed edges of each inner into `bits`. The lengths must agree.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "one index for all slices is what vectorises")]
pub(super) fn fill<T: Scalar>(outers: View<T>, inners: View<T>, bits: &mut [u8]) {
    let len = bits.len();
    with_getter!(outers, len, |outer_at| with_getter!(inners, len, |inner_at| {
        for i in 0..len {
            let (outer, outer_valid) = outer_at(i);
            let (inner, inner_valid) = inner_at(i);
            let failed = rule::failed_bits(outer, inner);
            bits[i] = if outer_valid & inner_valid { failed } else { INVALID };
        }
    }));
}
