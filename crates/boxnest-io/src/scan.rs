//! Checks every record, and carries on past bad ones.

use std::path::PathBuf;

use crate::batch::Batch;
use crate::checker::Checker;
use crate::driver::{self, Event, Render};
use crate::error::Result;
use crate::finding::{Finding, Outcome};
use crate::folder::{self, Contents};
use crate::options::{Needs, Options};
use crate::outers;
use crate::report::Report;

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
    /// How many of the worst records the report keeps.
    pub worst: usize,
    /// Whether the report gives the spread of overshoots.
    pub spread: bool,
    /// Adds a record to a list. It runs on every thread.
    pub render: fn(Finding, &mut Vec<T>),
    /// Takes the lists, in input order.
    pub write: &'a mut (dyn FnMut(&mut Vec<T>) -> Result<()> + Send),
}

/// A file that cannot be read is one of the report's failures, and the others are still checked.
pub fn scan<T: Send>(paths: &[PathBuf], options: &Options, listing: Listing<T>) -> Result<Report> {
    let (mut report, checker) = scan_contents(folder::list(paths, options)?, options, listing)?;
    let faults = report.finish(paths, options, &checker);
    report.failures.extend(faults);
    Ok(report)
}

/// The report has yet to be finished.
pub(crate) fn scan_contents<T: Send>(
    contents: Contents,
    options: &Options,
    listing: Listing<T>,
) -> Result<(Report, Checker)> {
    let needs =
        Needs { worst: listing.worst, spread: listing.spread, explain: true, ..Needs::default() };
    let options = Options { needs, ..options.clone() };
    let (list, checker) =
        (List { show: listing.show, render: listing.render }, outers::checker(&options)?);
    let report = driver::read(contents, &options, &checker, &list, |event| match event {
        Event::Piece(piece) if !piece.is_empty() => (listing.write)(piece),
        _ => Ok(()),
    })?;
    Ok((report, checker))
}

struct List<T> {
    show: Show,
    render: fn(Finding, &mut Vec<T>),
}

impl<T: Send> Render for List<T> {
    type Piece = Vec<T>;

    fn render(&self, batch: &Batch, piece: &mut Vec<T>) -> Result<()> {
        piece.clear();
        if self.show != Show::Nothing {
            let is_shown = |&index: &usize| match batch.outcome(index) {
                Some(Outcome::Outside | Outcome::Invalid) => true,
                other => other.is_some() && self.show == Show::All,
            };
            let shown = (0..batch.records.len()).filter(is_shown);
            shown.for_each(|index| (self.render)(batch.finding(index), piece));
        }
        Ok(())
    }
}
