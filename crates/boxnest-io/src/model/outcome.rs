//! What becomes of a record, and the byte that holds it.

use super::bounds::Bounds;
use boxnest::Edge;
use boxnest::batch::INVALID;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Contained,
    Outside,
    Invalid,
    #[default]
    Empty,
}

/// Where a record with a verdict lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Contained,
    /// Outside, but sharing a point with its outer, or with any of many.
    Straddling,
    Disjoint,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["contained", "outside", "invalid", "empty"][self as usize]
    }
}

/// Beside the failed edges' bits and [`INVALID`], a record may have one of these.
pub const EMPTY: u8 = 64;

pub const UNCOUNTED: u8 = 32;

/// Outside, where nobody asked by which edges.
pub const UNEXPLAINED: u8 = 16;

pub fn is_outside(bits: u8) -> bool {
    (1..UNCOUNTED).contains(&bits)
}

/// The boxes are valid, [`NO_BOX`] or, for the outer, inverted.
pub fn failed_bits(outer: Bounds, inner: Bounds) -> u8 {
    let has_both = !(outer[0].is_nan() || inner[0].is_nan());
    if has_both { boxnest::internal::failed_bits(outer, inner) } else { INVALID }
}

pub fn side(edge: Edge, y_down: bool) -> &'static str {
    if y_down { edge.side_y_down() } else { edge.side() }
}

/// One value for each edge, which is a JSON object keyed by the edges' names.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByEdge<T>(pub [T; 4]);

impl<T: Serialize> Serialize for ByEdge<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Edge::ALL.iter().zip(&self.0))
    }
}

impl<'de> Deserialize<'de> for ByEdge<u64> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let counts = std::collections::BTreeMap::<Edge, u64>::deserialize(deserializer)?;
        Ok(Self(Edge::ALL.map(|edge| counts.get(&edge).copied().unwrap_or(0))))
    }
}
