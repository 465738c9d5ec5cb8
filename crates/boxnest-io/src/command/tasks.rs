//! Splits one scan into tasks that other processes can take, and merges their reports.

use std::path::PathBuf;

use super::scan::{Listing, prepare_scan, scan_contents};
use crate::model::Result;
use crate::report::{Depth, Report};
use crate::source::Contents;
use crate::value::Options;

/// Some of a scan's files, in their order.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Task(Contents);

/// Returns at least one task, and at most `most`.
pub fn into_tasks(paths: &[PathBuf], options: &Options, most: usize) -> Result<Vec<Task>> {
    let mut first = prepare_scan(options, Depth::default())?.list(paths)?;
    let files_each = first.files.len().div_ceil(most.max(1)).max(1);
    let later_files = first.files.split_off(files_each.min(first.files.len()));
    // The first task also carries what the listing itself found, such as its errors.
    let mut tasks = vec![Task(first)];
    for files in later_files.chunks(files_each) {
        tasks.push(Task(Contents { files: files.into(), ..Contents::default() }));
    }
    Ok(tasks)
}

/// The report has no hints yet.
pub fn scan<T: Send>(task: Task, options: &Options, listing: Listing<T>) -> Result<Report> {
    scan_contents(&prepare_scan(options, listing.depth)?, task.0, listing)
}

pub fn merge(options: &Options, reports: Vec<Report>) -> Result<Report> {
    let mut whole = Report::default();
    reports.into_iter().for_each(|report| whole.merge(report));
    let faults = prepare_scan(options, Depth::default())?.finish(&mut whole);
    whole.failures.extend(faults);
    Ok(whole)
}
