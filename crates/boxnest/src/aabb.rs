//! A box that can only be built valid.

use core::fmt;

use crate::decimal::{add, add_half, widen};
use crate::invalid::{InvalidBox, Role};
use crate::rule;
use crate::scalar::Scalar;
use crate::verdict::{Verdict, unchecked_verdict};

/// An axis-aligned box: four finite bounds, with min ≤ max on both axes.
///
/// Zero width, zero height and single points are valid. Corners are never swapped or repaired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "[T; 4]", into = "[T; 4]"))]
pub struct Aabb<T: Scalar = f64>([T; 4]);

impl<T: Scalar> Aabb<T> {
    /// The box with these bounds.
    ///
    /// # Errors
    ///
    /// If a bound is not finite, or a min is greater than its max.
    #[inline]
    pub fn new(min_x: T, min_y: T, max_x: T, max_y: T) -> Result<Self, InvalidBox> {
        let bounds = [min_x, min_y, max_x, max_y];
        if rule::is_valid(bounds) { Ok(Self(bounds)) } else { Err(InvalidBox::of(bounds)) }
    }

    /// The box from the corner `min` to the corner `max`.
    ///
    /// # Errors
    ///
    /// As [`Aabb::new`].
    #[inline]
    pub fn from_corners(min: [T; 2], max: [T; 2]) -> Result<Self, InvalidBox> {
        Self::new(min[0], min[1], max[0], max[1])
    }

    #[inline]
    fn sized(bounds: [T; 4], width: f64, height: f64) -> Result<Self, InvalidBox> {
        if rule::is_valid(bounds) & (width >= 0.0) & (height >= 0.0) {
            Ok(Self(bounds))
        } else {
            Err(InvalidBox::of(bounds).with_negative_sizes(width, height))
        }
    }

    /// Bounds that are valid by construction.
    #[cfg(feature = "std")]
    pub(crate) fn trusted(bounds: [T; 4]) -> Self {
        Self(bounds)
    }

    /// The left bound.
    #[inline]
    pub fn min_x(&self) -> T {
        self.0[0]
    }

    /// The lesser bound on y.
    #[inline]
    pub fn min_y(&self) -> T {
        self.0[1]
    }

    /// The right bound.
    #[inline]
    pub fn max_x(&self) -> T {
        self.0[2]
    }

    /// The greater bound on y.
    #[inline]
    pub fn max_y(&self) -> T {
        self.0[3]
    }

    /// `[min_x, min_y, max_x, max_y]`.
    #[inline]
    pub fn to_array(self) -> [T; 4] {
        self.0
    }

    /// `([min_x, min_y], [max_x, max_y])`.
    #[inline]
    pub fn corners(&self) -> ([T; 2], [T; 2]) {
        ([self.min_x(), self.min_y()], [self.max_x(), self.max_y()])
    }

    /// Whether `inner` lies wholly in this box. Edges may coincide. Branch-free.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let tile = Aabb::new(0, 0, 256, 256)?;
    /// assert!(tile.contains(&tile));
    /// assert!(tile.contains(&Aabb::new(256, 256, 256, 256)?));
    /// assert!(!tile.contains(&Aabb::new(200, 0, 257, 10)?));
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn contains(&self, inner: &Self) -> bool {
        rule::contains(self.0, inner.0)
    }

    /// Whether the two boxes share a point. Touching is enough.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let tile = Aabb::new(0, 0, 256, 256)?;
    /// assert!(tile.intersects(&Aabb::new(256, 256, 300, 300)?));
    /// assert!(!tile.intersects(&Aabb::new(257, 0, 300, 300)?));
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn intersects(&self, other: &Self) -> bool {
        !rule::are_apart(self.0, other.0)
    }

    /// Whether the point lies in this box, or on its edge. NaN does not.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let fence = Aabb::new(0.0, 0.0, 10.0, 10.0)?;
    /// assert!(fence.contains_point([10.0, 5.0]));
    /// assert!(!fence.contains_point([f64::NAN, 5.0]));
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn contains_point(&self, [x, y]: [T; 2]) -> bool {
        rule::contains(self.0, [x, y, x, y])
    }

    /// The least box that contains both.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// assert_eq!(Aabb::new(0, 2, 1, 3)?.union(&Aabb::new(5, 0, 6, 1)?), Aabb::new(0, 0, 6, 3)?);
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(core::array::from_fn(|i| {
            if (self.0[i] < other.0[i]) == (i < 2) { self.0[i] } else { other.0[i] }
        }))
    }

    /// [`Aabb::contains`], explained: each edge, its margin, and how the boxes relate.
    #[inline]
    pub fn check(&self, inner: &Self) -> Verdict<T> {
        unchecked_verdict(self.0, inner.0)
    }

    /// The part of `inner` that lies in this box, or `None` if they share no point.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let frame = Aabb::new(0, 0, 10, 10)?;
    /// assert_eq!(frame.clip(&Aabb::new(5, -3, 12, 4)?), Some(Aabb::new(5, 0, 10, 4)?));
    /// assert_eq!(frame.clip(&Aabb::new(11, 0, 12, 4)?), None);
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    #[must_use]
    pub fn clip(&self, inner: &Self) -> Option<Self> {
        self.intersects(inner).then(|| Self(rule::clamp(self.0, inner.0)))
    }
}

