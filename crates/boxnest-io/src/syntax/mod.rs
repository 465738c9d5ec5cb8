//! The kinds of text that formats are written in. Nothing here knows about boxes.

pub(crate) mod decimals;
pub(crate) mod delimited;
pub(crate) mod json;
pub(crate) mod json_layout;
mod json_walker;
pub(crate) mod lines;
pub(crate) mod markup;
mod vector;
