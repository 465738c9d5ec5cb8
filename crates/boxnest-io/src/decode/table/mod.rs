//! Rows with named columns, whatever file they come from.

pub mod columns;
pub mod conventions;
mod names;
pub mod plan;
mod readings;
pub mod rows;
