//! The formats. Each is one file here, and one line in [`FORMATS`].

mod alto;
#[cfg(any(feature = "fgb", feature = "gpkg", feature = "parquet", feature = "shp"))]
mod binary;
#[cfg(feature = "fgb")]
mod fgb;
#[cfg(feature = "gpkg")]
mod gpkg;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "shp")]
mod shp;

mod coco;
mod csv;
mod geojson;
mod hocr;
mod json;
mod page;
mod tesseract;
mod voc;
mod xml;
mod yolo;

use crate::error::{Error, Result};
use crate::input::{Input, without_bom};
use crate::options::{Against, Options};
use crate::problem::excerpt;
use crate::record::{Domain, Reader};
use crate::syntax::json::Cursor;
use crate::syntax::json_layout::first_members;
use crate::syntax::markup::root_name;

/// A file is read as the first of these that claims it.
const FORMATS: &[Format] = &[
    #[cfg(feature = "fgb")]
    fgb::FORMAT,
    #[cfg(feature = "shp")]
    shp::FORMAT,
    #[cfg(feature = "gpkg")]
    gpkg::FORMAT,
    #[cfg(feature = "parquet")]
    parquet::FORMAT,
    alto::FORMAT,
    page::FORMAT,
    voc::FORMAT,
    hocr::FORMAT,
    geojson::FORMAT,
    coco::FORMAT,
    json::FORMAT,
    tesseract::FORMAT,
    yolo::POSES,
    yolo::POLYGONS,
    yolo::BOXES,
    csv::FORMAT,
];

struct Format {
    name: &'static str,
    /// The files in a folder that may be of this format.
    extensions: &'static [&'static str],
    claims: fn(&Probe) -> bool,
    open: fn(Input, &Options) -> Result<Reader>,
}

/// What a format is told from.
struct Probe<'a> {
    extension: &'a str,
    head: &'a [u8],
    /// Those of the first object, if the file is JSON.
    members: Vec<(Vec<u8>, Cursor<'a>)>,
    /// The name of the first element, if the file is markup.
    root: Option<String>,
    options: &'a Options,
}

impl Probe<'_> {
    fn has_root(&self, name: &str) -> bool {
        self.root.as_ref().is_some_and(|root| root.eq_ignore_ascii_case(name))
    }

    fn member(&self, name: &str) -> Option<Cursor<'_>> {
        self.members.iter().find(|(key, _)| key == name.as_bytes()).map(|(_, value)| value.clone())
    }
}

/// The names that `--format` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().rev().map(|format| format.name)
}

pub(crate) fn has_extension(extension: &str, name: Option<&str>) -> bool {
    let is_wanted =
        |format: &&Format| name.is_none_or(|name| format.name.eq_ignore_ascii_case(name));
    FORMATS.iter().filter(is_wanted).any(|format| format.extensions.contains(&extension))
}

/// Returns the format's name too.
pub(crate) fn open(input: Input, options: &Options) -> Result<(&'static str, Reader)> {
    let head = &input.window[..];
    let probe = Probe {
        extension: &input.extension(),
        head,
        members: first_members(head),
        root: root_name(head),
        options,
    };
    let format = FORMATS.iter().find(|format| match &options.format {
        Some(name) => format.name.eq_ignore_ascii_case(name),
        None => (format.claims)(&probe),
    });
    let format = format.ok_or_else(|| {
        Error::new(format!("--format is none of {}", names().collect::<Vec<_>>().join(", ")))
    })?;
    let must_hold_something = ["json", "geojson", "xml", "hocr"].contains(&probe.extension);
    if must_hold_something && input.ended && without_bom(head).trim_ascii().is_empty() {
        return Err(Error::new("is empty; get a whole copy"));
    }
    if let (Some(root), "csv", None) = (&probe.root, format.name, &options.format) {
        return Err(Error::unrecognised(format!(
            "is markup that starts with {}, and not Pascal VOC, hOCR, ALTO or PAGE",
            excerpt(root.as_bytes())
        )));
    }
    let not_text = not_text(head);
    let reader = (format.open)(input, options).map_err(|error| match not_text {
        Some(why) if error.kind == crate::ErrorKind::Unrecognised => Error::unrecognised(why),
        _ => error,
    })?;
    refuse_unfit_options(format.name, &reader, options)?;
    Ok((format.name, reader))
}

/// Why a file in which nothing was recognised is not even text.
fn not_text(head: &[u8]) -> Option<&'static str> {
    if head.starts_with(b"PK\x03\x04") {
        Some("is a zip archive or a workbook; unpack it, or save the sheet as CSV")
    } else {
        head[..head.len().min(512)].contains(&0).then_some(
            "is neither text nor a known binary format; if it is UTF-16 without a byte order mark, \
             give --encoding utf-16le",
        )
    }
}

fn refuse_unfit_options(format: &str, reader: &Reader, options: &Options) -> Result<()> {
    let is_layout = reader.traits.domain == Domain::Page;
    let why = match options.against {
        Against::Parent if !is_layout => {
            "--against parent is for hOCR, ALTO, PAGE and Tesseract files"
        }
        Against::StoredBbox
            if !reader.traits.has_frames || reader.traits.domain != Domain::Plane =>
        {
            "--against bbox is for GeoJSON, and GeoParquet with a covering column"
        }
        Against::Own if !reader.traits.has_frames => {
            "its records have no outer of their own; give one with --outer BOX or --outers FILE"
        }
        _ if !options.only.is_empty() && !is_layout => {
            "--only is for hOCR, ALTO, PAGE and Tesseract files"
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("read as {format}: {why}")))
}
