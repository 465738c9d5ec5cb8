//! Rows with named columns, whatever file they come from.

pub mod conventions;
mod names;
pub mod plan;
pub mod rows;
