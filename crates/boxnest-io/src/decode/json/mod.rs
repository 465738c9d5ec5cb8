//! JSON: a cursor over values, and the ways that records lie in a file.

pub mod cursor;
pub mod editor;
pub mod named;
pub mod pairs;
pub mod records;
pub mod walker;
