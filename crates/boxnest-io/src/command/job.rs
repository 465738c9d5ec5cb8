//! From the user's options to a job, which for `--outers` means reading a file.

use std::path::Path;

use crate::check::{Batch, Checker, OuterList, Outers, Search, Target};
use crate::model::{Error, InFile, Message, Problem, Result, message};
use crate::report::{Detail, Finding, rounded};
use crate::run::{Event, Job};
use crate::value::{Against, Needs, Options, ReadOptions, Request, parse_box, thread_count};
use boxnest::Role;

pub fn prepare(options: &Options, needs: Needs, search: Search, detail: Detail) -> Result<Job> {
    let (rule, outer) = (options.rule, &options.outer);
    let tolerance = rule.tolerance.unwrap_or_default();
    let target = match (&outer.outer, &outer.outers, outer.against) {
        (Some(text), None, None) => {
            let outer = parse_box(Role::Outer, text, rule.mercator)
                .map_err(|problems| Error::new(Problem::join(&problems)).within("--outer"))?;
            Target::One { outer, widened: tolerance.widen(outer) }
        }
        (None, Some(path), None) => {
            let outers = Outers::new(read_outers(path, options)?, tolerance).in_file(path)?;
            Target::Any(Box::new(outers), search)
        }
        (None, None, _) => Target::Own,
        _ => return Err(Error::new("give only one of outer, outers and against")),
    };
    let checker = Checker { target, tolerance };
    let against = if checker.is_own() { outer.against.unwrap_or_default() } else { Against::Given };
    let (read, watch) = (options.read.clone(), options.watch.clone());
    let request = Request { read, against, y_down: rule.y_down, needs, watch };
    Ok(Job {
        request,
        checker,
        detail,
        threads: thread_count(options.threads),
        allows_empty: options.allow_empty,
    })
}

fn read_outers(path: &Path, options: &Options) -> Result<OuterList> {
    let read = ReadOptions {
        id: options.outer.outer_id.clone(),
        layer: options.outer.outer_layer.clone(),
        columns: options.read.outer_columns.clone(),
        encoding: options.read.encoding.filter(|encoding| encoding.is_ascii_compatible()),
        ..ReadOptions::default()
    };
    let needs = Needs { rectangles: !options.outer.outer_envelopes, ..Needs::default() };
    let watch = options.watch.clone();
    let request = Request { read, against: Against::Given, y_down: false, needs, watch };
    let threads = thread_count(options.threads);
    let job = Job {
        request,
        checker: Checker::default(),
        detail: Detail::default(),
        threads,
        allows_empty: true,
    };
    let mut all = OuterList::default();
    job.run(&[path.into()], &|batch, piece, _| collect(batch, piece), &mut |event| {
        match event {
            Event::Begin(source) => all.crs = all.crs.take().or_else(|| source.info.crs.clone()),
            Event::Piece(piece) => {
                all.boxes.append(&mut piece.boxes);
                all.ids.append(&mut piece.ids);
            }
            Event::Failed(error) => {
                let mut error = error.clone();
                error.message.for_outers(&["columns", "layer", "id"]);
                return Err(error);
            }
            Event::End(_) | Event::Companion(_) => {}
        }
        Ok(())
    })?;
    options.watch.restart();
    Ok(all)
}

fn collect(batch: &Batch, piece: &mut OuterList) -> Result<()> {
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
    }
    Ok(())
}
