//! Counts, findings and hints.

mod evidence;
mod finding;
mod hints;
mod images;
mod summary;
mod tally;

pub use self::{finding::*, images::*, summary::*, tally::*};
