//! The columns of a row that hold a box, or its outer.

use crate::model::BoxFormat;

/// Where a row holds a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxColumns {
    /// A point has each of its columns twice.
    Columns([usize; 4], BoxFormat),
    /// Four numbers in one cell.
    Packed(usize, BoxFormat),
    Geometry(usize),
    /// Four corners, each as an x and a y. The box is their envelope.
    Corners([usize; 8]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameColumns {
    Box(BoxColumns),
    /// An image's width and height.
    Size([usize; 2]),
    /// The square from 0 to 1, which needs no columns.
    Unit,
}

impl FrameColumns {
    /// The same, where so many other columns come first.
    pub fn moved_by(self, count: usize) -> Self {
        let moved = |column: usize| column + count;
        match self {
            Self::Size(columns) => Self::Size(columns.map(moved)),
            Self::Box(BoxColumns::Columns(columns, format)) => {
                Self::Box(BoxColumns::Columns(columns.map(moved), format))
            }
            Self::Box(BoxColumns::Packed(column, format)) => {
                Self::Box(BoxColumns::Packed(moved(column), format))
            }
            other => other,
        }
    }

    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Box(outer) => outer.columns(),
            Self::Size(columns) => columns,
            Self::Unit => &[],
        }
    }
}

impl BoxColumns {
    /// `None` if no box has that many columns.
    pub fn of(columns: &[usize], format: BoxFormat) -> Option<Self> {
        match *columns {
            [packed] => Some(Self::Packed(packed, format)),
            [x, y] => Some(Self::Columns([x, y, x, y], BoxFormat::Xyxy)),
            [a, b, c, d] => Some(Self::Columns([a, b, c, d], format)),
            _ => columns.try_into().ok().map(Self::Corners),
        }
    }

    pub fn is_point(&self) -> bool {
        matches!(self, Self::Columns([min_x, _, max_x, _], _) if min_x == max_x)
    }

    pub fn format(&self) -> BoxFormat {
        match *self {
            Self::Columns(_, format) | Self::Packed(_, format) => format,
            Self::Geometry(_) | Self::Corners(_) => BoxFormat::Xyxy,
        }
    }

    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Columns(columns, _) => columns,
            Self::Corners(columns) => columns,
            Self::Packed(column, _) | Self::Geometry(column) => std::slice::from_ref(column),
        }
    }

    /// Whether it is a box as written, and not a point or an envelope.
    pub fn is_box(&self) -> bool {
        matches!(self, Self::Packed(..)) || matches!(self, Self::Columns([a, _, c, _], _) if a != c)
    }
}
