//! Staged files, and what goes into them: spliced text, clipped numbers and cells.

mod cell;
mod clip;
mod destination;
mod output;
mod sorter;
mod splice;
mod staged;

pub use self::{cell::*, destination::*, output::*, sorter::*};
