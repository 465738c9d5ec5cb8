//! The polygons, lines and keypoints of a record, as far as cutting them needs.

use super::bounds::{Bounds, BoxFormat};
use super::span::Span;

#[derive(Clone, Copy, Debug)]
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
    /// The corners of a rectangle, which keep their number and their order.
    Corners,
    /// Keypoints, which keep their places in their list.
    Keypoints(&'static Keypoints),
    /// A shape with these bounds, which would not be one of its kind once cut.
    Rigid(Bounds),
    /// The record's box once more, in other numbers. It has these bounds.
    Twin(BoxFormat, Bounds),
    /// A shape with these bounds, which can neither be cut nor go. If it sticks out, its record stays uncut.
    Fixed(Bounds),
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
#[derive(Clone, Debug)]
pub struct Parts {
    /// The box that is written beside them, if there is one.
    pub own: Option<Bounds>,
    pub figures: Vec<Figure>,
    /// Where the count of labelled keypoints is written.
    pub count: Span,
}

/// How a format writes its keypoints.
#[derive(Debug)]
pub struct Keypoints {
    /// The numbers of one that is not labelled. Every keypoint has as many.
    pub unlabelled: &'static [&'static str],
    pub is_labelled: fn(&[f64]) -> bool,
    /// Whether one that is not labelled lies where the format's own tool would refuse it all the same.
    pub is_stray: fn(&[f64]) -> bool,
}

/// Each is an x, a y and a visibility, which is zero if it is not labelled.
pub const COCO_KEYPOINTS: Keypoints =
    Keypoints { unlabelled: &["0", "0", "0"], is_labelled: |it| it[2] != 0.0, is_stray: |_| false };

impl Keypoints {
    pub fn stride(&self) -> usize {
        self.unlabelled.len()
    }
}
