//! Counts, findings and hints.

mod counts;
mod finding;
mod hints;
mod images;
mod read_as;
mod summary;
mod tally;

pub use self::{counts::*, finding::*, images::*, read_as::*, summary::*, tally::*};
