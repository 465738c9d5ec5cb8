//! A progress bar, for a run on a terminal that takes long enough to want one.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use boxnest_io::Watch;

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
    std::thread::scope(|scope| {
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || show(paths, watch, &ended));
        // This is dropped when the work is done, which ends the bar.
        let _running = running;
        work()
    })
}

/// WASI has no second thread to draw from.
#[cfg(target_family = "wasm")]
fn show(_: &[PathBuf], _: &Watch, _: &Receiver<()>) {}

#[cfg(not(target_family = "wasm"))]
fn show(paths: &[PathBuf], watch: &Watch, ended: &Receiver<()>) {
    use std::sync::atomic::Ordering;
    use std::time::Duration;

    use indicatif::{ProgressBar, ProgressStyle};

    let runs_after =
        |ms| ended.recv_timeout(Duration::from_millis(ms)) == Err(mpsc::RecvTimeoutError::Timeout);
    if !runs_after(500) {
        return;
    }
    let size =
        |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let (bar, template) = match paths.iter().map(size).sum() {
        Some(total) => (ProgressBar::new(total), "{bar:32} {percent}%  {msg}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}"),
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style()));
    while runs_after(100) {
        bar.set_position(watch.bytes.load(Ordering::Relaxed));
        let records = boxnest_io::count_of(watch.records.load(Ordering::Relaxed), "record");
        bar.set_message(match watch.files_written.load(Ordering::Relaxed) {
            0 => records,
            files => format!("{records}; {} written", boxnest_io::count_of(files, "file")),
        });
    }
    bar.finish_and_clear();
}
