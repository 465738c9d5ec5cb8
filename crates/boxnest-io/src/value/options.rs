//! What the user asks for. The command line parses these structs, and Python fills them from its
//! keywords. Which options go together is said in `validation.rs`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::option_values::{Size, parse_delimiter, parse_encoding, parse_share, parse_size};
use super::outer_reading::OuterReading;
use super::tolerance::Tolerance;
use crate::model::{BoxFormat, Crs, Doubt, Position, Watch};
use clap::Args;
use encoding_rs::Encoding;

// The headings of `--help`.
const OUTER: &str = "The outer (by default the record's own image, page or outer_* columns)";
const MANY: &str = "Many outers";
const COMPARING: &str = "Comparing";
const READING: &str = "Reading the input";
const TABLES: &str = "Tables and JSON";
const LABELS: &str = "Labels and layout";
const KEEPING: &str = "What is kept";
pub const OUTPUT_HEADING: &str = "Output";

/// All that `scan` and `filter` take. The other commands declare the groups that they use.
#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub outer: OuterOptions,
    #[command(flatten)]
    pub many: ManyOuters,
    #[command(flatten)]
    pub rule: RuleOptions,
    #[command(flatten)]
    pub read: ReadOptions,
    /// Whether an option that another makes pointless is ignored, and not refused. Python sets this,
    /// so that its callers can pass all their keywords along.
    #[arg(skip)]
    pub ignores_pointless: bool,
    #[arg(skip)]
    pub watch: Arc<Watch>,
}

/// How a run goes, whatever it checks.
#[derive(Args, Clone, Debug, Default)]
pub struct RunOptions {
    /// How many threads to use [default: one for each processor]
    #[arg(long, value_name = "N", help_heading = None)]
    pub threads: Option<NonZeroUsize>,
    /// Let input with no boxes pass
    #[arg(long, help_heading = None)]
    pub allow_empty: bool,
    /// Go on despite the doubt with this code, such as two-systems; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', help_heading = None)]
    pub allow: Vec<Doubt>,
}

/// How boxes are compared and named.
#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = COMPARING)]
pub struct RuleOptions {
    /// Widen the outer on every side, by an amount, a share such as 2%, or pixels such as 2px. Below zero, demand room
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
    #[arg(long, value_name = "BOX", allow_hyphen_values = true)]
    pub outer: Option<String>,
    /// page or parent, for layout files and nested JSON; bbox, for a geometry or parts in the record's stored bbox
    #[arg(long, value_name = "WHAT")]
    pub against: Option<Against>,
    /// List all of --outers that contain each record, as outer_ids
    #[arg(long)]
    pub all_outers: bool,
}

/// A file of outers, and how records are matched to them.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = MANY)]
pub struct ManyOuters {
    /// Any of the boxes in a file. Each option for reading has a twin for this file: --outer-id, --outer-layer, --outer-key, --outer-box-format, --outer-carry and so on
    #[arg(long, value_name = "FILE")]
    pub outers: Option<PathBuf>,
    /// Count only the outers with the record's own page, image, file, folder or fields; INNER=OUTER if the names differ
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub on: Vec<String>,
    /// Let outers that are not rectangles stand as their envelopes
    #[arg(long)]
    pub outer_envelopes: bool,
    /// Call a record contained if several of --outers cover it together
    #[arg(long)]
    pub union: bool,
    #[command(flatten)]
    pub read: OuterReading,
}

/// How one side is read.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = READING)]
pub struct ReadOptions {
    /// The columns that hold each record's own outer. They are those of `--outer-columns`, if there
    /// is no file of outers.
    #[arg(skip)]
    pub outer_columns: Option<Vec<String>>,
    /// A folder of images, to take their sizes from; or the data set's file that has them, for a list of results
    #[arg(long, value_name = "DIR|FILE", help_heading = OUTER)]
    pub images: Option<PathBuf>,

    /// Take sizes as they are stored or declared, and never as turned by EXIF
    #[arg(long, help_heading = OUTER)]
    pub no_exif: bool,

