//! What each command does, from top to bottom.

mod fields;
mod filter;
mod job;
mod join;
mod lines;
mod links;
mod locate;
mod origin;
mod outers;
mod scan;
mod slice;
mod split;
mod swapped;
pub mod tasks;
mod tile;

pub use self::{
    filter::*,
    join::*,
    lines::{Written, output_for_lines},
    locate::*,
    scan::*,
    slice::*,
    split::*,
    tile::*,
};
