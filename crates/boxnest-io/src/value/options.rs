//! What the user asks for. The command line parses these structs, and Python fills them from its
//! keywords. Which options go together is said in `validation.rs`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::headings::{COMPARING, KEEPING, LABELS, MANY, OUTER, OUTPUT_HEADING, READING};
use super::option_values::{Size, parse_share, parse_size, parse_zoom};
use super::outer_reading::OuterReading;
use super::read_options::ReadOptions;
use super::tolerance::Tolerance;
use crate::model::{Crs, Doubt, Position, Watch};
use clap::Args;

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
    #[arg(long, help_heading = LABELS)]
    pub link_images: bool,
}

/// Where `split` writes each record.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Where each record goes (give --max-zoom, --zoom or --outers)")]
pub struct SplitOptions {
    /// The new folder
    #[arg(short, long, value_name = "DIR", help_heading = OUTPUT_HEADING)]
    pub output: PathBuf,
    /// To DIR/z/x/y.EXT of the deepest tile that contains it, down to this zoom
    #[arg(long, value_name = "Z", value_parser = parse_zoom)]
    pub max_zoom: Option<u8>,
    /// To that of every tile of this zoom that it lies on
    #[arg(long, value_name = "Z", value_parser = parse_zoom)]
    pub zoom: Option<u8>,
    /// Also to the outers that hold this share of it, as 0.8 or 80%; 0 is all that it touches
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_hyphen_values = true)]
    pub min_inside: Option<f64>,
    /// To one outer only: the greatest share, then the least area, then the first
    #[arg(long)]
    pub best: bool,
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

/// The threads to use: as many as asked for, within reason, or one for each processor.
pub fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, |n| n.get().min(256))
}
