//! Staged files, and what goes into them: spliced text, clipped numbers and cells.

mod cell;
mod clip;
mod destination;
mod filtered;
mod grow;
mod output;
mod recount;
mod sorter;
mod splice;
mod staged;
mod twins;

pub use self::{
    cell::*, destination::*, filtered::*, output::*, sorter::*, staged::Pending, twins::*,
};
