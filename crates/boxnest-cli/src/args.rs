//! The command line.

use std::path::PathBuf;

use boxnest::Tile;
use boxnest_io::{FilterOptions, OUTPUT_HEADING, Options, RuleOptions};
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

A box is min_x,min_y,max_x,max_y, or xywh:2,2,6,6, cxcywh:5,5,6,6, point:5,5,
tile:8/120/123, tms:8/120/132 or quadkey:0231."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Leave out hints and progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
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

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid or left uncut.")]
    Filter(Filter),
    /// List which outers contain which records
    #[command(after_help = "\
Examples:
  boxnest join zones.csv --outers sheets.csv
  boxnest join stops.geojson --outers fences.gpkg --outer-id name --unmatched --json

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
    Join(Join),
    /// Print the deepest web map tile that contains a box, or each record of a file
    #[command(after_help = "\
Examples:
  boxnest tile 13.3,52.5,13.5,52.6 --max-zoom 14
  boxnest tile parcels.geojson --max-zoom 12 -o tiles.csv

Exit status for a box: 0 found, 1 no tile contains it, 2 it is invalid.
For a file: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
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

#[derive(Args)]
pub struct Check {
    /// The box that should contain the other
    #[arg(long, value_name = "BOX", allow_hyphen_values = true)]
    pub outer: String,
    /// The box that should be contained
    #[arg(long, value_name = "BOX", allow_hyphen_values = true)]
    pub inner: String,
    /// Write one line of JSON
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    #[command(flatten)]
    pub rule: RuleOptions,
}

#[derive(Args)]
#[command(mut_arg("format", with_formats), mut_args(without_outers))]
pub struct FindTile {
    /// West, south, east and north; or a file, a folder, or - for standard input
    #[arg(value_name = "BOX|PATH", allow_hyphen_values = true)]
    pub inner: PathBuf,
    /// Go no deeper than this
    #[arg(long, value_name = "Z", default_value_t = Tile::MAX_ZOOM, value_parser = clap::value_parser!(u8).range(..=30))]
    pub max_zoom: u8,
    /// Where the tiles go [default: standard output]
    #[arg(short, long, value_name = "OUT", help_heading = OUTPUT_HEADING)]
    pub output: Option<PathBuf>,

    /// Write JSON Lines, not CSV
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,

    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(mut_arg("format", with_formats))]
pub struct Scan {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Write JSON Lines: each outside or invalid record, then the summary
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    /// Write those records as a table, and the summary to standard error
    #[arg(long, conflicts_with = "json", help_heading = OUTPUT_HEADING)]
    pub csv: bool,
    /// List every record, in input order
    #[arg(long, conflicts_with = "summary", help_heading = OUTPUT_HEADING)]
    pub all: bool,
    /// List no records
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub summary: bool,
    /// How many of the worst records the text lists
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = OUTPUT_HEADING)]
    pub top: usize,
    /// Also write a report with pictures, as one HTML file
    #[arg(long, value_name = "FILE", help_heading = OUTPUT_HEADING)]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(mut_arg("format", with_formats))]
pub struct Filter {
    /// A file or a folder, or - for standard input
    pub path: PathBuf,
    #[command(flatten)]
    pub how: FilterOptions,
    /// Also write the counts to standard output, as JSON
    #[arg(long, requires = "output", help_heading = OUTPUT_HEADING)]
    pub json: bool,
    /// Also write a report with pictures, as one HTML file
    #[arg(long, value_name = "FILE", help_heading = OUTPUT_HEADING)]
    pub html: Option<PathBuf>,
    /// This lets scan's command line serve here, where it holds anyway.
    #[arg(long, hide = true)]
    summary: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(mut_arg("outers", |outers| outers.required(true)))]
#[command(mut_arg("outer", |arg| arg.hide(true)), mut_arg("against", |arg| arg.hide(true)))]
#[command(mut_arg("format", with_formats))]
pub struct Join {
    /// Files and folders of inners, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Where the pairs go [default: standard output]
    #[arg(short, long, value_name = "OUT", help_heading = OUTPUT_HEADING)]
    pub output: Option<PathBuf>,
    /// Write JSON Lines, not CSV
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    /// Also list the records that no outer contains
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub unmatched: bool,
    #[command(flatten)]
    pub options: Options,
}

fn without_outers(flag: clap::Arg) -> clap::Arg {
    let is_outer = flag.get_help_heading().is_some_and(|heading| heading.starts_with("The outer"));
    let is_unused = is_outer || ["tolerance", "y_down"].contains(&flag.get_id().as_str());
    flag.hide(is_unused)
}

fn with_formats(format: clap::Arg) -> clap::Arg {
    format.value_parser(PossibleValuesParser::new(boxnest_io::format_names()))
}
