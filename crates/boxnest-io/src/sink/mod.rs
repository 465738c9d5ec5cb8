//! Staged files, and what goes into them: spliced text, clipped numbers and cells.

mod cell;
mod clip;
mod destination;
mod output;
mod recount;
mod sorter;
mod splice;
mod staged;
mod twins;

pub use self::{cell::*, destination::*, output::*, sorter::*, staged::Pending, twins::*};
