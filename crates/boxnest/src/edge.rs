//! The four edges of a box.

use core::fmt;

/// One of a box's four bounds, and the inequality that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Edge {
    /// The left edge. Holds when `outer.min_x <= inner.min_x`.
    MinX,
    /// The right edge. Holds when `inner.max_x <= outer.max_x`.
    MaxX,
    /// The bottom edge (the top, in images). Holds when `outer.min_y <= inner.min_y`.
    MinY,
    /// The top edge (the bottom, in images). Holds when `inner.max_y <= outer.max_y`.
    MaxY,
}

impl Edge {
    /// All four, in the order that verdicts report them.
    pub const ALL: [Self; 4] = [Self::MinX, Self::MaxX, Self::MinY, Self::MaxY];

    /// The edge's bit in [`batch::failed_edges`](crate::batch::failed_edges): 1, 2, 4 or 8.
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The edge's place in `[min_x, min_y, max_x, max_y]`.
    pub const fn index(self) -> usize {
        [0, 2, 1, 3][self as usize]
    }

    /// `"min_x"`, `"max_x"`, `"min_y"` or `"max_y"`.
    pub const fn name(self) -> &'static str {
        ["min_x", "max_x", "min_y", "max_y"][self as usize]
    }

    /// `"left"`, `"right"`, `"bottom"` or `"top"`, where y grows upward as on a map.
    pub const fn side(self) -> &'static str {
        ["left", "right", "bottom", "top"][self as usize]
    }

    /// The side where y grows downward, as in images and pages.
    pub const fn side_y_down(self) -> &'static str {
        ["left", "right", "top", "bottom"][self as usize]
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
