//! `scan` and `filter`. Options come, and reports go, as JSON.

use std::io;
use std::path::PathBuf;

use boxnest_io::{
    Detail, Error, ErrorKind, FilterOptions, Filtered, Finding, Listing, Message, Options, Report,
    Show, shares,
};
use pyo3::prelude::*;
use serde_json::json;

use crate::findings::Findings;
use crate::keywords::parse;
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

/// A file that cannot be read is an exception, unless there are others that could.
fn summary(paths: &[PathBuf], report: &Report, filtered: Option<Filtered>) -> PyResult<String> {
    let is_one_file = matches!(paths, [only] if !only.is_dir());
    if let Some(failure) =
        report.failures.first().filter(|_| is_one_file || report.counts.total == 0)
    {
        return Err(raise(failure.clone()));
    }
    let unreadable: Vec<_> = report.failures.iter().map(Error::for_python).collect();
    let hints: Vec<_> = report.hints.iter().map(Message::for_python).collect();
    let readings: Vec<_> = report.readings().collect();
    let counts = report.counts;
    let files = report.files;
    let ok = report.passes();
    let headline = report.headline();
    to_json(
        &json!([counts, {"files": files, "ok": ok, "hints": hints, "unreadable": unreadable, "read_as": report.read_as, "passed_over": report.passed_over, "_readings": readings, "_headline": headline}, report.photos.as_ref().map(|photos| photos.summary()), filtered]),
    )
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
    let run = || scan(Listing { show, detail: Detail::default(), render, write });
    let result = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    Ok((result, Findings { all, carried: options.read.carry.clone() }))
}

#[pyfunction]
pub fn scan(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: &str,
    records: &str,
) -> PyResult<(String, Findings)> {
    let options: Options = parse(keywords)?;
    let (report, records) =
        listing(py, &options, records, |listing| boxnest_io::scan(&paths, &options, listing))?;
    Ok((summary(&paths, &report, None)?, records))
}

#[pyfunction]
pub fn filter(
    py: Python,
    path: PathBuf,
    how: &str,
    keywords: &str,
) -> PyResult<(String, Findings)> {
    let (options, how): (Options, FilterOptions) = (parse(keywords)?, parse(how)?);
    let run = || {
        let (report, filtered, pending) =
            boxnest_io::filter(&path, &options, &how, Detail::default())?;
        options
            .watch
            .fail_if_cancelled()
            .and_then(|()| pending.commit())
            .map(|()| (report, filtered))
    };
    let (report, filtered) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    Ok((
        summary(&[], &report, Some(filtered))?,
        Findings { all: report.invalid, carried: options.read.carry },
    ))
}

/// At most `most` shares of a scan's files.
#[pyfunction]
pub fn share_out(
    py: Python,
    paths: Vec<PathBuf>,
    keywords: &str,
    most: usize,
) -> PyResult<Vec<String>> {
    let options: Options = parse(keywords)?;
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
) -> PyResult<(String, Findings)> {
    let options: Options = parse(keywords)?;
    let share = serde_json::from_str(share).map_err(value_error)?;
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
    let options: Options = parse(keywords)?;
    let reports = reports
        .iter()
        .map(|report| serde_json::from_str(report).map_err(value_error))
        .collect::<PyResult<_>>()?;
    summary(&paths, &py.detach(|| shares::merge(&options, reports)).map_err(raise)?, None)
}
