//! Reads the file of `--outers`.

use std::collections::BTreeSet;
use std::path::Path;

use super::fields::find_fields;
use crate::check::{Batch, Checker, Keying, OddOuters, OuterList, Outers, plain_key};
use crate::model::{Bounds, Doubt, Error, InFile, Message, Remark, Result, message};
use crate::report::{Depth, Finding};
use crate::run::{Job, Receiver};
use crate::value::{Against, Needs, Options, Request, Tolerance, has_twin, thread_count};

/// The fields in which outers name their image or page. Without `--on` they are read, for a doubt.
const USUAL_KEYS: [&str; 6] = ["page", "image", "image_id", "image_name", "file_name", "filename"];

/// The values that have been seen of each of [`USUAL_KEYS`]. Two of each are enough.
type UsualValues = [BTreeSet<String>; USUAL_KEYS.len()];

/// Also returns the doubts that the file raises by itself.
pub fn load_outers(path: &Path, options: &Options) -> Result<(Outers, Vec<Remark>)> {
    let keying = Keying::of(&options.many);
    let (list, doubts) = read_outers(path, options, keying.as_ref())?;
    // Such a file is mostly one that is still being written, or an export that failed.
    if list.boxes.is_empty() && !options.run.allow_empty {
        let why = message!("has no outers; give `--allow-empty` to let that pass");
        return Err(Error::new(why)).in_file(path);
    }
    Ok((Outers::new(list, keying, options).in_file(path)?, doubts))
}

fn read_outers(
    path: &Path,
    options: &Options,
    keying: Option<&Keying>,
) -> Result<(OuterList, Vec<Remark>)> {
    let job = job_for_outers(options);
    let paths = [path.into()];
    find_fields(&job, &paths).map_err(about_outers).in_file(path)?;
    let mut all = AllOuters::default();
    let names = options.many.read.options.carry.iter().map(|name| format!("outer_{name}"));
    all.list.carried = names.map(|name| (name, Vec::new())).collect();
    let tolerance = options.rule.tolerance.unwrap_or_default();
    let report =
        job.run(&paths, &|batch, piece, _| collect(batch, keying, tolerance, piece), &mut all)?;
    options.watch.restart();
    if let Some(refusal) = all.odd.refusal().filter(|_| !options.many.outer_envelopes) {
        return Err(refusal);
    }
    let mut list = all.list;
    list.has_other_shapes = all.odd.are_any();
    list.crs = report.crs().cloned();
    let named = USUAL_KEYS.into_iter().zip(all.usual).filter(|(_, values)| !values.is_empty());
    list.unused_keys = named.map(|(key, values)| (key, values.into_iter().collect())).collect();
    // The outers were checked in nothing, so only this doubt says anything about them.
    let doubts = report.early_doubt(&job.checker, &job.request);
    Ok((list, Vec::from_iter(doubts.filter(|doubt| doubt.is(Doubt::TwoSystems)))))
}

fn job_for_outers(options: &Options) -> Job {
    let mut read = options.many.read.options.clone();
    // Two files from one source mostly have one encoding.
    read.encoding = read.encoding.or(options.read.encoding.filter(|it| it.is_ascii_compatible()));
    let usual_keys = if options.many.on.is_empty() { &USUAL_KEYS[..] } else { &[] };
    let keys =
        options.many.key_fields().map(|fields| fields.outer).chain(usual_keys.iter().copied());
    let fields = read.carry.iter().cloned().chain(keys.map(String::from)).collect();
    let request = Request {
        optional_fields: usual_keys.len(),
        read,
        fields,
        against: Against::Given,
        needs: Needs { outers: true, rectangles: true, ..Needs::default() },
        watch: options.watch.clone(),
        ..Request::default()
    };
    Job {
        request,
        checker: Checker::default(),
        photos: None,
        depth: Depth::default(),
        threads: thread_count(options.run.threads),
        allows_empty: true,
        allow: Vec::new(),
        doubts: Vec::new(),
        stops_at_doubt: false,
        archives: Default::default(),
    }
}

/// The outers of one batch.
#[derive(Default)]
struct Piece {
    boxes: Vec<Bounds>,
    ids: Vec<String>,
    keys: Vec<Option<Box<str>>>,
    /// The carried fields of one outer after another.
    carried: Vec<String>,
    usual: UsualValues,
    odd: OddOuters,
}

fn collect(
    batch: &Batch,
    keying: Option<&Keying>,
    tolerance: Tolerance,
    piece: &mut Piece,
) -> Result<()> {
    refuse_invalid_outers(batch)?;
    let records = batch.records;
    for &(index, shape) in records.non_rectangles.iter() {
        let name = || format!("{}: {}", batch.source.name, place_of_outer(batch, index));
        piece.odd.note(shape, records.inners[index], tolerance, name);
    }
    // An empty outer contains nothing.
    for index in (0..records.len()).filter(|&index| records.has_box(index)) {
        piece.boxes.push(records.inners[index]);
        piece.ids.push(batch.name(index).into_owned());
        piece.carried.extend(batch.carried(index).map(|(_, value)| value.into_owned()));
        if let Some(keying) = keying {
            piece.keys.push(keying.key(batch, index).map(Box::from));
            continue;
        }
        for (nth, values) in piece.usual.iter_mut().enumerate() {
            if values.len() < 2 {
                let named =
                    batch.field(index, batch.source.carried + nth).filter(|name| !name.is_empty());
                values.extend(
                    named.map(|name| plain_key(&name, USUAL_KEYS[nth] != "page").to_owned()),
                );
            }
        }
    }
    Ok(())
}

fn refuse_invalid_outers(batch: &Batch) -> Result<()> {
    let Some(&(index, _)) = batch.records.problems.first() else { return Ok(()) };
    let mut why = Message::from("");
    for (nth, problem) in batch.records.problems.all_of(index).enumerate() {
        why.append(if nth == 0 { "" } else { ". " }.into());
        why.append(problem.text.clone());
    }
    Err(Error::new(why).within(place_of_outer(batch, index)))
}

fn place_of_outer(batch: &Batch, index: usize) -> String {
    let line = Finding::of(batch, index).line.map(|line| format!("line {line}, "));
    format!("{}outer {}", line.unwrap_or_default(), batch.name(index))
}

#[derive(Default)]
struct AllOuters {
    list: OuterList,
    usual: UsualValues,
    odd: OddOuters,
}

impl Receiver<Piece> for AllOuters {
    fn take(&mut self, piece: &mut Piece) -> Result<()> {
        self.odd.add(std::mem::take(&mut piece.odd));
        let list = &mut self.list;
        list.boxes.append(&mut piece.boxes);
        list.ids.append(&mut piece.ids);
        for (value, nth) in piece.carried.drain(..).zip((0..list.carried.len()).cycle()) {
            list.carried[nth].1.push(value);
        }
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
        Err(about_outers(error.clone()))
    }
}

/// Makes an error advise the options that are about the file of outers.
fn about_outers(mut error: Error) -> Error {
    error.for_outers(&has_twin);
    error
}
