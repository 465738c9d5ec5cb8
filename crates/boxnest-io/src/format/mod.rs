//! The formats. Each is one file here, and one line in [`FORMATS`].

mod alto;
#[cfg(feature = "binary")]
mod binary;
#[cfg(feature = "fgb")]
mod fgb;
#[cfg(feature = "gpkg")]
mod gpkg;
#[cfg(feature = "binary")]
mod parcel;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "shp")]
mod shp;
#[cfg(feature = "xlsx")]
mod workbook;

mod choices;
mod coco;
mod csv;
mod cvat;
mod effects;
mod files;
mod foreign;
mod geojson;
mod gpx;
mod hocr;
mod interface;
mod json;
mod kml;
mod label_studio;
mod labelme;
mod offers;
mod page;
mod tesseract;
mod voc;
mod xml;
mod yolo;

pub use coco::plain_coco_id;
pub use effects::options_without_effect;
pub use files::*;
pub use foreign::is_report;
pub use interface::Sidecar;
pub use offers::can_be_sliced;
pub use yolo::{folder_for_images, portable_copy};

use crate::format::interface::{Format, Probe};
use crate::model::{Chunk, Error, ErrorKind, Reader, Records, Result, is_box, message};
use crate::source::{Entry, Input, Purpose, extension, is_named_zip, is_picture, lower_case_name};
use crate::value::{Options, Request};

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
    #[cfg(feature = "xlsx")]
    workbook::FORMAT,
    kml::PACKED,
    kml::FORMAT,
    gpx::FORMAT,
    alto::FORMAT,
    page::FORMAT,
    voc::FORMAT,
    cvat::FORMAT,
    hocr::FORMAT,
    geojson::FORMAT,
    labelme::FORMAT,
    label_studio::FORMAT,
    coco::FORMAT,
    json::FORMAT,
    tesseract::FORMAT,
    yolo::ORIENTED,
    yolo::POSES,
    yolo::POLYGONS,
    yolo::BOXES,
    csv::FORMAT,
];

/// The names that `--format` takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().rev().filter(|format| !format.is_packed_form).map(|format| format.name)
}

pub fn has_extension(extension: &str, name: Option<&str>) -> bool {
    let is_wanted =
        |format: &&Format| name.is_none_or(|name| format.name.eq_ignore_ascii_case(name));
    FORMATS.iter().filter(is_wanted).any(|format| format.extensions.contains(&extension))
}

/// What a file in a folder is for. Only the format called `name` is looked for, if one is given.
pub fn purpose(entry: &Entry, name: Option<&str>) -> Purpose {
    let file = lower_case_name(&entry.path);
    let ending = extension(&entry.path);
    let is_prose = ["readme", "license", "licence", "requirements", "changelog"]
        .iter()
        .any(|start| file.starts_with(start));
    let is_foreign = name.is_none() && foreign::has_extension(&ending);
    let is_known = is_foreign || has_extension(&ending, name) || is_named_zip(&entry.path);
    // A drawing has rectangles, and they are no labels.
    // A notebook has code and its printed output.
    let is_for_people = is_prose || is_picture(&ending) || ["svg", "ipynb"].contains(&&*ending);
    match FORMATS.iter().find_map(|format| (format.purpose)(entry)) {
        Some(beside @ (Purpose::Companion | Purpose::Sidecar)) => beside,
        _ if file.starts_with('.') => Purpose::Other,
        _ if !is_known && (is_for_people || name.is_some()) => Purpose::Other,
        _ if !is_known => Purpose::Unknown,
        Some(Purpose::Labels) | None if is_prose => Purpose::Prose,
        known => known.unwrap_or_default(),
    }
}

pub fn refuse_unknown_formats(options: &Options) -> Result<()> {
    let mut given =
        [&options.read, &options.many.read.options].into_iter().flat_map(|it| &it.format);
    if given.all(|name| names().any(|known| known.eq_ignore_ascii_case(name))) {
        return Ok(());
    }
    Err(Error::new(format!("format is none of {}", names().collect::<Vec<_>>().join(", "))))
}