    /// Check and cut polygons, labelled keypoints and baselines too [default, but for --against parent]
    #[arg(long, overrides_with = "no_parts", help_heading = LABELS)]
    pub parts: bool,
    /// Check and cut only the boxes
    #[arg(long, overrides_with = "parts", help_heading = LABELS)]
    pub no_parts: bool,
    /// Let a rotated rectangle or ellipse stand as its envelope
    #[arg(long, help_heading = LABELS)]
    pub rotated_envelopes: bool,
    /// The format, where name and content do not tell
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<String>,
    /// The columns of the box, by name or number; two for a point, eight for four corners, or one that holds it all
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',', help_heading = TABLES)]
    pub columns: Option<Vec<String>>,
    /// The lists that have an item for each box, and lose it with the box; or none
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = TABLES)]
    pub beside: Option<Vec<String>>,
    /// What the four numbers are: xyxy, xywh, cxcywh or yxyx
    #[arg(long, value_name = "NAME", help_heading = TABLES)]
    pub box_format: Option<BoxFormat>,
    /// The column that holds a geometry
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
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
    /// Where the records are in a JSON document, such as val, pages.*.words, or ** for every box; may be repeated
    #[arg(long, value_name = "PATH", help_heading = TABLES)]
    pub key: Vec<String>,
    /// Leave these files of a folder out, as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// In folders, leave out what git ignores
    #[arg(long)]
    pub gitignore: bool,
    /// The layer or the sheet to read, where a file has several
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
    /// Replace a GeoPackage or an archive although it has layers or entries that the output lacks
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub overwrite: bool,
    /// Which to keep, of contained, straddling and disjoint [default: contained]; add empty for records with no box
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_keep)]
    pub keep: Vec<Keep>,
    /// Also keep a straddler with at least this share inside, as 0.25 or 25%
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_hyphen_values = true)]
    pub min_inside: Option<f64>,
    /// Also drop a box whose width or height, after any cut, is at most this, in the file's own units or as 2px
    #[arg(long, value_name = "SIZE", value_parser = parse_size, allow_hyphen_values = true)]
    pub min_size: Option<Size>,
    /// With --against parent or bbox: enlarge the outer to hold its inners. Only --keep, --min-inside and --min-size then drop any
    #[arg(long)]
    pub grow: bool,
    /// Cut boxes to their outer, and drop only those with no area inside
    #[arg(long)]
    pub clip: bool,

    /// Keep every record, or those of --keep, and write its verdict into it: bn_outcome, bn_failed, bn_out_by, bn_share and bn_outer
    #[arg(long)]
    pub mark: bool,

    /// Leave unread what the file's own index or statistics place apart from the outer
    #[arg(long, help_heading = READING)]
    pub trust_index: bool,

    /// Give the new folder links to the images, so that it trains as it is
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub link_images: bool,
}

/// One word of `--keep`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    At(Position),
    Empty,
}

pub fn parse_keep(word: &str) -> Result<Keep, String> {
    match &word.trim().to_ascii_lowercase()[..] {
        "contained" => Ok(Keep::At(Position::Contained)),
        "straddling" => Ok(Keep::At(Position::Straddling)),
        "disjoint" => Ok(Keep::At(Position::Disjoint)),
        "empty" => Ok(Keep::Empty),
        _ => Err(format!(
            "cannot keep \"{word}\"; use any of contained, straddling, disjoint and empty"
        )),
    }
}

impl FilterOptions {
    /// Whether the user has said which positions to keep.
    pub fn names_positions(&self) -> bool {
        self.keep.iter().any(|word| *word != Keep::Empty)
    }

    pub fn keeps(&self, position: Position) -> bool {
        if self.names_positions() {
            self.keep.contains(&Keep::At(position))
        } else {
            position == Position::Contained
        }
    }

    /// Growing and marking drop nothing for its position, unless the user says which positions to keep.
    pub fn keeps_every_position(&self) -> bool {
        (self.grow || self.mark) && !self.names_positions() && self.min_inside.is_none()
    }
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

/// The fields that `--on` compares.
#[derive(Clone, Copy)]
pub struct KeyFields<'a> {
    pub inner: &'a str,
    pub outer: &'a str,
}

impl Options {
    /// The names that carried fields have in results: the record's, and then its outer's.
    pub fn carried_names(&self) -> Vec<String> {
        let of_outers = self.many.read.options.carry.iter().map(|name| format!("outer_{name}"));
        self.read
            .carry
            .iter()
            .cloned()
            .chain(of_outers.filter(|_| self.many.outers.is_some()))
            .collect()
    }
}

impl RuleOptions {
    /// The coordinate system that tiles are taken in.
    pub fn tile_system(self) -> Crs {
        if self.mercator { Crs::web_mercator() } else { Crs::wgs84() }
    }
}

impl ManyOuters {
    pub fn key_fields(&self) -> impl ExactSizeIterator<Item = KeyFields<'_>> {
        self.on.iter().map(|on| {
            let (inner, outer) = on.split_once('=').unwrap_or((on, on));
            KeyFields { inner: inner.trim(), outer: outer.trim() }
        })
    }
}

impl ReadOptions {
    /// Whether the user has said which field of a record is its box.
    pub fn names_the_box(&self) -> bool {
        self.columns.is_some() || self.geometry.is_some()
    }
}

/// The threads to use: as many as asked for, within reason, or one for each processor.
pub fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, |n| n.get().min(256))
}
