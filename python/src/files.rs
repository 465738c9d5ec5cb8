//! `scan` and `filter`. A report goes to Python as a JSON object, with the names of its fields.

use std::io;
use std::path::PathBuf;

use boxnest_io::{
    Counts, Depth, Ending, Error, ErrorKind, Finding, Footprint, Level, Listing, NO_BOX, Options,
    Pending, PhotoSummary, ReadAs, Remark, Report, Show, Spelling, SplitFile, tasks,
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
        _ if error.level == Level::Doubt => raise_doubt(&error),
        _ => value_error(in_keywords(&error)),
    }
}

fn in_keywords(remark: &Remark) -> String {
    remark.spell(Spelling::Keywords)
}

fn raise_doubt(doubt: &Remark) -> PyErr {
    Python::attach(|py| {
        let made = py.import("boxnest._errors").and_then(|errors| {
            errors.getattr("Doubt")?.call1((&*doubt.code, doubt.message.spell(Spelling::Keywords)))
        });
        made.map_or_else(|error| error, PyErr::from_value)
    })
}

/// Words the options in a record's errors as keywords.
fn for_python(mut finding: Finding) -> Finding {
    finding.errors.iter_mut().for_each(|problem| problem.respell(Spelling::Keywords));
    finding
}

/// The fields of Python's `Report` and `FilterReport`.
#[derive(Serialize)]
struct Summary<'a, T> {
    #[serde(flatten)]
    counts: Counts,
    files: u64,
    ok: bool,
    hints: Vec<String>,
    doubts: Vec<serde_json::Value>,
    allowed: Vec<&'a str>,
    warnings: Vec<String>,
    unreadable: Vec<String>,
    read_as: &'a [ReadAs],
    passed_over: u64,
    _readings: Vec<String>,
    _headline: String,
    #[serde(flatten)]
    photos: Option<PhotoSummary<'a>>,
    #[serde(flatten)]
    more: T,
}

/// A file that cannot be read is an exception, unless there are others that could.
fn summary(paths: &[PathBuf], report: &Report, ok: bool, more: impl Serialize) -> PyResult<String> {
    let is_one_file = matches!(paths, [only] if !only.is_dir());
    if let Some(failure) =
        report.failures.first().filter(|_| is_one_file || report.counts.total == 0)
    {
        return Err(raise(failure.clone()));
    }
    to_json(&Summary {
        counts: report.counts,
        files: report.files,
        ok,
        hints: report.remarks.hints.iter().map(in_keywords).collect(),
        doubts: report.remarks.doubts.iter().map(|it| it.as_json(Spelling::Keywords)).collect(),
        allowed: report.remarks.allowed.iter().map(|doubt| &*doubt.code).collect(),
        warnings: report.remarks.warnings.iter().map(in_keywords).collect(),
        unreadable: report.failures.iter().map(|error| in_keywords(error)).collect(),
        read_as: &report.read_as,
        passed_over: report.passed_over.total(),
        _readings: report.readings().collect(),
        _headline: report.headline(),
        photos: report.photos.as_ref().map(|photos| photos.summary()),
        more,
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
    let render = |finding, list: &mut Vec<_>| list.push(for_python(finding));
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
    Ok((summary(&paths, &report, report.passes(), ())?, records))
}

#[pyfunction]
pub fn filter(
    py: Python,
    path: PathBuf,
    how: Keywords,
    keywords: Keywords,
) -> PyResult<(String, Findings)> {
    let options = keywords::options(keywords)?;
    let how = keywords::parse(how)?;
    let run = || {
        let footprint = Footprint::of(std::slice::from_ref(&path), &options);
        let (report, filtered, pending) =
            boxnest_io::filter(&path, &options, &how, Depth::default(), footprint)?;
        commit(pending, &report, &options)?;
        Ok((report, filtered))
    };
    let (report, filtered) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    let is_ok = filtered.ending(&report) == Ending::Done;
    Ok((summary(&[], &report, is_ok, filtered)?, invalid_of(report, &options)))
}

/// A file that `split` wrote: its path, its outer, the count of its records, and their envelope.
type Output = (PathBuf, String, u64, [f64; 4]);

#[pyfunction]
pub fn split(
    py: Python,
    path: PathBuf,
    how: Keywords,
    keywords: Keywords,
) -> PyResult<(String, Findings, Vec<Output>)> {
    let options = keywords::options(keywords)?;
    let how = keywords::parse(how)?;
    let run = || {
        let footprint = Footprint::of(std::slice::from_ref(&path), &options);
        let (report, files, pending) = boxnest_io::split(&path, &options, &how, footprint)?;
        commit(pending, &report, &options)?;
        Ok((report, files))
    };
    let (report, files) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    let row = |it: SplitFile| (it.file, it.outer, it.records, it.extent.unwrap_or(NO_BOX));
    let is_ok = report.counts.invalid == 0;
    let json = summary(&[], &report, is_ok, ())?;
    Ok((json, invalid_of(report, &options), files.into_iter().map(row).collect()))
}

#[pyfunction]
pub fn slice(
    py: Python,
    path: PathBuf,
    how: Keywords,
    keywords: Keywords,
) -> PyResult<(String, Findings)> {
    let options = keywords::options(keywords)?;
    let how = keywords::parse(how)?;
    let run = || {
        let footprint = Footprint::of(std::slice::from_ref(&path), &options);
        let (report, slices, pending) = boxnest_io::slice(&path, &options, &how, false, footprint)?;
        commit(pending, &report, &options)?;
        Ok((report, slices))
    };
    let (report, slices) = interruptible(py, &options.watch, true, run)?.map_err(raise)?;
    let is_ok = report.counts.invalid == 0 && slices.left_out.is_empty();
    Ok((summary(&[], &report, is_ok, slices)?, invalid_of(report, &options)))
}

/// Lets the outputs appear, unless the run was interrupted or a doubt stands in the way.
fn commit(pending: Pending, report: &Report, options: &Options) -> boxnest_io::Result<()> {
    options.watch.fail_if_cancelled()?;
    match report.remarks.obstacle(true) {
        Some(doubt) => Err(doubt.clone().into()),
        None => pending.commit(),
    }
}

fn invalid_of(report: Report, options: &Options) -> Findings {
    Findings {
        all: report.invalid.into_iter().map(for_python).collect(),
        blank: Finding::blank(options),
    }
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
        interruptible(py, &options.watch, true, || tasks::into_tasks(&paths, &options, most))?;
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
        listing(py, &options, records, |listing| tasks::scan(task, &options, listing))?;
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
    let report = py.detach(|| tasks::merge(&options, reports)).map_err(raise)?;
    summary(&paths, &report, report.passes(), ())
}
