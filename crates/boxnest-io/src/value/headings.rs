//! The headings of `--help`.

pub const OUTER: &str = "The outer (by default the record's own image, page or outer_* columns)";
pub const MANY: &str = "Many outers";
pub const COMPARING: &str = "Comparing";
pub const READING: &str = "Reading the input";
pub const TABLES: &str = "Tables and JSON";
pub const LABELS: &str = "For labels on images and pages (not for maps)";
pub const KEEPING: &str = "What is kept";
pub const OUTPUT_HEADING: &str = "Output";