fn choose(probe: &Probe, is_binary: bool) -> Option<&'static Format> {
    let mut formats = FORMATS.iter().filter(|format| format.is_binary == is_binary);
    formats.find(|format| match &probe.request.read.format {
        Some(name) => {
            format.name.eq_ignore_ascii_case(name)
                && (!format.is_packed_form || (format.claims)(probe))
        }
        None => (format.claims)(probe),
    })
}

/// Finds the format of a file's input, and opens it as that. In a folder, an error of the kind
/// `NotLabels` or `Unrecognised` says that the file has no boxes.
pub fn open(entry: &Entry, input: Input, request: &Request) -> Result<Reader> {
    // A pipe cannot be read again, so its head is kept in case several readings have to be tried.
    let is_file = entry.is_in_folder() || entry.path.is_file();
    let head = (!is_file).then(|| input.window.clone());
    let is_whole = is_file || input.ended;
    let reopen = |request: &Request| {
        let input = match &head {
            Some(head) => Input::of(&entry.path, head.clone()),
            None => Input::open(&entry.path, &Default::default())?,
        };
        open_any(entry, input, request)
    };
    open_any(entry, input, request).or_else(|mut error| {
        if entry.is_in_folder() {
            error = judge_in_folder(error, entry, request)?;
        }
        if error.choices.is_empty() {
            return Err(error);
        }
        Err(choices::list_with_counts(error, request, &reopen, is_whole))
    })
}

/// Whether a file of a folder has boxes, or a fault that may hide some.
pub fn may_have_boxes(entry: &Entry, request: &Request) -> bool {
    let opened =
        Input::open(&entry.path, &Default::default()).and_then(|input| open(entry, input, request));
    opened.err().is_none_or(|error| {
        !matches!(error.kind, ErrorKind::NotLabels | ErrorKind::Companion | ErrorKind::Unrecognised)
    })
}

/// Decides whether a file that could not be opened is a fault, or just holds something else.
fn judge_in_folder(mut error: Error, entry: &Entry, request: &Request) -> Result<Error> {
    if error.kind == ErrorKind::Unrecognised {
        let again = Input::open(&entry.path, &Default::default())?;
        if foreign::seems_to_hold_boxes(again.into_text(request.read.encoding)?)? {
            error.kind = ErrorKind::Input;
            error.message.append(message!(". It seems to hold boxes, which were not checked"));
        } else if matches!(entry.purpose, Purpose::Prose | Purpose::Unknown) {
            error.kind = ErrorKind::NotLabels;
        }
    }
    if !matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Io(_)) {
        error.message.append(message!(". To leave the file out, give `--exclude GLOB`"));
    }
    if !error.choices.is_empty() {
        error.message.append(message!(". To read it, give one of these"));
    }
    Ok(error)
}

/// Whether the start of a stream shows a format that goes line by line, and a sound record. For any
/// other stream, a pause says nothing, and more must be seen before it is judged.
pub fn starts_lines(entry: &Entry, head: &[u8], request: &Request) -> bool {
    let lines = &head[..crate::decode::lines::last_boundary(head).unwrap_or(0)];
    let Ok((_, mut reader)) = open_text(entry, Input::of(&entry.path, lines.into()), request)
    else {
        return false;
    };
    let mut chunk = Chunk::default();
    let mut records = Records::default();
    records.fields.wanted.clone_from(&request.fields);
    while reader.info.is_lines && reader.cutter.cut(&mut chunk).is_ok_and(|is_filled| is_filled) {
        if reader.decoder.decode(&chunk, &mut records).is_ok()
            && records.inners.iter().any(|&inner| is_box(inner))
        {
            return true;
        }
        chunk.clear();
    }
    false
}

