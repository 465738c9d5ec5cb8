//! `scan` and `filter`. Options come, and reports go, as JSON.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use boxnest_io::{
    Against, Bounds, Error, ErrorKind, FilterOptions, Filtered, Finding, Listing, Options,
    OutersFile, Report, Show, parse_delimiter, parse_encoding, shares,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::waiting::interruptible;
use crate::{to_json, value_error};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keywords {
    outer: Option<Bounds>,
    outers: Option<PathBuf>,
    against: Option<String>,
    outer_columns: Option<Vec<String>>,
    outer_id: Option<String>,
    outer_layer: Option<String>,
    outer_envelopes: bool,
    images: Option<PathBuf>,
    tolerance: Option<String>,
    format: Option<String>,
    columns: Option<Vec<String>>,
    box_format: Option<String>,
    geometry: Option<String>,
    id: Option<String>,
    delimiter: Option<String>,
    decimal_comma: bool,
    encoding: Option<String>,
    layer: Option<String>,
    only: Vec<String>,
    threads: Option<NonZeroUsize>,
}

fn options(keywords: &str) -> PyResult<Options> {
    fn parse<T>(text: Option<String>, parse: fn(&str) -> Result<T, String>) -> PyResult<Option<T>> {
        text.as_deref().map(parse).transpose().map_err(value_error)
    }
    let given: Keywords = serde_json::from_str(keywords)
        .map_err(|error| PyTypeError::new_err(format!("an option has an {error}")))?;
    let against = match (given.outer, given.outers, parse(given.against, str::parse)?) {
        (Some(outer), None, None) => Against::Box(outer),
        (None, Some(path), None) => Against::Any(OutersFile {
            path,
            id: given.outer_id,
            layer: given.outer_layer,
            envelopes: given.outer_envelopes,
        }),
        (None, None, against) => against.unwrap_or_default(),
        _ => return Err(value_error("give only one of outer, outers and against")),
    };
    Ok(Options {
        against,
        tolerance: parse(given.tolerance, str::parse)?.unwrap_or_default(),
        format: given.format,
        encoding: parse(given.encoding, parse_encoding)?,
        columns: given.columns,
        outer_columns: given.outer_columns,
        box_format: parse(given.box_format, str::parse)?,
        geometry: given.geometry,
        delimiter: parse(given.delimiter, parse_delimiter)?,
        decimal_comma: given.decimal_comma,
        id: given.id,
        images: given.images,
        layer: given.layer,
        only: given.only,
        threads: given.threads,
        ..Options::default()
    })
}

/// Advice that names the command's flags, with the keywords that stand for them.
fn with_keywords(text: &str) -> String {
    let word = |word: &str| match word
        .strip_prefix("--")
        .filter(|flag| flag.starts_with(char::is_lowercase))
    {
        Some(flag) => {
            let name = flag.trim_end_matches(|c: char| !c.is_alphabetic());
            format!("{}={}", name.replace('-', "_"), &flag[name.len()..])
        }
        None => word.to_owned(),
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ").replace("= ", "=")
}

fn raise(error: Error) -> PyErr {
    match error.kind {
        ErrorKind::Io(kind) if kind != io::ErrorKind::UnexpectedEof => {
            io::Error::new(kind, error.to_string()).into()
        }
        _ => value_error(with_keywords(&error.to_string())),
    }
}

/// A file that cannot be read is an exception, unless there are others that could.
fn summary(paths: &[PathBuf], report: &Report, filtered: Option<Filtered>) -> PyResult<String> {
    let is_one_file = matches!(paths, [only] if !only.is_dir());
    if let Some(failure) =
        report.failures.first().filter(|_| is_one_file || report.counts.total == 0)
    {
        return Err(raise(failure.clone()));
    }
    let unreadable: Vec<_> =
        report.failures.iter().map(|failure| with_keywords(&failure.to_string())).collect();
    let hints: Vec<_> = report.hints.iter().map(|hint| with_keywords(hint)).collect();
    let (counts, files, ok, headline) =
        (report.counts, report.files, report.passes(), report.headline());
    to_json(
        &json!([counts, {"files": files, "ok": ok, "hints": hints, "unreadable": unreadable, "_headline": headline}, filtered]),
    )
}

/// Runs a scan, and returns its records too, as a JSON list.
fn listing<T: Send>(
    py: Python,
    options: &Options,
    records: &str,
    scan: impl FnOnce(Listing<u8>) -> boxnest_io::Result<T> + Send,
) -> PyResult<(T, Vec<u8>)> {
    let show = match records {
        "faults" => Show::Faults,
        "all" => Show::All,
        "none" => Show::Nothing,
        _ => return Err(value_error("records must be \"faults\", \"all\" or \"none\"")),
    };
    let render = |finding: Finding, list: &mut Vec<u8>| {
        // Writing a record to memory cannot fail.
        let _ = serde_json::to_writer(&mut *list, &finding);
        list.push(b',');
    };
    let mut list = vec![b'['];
    let write = &mut |items: &mut Vec<u8>| {
        list.append(items);
        Ok(())
    };
    let run = || scan(Listing { show, worst: 0, spread: false, render, write });
    let result = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    list.pop_if(|last| *last == b',');
    list.push(b']');
    Ok((result, list))
}

#[pyfunction]
pub fn scan(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: &str,
    records: &str,
) -> PyResult<(String, Vec<u8>)> {
    let options = options(keywords)?;
    let (report, records) =
        listing(py, &options, records, |listing| boxnest_io::scan(&paths, &options, listing))?;
    Ok((summary(&paths, &report, None)?, records))
}

#[pyfunction]
pub fn filter(
    py: Python,
    path: PathBuf,
    output: PathBuf,
    rejects: Option<PathBuf>,
    clip: bool,
    keywords: &str,
) -> PyResult<(String, String)> {
    let (options, how) =
        (options(keywords)?, FilterOptions { output: Some(output), rejects, clip, worst: 0 });
    let run = || boxnest_io::filter(&path, &options, &how);
    let (report, filtered) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    Ok((summary(&[], &report, Some(filtered))?, to_json(&report.invalid)?))
}

/// At most `most` shares of a scan's files.
#[pyfunction]
pub fn share_out(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: &str,
    most: usize,
) -> PyResult<Vec<String>> {
    let options = options(keywords)?;
    let shares =
        interruptible(py, &options.watch, true, || shares::share_out(&paths, &options, most))?;
    shares.map_err(raise)?.iter().map(to_json).collect()
}

#[pyfunction]
pub fn scan_share(
    py: Python,
    share: &str,
    keywords: &str,
    records: &str,
) -> PyResult<(String, Vec<u8>)> {
    let (options, share) = (options(keywords)?, serde_json::from_str(share).map_err(value_error)?);
    let (report, records) =
        listing(py, &options, records, |listing| shares::scan(share, &options, listing))?;
    Ok((to_json(&report)?, records))
}

#[pyfunction]
pub fn merge_scans(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: &str,
    reports: Vec<String>,
) -> PyResult<String> {
    let options = options(keywords)?;
    let reports = reports
        .iter()
        .map(|report| serde_json::from_str(report).map_err(value_error))
        .collect::<PyResult<_>>()?;
    summary(&paths, &py.detach(|| shares::merge(&paths, &options, reports)).map_err(raise)?, None)
}
