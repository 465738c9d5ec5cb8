//! What each command does, from top to bottom.

mod fields;
mod filter;
mod job;
mod join;
mod lines;
mod links;
mod outers;
mod scan;
pub mod split;
mod swapped;
mod tile;

pub use self::{filter::*, join::*, lines::output_for_lines, scan::*, tile::*};
