//! Why four numbers are not a box.

use core::fmt;

use crate::edge::Edge;
use crate::scalar::{Scalar, is_finite};

/// Which of the two boxes in a check is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Role {
    /// The box that should contain the other.
    Outer,
    /// The box that should be contained.
    Inner,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Outer => "outer",
            Self::Inner => "inner",
        })
    }
}

/// What is wrong with one bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The bound is NaN or infinite.
    NotFinite,
    /// The bound is a min that is greater than its max.
    Inverted,
}

/// Four numbers that are not a valid box, with every fault that they have.
///
/// ```
/// use boxnest::{Aabb, Edge, Reason};
///
/// let error = Aabb::new(8.0, 0.0, 2.0, f64::NAN).unwrap_err();
/// assert_eq!(
///     error.faults().collect::<Vec<_>>(),
///     [(Edge::MinX, Reason::Inverted), (Edge::MaxY, Reason::NotFinite)],
/// );
/// assert_eq!(error.to_string(), "invalid box: min_x is greater than max_x; max_y is not finite");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InvalidBox {
    role: Option<Role>,
    reasons: [Option<Reason>; 4],
}

impl InvalidBox {
    #[cold]
    pub(crate) fn of<T: Scalar>(bounds: [T; 4]) -> Self {
        let reasons = Edge::ALL.map(|edge| {
            let value = bounds[edge.index()];
            let max = bounds[edge.index() | 2];
            if is_finite(value) {
                (is_finite(max) && value > max).then_some(Reason::Inverted)
            } else {
                Some(Reason::NotFinite)
            }
        });
        Self { role: None, reasons }
    }

    /// Marks the axes whose size is below zero, even where the sum rounded that away.
    pub(crate) fn with_negative_sizes(mut self, width: f64, height: f64) -> Self {
        for (edge, size) in [(Edge::MinX, width), (Edge::MinY, height)] {
            if size < 0.0 && size.is_finite() {
                self.reasons[edge as usize].get_or_insert(Reason::Inverted);
            }
        }
        self
    }

    /// Not part of the stable API.
    #[doc(hidden)]
    pub fn with_role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Which box is at fault, where the call was given two.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// Each bound at fault, and why. An inverted axis is reported at its min.
    pub fn faults(&self) -> impl Iterator<Item = (Edge, Reason)> + use<> {
        Edge::ALL.into_iter().zip(self.reasons).filter_map(|(edge, reason)| Some((edge, reason?)))
    }
}

impl fmt::Display for InvalidBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Some(role) => write!(f, "invalid {role} box")?,
            None => f.write_str("invalid box")?,
        }
        for (nth, (edge, reason)) in self.faults().enumerate() {
            let why = match (reason, edge) {
                (Reason::NotFinite, _) => "is not finite",
                (Reason::Inverted, Edge::MinX) => "is greater than max_x",
                (Reason::Inverted, _) => "is greater than max_y",
            };
            write!(f, "{} {edge} {why}", if nth == 0 { ":" } else { ";" })?;
        }
        Ok(())
    }
}

impl core::error::Error for InvalidBox {}
