//! Lists the deepest tile of each record, or all its tiles at one zoom.

use boxnest::{Aabb, Tile};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::job::prepare;
use super::lines::{LineWriter, Lines, Written};
use crate::check::Search;
use crate::model::{Error, Outcome, Result, limits, message};
use crate::report::{Depth, Report};
use crate::run::Job;
use crate::sink::Output;
use crate::value::{Needs, Options, count_of};

#[derive(Clone, Copy, Debug)]
pub struct TileOptions {
    pub json: bool,
    pub max_zoom: u8,
    /// If this is set, the tiles are all those of that zoom.
    pub zoom: Option<u8>,
}

/// The tiles of one zoom that a box lies on, each with its share of the box.
pub fn tiles_at(
    inner: Aabb,
    zoom: u8,
    mercator: bool,
) -> Result<impl Iterator<Item = (Tile, f64)>> {
    let count = Tile::count_covering(&inner, zoom, mercator);
    if count > limits::TILES {
        return Err(Error::new(message!(
            "the box lies on {} at zoom {}, and the limit for one box is {}; give a lower `--zoom`, or split the box",
            count_of(count, "tile"),
            zoom,
            count_of(limits::TILES, "")
        )));
    }
    let in_degrees =
        (!mercator).then(|| Tile::covering(&inner, zoom).map(|tile| (tile, tile.bounds())));
    let in_metres = mercator
        .then(|| Tile::covering_mercator(&inner, zoom).map(|tile| (tile, tile.mercator_bounds())));
    let tiles = in_degrees.into_iter().flatten().chain(in_metres.into_iter().flatten());
    Ok(tiles.map(move |(tile, bounds)| (tile, bounds.check(&inner).inside_share())))
}

/// A job whose outer is the whole web map.
pub(super) fn prepare_for_tiles(options: &Options, needs: Needs) -> Result<Job> {
    let mut options = options.clone();
    options.outer.outer = Some("tile:0/0/0".into());
    prepare(&options, Needs { plane: true, ..needs }, Search::First, Depth::default())
}

#[inline]
pub fn deepest_tile(inner: &Aabb, max_zoom: u8, mercator: bool) -> Option<Tile> {
    if mercator {
        Tile::containing_mercator(inner, max_zoom)
    } else {
        Tile::containing(inner, max_zoom)
    }
}

/// A record counts as contained if it is on the map, and so has a tile. Those that are noted have too many
/// tiles at `zoom`, or else do not reach `max_zoom`.
pub fn tile(
    paths: &[PathBuf],
    options: &Options,
    how: TileOptions,
    output: Output,
) -> Result<(Report, Written)> {
    let job = prepare_for_tiles(options, Needs::default())?;
    let mercator = options.rule.mercator;
    let lines = Lines::new("tile", how.zoom.is_some(), how.json, paths);
    let (mut report, written) = lines.write(&job, paths, output, |batch, writer| {
        let mut name = Vec::new();
        for (index, &bounds) in batch.records.inners.iter().enumerate() {
            if batch.outcome(index).is_none_or(|outcome| outcome == Outcome::Invalid) {
                continue;
            }
            writer.begin(index);
            match (Aabb::try_from(bounds), how.zoom) {
                (Err(_), _) => writer.line(None)?,
                (Ok(inner), Some(zoom)) => match tiles_at(inner, zoom, mercator) {
                    Ok(tiles) => write_tiles(tiles, how.json, &mut name, writer)?,
                    Err(_) => writer.note(index),
                },
                (Ok(inner), None) => {
                    let tile = deepest_tile(&inner, how.max_zoom, mercator);
                    if tile.is_none_or(|tile| tile.z() < how.max_zoom) {
                        writer.note(index);
                    }
                    write_tiles(
                        tile.into_iter().map(|tile| (tile, 1.0)),
                        how.json,
                        &mut name,
                        writer,
                    )?;
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    report.read_as.iter_mut().for_each(|reading| reading.outer = "the web map".into());
    Ok((report, written))
}

/// A record with no tile gets a line with a blank.
fn write_tiles(
    tiles: impl Iterator<Item = (Tile, f64)>,
    is_json: bool,
    name: &mut Vec<u8>,
    writer: &mut LineWriter,
) -> ControlFlow<()> {
    let mut tiles = tiles.peekable();
    if tiles.peek().is_none() {
        return writer.line(None);
    }
    tiles.try_for_each(|(tile, share)| {
        spell(tile, is_json, name);
        writer.line(Some((name, share)))
    })
}

/// Writes `z/x/y`, several times as fast as `Display` would.
#[inline]
fn spell(tile: Tile, is_json: bool, name: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    name.clear();
    name.extend(is_json.then_some(b'"'));
    for number in [tile.z().into(), tile.x(), tile.y()] {
        name.extend(digits.format::<u32>(number).bytes());
        name.push(b'/');
    }
    name.pop();
    name.extend(is_json.then_some(b'"'));
}
