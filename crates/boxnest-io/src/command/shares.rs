//! One scan in shares that other processes can take, and whose reports merge into the whole one's.

use std::path::PathBuf;

use super::scan::{Listing, prepare_scan, scan_contents};
use crate::model::Result;
use crate::report::{Detail, Report};
use crate::source::Contents;
use crate::value::Options;

/// Some of the files, in their order.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Share(Contents);

/// At least one share, and at most `most`.
pub fn share_out(paths: &[PathBuf], options: &Options, most: usize) -> Result<Vec<Share>> {
    let mut first = prepare_scan(options, Detail::default())?.list(paths)?;
    let len = first.files.len().div_ceil(most.max(1)).max(1);
    let others = first.files.split_off(len.min(first.files.len()));
    let others =
        others.chunks(len).map(|files| Contents { files: files.into(), ..Contents::default() });
    Ok([first].into_iter().chain(others).map(Share).collect())
}

/// The report has no hints yet.
pub fn scan<T: Send>(share: Share, options: &Options, listing: Listing<T>) -> Result<Report> {
    scan_contents(&prepare_scan(options, listing.detail)?, share.0, listing)
}

pub fn merge(options: &Options, reports: Vec<Report>) -> Result<Report> {
    let mut whole = Report::default();
    reports.into_iter().for_each(|report| whole.merge(report));
    let faults = prepare_scan(options, Detail::default())?.finish(&mut whole);
    whole.failures.extend(faults);
    Ok(whole)
}
