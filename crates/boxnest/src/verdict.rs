//! The explained answer for one pair of boxes.

use core::fmt;

use crate::edge::Edge;
use crate::rule;
use crate::scalar::Scalar;

/// How an inner box lies to an outer one. The first variant that fits is the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Relation {
    /// The boxes are the same.
    Identical,
    /// The outer contains the inner.
    Inside,
    /// The inner contains the outer.
    Encloses,
    /// They have no point in common.
    Disjoint,
    /// On some axis, one ends where the other begins.
    Touches,
    /// They share some ground, and each has some of its own.
    Overlaps,
}

impl Relation {
    /// The variant's name in lower case.
    pub const fn name(self) -> &'static str {
        ["identical", "inside", "encloses", "disjoint", "touches", "overlaps"][self as usize]
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Whether one box contains another, edge by edge.
///
/// ```
/// use boxnest::{Aabb, Edge, Relation};
///
/// let verdict = Aabb::new(0_u8, 0, 10, 10)?.check(&Aabb::new(2, 2, 12, 8)?);
/// assert_eq!(verdict.relation(), Relation::Overlaps);
/// assert_eq!(verdict.margin(Edge::MaxX), Some(-2));
/// assert_eq!(verdict.to_string(), "not contained (overlaps): max_x 12 > 10");
/// # Ok::<(), boxnest::InvalidBox>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Verdict<T: Scalar = f64> {
    outer: [T; 4],
    inner: [T; 4],
}

/// A verdict on bounds that the caller knows to be finite. The outer may be inverted, as after a
/// negative tolerance: it then has no points and contains nothing.
#[inline]
pub fn unchecked_verdict<T: Scalar>(outer: [T; 4], inner: [T; 4]) -> Verdict<T> {
    Verdict { outer, inner }
}

impl<T: Scalar> Verdict<T> {
    /// Whether all four edges hold.
    #[inline]
    pub fn contains(&self) -> bool {
        rule::contains(self.outer, self.inner)
    }

    /// Whether the inner box stays within the outer at this edge.
    #[inline]
    pub fn holds(&self, edge: Edge) -> bool {
        rule::edges_hold(self.outer, self.inner)[edge as usize]
    }

    /// The edges that do not hold, in the order of [`Edge::ALL`].
    #[inline]
    pub fn failed(&self) -> impl Iterator<Item = Edge> + use<T> {
        let verdict = *self;
        Edge::ALL.into_iter().filter(move |&edge| !verdict.holds(edge))
    }

    /// The outer box's bound at this edge.
    pub fn outer(&self, edge: Edge) -> T {
        self.outer[edge.index()]
    }

    /// The inner box's bound at this edge.
    pub fn inner(&self, edge: Edge) -> T {
        self.inner[edge.index()]
    }

    /// The room left at this edge: negative where the inner sticks out, `None` where it overflows.
    ///
    /// Margins explain a verdict and never decide it. Typed `f64` decimals are subtracted as
    /// decimals, so 10 − 10.1 is −0.1.
    pub fn margin(&self, edge: Edge) -> Option<T::Margin> {
        match edge {
            Edge::MinX | Edge::MinY => self.inner(edge).minus(self.outer(edge)),
            Edge::MaxX | Edge::MaxY => self.outer(edge).minus(self.inner(edge)),
        }
    }

    /// The share of the inner's area that lies in the outer; of its length, if it is a line; and 0 or
    /// 1, if it is a point. It is 1 only for a box that is contained, and never NaN.
    ///
    /// ```
    /// # use boxnest::Verdict;
    /// assert_eq!(Verdict::new([0, 0, 10, 10], [8, 0, 12, 4])?.inside_share(), 0.5);
    /// assert_eq!(Verdict::new([0, 0, 10, 10], [8, 5, 16, 5])?.inside_share(), 0.25);
    /// assert!(Verdict::new([0.0, 0.0, 1e300, 1.0], [-1e-300, 0.0, 1e300, 1.0])?.inside_share() < 1.0);
    /// # Ok::<(), boxnest::InvalidBox>(())
    /// ```
    pub fn inside_share(&self) -> f64 {
        let outer = self.outer;
        let inner = self.inner;
        if self.contains() {
            return 1.0;
        } else if !rule::is_valid(outer) || rule::are_apart(outer, inner) {
            return 0.0;
        }
        let part = rule::clamp(outer, inner);
        let along =
            |min: usize, max: usize| match part[min] == inner[min] && part[max] == inner[max] {
                true => 1.0,
                false => T::share([part[min], part[max]], [inner[min], inner[max]]),
            };
        (along(0, 2) * along(1, 3)).min(1_f64.next_down())
    }

    /// How the two boxes lie to each other.
    pub fn relation(&self) -> Relation {
        let outer = self.outer;
        let inner = self.inner;
        if outer == inner {
            Relation::Identical
        } else if self.contains() {
            Relation::Inside
        } else if !rule::is_valid(outer) {
            Relation::Disjoint
        } else if rule::contains(inner, outer) {
            Relation::Encloses
        } else if rule::are_apart(outer, inner) {
            Relation::Disjoint
        } else if (0..2).any(|i| inner[i + 2] == outer[i] || outer[i + 2] == inner[i]) {
            Relation::Touches
        } else {
            Relation::Overlaps
        }
    }
}

impl<T: Scalar> fmt::Display for Verdict<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = if self.contains() { "" } else { "not " };
        write!(f, "{not}contained ({})", self.relation())?;
        for (nth, edge) in self.failed().enumerate() {
            let inner = self.inner(edge);
            let outer = self.outer(edge);
            let sign = if inner < outer { '<' } else { '>' };
            write!(f, "{} {edge} {inner} {sign} {outer}", if nth == 0 { ":" } else { "," })?;
        }
        Ok(())
    }
}
