//! Text for people. Colour and progress show only on a terminal, which users' text cannot drive.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use boxnest_io::{Error, Finding, Report, Result, Watch, count_of, likewise, printable};
use indicatif::{ProgressBar, ProgressStyle};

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
    // If standard error is gone, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", printable(&text.to_string()));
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

/// Says an error of any number of lines.
pub fn failure(lines: Vec<String>) {
    let mut lines = lines.into_iter();
    lines.next().into_iter().for_each(error);
    lines.for_each(say);
}

/// Each reason why files could not be read, in its lines.
pub fn failures(report: &Report) -> impl ExactSizeIterator<Item = Vec<String>> {
    report.failure_causes().into_iter().map(|(first, count)| {
        let mut lines = first.lines();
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
    if quiet {
        return;
    }
    report.passed_over_remark().into_iter().for_each(say);
    report.hints.iter().for_each(hint);
}

/// Runs `work`, with a progress bar if it takes long enough to want one.
pub fn with_progress<T>(
    paths: &[PathBuf],
    watch: &Watch,
    is_wanted: bool,
    work: impl FnOnce() -> T,
) -> T {
    if !is_wanted || !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = mpsc::channel::<()>();
    let wait =
        move |ms| ended.recv_timeout(Duration::from_millis(ms)) == Err(RecvTimeoutError::Timeout);
    let show = move || {
        if !wait(500) {
            return;
        }
        let size = |path: &PathBuf| {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
        };
        let (bar, template) = match paths.iter().map(size).sum() {
            Some(total) => (ProgressBar::new(total), "{bar:32} {percent}%  {msg}"),
            None => (ProgressBar::new_spinner(), "{spinner} {msg}"),
        };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style()));
        while wait(100) {
            bar.set_position(watch.bytes.load(Ordering::Relaxed));
            bar.set_message(count_of(watch.records.load(Ordering::Relaxed), "record"));
        }
        bar.finish_and_clear();
    };
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new().spawn_scoped(scope, show);
        let _running = running;
        work()
    })
}

/// Says the counts, and how the input was read.
pub fn say_summary(report: &Report) {
    say(report.headline());
    readings(report).for_each(say);
}
