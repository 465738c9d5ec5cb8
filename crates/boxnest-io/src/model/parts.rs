//! The polygons, lines and keypoints of a record, as far as cutting them needs.

use super::bounds::Bounds;
use super::span::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FigureKind {
    /// If a cut leaves several pieces, they are joined into one ring.
    Polygon,
    /// One of a list of polygons. If a cut leaves several pieces, each becomes an item of the list,
    /// with this text between the last number of one and the first of the next.
    ListedPolygon {
        between: &'static str,
    },
    Line,
    /// Points that are not joined.
    Points,
    /// Keypoints, which keep their places in their list. Each is written as two numbers or three.
    Keypoints {
        stride: usize,
    },
    /// A shape with these bounds, which would not be one of its kind once cut.
    Rigid(Bounds),
}

/// One polygon, line or list of points.
#[derive(Clone, Debug)]
pub struct Figure {
    pub kind: FigureKind,
    pub numbers: Vec<f64>,
    /// Where each of the numbers is written.
    pub spans: Vec<Span>,
    /// The bytes that go if nothing is left of the figure.
    pub whole: Span,
}

/// All the figures of one record.
#[derive(Debug)]
pub struct Parts {
    /// The box that is written beside them, if there is one.
    pub own: Option<Bounds>,
    pub figures: Vec<Figure>,
    /// Where the count of labelled keypoints is written.
    pub count: Span,
}

/// A keypoint that is not labelled has a third number of zero or, where there is none, lies at 0, 0.
#[inline]
pub fn is_labelled(keypoint: &[f64]) -> bool {
    keypoint.get(2).map_or(keypoint != [0.0, 0.0], |&visibility| visibility != 0.0)
}
