//! `scan`, as text or as JSON Lines.

use boxnest::Edge;
use boxnest_io::{
    Cell, Counts, Finding, Listing, Output, PhotoSummary, ReadAs, Report, Result, Show, count_of,
    side, table_columns, write_row,
};
use serde::Serialize;

use crate::args::Scan;
use crate::html::{self, HtmlReport};
use crate::terminal::{self, BAD, GOOD, STRONG};
use crate::{Status, tidy_up_on_signals};

#[derive(Serialize)]
#[serde(tag = "type", rename = "summary")]
pub struct Summary<'a, T> {
    #[serde(flatten)]
    counts: Counts,
    #[serde(flatten)]
    more: T,
    read_as: &'a [ReadAs],
    passed_over: u64,
    #[serde(flatten)]
    photos: Option<PhotoSummary<'a>>,
}

impl<'a, T> Summary<'a, T> {
    pub fn new(report: &'a Report, more: T) -> Self {
        Self {
            counts: report.counts,
            more,
            read_as: &report.read_as,
            passed_over: report.passed_over,
            photos: report.photos.as_ref().map(|photos| photos.summary()),
        }
    }
}

/// Counts without this would look whole, and not be.
#[derive(Serialize)]
struct Unreadable {
    unreadable: usize,
}

pub fn scan(arguments: &Scan, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.options;
    let inputs = options.inputs(&arguments.paths);
    let mut output = Output::create(None, &inputs)?;
    let html = HtmlReport::create(arguments.html.as_deref(), &inputs)?;
    let show = match arguments {
        Scan { all: true, .. } => Show::All,
        Scan { summary: false, .. } if arguments.json || arguments.csv => Show::Faults,
        _ => Show::Nothing,
    };
    let top = if show != Show::Nothing || arguments.summary { 0 } else { arguments.top };
    let shows_progress = !quiet && (show == Show::Nothing || !output.is_terminal());
    let mut header = Vec::new();
    if arguments.csv {
        write_row(
            table_columns(&options.read.carry).into_iter().map(|name| Cell::Text(name.into())),
            &mut header,
        );
    }
    let listing = Listing {
        show,
        detail: html::detail(html.is_some(), top),
        render: if arguments.json {
            json_line
        } else if arguments.csv {
            csv_line
        } else {
            text_line
        },
        // The header waits, so that a run that fails at once prints nothing.
        write: &mut |lines| {
            output
                .write_composed(&std::mem::take(&mut header))
                .and_then(|()| output.write_composed(lines))
        },
    };
    let run = || boxnest_io::scan(&arguments.paths, options, listing);
    let report = terminal::with_progress(&arguments.paths, &options.watch, shows_progress, run)?;

    let counts = report.counts;
    let is_void = counts.total == 0 && !report.failures.is_empty();
    output.write_composed(if is_void { b"" } else { &header })?;
    output.finish()?;
    if arguments.json {
        let more = Some(Unreadable { unreadable: report.failures.len() })
            .filter(|more| more.unreadable > 0);
        terminal::print_json(&Summary::new(&report, more))?;
    } else if arguments.csv && !is_void {
        [report.headline()]
            .into_iter()
            .chain(terminal::readings(&report))
            .filter(|_| !quiet)
            .for_each(terminal::say);
    } else if !is_void {
        terminal::print(&text(&report, top))?;
    }
    terminal::remarks(&report, quiet);
    if let Some(html) = html.filter(|_| !is_void) {
        html.write(&arguments.paths, options, &report)?.commit()?;
    }
    Ok(if counts.invalid > 0 || !report.failures.is_empty() {
        Status::Failed
    } else if !report.has_verdicts() && !options.allow_empty {
        terminal::error(
            "found no boxes, so nothing was checked; give --allow-empty to let that pass",
        );
        Status::Failed
    } else if counts.outside > 0 {
        Status::Outside
    } else {
        Status::Fine
    })
}

fn json_line(finding: Finding, lines: &mut Vec<u8>) {
    // Writing a record to memory cannot fail.
    let _ = serde_json::to_writer(&mut *lines, &finding);
    lines.push(b'\n');
}

fn csv_line(finding: Finding, lines: &mut Vec<u8>) {
    write_row(finding.cells(), lines);
}

fn text_line(finding: Finding, lines: &mut Vec<u8>) {
    lines.extend(terminal::describe(&finding).bytes().chain([b'\n']));
}

fn text(report: &Report, top: usize) -> String {
    let counts = &report.counts;
    let style = if report.passes() { GOOD } else { BAD };
    let mut text = format!("{style}{}{style:#}\n", report.headline());
    text.extend(terminal::readings(report).map(|line| line + "\n"));
    if counts.edges.0 != [0; 4] {
        text += &format!("\n{STRONG}Failed edges{STRONG:#}\n");
        let width = count_of(counts.outside, "").len();
        for (edge, count) in Edge::ALL.into_iter().zip(counts.edges.0) {
            text += &format!(
                "  {:6}  {edge}  {:>width$}\n",
                side(edge, report.y_down),
                count_of(count, "")
            );
        }
    }
    let mut has_more = false;
    let mut is_nameless = false;
    let worst: Vec<_> = report.worst().map(|finding| (finding, 1)).collect();
    let invalid = report.causes.iter().map(|(finding, count)| (finding, *count)).collect();
    for (title, findings, count) in
        [("Outside, straddlers first", worst, counts.outside), ("Invalid", invalid, counts.invalid)]
    {
        let shown = &findings[..findings.len().min(top)];
        let covered: u64 = shown.iter().map(|(_, alike)| alike).sum();
        if covered > 0 {
            text += &format!(
                "\n{STRONG}{title}{STRONG:#} ({} of {})\n",
                count_of(covered, ""),
                count_of(count, "")
            );
            text.extend(
                shown.iter().map(|(first, alike)| {
                    format!("  {}\n", terminal::describe_alike(first, *alike))
                }),
            );
            has_more |= count > shown.len() as u64;
            is_nameless |= shown.iter().all(|(finding, _)| finding.title().is_empty());
        }
    }
    if has_more {
        text += "\nSee the rest with --top N, --all, --json or --html FILE.";
        text += if is_nameless { " Name the records with --id FIELD.\n" } else { "\n" };
    }
    text
}
