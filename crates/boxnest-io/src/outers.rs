//! Builds the checker, which for `--outers` means reading a file.

use crate::batch::Batch;
use crate::checker::{Checker, Outers};
use crate::driver::{self, Event, Render};
use crate::error::{Error, InFile, Result};
use crate::geometry::Crs;
use crate::nearest::Nearest;
use crate::options::{Against, Needs, Options, OutersFile};
use crate::problem::{Bounds, Problem};
use crate::record::Mark;
use crate::tolerance::Tolerance;
use crate::widened::WidenedIndex;

pub(crate) fn checker(options: &Options) -> Result<Checker> {
    Ok(match &options.against {
        Against::Box(outer) => {
            Checker::One { outer: *outer, widened: options.tolerance.widen(*outer) }
        }
        Against::Any(file) => Checker::Any {
            outers: Box::new(read(file, options)?),
            pairs: options.needs.pairs,
            explain: options.needs.explain,
        },
        _ => Checker::Own(options.tolerance),
    })
}

#[derive(Default)]
struct Collected {
    boxes: Vec<Bounds>,
    ids: Vec<String>,
    crs: Option<Crs>,
}

fn read(file: &OutersFile, options: &Options) -> Result<Outers> {
    let reading = Options {
        against: Against::Nothing,
        id: file.id.clone(),
        layer: file.layer.clone(),
        columns: options.outer_columns.clone(),
        encoding: options.encoding.filter(|encoding| encoding.is_ascii_compatible()),
        threads: options.threads,
        watch: options.watch.clone(),
        needs: Needs { rectangles: !file.envelopes, ..Needs::default() },
        ..Options::default()
    };
    let (paths, mut all) = ([file.path.clone()], Collected::default());
    driver::run(&paths, &reading, &Checker::Own(Tolerance::default()), &Collect, |event| {
        all.take(event)
    })?;
    options.watch.restart();

    let widened: Vec<_> = all.boxes.iter().map(|&outer| options.tolerance.widen(outer)).collect();
    let index = WidenedIndex::new(widened.iter().copied());
    let index = index.map_err(|error| Error::new(error.to_string())).in_file(&file.path)?;
    let nearest = Nearest::new(&widened);
    Ok(Outers { boxes: all.boxes, ids: all.ids, crs: all.crs, widened, index, nearest })
}

struct Collect;

impl Render for Collect {
    type Piece = Collected;

    fn render(&self, batch: &Batch, piece: &mut Collected) -> Result<()> {
        let records = batch.records;
        let refuse = |index: usize, why: String| {
            let finding = batch.finding(index);
            let line = finding.line.map(|line| format!("line {line}, ")).unwrap_or_default();
            Err(Error::new(format!("{line}outer {}: {why}", batch.name(index))))
        };
        if let Some(&(index, _)) = records.problems.first() {
            let problems: Vec<_> = records.problems_of(index).cloned().collect();
            return refuse(index, Problem::join(&problems).replace("inner ", ""));
        }
        if let Some(index) = records.marked(Mark::NotRectangle).next() {
            let why = "it is not an axis-aligned rectangle, so its envelope would approve ground \
                       that it does not cover; give --outer-envelopes to use envelopes anyway";
            return refuse(index, why.to_owned());
        }
        // An empty outer contains nothing.
        for index in (0..records.len()).filter(|&i| !records.inners[i][0].is_nan()) {
            piece.boxes.push(records.inners[index]);
            piece.ids.push(batch.name(index).into_owned());
        }
        Ok(())
    }
}

impl Collected {
    fn take(&mut self, event: Event<Self>) -> Result<()> {
        match event {
            Event::Begin(source) => {
                self.crs = self.crs.take().or_else(|| source.traits.crs.clone())
            }
            Event::Piece(piece) => {
                self.boxes.append(&mut piece.boxes);
                self.ids.append(&mut piece.ids);
            }
            Event::Failed(error) => {
                return Err(error.clone().renaming(&["columns", "layer", "id"], "--outer-"));
            }
            Event::End(_) | Event::Companion(_) => {}
        }
        Ok(())
    }
}
