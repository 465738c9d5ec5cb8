//! `tile`, for a box or for the records of a file.

use std::path::Path;

use boxnest::{Aabb, Role, Tile};
use boxnest_io::{
    Bounds, Error, Footprint, Number, Problem, Result, TileOptions, Written, count_of,
    output_for_lines, parse_box, tiles_at,
};

use crate::args::FindTile;
use crate::invalid::{name_invalid_records, name_invalid_records_of_pipes, refuse_in_doubt};
use crate::progress::with_progress;
use crate::signals::tidy_up_on_signals;
use crate::{Status, terminal};

pub fn tile(arguments: &FindTile, quiet: bool) -> Result<Status> {
    arguments.options().validate()?;
    let text = arguments.inner.to_string_lossy();
    let is_path = |path: &Path| text == "-" || path.exists() || !text.contains([',', ':', ' ']);
    match parse_box(Role::Inner, &text, arguments.mercator) {
        Ok(bounds) => of_box(bounds, arguments),
        Err(_) if is_path(&arguments.inner) => of_records(arguments, quiet),
        Err(problems) => Err(Error::new(Problem::join(&problems))),
    }
}

fn of_box(bounds: Bounds, arguments: &FindTile) -> Result<Status> {
    let inner = Aabb::try_from(bounds).map_err(|error| Error::new(error.to_string()))?;
    let mercator = arguments.mercator;
    let lines: Vec<String> = match arguments.zoom {
        Some(zoom) => tiles_at(inner, zoom, mercator)?
            .map(|(tile, share)| line(tile, Some(share), arguments.json))
            .collect(),
        None => {
            let find = if mercator { Tile::containing_mercator } else { Tile::containing };
            let tile = find(&inner, arguments.max_zoom.unwrap_or(Tile::MAX_ZOOM));
            tile.iter().map(|&tile| line(tile, None, arguments.json)).collect()
        }
    };
    let footprint = Footprint::of(&[], &arguments.options());
    let mut output = output_for_lines(arguments.output.as_deref(), arguments.json, footprint)?;
    let nothing = if arguments.json && lines.is_empty() { "{\"tile\":null}\n" } else { "" };
    output.write((lines.concat() + nothing).as_bytes())?;
    output.finish()?;
    if !lines.is_empty() {
        return Ok(Status::Fine);
    }
    terminal::say(match mercator {
        true => "No tile contains the box: the web map ends 20,037,508 m from its centre.",
        false => {
            "No tile contains the box: the web map ends at longitude ±180° and latitude ±85.05°. For metres, give --mercator."
        }
    });
    Ok(Status::Outside)
}

fn line(tile: Tile, share: Option<f64>, is_json: bool) -> String {
    match (share, is_json) {
        (Some(share), true) => {
            format!("{{\"tile\":\"{tile}\",\"inside_share\":{}}}\n", Number(share))
        }
        (None, true) => format!("{{\"tile\":\"{tile}\"}}\n"),
        (_, false) => format!("{tile}\n"),
    }
}

fn of_records(arguments: &FindTile, quiet: bool) -> Result<Status> {
    let FindTile { inner, max_zoom, zoom, output, json, .. } = arguments;
    let options = &arguments.options();
    tidy_up_on_signals();
    let paths = std::slice::from_ref(inner);
    let output = output_for_lines(output.as_deref(), *json, Footprint::of(paths, options))?;
    let shows_progress = !quiet && !output.is_terminal();
    name_invalid_records_of_pipes(paths, &options.watch);
    let how =
        TileOptions { json: *json, max_zoom: max_zoom.unwrap_or(Tile::MAX_ZOOM), zoom: *zoom };
    let run = || boxnest_io::tile(paths, options, how, output);
    let (report, written) = with_progress(paths, &options.watch, shows_progress, run)?;
    refuse_in_doubt(&report)?;
    let mut status = name_invalid_records(&report, &options.watch);
    if let Some(zoom) = zoom.filter(|_| written.noted > 0) {
        name_those_with_too_many(&written, zoom, options.rule.mercator);
        status = Status::SomeInvalid;
    }
    if !quiet {
        terminal::say_summary(&report);
        if let Some(zoom) = max_zoom {
            let count = count_of(written.noted, "record");
            terminal::say(format!(
                "{count} did not reach zoom {zoom}. --zoom {zoom} lists every tile that a record lies on."
            ));
        }
    }
    terminal::remarks(&report, quiet);
    Ok(status)
}

fn name_those_with_too_many(written: &Written, zoom: u8, mercator: bool) {
    for finding in &written.first_noted {
        let inner = finding.inner.and_then(|bounds| Aabb::try_from(bounds).ok());
        if let Some(Err(why)) = inner.map(|inner| tiles_at(inner, zoom, mercator)) {
            terminal::error(why.within(finding.place()).to_string());
        }
    }
    let more = written.noted - written.first_noted.len() as u64;
    if more > 0 {
        terminal::error(format!("and {} more with too many tiles", count_of(more, "")));
    }
}
