//! One scan in shares that other processes can take, and whose reports merge into the whole one's.

use std::path::PathBuf;

use crate::error::Result;
use crate::folder::{self, Contents};
use crate::options::Options;
use crate::outers;
use crate::report::Report;
use crate::scan::{Listing, scan_contents};

/// Some of the files, in their order.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Share(Contents);

/// At least one share, and at most `most`.
pub fn share_out(paths: &[PathBuf], options: &Options, most: usize) -> Result<Vec<Share>> {
    let mut first = folder::list(paths, options)?;
    let len = first.files.len().div_ceil(most.max(1)).max(1);
    let others = first.files.split_off(len.min(first.files.len()));
    let others =
        others.chunks(len).map(|files| Contents { files: files.into(), ..Contents::default() });
    Ok([first].into_iter().chain(others).map(Share).collect())
}

/// The report has no hints yet.
pub fn scan<T: Send>(share: Share, options: &Options, listing: Listing<T>) -> Result<Report> {
    scan_contents(share.0, options, listing).map(|(report, _)| report)
}

pub fn merge(paths: &[PathBuf], options: &Options, reports: Vec<Report>) -> Result<Report> {
    let mut whole = Report::default();
    reports.into_iter().for_each(|report| whole.merge(report));
    let faults = whole.finish(paths, options, &outers::checker(options)?);
    whole.failures.extend(faults);
    Ok(whole)
}
