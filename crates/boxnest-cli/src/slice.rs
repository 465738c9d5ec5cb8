//! `slice`, and the sentence that says what it did.

use boxnest_io::{Footprint, Report, Result, Slices, count_of};

use crate::args::Slice;
use crate::html::{self, HtmlReport};
use crate::invalid::name_invalid_records;
use crate::progress::with_progress;
use crate::scan::Summary;
use crate::{Status, terminal, tidy_up_on_signals};

/// The images that are named on the terminal. JSON has them all.
const NAMED: usize = 20;

pub fn slice(arguments: &Slice, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.options();
    let paths = std::slice::from_ref(&arguments.path);
    let mut footprint = Footprint::of(paths, options);
    let html = HtmlReport::create(arguments.html.as_deref(), &mut footprint)?;
    if arguments.json {
        footprint.claim(None)?;
    }
    let how = &arguments.how;
    let run = || boxnest_io::slice(&arguments.path, options, how, html.is_some(), footprint);
    let result = with_progress(paths, &options.watch, !quiet, run);
    let ((report, slices, pending), html) = HtmlReport::unless_failed(html, paths, result)?;
    if arguments.json {
        terminal::print_json(&Summary::new(&report, &slices))?;
    }
    if !report.remarks.doubts.is_empty() {
        terminal::remarks(&report, quiet);
        return Ok(Status::Failed);
    }
    let counts = counts(&report, &slices);
    let page =
        html.map(|html| html.write_page(html::windows_page(&arguments.path, &counts, &slices)));
    pending.and(page.transpose()?.unwrap_or_default()).commit()?;

    let status = name_invalid_records(&report, &options.watch);
    slices.left_out.iter().take(NAMED).for_each(terminal::error);
    if let Some(more @ 1..) = slices.left_out.len().checked_sub(NAMED) {
        terminal::error(format!("and {} more; --json lists them", count_of(more as u64, "")));
    }
    // Even --quiet does not lose labels in silence.
    if !quiet || slices.lost > 0 {
        terminal::say(counts);
    }
    terminal::readings(&report).filter(|_| !quiet).for_each(terminal::say);
    terminal::remarks(&report, quiet);
    Ok(if slices.left_out.is_empty() { status } else { Status::SomeInvalid })
}

fn counts(report: &Report, slices: &Slices) -> String {
    let mut text = format!(
        "{} of {} hold {}, {} of them clipped. Of {}, {} in no window",
        count_of(slices.windows, "window"),
        count_of(slices.sliced_images, "image"),
        count_of(slices.written, "label"),
        count_of(slices.clipped, ""),
        count_of(report.counts.total, "original label"),
        count_of(slices.lost, "") + if slices.lost == 1 { " is" } else { " are" },
    );
    if report.counts.invalid > 0 {
        text += &format!(", and {} invalid", count_of(report.counts.invalid, ""));
    }
    text + "."
}
