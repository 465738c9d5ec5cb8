//! What the user asks for. Each option is declared here once: the command line parses these
//! structs, and Python gives its keywords to the same parser.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::number;
use super::tolerance::Tolerance;
use crate::model::{BoxFormat, Position, Watch};
use clap::Args;
use encoding_rs::Encoding;

// The headings of `--help`.
const OUTER: &str = "The outer (by default the record's own image, page or outer_* columns)";
const COMPARING: &str = "Comparing";
const READING: &str = "Reading the input";
const TABLES: &str = "Tables and JSON";
const LABELS: &str = "Labels and layout";
const KEEPING: &str = "What is kept";
pub const OUTPUT_HEADING: &str = "Output";

/// What scan, filter and join share.
#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    /// How many threads to use [default: one for each processor]
    #[arg(long, value_name = "N", help_heading = None)]
    pub threads: Option<NonZeroUsize>,
    /// Let input with no boxes pass
    #[arg(long, help_heading = None)]
    pub allow_empty: bool,
    #[command(flatten)]
    pub outer: OuterOptions,
    #[command(flatten)]
    pub rule: RuleOptions,
    #[command(flatten)]
    pub read: ReadOptions,
    #[arg(skip)]
    pub watch: Arc<Watch>,
}

/// How boxes are compared and named.
#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = COMPARING)]
pub struct RuleOptions {
    /// Widen the outer on every side, by an amount or a share such as 2%. Below zero, demand room
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub tolerance: Option<Tolerance>,
    /// Call min_y the top, as in images and pages
    #[arg(long)]
    pub y_down: bool,
    /// Take tiles in Web Mercator metres, not degrees
    #[arg(long)]
    pub mercator: bool,
}

/// Which outer each record is checked in.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = OUTER)]
pub struct OuterOptions {
    /// One box for all records
    #[arg(long, value_name = "BOX", allow_hyphen_values = true, conflicts_with_all = ["outers", "against"])]
    pub outer: Option<String>,
    /// Any of the boxes in a file
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    pub outers: Option<PathBuf>,
    /// page or parent, for layout files; bbox, for a geometry or parts in the record's stored bbox
    #[arg(long, value_name = "WHAT")]
    pub against: Option<Against>,
    /// The field that names each of --outers
    #[arg(long, value_name = "FIELD", requires = "outers")]
    pub outer_id: Option<String>,
    /// The layer of --outers
    #[arg(long, value_name = "NAME", requires = "outers")]
    pub outer_layer: Option<String>,
    /// Count only the outers with the record's own page, image, file or field; INNER=OUTER if the names differ
    #[arg(long, value_name = "KEY", requires = "outers")]
    pub on: Option<String>,
    /// Let outers that are not rectangles stand as their envelopes
    #[arg(long, requires = "outers")]
    pub outer_envelopes: bool,
}

/// How the input is read.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = READING)]
pub struct ReadOptions {
    /// The columns that hold the outer: in each row, or in the file of --outers
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',', conflicts_with = "outer", help_heading = OUTER)]
    pub outer_columns: Option<Vec<String>>,
    /// A folder of images, to take their sizes from; or the data set's file that has them, for a list of results
    #[arg(long, value_name = "DIR|FILE", help_heading = OUTER)]
    pub images: Option<PathBuf>,

    /// Take sizes as they are stored or declared, and never as turned by EXIF
    #[arg(long, help_heading = OUTER)]
    pub no_exif: bool,

    /// Check polygons, labelled keypoints and baselines too, and let --clip cut them
    #[arg(long, help_heading = LABELS)]
    pub parts: bool,
    /// The format, where name and content do not tell
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<String>,
    /// The columns of the box, by name or number; two for a point
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',', help_heading = TABLES)]
    pub columns: Option<Vec<String>>,
    /// What the four numbers are: xyxy, xywh or cxcywh
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    pub box_format: Option<BoxFormat>,
    /// The column that holds a geometry
    #[arg(long, value_name = "COLUMN", conflicts_with = "columns", help_heading = TABLES)]
    pub geometry: Option<String>,
    /// The field that names each record
    #[arg(long, value_name = "FIELD")]
    pub id: Option<String>,
    /// Copy these fields of the input into each result
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = OUTPUT_HEADING)]
    pub carry: Vec<String>,
    /// The character between cells, or "tab"
    #[arg(long, value_name = "C", value_parser = parse_delimiter, help_heading = TABLES)]
    pub delimiter: Option<u8>,
    /// Numbers are written as 0,25
    #[arg(long, help_heading = TABLES)]
    pub decimal_comma: bool,
    /// The encoding of text without a byte order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// The lists to read in a JSON document, such as val or pages.*.words; may be repeated
    #[arg(long, value_name = "PATH", help_heading = TABLES)]
    pub key: Vec<String>,
    /// Leave these files of a folder out, as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// The layer to read, where a file has several
    #[arg(long, value_name = "NAME")]
    pub layer: Option<String>,
    /// Check only these kinds of layout element, such as String or ocrx_word
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', help_heading = LABELS)]
    pub only: Vec<String>,
}

