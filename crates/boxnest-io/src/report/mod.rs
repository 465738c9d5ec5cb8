//! Counts, findings and hints.

mod abilities;
mod counts;
mod field_search;
mod finding;
mod hints;
mod images;
mod overview;
mod photos;
mod read_as;
mod remarks;
mod result_fields;
mod sentences;
mod summary;
mod systems;

mod tally;
mod worst;

pub use self::{
    counts::*, field_search::*, finding::*, images::*, overview::*, photos::*, read_as::*,
    remarks::*, result_fields::*, summary::*, systems::unlike_tiles, tally::*,
    worst::WorstThreshold,
};
