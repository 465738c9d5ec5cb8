//! `join`.

use boxnest_io::{Footprint, JoinOptions, Pairing, Result, count_of, output_for_lines};

use crate::args::Join;
use crate::invalid::{name_invalid_records, name_invalid_records_of_pipes, refuse_in_doubt};
use crate::progress::with_progress;
use crate::{Status, terminal, tidy_up_on_signals};

pub fn join(arguments: &Join, quiet: bool) -> Result<Status> {
    tidy_up_on_signals();
    let options = &arguments.shared.options();
    let output = output_for_lines(
        arguments.output.as_deref(),
        arguments.json,
        Footprint::of(&arguments.paths, options),
    )?;
    let shows_progress = !quiet && !output.is_terminal();
    let pairing = Pairing { min_inside: arguments.min_inside, best: arguments.best };
    let how = JoinOptions { json: arguments.json, unmatched: arguments.unmatched, pairing };
    name_invalid_records_of_pipes(&arguments.paths, &options.watch);
    let run = || boxnest_io::join(&arguments.paths, options, how, output);
    let (report, pairs) = with_progress(&arguments.paths, &options.watch, shows_progress, run)?;

    refuse_in_doubt(&report)?;

    let status = name_invalid_records(&report, &options.watch);
    if !quiet {
        terminal::say(format!("{}. {}", count_of(pairs, "pair"), report.headline()));
        terminal::readings(&report).for_each(terminal::say);
    }
    terminal::remarks(&report, quiet);
    Ok(status)
}
