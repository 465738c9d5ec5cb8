//! Files of boxes: formats → records → scan, filter and join.
//!
//! **This crate is internal to boxnest.** It serves the `boxnest` command and the Python package,
//! and any release may change it. The stable Rust API is the crate `boxnest`.

// In the order that a record flows. Each imports only from those above it.
mod model;

mod value;

mod source;

mod decode;

mod format;

mod check;

mod report;

mod sink;

mod run;

mod command;

pub use check::{Answer, Group, Groups, Heights, OddOuters, Pairing, WidenedIndex, check};
pub use command::{
    Fate, JoinOptions, Listing, Locator, Preview, Show, Slices, SplitFile, TileOptions, Written,
    deepest_tile, filter, join, output_for_lines, scan, slice, split, tasks, tile, tiles_at,
};
pub use decode::geometry::in_memory::{envelope_of_geometry, record_of_geometry};
pub use decode::table::in_memory::{ColumnSample, TableReading, read_table};
pub use decode::table::names::is_box_name;
pub use encoding_rs::Encoding;
pub use format::{is_report, names as format_names, refuse_unknown_formats};
pub use model::{
    Bounds, BoxFormat, ByEdge, Code, Crs, Doubt, Error, ErrorKind, Level, Message, NO_BOX, Outcome,
    Parsed, Photo, Problem, Remark, Result, Spelling, Storage, Watch, failed_bits, has_area,
    limits, mixed_units, side, union,
};
pub use report::{
    Cell, Conclusion, Counts, Depth, Finding, Located, Overview, PhotoSummary, Photos, ReadAs,
    Remarks, Report, Spread, end_of_path, likewise, table_columns,
};
pub use sink::{Ending, Filtered, Footprint, Output, Pending, header_row, printable, write_row};
pub use source::{Pixels, discard_unfinished_outputs};
pub use value::number::{Number, count_of};
pub use value::{
    Against, FilterOptions, ManyOuters, OUTPUT_HEADING, Options, Overlap, ReadOptions, RuleOptions,
    RunOptions, SliceOptions, SplitOptions, Tolerance, Value, WindowSize, check_heights, four_of,
    heights_of, is_tile, parse_box, parse_delimiter, parse_encoding, parse_keep, parse_share,
    parse_size, parse_zoom, read_field, read_pasted, thread_count,
};

/// Gives the fuzzer the parsers of single values.
#[doc(hidden)]
pub fn parse_as_every_value(bytes: &[u8]) {
    use decode::geometry::{shape::Shape, wkb, wkt};
    use value::DecimalMark::{Comma, Either, Point, Unknown};

    let text = String::from_utf8_lossy(bytes);
    let tolerance = text.rsplit(',').next().and_then(|last| last.parse().ok()).unwrap_or_default();
    let parsed = parse_box(boxnest::Role::Outer, &text, false);
    let _ = Answer::new(check(parsed.clone(), parsed, tolerance), false, false);
    let _ = model::Crs::parse(&text);
    let _ = [Comma, Either, Point, Unknown].map(|mark| mark.read(bytes));
    for read in [wkt::read, wkb::read] {
        let mut shape = Shape::new(true);
        let _ = read(bytes, &mut shape);
        model::Records::default().push(shape.record(0..0));
    }
    if let Some((value, end)) = value::number::prefix(bytes, 0) {
        let want: f64 = str::from_utf8(&bytes[..end]).unwrap().parse().unwrap();
        assert!(value.to_bits() == want.to_bits() || want.is_nan());
    }
}
