//! The measures of a box of floats.

use core::ops::Mul;

use crate::{Aabb, Scalar, decimal};

/// `f64` or `f32`. This trait is sealed, as [`Scalar`] is.
pub trait Float: Scalar + Default + Mul<Output = Self> {
    #[doc(hidden)]
    fn length(min: Self, max: Self) -> Self;
    #[doc(hidden)]
    fn middle(min: Self, max: Self) -> Self;
}

impl Float for f64 {
    #[inline]
    fn length(min: Self, max: Self) -> Self {
        decimal::add(max, -min)
    }

    #[inline]
    fn middle(min: Self, max: Self) -> Self {
        min.midpoint(max)
    }
}

impl Float for f32 {
    #[inline]
    fn length(min: Self, max: Self) -> Self {
        max - min
    }

    #[inline]
    fn middle(min: Self, max: Self) -> Self {
        min.midpoint(max)
    }
}

/// Measures, which are infinite where they overflow, and never NaN.
///
/// ```
/// # use boxnest::Aabb;
/// let label = Aabb::new(0.1, 0.0, 0.3, 4.0)?;
/// assert_eq!((label.width(), label.height(), label.area()), (0.2, 4.0, 0.8));
/// assert_eq!(label.center(), [0.2, 2.0]);
/// assert_eq!(Aabb::new(f32::MIN, 0.0, f32::MAX, 0.0)?.area(), 0.0);
/// # Ok::<(), boxnest::InvalidBox>(())
/// ```
impl<T: Float> Aabb<T> {
    /// Its size along x. Typed `f64` decimals are subtracted as decimals.
    #[inline]
    pub fn width(&self) -> T {
        T::length(self.min_x(), self.max_x())
    }

    /// Its size along y.
    #[inline]
    pub fn height(&self) -> T {
        T::length(self.min_y(), self.max_y())
    }

    /// Its width times its height.
    #[inline]
    pub fn area(&self) -> T {
        let width = self.width();
        let height = self.height();
        let zero = T::default();
        if width == zero || height == zero { zero } else { width * height }
    }

    /// The point in its middle.
    #[inline]
    pub fn center(&self) -> [T; 2] {
        [T::middle(self.min_x(), self.max_x()), T::middle(self.min_y(), self.max_y())]
    }
}
