//! The report of a run as one HTML file, with no script and nothing loaded from elsewhere.

mod cards;
mod charts;
mod overview;
mod photos;
mod picture;
mod settings;
mod text;
mod windows;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use boxnest_io::{
    Depth, Error, Footprint, Options, Output, Pending, Report, Result, count_of, end_of_path,
    is_report,
};

use crate::terminal;
use text::{escape, full_list, list};
pub use windows::page as windows_page;

const STYLE: [&str; 2] = [include_str!("../theme.css"), include_str!("report.css")];

const WORDS: &str = "Each record has a box, which should lie inside another, its <i>outer</i>: its image, its \
    page, or a given area. A <i>straddling</i> box lies partly outside, and a <i>disjoint</i> one wholly. \
    An <i>invalid</i> record could not be checked, and an <i>empty</i> one has no box.";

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
            let body = format!(
                "<h1>The run failed, so nothing was checked.</h1><p class=\"warning\">{}</p></header>",
                escape(&error)
            );
            // The run's own error is the one to tell.
            let _ = html.write_page(&document(paths, "", &body)).and_then(Pending::commit);
        }
        Err(error)
    }

    pub fn write(self, paths: &[PathBuf], options: &Options, report: &Report) -> Result<Pending> {
        self.write_page(&page(paths, options, report))
    }

    pub fn write_page(mut self, page: &str) -> Result<Pending> {
        self.output.write(page.as_bytes())?;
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

/// `data` is further elements of the head. The `body` goes on from within the header.
fn document(paths: &[PathBuf], data: &str, body: &str) -> String {
    let names: Vec<_> =
        paths.iter().map(|path| end_of_path(&path.to_string_lossy(), 60).into_owned()).collect();
    let names = escape(names.join(", "));
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let time = now.replace('T', " ").replace('Z', " UTC");
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>boxnest: {names}</title>{data}<style>{style}</style></head>\n\
         <body><main><header><p class=\"muted\">boxnest report on {names}, <time datetime=\"{now}\">{time}</time></p>\
         {body}</main></body></html>\n",
        style = STYLE.concat(),
    )
}

fn page(paths: &[PathBuf], options: &Options, report: &Report) -> String {
    let warning = |text| format!("<p class=\"warning\">{}</p>", escape(text));
    let body = format!(
        "<h1>{headline}</h1>{warnings}</header>\n\
         <ul class=\"counts\">{tiles}</ul><p class=\"muted\">{WORDS}</p>\n{sections}",
        headline = escape(report.headline()),
        warnings = warnings(report).into_iter().map(warning).collect::<String>(),
        tiles = tiles(report),
        sections = sections(options, report),
    );
    // The site reads these, to offer only what the files can do.
    let data = format!(
        "<meta name=\"abilities\" content=\"{}\"><meta name=\"extent\" content=\"{}\">",
        report.abilities.names().collect::<Vec<_>>().join(" "),
        report.overview.extent.map(|it| text::numbers(Some(it))).unwrap_or_default()
    );
    document(paths, &data, &body)
}

/// All that makes the counts mean less than they seem to.
fn warnings(report: &Report) -> Vec<String> {
    let doubts = report.remarks.doubts.iter().map(|doubt| format!("Doubt: {doubt}"));
    let left_undone = report.remarks.warnings.iter().map(ToString::to_string);
    let failures = report.failures.iter().take(1).map(ToString::to_string);
    failures.chain(doubts).chain(report.warnings()).chain(left_undone).collect()
}

fn tiles(report: &Report) -> String {
    let counts = &report.counts;
    let tiles = [
        ("contained", counts.contained),
        ("straddling", counts.straddling),
        ("disjoint", counts.disjoint),
        ("invalid", counts.invalid),
        ("empty", counts.empty),
    ];
    // Green would say that all is well.
    let is_in_doubt = !warnings(report).is_empty() || !report.failures.is_empty();
    let tiles = tiles.map(|(name, count)| {
        let class = if count == 0 || (name == "contained" && is_in_doubt) { "none" } else { name };
        format!("<li class=\"{class}\"><b>{}</b> {name}</li>", count_of(count, ""))
    });
    tiles.concat()
}

fn sections(options: &Options, report: &Report) -> String {
    let mut html = String::new();
    if let Some(photos) = &report.photos {
        html += &full_list("Missing or unreadable images", photos.missing());
        html += &full_list("Images of another size", photos.of_other_sizes());
    }
    let as_html =
        |lines: Vec<String>| lines.into_iter().map(escape).collect::<Vec<_>>().join("<br>");
    let failures = terminal::failures(report);
    let failure_count = failures.len() as u64;
    html += &list("Files that could not be read", failures.map(as_html), failure_count);

    let mut checked = settings::describe(options, report);
    checked.extend(terminal::readings(report).chain(report.passed_over_remark()));
    html += &list("What was checked", checked.iter().map(escape), checked.len() as u64);
    html +=
        &list("Hints", report.remarks.hints.iter().map(escape), report.remarks.hints.len() as u64);
    html += &overview::section(report).unwrap_or_default();
    html += &charts::section(report);
    html += &cards::section(report);

    // Missing images have a list of their own.
    let faults = || report.causes.iter().filter(|(first, _)| !first.lacks_image());
    let invalid = faults().map(|(first, count)| escape(terminal::describe(first, *count)));
    let folded: u64 = report.causes.iter().map(|(_, count)| count - 1).sum();
    let lacks_images = faults().count() < report.causes.len();
    let count = if lacks_images { faults().count() as u64 } else { report.counts.invalid - folded };
    html + &list("Invalid records", invalid, count)
}
