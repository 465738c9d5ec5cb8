//! Checks every record, and carries on past bad ones.

use std::path::PathBuf;

use super::fields::find_fields;
use super::job::prepare;
use crate::check::{Batch, Search};
use crate::model::{Outcome, Result};
use crate::report::{Depth, Finding, Report};
use crate::run::{Job, Receiver, Spill};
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

impl Show {
    /// `None` is a record that is not counted.
    fn includes(self, outcome: Option<Outcome>) -> bool {
        match self {
            Self::Nothing => false,
            Self::Faults => matches!(outcome, Some(Outcome::Outside | Outcome::Invalid)),
            Self::All => outcome.is_some(),
        }
    }
}

/// What a scan gives beside its counts.
pub struct Listing<'a, T> {
    pub show: Show,
    pub depth: Depth,
    /// Adds a record to a list. It runs on every thread.
    pub render: fn(Finding, &mut Vec<T>),
    /// Takes the lists, in input order.
    pub write: &'a mut (dyn FnMut(&mut Vec<T>) -> Result<()> + Send),
}

/// A file that cannot be read is one of the report's failures, and the others are still checked.
pub fn scan<T: Send>(paths: &[PathBuf], options: &Options, listing: Listing<T>) -> Result<Report> {
    let job = prepare_scan(options, listing.depth)?;
    find_fields(&job, paths)?;
    let mut report = scan_contents(&job, job.list(paths)?, listing)?;
    let faults = job.finish(&mut report);
    report.failures.extend(faults);
    Ok(report)
}

pub fn prepare_scan(options: &Options, depth: Depth) -> Result<Job> {
    let job = prepare(options, Needs::default(), Search::FirstOrNearest, depth)?;
    // A scan writes nothing that a doubt would make harmful, and its counts may still help.
    Ok(Job { stops_at_doubt: false, ..job })
}

/// The report has yet to be finished.
pub fn scan_contents<T: Send>(
    job: &Job,
    contents: Contents,
    mut listing: Listing<T>,
) -> Result<Report> {
    let Listing { show, render, .. } = listing;
    let list = |batch: &Batch, piece: &mut Vec<T>, _: &mut Spill<_>| {
        piece.clear();
        if show != Show::Nothing {
            for index in (0..batch.records.len()).filter(|&i| show.includes(batch.outcome(i))) {
                render(Finding::of(batch, index), piece);
            }
        }
        Ok(())
    };
    job.read(contents, &list, &mut listing)
}

impl<T> Receiver<Vec<T>> for Listing<'_, T> {
    fn take(&mut self, piece: &mut Vec<T>) -> Result<()> {
        if piece.is_empty() { Ok(()) } else { (self.write)(piece) }
    }
}