fn open_any(entry: &Entry, input: Input, request: &Request) -> Result<Reader> {
    let ending = input.extension();
    let is_named_binary =
        |format: &Format| format.is_binary && format.extensions.contains(&&*ending);
    if input.ended && input.window.is_empty() && FORMATS.iter().any(is_named_binary) {
        return Err(Error::new("is empty; get a whole copy"));
    }
    let magic = &input.window[..input.window.len().min(16)];
    let (format, mut reader) = match choose(&Probe::new(magic, &ending, request), true) {
        Some(format) => (format, (format.open)(input, request)?),
        None => open_text(entry, input, request)?,
    };
    // A format may find that the file is of one of its fellows.
    if reader.info.format.is_empty() {
        reader.info.format = format.name;
    }
    offers::refuse_unfit_options(&reader.info, request)?;
    Ok(reader)
}

fn open_text(entry: &Entry, input: Input, request: &Request) -> Result<(&'static Format, Reader)> {
    let declared = request.read.encoding.or_else(|| xml::declared_encoding(&input.window));
    let extension = input.extension();
    let input = input.into_text(declared)?;
    let probe = Probe::new(&input.window, &extension, request);
    if entry.purpose == Purpose::Unknown && probe.root.is_none() && !json::starts_as_json(&probe) {
        return Err(Error::of_kind(ErrorKind::NotLabels, "is neither JSON nor markup"));
    }
    foreign::refuse(&probe)?;
    refuse_stump(&probe)?;
    csv::refuse_bare_numbers(&probe)?;
    let format = choose(&probe, false).ok_or_else(|| {
        Error::new(message!("`--format` is none of {}", names().collect::<Vec<_>>().join(", ")))
    })?;
    if entry.is_in_folder() && (format.is_aside)(&probe, entry.purpose) {
        return Err(Error::of_kind(ErrorKind::NotLabels, "has no boxes to check"));
    }
    let must_hold_something =
        ["json", "geojson", "xml", "hocr", "kml", "gpx"].contains(&probe.extension);
    if must_hold_something && input.ended && probe.start().is_empty() {
        return Err(Error::new("is empty; get a whole copy"));
    }
    let has_zeros = probe.head.iter().take(512).any(|&byte| byte == 0);
    let encoding = input.encoding_to_write();
    let mut reader = (format.open)(input, request).map_err(|error| match error.kind {
        ErrorKind::Unrecognised if has_zeros => Error::unrecognised(message!(
            "is neither text nor a known binary format; if it is UTF-16 without a byte order mark, \
             give `--encoding utf-16le`",
        )),
        _ => error,
    })?;
    reader.info.encoding = encoding;
    Ok((format, reader))
}

/// Refuses the start of a file that is cut off before it shows its format. In a folder it would else
/// be passed over, as a file with no boxes.
fn refuse_stump(probe: &Probe) -> Result<()> {
    let start = probe.start();
    let has_no_root = start.starts_with(b"<") && probe.root.is_none();
    let is_stump = match probe.extension {
        _ if probe.request.read.format.is_some() => false,
        "kml" | "gpx" | "xml" | "hocr" | "alto" | "page" => has_no_root,
        "kmz" => probe.root.is_none(),
        "xlsx" | "xlsm" | "ods" | "xls" => matches!(start, [b'P'] | [0xd0, ..] | [0, ..]),
        _ => false,
    };
    if is_stump {
        return Err(Error::new("is damaged, or cut short before its content; get a whole copy"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_pre_commit_hook_runs_for_every_format() {
        let hook = std::fs::read_to_string(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../.pre-commit-hooks.yaml"
        ))
        .unwrap();
        let listed: Vec<_> = hook.split(['(', '|', ')']).collect();
        for extension in super::FORMATS.iter().flat_map(|format| format.extensions) {
            assert!(listed.contains(extension), "{extension}");
        }
    }
}
