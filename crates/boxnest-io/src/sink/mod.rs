//! Staged files, and what goes into them: spliced text, clipped numbers and cells.

mod cell;
mod clip;
mod destination;
mod figures;
mod filtered;
mod grow;
mod nested;
mod output;
mod packing;
mod polygon;
mod portion;
mod recount;
mod sorter;
mod splice;
mod staged;
mod stamps;
mod text_file;

pub use self::staged::{Pending, resolved};
pub use self::{cell::*, destination::*, filtered::*, output::*, packing::*, sorter::*};
