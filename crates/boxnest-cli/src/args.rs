//! The command line.

use std::path::PathBuf;

use boxnest_io::{
    FilterOptions, ManyOuters, OUTPUT_HEADING, Options, ReadOptions, RuleOptions, RunOptions,
    SliceOptions, SplitOptions, parse_encoding, parse_share,
};
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

use crate::annotations::Host;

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
    /// Leave out hints, progress and notes. Results, counts of dropped records and errors stay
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

Exit status: 0 all contained, 1 some outside, 2 invalid or unreadable input, no boxes, or a doubt.")]
    Scan(Scan),
    /// Write the contained records, in the input's own format
    #[command(after_help = "\
Examples:
  boxnest filter parcels.geojson --outer -25,34,45,72 -o europe.geojson
  boxnest filter instances.json --clip -o clipped.json
  boxnest filter parcels.zip --outers zone.kml --mark -o marked.shp
  boxnest filter labels/ -o clean/ --rejects dropped/

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid or left uncut.")]
    Filter(Filter),
    /// List which outers contain which records
    #[command(after_help = "\
Examples:
  boxnest join zones.csv --outers sheets.csv
  boxnest join stops.geojson --outers fences.gpkg --outer-id name --unmatched --json
  boxnest join helmets.csv --outers people.csv --on image --min-inside 80% --best

Exit status: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
    Join(Join),
    /// Print the deepest web map tile that contains a box, or each record of a file
    #[command(after_help = "\
Examples:
  boxnest tile 13.3,52.5,13.5,52.6 --max-zoom 14
  boxnest tile parcels.geojson --max-zoom 12 -o tiles.csv
  boxnest tile parcels.geojson --zoom 12

Exit status for a box: 0 found, 1 no tile contains it, 2 it is invalid.
For a file: 0 done, 2 failed with no output file, 3 done but some records were invalid.")]
    Tile(FindTile),
    /// Write a file for each tile or outer, with the records that lie in it
    #[command(after_help = "\
Examples:
  boxnest split lakes.gpkg --max-zoom 6 -o tiles
  boxnest split roads.geojson --zoom 10 -o tiles
  boxnest split parcels.shp --outers sheets.gpkg --outer-id name --best --min-inside 0 -o sheets

What no tile or outer takes goes to DIR/_rest.EXT. Standard output lists the files.
Exit status: 0 done, 2 failed with no folder, 3 done but some records were invalid.")]
    Split(Split),
    /// Cut the images and labels of a data set into windows, to train on
    #[command(after_help = "\
Examples:
  boxnest slice dataset --size 640 -o sliced
  boxnest slice train.json --images photos --size 1024 --overlap 200 --min-inside 30% -o sliced
  boxnest slice train.json --images photos --size 640 --labels-only -o trial --html windows.html

It takes COCO, YOLO and Pascal VOC.
Exit status: 0 done, 2 failed with no folder, 3 done but some images or labels were left out.")]
    Slice(Slice),
    /// Answer checks over HTTP, and show them on a live page
    #[command(after_help = "\
Examples:
  boxnest serve
  boxnest serve --outers fences.geojson --outer-id name --allow-origin https://map.example.org

