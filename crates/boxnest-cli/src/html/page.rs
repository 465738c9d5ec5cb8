//! The frame of every page, and the sections of a report in their order.

use std::path::PathBuf;
use std::time::SystemTime;

use boxnest_io::{Error, Options, Report, count_of, end_of_path};
use maud::{Markup, PreEscaped, html};

use super::text::{full_list, lines, list, numbers, shown};
use super::{cards, charts, overview, settings};
use crate::terminal;

const STYLE: [&str; 2] = [include_str!("../theme.css"), include_str!("report.css")];
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// What one kind of page puts into the frame.
pub struct Content {
    pub head: Markup,
    pub header: Markup,
    pub main: Markup,
}

pub fn document(paths: &[PathBuf], content: Content) -> Markup {
    let short_name = |path: &PathBuf| end_of_path(&path.to_string_lossy(), 60).into_owned();
    let names = shown(paths.iter().map(short_name).collect::<Vec<_>>().join(", "));
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let time = now.replace('T', " ").replace('Z', " UTC");
    html! {
        // A report is told from other pages by this start, and by its title.
        (PreEscaped("<!doctype html>\n"))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "boxnest: " (names) }
                style { (PreEscaped(STYLE.concat())) }
                (content.head)
            }
            body {
                main {
                    header {
                        p.muted { "boxnest report on " (names) ", " time datetime=(now) { (time) } }
                        (content.header)
                    }
                    (content.main)
                }
            }
        }
        "\n"
    }
}

pub fn of_failure(paths: &[PathBuf], error: &Error) -> Markup {
    let header = html! {
        h1 { "The run failed, so nothing was checked." }
        p.warning { (shown(error)) }
    };
    document(paths, Content { head: html! {}, header, main: html! {} })
}

pub fn of_report(paths: &[PathBuf], options: &Options, report: &Report) -> Markup {
    // The site reads these, to offer only what the files can do.
    let head = html! {
        meta name="abilities" content=(report.abilities.names().collect::<Vec<_>>().join(" "));
        meta name="extent" content=(numbers(report.overview.extent));
    };
    let warnings = warnings(report);
    let header = html! {
        h1 { (shown(report.headline())) }
        @for warning in &warnings { p.warning { (shown(warning)) } }
    };
    let main = html! {
        (counts(report, !warnings.is_empty()))
        @if let Some(photos) = &report.photos {
            (full_list("Missing or unreadable images", photos.missing()))
            (full_list("Images of another size", photos.of_other_sizes()))
        }
        (failures(report))
        (what_was_checked(options, report))
        (list("Hints", report.remarks.hints.iter().map(shown), report.remarks.hints.len() as u64))
        (overview::section(report).unwrap_or_default())
        (charts::section(report))
        (cards::section(report))
        (invalid_records(report))
    };
    document(paths, Content { head, header, main })
}

/// All that makes the counts mean less than they seem to.
fn warnings(report: &Report) -> Vec<String> {
    let doubts = report.remarks.doubts.iter().map(|doubt| format!("Doubt: {doubt}"));
    let left_undone = report.remarks.warnings.iter().map(ToString::to_string);
    let failures = report.failures.iter().take(1).map(ToString::to_string);
    failures.chain(doubts).chain(report.warnings()).chain(left_undone).collect()
}

fn counts(report: &Report, has_warnings: bool) -> Markup {
    let counts = &report.counts;
    let tiles = [
        ("contained", counts.contained),
        ("straddling", counts.straddling),
        ("disjoint", counts.disjoint),
        ("invalid", counts.invalid),
        ("empty", counts.empty),
    ];
    html! {
        ul.counts {
            @for (name, count) in tiles {
                // Green would say that all is well.
                @let is_grey = count == 0 || (name == "contained" && has_warnings);
                li class=(if is_grey { "none" } else { name }) { b { (count_of(count, "")) } " " (name) }
            }
        }
        p.muted {
            "Each record has a box, which should lie inside another, its " i { "outer" }
            ": its image, its page, or a given area. A " i { "straddling" } " box lies partly outside, and a "
            i { "disjoint" } " one wholly. An " i { "invalid" } " record could not be checked, and an "
            i { "empty" } " one has no box."
        }
    }
}

fn failures(report: &Report) -> Markup {
    let failures = terminal::failures(report);
    let count = failures.len() as u64;
    list("Files that could not be read", failures.map(lines), count)
}

fn what_was_checked(options: &Options, report: &Report) -> Markup {
    let mut checked = settings::describe(options, report);
    checked.extend(terminal::readings(report).chain(report.passed_over_remark()));
    list("What was checked", checked.iter().map(shown), checked.len() as u64)
}

fn invalid_records(report: &Report) -> Markup {
    // Missing images have a list of their own.
    let faults = || report.causes.iter().filter(|(first, _)| !first.lacks_image());
    let invalid = faults().map(|(first, count)| shown(terminal::describe(first, *count)));
    let folded: u64 = report.causes.iter().map(|(_, count)| count - 1).sum();
    let lacks_images = faults().count() < report.causes.len();
    let count = if lacks_images { faults().count() as u64 } else { report.counts.invalid - folded };
    list("Invalid records", invalid, count)
}
