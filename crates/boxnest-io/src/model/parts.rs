//! The polygons, lines and keypoints of a record, as far as cutting them needs.

use super::bounds::Bounds;
use super::span::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FigureKind {
    Polygon,
    /// One of a list of polygons in JSON, which may become several.
    ListedPolygon,
    Line,
    /// Points that are not joined.
    Points,
    /// Each of this many numbers, two or three. They keep their places in the list.
    Keypoints(usize),
    /// A shape with these bounds, which would not be one of its kind once cut.
    Rigid(Bounds),
}

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub kind: FigureKind,
    /// From its first number to its last.
    pub numbers: Span,
    /// What goes if nothing is left of it.
    pub whole: Span,
}

#[derive(Debug)]
pub struct Parts {
    pub record: usize,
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