/// What `filter` writes.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = KEEPING)]
pub struct FilterOptions {
    /// Where the contained records go [default: standard output]
    #[arg(short, long, value_name = "OUT", help_heading = OUTPUT_HEADING)]
    pub output: Option<PathBuf>,
    /// Where all other records go
    #[arg(long, value_name = "FILE", help_heading = OUTPUT_HEADING)]
    pub rejects: Option<PathBuf>,
    /// Which to keep, of contained, straddling and disjoint [default: contained]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_keep)]
    pub keep: Vec<Position>,
    /// Also keep a straddler with at least this share inside, as 0.25 or 25%
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_hyphen_values = true)]
    pub min_inside: Option<f64>,
    /// With --against parent or bbox: enlarge the outer to hold its inners, and drop nothing
    #[arg(long)]
    pub grow: bool,
    /// Cut boxes to their outer, and drop only those with no area inside
    #[arg(long)]
    pub clip: bool,

    /// Leave unread what the file's own index or statistics place apart from the outer
    #[arg(long, help_heading = READING)]
    pub trust_index: bool,

    /// Give the new folder links to the images, so that it trains as it is
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub link_images: bool,
}

/// Where each record's outer comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Against {
    /// Its image, its page, or the outer in its row.
    #[default]
    Own,
    Parent,
    /// The bbox that is stored with its geometry.
    StoredBbox,
    /// Not from its file: the user gave the outers, or the records are wanted as outers.
    Given,
}

impl FromStr for Against {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "page" => Ok(Self::Own),
            "parent" => Ok(Self::Parent),
            "bbox" => Ok(Self::StoredBbox),
            _ => Err(format!("cannot check against \"{name}\"; use page, parent or bbox")),
        }
    }
}

impl Options {
    /// `paths`, and after them the other files that a run reads.
    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths
            .iter()
            .chain(&self.outer.outers)
            .chain(self.read.images.iter().filter(|images| !images.is_dir()))
            .cloned()
            .collect()
    }
}

/// The threads to use: as many as asked for, within reason, or one for each processor.
pub fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, |n| n.get().min(256))
}

/// Takes the labels of the web, and the numbers of Windows' code pages.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding, String> {
    let plain = label.trim().to_ascii_lowercase().replace("latin-", "latin");
    let by_label = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let number =
        plain.trim_start_matches("ansi ").trim_start_matches("oem ").trim_start_matches("cp");
    let by_number = || codepage::to_encoding_no_replacement(number.parse().ok()?);
    let by_standard = || by_label(&format!("iso{}", number.replace(['-', '_'], "")));
    by_label(&plain).or_else(by_number).or_else(by_standard).ok_or_else(|| {
        format!("\"{label}\" is not an encoding; use one such as utf-8, utf-16le or windows-1252")
    })
}

fn parse_keep(word: &str) -> Result<Position, String> {
    match &word.trim().to_ascii_lowercase()[..] {
        "contained" => Ok(Position::Contained),
        "straddling" => Ok(Position::Straddling),
        "disjoint" => Ok(Position::Disjoint),
        _ => Err(format!("cannot keep \"{word}\"; use any of contained, straddling and disjoint")),
    }
}

fn parse_share(text: &str) -> Result<f64, String> {
    let (digits, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let share = number::whole(digits.trim().as_bytes()).map(|part| part / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| {
        format!("\"{text}\" is not a share from 0 to 1; write one such as 0.25 or 25%")
    })
}

fn parse_delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"\\t" | b"tab" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(format!("\"{text}\" is not a delimiter; give one character, or \"tab\"")),
    }
}
