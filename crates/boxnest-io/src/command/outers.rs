//! Reads the file of `--outers`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::fields::find_fields;
use crate::check::{Batch, Checker, Keying, OuterList, Outers, SourceFile};
use crate::model::{Bounds, Error, InFile, Message, Result, message};
use crate::report::{Depth, Finding, rounded};
use crate::run::{Job, Receiver};
use crate::value::{Against, Needs, Options, ReadOptions, Request, thread_count};

/// The fields that outers are often grouped by. Without `--on` they are read, for a hint.
const USUAL_KEYS: [&str; 2] = ["page", "image"];

/// The values that have been seen of each of [`USUAL_KEYS`]. Two of each are enough.
type UsualValues = [BTreeSet<String>; 2];

pub fn load_outers(path: &Path, options: &Options) -> Result<Outers> {
    let keying = options.outer.key_fields().map(Keying::new);
    let list = read_outers(path, options, keying)?;
    // Such a file is mostly one that is still being written, or an export that failed.
    if list.boxes.is_empty() && !options.allow_empty {
        let why = message!("has no outers; give `--allow-empty` to let that pass");
        return Err(Error::new(why)).in_file(path);
    }
    Outers::new(list, keying, options).in_file(path)
}

fn read_outers(path: &Path, options: &Options, keying: Option<Keying>) -> Result<OuterList> {
    let job = job_for_outers(options);
    let paths = [path.into()];
    if keying.is_some() {
        find_fields(&job, &paths).in_file(path)?;
    }
    let mut all = AllOuters::default();
    job.run(&paths, &|batch, piece, _| collect(batch, keying, piece), &mut all)?;
    options.watch.restart();
    let varying = all.usual.iter().position(|values| values.len() > 1);
    all.list.unused_key = varying.map(|nth| USUAL_KEYS[nth]);
    Ok(all.list)
}

fn job_for_outers(options: &Options) -> Job {
    let read = ReadOptions {
        id: options.outer.outer_id.clone(),
        layer: options.outer.outer_layer.clone(),
        columns: options.read.outer_columns.clone(),
        encoding: options.read.encoding.filter(|encoding| encoding.is_ascii_compatible()),
        ..ReadOptions::default()
    };
    let fields = match options.outer.key_fields() {
        Some(fields) => [fields.outer.to_owned()].into(),
        None => USUAL_KEYS.map(String::from).into(),
    };
    let rectangles = !options.outer.outer_envelopes;
    let request = Request {
        read,
        fields,
        against: Against::Given,
        needs: Needs { outers: true, rectangles, ..Needs::default() },
        watch: options.watch.clone(),
        ..Request::default()
    };
    Job {
        request,
        checker: Checker::default(),
        photos: None,
        depth: Depth::default(),
        threads: thread_count(options.threads),
        allows_empty: true,
        archives: Default::default(),
    }
}

/// The outers of one batch.
#[derive(Default)]
struct Piece {
    boxes: Vec<Bounds>,
    ids: Vec<String>,
    keys: Vec<Option<Box<str>>>,
    usual: UsualValues,
}

fn collect(batch: &Batch, keying: Option<Keying>, piece: &mut Piece) -> Result<()> {
    refuse_unfit_outers(batch)?;
    let records = batch.records;
    // An empty outer contains nothing.
    for index in (0..records.len()).filter(|&index| records.has_box(index)) {
        piece.boxes.push(records.inners[index]);
        piece.ids.push(batch.name(index).into_owned());
        if let Some(keying) = keying {
            piece.keys.push(batch.key(index, keying.is_file_name).map(Box::from));
            continue;
        }
        for (nth, values) in piece.usual.iter_mut().enumerate() {
            if values.len() < 2 {
                values.extend(batch.field(index, nth).map(String::from));
            }
        }
    }
    Ok(())
}

fn refuse_unfit_outers(batch: &Batch) -> Result<()> {
    let records = batch.records;
    if let Some(&(index, _)) = records.problems.first() {
        let texts: Vec<_> = records.problems.all_of(index).map(|problem| &*problem.text).collect();
        return Err(error_at_outer(batch, index, texts.join(". ").into()));
    }
    if let Some(&(index, shape)) = records.non_rectangles.first() {
        let by = shape.strays_by.map(|by| {
            format!(" (its outline strays from its envelope's by up to {})", rounded(by))
        });
        let why = message!(
            "it is not an axis-aligned rectangle{}, so a record could lie in the box around it and \
             still be outside it; give `--outer-envelopes` if that box is what you mean",
            by.unwrap_or_default()
        );
        return Err(error_at_outer(batch, index, why));
    }
    Ok(())
}

fn error_at_outer(batch: &Batch, index: usize, why: Message) -> Error {
    let line = Finding::of(batch, index).line.map(|line| format!("line {line}, "));
    Error::new(why).within(format!("{}outer {}", line.unwrap_or_default(), batch.name(index)))
}

#[derive(Default)]
struct AllOuters {
    list: OuterList,
    usual: UsualValues,
}

impl Receiver<Piece> for AllOuters {
    fn begin(&mut self, source: &Arc<SourceFile>) -> Result<()> {
        if self.list.crs.is_none() {
            self.list.crs.clone_from(&source.info.crs);
        }
        Ok(())
    }

    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        let list = &mut self.list;
        list.boxes.append(&mut piece.boxes);
        list.ids.append(&mut piece.ids);
        for key in piece.keys.drain(..) {
            let next_group = list.keys.len() as u32;
            let group = key.map(|key| *list.keys.entry(key).or_insert(next_group));
            list.groups.push(group);
        }
        for (values, more) in self.usual.iter_mut().zip(&mut piece.usual) {
            if values.len() < 2 {
                values.append(more);
            }
        }
        Ok(())
    }

    fn fail(&mut self, error: &Error) -> Result<()> {
        let mut error = error.clone();
        error.message.for_outers(&["columns", "layer", "id"]);
        Err(error)
    }
}
