//! The rule itself, on raw bounds. Single boxes and the kernels both come here.
//!
//! Comparisons are joined with `&`, never `&&`: a branch on mixed data costs four times as much,
//! and keeps a loop from being vectorised.

use crate::edge::Edge;
use crate::scalar::Scalar;

/// Whether all four bounds are finite, and min ≤ max on both axes. NaN fails every comparison.
#[inline(always)]
pub(crate) fn is_valid<T: Scalar>([min_x, min_y, max_x, max_y]: [T; 4]) -> bool {
    let (least, greatest) = T::FINITE;
    let lower = if min_x < min_y { min_x } else { min_y };
    let upper = if max_x > max_y { max_x } else { max_y };
    (min_x <= max_x) & (min_y <= max_y) & (least <= lower) & (upper <= greatest)
}

/// The four inequalities, in the order of [`Edge::ALL`].
#[inline(always)]
pub(crate) fn edges_hold<T: Scalar>(outer: [T; 4], inner: [T; 4]) -> [bool; 4] {
    [outer[0] <= inner[0], inner[2] <= outer[2], outer[1] <= inner[1], inner[3] <= outer[3]]
}

#[inline(always)]
pub(crate) fn contains<T: Scalar>(outer: [T; 4], inner: [T; 4]) -> bool {
    let [left, right, bottom, top] = edges_hold(outer, inner);
    left & right & bottom & top
}

/// Whether two boxes have no point in common. False if either is NaN.
#[inline(always)]
pub fn are_apart<T: Scalar>(a: [T; 4], b: [T; 4]) -> bool {
    (b[2] < a[0]) | (a[2] < b[0]) | (b[3] < a[1]) | (a[3] < b[1])
}

/// The [`Edge::bit`] of each inequality that fails.
#[inline(always)]
pub fn failed_bits<T: Scalar>(outer: [T; 4], inner: [T; 4]) -> u8 {
    let holds = edges_hold(outer, inner);
    let bit = |edge: Edge| if holds[edge as usize] { 0 } else { edge.bit() };
    bit(Edge::MinX) | bit(Edge::MaxX) | bit(Edge::MinY) | bit(Edge::MaxY)
}

/// `inner` with each bound moved into `outer`. That is their common part, if they have one.
#[inline]
pub fn clamp<T: Scalar>(outer: [T; 4], inner: [T; 4]) -> [T; 4] {
    core::array::from_fn(|i| {
        let min = outer[i % 2];
        let max = outer[i % 2 + 2];
        if inner[i] < min {
            min
        } else if inner[i] > max {
            max
        } else {
            inner[i]
        }
    })
}

/// Whether a share is at least `least`. Division can leave one a hair under the decimal that it is.
#[inline]
pub fn is_enough(share: f64, least: f64) -> bool {
    share == 1.0 || (least < 1.0 && share >= least * (1.0 - 1e-12))
}
