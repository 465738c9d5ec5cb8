//! Reads the file of `--outers`.

use super::fields::find_fields;
use crate::check::{Batch, Checker, Keying, OuterList};
use crate::model::{Bounds, Error, InFile, Message, Result, message};
use crate::report::{Detail, Finding, rounded};
use crate::run::{Event, Job};
use crate::value::{Against, Needs, Options, ReadOptions, Request, thread_count};
use std::collections::BTreeSet;
use std::path::Path;

/// What outers are often grouped by.
const USUAL_KEYS: [&str; 2] = ["page", "image"];

pub fn read_outers(
    path: &Path,
    options: &Options,
    key: Option<(&str, Keying)>,
) -> Result<OuterList> {
    let read = ReadOptions {
        id: options.outer.outer_id.clone(),
        layer: options.outer.outer_layer.clone(),
        columns: options.read.outer_columns.clone(),
        encoding: options.read.encoding.filter(|encoding| encoding.is_ascii_compatible()),
        ..ReadOptions::default()
    };
    let needs =
        Needs { outers: true, rectangles: !options.outer.outer_envelopes, ..Needs::default() };
    let watch = options.watch.clone();
    let fields =
        key.map_or(USUAL_KEYS.into(), |key| vec![key.0]).into_iter().map(String::from).collect();
    let request =
        Request { read, fields, against: Against::Given, needs, watch, ..Request::default() };
    let threads = thread_count(options.threads);
    let job = Job {
        request,
        checker: Checker::default(),
        photos: None,
        detail: Detail::default(),
        threads,
        allows_empty: true,
    };
    if key.is_some() {
        find_fields(&job, &[path.into()]).in_file(path)?;
    }
    let mut all = OuterList::default();
    let mut usual = [(); 2].map(|()| BTreeSet::new());
    job.run(
        &[path.into()],
        &|batch, piece, _| collect(batch, key.map(|key| key.1), piece),
        &mut |event: Event<Piece>| {
            match event {
                Event::Begin(source) => {
                    all.crs = all.crs.take().or_else(|| source.info.crs.clone())
                }
                Event::Piece(piece) => {
                    all.boxes.append(&mut piece.boxes);
                    all.ids.append(&mut piece.ids);
                    for key in piece.keys.drain(..) {
                        let next = all.keys.len() as u32;
                        all.groups.push(key.map(|key| *all.keys.entry(key).or_insert(next)));
                    }
                    usual
                        .iter_mut()
                        .zip(&mut piece.usual)
                        .filter(|(seen, _)| seen.len() < 2)
                        .for_each(|(seen, more)| seen.append(more));
                }
                Event::Failed(error) => {
                    let mut error = error.clone();
                    error.message.for_outers(&["columns", "layer", "id"]);
                    return Err(error);
                }
                Event::End(_) | Event::Companion(_) => {}
            }
            Ok(())
        },
    )?;
    all.unused_key =
        USUAL_KEYS.into_iter().zip(usual).find(|(_, seen)| seen.len() > 1).map(|key| key.0);
    options.watch.restart();
    Ok(all)
}

#[derive(Default)]
struct Piece {
    boxes: Vec<Bounds>,
    ids: Vec<String>,
    keys: Vec<Option<Box<str>>>,
    /// Up to two values of each of [`USUAL_KEYS`].
    usual: [BTreeSet<String>; 2],
}

fn collect(batch: &Batch, keying: Option<Keying>, piece: &mut Piece) -> Result<()> {
    let records = batch.records;
    let refuse = |index: usize, why: Message| {
        let line = Finding::of(batch, index).line.map(|line| format!("line {line}, "));
        let place = format!("{}outer {}", line.unwrap_or_default(), batch.name(index));
        Err(Error::new(why).within(place))
    };
    if let Some(&(index, _)) = records.problems.first() {
        let texts: Vec<_> = records.problems_of(index).map(|problem| &problem.text[..]).collect();
        return refuse(index, texts.join(". ").into());
    }
    if let Some(&(index, distance)) = records.non_rectangles.first() {
        let by = distance.map(|by| {
            format!(" (its outline strays from its envelope's by up to {})", rounded(by))
        });
        let why = message!(
            "it is not an axis-aligned rectangle{}, so its envelope would approve ground that it \
             does not cover; give `--outer-envelopes` to use envelopes anyway",
            by.unwrap_or_default()
        );
        return refuse(index, why);
    }
    // An empty outer contains nothing.
    for index in (0..records.len()).filter(|&i| !records.inners[i][0].is_nan()) {
        piece.boxes.push(records.inners[index]);
        piece.ids.push(batch.name(index).into_owned());
        if let Some(keying) = keying {
            piece.keys.push(batch.key(index, keying.is_file_name).map(Box::from));
            continue;
        }
        for (nth, seen) in piece.usual.iter_mut().enumerate().filter(|(_, seen)| seen.len() < 2) {
            seen.extend(batch.field(index, nth).map(String::from));
        }
    }
    Ok(())
}
