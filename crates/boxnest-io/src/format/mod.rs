//! The formats. Each is one file here, and one line in [`FORMATS`].

mod alto;
#[cfg(feature = "binary")]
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
mod interface;
mod json;
mod page;
mod tesseract;
mod voc;
mod xml;
mod yolo;

use crate::format::interface::{Format, Probe};
use crate::model::{Domain, Error, ErrorKind, FileInfo, Message, Reader, Result, message};
use crate::source::{Entry, Input, Purpose, extension, lower_case_name, without_bom};
use crate::value::{Against, Request};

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

/// The names that `--format` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().rev().map(|format| format.name)
}

pub fn has_extension(extension: &str, name: Option<&str>) -> bool {
    let is_wanted =
        |format: &&Format| name.is_none_or(|name| format.name.eq_ignore_ascii_case(name));
    FORMATS.iter().filter(is_wanted).any(|format| format.extensions.contains(&extension))
}

/// What a file in a folder is for. Only the format called `name` is looked for, if one is given.
pub fn purpose(entry: &Entry, name: Option<&str>) -> Purpose {
    let file = lower_case_name(&entry.path);
    let is_prose = [".", "readme", "license.", "licence.", "requirements.", "changelog."]
        .iter()
        .any(|start| file.starts_with(start));
    match FORMATS.iter().find_map(|format| (format.purpose)(entry)) {
        Some(Purpose::Companion) => Purpose::Companion,
        _ if is_prose || !has_extension(&extension(&entry.path), name) => Purpose::Other,
        known => known.unwrap_or_default(),
    }
}

fn choose(input: &Input, request: &Request, is_binary: bool) -> Option<&'static Format> {
    let extension = input.extension();
    let probe = Probe::new(
        if is_binary { &input.window[..input.window.len().min(16)] } else { &input.window },
        &extension,
        request,
    );
    FORMATS.iter().filter(|format| format.is_binary == is_binary).find(|format| {
        match &request.read.format {
            Some(name) => format.name.eq_ignore_ascii_case(name),
            None => (format.claims)(&probe),
        }
    })
}

/// Finds the input's format, and opens it as that.
pub fn open(mut input: Input, request: &Request) -> Result<Reader> {
    let binary = choose(&input, request, true);
    if binary.is_none() {
        let declared = request.read.encoding.or_else(|| xml::declared_encoding(&input.window));
        input = input.into_text(declared)?;
    }
    let format = binary.or_else(|| choose(&input, request, false)).ok_or_else(|| {
        Error::new(message!("`--format` is none of {}", names().collect::<Vec<_>>().join(", ")))
    })?;
    let must_hold_something = ["json", "geojson", "xml", "hocr"].contains(&&input.extension()[..]);
    if must_hold_something && input.ended && without_bom(&input.window).trim_ascii().is_empty() {
        return Err(Error::new("is empty; get a whole copy"));
    }
    let not_text = not_text(&input.window);
    // UTF-16 is written back as UTF-8.
    let encoding = input.encoding.filter(|&encoding| encoding.output_encoding() == encoding);
    let mut reader = (format.open)(input, request).map_err(|error| match not_text {
        Some(why) if error.kind == ErrorKind::Unrecognised => Error::unrecognised(why),
        _ => error,
    })?;
    reader.info =
        FileInfo { format: format.name, is_binary: format.is_binary, encoding, ..reader.info };
    refuse_unfit_options(&reader.info, request)?;
    Ok(reader)
}

/// Why a file in which nothing was recognised is not even text.
fn not_text(head: &[u8]) -> Option<Message> {
    if head.starts_with(b"PK\x03\x04") {
        return Some("is a zip archive or a workbook; unpack it, or save the sheet as CSV".into());
    }
    head[..head.len().min(512)].contains(&0).then(|| {
        message!(
            "is neither text nor a known binary format; if it is UTF-16 without a byte order mark, \
         give `--encoding utf-16le`",
        )
    })
}

fn refuse_unfit_options(info: &FileInfo, request: &Request) -> Result<()> {
    let is_layout = info.domain == Domain::Page;
    let why = match request.against {
        Against::Parent if !is_layout => {
            message!("`--against parent` is for hOCR, ALTO, PAGE and Tesseract files")
        }
        Against::StoredBbox if !info.has_frames || info.domain != Domain::Plane => {
            message!("`--against bbox` is for GeoJSON, and GeoParquet with a covering column")
        }
        Against::Own if !info.has_frames => message!(
            "its records have no outer of their own; give one with `--outer BOX` or `--outers FILE`"
        ),
        _ if !request.read.only.is_empty() && !is_layout => {
            message!("`--only` is for hOCR, ALTO, PAGE and Tesseract files")
        }
        _ => return Ok(()),
    };
    Err(Error::new(why).within(format_args!("read as {}", info.format)))
}
