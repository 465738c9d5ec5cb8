//! Rows with named columns, whatever file they come from.

pub mod beside;
pub mod columns;
pub mod conventions;
pub mod enclosing;
mod fellows;
mod given;
pub mod in_memory;
pub mod names;
mod order;
mod parts;
pub mod place;
pub mod plan;
mod readings;
pub mod rivals;
pub mod row;
pub mod rows;
