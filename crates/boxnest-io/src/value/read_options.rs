//! The options that say how a file is read.

use std::path::PathBuf;

use clap::Args;
use encoding_rs::Encoding;

use super::headings::{LABELS, OUTPUT_HEADING, READING, TABLES};
use super::option_values::{parse_delimiter, parse_encoding};
use crate::model::BoxFormat;

/// How one side is read.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = READING)]
pub struct ReadOptions {
    /// The columns that hold each record's own outer. They are those of `--outer-columns`, if there
    /// is no file of outers.
    #[arg(skip)]
    pub outer_columns: Option<Vec<String>>,
    /// A folder of images, to take their sizes from; or the data set's file that has them, for a list of results
    #[arg(long, value_name = "DIR|FILE", help_heading = LABELS)]
    pub images: Option<PathBuf>,

    /// Take sizes as they are stored or declared, and never as turned by EXIF
    #[arg(long, help_heading = LABELS)]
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
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = LABELS)]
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

impl ReadOptions {
    /// Whether the user has said which field of a record is its box.
    pub fn names_the_box(&self) -> bool {
        self.columns.is_some() || self.geometry.is_some()
    }
}
