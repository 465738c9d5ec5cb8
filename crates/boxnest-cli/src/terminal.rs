//! Text for people. Colour shows only on a terminal, which users' text cannot drive.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use boxnest_io::{Error, Finding, Remark, Report, Result, Spelling, likewise, printable};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();

/// Writes to standard output. Users' text in it must have been through [`printable`].
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    let written = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
    written.map_err(|error| Error::from(error).within("standard output"))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&(printable(&serde_json::to_string(value).map_err(io::Error::from)?) + "\n"))
}

fn tell(style: Style, label: &str, text: impl Display) {
    // GitHub's runner reads standard error too, and takes `##[` for a command wherever it stands.
    let text = printable(&text.to_string()).replace("##[", "##\\u005b");
    // If standard error is gone, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{text}");
}

pub fn error(text: impl Display) {
    tell(BAD, "error: ", text);
}

pub fn say(text: impl Display) {
    tell(Style::new(), "", text);
}

pub fn hint(text: impl Display) {
    tell(NOTE, "hint: ", text);
}

/// Describes the first of `count` records that have the same fault, and counts the others.
pub fn describe(first: &Finding, count: u64) -> String {
    printable(&first.describe(count))
}

/// Says an error or a doubt, with its choices.
pub fn remark(remark: &Remark) {
    let mut lines = remark.lines(Spelling::Flags).into_iter();
    let label = if remark.level == boxnest_io::Level::Doubt { "doubt: " } else { "error: " };
    lines.next().into_iter().for_each(|first| tell(BAD, label, first));
    lines.for_each(say);
}

fn failure(lines: Vec<String>) {
    let mut lines = lines.into_iter();
    lines.next().into_iter().for_each(error);
    lines.for_each(say);
}

/// Each reason why files could not be read, in its lines.
pub fn failures(report: &Report) -> impl ExactSizeIterator<Item = Vec<String>> {
    report.failure_causes().into_iter().map(|(first, count)| {
        let mut lines = first.lines(Spelling::Flags);
        if let Some(last) = lines.last_mut() {
            *last += &likewise(count, "more file");
        }
        lines
    })
}

/// How the input was understood.
pub fn readings(report: &Report) -> impl Iterator<Item = String> {
    report.readings().map(|reading| printable(&reading))
}

/// What every command says of a run on standard error.
pub fn remarks(report: &Report, quiet: bool) {
    failures(report).for_each(failure);
    report.remarks.doubts.iter().for_each(remark);
    report.remarks.warnings.iter().for_each(say);
    if quiet {
        return;
    }
    report.passed_over_remark().into_iter().for_each(say);
    report.remarks.hints.iter().for_each(hint);
}

/// Says the counts, and how the input was read.
pub fn say_summary(report: &Report) {
    say(report.headline());
    readings(report).for_each(say);
}
