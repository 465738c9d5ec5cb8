//! Files of boxes: formats → records → scan, filter and join.
//!
//! **This crate is internal to boxnest.** It serves the `boxnest` command and the Python package,
//! and any release may change it. The stable Rust API is the crate `boxnest`.

mod batch;
mod check;
mod checker;
mod driver;
mod error;
mod filter;
mod finding;
mod folder;
mod format;
mod geometry;
mod input;
mod join;
mod layout;
pub mod limits;
mod nearest;
mod number;
mod options;
mod outers;
mod output;
mod problem;
mod record;
mod report;
mod scan;
pub mod shares;
mod span;
mod spelling;
mod staged;
mod syntax;
mod table;
mod tolerance;
mod turnstile;
mod widened;

pub use check::{Answer, ByEdge, check, side};
pub use checker::failed_bits;
pub use encoding_rs::Encoding;
pub use error::{Error, ErrorKind, Result};
pub use filter::{FilterOptions, Filtered, filter};
pub use finding::{Finding, Outcome};
pub use format::names as format_names;
pub use join::{JoinOptions, join};
pub use number::Number;
pub use options::{
    Against, Options, OutersFile, Watch, parse_delimiter, parse_encoding, thread_count,
};
pub use output::{Output, printable};
pub use problem::{Bounds, BoxFormat, Code, Parsed, Problem, Value};
pub use report::{Counts, Report, Spread, count_of};
pub use scan::{Listing, Show, scan};
pub use spelling::{four_of, parse_box};
pub use staged::discard_unfinished_outputs;
pub use table::find_columns;
pub use tolerance::Tolerance;
pub use widened::WidenedIndex;

/// Gives the fuzzer the parsers of single values.
#[cfg(fuzzing)]
pub fn parse_as_every_value(bytes: &[u8]) {
    use table::spelt::DecimalMark::{Comma, Either, Point, Unknown};

    let text = String::from_utf8_lossy(bytes);
    let tolerance = text.rsplit(',').next().and_then(|last| last.parse().ok()).unwrap_or_default();
    let parsed = parse_box(boxnest::Role::Outer, &text, false);
    let _ = Answer::new(check(parsed.clone(), parsed, tolerance), false);
    let _ = geometry::Crs::parse(&text);
    let _ = [Comma, Either, Point, Unknown].map(|mark| mark.read(bytes));
    for read in [geometry::wkt::read, geometry::wkb::read] {
        let mut shape = geometry::Shape::new(true);
        let _ = read(bytes, &mut shape);
        shape.push(0..0, span::Text::default(), &mut record::Records::default());
    }
    if let Some((value, end)) = number::prefix(bytes, 0) {
        let want: f64 = str::from_utf8(&bytes[..end]).unwrap().parse().unwrap();
        assert!(value.to_bits() == want.to_bits() || want.is_nan());
    }
}
