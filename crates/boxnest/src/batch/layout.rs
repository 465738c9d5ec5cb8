//! The ways that a batch of boxes can lie in memory.

use core::fmt;
use core::ops::Range;

use crate::aabb::Aabb;
use crate::scalar::Scalar;

/// Slices that should be equally long are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LengthMismatch {
    expected: usize,
    found: usize,
}

impl LengthMismatch {
    pub(super) fn check(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self { expected, found }) }
    }
}

impl fmt::Display for LengthMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {} items, one for each box, but found {}", self.expected, self.found)
    }
}

impl core::error::Error for LengthMismatch {}

/// Boxes as four equally long columns, which is the fastest layout.
///
/// ```
/// use boxnest::{Aabb, batch};
///
/// let (x, y) = ([1, 5, 12], [1, 5, 5]);
/// let points = batch::Columns::new(&x, &y, &x, &y)?;
/// assert_eq!(batch::count(&Aabb::new(0, 0, 10, 10)?, points)?.contained, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a, T>([&'a [T]; 4]);

impl<'a, T: Scalar> Columns<'a, T> {
    /// The boxes whose bounds are in these columns.
    ///
    /// # Errors
    ///
    /// If the columns differ in length.
    pub fn new(
        min_x: &'a [T],
        min_y: &'a [T],
        max_x: &'a [T],
        max_y: &'a [T],
    ) -> Result<Self, LengthMismatch> {
        for column in [min_y, max_x, max_y] {
            LengthMismatch::check(min_x.len(), column.len())?;
        }
        Ok(Self([min_x, min_y, max_x, max_y]))
    }
}

/// What can stand as the outers of a batch: one `&Aabb`, or any [`Boxes`]. This trait is sealed.
pub trait Outers<T: Scalar>: Viewed<T> {}

/// A list of boxes: [`Columns`], or a reference to a slice, array or `Vec` of
/// `[min_x, min_y, max_x, max_y]` rows, which need not be valid. The items may also be
/// `[[min_x, min_y], [max_x, max_y]]` or [`Aabb`]s, in an array up to 16 of them. This trait is sealed.
pub trait Boxes<T: Scalar>: Outers<T> {}

pub trait Viewed<T: Scalar> {
    fn view(&self) -> View<'_, T>;
}

#[derive(Clone, Copy, Debug)]
pub enum View<'a, T: Scalar> {
    /// One valid box that stands for as many as are needed.
    One([T; 4]),
    Rows(&'a [[T; 4]]),
    Valid(&'a [Aabb<T>]),
    Columns([&'a [T]; 4]),
}

impl<'a, T: Scalar> View<'a, T> {
    /// The boxes as rows, which are made in `copies` if they lie otherwise.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn rows(self, copies: &'a mut Vec<[T; 4]>) -> &'a [[T; 4]] {
        copies.clear();
        match self {
            Self::Rows(rows) => return rows,
            Self::One(only) => copies.push(only),
            Self::Valid(boxes) => copies.extend(boxes.iter().map(|aabb| aabb.to_array())),
            Self::Columns([a, b, c, d]) => {
                let rows = a.iter().zip(b).zip(c.iter().zip(d));
                copies.extend(rows.map(|((&a, &b), (&c, &d))| [a, b, c, d]));
            }
        }
        copies
    }

    /// The same boxes as another type, if `cast` finds that their numbers are of that type already.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(super) fn cast<U: Scalar>(self, cast: fn(&[T]) -> Option<&[U]>) -> Option<View<'a, U>> {
        Some(match self {
            Self::Valid(_) => return None,
            Self::One(only) => View::One(*cast(&only)?.first_chunk()?),
            Self::Rows(rows) => View::Rows(cast(rows.as_flattened())?.as_chunks().0),
            Self::Columns([a, b, c, d]) => View::Columns([cast(a)?, cast(b)?, cast(c)?, cast(d)?]),
        })
    }

    #[inline]
    pub(super) fn get(&self, nth: usize) -> [T; 4] {
        match self {
            Self::One(only) => *only,
            Self::Rows(rows) => rows[nth],
            Self::Valid(boxes) => boxes[nth].to_array(),
            Self::Columns(columns) => columns.map(|column| column[nth]),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Rows(rows) => rows.len(),
            Self::Valid(boxes) => boxes.len(),
            Self::Columns(columns) => columns[0].len(),
        }
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::One(_) => self,
            Self::Rows(rows) => Self::Rows(&rows[range]),
            Self::Valid(boxes) => Self::Valid(&boxes[range]),
            Self::Columns(columns) => Self::Columns(columns.map(|column| &column[range.clone()])),
        }
    }
}

impl<T: Scalar> Outers<T> for &Aabb<T> {}

impl<T: Scalar> Viewed<T> for &Aabb<T> {
    fn view(&self) -> View<'_, T> {
        View::One(self.to_array())
    }
}

macro_rules! boxes {
    ([$($generics:tt)*] $list:ty, |$boxes:ident| $view:expr) => {
        impl<T: Scalar, $($generics)*> Boxes<T> for $list {}
        impl<T: Scalar, $($generics)*> Outers<T> for $list {}
        impl<T: Scalar, $($generics)*> Viewed<T> for $list {
            fn view(&self) -> View<'_, T> {
                let $boxes = self;
                $view
            }
        }
    };
}

boxes!([] Columns<'_, T>, |columns| View::Columns(columns.0));
boxes!([] & [[T; 4]], |rows| View::Rows(rows));
boxes!([const N: usize] &[[T; 4]; N], |rows| View::Rows(*rows));
#[cfg(feature = "std")]
boxes!([] &Vec<[T; 4]>, |rows| View::Rows(rows));
boxes!([] & [Aabb<T>], |boxes| View::Valid(boxes));
#[cfg(feature = "std")]
boxes!([] &Vec<Aabb<T>>, |boxes| View::Valid(boxes));

boxes!([] & [[[T; 2]; 2]], |corners| of_corners(corners));
#[cfg(feature = "std")]
boxes!([] &Vec<[[T; 2]; 2]>, |corners| of_corners(corners));

fn of_corners<T: Scalar>(corners: &[[[T; 2]; 2]]) -> View<'_, T> {
    View::Rows(corners.as_flattened().as_flattened().as_chunks().0)
}

// Not for every length, so that `&[]` still has only one meaning.
macro_rules! arrays {
    ($($len:literal)+) => {$(
        boxes!([] &[Aabb<T>; $len], |boxes| View::Valid(*boxes));
        boxes!([] &[[[T; 2]; 2]; $len], |corners| of_corners(*corners));
    )+};
}
arrays!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
