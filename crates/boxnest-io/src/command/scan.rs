//! Checks every record, and carries on past bad ones.

use std::path::PathBuf;

use super::fields::find_fields;
use super::job::prepare;
use crate::check::{Batch, Search};
use crate::model::{Outcome, Result};
use crate::report::{Detail, Finding, Report};
use crate::run::{Event, Job, Spill};
use crate::source::Contents;
use crate::value::{Needs, Options};

/// Which records to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Nothing,
    /// Those that are outside or invalid.
    Faults,
    All,
}

/// What a scan gives beside its counts.
pub struct Listing<'a, T> {
    pub show: Show,
    pub detail: Detail,
    /// Adds a record to a list. It runs on every thread.
    pub render: fn(Finding, &mut Vec<T>),
    /// Takes the lists, in input order.
    pub write: &'a mut (dyn FnMut(&mut Vec<T>) -> Result<()> + Send),
}

/// A file that cannot be read is one of the report's failures, and the others are still checked.
pub fn scan<T: Send>(paths: &[PathBuf], options: &Options, listing: Listing<T>) -> Result<Report> {
    let job = prepare_scan(options, listing.detail)?;
    find_fields(&job, paths)?;
    let mut report = scan_contents(&job, job.list(paths)?, listing)?;
    let faults = job.finish(&mut report);
    report.failures.extend(faults);
    Ok(report)
}

pub fn prepare_scan(options: &Options, detail: Detail) -> Result<Job> {
    prepare(options, Needs::default(), Search::FirstOrNearest, detail)
}

/// The report has yet to be finished.
pub fn scan_contents<T: Send>(
    job: &Job,
    contents: Contents,
    listing: Listing<T>,
) -> Result<Report> {
    let Listing { show, render, write, .. } = listing;
    let list = |batch: &Batch, piece: &mut Vec<T>, _: &mut Spill<_>| {
        piece.clear();
        if show != Show::Nothing {
            let is_shown = |&index: &usize| match batch.outcome(index) {
                Some(Outcome::Outside | Outcome::Invalid) => true,
                other => other.is_some() && show == Show::All,
            };
            let shown = (0..batch.records.len()).filter(is_shown);
            shown.for_each(|index| render(Finding::of(batch, index), piece));
        }
        Ok(())
    };
    job.read(contents, &list, &mut |event| match event {
        Event::Piece(piece) if !piece.is_empty() => write(piece),
        _ => Ok(()),
    })
}
