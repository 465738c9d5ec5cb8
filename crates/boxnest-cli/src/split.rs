//! `split`, and the list of the files that it wrote.

use boxnest_io::{
    Cell, Footprint, Number, Output, Result, SplitFile, count_of, header_row, write_row,
};
use serde::Serialize;

use crate::args::Split;
use crate::invalid::{name_invalid_records, name_invalid_records_of_pipes, refuse_in_doubt};
use crate::progress::with_progress;
use crate::{Status, terminal, tidy_up_on_signals};

const COLUMNS: [&str; 7] = ["file", "outer", "records", "min_x", "min_y", "max_x", "max_y"];

pub fn split(arguments: &Split, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.shared.options();
    let paths = std::slice::from_ref(&arguments.path);
    let mut footprint = Footprint::of(paths, options);
    let mut list = Output::create(footprint.claim(None)?)?;
    name_invalid_records_of_pipes(paths, &options.watch);
    let run = || boxnest_io::split(&arguments.path, options, &arguments.how, footprint);
    let (report, files, pending) = with_progress(paths, &options.watch, !quiet, run)?;
    refuse_in_doubt(&report)?;
    // The folder is the result, so it appears even if the reader of the list goes away, as `head` does.
    pending.commit()?;

    let status = name_invalid_records(&report, &options.watch);
    if !quiet {
        let rest = files.iter().find(|file| file.outer.is_empty());
        let of_rest = rest.map(|it| format!("; {} in {}", count_of(it.records, ""), path_of(it)));
        terminal::say(format!(
            "{} in {}{}.",
            count_of(report.counts.total, "record"),
            count_of(files.len() as u64, "file"),
            of_rest.unwrap_or_default()
        ));
        terminal::readings(&report).for_each(terminal::say);
    }
    terminal::remarks(&report, quiet);
    let mut lines = if arguments.json { Vec::new() } else { header_row(COLUMNS) };
    let write = if arguments.json { json_line } else { csv_line };
    files.iter().for_each(|file| write(file, &mut lines));
    list.write_composed(&lines)?;
    list.finish()?;
    Ok(status)
}

/// The list of files often becomes a list of addresses, so it has forward slashes on every system.
fn path_of(file: &SplitFile) -> String {
    file.file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn csv_line(file: &SplitFile, lines: &mut Vec<u8>) {
    let names = [Cell::Text(path_of(file).into()), Cell::Text(file.outer.as_str().into())];
    let bounds = (0..4).map(|nth| Cell::Number(file.extent.map(|extent| extent[nth])));
    write_row(names.into_iter().chain([Cell::Ordinal(Some(file.records))]).chain(bounds), lines);
}

#[derive(Serialize)]
struct JsonLine<'a> {
    file: &'a str,
    outer: Option<&'a str>,
    records: u64,
    min_x: Option<Number>,
    min_y: Option<Number>,
    max_x: Option<Number>,
    max_y: Option<Number>,
}

fn json_line(file: &SplitFile, lines: &mut Vec<u8>) {
    let [min_x, min_y, max_x, max_y] =
        [0, 1, 2, 3].map(|nth| file.extent.map(|it| Number(it[nth])));
    let outer = Some(&file.outer[..]).filter(|outer| !outer.is_empty());
    let line =
        JsonLine { file: &path_of(file), outer, records: file.records, min_x, min_y, max_x, max_y };
    // Writing to memory cannot fail.
    let _ = serde_json::to_writer(&mut *lines, &line);
    lines.push(b'\n');
}
