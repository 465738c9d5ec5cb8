//! What each command does, from top to bottom.

mod fields;
mod filter;
mod job;
mod join;
mod outers;
mod scan;
pub mod shares;

pub use self::{filter::*, join::*, scan::*};
