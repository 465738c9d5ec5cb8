//! Lists the deepest tile of each record.

use boxnest::{Aabb, Tile};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::job::prepare;
use super::lines::Lines;
use crate::check::Search;
use crate::model::{Error, Outcome, Result, message};
use crate::report::{Depth, Report};
use crate::sink::Output;
use crate::value::{Needs, Options, OuterOptions};

#[derive(Clone, Copy, Debug)]
pub struct TileOptions {
    pub json: bool,
    pub max_zoom: u8,
}

/// A record counts as contained if it is on the map, and so has a tile.
pub fn tile(
    paths: &[PathBuf],
    options: &Options,
    how: TileOptions,
    output: Output,
) -> Result<Report> {
    let OuterOptions { outer, outers, against, .. } = &options.outer;
    if outer.is_some() || outers.is_some() || against.is_some() || options.rule.tolerance.is_some()
    {
        return Err(Error::new(message!(
            "the tiles are the outers here; leave out `--outer`, `--outers`, `--against` and `--tolerance`"
        )));
    }
    let mut options = options.clone();
    options.outer.outer = Some("tile:0/0/0".into());
    let job = prepare(&options, Needs::default(), Search::First, Depth::default())?;
    let find = if options.rule.mercator { Tile::containing_mercator } else { Tile::containing };
    let lines = Lines::new("tile", how.json, paths);
    let (mut report, _) = lines.write(&job, paths, output, |batch, writer| {
        for (index, &bounds) in batch.records.inners.iter().enumerate() {
            if batch.outcome(index).is_some_and(|outcome| outcome != Outcome::Invalid) {
                let tile = Aabb::try_from(bounds).ok().and_then(|inner| find(&inner, how.max_zoom));
                writer.begin(index);
                writer.line(tile.map(|tile| lines.field(&tile.to_string())).as_deref())?;
            }
        }
        ControlFlow::Continue(())
    })?;
    report.read_as.iter_mut().for_each(|reading| reading.outer = "the web map".into());
    Ok(report)
}
