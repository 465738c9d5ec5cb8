//! What formats are written in: delimited text, JSON and markup; and what they are made of: columns
//! by name, geometries and nested layout.

pub mod delimited;
pub mod geometry;
pub mod json;
pub mod layout;
pub mod lines;
pub mod markup;
pub mod table;
pub mod vector;
