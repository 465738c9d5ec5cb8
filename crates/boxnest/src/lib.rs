//! Does this axis-aligned box contain that one, and if not, which edge fails and by how much?
//!
//! ```
//! use boxnest::{Aabb, Edge};
//!
//! let frame = Aabb::new(0.0, 0.0, 10.0, 10.0)?;
//! let label = Aabb::new(2.0, 2.0, 10.1, 8.0)?;
//! assert!(!frame.contains(&label));
//!
//! let verdict = frame.check(&label);
//! assert_eq!(verdict.failed().collect::<Vec<_>>(), [Edge::MaxX]);
//! assert_eq!(verdict.margin(Edge::MaxX), Some(-0.1));
//!
//! // An invalid box gets an error, never a verdict.
//! assert!(Aabb::new(0.0, f64::NAN, 1.0, 1.0).is_err());
//! # Ok::<(), boxnest::InvalidBox>(())
//! ```
//!
//! A box is valid when its four bounds are finite and min ≤ max on both axes. It contains another
//! when no edge of the other lies beyond its own: edges may coincide, and there is no tolerance
//! unless you ask for one. For many boxes at once, see [`batch`]. `InnerIndex` holds inners for an
//! outer that moves, and `Index` holds many outers.
//!
//! # Features
//!
//! - `std` (default): vector instructions chosen at run time, the indexes and `Tile`. Without it
//!   the crate is `no_std`, never allocates and has no dependencies.
//! - `serde`: boxes as `[min_x, min_y, max_x, max_y]`, validated as they are read, and tiles as `"z/x/y"`.
//! - `mint`, `geo-types`: conversions from and to pairs of points (as glam and nalgebra give them), and `Rect`.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![warn(missing_docs, missing_debug_implementations)]

mod aabb;
pub mod batch;
mod crop;
mod decimal;
mod edge;
mod float;
#[cfg(feature = "std")]
mod index;
#[cfg(feature = "std")]
mod instructions;
mod interop;
mod invalid;
mod numerals;
mod prefetch;
#[cfg(feature = "std")]
mod projection;
mod rule;
mod scalar;
#[cfg(all(test, feature = "std"))]
mod testing;
#[cfg(feature = "std")]
mod tile;
mod verdict;

pub use aabb::Aabb;
pub use crop::Windows;
pub use edge::Edge;
pub use float::Float;
#[cfg(feature = "std")]
pub use index::{
    Coverage, Holder, Index, InnerIndex, Location, Pairs, TooManyInners, TooManyOuters,
};
#[cfg(feature = "std")]
use instructions::instructions;
pub use invalid::{InvalidBox, Reason, Role};
pub use scalar::Scalar;
#[cfg(feature = "std")]
pub use tile::{InvalidTile, Tile};
pub use verdict::{Relation, Verdict};

/// Shared with boxnest's own front ends. Not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::decimal::{add, add_half, percent_of, percent_room, widen, widen_within_floats};
    #[cfg(feature = "std")]
    pub use crate::index::{Among, Tree};
    #[cfg(feature = "std")]
    pub use crate::instructions::instructions;
    #[cfg(boxnest_host_numerals)]
    pub use crate::numerals::HOST;
    pub use crate::prefetch::prefetch;
    pub use crate::rule::{are_apart, clamp, failed_bits, is_enough};
    pub use crate::verdict::unchecked_verdict;
}
