//! What a selection looks for, and how it notes what it has found.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::BLOCK;

/// The pairs that are judged at a time.
pub(super) const LANES: usize = 16;

/// Which pairs [`select`](super::select()) finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Select {
    /// The outer contains the inner.
    Contained,
    /// Both boxes are valid, and an edge fails. These are the straddling and the disjoint together.
    Outside,
    /// The inner is outside, yet shares a point with the outer.
    Straddling,
    /// The boxes have no point in common.
    Disjoint,
    /// A box is invalid, so there is no verdict.
    Invalid,
    /// The boxes share a point. These are the contained and the straddling together.
    Intersecting,
}

/// What has been found in one block. Whole vectors are written, so there is slack beyond `len`.
pub(super) struct Finds {
    pub positions: [u32; BLOCK + LANES],
    pub len: usize,
    pub invalid: usize,
}

#[inline(always)]
pub(super) fn sixteen_from<S: Simd>(simd: S, first: usize) -> u32x16<S> {
    const STEPS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    u32x16::simd_from(simd, STEPS) + first as u32
}

/// Writes those of sixteen positions that have a bit in `lanes`, and returns how many they are.
#[inline(always)]
pub(super) fn write_positions<S: Simd>(all: u32x16<S>, lanes: u64, positions: &mut [u32]) -> usize {
    all.compress(mask32x16::from_bitmask(all.simd, lanes)).store_slice(&mut positions[..LANES]);
    lanes.count_ones() as usize
}
