//! What records hold and their verdicts do not cover.

use serde::{Deserialize, Serialize};

/// In the order that reports name them.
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
}

impl Unchecked {
    pub fn name(self) -> &'static str {
        ["z", "nested", "polygons", "masks", "keypoints", "baselines"][self as usize]
    }
}
