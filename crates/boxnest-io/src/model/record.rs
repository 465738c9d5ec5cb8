//! One record, as a format hands it over.

use super::bounds::{Bounds, BoxFormat};
use super::parts::Parts;
use super::problem::{Inner, Parsed};
use super::span::{Span, Text};
use super::unchecked::UncheckedSet;

/// All that a format knows of one record. Begin with [`Record::new`], fill in what applies, and give
/// it to [`Records::push`](super::Records::push).
pub struct Record {
    /// The bytes that go when the record is dropped.
    pub span: Span,
    pub id: Text,
    pub inner: Inner,
    pub frame: Option<Frame>,
    pub written: Option<WrittenBox>,
    pub context: Option<Context>,
    pub special: Option<Special>,
    /// What the record holds that its box does not cover.
    pub unchecked: UncheckedSet,
    /// Its polygons, lines and keypoints, if the run is going to cut them.
    pub parts: Option<Parts>,
    /// The numbers of its outline, if that is a rectangle and the run may enlarge it.
    pub corners: Vec<Corner>,
    /// Set if it is wanted as an outer, and its geometry does not fill its envelope.
    pub not_rectangle: Option<NotRectangle>,
}

impl Record {
    #[inline(always)]
    pub fn new(span: impl Into<Span>, inner: Inner) -> Self {
        Self {
            span: span.into(),
            id: Text::default(),
            inner,
            frame: None,
            written: None,
            context: None,
            special: None,
            unchecked: UncheckedSet::default(),
            parts: None,
            corners: Vec::new(),
            not_rectangle: None,
        }
    }
}

/// A record with a valid box, a frame with an area or none, and nothing rare. Unlike a [`Record`] it owns
/// no memory, so the compiler puts its fields straight into their columns, and never copies it.
#[derive(Clone, Copy, Default)]
pub struct PlainRecord {
    pub span: Span,
    pub id: Text,
    pub inner: Bounds,
    pub frame: Option<Bounds>,
    pub written: Option<WrittenBox>,
    pub context: Option<Context>,
}

/// The outer that a record's own file gives it.
pub enum Frame {
    /// An outer of this record alone. If it is faulty, so is the record.
    Own(Parsed),
    /// An image or a page. If it is faulty, the records on it may still be sound.
    Shared(Parsed),
}

/// What a record is, and what it lies on or in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub image: Text,
    /// The folder of the image, where the file gives that apart from its name.
    pub folder: Text,
    /// A number that is the same for all records of one image in a file.
    pub image_key: u64,
    pub kind: Text,
    pub label: Text,
    pub outer_id: Text,
    /// The index of the nearest record that this one lies within.
    pub parent: Option<u32>,
    /// Its page among those of the chunk, counted from 1. Zero means that it is on no page.
    pub page: u32,
}

/// Where a box's four numbers are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct WrittenBox {
    pub spans: [Span; 4],
    pub format: BoxFormat,
    /// Where an area is stored. It may be the box's own, or that of a mask.
    pub area: Span,
    /// Whether the record also has a mask or keypoints, which clipping leaves as they are.
    pub has_mask: bool,
    /// Whether other programs expect whole numbers here.
    pub is_whole: bool,
    pub storage: Storage,
}

/// The numbers that a file has room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    /// Any that is an `f64`, as text has.
    #[default]
    Any,
    Floats32,
    Integers,
}

type Rounding = fn(f64) -> f64;

impl Storage {
    /// The functions that round down and up to such a number, if any rounding is needed.
    pub fn rounding(self) -> Option<[Rounding; 2]> {
        fn down(value: f64) -> f64 {
            let near = value as f32;
            f64::from(if f64::from(near) > value { near.next_down() } else { near })
        }
        match self {
            Self::Any => None,
            Self::Floats32 => Some([down, |value| -down(-value) + 0.0]),
            Self::Integers => Some([f64::floor, f64::ceil]),
        }
    }
}

/// A row whose boxes are in a list. Each box is a record, and the row stays when they go.
#[derive(Clone, Debug, Default)]
pub struct ListedRow {
    /// The bytes that go with the row. It is empty if the row cannot go, as a whole document cannot.
    pub span: Span,
    pub records: std::ops::Range<usize>,
    /// A list that is as long as the boxes, perhaps by chance. No box can go until the user says which.
    pub unsure_list: Option<std::sync::Arc<str>>,
}

/// One number in the outline of a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    /// Which of the box's four bounds the number is.
    pub bound: usize,
    pub span: Span,
}

/// A geometry that does not fill its envelope.
#[derive(Clone, Copy, Debug)]
pub struct NotRectangle {
    /// If it is a single ring, the furthest that it strays from the border of its envelope.
    pub strays_by: Option<f64>,
    /// The share of its envelope that it fills.
    pub share: f64,
}

impl NotRectangle {
    /// Whether its outline strays by no more than a billionth of its size, or than `slack`.
    pub fn is_nearly_one(self, [min_x, min_y, max_x, max_y]: Bounds, slack: f64) -> bool {
        let noise = 1e-9 * (max_x - min_x).max(max_y - min_y);
        // A ring can keep close to the border and still enclose next to nothing.
        self.share > 0.5 && self.strays_by.is_some_and(|by| by <= noise.max(slack))
    }
}

/// A reason to treat a record apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// It has no geometry.
    Empty,
    /// `--only` leaves it out.
    Uncounted,
    /// It is checked against its parent but has none, and its page has no size. It is not counted.
    Outermost,
    /// Its frame is at fault, and not the record.
    BadFrame,
}

/// Text that mentions records, and must go when they do.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub span: Span,
    /// The records that it refers to. It goes with any one of them.
    pub targets: Vec<u32>,
    /// The link that groups this one. A group goes with the last of its members.
    pub group: Option<u32>,
    /// The record that this text is, if it is one.
    pub record: Option<u32>,
    /// What takes its place when it goes.
    pub stand_in: String,
}
