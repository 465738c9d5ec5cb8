//! The report of a run as one HTML file, with no script and nothing loaded from elsewhere.
//! `maud` escapes every value that a template is given.

mod cards;
mod charts;
mod overview;
mod page;
mod photos;
mod picture;
mod settings;
mod text;
mod windows;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use boxnest_io::{Depth, Error, Footprint, Options, Output, Pending, Report, Result, is_report};
use maud::Markup;

pub use windows::page as windows_page;

/// What a run must keep for a text that lists `top` records, and perhaps for a page.
pub fn depth(has_page: bool, top: usize) -> Depth {
    Depth { worst: if has_page { top.max(cards::MOST) } else { top }, spread: has_page }
}

pub struct HtmlReport {
    output: Output,
    /// Whether it takes the place of an earlier report.
    is_replacement: bool,
}

impl HtmlReport {
    /// Made before the run, so that a bad name does not cost a long one.
    pub fn create(path: Option<&Path>, footprint: &mut Footprint) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let refuse = |why: &str| Err(Error::new(why).within(path.display()));
        if path == "-" {
            return refuse("--html needs a file of its own; name another");
        }
        if path.is_file() && !may_replace(path) {
            return refuse(
                "is not a report, so --html will not replace it; give the report's name right after --html",
            );
        }
        // An earlier report may lie in a folder that is scanned, and is no input.
        let claim = footprint.claim_anywhere(Some(path))?;
        Ok(Some(Self { output: Output::create(claim)?, is_replacement: path.is_file() }))
    }

    /// Passes a run's result on, with the report that is still to be written. If the run has failed,
    /// the report says so, since an earlier one must not go on saying that all is well.
    pub fn unless_failed<T>(
        html: Option<Self>,
        paths: &[PathBuf],
        result: Result<T>,
    ) -> Result<(T, Option<Self>)> {
        let error = match result {
            Ok(done) => return Ok((done, html)),
            Err(error) => error,
        };
        if let Some(html) = html.filter(|html| html.is_replacement) {
            // The run's own error is the one to tell.
            let _ = html.write_page(page::of_failure(paths, &error)).and_then(Pending::commit);
        }
        Err(error)
    }

    pub fn write(self, paths: &[PathBuf], options: &Options, report: &Report) -> Result<Pending> {
        self.write_page(page::of_report(paths, options, report))
    }

    pub fn write_page(mut self, page: Markup) -> Result<Pending> {
        self.output.write(page.into_string().as_bytes())?;
        self.output.close()
    }
}

/// An empty file may have been made to take the report, unless it is named as a file of labels is.
fn may_replace(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
    let is_blank =
        read.is_ok() && head.is_empty() && path.extension().is_none_or(|ending| ending != "txt");
    is_blank || is_report(&head)
}
