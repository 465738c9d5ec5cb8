//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use boxnest::{Role, Tile};
use boxnest_io::{
    Against, BoxFormat, Encoding, Error, Options, OutersFile, Problem, Result, Tolerance,
    parse_box, parse_delimiter, parse_encoding,
};
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

/// Does this axis-aligned box contain that one? If not, which edge fails, and by how much?
#[derive(Parser)]
#[command(
    name = "boxnest",
    bin_name = "boxnest",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  boxnest check --outer 0,0,10,10 --inner 2,2,12,8
  boxnest scan dataset/
  boxnest filter parcels.geojson --outer -25,34,45,72 -o europe.geojson
  boxnest join zones.csv --outers sheets.gpkg

A box is min_x,min_y,max_x,max_y, or xywh:2,2,6,6, cxcywh:5,5,6,6, tile:8/120/123,
tms:8/120/132 or quadkey:0231."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check one box in another
    #[command(after_help = "\
Examples:
  boxnest check --outer 0,0,10,10 --inner 2,2,12,8
  boxnest check --outer 0,0,640,480 --inner xywh:600,20,41,30 --y-down --json
  boxnest check --outer tile:8/137/83 --inner 13.3,52.5,13.5,52.6

Exit status: 0 contained, 1 not contained, 2 an invalid box.")]
    Check(Check),
    /// Check every record in files and folders
    #[command(after_help = "\
Examples:
  boxnest scan dataset/                                  each label in its own image
  boxnest scan zones.csv --outer 8.9,47.2,13.9,50.6      each row in one box
  boxnest scan zones.csv --outers sheets.gpkg --json     each row in any of many
  boxnest scan page.hocr --against parent --html report.html

Exit status: 0 all contained, 1 some outside, 2 invalid or unreadable input, or no boxes.")]
    Scan(Scan),
    /// Write the contained records, in the input's own format
    #[command(after_help = "\
Examples:
  boxnest filter parcels.geojson --outer -25,34,45,72 -o europe.geojson
  boxnest filter instances.json --clip -o clipped.json
  boxnest filter labels/ -o clean/ --rejects dropped/

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
    Filter(Filter),
    /// List which outers contain which records
    #[command(after_help = "\
Examples:
  boxnest join zones.csv --outers sheets.csv
  boxnest join stops.geojson --outers fences.gpkg --outer-id name --unmatched --json

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
    Join(Join),
    /// Print the deepest web map tile that contains a box
    #[command(after_help = "\
Example:
  boxnest tile 13.3,52.5,13.5,52.6 --max-zoom 14

