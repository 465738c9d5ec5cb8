//! The limits on input. `docs/limits.md` states them for users.

/// Bytes in one record, or in a document that is read whole.
pub const RECORD_BYTES: usize = 256 << 20;

/// Levels of nesting in JSON, WKT, WKB and markup.
pub const DEPTH: usize = 256;

/// Characters in a number. The longest exact spelling of an `f64` has 1,077.
pub const NUMBER_CHARS: usize = 1100;

/// Digits in a number's exponent.
pub const EXPONENT_DIGITS: usize = 4;

/// Columns in a table, or fields in a plain JSON record.
pub const COLUMNS: usize = 65_536;

/// Elements in one markup document, or in one page of a file that is read page by page.
pub const ELEMENTS: usize = 2_000_000;

/// Points in one polygon, line or list of keypoints of a label.
pub const POINTS: usize = 1_000_000;

/// Shapes or regions of one image in JSON, which are all held at once.
pub const REGIONS: usize = 500_000;

/// Elements in one feature of KML or GPX, such as a long track.
pub const FEATURE_ELEMENTS: usize = 8_000_000;

/// Entries in a zip archive.
pub const ZIP_ENTRIES: usize = 500_000;

/// Bytes that one sheet of a workbook may take as CSV.
pub const SHEET_BYTES: usize = 512 << 20;

/// What gzip or zip may be unpacked to: these bytes, or this many times its own size if that is more.
pub const UNPACKED: (u64, u64) = (512 << 20, 250);

/// Pixels in an image that a report shows. Any image's size can be read.
pub const THUMBNAIL_PIXELS: u64 = 64 << 20;

/// Pixels in an image that `slice` cuts, such as 32,768 by 32,768.
pub const SLICED_PIXELS: u64 = 1 << 30;

/// Windows in one run of `slice`, or one call of `windows`.
pub const WINDOWS: u64 = 5_000_000;

/// Files that `split` writes.
pub const OUTPUTS: usize = 250_000;

/// Tiles that `tile --zoom` lists for one box.
pub const TILES: u64 = 1 << 20;
