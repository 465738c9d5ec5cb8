//! What records hold and their verdicts do not cover.

use serde::{Deserialize, Serialize};

/// The kinds are listed in the order that reports name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unchecked {
    /// A third axis.
    Z,
    /// Boxes inside a record.
    Nested,
    Polygons,
    Masks,
    Keypoints,
    Baselines,
    /// Boxes in other lists or fields than those that were read.
    OtherBoxes,
    /// Work that a labeller has not yet submitted.
    Drafts,
    /// The outlines of outers that stand as their envelopes.
    OuterShapes,
}

impl Unchecked {
    const ALL: [(Self, &'static str); 9] = [
        (Self::Z, "z"),
        (Self::Nested, "nested"),
        (Self::Polygons, "polygons"),
        (Self::Masks, "masks"),
        (Self::Keypoints, "keypoints"),
        (Self::Baselines, "baselines"),
        (Self::OtherBoxes, "other_boxes"),
        (Self::Drafts, "drafts"),
        (Self::OuterShapes, "outer_shapes"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// Some kinds of [`Unchecked`], as one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub struct UncheckedSet(u16);

impl UncheckedSet {
    #[inline]
    pub fn insert(&mut self, what: Unchecked) {
        self.0 |= 1 << what as u8;
    }

    #[inline]
    pub fn extend(&mut self, more: Self) {
        self.0 |= more.0;
    }

    pub fn iter(self) -> impl Iterator<Item = Unchecked> {
        Unchecked::ALL
            .into_iter()
            .map(|(what, _)| what)
            .filter(move |&what| self.0 & (1 << what as u8) != 0)
    }
}
