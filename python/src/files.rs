//! `scan` and `filter`. A report goes to Python as a JSON object, with the names of its fields.

use std::io;
use std::path::PathBuf;

use boxnest_io::{
    Counts, Depth, Error, ErrorKind, Filtered, Finding, Footprint, Listing, Message, Options,
    PhotoSummary, ReadAs, Report, Show, split,
};
use pyo3::prelude::*;
use serde::Serialize;

use crate::findings::Findings;
use crate::keywords::{self, Keywords};
use crate::waiting::interruptible;
use crate::{to_json, value_error};

fn raise(error: Error) -> PyErr {
    match error.kind {
        ErrorKind::Io(kind) if kind != io::ErrorKind::UnexpectedEof => {
            io::Error::new(kind, error.to_string()).into()
        }
        _ => value_error(error.for_python()),
    }
}

/// The fields of Python's `Report` and `FilterReport`.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    counts: Counts,
    files: u64,
    ok: bool,
    hints: Vec<String>,
    unreadable: Vec<String>,
    read_as: &'a [ReadAs],
    passed_over: u64,
    _readings: Vec<String>,
    _headline: String,
    #[serde(flatten)]
    photos: Option<PhotoSummary<'a>>,
    #[serde(flatten)]
    filtered: Option<Filtered>,
}

/// A file that cannot be read is an exception, unless there are others that could.
fn summary(paths: &[PathBuf], report: &Report, filtered: Option<Filtered>) -> PyResult<String> {
    let is_one_file = matches!(paths, [only] if !only.is_dir());
    if let Some(failure) =
        report.failures.first().filter(|_| is_one_file || report.counts.total == 0)
    {
        return Err(raise(failure.clone()));
    }
    to_json(&Summary {
        counts: report.counts,
        files: report.files,
        ok: report.passes(),
        hints: report.hints.iter().map(Message::for_python).collect(),
        unreadable: report.failures.iter().map(Error::for_python).collect(),
        read_as: &report.read_as,
        passed_over: report.passed_over.total(),
        _readings: report.readings().collect(),
        _headline: report.headline(),
        photos: report.photos.as_ref().map(|photos| photos.summary()),
        filtered,
    })
}

/// Runs a scan, and returns its records too.
fn listing<T: Send>(
    py: Python,
    options: &Options,
    records: &str,
    scan: impl FnOnce(Listing<Finding>) -> boxnest_io::Result<T> + Send,
) -> PyResult<(T, Findings)> {
    let show = match records {
        "faults" => Show::Faults,
        "all" => Show::All,
        "none" => Show::Nothing,
        _ => return Err(value_error("records must be \"faults\", \"all\" or \"none\"")),
    };
    let render = |finding, list: &mut Vec<_>| list.push(finding);
    let mut all = Vec::new();
    let write = &mut |items: &mut Vec<_>| {
        all.append(items);
        Ok(())
    };
    let run = || scan(Listing { show, depth: Depth::default(), render, write });
    let result = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    Ok((result, Findings { all, blank: Finding::blank(options) }))
}

#[pyfunction]
pub fn scan(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: Keywords,
    records: &str,
) -> PyResult<(String, Findings)> {
    let options = keywords::options(keywords)?;
    let (report, records) =
        listing(py, &options, records, |listing| boxnest_io::scan(&paths, &options, listing))?;
    Ok((summary(&paths, &report, None)?, records))
}

#[pyfunction]
pub fn filter(
    py: Python,
    path: PathBuf,
    how: Keywords,
    keywords: Keywords,
) -> PyResult<(String, Findings)> {
    let options = keywords::options(keywords)?;
    let how = keywords::filter_options(how)?;
    let run = || {
        let footprint = Footprint::of(std::slice::from_ref(&path), &options);
        let (report, filtered, pending) =
            boxnest_io::filter(&path, &options, &how, Depth::default(), footprint)?;
        options.watch.fail_if_cancelled()?;
        pending.commit()?;
        Ok((report, filtered))
    };
    let (report, filtered) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    Ok((
        summary(&[], &report, Some(filtered))?,
        Findings { all: report.invalid, blank: Finding::blank(&options) },
    ))
}

/// Splits a scan into at most `most` tasks.
#[pyfunction]
pub fn split_scan(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: Keywords,
    most: usize,
) -> PyResult<Vec<String>> {
    let options = keywords::options(keywords)?;
    let tasks =
        interruptible(py, &options.watch, true, || split::into_tasks(&paths, &options, most))?;
    tasks.map_err(raise)?.iter().map(to_json).collect()
}

#[pyfunction]
pub fn scan_task(
    py: Python,
    task: &str,
    keywords: Keywords,
    records: &str,
) -> PyResult<(String, Findings)> {
    let options = keywords::options(keywords)?;
    let task = serde_json::from_str(task).map_err(value_error)?;
    let (report, records) =
        listing(py, &options, records, |listing| split::scan(task, &options, listing))?;
    Ok((to_json(&report)?, records))
}

#[pyfunction]
pub fn merge_scans(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: Keywords,
    reports: Vec<String>,
) -> PyResult<String> {
    let options = keywords::options(keywords)?;
    let reports = reports
        .iter()
        .map(|report| serde_json::from_str(report).map_err(value_error))
        .collect::<PyResult<_>>()?;
    summary(&paths, &py.detach(|| split::merge(&options, reports)).map_err(raise)?, None)
}
