//! Staged files, and what goes into them: spliced text, clipped numbers and cells.

mod cell;
mod clip;
mod destination;
mod figures;
mod filtered;
mod grow;
mod output;
mod polygon;
mod recount;
mod sorter;
mod splice;
mod staged;
mod twins;

pub use self::staged::resolved;
pub use self::{
    cell::*, destination::*, filtered::*, output::*, sorter::*, staged::Pending, twins::*,
};