With --outers, SIGHUP loads the file again.")]
    #[cfg(feature = "server")]
    Serve(crate::server::Serve),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(boxnest completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// Whether its results are to be JSON, and so its errors too.
    pub fn wants_json(&self) -> bool {
        match self {
            Self::Scan(Scan { json, .. })
            | Self::Filter(Filter { json, .. })
            | Self::Join(Join { json, .. })
            | Self::Split(Split { json, .. })
            | Self::Slice(Slice { json, .. })
            | Self::Tile(FindTile { json, .. }) => *json,
            _ => false,
        }
    }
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
#[command(mut_arg("format", with_formats))]
pub struct FindTile {
    /// West, south, east and north; or a file, a folder, or - for standard input
    #[arg(value_name = "BOX|PATH", allow_hyphen_values = true)]
    pub inner: PathBuf,
    /// Go no deeper than this [default: 30]
    #[arg(long, value_name = "Z", value_parser = clap::value_parser!(u8).range(..=30))]
    pub max_zoom: Option<u8>,
    /// List every tile of this zoom that the box lies on, with its share
    #[arg(long, value_name = "Z", conflicts_with = "max_zoom", value_parser = clap::value_parser!(u8).range(..=30))]
    pub zoom: Option<u8>,
    /// Where the tiles go [default: standard output]
    #[arg(short, long, value_name = "OUT", help_heading = OUTPUT_HEADING)]
    pub output: Option<PathBuf>,

    /// Write JSON Lines, not CSV
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    /// Take tiles in Web Mercator metres, not degrees
    #[arg(long)]
    pub mercator: bool,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl FindTile {
    pub fn options(&self) -> Options {
        let rule = RuleOptions { mercator: self.mercator, ..RuleOptions::default() };
        Options { run: self.run.clone(), read: self.read.clone(), rule, ..Options::default() }
    }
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
    /// Write them so that a pull request shows each on its line, and the summary to standard error
    #[arg(long, value_name = "HOST", conflicts_with_all = ["json", "csv", "all", "summary"], help_heading = OUTPUT_HEADING)]
    pub annotations: Option<Host>,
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
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
#[command(mut_arg("outers", |outers| outers.required(true)))]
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
    /// Also list the records that are in no pair
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub unmatched: bool,
    /// Also pair a record with the outers that hold this share of it, as 0.8 or 80%; 0 is all that it touches
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_hyphen_values = true, help_heading = "Pairing")]
    pub min_inside: Option<f64>,
    /// Give each record one outer: the greatest share, then the least area, then the first
    #[arg(long, help_heading = "Pairing")]
    pub best: bool,
    #[command(flatten)]
    pub shared: WithManyOuters,
}

#[derive(Args)]
#[command(mut_arg("format", with_formats))]
pub struct Split {
    /// A file, a folder of parts with one schema, or - for standard input
    pub path: PathBuf,
    #[command(flatten)]
    pub how: SplitOptions,
    /// List the files as JSON Lines, not CSV
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    #[command(flatten)]
    pub shared: WithManyOuters,
}

const READING_LABELS: &str = "Reading the data set";

#[derive(Args)]
pub struct Slice {
    /// A data set, as a file, a folder or a zip
    pub path: PathBuf,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    pub how: SliceOptions,
    /// Write the counts as JSON
    #[arg(long, help_heading = OUTPUT_HEADING)]
    pub json: bool,
    /// Draw a few of the images with their windows, and the labels that are cut or lost
    #[arg(long, value_name = "FILE", help_heading = OUTPUT_HEADING)]
    pub html: Option<PathBuf>,
    /// Where the images are [default: the data set's own folder]
    #[arg(long, value_name = "DIR", help_heading = READING_LABELS)]
    images: Option<PathBuf>,
    /// The format, where name and content do not tell
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = READING_LABELS,
        value_parser = ["coco", "yolo", "yolo-seg", "yolo-pose", "yolo-obb", "voc"])]
    format: Option<String>,
    /// What the four numbers are: xyxy, xywh or cxcywh
    #[arg(long, value_name = "NAME", help_heading = READING_LABELS)]
    box_format: Option<boxnest_io::BoxFormat>,
    /// Cut only the boxes. Polygons and keypoints move along uncut
    #[arg(long, help_heading = READING_LABELS)]
    no_parts: bool,
    /// Take images as they are stored, and never as turned by EXIF
    #[arg(long, help_heading = READING_LABELS)]
    no_exif: bool,
    /// The encoding of text without a byte order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding, help_heading = READING_LABELS)]
    encoding: Option<&'static boxnest_io::Encoding>,
    /// Leave these files of a folder out, as in .gitignore; may be repeated
    #[arg(long, value_name = "GLOB", help_heading = READING_LABELS)]
    exclude: Vec<String>,
}

impl Slice {
    pub fn options(&self) -> Options {
        let read = ReadOptions {
            images: self.images.clone(),
            format: self.format.clone(),
            box_format: self.box_format,
            no_parts: self.no_parts,
            no_exif: self.no_exif,
            encoding: self.encoding,
            exclude: self.exclude.clone(),
            ..ReadOptions::default()
        };
        Options { run: self.run.clone(), read, ..Options::default() }
    }
}

/// The options of a command that takes outers only from a file.
#[derive(Args)]
pub struct WithManyOuters {
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    many: ManyOuters,
    #[command(flatten)]
    rule: RuleOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl WithManyOuters {
    pub fn options(&self) -> Options {
        Options {
            run: self.run.clone(),
            many: self.many.clone(),
            rule: self.rule,
            read: self.read.clone(),
            ..Options::default()
        }
    }
}

fn with_formats(format: clap::Arg) -> clap::Arg {
    format.value_parser(PossibleValuesParser::new(boxnest_io::format_names()))
}
