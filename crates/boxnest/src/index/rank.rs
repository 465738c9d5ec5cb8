//! Which of two outers is the better one for a box: the greater share, then the lesser area, then the first.

use core::cmp::Ordering;

use super::Bounds;
use crate::{decimal, rule};

/// A width and a height.
pub(super) type Size = [f64; 2];

/// A length that overflows counts as the greatest there is.
pub(super) fn size_of(bounds: Bounds) -> Size {
    [0, 1].map(|axis| decimal::add(bounds[axis + 2], -bounds[axis]).min(f64::MAX))
}

/// How well an outer holds an inner that it shares a point with.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    pub contains: bool,
    /// The size of their common part. Along an axis where the inner has no length, it is 1.
    pub common: Size,
    pub size: Size,
    pub number: usize,
}

impl Rank {
    pub fn of(outer: Bounds, number: usize, inner: Bounds) -> Self {
        let part = size_of(rule::clamp(outer, inner));
        let common =
            [0, 1].map(|axis| if inner[axis] == inner[axis + 2] { 1.0 } else { part[axis] });
        Self { contains: rule::contains(outer, inner), common, size: size_of(outer), number }
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        let by_share = self
            .contains
            .cmp(&other.contains)
            .then_with(|| compare_areas(self.common, other.common));
        let by_area = || compare_areas(other.size, self.size);
        by_share.then_with(by_area).then(other.number.cmp(&self.number)).is_gt()
    }
}

/// Areas are compared, and not shares, since two equal shares may be rounded to different numbers.
fn compare_areas(a: Size, b: Size) -> Ordering {
    let products = [a, b].map(|[width, height]| width * height);
    let areas = if a == b {
        return Ordering::Equal;
    } else if !products.iter().all(|product| product.is_normal()) {
        // Logarithms neither overflow nor underflow.
        [a, b].map(|[width, height]| width.log2() + height.log2())
    } else if (products[0] - products[1]).abs() < 1e-14 * products[0] {
        [a, b].map(|[width, height]| decimal::multiply(width, height))
    } else {
        products
    };
    areas[0].total_cmp(&areas[1])
}
