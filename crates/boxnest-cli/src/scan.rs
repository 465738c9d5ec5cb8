//! `scan`, in each of the ways that it writes its results.

use std::io;

use boxnest::Edge;
use boxnest_io::{
    Conclusion, Counts, Error, ErrorKind, Finding, Footprint, Listing, Options, Output,
    PhotoSummary, ReadAs, Report, Result, Show, Spelling, count_of, header_row, table_columns,
    write_row,
};
use serde::Serialize;

use crate::annotations::{Host, github_line, gitlab_item};
use crate::args::Scan;
use crate::html::{self, HtmlReport};
use crate::progress::with_progress;
use crate::terminal::{self, BAD, GOOD, NOTE, STRONG};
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
    #[serde(flatten)]
    remarks: serde_json::Value,
    /// Why files could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<serde_json::Value>,
}

impl<'a, T> Summary<'a, T> {
    pub fn new(report: &'a Report, more: T) -> Self {
        Self {
            counts: report.counts,
            more,
            read_as: &report.read_as,
            passed_over: report.passed_over.total(),
            photos: report.photos.as_ref().map(|photos| photos.summary()),
            remarks: report.remarks.as_json(Spelling::Flags),
            errors: report
                .failure_causes()
                .iter()
                .map(|(first, _)| first.as_json(Spelling::Flags))
                .collect(),
        }
    }
}

/// How many files could not be read. Without this, the counts would seem to cover them all.
#[derive(Serialize)]
struct Unreadable {
    unreadable: usize,
}

/// The ways that a scan writes its results.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Text,
    Json,
    Csv,
    Annotations(Host),
}

impl Style {
    fn of(arguments: &Scan) -> Self {
        match arguments {
            Scan { json: true, .. } => Self::Json,
            Scan { csv: true, .. } => Self::Csv,
            Scan { annotations: Some(host), .. } => Self::Annotations(*host),
            _ => Self::Text,
        }
    }

    /// Which records are written as they are met.
    fn show(self, arguments: &Scan) -> Show {
        match arguments {
            Scan { all: true, .. } => Show::All,
            Scan { summary: false, .. } if self != Self::Text => Show::Faults,
            _ => Show::Nothing,
        }
    }

    fn header(self, options: &Options) -> Vec<u8> {
        match self {
            Self::Csv => {
                header_row(table_columns(&Finding::blank(options)).iter().map(String::as_str))
            }
            Self::Annotations(Host::Gitlab) => b"[".to_vec(),
            _ => Vec::new(),
        }
    }

    /// Each record's line starts with this, but for the first.
    fn separator(self) -> &'static [u8] {
        if self == Self::Annotations(Host::Gitlab) { b"," } else { b"" }
    }

    fn footer(self) -> &'static [u8] {
        if self == Self::Annotations(Host::Gitlab) { b"]\n" } else { b"" }
    }

    fn line(self) -> fn(Finding, &mut Vec<u8>) {
        match self {
            Self::Text => text_line,
            Self::Json => json_line,
            Self::Csv => csv_line,
            Self::Annotations(Host::Github) => github_line,
            Self::Annotations(Host::Gitlab) => gitlab_item,
        }
    }

    fn print_summary(self, report: &Report, top: usize, quiet: bool) -> Result<()> {
        match self {
            Self::Json => {
                let unreadable = report.failures.len();
                let more = (unreadable > 0).then_some(Unreadable { unreadable });
                terminal::print_json(&Summary::new(report, more))
            }
            _ if has_only_failed(report) => Ok(()),
            Self::Text => terminal::print(&text(report, top)),
            Self::Csv | Self::Annotations(_) => {
                if !quiet {
                    terminal::say_summary(report);
                }
                Ok(())
            }
        }
    }
}

pub fn scan(arguments: &Scan, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.options;
    let mut footprint = Footprint::of(&arguments.paths, options);
    let mut output = Output::create(footprint.claim(None)?)?;
    let html = HtmlReport::create(arguments.html.as_deref(), &mut footprint)?;
    let style = Style::of(arguments);
    let show = style.show(arguments);
    let top = if show != Show::Nothing || arguments.summary { 0 } else { arguments.top };
    let shows_progress = !quiet && (show == Show::Nothing || !output.is_terminal());

    // The header waits for the first line, so that a run that fails at once prints nothing.
    let mut header = style.header(options);
    let mut pipe = Pipe { must_finish: html.is_some(), closed: None };
    let mut first_separator = style.separator();
    let write = &mut |lines: &mut Vec<u8>| {
        if !lines.is_empty() {
            lines.drain(..std::mem::take(&mut first_separator).len());
        }
        pipe.write(|| output.write_composed(&std::mem::take(&mut header)))?;
        pipe.write(|| output.write_composed(lines))
    };
    let listing =
        Listing { show, depth: html::depth(html.is_some(), top), render: style.line(), write };
    let run = || boxnest_io::scan(&arguments.paths, options, listing);
    let result = with_progress(&arguments.paths, &options.watch, shows_progress, run);
    let (report, html) = HtmlReport::unless_failed(html, &arguments.paths, result)?;
    if !has_only_failed(&report) {
        if let Style::Annotations(host) = style {
            let mut lines = Vec::new();
            for doubt in &report.remarks.doubts {
                host.write_doubt(doubt, &arguments.paths[0], &mut lines);
            }
            header.extend(lines.iter().skip(first_separator.len()));
        }
        header.extend(style.footer());
        pipe.write(|| output.write_composed(&header))?;
    }
    pipe.write(|| output.finish())?;
    pipe.write(|| style.print_summary(&report, top, quiet))?;
    terminal::remarks(&report, quiet || pipe.closed.is_some());
    if let Some(html) = html {
        html.write(&arguments.paths, options, &report)?.commit()?;
    }
    pipe.closed.map_or_else(|| Ok(conclude(&report)), Err)
}

