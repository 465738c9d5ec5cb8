//! JSON: a cursor over values, and the ways that records lie in a file.

pub mod cursor;
pub mod pairs;
pub mod records;
pub mod walker;
