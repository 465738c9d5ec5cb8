//! `tile`, for a box or for the records of a file.

use std::path::Path;

use boxnest::{Aabb, Role, Tile};
use boxnest_io::{Bounds, Error, Problem, Result, TileOptions, output_for_lines, parse_box};

use crate::args::FindTile;
use crate::filter::{name_invalid_records, name_invalid_records_of_pipes};
use crate::signals::tidy_up_on_signals;
use crate::{Status, terminal};

pub fn tile(arguments: &FindTile, quiet: bool) -> Result<Status> {
    arguments.options.validate()?;
    let text = arguments.inner.to_string_lossy();
    let is_path = |path: &Path| text == "-" || path.exists() || !text.contains([',', ':', ' ']);
    match parse_box(Role::Inner, &text, arguments.options.rule.mercator) {
        Ok(bounds) => of_box(bounds, arguments),
        Err(_) if is_path(&arguments.inner) => of_records(arguments, quiet),
        Err(problems) => Err(Error::new(Problem::join(&problems))),
    }
}

fn of_box(bounds: Bounds, arguments: &FindTile) -> Result<Status> {
    let inner = Aabb::try_from(bounds).map_err(|error| Error::new(error.to_string()))?;
    let mercator = arguments.options.rule.mercator;
    let find = if mercator { Tile::containing_mercator } else { Tile::containing };
    let tile = find(&inner, arguments.max_zoom);
    let mut output = output_for_lines(arguments.output.as_deref(), arguments.json, &[])?;
    let line = if arguments.json {
        Some(serde_json::json!({ "tile": tile }).to_string())
    } else {
        tile.map(|tile| tile.to_string())
    };
    output.write(line.map(|line| line + "\n").unwrap_or_default().as_bytes())?;
    output.finish()?;
    if tile.is_some() {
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

fn of_records(
    FindTile { inner, max_zoom, output, json, options }: &FindTile,
    quiet: bool,
) -> Result<Status> {
    tidy_up_on_signals();
    let paths = std::slice::from_ref(inner);
    let output = output_for_lines(output.as_deref(), *json, &options.inputs(paths))?;
    let shows_progress = !quiet && !output.is_terminal();
    name_invalid_records_of_pipes(paths, &options.watch);
    let run = || {
        boxnest_io::tile(paths, options, TileOptions { json: *json, max_zoom: *max_zoom }, output)
    };
    let report = terminal::with_progress(paths, &options.watch, shows_progress, run)?;
    let status = name_invalid_records(&report, &options.watch);
    if !quiet {
        terminal::say_summary(&report);
    }
    terminal::remarks(&report, quiet);
    Ok(status)
}
