//! What each command does, from top to bottom.

mod filter;
mod job;
mod join;
mod scan;
pub mod shares;

pub use self::{filter::*, join::*, scan::*};