/// Standard output, whose reader may go away as `head` does.
struct Pipe {
    /// Whether the run goes on even then, since it has a report to write.
    must_finish: bool,
    closed: Option<Error>,
}

impl Pipe {
    fn write(&mut self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.closed.is_some() {
            return Ok(());
        }
        match write() {
            Err(error)
                if self.must_finish && error.kind == ErrorKind::Io(io::ErrorKind::BrokenPipe) =>
            {
                self.closed = Some(error);
                Ok(())
            }
            written => written,
        }
    }
}

/// Whether the run has errors to show, and nothing else.
fn has_only_failed(report: &Report) -> bool {
    report.counts.total == 0 && !report.failures.is_empty()
}

fn conclude(report: &Report) -> Status {
    match report.conclusion() {
        Conclusion::Passed => Status::Fine,
        Conclusion::SomeOutside => Status::Outside,
        Conclusion::SomeUnchecked | Conclusion::InDoubt => Status::Failed,
        Conclusion::NothingChecked => {
            terminal::error(
                "found no boxes, so nothing was checked; give --allow-empty to let that pass",
            );
            Status::Failed
        }
    }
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
    lines.extend(terminal::describe(&finding, 1).bytes().chain([b'\n']));
}

fn text(report: &Report, top: usize) -> String {
    let counts = &report.counts;
    let warnings = report.warnings();
    let style = match report.passes() {
        true if warnings.is_empty() => GOOD,
        true => NOTE,
        false => BAD,
    };
    let mut text = format!("{style}{}{style:#}\n", report.headline());
    text.extend(warnings.iter().map(|warning| format!("{NOTE}{warning}{NOTE:#}\n")));
    text.extend(terminal::readings(report).map(|line| line + "\n"));
    text += &failed_edges(report);
    let worst = report.worst(top).map(|finding| (finding, 1));
    let invalid = report.causes.iter().take(top).map(|(finding, count)| (finding, *count));
    let order =
        if report.has_own_outers { "Outside, furthest first" } else { "Outside, straddlers first" };
    let sections = [
        Section { title: order, shown: worst.collect(), of: counts.outside },
        Section { title: "Invalid", shown: invalid.collect(), of: counts.invalid },
    ];
    let sections: Vec<_> = sections.iter().filter(|section| !section.shown.is_empty()).collect();
    text.extend(sections.iter().map(|section| section.text()));
    if sections.iter().any(|section| section.of > section.shown.len() as u64) {
        text += "\nSee the rest with --top N, --all, --json or --html FILE.";
        let is_nameless = sections.iter().any(|section| section.is_nameless());
        text += if is_nameless { " Name the records with --id FIELD.\n" } else { "\n" };
    }
    text
}

fn failed_edges(report: &Report) -> String {
    let counts = &report.counts;
    if counts.edges.0 == [0; 4] {
        return String::new();
    }
    let mut text = format!("\n{STRONG}Failed edges{STRONG:#}\n");
    let width = count_of(counts.outside, "").len();
    for (edge, count) in Edge::ALL.into_iter().zip(counts.edges.0) {
        text += &format!("  {:6}  {edge}  {:>width$}\n", report.side(edge), count_of(count, ""));
    }
    text
}

/// A list of records in the text.
struct Section<'a> {
    title: &'static str,
    /// Each record comes with the number of those that it stands for.
    shown: Vec<(&'a Finding, u64)>,
    /// How many records of this kind there are in all.
    of: u64,
}

impl Section<'_> {
    fn text(&self) -> String {
        let covered = count_of(self.shown.iter().map(|(_, alike)| alike).sum(), "");
        let mut text = format!(
            "\n{STRONG}{}{STRONG:#} ({covered} of {})\n",
            self.title,
            count_of(self.of, "")
        );
        for (first, alike) in &self.shown {
            text += &format!("  {}\n", terminal::describe(first, *alike));
        }
        text
    }

    fn is_nameless(&self) -> bool {
        self.shown.iter().all(|(finding, _)| finding.title().is_empty())
    }
}
