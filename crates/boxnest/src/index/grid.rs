//! Grids, their cells, and the short keys that stand for boxes within a cell.
//!
//! A key holds a box's four bounds, each counted in steps from the cell's corner. Counting never
//! reverses the order of two numbers, so a difference in steps settles an inequality exactly, and
//! only a tie needs the boxes themselves.

use core::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::Bounds;

/// A cell is 2¹¹ steps wide, and a key reaches 16 cells.
const STEP_BITS: u32 = 11;
const STEPS: f64 = (1 << STEP_BITS) as f64;
/// The greatest count in a key. One more marks an empty lane.
const REACH: i32 = 0x7ffe;
/// Keeps the steps along an axis within an `i32`.
pub(super) const MOST_CELLS_ALONG: u32 = 1 << 19;

/// The bit above each of the two counts in a word, which a subtraction borrows if it must.
pub(super) const GUARDS: u32 = 0x8000_8000;
pub(super) const ONE_EACH: u32 = 0x0001_0001;
pub(super) const LANES: usize = 8;

/// The mins in one word, and the maxes, counted backwards, in the other. If an outer contains an
/// inner, none of its four counts is the greater.
pub(super) type Key = [u32; 2];

#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: [f64; 2],
    /// Steps in one unit. Always finite and positive.
    scale: [f64; 2],
    /// The last column and row. Border cells stretch to infinity.
    last: [i32; 2],
    pub first_cell: u32,
}

impl Grid {
    pub fn new(region: Bounds, shape: [u32; 2], first_cell: u32) -> Self {
        let scale = [0, 1].map(|axis| {
            let half_span = region[axis + 2] / 2.0 - region[axis] / 2.0;
            (f64::from(shape[axis]) * (STEPS / 2.0) / half_span.abs())
                .clamp(f64::MIN_POSITIVE, f64::MAX)
        });
        Self {
            origin: [region[0], region[1]],
            scale,
            last: shape.map(|n| n as i32 - 1),
            first_cell,
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        self.last.map(|last| last as usize + 1)
    }

    /// About what a cell covers.
    pub fn region(&self, place: [usize; 2]) -> Bounds {
        core::array::from_fn(|i| {
            let axis = i % 2;
            let line = place[i % 2] + i / 2;
            match line {
                0 => f64::MIN,
                _ if line > self.last[axis] as usize => f64::MAX,
                _ => self.origin[axis] + line as f64 * STEPS / self.scale[axis],
            }
        })
    }

    /// Each bound in steps from the origin.
    #[inline(always)]
    pub fn steps(&self, bounds: Bounds) -> [i32; 4] {
        // Adding this leaves the nearest integer in the low bits. A cast would not vectorise.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let count = |bound: f64, axis: usize| {
            let steps = (bound - self.origin[axis]) * self.scale[axis];
            let steps = if steps > -2.0 { steps } else { -2.0 };
            ((if steps < 2e9 { steps } else { 2e9 }) + ROUNDER).to_bits() as i32
        };
        [count(bounds[0], 0), count(bounds[1], 1), count(bounds[2], 0), count(bounds[3], 1)]
    }

    /// The column and row of a point.
    #[inline(always)]
    pub fn place(&self, x: i32, y: i32) -> [i32; 2] {
        [(x >> STEP_BITS).max(0).min(self.last[0]), (y >> STEP_BITS).max(0).min(self.last[1])]
    }

    /// The cell of a box's min corner, and the box's key in it.
    #[inline(always)]
    pub fn locate(&self, bounds: Bounds) -> (u32, Key) {
        let steps = self.steps(bounds);
        let place = self.place(steps[0], steps[1]);
        (self.first_cell + (place[1] * (self.last[0] + 1) + place[0]) as u32, key(steps, place))
    }
}

#[inline(always)]
pub(super) fn key(steps: [i32; 4], place: [i32; 2]) -> Key {
    // From 1, so that what begins in an earlier cell ties with nothing that begins in this one.
    let count = |i: usize| (steps[i] - (place[i % 2] << STEP_BITS) + 1).clamp(0, REACH) as u32;
    [count(0) | count(1) << 16, REACH as u32 * ONE_EACH - (count(2) | count(3) << 16)]
}

/// A run of blocks, a finer grid, or a deferral to the tree.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// The number of the cell's first block, or that of the finer grid which takes its place.
    pub start: u32,
    pub len: u32,
}

impl Cell {
    pub const EMPTY: Self = Self { start: 0, len: 1 };
    pub const TREE: Self = Self { start: 0, len: 0 };

    pub fn grid(number: usize) -> Self {
        Self { start: number as u32, len: u32::MAX }
    }

    #[inline(always)]
    pub fn is_grid(self) -> bool {
        self.len == u32::MAX
    }

    /// The cell's blocks, or `None` if its outers must be looked up in the tree.
    #[inline(always)]
    pub fn blocks(self) -> Option<Range<usize>> {
        (self.len > 0).then(|| self.start as usize..self.start as usize + self.len as usize)
    }
}

/// Eight outers of one cell, in columns.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Block {
    pub keys: [[u32; LANES]; 2],
    pub outers: [u32; LANES],
}

impl Block {
    pub const EMPTY: Self = Self { keys: [[!GUARDS; LANES]; 2], outers: [0; LANES] };

    /// The outers that may contain the box with this key.
    #[inline(always)]
    pub fn candidates(&self, key: Key) -> impl Iterator<Item = u32> {
        // A choice of instructions at run time would cost more than this one test.
        let mut lanes = dispatch!(Level::baseline(), simd => {
            let low = u32x8::splat(simd, key[0] | GUARDS) - u32x8::from_slice(simd, &self.keys[0]);
            let high = u32x8::splat(simd, key[1] | GUARDS) - u32x8::from_slice(simd, &self.keys[1]);
            (low & high & GUARDS).simd_eq(GUARDS).to_bitmask()
        });
        core::iter::from_fn(move || {
            let outer = self.outers.get(lanes.trailing_zeros() as usize)?;
            lanes &= lanes - 1;
            Some(*outer)
        })
    }
}
