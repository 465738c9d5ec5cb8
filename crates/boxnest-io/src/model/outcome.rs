//! What becomes of a record, and the byte that holds it.

use super::bounds::{Bounds, is_box};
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

// A record's byte is 0 if it is contained, the bits of its failed edges if it is outside,
// [`INVALID`], or one of the next three.

/// The record has no geometry.
pub const EMPTY: u8 = 64;

/// The record is in no count, and gets no verdict.
pub const UNCOUNTED: u8 = 32;

/// The record is outside, and the run does not need to know at which edges.
pub const UNEXPLAINED: u8 = 16;

pub fn is_outside(bits: u8) -> bool {
    (1..UNCOUNTED).contains(&bits)
}

/// Whether the record is contained or outside.
pub fn has_verdict(bits: u8) -> bool {
    bits < UNCOUNTED
}

/// The byte of one pair. Either box may be missing, and a negative tolerance may have inverted the outer.
pub fn failed_bits(outer: Bounds, inner: Bounds) -> u8 {
    let has_both = is_box(outer) && is_box(inner);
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