Exit status: 0 found, 1 no tile contains the box, 2 an invalid box.")]
    Tile(FindTile),
    /// Answer checks over HTTP, and show them on a live page
    Serve {
        /// The address and port to listen on
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
        bind: String,
    },
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(boxnest completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// How boxes are read and compared.
#[derive(Args)]
pub struct Rule {
    /// Widen the outer on every side, by an amount or a share such as 2%. Below zero, demand room
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub tolerance: Option<Tolerance>,
    /// Call min_y the top, as in images and pages
    #[arg(long)]
    pub y_down: bool,
    /// Take tiles in Web Mercator metres, not degrees
    #[arg(long)]
    pub mercator: bool,
    /// Leave out hints and progress
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct Check {
    /// The box that should contain the other
    #[arg(long, value_name = "BOX", allow_hyphen_values = true)]
    pub outer: String,
    /// The box that should be contained
    #[arg(long, value_name = "BOX", allow_hyphen_values = true)]
    pub inner: String,
    /// Write one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub rule: Rule,
}

#[derive(Args)]
pub struct FindTile {
    /// West, south, east and north
    #[arg(value_name = "BOX", allow_hyphen_values = true)]
    pub inner: String,
    /// Go no deeper than this
    #[arg(long, value_name = "Z", default_value_t = Tile::MAX_ZOOM, value_parser = clap::value_parser!(u8).range(..=30))]
    pub max_zoom: u8,
    /// The box is in Web Mercator metres, not degrees
    #[arg(long)]
    pub mercator: bool,
}

#[derive(Args)]
pub struct Scan {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Write JSON Lines: each outside or invalid record, then the summary
    #[arg(long)]
    pub json: bool,
    /// List every record, in input order
    #[arg(long, conflicts_with = "summary")]
    pub all: bool,
    /// List no records
    #[arg(long)]
    pub summary: bool,
    /// How many of the worst records the text lists
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// Also write a report with pictures, as one HTML file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Let input with no boxes pass
    #[arg(long)]
    pub allow_empty: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Filter {
    /// A file or a folder, or - for standard input
    pub path: PathBuf,
    /// Where the contained records go [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Where all other records go
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// Cut boxes to their outer, and drop only those with no area inside
    #[arg(long)]
    pub clip: bool,
    /// Also write the counts to standard output, as JSON
    #[arg(long, requires = "output")]
    pub json: bool,
    /// Also write a report with pictures, as one HTML file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// These two let scan's command line serve here, where they hold anyway.
    #[arg(long, hide = true)]
    allow_empty: bool,
    #[arg(long, hide = true)]
    summary: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(mut_arg("outers", |outers| outers.required(true)))]
#[command(mut_arg("outer", |arg| arg.hide(true)), mut_arg("against", |arg| arg.hide(true)))]
pub struct Join {
    /// Files and folders of inners, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Where the pairs go [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write JSON Lines, not CSV
    #[arg(long)]
    pub json: bool,
    /// Also list the records that no outer contains
    #[arg(long)]
    pub unmatched: bool,
    #[command(flatten)]
    pub reading: Reading,
}

const OUTER: &str = "The outer (by default the record's own image, page or outer_* columns)";
const INPUT: &str = "Reading the input";

/// What scan, filter and join share.
#[derive(Args)]
pub struct Reading {
    #[command(flatten)]
    pub rule: Rule,
    /// How many threads to use [default: one for each processor]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// One box for all records
    #[arg(long, value_name = "BOX", allow_hyphen_values = true, group = "outer_source", help_heading = OUTER)]
    outer: Option<String>,
    /// Any of the boxes in a file
    #[arg(long, value_name = "FILE", group = "outer_source", help_heading = OUTER)]
    outers: Option<PathBuf>,
    /// page or parent, for layout files; bbox, to audit a geometry's stored bbox
    #[arg(long, value_name = "WHAT", group = "outer_source", help_heading = OUTER)]
    against: Option<Against>,
    /// The columns that hold the outer: in each row, or in the file of --outers
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',', conflicts_with = "outer", help_heading = OUTER)]
    outer_columns: Option<Vec<String>>,
    /// The field that names each of --outers
    #[arg(long, value_name = "FIELD", requires = "outers", help_heading = OUTER)]
    outer_id: Option<String>,
    /// The GeoPackage layer of --outers
    #[arg(long, value_name = "NAME", requires = "outers", help_heading = OUTER)]
    outer_layer: Option<String>,
    /// Let outers that are not rectangles stand as their envelopes
    #[arg(long, requires = "outers", help_heading = OUTER)]
    outer_envelopes: bool,
    /// A COCO file with the image sizes for a results list
    #[arg(long, value_name = "FILE", help_heading = OUTER)]
    images: Option<PathBuf>,

    /// The format, where name and content do not tell
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(boxnest_io::format_names()), help_heading = INPUT)]
    format: Option<String>,
    /// The columns of the box, by name or number; two for a point
    #[arg(long, value_name = "A,B,C,D", value_delimiter = ',', help_heading = INPUT)]
    columns: Option<Vec<String>>,
    /// What the four numbers are: xyxy, xywh or cxcywh
    #[arg(long, value_name = "NAME", help_heading = INPUT)]
    box_format: Option<BoxFormat>,
    /// The column that holds a geometry
    #[arg(long, value_name = "COLUMN", conflicts_with = "columns", help_heading = INPUT)]
    geometry: Option<String>,
    /// The field that names each record
    #[arg(long, value_name = "FIELD", help_heading = INPUT)]
    id: Option<String>,
    /// The character between cells, or "tab"
    #[arg(long, value_name = "C", value_parser = parse_delimiter, help_heading = INPUT)]
    delimiter: Option<u8>,
    /// Numbers are written as 0,25
    #[arg(long, help_heading = INPUT)]
    decimal_comma: bool,
    /// The encoding of text without a byte order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding, help_heading = INPUT)]
    encoding: Option<&'static Encoding>,
    /// The layer of a GeoPackage
    #[arg(long, value_name = "NAME", help_heading = INPUT)]
    layer: Option<String>,
    /// Check only these kinds of layout element, such as String or ocrx_word
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', help_heading = INPUT)]
    only: Vec<String>,
}

impl Reading {
    pub fn options(&self) -> Result<Options> {
        let against = match (&self.outer, &self.outers) {
            (Some(outer), _) => Against::Box(
                parse_box(Role::Outer, outer, self.rule.mercator)
                    .map_err(|problems| Error::new(Problem::join(&problems)).within("--outer"))?,
            ),
            (_, Some(path)) => Against::Any(OutersFile {
                path: path.clone(),
                id: self.outer_id.clone(),
                layer: self.outer_layer.clone(),
                envelopes: self.outer_envelopes,
            }),
            _ => self.against.clone().unwrap_or_default(),
        };
        Ok(Options {
            against,
            tolerance: self.rule.tolerance.unwrap_or_default(),
            format: self.format.clone(),
            encoding: self.encoding,
            columns: self.columns.clone(),
            outer_columns: self.outer_columns.clone(),
            box_format: self.box_format,
            geometry: self.geometry.clone(),
            delimiter: self.delimiter,
            decimal_comma: self.decimal_comma,
            id: self.id.clone(),
            images: self.images.clone(),
            layer: self.layer.clone(),
            only: self.only.clone(),
            y_down: self.rule.y_down,
            threads: self.threads,
            ..Options::default()
        })
    }
}