/// Derived bounds.
///
/// Where both operands are the nearest `f64` to a decimal of at most 15 significant digits, as
/// typed numbers are, those decimals are combined exactly and rounded once. Any other operands get
/// plain `f64` arithmetic, which is what the program that printed them used.
impl Aabb<f64> {
    /// The box with its min corner at `x, y` and this size.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// assert!(0.07 + 595.21 > 595.28);
    /// let page = Aabb::new(0.0, 0.0, 595.28, 841.89)?;
    /// assert!(page.contains(&Aabb::from_xywh(0.07, 0.0, 595.21, 10.0)?));
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a size is negative, or a bound is not finite.
    #[inline]
    pub fn from_xywh(x: f64, y: f64, width: f64, height: f64) -> Result<Self, InvalidBox> {
        Self::sized([x, y, add(x, width), add(y, height)], width, height)
    }

    /// The box with its centre at `x, y` and this size.
    ///
    /// # Errors
    ///
    /// If a size is negative, or a bound is not finite.
    #[inline]
    pub fn from_cxcywh(x: f64, y: f64, width: f64, height: f64) -> Result<Self, InvalidBox> {
        let bounds =
            [add_half(x, -width), add_half(y, -height), add_half(x, width), add_half(y, height)];
        Self::sized(bounds, width, height)
    }

    /// This box with `tolerance` added on every side. A negative tolerance shrinks it.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let frame = Aabb::new(0.0, 0.0, 0.7, 1.0)?;
    /// assert_eq!(frame.widen(0.1)?.max_x(), 0.8);
    /// assert!(frame.widen(-0.4).is_err());
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If nothing is left of the box, or a bound is no longer finite.
    pub fn widen(&self, tolerance: f64) -> Result<Self, InvalidBox> {
        widen(self.0, [tolerance; 2]).try_into()
    }
}

/// The same for `f32`, in plain `f32` arithmetic. The names differ so that untyped numbers still mean `f64`.
///
/// ```
/// # use boxnest::Aabb;
/// let sprite = Aabb::from_cxcywh_f32(5.0, 5.0, 2.0, 4.0)?;
/// assert_eq!(sprite.widen_f32(1.0)?, Aabb::from_xywh_f32(3.0, 2.0, 4.0, 6.0)?);
/// # Ok::<(), boxnest::InvalidBox>(())
/// ```
impl Aabb<f32> {
    /// As [`Aabb::from_xywh`].
    ///
    /// # Errors
    ///
    /// If a size is negative, or a bound is not finite.
    #[inline]
    pub fn from_xywh_f32(x: f32, y: f32, width: f32, height: f32) -> Result<Self, InvalidBox> {
        Self::sized([x, y, x + width, y + height], width.into(), height.into())
    }

    /// As [`Aabb::from_cxcywh`].
    ///
    /// # Errors
    ///
    /// If a size is negative, or a bound is not finite.
    #[inline]
    pub fn from_cxcywh_f32(x: f32, y: f32, width: f32, height: f32) -> Result<Self, InvalidBox> {
        let bounds = [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0];
        Self::sized(bounds, width.into(), height.into())
    }

    /// As [`Aabb::widen`].
    ///
    /// # Errors
    ///
    /// If nothing is left of the box, or a bound is no longer finite.
    #[inline]
    pub fn widen_f32(&self, tolerance: f32) -> Result<Self, InvalidBox> {
        let [min_x, min_y, max_x, max_y] = self.0;
        Self::new(min_x - tolerance, min_y - tolerance, max_x + tolerance, max_y + tolerance)
    }
}

impl<T: Scalar> Verdict<T> {
    /// Validates two boxes given as `[min_x, min_y, max_x, max_y]`, and checks one in the other.
    ///
    /// ```
    /// # use boxnest::Verdict;
    /// assert!(Verdict::new([0, 0, 9, 9], [2, 2, 8, 8])?.contains());
    /// let error = Verdict::new([0, 0, 9, 9], [8, 2, 2, 8]).unwrap_err();
    /// assert_eq!(error.to_string(), "invalid inner box: min_x is greater than max_x");
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If either box is invalid. [`InvalidBox::role`] says which; the outer is looked at first.
    pub fn new(outer: [T; 4], inner: [T; 4]) -> Result<Self, InvalidBox> {
        let outer = Aabb::try_from(outer).map_err(|error| error.with_role(Role::Outer))?;
        let inner = Aabb::try_from(inner).map_err(|error| error.with_role(Role::Inner))?;
        Ok(outer.check(&inner))
    }
}

impl<T: Scalar> TryFrom<[T; 4]> for Aabb<T> {
    type Error = InvalidBox;

    #[inline]
    fn try_from([min_x, min_y, max_x, max_y]: [T; 4]) -> Result<Self, InvalidBox> {
        Self::new(min_x, min_y, max_x, max_y)
    }
}

impl<T: Scalar> TryFrom<([T; 2], [T; 2])> for Aabb<T> {
    type Error = InvalidBox;

    #[inline]
    fn try_from((min, max): ([T; 2], [T; 2])) -> Result<Self, InvalidBox> {
        Self::from_corners(min, max)
    }
}

impl<T: Scalar> From<Aabb<T>> for [T; 4] {
    #[inline]
    fn from(aabb: Aabb<T>) -> Self {
        aabb.0
    }
}

impl<T: Scalar> From<Aabb<T>> for ([T; 2], [T; 2]) {
    #[inline]
    fn from(aabb: Aabb<T>) -> Self {
        aabb.corners()
    }
}

impl<T: Scalar> fmt::Display for Aabb<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [min_x, min_y, max_x, max_y] = self.0;
        write!(f, "{min_x},{min_y},{max_x},{max_y}")
    }
}
