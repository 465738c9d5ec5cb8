//! Rows with named columns, whatever file they come from.

mod names;
pub mod plan;
pub mod rows;
