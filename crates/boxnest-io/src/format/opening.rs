//! Finds out the format of a file, and opens it as that.

use super::interface::{Format, Probe};
use super::{FORMATS, choices, csv, foreign, json, list_of, offers, resemblance, xml};
use crate::model::{Chunk, Error, ErrorKind, Reader, Records, Result, is_box, message};
use crate::source::{Entry, Input, Purpose};
use crate::value::Request;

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
        if resemblance::seems_to_hold_boxes(again.into_text(request.read.encoding)?)? {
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
    let extension = input.extension();
    let input = xml::into_text(input, request.read.encoding)?;
    let probe = Probe::new(&input.window, &extension, request);
    if entry.purpose == Purpose::Unknown && probe.root.is_none() && !json::starts_as_json(&probe) {
        return Err(Error::of_kind(ErrorKind::NotLabels, "is neither JSON nor markup"));
    }
    foreign::refuse(&probe)?;
    refuse_stump(&probe)?;
    csv::refuse_bare_numbers(&probe)?;
    let format = choose(&probe, false)
        .ok_or_else(|| Error::new(message!("`--format` is none of {}", list_of(|_| true))))?;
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
    let had_bom = input.had_bom;
    let mut reader = (format.open)(input, request).map_err(|error| match error.kind {
        ErrorKind::Unrecognised if has_zeros => Error::unrecognised(message!(
            "is neither text nor a known binary format; if it is UTF-16 without a byte order mark, \
             give `--encoding utf-16le`",
        )),
        _ => error,
    })?;
    reader.info.encoding = encoding;
    reader.info.has_bom = had_bom;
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
