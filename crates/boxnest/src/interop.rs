//! Conversions from and to other crates' types. Each way in validates.

#[cfg(feature = "mint")]
mod with_mint {
    use mint::Point2;

    use crate::{Aabb, InvalidBox, Scalar};

    /// From the min corner and the max corner.
    ///
    /// ```
    /// # use boxnest::Aabb;
    /// let corners = (mint::Point2 { x: 0.0, y: 1.0 }, mint::Point2 { x: 2.0, y: 3.0 });
    /// assert_eq!(corners, Aabb::try_from(corners)?.into());
    /// assert!(Aabb::try_from((corners.1, corners.0)).is_err());
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    impl<T: Scalar> TryFrom<(Point2<T>, Point2<T>)> for Aabb<T> {
        type Error = InvalidBox;

        fn try_from((min, max): (Point2<T>, Point2<T>)) -> Result<Self, InvalidBox> {
            Self::from_corners(min.into(), max.into())
        }
    }

    impl<T: Scalar> From<Aabb<T>> for (Point2<T>, Point2<T>) {
        fn from(aabb: Aabb<T>) -> Self {
            let (min, max) = aabb.corners();
            (min.into(), max.into())
        }
    }
}

#[cfg(feature = "geo-types")]
mod with_geo_types {
    use geo_types::{CoordNum, Rect};

    use crate::{Aabb, InvalidBox, Scalar};

    /// ```
    /// # use boxnest::Aabb;
    /// let rect = geo_types::Rect::new((0.0, 1.0), (2.0, 3.0));
    /// assert_eq!(rect, Aabb::try_from(rect)?.into());
    /// assert!(Aabb::try_from(geo_types::Rect::new((0.0, 1.0), (f64::NAN, 3.0))).is_err());
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    impl<T: Scalar + CoordNum> TryFrom<Rect<T>> for Aabb<T> {
        type Error = InvalidBox;

        fn try_from(rect: Rect<T>) -> Result<Self, InvalidBox> {
            Self::from_corners(rect.min().into(), rect.max().into())
        }
    }

    impl<T: Scalar + CoordNum> From<Aabb<T>> for Rect<T> {
        fn from(aabb: Aabb<T>) -> Self {
            let (min, max) = aabb.corners();
            Self::new(min, max)
        }
    }
}
