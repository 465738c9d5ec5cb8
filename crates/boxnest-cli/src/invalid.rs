//! How the commands that write files say what was invalid or in doubt.

use std::path::PathBuf;

use boxnest_io::{Report, Result, Watch, count_of};

use crate::{Status, terminal};

/// Fails a command that writes lines, if it has a doubt.
pub fn refuse_in_doubt(report: &Report) -> Result<()> {
    let mut doubts = report.remarks.doubts.iter();
    let Some(last) = doubts.next_back() else { return Ok(()) };
    doubts.for_each(terminal::remark);
    Err(last.clone().into())
}

/// A pipe may never end, so its invalid records are named as they are met.
pub fn name_invalid_records_of_pipes(paths: &[PathBuf], watch: &Watch) {
    if paths.iter().any(|path| !path.is_file() && !path.is_dir()) {
        let _ = watch.tell_invalid.set(terminal::error);
    }
}

/// Names those that have not been named yet.
pub fn name_invalid_records(report: &Report, watch: &Watch) -> Status {
    if watch.tell_invalid.get().is_some() && report.counts.invalid > 0 {
        return Status::SomeInvalid;
    }
    let named = &report.causes[..report.causes.len().min(10)];
    named.iter().for_each(|(first, count)| terminal::error(terminal::describe(first, *count)));
    match report.counts.invalid - named.iter().map(|(_, count)| count).sum::<u64>() {
        0 if named.is_empty() => return Status::Fine,
        0 => {}
        more => terminal::error(format!(
            "and {} more; list them with boxnest scan --json",
            count_of(more, "")
        )),
    }
    Status::SomeInvalid
}
